// Matrices in device memory, as the host holds them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "acl/acl.h"
#include "cubekit/config/plan.hpp"
#include "cubekit/host/context.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit {

struct MatrixShape {
    uint32_t rows = 0;
    uint32_t columns = 0;

    uint64_t Elements() const { return uint64_t{rows} * columns; }
};

namespace detail {

/// Null for an empty matrix.
template <int = 0>
void* AllocateMatrix(MatrixShape shape, uint64_t elementBytes) {
    if (shape.Elements() > UINT64_MAX / elementBytes) {
        throw DeviceError("a matrix of " + std::to_string(shape.rows) + " x " + std::to_string(shape.columns) +
                          " has more bytes than an address can count");
    }
    void* address = nullptr;
    if (shape.Elements() != 0) {
        Expect(aclrtMalloc(&address, shape.Elements() * elementBytes, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
    }
    return address;
}
CUBEKIT_BUILT_ONCE(AllocateMatrix);

/// aclrtFree does not wait for the kernels that use the memory.
template <int = 0>
void FreeMatrix(void* address, aclrtContext context) {
    try {
        const ContextScope scope(context);
        FailureLog::OfCurrentContext().WaitForAllStreams();
        aclrtFree(address);
    } catch (const DeviceError&) {  // The context is gone, and a destructor has nobody to tell.
    }
}
CUBEKIT_BUILT_ONCE(FreeMatrix);

template <int = 0>
void ExpectCount(size_t count, MatrixShape shape) {
    if (count != shape.Elements()) {
        throw DeviceError("Upload was given " + std::to_string(count) + " values for a matrix of " +
                          std::to_string(shape.rows) + " x " + std::to_string(shape.columns));
    }
}
CUBEKIT_BUILT_ONCE(ExpectCount);

}  // namespace detail

/// Owns nothing. The shape is logical: a transposed view of stored [K, M] has M rows.
template <class T>
struct MatrixView {
    T* data = nullptr;  ///< A device address.
    MatrixShape shape{};
    uint64_t pitch = 0;  ///< Elements from one stored row to the next; 0 means dense.
    bool transposed = false;
    Format format = Format::Nd;  ///< In NZ, `pitch` counts the rows of a strip.
    /// A view of several matrices has one for each product of a batch, or for each group.
    uint32_t matrices = 1;
    uint64_t stride = 0;  ///< Elements from one to the next.
};

/// The same elements, with rows and columns swapped.
template <class T>
MatrixView<T> Transposed(const MatrixView<T>& view) {
    return {view.data,  {view.shape.columns, view.shape.rows}, view.pitch, !view.transposed, view.format, view.matrices,
            view.stride};
}

/// `count` matrices like `first`, each `stride` elements after the last.
template <class T>
MatrixView<T> Strided(MatrixView<T> first, uint32_t count, uint64_t stride) {
    first.matrices = count;
    first.stride = stride;
    return first;
}

/// Cuts the stored rows of an ND matrix into `count` equal matrices. Throws DeviceError if that cannot be done.
template <class T>
MatrixView<T> Stacked(MatrixView<T> whole, uint32_t count) {
    uint32_t& rows = whole.transposed ? whole.shape.columns : whole.shape.rows;
    if (whole.format != Format::Nd || whole.matrices != 1 || count == 0 || rows % count != 0) {
        throw DeviceError("Stacked cuts one ND matrix into equal parts, and was asked for " + std::to_string(count) +
                          " parts of " + std::to_string(rows) + " rows; Strided takes any other layout");
    }
    whole.pitch = whole.pitch != 0 ? whole.pitch : whole.transposed ? whole.shape.rows : whole.shape.columns;
    rows /= count;
    return Strided(whole, count, rows * whole.pitch);
}

namespace detail {

/// `caller` is for the message.
template <class Packed, class Byte>
auto AsPacked(const MatrixView<Byte>& bytes, const char* caller) {
    using Element = std::conditional_t<std::is_const_v<Byte>, const Packed, Packed>;
    MatrixShape shape = bytes.shape;
    uint32_t& width = bytes.transposed ? shape.rows : shape.columns;
    if (width > kMaxExtent / 2) {
        throw DeviceError(std::string(caller) + " was given rows of " + std::to_string(width) +
                          " bytes, which is too many");
    }
    width *= 2;
    return MatrixView<Element>{reinterpret_cast<Element*>(bytes.data),
                               shape,
                               bytes.pitch * (bytes.format == Format::Nd ? 2 : 1),
                               bytes.transposed,
                               bytes.format,
                               bytes.matrices,
                               2 * bytes.stride};
}

}  // namespace detail

/// A view of bytes as twice as many int4 values along its stored rows. The first of a pair has the byte's low bits.
template <class Byte>
auto AsInt4(const MatrixView<Byte>& bytes) {
    static_assert(std::is_integral_v<Byte> && sizeof(Byte) == 1, "cubekit: AsInt4 takes int8_t or uint8_t");
    return detail::AsPacked<AscendC::int4b_t>(bytes, "AsInt4");
}

/// The same as values of fp4x2_e2m1_t or fp4x2_e1m2_t.
template <class Fp4, class Byte>
auto AsFp4(const MatrixView<Byte>& bytes) {
    static_assert(IsFloating(kDataTypeOf<Fp4>) && BitsOf(kDataTypeOf<Fp4>) == 4,
                  "cubekit: AsFp4 makes fp4x2_e2m1_t or fp4x2_e1m2_t");
    static_assert(std::is_integral_v<Byte> && sizeof(Byte) == 1, "cubekit: AsFp4 takes int8_t or uint8_t");
    return detail::AsPacked<Fp4>(bytes, "AsFp4");
}

/// A view of bytes as the bits of fp8_e4m3fn_t, fp8_e5m2_t or hifloat8_t.
template <class Fp8, class Byte>
auto AsFp8(const MatrixView<Byte>& bytes) {
    static_assert(IsFloating(kDataTypeOf<Fp8>) && BitsOf(kDataTypeOf<Fp8>) == 8, "cubekit: AsFp8 makes 8-bit floats");
    static_assert(std::is_integral_v<Byte> && sizeof(Byte) == 1, "cubekit: AsFp8 takes int8_t or uint8_t");
    using Element = std::conditional_t<std::is_const_v<Byte>, const Fp8, Fp8>;
    return MatrixView<Element>{reinterpret_cast<Element*>(bytes.data),
                               bytes.shape,
                               bytes.pitch,
                               bytes.transposed,
                               bytes.format,
                               bytes.matrices,
                               bytes.stride};
}

namespace detail {

/// The entries of a list in device memory. Throws DeviceError if it is not one.
template <class T>
uint32_t LengthOfList(const MatrixView<T>& list, const char* what) {
    const MatrixShape stored = list.transposed ? Transposed(list).shape : list.shape;
    const bool isDense = stored.rows <= 1 || (stored.columns == 1 && list.pitch <= 1);
    if (!isDense || list.matrices != 1 || list.format != Format::Nd) {
        throw DeviceError(std::string("a list of ") + what + " is one row, or one dense column");
    }
    return static_cast<uint32_t>(stored.Elements());
}

}  // namespace detail

/// The view's address, as kernels take it.
template <class T>
GM_ADDR AddressOf(const MatrixView<T>& view) {
    return detail::GmAddress(view.data);
}

/// A dense row-major matrix that owns its device memory. It passes as a view of itself.
/// Its destructor waits for all streams of the context in which it was made.
template <class T>
class Matrix : public MatrixView<T> {
    static_assert(detail::kElementBits<T> >= 8,
                  "cubekit: int4 is packed; keep its bytes in a Matrix<uint8_t>, and view them with AsInt4. "
                  "So is fp4, with AsFp4");

public:
    Matrix() = default;

    explicit Matrix(MatrixShape extents) : MatrixView<T>{nullptr, extents, extents.columns, false} {
        memory_ = {detail::AllocateMatrix(extents, sizeof(T)), Free{detail::CurrentContext()}};
        this->data = static_cast<T*>(memory_.get());
    }

    Matrix(Matrix&& other) noexcept { *this = std::move(other); }

    Matrix& operator=(Matrix&& other) noexcept {
        std::swap<MatrixView<T>>(*this, other);
        std::swap(memory_, other.memory_);
        return *this;
    }

    uint64_t Bytes() const { return this->shape.Elements() * sizeof(T); }
    /// The one that was current when it was made.
    aclrtContext Context() const { return memory_.get_deleter().context; }

private:
    struct Free {
        aclrtContext context;

        void operator()(void* address) const { detail::FreeMatrix(address, context); }
    };

    std::unique_ptr<void, Free> memory_;
};

}  // namespace cubekit
