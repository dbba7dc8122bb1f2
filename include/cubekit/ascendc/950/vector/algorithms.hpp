// The algorithms that a config can name for the calls that are not exact by themselves.
#pragma once

#include <cstdint>

namespace AscendC {

enum class ExpAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo : uint8_t {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};
enum class RsqrtAlgo : uint8_t {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};
enum class DivAlgo : uint8_t {
    INTRINSIC,
    DIFF_COMPENSATION,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};

#define CUBEKIT_CONFIG(Name, NAME)               \
    struct Name##Config {                        \
        Name##Algo algo = Name##Algo::INTRINSIC; \
    };                                           \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG{};
CUBEKIT_CONFIG(Exp, EXP)
CUBEKIT_CONFIG(Ln, LN)
CUBEKIT_CONFIG(Reciprocal, RECIPROCAL)
CUBEKIT_CONFIG(Sqrt, SQRT)
CUBEKIT_CONFIG(Rsqrt, RSQRT)
CUBEKIT_CONFIG(Div, DIV)
#undef CUBEKIT_CONFIG

}  // namespace AscendC

namespace cubekit::detail::emu {

template <class Algorithm>
constexpr bool KeepsSubnormals(Algorithm algorithm) {
    return algorithm != Algorithm::INTRINSIC && algorithm != Algorithm::PRECISION_1ULP_FTZ_TRUE;
}

constexpr bool KeepsSubnormals(AscendC::DivAlgo algorithm) {
    return algorithm >= AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE;
}

}  // namespace cubekit::detail::emu
