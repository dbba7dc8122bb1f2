// Gelu and FasterGelu. Both are x / (1 + exp(p(x))), for an odd polynomial p.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/high_level.hpp"
#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"

namespace cubekit::detail::emu {

struct GeluForm {
    const char* name;
    float linear;
    float cubic;
};

/// The tanh approximation: 1.5957691 is 2 sqrt(2 / pi).
inline constexpr GeluForm kGelu{"Gelu", -1.5957691F, -1.5957691F * 0.044715F};
inline constexpr GeluForm kFasterGelu{"FasterGelu", -1.702F, 0};

/// What the vendor's GetGeluMinTmpSize returns.
inline constexpr uint32_t kGeluTemporaryBytes = 768;

/// `dst` may be `x` or `work`, which must differ.
template <class T>
void GeluSteps(const GeluForm& form, bool usesReciprocal, const AscendC::LocalTensor<T>& dst,
               const AscendC::LocalTensor<T>& x, const AscendC::LocalTensor<T>& work, uint32_t elements, Site site) {
    const auto count = static_cast<int32_t>(elements);
    const auto barrier = [site] { AscendC::PipeBarrier<PIPE_V>(site); };
    if (form.cubic == 0) {
        AscendC::Muls(work, x, static_cast<T>(form.linear), count, site);
    } else {
        AscendC::Mul(work, x, x, count, site);
        barrier();
        AscendC::Muls(work, work, static_cast<T>(form.cubic), count, site);
        barrier();
        AscendC::Adds(work, work, static_cast<T>(form.linear), count, site);
        barrier();
        AscendC::Mul(work, work, x, count, site);
    }
    barrier();
    AscendC::Exp(work, work, count, site);
    barrier();
    AscendC::Adds(work, work, static_cast<T>(1.0F), count, site);
    barrier();
    if (usesReciprocal) {
        AscendC::Reciprocal(work, work, count, site);
        barrier();
        AscendC::Mul(dst, x, work, count, site);
    } else {
        AscendC::Div(dst, x, work, count, site);
    }
}

template <class T>
void ApplyGelu(const GeluForm& form, bool highPrecision, bool highPerformance, const AscendC::LocalTensor<T>& dst,
               const AscendC::LocalTensor<T>& src, const AscendC::LocalTensor<uint8_t>& tmp, uint32_t size, Site site) {
    static_assert(kIsFloat<T>, "Gelu and FasterGelu take half or float");
    RequireRange(site, form.name, "dataSize", size, 0, INT32_MAX);
    OperandIn(Space::Ub, dst, form.name, "dst", site);
    OperandIn(Space::Ub, src, form.name, "src", site);
    const UbSpan out("dst", dst, size);
    const UbSpan in("src", src, size);
    if (out.begin != in.begin) {
        RequireApart(site, form.name, out, in);
    }
    highPerformance = highPerformance && !ChipIsa().tensorCallsLoop;  // The 950 reserves it.
    // An exponential that saturates at 65504 would let a large negative x through.
    const bool widens = std::is_same_v<T, half> && (highPrecision || State().saturatesFloats);
    if (out.begin != in.begin && !widens) {
        GeluSteps(form, highPerformance, dst, src, dst, size, site);
        return;
    }
    constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
    const uint32_t perElement = widens ? 2 * sizeof(float) : sizeof(T);
    const uint32_t chunk = Max(Min(tmp.GetLength(), kGeluTemporaryBytes) / perElement / kPerBlock, 1) * kPerBlock;
    const auto space = TakeTemporary<uint8_t>(site, form.name, tmp, chunk * perElement, out, in);
    for (uint32_t done = 0; done < size; done += chunk) {
        const uint32_t count = Min(size - done, chunk);
        if (!widens) {
            GeluSteps(form, highPerformance, dst[done], src[done], space.ReinterpretCast<T>(), count, site);
        } else if constexpr (std::is_same_v<T, half>) {
            const auto x = space.ReinterpretCast<float>();
            AscendC::Cast(x, src[done], AscendC::RoundMode::CAST_NONE, count, site);
            AscendC::PipeBarrier<PIPE_V>(site);
            GeluSteps(form, highPerformance, x, x, x[chunk], count, site);
            AscendC::PipeBarrier<PIPE_V>(site);
            AscendC::Cast(dst[done], x, AscendC::RoundMode::CAST_NONE, count, site);
        }
        AscendC::PipeBarrier<PIPE_V>(site);
    }
}

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_GELU(Name)                                                                                            \
    template <class T, bool highPrecision = false, bool highPerformance = false>                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,      \
              uint32_t dataSize, CUBEKIT_CALLER) {                                                                    \
        emu::ApplyGelu(emu::k##Name, highPrecision, highPerformance, dst, src,                                        \
                       emu::WorkSpace(&sharedTmpBuffer, site).Bytes(), dataSize, site);                               \
    }                                                                                                                 \
    template <class T, bool highPrecision = false, bool highPerformance = false>                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize, CUBEKIT_CALLER) {              \
        emu::ApplyGelu(emu::k##Name, highPrecision, highPerformance, dst, src, emu::WorkSpace(nullptr, site).Bytes(), \
                       dataSize, site);                                                                               \
    }
CUBEKIT_GELU(Gelu)
CUBEKIT_GELU(FasterGelu)
#undef CUBEKIT_GELU

}  // namespace AscendC
