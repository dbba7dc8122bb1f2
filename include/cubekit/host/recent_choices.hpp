// A network multiplies the same few shapes again and again, and a choice takes longer than most kernels. So Gemm
// remembers the last ones that it made with a free hand.
#pragma once

#include <cstdint>
#include <mutex>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "cubekit/tiler/kernel_choice.hpp"

namespace cubekit::detail {

inline bool IsSameProblem(const Problem& x, const Problem& y) {
    const auto scalarsOf = [](const Problem& p) {
        const auto& [shape, a, b, c, bias, quantisation, sharesA, groups, isGated, scalesA, scalesB, hasUnitScalesA,
                     columnBlock] = p;
        const auto& [kind, count, sizes, isCumulative, biasStride] = groups;  // A new member fails to compile here.
        return std::tuple(shape.m, shape.n, shape.k, bias, quantisation, sharesA, kind, count, sizes, isCumulative,
                          biasStride, isGated, hasUnitScalesA, columnBlock);
    };
    return scalarsOf(x) == scalarsOf(y) && IsSameStorage(x.a, y.a) && IsSameStorage(x.b, y.b) &&
           IsSameStorage(x.c, y.c) && IsSameStorage(x.scalesA, y.scalesA) && IsSameStorage(x.scalesB, y.scalesB);
}

inline bool FixesNothing(const PlanRequest& request) {
    const Tiling& t = request.tiling;
    const ScaleSpans spans = t.scaleSpans;
#define CUBEKIT_OR(name, member) | t.member
    const uint32_t sizes =
        t.cores | t.swizzle.offset | spans.ka | spans.kb | spans.m | spans.n CUBEKIT_TILING_SIZES(CUBEKIT_OR);
#undef CUBEKIT_OR
    return sizes == 0 && t.iterateOrder == IterateOrder::UNDEF && !request.switches && !request.schedule &&
           !request.sharesA && request.team == 0;
}

/// As ChooseKernel. `kernel` is an address that stands for the config and the architecture's tag.
template <int = 0>
KernelChoice ChooseOrRecall(const void* kernel, const MatmulConfig& config, const Problem& stored, const Chip& chip,
                            const KernelRequest& request) {
    if (!FixesNothing(request.plan)) {
        return ChooseKernel(config, stored, chip, request);
    }
    const auto circumstances = std::tuple(kernel, chip.name, chip.cubeCores, chip.megahertz, chip.l2MiB, request.nd2nz,
                                          request.hasGraph, request.hasWorkspace);
    struct Recent {
        std::mutex mutex;
        std::vector<std::pair<std::remove_const_t<decltype(circumstances)>, KernelChoice>> choices;
        size_t oldest = 0;
    };
    constexpr size_t kMostChoices = 256;
    static auto* const recent = new Recent;  // A static object's destructor may still multiply.
    {
        const std::lock_guard lock(recent->mutex);
        for (const auto& [key, choice] : recent->choices) {
            if (key == circumstances && IsSameProblem(choice.stored, stored)) {
                return choice;
            }
        }
    }
    const KernelChoice choice = ChooseKernel(config, stored, chip, request);
    const std::lock_guard lock(recent->mutex);
    if (choice.status && recent->choices.size() < kMostChoices) {
        recent->choices.emplace_back(circumstances, choice);
    } else if (choice.status) {
        recent->choices[recent->oldest++ % kMostChoices] = {circumstances, choice};
    }
    return choice;
}
CUBEKIT_BUILT_ONCE(ChooseOrRecall);

}  // namespace cubekit::detail
