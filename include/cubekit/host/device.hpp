// Device: the emulator or an NPU, with one stream.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include "acl/acl.h"
#include "cubekit/host/current_chip.hpp"
#include "cubekit/host/host_values.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit {

/// A stream, and the chip that it belongs to.
struct Stream {
    aclrtStream handle;
    const Chip& chip;
};

/// Its members throw DeviceError on failure.
class Device {
public:
    explicit Device(int32_t id = 0) : id_(id) {
        const aclError started = aclInit(nullptr);  // The program, or another Device, may have done it.
        detail::Expect(started == ACL_ERROR_REPEAT_INITIALIZE ? ACL_SUCCESS : started, "aclInit");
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
        detail::ExpectCount(std::size(host), shape);
        Matrix<T> matrix(shape);
        if constexpr (std::is_same_v<std::decay_t<decltype(*std::data(host))>, T>) {
            Copy(matrix.data, std::data(host), matrix.Bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
        } else {
            std::vector<detail::HostElement<T>> elements(std::size(host));
            std::transform(std::begin(host), std::end(host), elements.begin(),
                           [](const auto& value) { return detail::ToElement<T>(value); });
            Copy(matrix.data, elements.data(), matrix.Bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
        }
        return matrix;
    }

    template <class T>
    std::vector<T> Download(const Matrix<T>& matrix) const {
        std::vector<T> host(matrix.shape.Elements());
        Copy(host.data(), matrix.data, matrix.Bytes(), ACL_MEMCPY_DEVICE_TO_HOST);
        return host;
    }

    /// Converts each element. Under the device compiler it is the only way to read bfloat16_t.
    template <class Value, class T>
    std::vector<Value> DownloadAs(const Matrix<T>& matrix) const {
        std::vector<detail::HostElement<T>> elements(matrix.shape.Elements());
        Copy(elements.data(), matrix.data, matrix.Bytes(), ACL_MEMCPY_DEVICE_TO_HOST);
        std::vector<Value> host(elements.size());
        std::transform(elements.begin(), elements.end(), host.begin(), detail::FromElement<Value, T>);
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
