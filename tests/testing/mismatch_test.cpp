// What a mismatch says: where the wrong elements lie, and what wrote the first.
#include "cubekit/testing/mismatch.hpp"

#include <cmath>
#include <numeric>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test::mismatches {
namespace {

using testing::FindMismatch;
using testing::MismatchOptions;

/// For a result whose last two axes are wrong where `isWrong(row, column)`.
template <class Test>
std::string Where(const testing::Extents& shape, const Test& isWrong, const MismatchOptions& options = {}) {
    std::vector<int> got(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
    for (size_t i = 0; i < got.size(); ++i) {
        got[i] = isWrong(i / shape.back(), i % shape.back()) ? 1 : 0;
    }
    const auto mismatch = FindMismatch(got.data(), std::vector<int>(got.size()), shape, options);
    return mismatch ? mismatch->where : "nowhere";
}

TEST(Mismatch, NamesRowsAndColumns) {
    EXPECT_EQ(Where({40, 35}, [](size_t, size_t) { return false; }), "nowhere");
    EXPECT_EQ(Where({40, 35}, [](size_t, size_t c) { return c >= 32; }), "all rows; columns 32 to 34 (the last)");
    EXPECT_EQ(Where({44, 5}, [](size_t r, size_t) { return r % 16 >= 8; }),
              "8 of every 16 rows, from row 8; all columns");
    EXPECT_EQ(Where({40, 5}, [](size_t r, size_t c) { return (r == 3 || r == 4 || r == 9) && c == 1; }),
              "rows 3 to 4 and 9 (of 40); column 1 (of 5)");
    EXPECT_EQ(Where({3, 2, 4}, [](size_t r, size_t) { return r == 2; }),
              "index 1 along axis 0 (of 3); row 0 (of 2); all columns");
    EXPECT_EQ(Where({200}, [](size_t, size_t c) { return std::fmod(std::sqrt(c), 1) == 0 && c > 1; }),
              "elements 4, 9, 16, 25, 36 and 8 more (of 200)");
}

TEST(Mismatch, NamesTheGivenTilesOrFindsWholeOnes) {
    EXPECT_EQ(Where({100, 150}, [](size_t r, size_t c) { return r / 32 == c / 64; }),
              "rows 0 to 95 (of 100); all columns; tiles (0, 0), (1, 1) and (2, 2) (of 12, each of 32 x 64)");
    EXPECT_THAT(Where({100, 150}, [](size_t r, size_t c) { return r == c; }), ::testing::Not(HasSubstr("tile")));
    EXPECT_EQ(Where({250}, [](size_t, size_t c) { return c == 210; }, {{}, testing::TileShape{1, 100}}),
              "element 210 (of 250); tile 2 (of 3, each of 100)");
}

TEST(Mismatch, TheResultsTypeSetsTheTolerance) {
    const std::vector<double> expected{1000.9, NAN};
    const half halves[] = {1000, NAN};
    const float floats[] = {1000, NAN};
    EXPECT_FALSE(FindMismatch(halves, expected, {2}));
    EXPECT_EQ(FindMismatch(floats, expected, {2}).value().wrong, 1U);
    EXPECT_FALSE(FindMismatch(floats, expected, {2}, {{0, 1}}));
    const int64_t large = (int64_t{1} << 60) + 1;
    EXPECT_TRUE(FindMismatch(&large, std::vector<int64_t>{large - 1}, {}));
    EXPECT_THROW(FindMismatch(floats, expected, {3}), std::invalid_argument);
}

TEST(Mismatch, NamesTheLastWriterOfTheFirstWrongElement) {
    const Gm<float> out(64, 1);
    const testing::WriteLog outer;
    const testing::WriteLog log;
    const uint32_t line = __LINE__ + 3;
    const auto kernel = [&] {
        out.Tensor().SetValue(AscendC::GetBlockIdx() * 16 + 1, 1);
        out.Tensor().SetValue(AscendC::GetBlockIdx() * 16 + 1, AscendC::GetBlockIdx() == 2 ? 5 : 1);
    };
    static_cast<void>(RunKernel(KernelType::AivOnly, 4, kernel));
    MismatchOptions pitched;
    pitched.pitch = 16;
    EXPECT_EQ(ToString(FindMismatch(out.Data(), std::vector<float>(8, 1), {4, 2}, pitched).value()),
              "1 of 8 elements is wrong: row 2 (of 4); column 1 (the last)\nthe first, [2, 1], is 5, and should be 1\n"
              "it was written by SetValue at " __FILE__ ":" +
                  std::to_string(line) + " on AIV 2");
    EXPECT_EQ(outer.WriterOf(&out[17]).value().core, "AIV 1");
    EXPECT_FALSE(log.WriterOf(&out[18], 15 * sizeof(float)));
    // A copy on the host has no writer to name.
    EXPECT_FALSE(FindMismatch(out.Values().data(), std::vector<float>(64, 1), {64}).value().isWriterKnown);
}

}  // namespace
}  // namespace cubekit::test::mismatches
