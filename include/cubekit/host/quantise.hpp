// Quantises matrices to the small floats and back. Plain host code, which names those types only as values, and so
// builds for any chip and with the device compiler.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "cubekit/base/small_floats.hpp"
#include "cubekit/config/mx_scale_rule.hpp"
#include "cubekit/host/matrix.hpp"
#include "cubekit/tile/950/register_casts.hpp"

namespace cubekit {

/// Each value is an element times the scale of its block. `Scale` is float, or uint8_t for the bits of an e8m0.
template <class Scale>
struct QuantisedMatrix {
    DataType type = DataType::None;
    MatrixShape shape{};
    MatrixShape block{};           ///< The last ones along each axis may be smaller.
    std::vector<uint8_t> bytes{};  ///< The elements' bits, row-major. Of two fp4, the first has a byte's low bits.
    std::vector<Scale> scales{};   ///< Row-major.

    MatrixShape ByteShape() const { return {shape.rows, shape.columns / ElementsPerByte(type)}; }
    MatrixShape ScaleShape() const {
        return {detail::CeilDiv(shape.rows, block.rows), detail::CeilDiv(shape.columns, block.columns)};
    }
};

/// Which way K runs through a row-major matrix.
enum class KAxis : uint8_t {
    AlongRows,    ///< It is [M, K] or [N, K].
    DownColumns,  ///< It is [K, N] or [K, M].
};

namespace detail {

inline void ExpectToQuantise(bool condition, const std::string& otherwise) {
    if (!condition) {
        throw std::invalid_argument("cubekit cannot quantise this matrix: " + otherwise);
    }
}

inline float ValueOfScale(float scale) { return scale; }
inline float ValueOfScale(uint8_t scale) { return SmallToFloat(scale, DataType::E8M0); }

template <class Scale>
void ExpectBlocks(const QuantisedMatrix<Scale>& matrix) {
    ExpectToQuantise(IsSmallFloat(matrix.type) && matrix.type != DataType::E8M0,
                     std::string("its type must be e4m3, e5m2, hif8, e2m1 or e1m2, and is ") + NameOf(matrix.type));
    ExpectToQuantise(matrix.block.Elements() != 0, "its blocks are empty");
    ExpectToQuantise(matrix.shape.columns % ElementsPerByte(matrix.type) == 0,
                     "a row of " + std::to_string(matrix.shape.columns) + " fp4 ends inside a byte");
}

/// Calls `visit(element, block)` with the row-major numbers of each element and of its block.
template <class Scale, class Visit>
void ForEachInBlocks(const QuantisedMatrix<Scale>& matrix, const Visit& visit) {
    const size_t across = matrix.ScaleShape().columns;
    for (size_t row = 0, element = 0; row < matrix.shape.rows; ++row) {
        for (uint32_t column = 0; column < matrix.shape.columns; ++column) {
            visit(element++, row / matrix.block.rows * across + column / matrix.block.columns);
        }
    }
}

/// `scaleFor` gets each block's largest magnitude, which is infinite if the block holds an infinity or a NaN.
template <class Scale, class ScaleFor>
QuantisedMatrix<Scale> QuantiseWith(QuantisedMatrix<Scale> result, const std::vector<float>& values,
                                    const ScaleFor& scaleFor) {
    ExpectBlocks(result);
    ExpectToQuantise(values.size() == result.shape.Elements(), "it has " + std::to_string(values.size()) +
                                                                   " values, and its shape needs " +
                                                                   std::to_string(result.shape.Elements()));
    std::vector<float> largest(result.ScaleShape().Elements());
    ForEachInBlocks(result, [&](size_t element, size_t block) {
        const float size = std::abs(values[element]);
        largest[block] = std::isnan(size) ? std::numeric_limits<float>::infinity() : std::max(largest[block], size);
    });
    std::transform(largest.begin(), largest.end(), std::back_inserter(result.scales), scaleFor);
    Narrowing saturating;
    saturating.saturates = true;  // Under a scale that is NaN, that also makes the elements 0.
    const size_t bits = BitsOf(result.type);
    result.bytes.resize(result.ByteShape().Elements());
    ForEachInBlocks(result, [&](size_t element, size_t block) {
        const uint8_t code =
            FloatToSmall(values[element] / ValueOfScale(result.scales[block]), result.type, saturating);
        result.bytes[element * bits / 8] |= static_cast<uint8_t>(code << element * bits % 8);
    });
    return result;
}

template <int = 0>
QuantisedMatrix<uint8_t> MxOfFloats(const std::vector<float>& values, MatrixShape shape, DataType type, KAxis axis,
                                    MxScaleRule rule) {
    constexpr int kBias = 127;
    constexpr uint8_t kNan = 0xff;
    ExpectToQuantise(type != DataType::HIF8, "no MX format has hif8 elements");
    const MatrixShape block = axis == KAxis::AlongRows ? MatrixShape{1, kMxBlock} : MatrixShape{kMxBlock, 1};
    return QuantiseWith<uint8_t>({type, shape, block}, values, [&](float largest) {
        if (largest == 0 || std::isinf(largest)) {
            return largest == 0 ? uint8_t{0} : kNan;
        }
        const int exponent = std::ilogb(largest) - std::ilogb(LargestOf(type));
        const bool roundsUp = rule == MxScaleRule::RoundUp && std::ldexp(largest, -exponent) > LargestOf(type);
        return static_cast<uint8_t>(std::clamp(exponent + (roundsUp ? 1 : 0), -kBias, kBias) + kBias);
    });
}
CUBEKIT_BUILT_ONCE(MxOfFloats);

template <int = 0>
QuantisedMatrix<float> BlocksOfFloats(const std::vector<float>& values, MatrixShape shape, DataType type,
                                      MatrixShape block, float top) {
    ExpectToQuantise(top >= 0 && top <= LargestOf(type), "the largest element that is asked for is outside its type");
    return QuantiseWith<float>({type, shape, block}, values, [&](float largest) {
        using Limits = std::numeric_limits<float>;
        if (largest == 0 || std::isinf(largest)) {
            return largest == 0 ? 1.0F : Limits::quiet_NaN();
        }
        return std::clamp(largest / (top != 0 ? top : UsualTopOf(type)), Limits::min(), Limits::max());
    });
}
CUBEKIT_BUILT_ONCE(BlocksOfFloats);

template <class Container>
std::vector<float> AsFloats(const Container& values) {
    std::vector<float> floats(std::size(values));
    std::transform(std::begin(values), std::end(values), floats.begin(),
                   [](const auto& value) { return static_cast<float>(value); });
    return floats;
}

}  // namespace detail

// `values` is a container of row-major numbers. Elements are rounded to nearest, and saturate. A block that holds an
// infinity or a NaN gets a scale that is NaN. These throw std::invalid_argument if their arguments do not go together.

/// MXFP8 or MXFP4: each 32 elements along K share a power of two. `type` is E4M3, E5M2, E2M1 or E1M2.
template <class Container>
QuantisedMatrix<uint8_t> QuantiseToMx(const Container& values, MatrixShape shape, DataType type,
                                      KAxis axis = KAxis::AlongRows, MxScaleRule rule = MxScaleRule::Ocp) {
    return detail::MxOfFloats(detail::AsFloats(values), shape, type, axis, rule);
}

/// Each block, such as 1 x 128 or 128 x 128, has a float scale that takes its largest magnitude to `top`. By default
/// that is the type's largest value; for hifloat8, whose precision falls away from 1, it is 15.
template <class Container>
QuantisedMatrix<float> QuantiseInBlocks(const Container& values, MatrixShape shape, DataType type, MatrixShape block,
                                        float top = 0) {
    return detail::BlocksOfFloats(detail::AsFloats(values), shape, type, block, top);
}

/// The same with the whole matrix as one block.
template <class Container>
QuantisedMatrix<float> QuantisePerTensor(const Container& values, MatrixShape shape, DataType type, float top = 0) {
    return QuantiseInBlocks(values, shape, type, {std::max(shape.rows, 1U), std::max(shape.columns, 1U)}, top);
}

/// The row-major values that the matrix stands for.
template <class Scale>
std::vector<float> Dequantise(const QuantisedMatrix<Scale>& matrix) {
    detail::ExpectBlocks(matrix);
    detail::ExpectToQuantise(
        matrix.bytes.size() == matrix.ByteShape().Elements() && matrix.scales.size() == matrix.ScaleShape().Elements(),
        "its bytes or its scales are not as many as its shape needs");
    const size_t bits = BitsOf(matrix.type);
    std::vector<float> values(matrix.shape.Elements());
    detail::ForEachInBlocks(matrix, [&](size_t element, size_t block) {
        const auto code = static_cast<uint8_t>(matrix.bytes[element * bits / 8] >> element * bits % 8);
        values[element] = detail::SmallToFloat(code, matrix.type) * detail::ValueOfScale(matrix.scales[block]);
    });
    return values;
}

}  // namespace cubekit
