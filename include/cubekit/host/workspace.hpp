// Device memory for what a kernel keeps on the way.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit {

class Workspace {
public:
    /// The caller's memory.
    Workspace(void* data, uint64_t bytes) : data_(static_cast<uint8_t*>(data)), bytes_(bytes) {}
    Workspace() = default;

    /// Allocates what a call needs, and keeps it for later calls.
    static Workspace Owning() { return Workspace(Kind::Owning); }
    /// A call only says what it needs, in NeededBytes.
    static Workspace Query() { return Workspace(Kind::Query); }

    /// By the last call.
    uint64_t NeededBytes() const { return needed_; }
    bool IsQuery() const { return kind_ == Kind::Query; }
    uint8_t* At(uint64_t offset) const { return data_ != nullptr ? data_ + offset : nullptr; }

    /// An owning workspace throws DeviceError if the device has no room. It must not grow while a stream is using it.
    Status Provide(uint64_t bytes) {
        constexpr uint32_t kRowBytes = 4096;
        needed_ = bytes;
        if (kind_ == Kind::Owning && bytes > bytes_) {
            const uint64_t rows = detail::Min<uint64_t>(detail::CeilDiv(bytes, kRowBytes), UINT32_MAX);
            owned_ = Matrix<uint8_t>({static_cast<uint32_t>(rows), kRowBytes});
            data_ = owned_.data;
            bytes_ = owned_.Bytes();
        }
        return bytes <= bytes_ || IsQuery() ? Status{} : Status{Rule::Workspace, {bytes, bytes_}};
    }

private:
    enum class Kind : uint8_t { Given, Owning, Query };

    explicit Workspace(Kind kind) : kind_(kind) {}

    uint8_t* data_ = nullptr;
    uint64_t bytes_ = 0;
    uint64_t needed_ = 0;
    Kind kind_ = Kind::Given;
    Matrix<uint8_t> owned_;
};

}  // namespace cubekit
