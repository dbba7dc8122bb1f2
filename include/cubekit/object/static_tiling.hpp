// GetMatmulApiTiling: a tiling worked out by the compiler, so that the kernel needs none from the host.
#pragma once

#include <cstdint>

#include "cubekit/object/traits.hpp"

namespace cubekit {

/// With the config's whole shape, all of the tiling is constant. With its base block alone, only that is. The original
/// shape is taken to be the single core's, so a kernel on a larger matrix calls SetOrgShape.
template <class A, class B, class C, class Bias, class ArchTag = DefaultArch>
CUBEKIT_HOST_DEVICE constexpr MatmulApiStaticTiling GetMatmulApiTiling(
    const MatmulConfig& config, int32_t l1Size = static_cast<int32_t>(ArchTag::kValue.capacity.l1)) {
    MatmulApiStaticTiling fixed = detail::AsStaticTiling(config);
    Plan plan{{}, detail::WithFixedSizes({}, config), detail::SwitchesOf(config)};
    const GemmCoord single = plan.tiling.single;
    const GemmCoord base = plan.tiling.base;
    if (base.m == 0 || base.n == 0 || base.k == 0) {
        return fixed;
    }
    Architecture architecture = ArchTag::kValue;
    architecture.capacity.l1 = detail::SizeOrOpen(l1Size);
    plan.problem = detail::DeclaredProblemOf<A, B, C, Bias>();
    plan.problem.shape = single;
    plan.problem.bias = config.enableSetBias ? plan.problem.bias : DataType::None;
    plan.tiling = detail::FitBuffers(plan, architecture);
    MatmulApiStaticTiling full = fixed;
    detail::PutTiling(full, plan.tiling, BufferUse(plan, architecture));
    full.isBias = config.enableSetBias ? 1 : 0;
    if (single.m != 0 && single.n != 0 && single.k != 0) {
        full.M = full.singleCoreM;
        full.N = full.singleCoreN;
        full.Ka = full.Kb = full.singleCoreK;
        return full;
    }
    fixed.baseM = full.baseM;
    fixed.baseN = full.baseN;
    fixed.baseK = full.baseK;
    fixed.dbL0A = full.dbL0A;
    fixed.dbL0B = full.dbL0B;
    fixed.isBias = full.isBias;
    return fixed;
}

namespace detail {

template <class Shape>
struct ConstantShape;

/// A fourth extent is B's K.
template <template <class...> class Tuple, class M, class N, class K, class... Kb>
struct ConstantShape<Tuple<M, N, K, Kb...>> {
    static constexpr GemmCoord kValue{M::value, N::value, K::value};
    static constexpr uint32_t kKb = sizeof...(Kb) == 0 ? K::value : (Kb::value + ... + 0);
};

}  // namespace detail

/// The same from three tuples of constants (M, N, K). L1Shape is one panel, and L1 holds two; with a 0 in it, the
/// panels are fitted.
template <class A, class B, class C, class Bias, class SingleShape, class L1Shape, class BaseShape>
CUBEKIT_HOST_DEVICE constexpr MatmulApiStaticTiling GetMatmulApiTiling(
    const MatmulConfig& config, int32_t l1Size = static_cast<int32_t>(DefaultArch::kValue.capacity.l1)) {
    constexpr GemmCoord kSingle = detail::ConstantShape<SingleShape>::kValue;
    constexpr GemmCoord kPanel = detail::ConstantShape<L1Shape>::kValue;
    constexpr uint32_t kPanelKb = detail::ConstantShape<L1Shape>::kKb;
    constexpr GemmCoord kBase = detail::ConstantShape<BaseShape>::kValue;
    static_assert(kBase.m != 0 && kBase.n != 0 && kBase.k != 0, "cubekit: BaseShape must have no extent of 0");
    MatmulConfig sized = config.WithSingleCore(kSingle.m, kSingle.n, kSingle.k).WithBase(kBase.m, kBase.n, kBase.k);
    if (kPanel.m != 0 && kPanel.n != 0 && kPanel.k != 0 && kPanelKb != 0) {
        sized = sized.WithSteps(detail::CeilDiv(kPanel.m, kBase.m), detail::CeilDiv(kPanel.n, kBase.n),
                                detail::CeilDiv(kPanel.k, kBase.k), detail::CeilDiv(kPanelKb, kBase.k));
        sized = sized.WithDepths(2 * sized.stepM * sized.stepKa, 2 * sized.stepN * sized.stepKb);
    }
    return GetMatmulApiTiling<A, B, C, Bias>(sized, l1Size);
}

}  // namespace cubekit
