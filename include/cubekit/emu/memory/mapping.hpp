// Zeroed pages from the operating system, which cost nothing until they are touched.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <utility>

namespace cubekit::detail::emu {

/// What unwritten memory holds: NaN in every floating type.
inline constexpr uint8_t kPoisonByte = 0xff;

class Mapping {
public:
    Mapping() = default;

    /// Data() is null if the system refuses.
    explicit Mapping(uint64_t bytes) : bytes_(bytes) {
        void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        data_ = data == MAP_FAILED ? nullptr : static_cast<uint8_t*>(data);
    }

    Mapping(Mapping&& other) noexcept : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}

    Mapping& operator=(Mapping&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }

    ~Mapping() {
        if (data_ != nullptr) {
            munmap(data_, bytes_);
        }
    }

    uint8_t* Data() const { return data_; }
    uint64_t Bytes() const { return bytes_; }

private:
    uint8_t* data_ = nullptr;
    uint64_t bytes_ = 0;
};

}  // namespace cubekit::detail::emu
