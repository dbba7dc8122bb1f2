// Quantised weights: their scales and zero points, and the ways of multiplying by them. docs/quantised.md has more.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/base/macros.hpp"

namespace cubekit {

/// A weight q that is widened to a floating type becomes (q + offset) scale, computed in float and rounded once.
struct WeightScale {
    float scale = 1;
    float offset = 0;

    CUBEKIT_HOST_DEVICE bool IsIdentity() const { return scale == 1 && offset == 0; }
};

/// Scales or zero points in GM: one value, a row of N, or such a row for each group along K. Those of fp4 weights are
/// E8M0 in either order, or U16 for rows of pairs along K.
struct WeightTable {
    uint64_t address = 0;
    DataType type = DataType::None;  ///< None if there is no table.
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint64_t pitch = 0;        ///< Elements; 0 means dense.
    uint32_t matrices = 1;     ///< One for all products of a launch, or one for each.
    uint64_t groupStride = 0;  ///< Elements from one product's table to the next.
    bool isRowMajor = true;

    CUBEKIT_HOST_DEVICE constexpr bool IsGiven() const { return type != DataType::None; }
    CUBEKIT_HOST_DEVICE constexpr bool IsOneValue() const { return rows == 1 && columns == 1; }
    CUBEKIT_HOST_DEVICE constexpr uint64_t Pitch() const { return pitch != 0 ? pitch : columns; }
};

/// B[k, n] = (q[k, n] - zeros[k / groupSize, n]) scales[k / groupSize, n].
struct WeightScales {
    WeightTable scales{};
    WeightTable zeros{};
    uint32_t groupSize = 0;  ///< 32, 64 or 128; 0 if the tables have one row.
    WeightScale uniform{};   ///< In place of the tables.

    CUBEKIT_HOST_DEVICE constexpr bool HasZeros() const { return zeros.IsGiven() || uniform.offset != 0; }
    CUBEKIT_HOST_DEVICE bool HasScales() const { return scales.IsGiven() || uniform.scale != 1; }

    /// Whether each table that is given has that type.
    CUBEKIT_HOST_DEVICE constexpr bool AreOf(DataType type) const {
        return (!scales.IsGiven() || scales.type == type) && (!zeros.IsGiven() || zeros.type == type);
    }

    /// The tables' row for that row of B.
    CUBEKIT_HOST_DEVICE constexpr uint32_t RowOf(uint32_t k) const { return groupSize != 0 ? k / groupSize : 0; }

    /// How many of `count` rows of B, from row `k` on, share their scales.
    CUBEKIT_HOST_DEVICE constexpr uint32_t RunFrom(uint32_t k, uint32_t count) const {
        return groupSize != 0 ? detail::Min(count, groupSize - k % groupSize) : count;
    }
};

enum class WeightMethod : uint8_t {
    Auto,
    Dequantise,        ///< The vector cores widen B a panel at a time, while the cube cores multiply.
    SplitActivations,  ///< B stays integer, and A becomes two or three integer terms. It rounds A.
    WidenFirst,        ///< The vector cores widen all of B before the product. It takes no tables.
};

/// Host code only.
constexpr const char* NameOf(WeightMethod method) {
    constexpr const char* kNames[] = {"auto", "dequantise", "split-activations", "widen-first"};
    return kNames[static_cast<uint8_t>(method)];
}

}  // namespace cubekit
