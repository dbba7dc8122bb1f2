#include "tools/cubekit/verify.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

namespace cubekit::tool {
namespace {

template <class In, class Out, class Bias = float>
Verdict VerifyValues(const Problem& problem, const std::vector<In>& a, const std::vector<In>& b,
                     const std::vector<Out>& c, const std::vector<Bias>& bias = {}) {
    const auto bytes = [](const auto& values) { return reinterpret_cast<const uint8_t*>(values.data()); };
    return Verify(problem, {bytes(a), bytes(b), bytes(c), bytes(bias)});
}

Problem FloatProblem(GemmCoord shape, DataType out = DataType::F32) {
    return {shape, {DataType::F32}, {DataType::F32}, {out}};
}

TEST(Verify, CountsWrongElementsAndNamesTheFirst) {
    // [1 2; 3 4] [5 6; 7 8] + [100 200] = [119 222; 143 250], with A and B stored transposed.
    const Problem problem{{2, 2, 2}, {DataType::F32, true}, {DataType::F32, true}, {DataType::F32}, DataType::F32};
    const Verdict verdict =
        VerifyValues<float, float>(problem, {1, 3, 2, 4}, {5, 7, 6, 8}, {119, 223, 143, 247}, {100, 200});
    EXPECT_EQ(verdict.checked, 4U);
    EXPECT_EQ(verdict.wrong, 2U);
    EXPECT_EQ(verdict.largestError, 3);
    EXPECT_THAT(verdict.first, ::testing::Optional(::testing::FieldsAre(::testing::ElementsAre(0U, 1U), 223, 222)));
}

TEST(Verify, AllowsOnlyWhatAFloatAccumulatorExplains) {
    const struct {
        std::vector<float> terms;
        float allowed;
        float wrong;
    } cases[] = {
        {{4, 12}, 16, 16.001F},
        {{4, 12}, 16, NAN},
        {{4, 12}, 16, INFINITY},
        {{16777216, 1, -16777216}, 0, 100},
        {{INFINITY, 1}, INFINITY, -INFINITY},
        {{INFINITY, 1}, INFINITY, NAN},
        {{INFINITY, -INFINITY}, NAN, 0},
        {{3e38F, 3e38F, -3e38F}, INFINITY, 0},
        {{3e38F, 3e38F, -INFINITY}, NAN, 0},
    };
    for (const auto& entry : cases) {
        SCOPED_TRACE(::testing::PrintToString(entry.terms));
        const auto k = static_cast<uint32_t>(entry.terms.size());
        const std::vector<float> ones(k, 1);
        EXPECT_EQ(VerifyValues(FloatProblem({1, 1, k}), entry.terms, ones, std::vector{entry.allowed}).wrong, 0U);
        EXPECT_EQ(VerifyValues(FloatProblem({1, 1, k}), entry.terms, ones, std::vector{entry.wrong}).wrong, 1U);
    }
}

TEST(Verify, AllowsOnlyTheNearestNarrowValue) {
    const struct {
        DataType type;
        float exact;
        uint16_t nearest;
        uint16_t wrong;
    } cases[] = {{DataType::F16, 2048.5F, 0x6800, 0x6801},  // 2048 and 2050
                 {DataType::F16, 70000, 0x7c00, 0x7bff},    // Infinity and 65504
                 {DataType::F16, 60000, 0x7b53, 0x7c00},
                 {DataType::BF16, -257.5F, 0xc381, 0xc380}};  // -258 and -256
    for (const auto& entry : cases) {
        SCOPED_TRACE(entry.exact);
        const Problem problem = FloatProblem({1, 1, 1}, entry.type);
        EXPECT_EQ((VerifyValues<float, uint16_t>(problem, {entry.exact}, {1}, {entry.nearest}).wrong), 0U);
        EXPECT_EQ((VerifyValues<float, uint16_t>(problem, {entry.exact}, {1}, {entry.wrong}).wrong), 1U);
    }
}

TEST(Verify, IntegersAreExactButForSaturation) {
    const struct {
        int32_t bias;
        std::vector<int8_t> terms;
        int32_t lowest;
        int32_t highest;
        uint64_t saturated;
    } cases[] = {{1000000000, {-128, 3}, 999999875, 999999875, 0},
                 {INT32_MAX, {5, 1}, INT32_MAX, INT32_MAX, 1},
                 {INT32_MAX, {5, -9}, INT32_MAX - 9, INT32_MAX - 4, 1},
                 {INT32_MIN, {-5, 9}, INT32_MIN + 4, INT32_MIN + 9, 1}};
    const Problem problem{{1, 1, 2}, {DataType::I8}, {DataType::I8}, {DataType::I32}, DataType::I32};
    for (const auto& entry : cases) {
        for (int64_t got = entry.lowest - 1; got <= entry.highest + int64_t{1} && got <= INT32_MAX; ++got) {
            const Verdict verdict = VerifyValues<int8_t, int32_t, int32_t>(problem, entry.terms, {1, 1},
                                                                           {static_cast<int32_t>(got)}, {entry.bias});
            EXPECT_EQ(verdict.wrong == 0, got >= entry.lowest && got <= entry.highest) << got;
            EXPECT_EQ(verdict.saturated, entry.saturated) << got;
            EXPECT_TRUE(verdict.wrong == 0 || verdict.largestError > 0) << got;
        }
    }
}

TEST(Verify, ASampleIncludesTheCorners) {
    constexpr uint32_t kSide = 1500;
    const std::vector<float> ones(kSide, 1);
    std::vector<float> c(size_t{kSide} * kSide, 1);
    c.front() = c[kSide - 1] = c[c.size() - kSide] = c.back() = 0;
    const Verdict verdict = VerifyValues(FloatProblem({kSide, kSide, 1}), ones, ones, c);
    EXPECT_LT(verdict.checked, c.size());
    EXPECT_EQ(verdict.wrong, 4U);
}

}  // namespace
}  // namespace cubekit::tool
