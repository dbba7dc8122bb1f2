// The run-time side of a config: the problem, its tiling and the switches. Plain data, passed to kernels by value.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/macros.hpp"
#include "cubekit/config/matmul_config.hpp"

namespace cubekit {

/// The largest M, N, K or tile extent.
inline constexpr uint32_t kMaxExtent = 0x7fffffff;
/// The largest row pitch, in elements.
inline constexpr uint64_t kMaxPitch = 0xffffffff;

/// The same on a coupled chip, whose copies count the gap between rows in 16 bits of blocks.
inline constexpr uint64_t kMaxCoupledPitch = 524288;

/// An extent or a position along the three axes of a product.
struct GemmCoord {
    uint32_t m = 0;
    uint32_t n = 0;
    uint32_t k = 0;
};

/// How one operand lies in global memory.
struct Storage {
    DataType type = DataType::None;
    bool transposed = false;  ///< A is stored [K, M]; B is stored [N, K].
    uint64_t pitch = 0;       ///< Elements from one stored row to the next; 0 means dense.
};

/// C[M, N] = A[M, K] B[K, N] + bias[N].
struct Problem {
    GemmCoord shape{};
    Storage a{};
    Storage b{};
    Storage c{};
    DataType bias = DataType::None;
};

/// The pitch of an operand with these logical extents.
CUBEKIT_HOST_DEVICE constexpr uint64_t PitchOf(const Storage& storage, uint32_t rows, uint32_t columns) {
    const uint32_t dense = storage.transposed ? rows : columns;
    return storage.pitch != 0 ? storage.pitch : dense;
}

/// How a problem is cut up. Names follow the vendor's TCubeTiling. Given to the tiler, a 0 means "choose".
struct Tiling {
    uint32_t cores = 0;
    GemmCoord single{};  ///< One task. Tasks are dealt to the cores in turn.
    GemmCoord base{};    ///< One Mmad.
    // An L1 panel of A is stepM x stepKa base blocks, and one of B is stepKb x stepN.
    uint32_t stepM = 0;
    uint32_t stepN = 0;
    uint32_t stepKa = 0;
    uint32_t stepKb = 0;
    // Base blocks kept in L1: one panel, or two for double buffering.
    uint32_t depthA1 = 0;
    uint32_t depthB1 = 0;
    // Base blocks kept in L0: 1 or 2.
    uint32_t dbL0A = 0;
    uint32_t dbL0B = 0;
    uint32_t dbL0C = 0;
    IterateOrder iterateOrder = IterateOrder::UNDEF;  ///< The axis that advances first within a task.
    Swizzle swizzle{};
};

enum class MatmulTemplate : uint8_t {
    Norm,  ///< Fills an L1 panel one base block at a time, so that the first Mmad starts early.
    Mdl,   ///< Fills an L1 panel in one transfer, and fetches the next while this one is used.
};

/// The policies of the main loop.
struct Switches {
    MatmulTemplate kind = MatmulTemplate::Mdl;
    bool unitFlag = false;        ///< Fixpipe follows Mmad fractal by fractal, with no event between them.
    bool intrinsicsCheck = true;  ///< Pitches past 65535 are copied row by row.
};

struct Plan {
    Problem problem{};
    Tiling tiling{};
    Switches switches{};
};

namespace detail {

/// The switches that a config other than CFG_DYNAMIC fixes.
CUBEKIT_HOST_DEVICE constexpr Switches SwitchesOf(const MatmulConfig& config) {
    return {config.doMultiDataLoad ? MatmulTemplate::Mdl : MatmulTemplate::Norm, config.enUnitFlag,
            config.intrinsicsCheck};
}

CUBEKIT_HOST_DEVICE constexpr uint32_t FirstSet(uint32_t preferred, uint32_t fallback) {
    return preferred != 0 ? preferred : fallback;
}

/// `tiling` with everything that `config` fixes put in.
CUBEKIT_HOST_DEVICE constexpr Tiling WithFixedSizes(Tiling tiling, const MatmulConfig& config) {
    tiling.single = {FirstSet(config.singleCoreM, tiling.single.m), FirstSet(config.singleCoreN, tiling.single.n),
                     FirstSet(config.singleCoreK, tiling.single.k)};
    tiling.base = {FirstSet(config.basicM, tiling.base.m), FirstSet(config.basicN, tiling.base.n),
                   FirstSet(config.basicK, tiling.base.k)};
    tiling.stepM = FirstSet(config.stepM, tiling.stepM);
    tiling.stepN = FirstSet(config.stepN, tiling.stepN);
    tiling.stepKa = FirstSet(config.stepKa, tiling.stepKa);
    tiling.stepKb = FirstSet(config.stepKb, tiling.stepKb);
    tiling.depthA1 = FirstSet(config.depthA1, tiling.depthA1);
    tiling.depthB1 = FirstSet(config.depthB1, tiling.depthB1);
    if (config.swizzle.offset != 0) {
        tiling.swizzle = config.swizzle;
    }
    return tiling;
}

}  // namespace detail
}  // namespace cubekit
