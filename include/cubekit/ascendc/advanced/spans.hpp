// The operands of a high-level call's steps. Their types are values, so the code behind a call is compiled once.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/advanced/temporary_sizes.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace cubekit::detail::emu::adv {

/// A tensor in UB, with its type as a value. A default one stands for an operand that the call does not have.
struct Span {
    Span() = default;
    template <class T>
    Span(const AscendC::LocalTensor<T>& tensor)  // NOLINT(google-explicit-constructor)
        : address(tensor.address_), type(TypeOf<T>()), parameter(&tensor) {}

    bool Exists() const { return type != DataType::None; }
    uint32_t Bytes(uint64_t elements = 1) const { return static_cast<uint32_t>(BytesOf(type, elements)); }
    uint32_t PerBlock() const { return kBlockBytes * 8 / BitsOf(type); }
    uint32_t PerRepeat() const { return kRepeatBytes * 8 / Max(BitsOf(type), 16); }
    uint32_t Size() const { return address.dataLen * 8 / BitsOf(type); }

    Span operator[](uint64_t offset) const {
        Span rest = *this;
        const uint32_t bytes = Exists() ? Bytes(offset) : 0;
        rest.address.bufferAddr += bytes;
        rest.address.dataLen -= Min(bytes, address.dataLen);
        return rest;
    }

    Span As(DataType other) const {
        Span cast = *this;
        cast.type = other;
        return cast;
    }

    /// For instructions that must keep every bit.
    Span AsBits() const { return As(UnsignedOf(8 * Bytes())); }

    AscendC::TBuffAddr address;
    DataType type = DataType::None;
    bool isTemporary = false;
    const void* parameter = nullptr;  ///< The tensor that it was made from. It is only compared, to find its name.
};

/// Every scalar that these calls take is exact as a double.
template <class T>
double NumberOf(const T& value) {
    return static_cast<std::conditional_t<std::is_arithmetic_v<T>, double, float>>(value);
}

/// An operand of an instruction over rows: a matrix, a row that all rows share, a value for each row, or a scalar.
struct Rows {
    Rows() = default;
    Rows(double value) : scalar(value) {}                                     // NOLINT(google-explicit-constructor)
    Rows(const Span& start, uint32_t step = 0) : span(start), pitch(step) {}  // NOLINT(google-explicit-constructor)

    /// Each row's value fills one block, and stands for all of its columns.
    static Rows OfBlocks(const Span& start, uint32_t step = kBlockFloats) {
        Rows rows(start, step);
        rows.isBroadcast = true;
        return rows;
    }

    Rows At(uint64_t row, uint64_t column = 0) const {
        const uint64_t across = stripPitch != 0 ? column / kFractalRows * stripPitch + column % kFractalRows : column;
        Rows rest = *this;
        rest.span = span[row * pitch + (isBroadcast ? 0 : across)];
        return rest;
    }

    Span span;
    uint32_t pitch = 0;       ///< Elements from row to row.
    uint32_t stripPitch = 0;  ///< In NZ, elements from one strip of 16 columns to the next; otherwise 0.
    bool isBroadcast = false;
    double scalar = 0;
};

struct Extent {
    Extent(uint32_t count) : columns(count) {}  // NOLINT(google-explicit-constructor)
    Extent(uint32_t height, uint32_t width) : rows(height), columns(width) {}

    uint32_t rows = 1;
    uint32_t columns;
};

}  // namespace cubekit::detail::emu::adv
