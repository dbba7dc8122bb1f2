// Exp, Ln, Reciprocal, Sqrt, Rsqrt and Div with a config, which says whether subnormal values count as 0. Every
// algorithm gives the correctly rounded result here, which is within the error that the reference allows each.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/950/vector/algorithms.hpp"
#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"

namespace cubekit::detail::emu {

template <class Algorithm>
void IssueWith(Algorithm algorithm, Elementwise instruction, Site site) {
    instruction.flushesSubnormals = !KeepsSubnormals(algorithm);
    Issue(instruction, site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_CONFIGURED(Name, Sources, Params, ...)                                                                 \
    template <class T, const Name##Config& kConfig>                                                                    \
    void Name(const LocalTensor<T>& dst, CUBEKIT_UNWRAP Sources, int32_t count, CUBEKIT_CALLER) {                      \
        CUBEKIT_REQUIRE_TYPE(Name, (T), false, true);                                                                  \
        emu::IssueWith(kConfig.algo,                                                                                   \
                       emu::ElementwiseOf(#Name, emu::VectorOp::Name, emu::Coverage(count), site, dst, __VA_ARGS__),   \
                       site);                                                                                          \
    }                                                                                                                  \
    template <class T, bool isSetMask, const Name##Config& kConfig>                                                    \
    void Name(const LocalTensor<T>& dst, CUBEKIT_UNWRAP Sources, emu::MaskArgument mask, uint8_t repeatTime,           \
              const Params& params, CUBEKIT_CALLER) {                                                                  \
        CUBEKIT_REQUIRE_TYPE(Name, (T), false, false);                                                                 \
        const emu::Coverage coverage(isSetMask, mask, repeatTime, params);                                             \
        emu::IssueWith(kConfig.algo, emu::ElementwiseOf(#Name, emu::VectorOp::Name, coverage, site, dst, __VA_ARGS__), \
                       site);                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)
CUBEKIT_CONFIGURED(Exp, (const LocalTensor<T>& src), UnaryRepeatParams, src)
CUBEKIT_CONFIGURED(Ln, (const LocalTensor<T>& src), UnaryRepeatParams, src)
CUBEKIT_CONFIGURED(Reciprocal, (const LocalTensor<T>& src), UnaryRepeatParams, src)
CUBEKIT_CONFIGURED(Sqrt, (const LocalTensor<T>& src), UnaryRepeatParams, src)
CUBEKIT_CONFIGURED(Rsqrt, (const LocalTensor<T>& src), UnaryRepeatParams, src)
CUBEKIT_CONFIGURED(Div, (const LocalTensor<T>& src0, const LocalTensor<T>& src1), BinaryRepeatParams, src0, src1)
#undef CUBEKIT_CONFIGURED

}  // namespace AscendC
