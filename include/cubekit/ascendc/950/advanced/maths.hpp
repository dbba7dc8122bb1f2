// The mathematics that only the 950 has, and the forms of other calls that take a config. All round the exact result
// once, which is within the error that the reference allows every algorithm.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/advanced/lane_call.hpp"
#include "cubekit/ascendc/advanced/algorithms.hpp"
#include "cubekit/ascendc/advanced/maths.hpp"

namespace AscendC {

enum class AtanAlgo : uint8_t { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class ErfAlgo : uint8_t { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class TanhAlgo : uint8_t { INTRINSIC, SUBSECTION_COMPENSATION };
enum class FmodAlgo : uint8_t { NORMAL, ITERATION_COMPENSATION };
enum class PowerAlgo : uint8_t { INTRINSIC, DOUBLE_FLOAT_TECH };

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;

struct AtanConfig {
    AtanAlgo algo = AtanAlgo::TAYLOR_EXPANSION;
};

struct ErfConfig {
    ErfAlgo algo = ErfAlgo::PADE_APPROXIMATION;
};

struct TanhConfig {
    TanhAlgo algo = TanhAlgo::INTRINSIC;
};

struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

struct PowerConfig {
    PowerAlgo algo = PowerAlgo::INTRINSIC;
};

inline constexpr AtanConfig defaultAtanConfig{};
inline constexpr CosConfig defaultCosConfig{};
inline constexpr ErfConfig defaultErfConfig{};
inline constexpr PowerConfig defaultPowerConfig{};
inline constexpr SinConfig defaultSinConfig{};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};
inline constexpr TanhConfig DEFAULT_TANH_CONFIG{};

CUBEKIT_RESERVED_CONFIG(Fma, FMA)
CUBEKIT_RESERVED_CONFIG(Rint, RINT)
CUBEKIT_RESERVED_CONFIG(SinCos, SINCOS)

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

/// It wraps, and with a negative exponent it is cut to a whole number.
inline Number PowerOfIntegers(Number base, Number exponent) {
    if (exponent < 0 && base != 1 && base != -1) {
        return 0;
    }
    uint64_t power = 1;
    auto square = static_cast<uint64_t>(static_cast<int64_t>(base));
    for (auto bits = static_cast<uint64_t>(exponent < 0 ? -exponent : exponent); bits != 0; bits /= 2) {
        power *= bits % 2 != 0 ? square : 1;
        square *= square;
    }
    return static_cast<Number>(power);
}

/// A double is precise enough for a float's last bit, and much quicker.
constexpr double Short(Number value) { return static_cast<double>(value); }

inline constexpr Kernel kAtan = CUBEKIT_KERNEL_OF(30, __builtin_atan(Short(x[0])));
inline constexpr Kernel kCos = CUBEKIT_KERNEL_OF(30, __builtin_cos(Short(x[0])));
inline constexpr Kernel kSin = CUBEKIT_KERNEL_OF(30, __builtin_sin(Short(x[0])));
inline constexpr Kernel kErf = CUBEKIT_KERNEL_OF(30, __builtin_erf(Short(x[0])));
inline constexpr Kernel kTanh = CUBEKIT_KERNEL_OF(20, __builtin_tanh(Short(x[0])));
inline constexpr Kernel kRint = CUBEKIT_KERNEL_OF(1, __builtin_nearbyint(Short(x[0])));
inline constexpr Kernel kFmod = CUBEKIT_KERNEL_OF(20, __builtin_fmod(Short(x[0]), Short(x[1])));
inline constexpr Kernel kHypot = CUBEKIT_KERNEL_OF(20, __builtin_hypot(Short(x[0]), Short(x[1])));
inline constexpr Kernel kFma = CUBEKIT_KERNEL_OF(1, x[0] * x[1] + x[2]);
inline constexpr Kernel kPower = CUBEKIT_KERNEL_OF(30, __builtin_pow(Short(x[0]), Short(x[1])));
inline constexpr Kernel kIntegerPower = CUBEKIT_KERNEL_OF(100, PowerOfIntegers(x[0], x[1]));

template <class T>
void ExactPower(Steps& steps, uint32_t count, const AscendC::LocalTensor<T>& dst, const Rows& base,
                const Rows& exponent) {
    static_assert(takes::kUsual & takes::BitOf<T>() || kIsOneOf<T, int8_t, uint8_t>,
                  "Power takes half, bfloat16_t, float, or integers of up to 32 bits");
    const auto sourceOf = [](const Rows& given) {
        return given.span.Exists() ? Source(given.span) : Source(Number{given.scalar});
    };
    MapLanes(steps, IsFloating(TypeOf<T>()) ? kPower : kIntegerPower, count, dst, {sourceOf(base), sourceOf(exponent)});
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_ONE_SOURCE const LocalTensor<T>&dst, const LocalTensor<T>&src
#define CUBEKIT_TWO_SOURCES const LocalTensor<T>&dst, const LocalTensor<T>&src0, const LocalTensor<T>&src1

/// The four forms of a call. The body is given `calCount`, which is `whole` in two of them.
#define CUBEKIT_FORMS(Name, Types, Operands, whole, ...)                                           \
    CUBEKIT_ADVANCED_CALL(Name, Types, Operands, (uint32_t calCount, CUBEKIT_CALLER), __VA_ARGS__) \
    CUBEKIT_ADVANCED_CALL(Name, Types, Operands, (CUBEKIT_CALLER), const uint32_t calCount = whole; __VA_ARGS__)
#define CUBEKIT_CONFIGURED(Name) (class T, bool isReuseSource, const Name##Config& config)

#define CUBEKIT_UNARY(Name, needsSpace)                                                  \
    CUBEKIT_FORMS(Name, CUBEKIT_CONFIGURED(Name), (CUBEKIT_ONE_SOURCE), src.GetSize(), { \
        CUBEKIT_TENSORS(dst, src);                                                       \
        CUBEKIT_TAKES_FLOATS(Name);                                                      \
        steps.ExpectGiven(needsSpace ? emu::adv::RadianSize(calCount).least : 0);        \
        MapLanes(steps, emu::adv::k##Name, calCount, dst, {src});                        \
    })
CUBEKIT_UNARY(Atan, false)
CUBEKIT_UNARY(Cos, config.algo == CosAlgo::RADIAN_REDUCTION)
CUBEKIT_UNARY(Erf, false)
CUBEKIT_UNARY(Sin, config.algo == SinAlgo::RADIAN_REDUCTION)
CUBEKIT_UNARY(Tanh, false)

CUBEKIT_FORMS(Fmod, CUBEKIT_CONFIGURED(Fmod), (CUBEKIT_TWO_SOURCES), src0.GetSize(), {
    CUBEKIT_TENSORS(dst, src0, src1);
    static_assert(config.algo == FmodAlgo::NORMAL ? emu::kIsFloat<T> : emu::kIsOneOf<T, float>,
                  "Fmod takes half or float, and with ITERATION_COMPENSATION only float");
    static_assert(config.iterationNum >= 1 && config.iterationNum <= FMOD_ITERATION_NUM_MAX, "iterationNum is 1 to 11");
    MapLanes(steps, emu::adv::kFmod, calCount, dst, {src0, src1});
})

CUBEKIT_FORMS(Power, CUBEKIT_CONFIGURED(Power),
              (const LocalTensor<T>& dst, const emu::adv::TensorOrScalar<PrimT<T>>& base,
               const emu::adv::TensorOrScalar<PrimT<T>>& exponent),
              (base.span.Exists() ? base.span : exponent.span).Size(), {
                  CUBEKIT_TENSORS(dst, base, exponent);
                  ExactPower(steps, calCount, dst, base, exponent);
              })

CUBEKIT_FORMS(Hypot, (class T, bool isReuseSource = false), (CUBEKIT_TWO_SOURCES), src0.GetSize(), {
    CUBEKIT_TENSORS(dst, src0, src1);
    static_assert(emu::kIsOneOf<T, half, bfloat16_t, float>, "Hypot takes half, bfloat16_t or float");
    MapLanes(steps, emu::adv::kHypot, calCount, dst, {src0, src1});
})

CUBEKIT_FLOAT_CALL(Rint, (const RintConfig& config = DEFAULT_RINT_CONFIG, class T), (CUBEKIT_ONE_SOURCE),
                   (uint32_t count, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(dst, src);
                       MapLanes(steps, emu::adv::kRint, count, dst, {src});
                   })

CUBEKIT_FLOAT_CALL(Fma, (const FmaConfig& config = DEFAULT_FMA_CONFIG, class T),
                   (CUBEKIT_TWO_SOURCES, const LocalTensor<T>& src2), (uint32_t count, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(dst, src0, src1, src2);
                       MapLanes(steps, emu::adv::kFma, count, dst, {src0, src1, src2});
                   })

CUBEKIT_FLOAT_CALL(SinCos, (const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, class T),
                   (const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src),
                   (uint32_t count, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(dst0, dst1, src);
                       steps.ExpectGiven(emu::adv::RadianSize(count).least);
                       steps.ExpectApart(dst0, count, src, count);
                       MapLanes(steps, emu::adv::kSin, count, dst0, {src});
                       MapLanes(steps, emu::adv::kCos, count, dst1, {src});
                   })
// NOLINTEND(bugprone-macro-parentheses)

#undef CUBEKIT_UNARY
#undef CUBEKIT_CONFIGURED
#undef CUBEKIT_FORMS
#undef CUBEKIT_TWO_SOURCES
#undef CUBEKIT_ONE_SOURCE

}  // namespace AscendC
