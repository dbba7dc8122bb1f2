// The operands of attention, as the host holds them.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "cubekit/config/attention_call.hpp"
#include "cubekit/host/gemm_options.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit {

/// A four-dimensional view in device memory. It owns nothing.
template <class T>
struct HeadsView {
    T* data = nullptr;
    HeadsShape shape{};
    HeadsStrides strides{};
};

namespace detail {

template <class T>
void ExpectHeads(const MatrixView<T>& memory, HeadsShape shape) {
    const bool isDense = memory.pitch == 0 || memory.pitch == memory.shape.columns || memory.shape.rows <= 1;
    const double elements = static_cast<double>(shape.batch) * shape.heads * shape.length * shape.size;
    if (!isDense || memory.transposed || memory.format != Format::Nd || memory.matrices != 1 ||
        elements != static_cast<double>(memory.shape.Elements())) {
        throw DeviceError("heads of " + std::to_string(shape.batch) + " x " + std::to_string(shape.heads) + " x " +
                          std::to_string(shape.length) + " x " + std::to_string(shape.size) +
                          " need one dense matrix of so many elements; a HeadsView takes any other layout");
    }
}

template <class T>
SequenceLengths LengthsIn(SequenceLengths::Kind kind, const MatrixView<T>& list, GroupList holds) {
    static_assert(std::is_same_v<std::remove_const_t<T>, int32_t>, "cubekit: a list of lengths is of int32_t");
    return {kind, reinterpret_cast<uint64_t>(list.data), LengthOfList(list, "lengths"), holds == GroupList::Ends};
}

}  // namespace detail

// These throw DeviceError if the matrix cannot be seen in that way. A shape is {batch, heads, length, size} whatever
// the layout.

/// A dense matrix as [batch, heads, length, size].
template <class T>
HeadsView<T> HeadMajor(const MatrixView<T>& memory, HeadsShape shape) {
    detail::ExpectHeads(memory, shape);
    return {memory.data, shape, HeadMajorStrides(shape)};
}

/// A dense matrix as [batch, length, heads, size].
template <class T>
HeadsView<T> TokenMajor(const MatrixView<T>& memory, HeadsShape shape) {
    detail::ExpectHeads(memory, shape);
    return {memory.data, shape, TokenMajorStrides(shape)};
}

/// Each sequence starts its own entry of the batch, or its own pages. Only the kernel reads `list`.
template <class T>
SequenceLengths PaddedLengths(const MatrixView<T>& list, GroupList holds = GroupList::Sizes) {
    return detail::LengthsIn(SequenceLengths::Kind::Padded, list, holds);
}

/// The sequences lie end to end in a batch of one.
template <class T>
SequenceLengths PackedLengths(const MatrixView<T>& list, GroupList holds = GroupList::Sizes) {
    return detail::LengthsIn(SequenceLengths::Kind::Packed, list, holds);
}

/// Row s of `table` lists the pages of sequence s.
template <class T>
PageTable PagesIn(const MatrixView<T>& table) {
    static_assert(std::is_same_v<std::remove_const_t<T>, int32_t>, "cubekit: a page table is of int32_t");
    if (table.transposed || table.matrices != 1 || table.format != Format::Nd) {
        throw DeviceError("a page table is one row-major matrix");
    }
    return {true, reinterpret_cast<uint64_t>(table.data), table.shape.rows, table.shape.columns,
            table.pitch != 0 ? table.pitch : table.shape.columns};
}

}  // namespace cubekit
