// Arange.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/steps.hpp"

namespace cubekit::detail::emu::adv {

/// The vendor's call starts and ends on the scalar unit, and programs order their other pipes with that one.
inline void Progression(Steps& steps, const Span& dst, double first, double step, int32_t count) {
    steps.RequireRange("count", count, 0, INT32_MAX);
    const auto size = static_cast<uint32_t>(count);
    steps.ToScalar();
    steps.Run(Elementwise{steps.Name(),
                          VectorOp::Index,
                          Coverage::Counted(size, dst.PerRepeat()),
                          {steps.Place(dst, size), dst.type},
                          {},
                          {},
                          Steps::WordOf(step == 1 ? first : 0, dst.type)});
    if (step != 1) {
        steps.Apply(VectorOp::Mul, size, dst, dst, step);
        steps.Apply(VectorOp::Add, size, dst, dst, first);
    }
    steps.ToScalar();
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

#define CUBEKIT_ARANGE(Name)                                                                                 \
    CUBEKIT_PLAIN_CALL(                                                                                      \
        Name, (class T),                                                                                     \
        (const LocalTensor<T>& dst, PrimT<T> firstValue, PrimT<T> diffValue, int32_t count, CUBEKIT_CALLER), \
        CUBEKIT_TENSORS(dst);                                                                                \
        static_assert(emu::kIsArithmetic<T> || (CUBEKIT_FOR_950 && emu::kIsOneOf<T, int64_t>),               \
                      #Name " takes half, float, int16_t or int32_t, and on the 950 int64_t");               \
        emu::adv::Progression(steps, dst, emu::adv::NumberOf(firstValue), emu::adv::NumberOf(diffValue), count))
CUBEKIT_ARANGE(Arange)
CUBEKIT_ARANGE(ArithProgression)  // The older name.
#undef CUBEKIT_ARANGE

}  // namespace AscendC
