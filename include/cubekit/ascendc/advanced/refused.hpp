// The high-level calls that only the 950 has, in a build for another chip. Using one names it and says why.
#pragma once

#include <type_traits>

#include "cubekit/ascendc/emulated/tensor.hpp"

namespace AscendC {

/// With the ellipsis, a user's own function of that name is always the better match.
#define CUBEKIT_REFUSE(Name)                                                                            \
    template <class T>                                                                                  \
    void Name(const LocalTensor<T>& /*dst*/, ...) {                                                     \
        static_assert(std::is_void_v<T>, #Name " is not emulated: A2, A3 and the 310P do not have it"); \
    }
CUBEKIT_REFUSE(AntiQuantize)
CUBEKIT_REFUSE(BitwiseAnd)
CUBEKIT_REFUSE(BitwiseNot)
CUBEKIT_REFUSE(BitwiseOr)
CUBEKIT_REFUSE(BitwiseXor)
CUBEKIT_REFUSE(Clamp)
CUBEKIT_REFUSE(Dequantize)
CUBEKIT_REFUSE(Fma)
CUBEKIT_REFUSE(Hypot)
CUBEKIT_REFUSE(IsFinite)
CUBEKIT_REFUSE(IsInf)
CUBEKIT_REFUSE(IsNan)
CUBEKIT_REFUSE(LogicalAnd)
CUBEKIT_REFUSE(LogicalAnds)
CUBEKIT_REFUSE(LogicalNot)
CUBEKIT_REFUSE(LogicalOr)
CUBEKIT_REFUSE(LogicalOrs)
CUBEKIT_REFUSE(LogicalXor)
CUBEKIT_REFUSE(PhiloxRandom)
CUBEKIT_REFUSE(Quantize)
CUBEKIT_REFUSE(Rint)
CUBEKIT_REFUSE(SinCos)
CUBEKIT_REFUSE(Where)
#undef CUBEKIT_REFUSE

}  // namespace AscendC
