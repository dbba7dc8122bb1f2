// The run-time side of a config: the problem, its tiling and the switches. Plain data, passed to kernels by value.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/base/macros.hpp"
#include "cubekit/base/strided_matrix.hpp"
#include "cubekit/config/matmul_config.hpp"
#include "cubekit/config/schedule.hpp"
#include "cubekit/config/switches.hpp"

namespace cubekit {

/// The largest M, N, K or tile extent.
inline constexpr uint32_t kMaxExtent = 0x7fffffff;

/// An extent or a position along the three axes of a product.
struct GemmCoord {
    uint32_t m = 0;
    uint32_t n = 0;
    uint32_t k = 0;
};

enum class Format : uint8_t {
    Nd,        ///< Rows.
    Nz,        ///< Strips one block wide, each holding every row.
    Sparse,    ///< The two values kept of each four along K, in rows, with their indices apart.
    Resident,  ///< NZ that is already in L1.
};

/// How one operand lies in memory.
struct Storage {
    DataType type = DataType::None;
    bool transposed = false;  ///< A is stored [K, M]; B is stored [N, K].
    uint64_t pitch = 0;  ///< Elements from one stored row to the next, or in NZ the rows of a strip; 0 means dense.
    Format format = Format::Nd;
    uint64_t groupStride = 0;  ///< Elements from one group's matrix to the next; 0 if all groups share one.
};

/// How Fixpipe scales the accumulator: by one quantisation word, or by one for each column.
enum class Quantisation : uint8_t { None, Scalar, Vector };

/// In an MX product each 32 elements along K share an e8m0 scale. The chip moves the scales in pairs, and so takes K in
/// steps of this many elements.
inline constexpr uint32_t kMxStep = 64;
inline constexpr uint32_t kMxBlock = kMxStep / 2;
using ScalePair = uint16_t;

/// C[M, N] = A[M, K] B[K, N] + bias[N].
struct Problem {
    GemmCoord shape{};
    Storage a{};
    Storage b{};
    Storage c{};
    DataType bias = DataType::None;
    Quantisation quantisation = Quantisation::None;
    bool sharesA = false;  ///< Under IBShare, A and not B is the operand that stays in L1.
    Groups groups{};
    bool isGated = false;  ///< Columns j and N / 2 + j of the product make column j of the result.
    /// The scales of an MX product, whose type is E8M0. Their elements are pairs: those of A are M by K / 64, and those
    /// of B are K / 64 by N. NZ has strips of 16 along M or N, each of which holds all the pairs along K.
    Storage scalesA{};
    Storage scalesB{};
    bool hasUnitScalesA = false;  ///< A's scales are all 1, and lie nowhere in GM.
    /// A power of two. So many columns of the result share a scale, and no tile may part them.
    uint32_t columnBlock = 1;

    CUBEKIT_HOST_DEVICE constexpr bool IsScaled() const { return scalesA.type != DataType::None; }
};

/// The pitch of an operand with these logical extents. Dense strips hold whole fractals.
CUBEKIT_HOST_DEVICE constexpr uint64_t PitchOf(const Storage& storage, uint32_t rows, uint32_t columns) {
    if (storage.pitch != 0) {
        return storage.pitch;
    }
    return storage.format == Format::Nz || storage.format == Format::Resident
               ? detail::AlignUp(uint64_t{storage.transposed ? columns : rows}, kFractalRows)
           : storage.transposed ? rows
                                : columns;
}

/// How many of an operand's panels in L1 one panel of its MX scales serves, along each axis. Longer rows of scales are
/// copied faster. A 0 counts as 1, unless a tiler chooses it.
struct ScaleSpans {
    uint8_t ka = 0;
    uint8_t kb = 0;
    uint8_t m = 0;
    uint8_t n = 0;
};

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
    ScaleSpans scaleSpans{};
};

// The sizes that a Tiling shares with a TCubeTiling: the name there, which is also its Field, and the member here.
#define CUBEKIT_TILING_SIZES(ROW) \
    ROW(singleCoreM, single.m)    \
    ROW(singleCoreN, single.n)    \
    ROW(singleCoreK, single.k)    \
    ROW(baseM, base.m)            \
    ROW(baseN, base.n)            \
    ROW(baseK, base.k)            \
    ROW(stepM, stepM)             \
    ROW(stepN, stepN)             \
    ROW(stepKa, stepKa)           \
    ROW(stepKb, stepKb)           \
    ROW(depthA1, depthA1)         \
    ROW(depthB1, depthB1)         \
    ROW(dbL0A, dbL0A)             \
    ROW(dbL0B, dbL0B)             \
    ROW(dbL0C, dbL0C)

struct Plan {
    Problem problem{};
    Tiling tiling{};
    Switches switches{};
    Schedule schedule{};
};

namespace detail {

/// The size of a vector core's registers, on a chip that has them.
inline constexpr uint32_t kVectorRegisterBytes = 256;
/// A register is always loaded whole, so a direct channel keeps so many bytes after its slots in UB.
inline constexpr uint32_t kSpareAfterSlots = kVectorRegisterBytes;

/// Which of a cube core's vector cores get a tile in their UB. A split gives the first half to the first.
enum class UbTarget : uint8_t { None, First, Second, SplitM, SplitN };

CUBEKIT_HOST_DEVICE constexpr uint32_t FirstSet(uint32_t preferred, uint32_t fallback) {
    return preferred != 0 ? preferred : fallback;
}

/// Where an operand's elements lie. The strips are an input's; those of C are the store's to say.
CUBEKIT_HOST_DEVICE constexpr StridedMatrix MatrixOf(const Storage& storage, uint32_t rows, uint32_t columns) {
    return {rows, columns, PitchOf(storage, rows, columns), storage.transposed,
            storage.format == Format::Nz ? BlockElements(storage.type) : 0};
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
    if (config.scheduleType == ScheduleType::OUTER_PRODUCT) {
        tiling.iterateOrder = config.iterateOrder;
    }
    if (config.swizzle.offset != 0) {
        tiling.swizzle = config.swizzle;
    }
    return tiling;
}

}  // namespace detail
}  // namespace cubekit
