// Sort of plain values, and TopK with a config.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/algorithms.hpp"
#include "cubekit/ascendc/advanced/sort.hpp"

namespace cubekit::detail::emu::adv {

/// Absent if the span is.
inline Grid GridOf(Steps& steps, const Span& span, uint32_t rows, uint32_t pitch) {
    return span.Exists() ? Grid{steps.Place(span, uint64_t{rows} * pitch), span.type, pitch} : Grid{};
}

template <const AscendC::SortConfig& kConfig, class T, class U = uint32_t>
void SortValues(Steps& steps, bool reusesSource, uint32_t count, const Span& dst, const Span& src,
                const Span& dstIndex = {}, const Span& srcIndex = {}) {
    constexpr bool kMerges = kConfig.type == AscendC::SortType::MERGE_SORT;
    static_assert(kMerges ? kIsFloat<T> && kIsOneOf<U, uint32_t>
                          : takes::kMax.Has<T>(true) && takes::kAnd.Has<U>(true) && kBitsOf<U> >= 32,
                  "RADIX_SORT takes integers or floats, with indices of 32 or 64 bits; MERGE_SORT takes half or float, "
                  "with uint32_t");
    steps.ExpectGiven(SortSize(kMerges, count, src.Bytes(), dstIndex.Bytes(), srcIndex.Exists(), reusesSource).least);
    steps.ExpectApart(dst, count, src, count);
    steps.ExpectApart(dstIndex, count, srcIndex, count);
    steps.Run(SortRows{steps.Name(), 1, count, count, kConfig.isDescend, GridOf(steps, dst, 1, count),
                       GridOf(steps, src, 1, count), GridOf(steps, dstIndex, 1, count),
                       GridOf(steps, srcIndex, 1, count)});
}

/// Unlike the merge, it looks at the first `n` columns only, and so needs nothing of the padding.
inline void SelectByRadix(Steps& steps, const TopKCall& call) {
    const AscendC::TopKInfo& info = call.info;
    steps.RequireRange("outter", info.outter, 0);
    steps.RequireMultiple("inner", info.inner, Sort::kRun);
    steps.RequireRange("n", info.n, 1, info.inner);
    steps.RequireRange("k", call.k, 1, info.n);
    if (call.isFinished.Exists()) {
        steps.Warn(FindingKind::Parameter, "RADIX_SELECT takes no notice of finished rows");
    }
    const auto rows = static_cast<uint32_t>(info.outter);
    const auto inner = static_cast<uint32_t>(info.inner);
    const auto k = static_cast<uint32_t>(call.k);
    const auto results = [&](const Span& out) {
        return GridOf(steps, out, rows, call.isSmall ? k : AlignUp(k, out.PerBlock()));
    };
    steps.Run(SortRows{steps.Name(), rows, static_cast<uint32_t>(info.n), k, call.isLargest, results(call.values),
                       GridOf(steps, call.src, rows, inner), results(call.indices),
                       GridOf(steps, call.srcIndices, rows, call.isSmall ? inner : 0)});
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

inline constexpr SortConfig DEFAULT_SORT_CONFIG{};
inline constexpr TopKConfig defaultTopKConfig{};

#define CUBEKIT_OPTIONS bool isReuseSource = false, const SortConfig &config = DEFAULT_SORT_CONFIG

CUBEKIT_ADVANCED_CALL(Sort, (class T, CUBEKIT_OPTIONS), (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                      (uint32_t calCount, CUBEKIT_CALLER), {
                          CUBEKIT_TENSORS(dst, src);
                          emu::adv::SortValues<config, T>(steps, isReuseSource, calCount, dst, src);
                      })

CUBEKIT_ADVANCED_CALL(Sort, (class T, CUBEKIT_OPTIONS),
                      (const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& src),
                      (uint32_t calCount, CUBEKIT_CALLER), {
                          CUBEKIT_TENSORS(dst, dstIndex, src);
                          emu::adv::SortValues<config, T>(steps, isReuseSource, calCount, dst, src, dstIndex);
                      })

CUBEKIT_ADVANCED_CALL(Sort, (class T, class U, CUBEKIT_OPTIONS),
                      (const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
                       const LocalTensor<U>& srcIndex),
                      (uint32_t calCount, CUBEKIT_CALLER), {
                          CUBEKIT_TENSORS(dst, dstIndex, src, srcIndex);
                          emu::adv::SortValues<config, T, U>(steps, isReuseSource, calCount, dst, src, dstIndex,
                                                             srcIndex);
                      })
#undef CUBEKIT_OPTIONS

/// The results are in order even where `sorted` does not ask for that.
CUBEKIT_ADVANCED_CALL(
    TopK, (class T, bool isInitIndex, bool isHasfinish, bool isReuseSrc, TopKMode topkMode, const TopKConfig& config),
    (const LocalTensor<T>& dstValue, const LocalTensor<int32_t>& dstIndex, const LocalTensor<T>& src,
     const LocalTensor<int32_t>& srcIndex, const LocalTensor<bool>& finish),
    (int32_t k, const TopkTiling& /*tiling*/, const TopKInfo& info, bool isLargest = true, CUBEKIT_CALLER), {
        CUBEKIT_TENSORS(dstValue, dstIndex, src, srcIndex, finish);
        using emu::adv::Span;
        constexpr bool kMerges = config.algo == TopKAlgo::MERGE_SORT;
        static_assert(kMerges ? emu::kIsFloat<T> : emu::takes::kMax.Has<T>(true),
                      "RADIX_SELECT takes integers or floats, and MERGE_SORT half or float");
        (kMerges ? emu::adv::SelectTopK : emu::adv::SelectByRadix)(
            steps, {dstValue, dstIndex, src, isInitIndex ? Span(srcIndex) : Span(), isHasfinish ? Span(finish) : Span(),
                    k, info, topkMode == TopKMode::TOPK_NSMALL,
                    config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST});
    })

}  // namespace AscendC
