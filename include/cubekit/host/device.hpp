// Device: the emulator or an NPU, with one stream.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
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
    aclrtContext context = nullptr;  ///< The one that owns the stream; null for the calling thread's.
};

/// Its members throw DeviceError on failure. The constructor makes the card current on its thread. Everything else
/// works from any thread, whichever card is current there.
class Device {
public:
    explicit Device(int32_t id = 0) : id_(id) {
        const aclError started = aclInit(nullptr);  // The program, or another Device, may have done it.
        detail::Expect(started == ACL_ERROR_REPEAT_INITIALIZE ? ACL_SUCCESS : started, "aclInit");
        detail::Expect(aclrtSetDevice(id), "aclrtSetDevice");
        context_ = detail::CurrentContext();
        CurrentChip();  // It throws for an unknown chip.
        detail::Expect(aclrtCreateStream(&stream_), "aclrtCreateStream");
        Wait();  // A launch that failed before now is not this Device's to report.
    }

    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    ~Device() {
        try {
            const detail::ContextScope scope(context_);
            detail::FailureLog::OfCurrentContext().WaitFor(stream_);
            aclrtDestroyStream(stream_);
        } catch (const DeviceError&) {  // The program has reset the card, which destroyed the stream.
        }
        aclrtResetDevice(id_);
    }

    /// It has as many cores as the resource limits of the process and of the stream now allow.
    const Chip& GetChip() const {
        const detail::ContextScope scope(context_);
        return detail::ChipOfDevice(stream_);
    }

    Stream GetStream() const { return {stream_, GetChip(), context_}; }

    template <class T>
    Matrix<T> Allocate(MatrixShape shape) const {
        const detail::ContextScope scope(context_);
        return Matrix<T>(shape);
    }

    /// `host` is a contiguous container of row-major values. Those of another type than T are converted. It need not
    /// wait for the streams: every free does, so no kernel is using the new memory.
    template <class T, class Container>
    Matrix<T> Upload(const Container& host, MatrixShape shape) const {
        detail::ExpectCount(std::size(host), shape);
        Matrix<T> matrix = Allocate<T>(shape);
        if constexpr (std::is_same_v<std::decay_t<decltype(*std::data(host))>, T>) {
            Copy(matrix.data, std::data(host), matrix, ACL_MEMCPY_HOST_TO_DEVICE);
        } else {
            std::vector<detail::HostElement<T>> elements(std::size(host));
            std::transform(std::begin(host), std::end(host), elements.begin(),
                           [](const auto& value) { return detail::ToElement<T>(value); });
            Copy(matrix.data, elements.data(), matrix, ACL_MEMCPY_HOST_TO_DEVICE);
        }
        return matrix;
    }

    /// Waits for all streams of the matrix's context, and throws if a launch has failed that nothing has reported yet.
    template <class T>
    std::vector<T> Download(const Matrix<T>& matrix) const {
        std::vector<T> host(matrix.shape.Elements());
        Copy(host.data(), matrix.data, matrix, ACL_MEMCPY_DEVICE_TO_HOST);
        return host;
    }

    /// Converts each element. Under the device compiler it is the only way to read bfloat16_t and the small floats.
    template <class Value, class T>
    std::vector<Value> DownloadAs(const Matrix<T>& matrix) const {
        std::vector<detail::HostElement<T>> elements(matrix.shape.Elements());
        Copy(elements.data(), matrix.data, matrix, ACL_MEMCPY_DEVICE_TO_HOST);
        std::vector<Value> host(elements.size());
        std::transform(elements.begin(), elements.end(), host.begin(), detail::FromElement<Value, T>);
        return host;
    }

private:
    aclError Wait() const {
        detail::FailureLog& failures = detail::FailureLog::OfCurrentContext();
        failures.WaitForAllStreams();
        return failures.WaitFor(stream_);
    }

    template <class T>
    void Copy(void* to, const void* from, const Matrix<T>& matrix, aclrtMemcpyKind kind) const {
        const detail::ContextScope scope(matrix.Context() != nullptr ? matrix.Context() : context_);
        if (kind == ACL_MEMCPY_DEVICE_TO_HOST) {  // aclrtMemcpy waits for no stream.
            detail::Expect(Wait(), "a launch before Download");
        }
        if (matrix.Bytes() != 0) {
            detail::Expect(aclrtMemcpy(to, matrix.Bytes(), from, matrix.Bytes(), kind), "aclrtMemcpy");
        }
    }

    int32_t id_;
    aclrtContext context_ = nullptr;
    aclrtStream stream_ = nullptr;
};

}  // namespace cubekit
