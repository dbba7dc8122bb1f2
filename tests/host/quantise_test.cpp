// The host's quantisers, against values worked out from the formats' definitions.
#include "cubekit/host/quantise.hpp"

#include <gmock/gmock.h>

#include <random>

namespace cubekit::test {
namespace {
namespace quantisers {

using ::testing::ElementsAre;
using Floats = std::vector<float>;

TEST(Quantisers, TheOcpRuleGivesTheLargestMagnitudeTheLargestExponent) {
    // 7 is clipped to 6, and the ties 2.5, 0.25 and 0.75 go to even.
    const Floats row{56, -20, 2, 6};
    const auto e2m1 = QuantiseToMx(row, {1, 4}, DataType::E2M1);
    EXPECT_THAT(e2m1.scales, ElementsAre(127 + 3));
    EXPECT_THAT(e2m1.bytes, ElementsAre(0xc7, 0x20));
    EXPECT_THAT(Dequantise(e2m1), ElementsAre(48, -16, 0, 8));
    EXPECT_THAT(Dequantise(QuantiseToMx(row, {1, 4}, DataType::E1M2)), ElementsAre(56, -16, 0, 8));
    EXPECT_THAT(QuantiseToMx(row, {1, 4}, DataType::E1M2).scales, ElementsAre(127 + 5));
    EXPECT_THAT(QuantiseToMx(row, {1, 4}, DataType::E4M3).scales, ElementsAre(127 + 5 - 8));
    EXPECT_THAT(QuantiseToMx(row, {1, 4}, DataType::E5M2).scales, ElementsAre(127 + 5 - 15));
}

TEST(Quantisers, RoundingTheScaleUpClipsNothing) {
    const auto roundedUp = [](float value) {
        return QuantiseToMx(Floats{value}, {1, 1}, DataType::E4M3, KAxis::AlongRows, MxScaleRule::RoundUp);
    };
    EXPECT_THAT(roundedUp(448).scales, ElementsAre(127));
    EXPECT_THAT(Dequantise(roundedUp(480)), ElementsAre(480));
    EXPECT_THAT(Dequantise(QuantiseToMx(Floats{480}, {1, 1}, DataType::E4M3)), ElementsAre(448));
}

TEST(Quantisers, BlocksAtTheEndsOfTheRange) {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    const Floats rows{0, 0, 0x1p-130F, 0, 0x1p127F, 1, nan, 1, 1, -std::numeric_limits<float>::infinity()};
    const auto mx = QuantiseToMx(rows, {5, 2}, DataType::E4M3);
    EXPECT_THAT(mx.scales, ElementsAre(0, 0, 254 - 8, 255, 255));
    EXPECT_THAT(mx.bytes, ElementsAre(0, 0, 0x20, 0, 0x78, 0, 0, 0, 0, 0));
    const auto blocks = QuantiseInBlocks(rows, {5, 2}, DataType::E4M3, {1, 128});
    EXPECT_THAT(blocks.scales, ElementsAre(1, 0x1p-126F, 0x1p127F / 448, ::testing::IsNan(), ::testing::IsNan()));
    EXPECT_EQ(Dequantise(blocks)[2], 0x1p-130F);
    EXPECT_TRUE(Dequantise(QuantisePerTensor(Floats{}, {0, 3}, DataType::HIF8)).empty());
}

TEST(Quantisers, PerTensorScalesReachTheTop) {
    const std::vector<double> values{-30, 1, 0, 15};
    EXPECT_THAT(QuantisePerTensor(values, {2, 2}, DataType::E4M3).scales, ElementsAre(30.0F / 448));
    EXPECT_THAT(QuantisePerTensor(values, {2, 2}, DataType::E5M2).bytes[0], 0xfb);
    EXPECT_THAT(QuantisePerTensor(values, {2, 2}, DataType::HIF8).scales, ElementsAre(2));
    EXPECT_THAT(Dequantise(QuantisePerTensor(values, {2, 2}, DataType::HIF8)), ElementsAre(-30, 1, 0, 15));
    EXPECT_THAT(QuantisePerTensor(values, {2, 2}, DataType::HIF8, 240).scales, ElementsAre(0.125F));
}

/// Neighbouring blocks differ so much in size that a wrong block's scale would ruin an element.
TEST(Quantisers, EachValueComesBackToWithinItsTypesStepInItsOwnBlock) {
    static constexpr MatrixShape kShape{131, 134};
    std::mt19937 random(5);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    const auto expectClose = [&](MatrixShape block, float step, const auto& quantise) {
        Floats values(kShape.Elements());
        const auto sizeOf = [&](uint32_t i) {
            return std::exp2(static_cast<float>(
                (i / kShape.columns / block.rows * 2 + i % kShape.columns / block.columns) % 3 * 20));
        };
        for (uint32_t i = 0; i < values.size(); ++i) {
            values[i] = std::uniform_real_distribution<float>(-1, 1)(random) * sizeOf(i);
        }
        const Floats back = Dequantise(quantise(values));
        for (uint32_t i = 0; i < values.size(); ++i) {
            ASSERT_NEAR(back[i], values[i], step * sizeOf(i)) << i;
        }
    };
    for (const DataType type : {DataType::E4M3, DataType::E5M2, DataType::E2M1, DataType::E1M2}) {
        const float step = type == DataType::E2M1 ? 0.25F : 0.125F;
        expectClose({1, 32}, step, [&](const Floats& x) { return QuantiseToMx(x, kShape, type); });
        expectClose({32, 1}, step, [&](const Floats& x) { return QuantiseToMx(x, kShape, type, KAxis::DownColumns); });
    }
    for (const MatrixShape block : {MatrixShape{1, 128}, {128, 1}, {128, 128}}) {
        for (const DataType type : {DataType::E4M3, DataType::HIF8}) {
            expectClose(block, 0.04F, [&](const Floats& x) { return QuantiseInBlocks(x, kShape, type, block); });
        }
    }
}

TEST(Quantisers, RefuseArgumentsThatDoNotGoTogether) {
    const Floats six(6);
    EXPECT_THROW(QuantiseToMx(six, {2, 3}, DataType::E2M1), std::invalid_argument);
    EXPECT_THROW(QuantiseToMx(six, {2, 2}, DataType::E4M3), std::invalid_argument);
    EXPECT_THROW(QuantiseToMx(six, {3, 2}, DataType::HIF8), std::invalid_argument);
    EXPECT_THROW(QuantisePerTensor(six, {3, 2}, DataType::F16), std::invalid_argument);
    EXPECT_THROW(QuantisePerTensor(six, {3, 2}, DataType::E4M3, 500), std::invalid_argument);
    EXPECT_THROW(QuantiseInBlocks(six, {3, 2}, DataType::E4M3, {0, 128}), std::invalid_argument);
    EXPECT_THROW(Dequantise(QuantisedMatrix<float>{DataType::E4M3, {3, 2}, {1, 128}}), std::invalid_argument);
}

}  // namespace quantisers
}  // namespace
}  // namespace cubekit::test
