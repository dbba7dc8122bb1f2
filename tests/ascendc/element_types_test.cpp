#include <cmath>

#include "tests/support/cube_test.hpp"

namespace cubekit::test {
namespace {

/// Checks every bit pattern against IEEE 754, and the rounding at, below and above every midpoint.
template <class T, int kMantissa>
void CheckShortFloat() {
    constexpr uint32_t kInfinity = 0x7fff >> kMantissa << kMantissa;
    const auto magnitude = [](uint32_t bits) {
        const auto exponent = static_cast<int>(bits >> kMantissa);
        const uint32_t fraction = bits % (1 << kMantissa) + (exponent != 0 ? 1 << kMantissa : 0);
        return std::ldexp(fraction, (exponent != 0 ? exponent : 1) - (0x3fff >> kMantissa) - kMantissa);
    };
    const auto bitsOf = [](auto value) { return uint32_t{SameBits<uint16_t>(T(value))}; };
    for (uint32_t bits = 0; bits < 65536; ++bits) {
        const float value = SameBits<T>(static_cast<uint16_t>(bits));
        const uint32_t rest = bits & 0x7fff;
        const double sign = bits == rest ? 1 : -1;
        if (rest > kInfinity) {
            ASSERT_TRUE(std::isnan(value) && std::isnan(static_cast<float>(T(value)))) << bits;
            continue;
        }
        ASSERT_EQ(value, sign * (rest == kInfinity ? HUGE_VAL : magnitude(rest))) << bits;
        ASSERT_EQ(bitsOf(value), bits);
        if (rest < kInfinity) {
            const double tie = sign * (magnitude(rest) + magnitude(rest + 1)) / 2;
            const auto floatTie = static_cast<float>(tie);
            ASSERT_EQ(bitsOf(floatTie), bits + bits % 2);
            ASSERT_EQ(bitsOf(std::nextafter(floatTie, 0.0F)), bits);
            ASSERT_EQ(bitsOf(std::nextafter(floatTie, floatTie * HUGE_VALF)), bits + 1);
            // By way of float, these two would become the tie.
            ASSERT_EQ(bitsOf(std::nextafter(tie, 0.0)), bits);
            ASSERT_EQ(bitsOf(std::nextafter(tie, 2 * tie)), bits + 1);
        }
    }
}

TEST(ElementTypes, EveryHalfRoundTripsAndRoundsOnceToNearestEven) { CheckShortFloat<half, 10>(); }

TEST(ElementTypes, EveryBfloatRoundTripsAndRoundsOnceToNearestEven) { CheckShortFloat<bfloat16_t, 7>(); }

TEST(ElementTypes, ValuesFarOutOfRangeKeepTheirSignAndANanStaysOne) {
    EXPECT_EQ(SameBits<uint16_t>(half(-1e300)), 0xfc00);
    EXPECT_EQ(SameBits<uint16_t>(half(-1e-300)), 0x8000);
    EXPECT_EQ(SameBits<uint16_t>(bfloat16_t(1e300)), 0x7f80);
    EXPECT_TRUE(std::isnan(static_cast<float>(half(SameBits<float>(0x7f800001)))));
    EXPECT_TRUE(std::isnan(static_cast<float>(bfloat16_t(SameBits<float>(0x7f800001)))));
}

TEST(ElementTypes, HalfArithmeticRoundsEachStepAndMixedArithmeticIsFloat) {
    EXPECT_EQ(static_cast<float>(half(2048) + half(1) + half(1)), 2048);
    EXPECT_EQ(half(2048) + 1.0F, 2049);
}

template <class T>
std::string AsTheCompilerPrints() {
    return __PRETTY_FUNCTION__;
}

TEST(ElementTypes, TheCompilerPrintsTheirNames) {
    EXPECT_THAT(AsTheCompilerPrints<half>(), HasSubstr("T = cubekit_types::half"));
    EXPECT_THAT(AsTheCompilerPrints<bfloat16_t>(), HasSubstr("T = cubekit_types::bfloat16_t"));
    EXPECT_THAT(AsTheCompilerPrints<int4b_t>(), HasSubstr("T = cubekit_types::int4b_t"));
    static_assert(sizeof(half) == 2 && std::is_trivial_v<half> && std::is_standard_layout_v<bfloat16_t>);
    static_assert(std::is_same_v<decltype(-half(1) * half(2)), half> && !std::is_convertible_v<half, bfloat16_t>);
    EXPECT_EQ(static_cast<float>(bfloat16_t(half(1.5F))), 1.5F);
}

TEST(ElementTypes, TheEmulatorKnowsEveryRowOfTheTable) {
    using detail::emu::TypeOf;
#define CUBEKIT_ROW(name, bits, kind, Type, text)    \
    EXPECT_EQ(TypeOf<const Type>(), DataType::name); \
    EXPECT_EQ(AscendC::SizeOfBits<Type>::value, uint32_t{bits});
    CUBEKIT_DATA_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
    EXPECT_EQ(TypeOf<long long>(), DataType::I64);
    EXPECT_EQ(TypeOf<bool>(), DataType::U8);
    EXPECT_EQ(TypeOf<double>(), DataType::None);
    EXPECT_EQ(AscendC::SizeOfBits<double>::value, 64U);
}

TEST(ElementTypes, Int4KeepsItsSign) {
    for (int32_t value = -8; value < 8; ++value) {
        EXPECT_EQ(static_cast<int32_t>(int4b_t(value)), value);
    }
}

}  // namespace
}  // namespace cubekit::test
