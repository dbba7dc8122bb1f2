// Sweeps: what they draw, the planted bugs that they find, and how far they shrink.
#include "cubekit/testing/sweep.hpp"

#include <cstdlib>
#include <set>

#include "tests/support/kernel_test.hpp"
#include "tests/support/planted_bugs.hpp"

namespace cubekit::test::sweeps {
namespace {

using planted::Bug;
using testing::Case;
using testing::Dimension;
using ::testing::IsSupersetOf;
using testing::Sweep;
using testing::SweepOptions;
using testing::SweepResult;
using Verdict = std::optional<testing::Mismatch>;

SweepOptions WithCases(uint32_t cases, uint64_t seed = 1) {
    SweepOptions options;
    options.cases = cases;
    options.seed = seed;
    options.settings = {};
    return options;
}

Verdict MultiplyOnce(Case& shape, uint32_t n, uint32_t k, uint32_t pitch, Bug bug) {
    const uint32_t m = shape["m"];
    const std::vector<float> a = shape.Random(uint64_t{m} * k);
    const std::vector<float> b = shape.Random(uint64_t{n} * k);
    std::vector<float> expected(uint64_t{m} * n);
    const Matrix<half> inA({m, pitch});
    for (uint32_t row = 0; row < m; ++row) {
        std::copy_n(&a[row * k], k, inA.data + uint64_t{row} * pitch);
        for (uint32_t column = 0; column < n; ++column) {
            expected[row * n + column] = std::inner_product(&a[row * k], &a[row * k] + k, &b[column * k], 0.0F);
        }
    }
    const Gm<half> inB({b.begin(), b.end()});
    const Matrix<float> c({m, n});
    LaunchKernel(1, CUBEKIT_KERNEL(planted::Product), inA.data, inB.Data(), c.data, m, n, k, pitch, bug);
    return testing::FindMismatch(c.data, expected, {m, n});
}

SweepResult SweepDepth(Bug bug, const SweepOptions& options) {
    return Sweep(
        {{"m", 1, 64}, {"n", 1, 64}, {"k", 1, 500}},
        [&](Case& shape) { return MultiplyOnce(shape, shape["n"], shape["k"], shape["k"], bug); }, options);
}

SweepResult SweepPitch(Bug bug, const SweepOptions& options) {
    return Sweep(
        {{"m", 1, 64}, {"pitch", 16, 100000}},
        [&](Case& shape) { return MultiplyOnce(shape, 16, 16, shape["pitch"], bug); }, options);
}

SweepResult SweepRows(Bug bug, const SweepOptions& options) {
    const auto body = [&](Case& shape) {
        const uint32_t rows = shape["rows"];
        const uint32_t columns = shape["columns"];
        std::vector<float> values = shape.Random(uint64_t{rows} * columns);
        const Gm<float> x(values);
        const Matrix<float> y({rows, columns});
        LaunchKernel(4, CUBEKIT_KERNEL(planted::Twice), x.Data(), y.data, rows, columns, bug);
        std::transform(values.begin(), values.end(), values.begin(), [](float value) { return 2 * value; });
        return testing::FindMismatch(y.data, values, {rows, columns});
    };
    return Sweep({{"rows", 1, 200}, {"columns", 1, 100}}, body, options);
}

std::string SmallestOf(const SweepResult& result) { return result.failure ? result.failure->smallest.Text() : "none"; }

/// A sweep that launches nothing, and fails where `fails` says.
template <class Test>
SweepResult SweepWhere(const std::vector<Dimension>& dimensions, const Test& fails,
                       const SweepOptions& options = WithCases(300)) {
    return Sweep(
        dimensions, [&](Case& shape) { return fails(shape) ? Verdict(testing::Mismatch{}) : std::nullopt; }, options);
}

TEST(Sweep, ShrinksADroppedTailOfK) {
    const SweepResult result = SweepDepth(Bug::KTail, WithCases(100));
    EXPECT_EQ(SmallestOf(result), "m=1,n=1,k=65,chip=Ascend910B1");
    EXPECT_THAT(ToString(result), AllOf(HasSubstr("written by Fixpipe"), HasSubstr("planted_bugs.hpp:"),
                                        HasSubstr("on AIC 0"), HasSubstr("CUBEKIT_CASE=m=1,n=1,k=65,")));
}

TEST(Sweep, ShrinksAnIdleSecondVectorCore) {
    const SweepResult result = SweepRows(Bug::IdleVectorCore, WithCases(100));
    EXPECT_EQ(SmallestOf(result), "rows=9,columns=1,chip=Ascend910B1");
    EXPECT_THAT(ToString(result), AllOf(HasSubstr("row 8 (the last)"), HasSubstr("no instruction wrote it")));
}

TEST(Sweep, ShrinksAPitchPast65535) {
    EXPECT_EQ(SmallestOf(SweepPitch(Bug::LongPitch, WithCases(100))), "m=2,pitch=65536,chip=Ascend910B1");
}

TEST(Sweep, PassesTheMendedKernels) {
    for (const auto sweep : {SweepDepth, SweepRows, SweepPitch}) {
        const SweepResult result = sweep(Bug::None, WithCases(20));
        EXPECT_TRUE(result) << result;
        EXPECT_GE(result.runs, 18U);
    }
}

TEST(Sweep, DrawsTheEdgesOnEachChipAndStaysInItsRangesAndVolume) {
    std::set<uint32_t> lengths;
    std::set<uint32_t> cores;
    SweepOptions options = WithCases(1500);
    options.tiles = {1000};
    options.maxVolume = 1e6;
    const auto isStray = [&](const Case& shape) {
        lengths.insert(shape["length"]);
        cores.insert(detail::emu::CurrentChip()->cubeCores);
        return shape["length"] < 3 || shape["length"] > 70000 || shape["width"] % 16 != 8 || shape["width"] > 999 ||
               shape["length"] * shape["width"] > 1000000;
    };
    EXPECT_EQ(SmallestOf(SweepWhere({{"length", 3, 70000}, {"width", 8, 999, 16}}, isStray, options)), "none");
    EXPECT_THAT(lengths, IsSupersetOf({3, 15, 16, 17, 33, 41, 49, 1001, 2000, 65535, 65536, 65537, 70000}));
    EXPECT_THAT(cores, ElementsAre(20, 24));
}

TEST(Sweep, ShrinksToTheTrueMinimumFromAnySeed) {
    std::mt19937 random(7);
    for (uint64_t seed = 0; seed < 10; ++seed) {
        const uint64_t least = random() % 5000 + 1;
        const auto isPast = [&](const Case& shape) { return shape["a"] >= least && shape["b"] % 16 != 0; };
        EXPECT_EQ(SmallestOf(SweepWhere({{"a", 1, 9000}, {"b", 32, 900}}, isPast, WithCases(300, seed))),
                  "a=" + std::to_string(least) + ",b=33,chip=Ascend910B1");
    }
    const auto isSquare = [](const Case& shape) { return shape["a"] == shape["b"] && shape["a"] > 4; };
    EXPECT_EQ(SmallestOf(SweepWhere({{"a", 1, 40}, {"b", 1, 40}}, isSquare)), "a=5,b=5,chip=Ascend910B1");
    const auto needsMoreCores = [](const Case& shape) {
        return shape["a"] > shape.GetChip().cubeCores && shape["a"] <= 24;
    };
    EXPECT_EQ(SmallestOf(SweepWhere({{"a", 1, 40}}, needsMoreCores)), "a=21,chip=Ascend910B3");
}

TEST(Sweep, ShrinksARemainderByTheCoresOrByATile) {
    const std::vector<cubekit::testing::Dimension> dimensions{{"n", 1, 100000}};
    const std::vector<const cubekit::Chip*> chips{&cubekit::testing::ChipNamed("910B1")};
    const std::vector<int64_t> tiles{1400};
    for (const int64_t unit : {24, 48, 1400}) {
        const auto fails = [&](const auto& point) { return point.sizes[0] > unit && point.sizes[0] % unit == 21; };
        for (int64_t count = 1; count < 70; ++count) {
            cubekit::detail::Shrinker shrinker(dimensions, chips, tiles, fails);
            EXPECT_EQ(shrinker.Shrink({0, {count * unit + 21}}).sizes[0], unit + 21) << count;
        }
    }
}

TEST(Sweep, TakesAnExceptionOrAnErrorOfTheCheckerForAFailure) {
    const auto throws = [](const Case& shape) { return shape["a"] > 6 ? throw std::runtime_error("too long") : false; };
    EXPECT_THAT(ToString(SweepWhere({{"a", 1, 99}}, throws)), AllOf(HasSubstr("a=7,"), HasSubstr("too long")));
    const auto traps = [](const Case& shape) {
        if (shape["a"] > 2) {
            LaunchKernel({KernelType::AivOnly, 1}, [] { AscendC::Trap(); });
        }
        return false;
    };
    EXPECT_THAT(ToString(SweepWhere({{"a", 1, 99}}, traps)), AllOf(HasSubstr("a=3,"), HasSubstr("[assertion]")));
    EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
}

TEST(Sweep, TheEnvironmentNamesOneCase) {
    const auto always = [](const Case& /*shape*/) { return true; };
    setenv("CUBEKIT_CASE", "b=9,a=77,chip=910b4", 1);
    EXPECT_EQ(SmallestOf(SweepWhere({{"a", 1, 99}, {"b", 1, 99}}, always)), "a=77,b=9,chip=Ascend910B4");
    EXPECT_EQ(SmallestOf(SweepWhere({{"a", 1, 99}}, always)), "a=1,chip=Ascend910B1");
    setenv("CUBEKIT_CASE", "a=many", 1);
    EXPECT_THROW(SweepWhere({{"a", 1, 99}}, always), std::invalid_argument);
    unsetenv("CUBEKIT_CASE");
}

TEST(Sweep, RefusesBadRanges) {
    const std::vector<Dimension> bad[] = {
        {{"a", 5, 4}}, {{"a", -1, 4}}, {{"a", 1, 4, 0}}, {{"chip", 1, 4}}, {{"a", 1, 4}, {"a", 1, 4}}};
    for (const std::vector<Dimension>& dimensions : bad) {
        EXPECT_THROW(SweepWhere(dimensions, [](const Case& /*shape*/) { return false; }), std::invalid_argument);
    }
}

}  // namespace
}  // namespace cubekit::test::sweeps
