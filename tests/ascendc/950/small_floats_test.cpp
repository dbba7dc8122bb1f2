// Every code of every small float, against tables that are worked out here from the formats' definitions.
#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>
#include <map>
#include <random>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {
namespace small_floats {

using detail::emu::BitCast;
using detail::emu::FloatToSmall;
using detail::emu::Rounding;
using detail::emu::SmallToFloat;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// The code of each finite magnitude.
using Table = std::map<double, uint32_t>;

Table IeeeLike(int exponentBits, int mantissaBits, int bias, uint32_t finiteCodes) {
    Table table;
    for (int exponent = 0; exponent < 1 << exponentBits; ++exponent) {
        for (int mantissa = 0; mantissa < 1 << mantissaBits && table.size() < finiteCodes; ++mantissa) {
            const double fraction = std::ldexp(mantissa, -mantissaBits);
            const double value =
                exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
            table[value] = static_cast<uint32_t>(exponent << mantissaBits | mantissa);
        }
    }
    return table;
}

/// It reads each code as text, field by field.
Table Hifloat8() {
    struct Form {
        std::string prefix;
        size_t exponentBits;
    };
    Table table{{0.0, 0}};
    for (uint32_t code = 1; code < 8; ++code) {
        table[std::ldexp(1, static_cast<int>(code) - 23)] = code;
    }
    for (uint32_t code = 8; code < 128; ++code) {
        const std::string bits = std::bitset<7>(code).to_string();
        for (const Form& form : {Form{"11", 4}, Form{"10", 3}, Form{"01", 2}, Form{"001", 1}, Form{"0001", 0}}) {
            if (bits.rfind(form.prefix, 0) != 0 || bits == "1101111") {  // That one is infinity.
                continue;
            }
            const std::string exponent = bits.substr(form.prefix.size(), form.exponentBits);
            const std::string mantissa = bits.substr(form.prefix.size() + form.exponentBits);
            const int size = exponent.empty() ? 0 : std::stoi("1" + exponent.substr(1), nullptr, 2);
            const int power = !exponent.empty() && exponent[0] == '1' ? -size : size;
            table[std::ldexp(std::stoi("1" + mantissa, nullptr, 2), power - static_cast<int>(mantissa.size()))] = code;
        }
    }
    return table;
}

struct Format {
    DataType type;
    Table table;
    double largest;  ///< As the reference states it.
    double beyond;   ///< The value that would come next.
    uint32_t sign;
    uint32_t overflow;
    std::vector<Rounding> roundings;
};

std::vector<Format> Formats() {
    const std::vector five{Rounding::Even, Rounding::Away, Rounding::Floor, Rounding::Ceil, Rounding::Truncate};
    return {{DataType::E4M3, IeeeLike(4, 3, 7, 127), 448, 480, 0x80, 0x7f, {Rounding::Even}},
            {DataType::E5M2, IeeeLike(5, 2, 15, 124), 57344, 65536, 0x80, 0x7c, {Rounding::Even}},
            {DataType::HIF8, Hifloat8(), 32768, 49152, 0x80, 0x6f, {Rounding::Away}},
            {DataType::E2M1, IeeeLike(2, 1, 1, 8), 6, 8, 0x8, 0x7, five},
            {DataType::E1M2, IeeeLike(1, 2, 1, 8), 1.75, 2, 0x8, 0x7, five}};
}

/// Chooses between the two neighbours in the table.
uint32_t Expected(const Format& format, float value, Rounding rounding, bool saturates) {
    const double size = std::abs(value);
    const auto above = format.table.lower_bound(size);
    const auto below = std::prev(format.table.upper_bound(size));
    const bool isPast = above == format.table.end();
    const double middle = (below->first + (isPast ? format.beyond : above->first)) / 2;
    const bool goesUp = rounding == Rounding::Even   ? size > middle || (size == middle && below->second % 2 != 0)
                        : rounding == Rounding::Away ? size >= middle
                                                     : rounding == (value < 0 ? Rounding::Floor : Rounding::Ceil);
    const uint32_t code = !goesUp || (isPast && saturates) ? below->second : isPast ? format.overflow : above->second;
    return std::signbit(value) && (code != 0 || format.type != DataType::HIF8) ? code | format.sign : code;
}

/// Every half and every bfloat16, and the floats on both sides of each value and of each tie.
std::vector<float> Inputs(const Format& format) {
    std::vector<float> inputs;
    for (uint32_t bits = 0; bits < 0x8000; ++bits) {
        inputs.push_back(BitCast<half>(static_cast<uint16_t>(bits)));
        inputs.push_back(BitCast<float>(bits << 16));
    }
    for (auto entry = format.table.begin(); entry != format.table.end(); ++entry) {
        const double next = std::next(entry) != format.table.end() ? std::next(entry)->first : format.beyond;
        for (const double point : {entry->first, (entry->first + next) / 2}) {
            inputs.push_back(std::nextafter(static_cast<float>(point), 0.0F));
            inputs.push_back(std::nextafter(static_cast<float>(point), kInfinity));
        }
    }
    inputs.erase(std::remove_if(inputs.begin(), inputs.end(), [](float x) { return std::isnan(x); }), inputs.end());
    return inputs;
}

TEST(SmallFloats, EveryCodeHasTheValueThatItsFormatDefines) {
    for (const Format& format : Formats()) {
        EXPECT_EQ(format.table.rbegin()->first, format.largest) << NameOf(format.type);
        for (const auto& [value, code] : format.table) {
            EXPECT_EQ(SmallToFloat(static_cast<uint8_t>(code), format.type), value)
                << NameOf(format.type) << ' ' << code;
            if (code != 0 || format.type != DataType::HIF8) {
                EXPECT_EQ(BitCast<uint32_t>(SmallToFloat(static_cast<uint8_t>(code | format.sign), format.type)),
                          BitCast<uint32_t>(static_cast<float>(-value)));
            }
        }
    }
    for (int code = 0; code < 255; ++code) {
        EXPECT_EQ(SmallToFloat(static_cast<uint8_t>(code), DataType::E8M0), std::ldexp(1.0, code - 127));
    }
}

TEST(SmallFloats, TheOtherCodesAreInfinitiesAndNans) {
    EXPECT_EQ(SmallToFloat(0x7c, DataType::E5M2), kInfinity);
    EXPECT_EQ(SmallToFloat(0xfc, DataType::E5M2), -kInfinity);
    EXPECT_EQ(SmallToFloat(0x6f, DataType::HIF8), kInfinity);
    EXPECT_EQ(SmallToFloat(0xef, DataType::HIF8), -kInfinity);
    const std::map<DataType, std::vector<uint8_t>> nans{{DataType::E4M3, {0x7f, 0xff}},
                                                        {DataType::E5M2, {0x7d, 0x7e, 0x7f, 0xfd, 0xfe, 0xff}},
                                                        {DataType::HIF8, {0x80}},
                                                        {DataType::E8M0, {0xff}}};
    for (const auto& [type, codes] : nans) {
        for (const uint8_t code : codes) {
            EXPECT_TRUE(std::isnan(SmallToFloat(code, type))) << NameOf(type) << ' ' << int{code};
        }
    }
}

TEST(SmallFloats, EveryInputRoundsToTheRightNeighbour) {
    for (const Format& format : Formats()) {
        const std::vector<float> inputs = Inputs(format);
        for (const Rounding rounding : format.roundings) {
            for (const bool saturates : {false, true}) {
                const auto wrong = std::find_if(inputs.begin(), inputs.end(), [&](float size) {
                    const auto isWrong = [&](float value) {
                        return FloatToSmall(value, format.type, {rounding, saturates}) !=
                               Expected(format, value, rounding, saturates);
                    };
                    return isWrong(size) || isWrong(-size);
                });
                EXPECT_TRUE(wrong == inputs.end())
                    << NameOf(format.type) << " of " << *wrong << " in mode " << static_cast<int>(rounding);
            }
        }
    }
}

TEST(SmallFloats, SaturationTurnsANanIntoZeroUnlessItIsKept) {
    for (const DataType type : {DataType::E4M3, DataType::E5M2, DataType::HIF8}) {
        EXPECT_TRUE(std::isnan(SmallToFloat(FloatToSmall(kNan, type), type)));
        EXPECT_EQ(FloatToSmall(kNan, type, {Rounding::Default, true}), 0);
        EXPECT_EQ(std::isnan(SmallToFloat(FloatToSmall(kNan, type, {Rounding::Default, true, true}), type)),
                  type != DataType::HIF8);
    }
    EXPECT_EQ(FloatToSmall(-kNan, DataType::E2M1), 0);
    EXPECT_EQ(FloatToSmall(kNan, DataType::E1M2), 0);
}

TEST(SmallFloats, AScaleIsTheExponentOfABfloat16) {
    for (uint32_t bits = 0; bits < 0x10000; ++bits) {
        const auto value = BitCast<float>(bits << 16);
        const int expected = std::isnan(value)      ? 255
                             : std::isinf(value)    ? 254
                             : std::isnormal(value) ? std::ilogb(value) + 127
                                                    : 0;
        ASSERT_EQ(FloatToSmall(value, DataType::E8M0), expected) << value;
    }
}

/// From 16 up and below 1/8, the place between the neighbours is compared with a threshold in the source's last bits.
uint32_t ExpectedHybrid(const Format& format, float size, double threshold, int thresholdBits) {
    if (size >= 0.125F && size < 16) {
        return Expected(format, size, Rounding::Away, false);
    }
    if (size >= 65536 || size < 0x1p-23F) {
        return size >= 65536 ? format.overflow : 0;
    }
    const auto above = format.table.upper_bound(size);
    const auto below = std::prev(above);
    const bool isPast = above == format.table.end();
    const double place = (size - below->first) / ((isPast ? format.beyond : above->first) - below->first);
    const bool goesUp = std::floor(std::ldexp(place, thresholdBits)) >= threshold;
    return isPast ? (goesUp ? format.overflow : below->second) : goesUp ? above->second : below->second;
}

TEST(SmallFloats, HybridRoundingTakesItsThresholdFromTheLastBitsOfTheSource) {
    const Format format = Formats()[2];
    for (uint16_t bits = 0; bits < 0x7c00; ++bits) {
        const float size = BitCast<half>(bits);
        ASSERT_EQ(FloatToSmall(size, format.type, {Rounding::Hybrid, false, false, true}),
                  ExpectedHybrid(format, size, bits % 2 * 2 + 1, 2))
            << size;
    }
    std::mt19937 random(19);
    for (int i = 0; i < 100000; ++i) {
        const uint32_t bits = std::uniform_int_distribution<uint32_t>(100U << 23, 145U << 23)(random);
        const auto size = BitCast<float>(bits);
        ASSERT_EQ(FloatToSmall(size, format.type, {Rounding::Hybrid}), ExpectedHybrid(format, size, bits % 16384, 14))
            << size;
    }
}

TEST(SmallFloats, TheTypesHaveBothTheirNamesAndConvertAsScalars) {
    static_assert(std::is_same_v<fp8_e4m3fn_t, float8_e4m3_t> && std::is_same_v<fp4x2_e2m1_t, float4_e2m1x2_t>);
    static_assert(sizeof(hifloat8_t) == 1 && AscendC::SizeOfBits<fp4x2_e1m2_t>::value == 4);
    EXPECT_EQ(static_cast<float>(fp8_e4m3fn_t(17)), 16);
    EXPECT_EQ(static_cast<float>(fp8_e5m2_t(-0.3)), -0.3125F);
    EXPECT_EQ(static_cast<float>(hifloat8_t(18)), 20);
}

}  // namespace small_floats
}  // namespace
}  // namespace cubekit::test
