// The scalar calls, limits and traits that only the 950 has.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/vector/free_scalar.hpp"

namespace cubekit::detail::emu {

template <class T>
using IfNarrowFloat =
    std::enable_if_t<kIsOneOf<T, bfloat16_t, hifloat8_t, fp8_e5m2_t, fp8_e4m3fn_t, fp4x2_e1m2_t, fp4x2_e2m1_t>, int>;

/// The value of a floating type, from its fields.
template <class T>
struct FloatFields {
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

    static constexpr uint32_t kUnit = 1U << (std::is_same_v<T, half> ? 10 : std::is_same_v<T, float> ? 23 : 7);
    static constexpr uint32_t kSign = 1U << (8 * sizeof(T) - 1);
    static constexpr uint32_t kInfinity = kSign - kUnit;

    static constexpr T Of(uint32_t bits) {
        static_assert(kIsOneOf<T, half, bfloat16_t, float>, "only half, bfloat16_t and float have this limit");
        return __builtin_bit_cast(T, static_cast<Bits>(bits));
    }
};

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T, int... kBytes>
constexpr bool SupportBytes() {
    return ((sizeof(T) == kBytes) || ...);
}

template <class T>
using IsLocalTensor = std::bool_constant<emu::kIsLocalTensor<T>>;

template <class T>
constexpr bool IsLocalTensorType() {
    return emu::kIsLocalTensor<T>;
}

template <auto kValue, auto... kAllowed>
constexpr bool SupportEnum() {
    return ((kValue == kAllowed) || ...);
}

/// Of a 4-bit type, the low element.
template <class T, class U = float, emu::IfNarrowFloat<T> = 0>
constexpr U Cast(T value) {
    return static_cast<float>(value);
}

template <class T, class U = float, emu::IfNarrowFloat<T> = 0>
constexpr U ToFloat(T value) {
    return static_cast<float>(value);
}

/// For division by an invariant integer, as Granlund and Montgomery give it: with h the high word of n * magic,
/// n / divisor is (h + n) >> shift.
template <class T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor, CUBEKIT_CALLER) {
    static_assert(std::is_unsigned_v<T> && sizeof(T) >= 4, "GetUintDivMagicAndShift takes uint32_t or uint64_t");
    constexpr uint32_t kBits = 8 * sizeof(T);
    emu::ExpectRange(site, "GetUintDivMagicAndShift", "divisor", static_cast<int64_t>(divisor), 1,
                     kBits == 32 ? INT32_MAX : INT64_MAX);
    shift = divisor > 1 ? static_cast<T>(64 - __builtin_clzll(divisor - 1)) : 0;
    const __uint128_t excess = (__uint128_t{1} << shift) - divisor;
    magic = divisor != 0 ? static_cast<T>((excess << kBits) / divisor + 1) : 0;
}

/// Each limit is a scalar, or fills a tensor.
template <class T>
struct NumericLimits {
    static constexpr T Max() {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(~uint64_t{0} >> (64 - 8 * sizeof(T) + (std::is_signed_v<T> ? 1 : 0)));
        } else {
            return Fields::Of(Fields::kInfinity - 1);
        }
    }

    static constexpr T Lowest() {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(~Max());
        } else {
            return Fields::Of(Fields::kSign | (Fields::kInfinity - 1));
        }
    }

    /// Of a floating type, the least positive value that is normal.
    static constexpr T Min() {
        if constexpr (std::is_integral_v<T>) {
            return Lowest();
        } else {
            return Fields::Of(Fields::kUnit);
        }
    }

    static constexpr T Infinity() { return Fields::Of(Fields::kInfinity); }
    static constexpr T NegativeInfinity() { return Fields::Of(Fields::kSign | Fields::kInfinity); }
    static constexpr T QuietNaN() { return Fields::Of(Fields::kInfinity | Fields::kUnit / 2); }
    static constexpr T SignalingNaN() { return Fields::Of(Fields::kInfinity | Fields::kUnit / 4); }
    static constexpr T DeNormMin() { return Fields::Of(1); }

#define CUBEKIT_FILL(Name)                                                        \
    static void Name(const LocalTensor<T>& dst, uint32_t count, CUBEKIT_CALLER) { \
        emu::Duplicate(dst, Name(), emu::Coverage(count), site);                  \
    }
    CUBEKIT_FILL(Max)
    CUBEKIT_FILL(Lowest)
    CUBEKIT_FILL(Min)
    CUBEKIT_FILL(Infinity)
    CUBEKIT_FILL(NegativeInfinity)
    CUBEKIT_FILL(QuietNaN)
    CUBEKIT_FILL(SignalingNaN)
    CUBEKIT_FILL(DeNormMin)
#undef CUBEKIT_FILL

private:
    using Fields = emu::FloatFields<T>;
};

}  // namespace AscendC
