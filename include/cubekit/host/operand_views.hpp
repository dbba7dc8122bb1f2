// Inputs that are more than a matrix: quantised weights with their scales, and rows that an index gathers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/weights.hpp"
#include "cubekit/epilogue/graph.hpp"
#include "cubekit/host/matrix.hpp"
#include "cubekit/pipeline/row_index.hpp"

namespace cubekit {

// The element types of those two kinds of view. They only name the kind.
template <class Q>
struct Scaled;
template <class T>
struct Gathered;

/// It serves as the B of a Gemm.
template <class Q>
struct MatrixView<Scaled<Q>> {
    MatrixView<Q> matrix;
    WeightScales scales;
};

/// It serves as the A of a Gemm, or as the values of a PerRow.
template <class T>
struct MatrixView<Gathered<T>> {
    MatrixView<T> matrix;
    detail::RowIndex index;
};

namespace detail {

template <class T>
WeightTable TableOf(const MatrixView<T>& view) {
    static_assert(IsFloating(kDataTypeOf<std::remove_const_t<T>>),
                  "cubekit: scales and zero points are half, bfloat16_t or float");
    const GraphOperand operand = ViewTraits<MatrixView<T>>::Of(view);
    return {reinterpret_cast<uint64_t>(view.data),
            operand.type,
            operand.rows,
            operand.columns,
            operand.pitch,
            operand.matrices,
            operand.groupStride,
            operand.isRowMajor};
}

/// What a Gemm sees of an input: the type of its elements, and the plain view.
template <class T>
struct InputTraits {
    using Element = std::remove_const_t<T>;
    static constexpr bool kIsScaled = false;
    static constexpr bool kIsGathered = false;
    static constexpr bool kIsMx = false;
    static constexpr bool kHasBlockScales = false;
    static const MatrixView<T>& Plain(const MatrixView<T>& view) { return view; }
};

template <class Q>
struct InputTraits<Scaled<Q>> : InputTraits<Q> {
    static constexpr bool kIsScaled = true;
    static const MatrixView<Q>& Plain(const MatrixView<Scaled<Q>>& view) { return view.matrix; }
};

template <class T>
struct InputTraits<Gathered<T>> : InputTraits<T> {
    static constexpr bool kIsGathered = true;
    /// The view without its scales.
    static const MatrixView<Gathered<T>>& Inner(const MatrixView<Gathered<T>>& view) { return view; }
    static const MatrixView<T>& Plain(const MatrixView<Gathered<T>>& view) { return view.matrix; }
};

}  // namespace detail

/// The K x N matrix whose elements are (q - zeros) scales. `q` is of int8_t or int4b_t. A table is one value, one row
/// of N, or with a `groupSize` of 32, 64 or 128 such a row for each group along K.
template <class Q, class Scale, class Zero>
MatrixView<Scaled<Q>> Dequantised(const MatrixView<Q>& q, const MatrixView<Scale>& scales,
                                  const MatrixView<Zero>& zeros, uint32_t groupSize = 0) {
    return {q, {detail::TableOf(scales), detail::TableOf(zeros), groupSize}};
}

template <class Q, class Scale>
MatrixView<Scaled<Q>> Dequantised(const MatrixView<Q>& q, const MatrixView<Scale>& scales, uint32_t groupSize = 0) {
    return {q, {detail::TableOf(scales), {}, groupSize}};
}

/// With numbers on the host in place of the tables.
template <class Q>
MatrixView<Scaled<Q>> Dequantised(const MatrixView<Q>& q, WeightScale scale = {}) {
    return {q, {{}, {}, 0, scale}};
}

/// The matrix whose row i is row index[i] of `source`. `index` is in device memory, and only the kernel reads it.
template <class T, class Index>
MatrixView<Gathered<T>> GatherRows(const MatrixView<T>& source, const MatrixView<Index>& index) {
    return {source, detail::RowIndexOf(index, source.shape.rows)};
}

/// Here the source may also be one row, of which the index picks elements.
template <class T>
VisitorGatheredRows<kDataTypeOf<std::remove_const_t<T>>> PerRow(const MatrixView<Gathered<T>>& values) {
    detail::RowIndex index = values.index;
    index.limit = values.matrix.shape.rows == 1 ? values.matrix.shape.columns : index.limit;
    return {{{}, detail::ViewTraits<MatrixView<T>>::Of(values.matrix)}, index};
}

}  // namespace cubekit
