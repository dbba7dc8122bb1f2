// AscendDequant: rows of int32_t, times one scale or a scale per column.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/high_level.hpp"
#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"

namespace AscendC {

/// The first `calCount` elements of each of `m` rows of `n`.
struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

/// The first mode reads a single row as rows of `calCount`, if those are whole blocks of dst and divide it.
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

}  // namespace AscendC

namespace cubekit::detail::emu {

inline constexpr const char* kDequant = "AscendDequant";

/// The scales as floats, in `room` if they need converting.
template <class S>
AscendC::LocalTensor<float> FloatScales(const AscendC::LocalTensor<S>& scales, const AscendC::LocalTensor<float>& room,
                                        uint32_t count, Site site) {
    RequireRange(site, kDequant, "calCount, which deqScale must cover,", count, 1, scales.GetSize());
    if constexpr (std::is_same_v<S, float>) {
        return scales;
    } else {
        if constexpr (std::is_same_v<S, uint64_t>) {
            // The low word of each is a float.
            Issue(Copy{kDequant,
                       OperandIn(Space::Ub, room, kDequant, "the temporary space", site),
                       OperandIn(Space::Ub, scales, kDequant, "deqScale", site),
                       sizeof(float),
                       {{count, sizeof(float), sizeof(S)}}},
                  site);
        } else {
            AscendC::Cast(room, scales, AscendC::RoundMode::CAST_NONE, count, site);
        }
        return room;
    }
}

/// `Scale` is S or a tensor of S. Takes at most 2 n floats of `tmp`; the vendor's minimum is 2 n + 72.
template <class S, class T, class Scale>
void Dequantise(AscendC::DeQuantMode mode, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<int32_t>& src,
                const Scale& scale, const AscendC::LocalTensor<uint8_t>& tmp, AscendC::DequantParams p, Site site) {
    using AscendC::RoundMode;
    constexpr bool kIsPerColumn = !std::is_same_v<Scale, S>;
    static_assert((kIsOneOf<T, float, bfloat16_t> && kIsOneOf<S, float, bfloat16_t>) ||
                      (kIsOneOf<T, half> && kIsOneOf<S, uint64_t> && kIsPerColumn),
                  "AscendDequant gives float or bfloat16_t from scales of either type, and half from a tensor of "
                  "uint64_t scales");
    if constexpr (kIsOneOf<bfloat16_t, T, S>) {
        Require(&Isa::vectorBfloat16, site, "AscendDequant with bfloat16_t");
    }
    constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
    constexpr uint32_t kFloatsPerBlock = kBlockBytes / sizeof(float);
    RequireMultiple(site, kDequant, "n", p.n, kFloatsPerBlock);
    RequireRange(site, kDequant, "calCount", p.calCount, 1, p.n);
    RequireRange(site, kDequant, "m, which src must cover,", p.m, 0, src.GetSize() / p.n);
    if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && p.m == 1 && p.calCount % kPerBlock == 0 &&
        p.n % p.calCount == 0) {
        p = {p.n / p.calCount, p.calCount, p.calCount};
    }
    const uint32_t pitch = AlignUp(p.n, kPerBlock);
    OperandIn(Space::Ub, dst, kDequant, "dst", site);
    OperandIn(Space::Ub, src, kDequant, "src", site);
    const UbSpan out("dst", dst, uint64_t{p.m} * pitch);
    const UbSpan in("src", src, uint64_t{p.m} * p.n);
    RequireApart(site, kDequant, out, in);

    constexpr bool kNarrows = !std::is_same_v<T, float>;
    const uint32_t rowFloats = kNarrows ? AlignUp(p.calCount, kFloatsPerBlock) : 0;
    const uint32_t scaleFloats = kIsPerColumn && !std::is_same_v<S, float> ? p.calCount : 0;
    const auto room = TakeTemporary<float>(site, kDequant, tmp, rowFloats + scaleFloats, out, in);
    const auto factors = [&] {
        if constexpr (kIsPerColumn) {
            return FloatScales(scale, room[rowFloats], p.calCount, site);
        } else {
            return static_cast<float>(scale);
        }
    }();
    const auto multiply = [&](const AscendC::LocalTensor<float>& row) {
        if constexpr (kIsPerColumn) {
            AscendC::Mul(row, row, factors, static_cast<int32_t>(p.calCount), site);
        } else {
            AscendC::Muls(row, row, factors, static_cast<int32_t>(p.calCount), site);
        }
    };

