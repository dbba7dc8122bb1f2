// Device: the emulator or an NPU, with one stream.
#pragma once

#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include "acl/acl.h"
#include "cubekit/arch/chip.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit {

/// A stream, and the chip that it belongs to.
struct Stream {
    aclrtStream handle;
    const Chip& chip;
};

/// The chip of the current device. Throws DeviceError if cubekit does not know it.
inline const Chip& CurrentChip() {
    const char* name = aclrtGetSocName();
    const Chip* chip = name != nullptr ? FindChip(name) : nullptr;
    if (chip == nullptr) {
        throw DeviceError(std::string("cubekit does not know the chip ") + (name != nullptr ? name : "of this device"));
    }
    return *chip;
}

/// Its members throw DeviceError on failure.
class Device {
public:
    explicit Device(int32_t id = 0) : id_(id) {
        detail::Expect(aclrtSetDevice(id), "aclrtSetDevice");
        chip_ = &CurrentChip();
        detail::Expect(aclrtCreateStream(&stream_), "aclrtCreateStream");
    }

    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    ~Device() {
        aclrtDestroyStream(stream_);
        aclrtResetDevice(id_);
    }

    const Chip& GetChip() const { return *chip_; }
    Stream GetStream() const { return {stream_, *chip_}; }

    template <class T>
    Matrix<T> Allocate(MatrixShape shape) const {
        return Matrix<T>(shape);
    }

    /// `host` is a contiguous container of row-major values. Those of another type than T are converted.
    template <class T, class Container>
    Matrix<T> Upload(const Container& host, MatrixShape shape) const {
        if (std::size(host) != shape.Elements()) {
            throw DeviceError("Upload was given " + std::to_string(std::size(host)) + " values for a matrix of " +
                              std::to_string(shape.rows) + " x " + std::to_string(shape.columns));
        }
        if constexpr (std::is_same_v<std::decay_t<decltype(*std::data(host))>, T>) {
            Matrix<T> matrix(shape);
            Copy(matrix.data, std::data(host), matrix.Bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
            return matrix;
        } else {
            return Upload<T>(std::vector<T>(std::begin(host), std::end(host)), shape);
        }
    }

    template <class T>
    std::vector<T> Download(const Matrix<T>& matrix) const {
        std::vector<T> host(matrix.shape.Elements());
        Copy(host.data(), matrix.data, matrix.Bytes(), ACL_MEMCPY_DEVICE_TO_HOST);
        return host;
    }

private:
    static void Copy(void* to, const void* from, uint64_t bytes, aclrtMemcpyKind kind) {
        if (bytes != 0) {
            detail::Expect(aclrtMemcpy(to, bytes, from, bytes, kind), "aclrtMemcpy");
        }
    }

    int32_t id_;
    const Chip* chip_ = nullptr;
    aclrtStream stream_ = nullptr;
};

}  // namespace cubekit
