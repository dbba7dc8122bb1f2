// GetMatmulApiTiling: a tiling worked out by the compiler, so that the kernel needs none from the host.
#pragma once

#include <cstdint>

#include "cubekit/kernel/matmul/traits.hpp"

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
    plan.problem = {single,
                    {kDataTypeOf<typename A::T>, A::isTrans, 0, detail::InputFormatOf(detail::UseOf<A>())},
                    {kDataTypeOf<typename B::T>, B::isTrans, 0, detail::InputFormatOf(detail::UseOf<B>())},
                    {kDataTypeOf<typename C::T>},
                    config.enableSetBias ? kDataTypeOf<typename Bias::T> : DataType::None,
                    Quantisation::None,
                    A::ibShare && !B::ibShare};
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

}  // namespace cubekit
