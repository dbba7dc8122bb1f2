// The vendor's tiling records: TCubeTiling, which a host tiler fills in, and its constant form.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/config/plan.hpp"

// clang-format off
#define CUBEKIT_TILING_HEAD(FIELD) \
    FIELD(usedCoreNum) FIELD(M) FIELD(N) FIELD(Ka) FIELD(Kb) FIELD(singleCoreM) FIELD(singleCoreN) FIELD(singleCoreK) \
    FIELD(baseM) FIELD(baseN) FIELD(baseK) FIELD(depthA1) FIELD(depthB1) FIELD(stepM) FIELD(stepN) FIELD(isBias) \
    FIELD(transLength) FIELD(iterateOrder) FIELD(shareMode) FIELD(shareL1Size) FIELD(shareL0CSize) FIELD(shareUbSize)
#define CUBEKIT_TILING_RESERVED(FIELD) FIELD(batchM) FIELD(batchN) FIELD(singleBatchM) FIELD(singleBatchN)
#define CUBEKIT_TILING_TAIL(FIELD) \
    FIELD(stepKa) FIELD(stepKb) FIELD(depthAL1CacheUB) FIELD(depthBL1CacheUB) FIELD(dbL0A) FIELD(dbL0B) FIELD(dbL0C) \
    FIELD(ALayoutInfoB) FIELD(ALayoutInfoS) FIELD(ALayoutInfoN) FIELD(ALayoutInfoG) FIELD(ALayoutInfoD) \
    FIELD(BLayoutInfoB) FIELD(BLayoutInfoS) FIELD(BLayoutInfoN) FIELD(BLayoutInfoG) FIELD(BLayoutInfoD) \
    FIELD(CLayoutInfoB) FIELD(CLayoutInfoS1) FIELD(CLayoutInfoN) FIELD(CLayoutInfoG) FIELD(CLayoutInfoS2) \
    FIELD(BatchNum) FIELD(mxTypePara)
#define CUBEKIT_TILING_FIELDS(FIELD) CUBEKIT_TILING_HEAD(FIELD) CUBEKIT_TILING_RESERVED(FIELD) CUBEKIT_TILING_TAIL(FIELD)
// clang-format on

namespace cubekit {

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

/// 50 words in the vendor's order: programs pass it from host to kernel as bytes.
struct TCubeTiling {
#define CUBEKIT_TILING_MEMBER(name) int32_t name = 0;  // NOLINT(bugprone-macro-parentheses)
    CUBEKIT_TILING_FIELDS(CUBEKIT_TILING_MEMBER)
#undef CUBEKIT_TILING_MEMBER
};

/// A field other than -1 takes the place of the run-time tiling's.
struct MatmulApiStaticTiling {
#define CUBEKIT_TILING_MEMBER(name) int32_t name = -1;  // NOLINT(bugprone-macro-parentheses)
    CUBEKIT_TILING_HEAD(CUBEKIT_TILING_MEMBER)
    CUBEKIT_TILING_TAIL(CUBEKIT_TILING_MEMBER)
#undef CUBEKIT_TILING_MEMBER
    MatmulConfig cfg = GetMMConfig<MatmulConfigMode::CONFIG_NORM>();
};

namespace detail {

CUBEKIT_HOST_DEVICE constexpr uint32_t SizeOrOpen(int32_t field) { return static_cast<uint32_t>(Max(field, 0)); }

/// mxTypePara holds four numbers of 7 bits, each in a byte of its own.
inline constexpr uint32_t kMaxScaleSpan = 127;

CUBEKIT_HOST_DEVICE constexpr ScaleSpans ScaleSpansIn(int32_t mxTypePara) {
    const auto span = [&](uint32_t byte) {
        return static_cast<uint8_t>(SizeOrOpen(mxTypePara) >> 8 * byte & kMaxScaleSpan);
    };
    return {span(0), span(1), span(2), span(3)};
}

/// Either record as cubekit's own.
template <class Record>
CUBEKIT_HOST_DEVICE constexpr Tiling TilingIn(const Record& r) {
    Tiling t{SizeOrOpen(r.usedCoreNum)};
#define CUBEKIT_READ(name, member) t.member = SizeOrOpen(r.name);
    CUBEKIT_TILING_SIZES(CUBEKIT_READ)
#undef CUBEKIT_READ
    t.iterateOrder = r.iterateOrder == 1 ? IterateOrder::ORDER_N : IterateOrder::ORDER_M;
    return t;
}

/// Writes all but the count of cores.
template <class Record>
CUBEKIT_HOST_DEVICE constexpr void PutTiling(Record& r, const Tiling& t, const BufferBytes& use) {
#define CUBEKIT_WRITE(name, member) r.name = static_cast<int32_t>(t.member);
    CUBEKIT_TILING_SIZES(CUBEKIT_WRITE)
#undef CUBEKIT_WRITE
    r.iterateOrder = t.iterateOrder == IterateOrder::ORDER_N ? 1 : 0;
    if (const ScaleSpans s = t.scaleSpans; s.ka != 0) {
        r.mxTypePara = s.ka | s.kb << 8 | s.m << 16 | s.n << 24;
    }
    r.shareMode = 0;
    r.shareL1Size = static_cast<int32_t>(use.l1);
    r.shareL0CSize = static_cast<int32_t>(use.l0c);
    r.shareUbSize = static_cast<int32_t>(use.ub);
}

/// The config's own sizes, in the form of a constant tiling.
CUBEKIT_HOST_DEVICE constexpr MatmulApiStaticTiling AsStaticTiling(const MatmulConfig& config) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    return tiling;
}

CUBEKIT_HOST_DEVICE constexpr MatmulApiStaticTiling AsStaticTiling(const MatmulApiStaticTiling& tiling) {
    return tiling;
}

CUBEKIT_HOST_DEVICE constexpr TCubeTiling Overlaid(TCubeTiling tiling, const MatmulApiStaticTiling& fixed) {
#define CUBEKIT_TILING_OVERLAY(name) tiling.name = fixed.name != -1 ? fixed.name : tiling.name;
    CUBEKIT_TILING_HEAD(CUBEKIT_TILING_OVERLAY)
    CUBEKIT_TILING_TAIL(CUBEKIT_TILING_OVERLAY)
#undef CUBEKIT_TILING_OVERLAY
    return tiling;
}

}  // namespace detail
}  // namespace cubekit
