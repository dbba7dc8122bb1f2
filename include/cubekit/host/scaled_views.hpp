// Inputs of small floats with a scale for each block along K.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/validate_problem.hpp"
#include "cubekit/host/operand_views.hpp"
#include "cubekit/pipeline/scale_table.hpp"

namespace cubekit {

enum class ScaleKind : uint8_t { Mx, Block };

/// The element type of such a view. It only names the kind.
template <class T, ScaleKind kKind>
struct ScaledBy;

/// It serves as the A or the B of a Gemm, whose other input is of this kind too.
template <class T, ScaleKind kKind>
struct MatrixView<ScaledBy<T, kKind>> {
    MatrixView<T> matrix;
    detail::ScaleTable scales;  ///< With the rows and columns of the caller's view.
};

template <class T>
using WithMxScales = ScaledBy<T, ScaleKind::Mx>;
template <class T>
using WithBlockScales = ScaledBy<T, ScaleKind::Block>;

namespace detail {

template <class T>
ScaleTable ScaleTableOf(const MatrixView<T>& view) {
    constexpr DataType kType = kDataTypeOf<std::remove_const_t<T>>;
    return {reinterpret_cast<uint64_t>(view.data),
            kType == DataType::U8 ? DataType::E8M0 : kType,
            {view.shape.rows, view.shape.columns, view.pitch, view.transposed,
             view.format == Format::Nd ? 0 : kFractalRows},
            view.matrices,
            GroupStrideOf(view)};
}

template <class T>
ScaleTable ScaleTableOf(const MatrixView<Gathered<T>>& view) {
    ScaleTable table = ScaleTableOf(view.matrix);
    table.index = view.index;
    return table;
}

inline ScaleTable Swapped(ScaleTable table) {
    const StridedMatrix given = table.matrix;
    table.matrix = {given.columns, given.rows, given.pitch, !given.transposed, given.stripColumns};
    return table;
}

/// Turns the caller's view into blocks along K by M or N, with its pitch. Strips always run along K.
inline ScaleTable AlongK(Side side, const ScaleTable& given) {
    ScaleTable table = side == Side::A ? Swapped(given) : given;
    StridedMatrix& matrix = table.matrix;
    const bool isNz = matrix.stripColumns != 0;
    matrix.transposed = matrix.transposed && !isNz;
    matrix.pitch = matrix.pitch != 0 ? matrix.pitch : isNz ? matrix.rows : matrix.StoredColumns();
    return table;
}

/// `T` may be a Gathered element.
template <class T, class Kind>
struct ScaledInputTraits : InputTraits<T> {
    static const auto& Inner(const MatrixView<Kind>& view) { return view.matrix; }
    static const auto& Plain(const MatrixView<Kind>& view) { return InputTraits<T>::Plain(view.matrix); }
};

template <class T>
struct InputTraits<WithMxScales<T>> : ScaledInputTraits<T, WithMxScales<T>> {
    static constexpr bool kIsMx = true;
};

template <class T>
struct InputTraits<WithBlockScales<T>> : ScaledInputTraits<T, WithBlockScales<T>> {
    static constexpr bool kHasBlockScales = true;
};

}  // namespace detail

/// The matrix whose elements are `values` times the power of two that each 32 of them along K share. `values` is of an
/// fp8 or fp4 type. `scales` is of e8m0, or of its bits in uint8_t: M by ceil(K / 32) for an A, and ceil(K / 32) by N
/// for a B, in either order. It may have one more along K to complete a pair, or be a view from AsScalePairs.
template <class T, class Scale>
MatrixView<WithMxScales<T>> MxScaled(const MatrixView<T>& values, const MatrixView<Scale>& scales) {
    constexpr DataType kType = kDataTypeOf<typename detail::InputTraits<T>::Element>;
    constexpr DataType kScale = kDataTypeOf<typename detail::InputTraits<Scale>::Element>;
    static_assert(detail::IsFp8(kType) || detail::IsFp4(kType),
                  "cubekit: MxScaled values are e4m3, e5m2, e2m1 or e1m2; view their bytes with AsFp8 or AsFp4");
    static_assert(kScale == DataType::E8M0 || kScale == DataType::U8 || kScale == kDataTypeOf<ScalePair>,
                  "cubekit: MX scales are fp8_e8m0_t or uint8_t, or pairs of them from AsScalePairs");
    return {values, detail::ScaleTableOf(scales)};
}

/// A view of MX scales whose stored rows hold pairs along K, such as [K / 64, N, 2], as half as many pairs.
/// Throws DeviceError if a pair would be cut.
template <class Byte>
auto AsScalePairs(const MatrixView<Byte>& scales) {
    constexpr DataType kScale = kDataTypeOf<std::remove_const_t<Byte>>;
    static_assert(kScale == DataType::E8M0 || kScale == DataType::U8,
                  "cubekit: AsScalePairs takes fp8_e8m0_t or uint8_t");
    using Pair = std::conditional_t<std::is_const_v<Byte>, const ScalePair, ScalePair>;
    MatrixShape shape = scales.shape;
    uint32_t& width = scales.transposed ? shape.rows : shape.columns;
    if (scales.format != Format::Nd || (width | scales.pitch | scales.stride) % 2 != 0) {
        throw DeviceError("AsScalePairs takes ND rows whose length, pitch and stride are even");
    }
    width /= 2;
    return MatrixView<Pair>{reinterpret_cast<Pair*>(scales.data),
                            shape,
                            scales.pitch / 2,
                            scales.transposed,
                            Format::Nd,
                            scales.matrices,
                            scales.stride / 2};
}

/// The matrix whose elements are `values` times a float that each 128 of them along K share. `values` is of an fp8
/// type or hifloat8_t. `scales` is M by ceil(K / 128) for an A. For a B it is ceil(K / 128) by ceil(N / 128), or by N.
/// Either may be stored in either order.
template <class T, class Scale>
MatrixView<WithBlockScales<T>> BlockScaled(const MatrixView<T>& values, const MatrixView<Scale>& scales) {
    constexpr DataType kType = kDataTypeOf<typename detail::InputTraits<T>::Element>;
    static_assert(IsFloating(kType) && BitsOf(kType) == 8,
                  "cubekit: BlockScaled values are fp8 or hifloat8_t; view their bytes with AsFp8");
    static_assert(std::is_same_v<typename detail::InputTraits<Scale>::Element, float>,
                  "cubekit: block scales are float");
    return {values, detail::ScaleTableOf(scales)};
}

/// Weights that are stored [N, K] with scales [N, K / 32] are Transposed(MxScaled(weights, scales)).
template <class T, ScaleKind kKind>
MatrixView<ScaledBy<T, kKind>> Transposed(const MatrixView<ScaledBy<T, kKind>>& view) {
    return {Transposed(view.matrix), detail::Swapped(view.scales)};
}

/// Cuts the stored rows of the values, and those of the scales, into `count` equal matrices. Throws DeviceError if that
/// cannot be done.
template <class T, ScaleKind kKind>
MatrixView<ScaledBy<T, kKind>> Stacked(const MatrixView<ScaledBy<T, kKind>>& whole, uint32_t count) {
    detail::ScaleTable table = whole.scales;
    detail::StridedMatrix& matrix = table.matrix;
    const Format format = matrix.stripColumns != 0 ? Format::Nz : Format::Nd;
    const MatrixView<void> layout{nullptr,       {matrix.rows, matrix.columns}, matrix.pitch, matrix.transposed, format,
                                  table.matrices};
    const MatrixView<void> cut = Stacked(layout, count);
    matrix = {cut.shape.rows, cut.shape.columns, cut.pitch, cut.transposed};
    table.matrices = count;
    table.groupStride = detail::GroupStrideOf(cut);
    return {Stacked(whole.matrix, count), table};
}

/// Each row comes with its scales.
template <class T, ScaleKind kKind, class Index>
MatrixView<ScaledBy<Gathered<T>, kKind>> GatherRows(const MatrixView<ScaledBy<T, kKind>>& source,
                                                    const MatrixView<Index>& index) {
    MatrixView<ScaledBy<Gathered<T>, kKind>> rows{GatherRows(source.matrix, index), source.scales};
    rows.scales.index = detail::RowIndexOf(index, source.scales.matrix.rows);
    return rows;
}

}  // namespace cubekit