    if constexpr (kNarrows) {
        constexpr RoundMode kRounding = std::is_same_v<T, half> ? RoundMode::CAST_NONE : RoundMode::CAST_RINT;
        for (uint32_t row = 0; row < p.m; ++row) {
            AscendC::Cast(room, src[row * p.n], RoundMode::CAST_NONE, p.calCount, site);
            AscendC::PipeBarrier<PIPE_V>(site);
            multiply(room);
            AscendC::PipeBarrier<PIPE_V>(site);
            AscendC::Cast(dst[row * pitch], room, kRounding, p.calCount, site);
            AscendC::PipeBarrier<PIPE_V>(site);
        }
    } else {
        const uint32_t rowsPerCast = p.calCount == p.n ? p.m : 1;
        for (uint32_t row = 0; row < p.m; row += rowsPerCast) {
            AscendC::Cast(dst[row * p.n], src[row * p.n], RoundMode::CAST_NONE, rowsPerCast * p.calCount, site);
        }
        AscendC::PipeBarrier<PIPE_V>(site);
        for (uint32_t row = 0; row < p.m; ++row) {
            multiply(dst[row * p.n]);
        }
        if (scaleFloats != 0) {
            AscendC::PipeBarrier<PIPE_V>(site);  // The next call may take the same temporary space.
        }
    }
}

template <class T, class S>
void DequantiseFirst(AscendC::DeQuantMode mode, const AscendC::LocalTensor<T>& dst,
                     const AscendC::LocalTensor<int32_t>& src, const AscendC::LocalTensor<S>& scales,
                     const AscendC::LocalTensor<uint8_t>& tmp, uint32_t count, Site site) {
    const uint32_t n = scales.GetSize();
    RequireRange(site, kDequant, "the size of deqScale", n, 1, src.GetSize());
    RequireRange(site, kDequant, "calCount", count, 1, src.GetSize());
    const uint32_t rows = count / n;
    Dequantise<S>(mode, dst, src, scales, tmp, {rows, n, n}, site);
    if (count % n != 0) {
        Dequantise<S>(AscendC::DeQuantMode::DEQUANT_WITH_MULTI_ROW, dst[rows * AlignUp(n, kBlockBytes / sizeof(T))],
                      src[rows * n], scales, tmp, {1, n, count % n}, site);
    }
}

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_DEQUANT(Scale)                                                                                       \
    template <class T, class S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                            \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const Scale& deqScale,            \
                       const LocalTensor<uint8_t>& sharedTmpBuffer, DequantParams params, CUBEKIT_CALLER) {          \
        emu::Dequantise<S>(kMode, dst, src, deqScale, emu::WorkSpace(&sharedTmpBuffer, site).Bytes(), params, site); \
    }                                                                                                                \
    template <class T, class S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                            \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const Scale& deqScale,            \
                       DequantParams params, CUBEKIT_CALLER) {                                                       \
        emu::Dequantise<S>(kMode, dst, src, deqScale, emu::WorkSpace(nullptr, site).Bytes(), params, site);          \
    }
CUBEKIT_DEQUANT(LocalTensor<S>)
CUBEKIT_DEQUANT(S)
#undef CUBEKIT_DEQUANT

// The older forms. A row is as long as deqScale, and calCount counts all the elements.
#define CUBEKIT_DEQUANT(Parameters, tmp, count)                                                                    \
    template <class T, class S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                          \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<S>& deqScale, \
                       CUBEKIT_UNWRAP Parameters) {                                                                \
        emu::DequantiseFirst(kMode, dst, src, deqScale, emu::WorkSpace(tmp, site).Bytes(), count, site);           \
    }
CUBEKIT_DEQUANT((const LocalTensor<uint8_t>& buffer, uint32_t calCount, CUBEKIT_CALLER), &buffer, calCount)
CUBEKIT_DEQUANT((const LocalTensor<uint8_t>& buffer, CUBEKIT_CALLER), &buffer, src.GetSize())
CUBEKIT_DEQUANT((uint32_t calCount, CUBEKIT_CALLER), nullptr, calCount)
CUBEKIT_DEQUANT((CUBEKIT_CALLER), nullptr, src.GetSize())
#undef CUBEKIT_DEQUANT

}  // namespace AscendC
