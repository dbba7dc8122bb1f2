// The main loop's policies, seen in the instruction stream of one core.
#include <map>
#include <string>

#include "tests/support/product_case.hpp"

namespace cubekit::test {
namespace {

struct Stream {
    std::vector<std::string> names;
    std::map<std::string, uint64_t> counts;
    uint64_t bytesFromGm = 0;

    size_t Position(const std::string& name, int occurrence) const {
        size_t at = 0;
        while (at < names.size() && (names[at] != name || --occurrence > 0)) {
            ++at;
        }
        return at;
    }
};

constexpr const char* kLoad = "DataCopy (ND to NZ)";
constexpr uint64_t kBlockBytes16 = uint64_t{16} * 16 * 2;

/// Base blocks of 16 x 16 x 16 in one task.
Stream Trace(GemmCoord blocks, Switches switches, Tiling tiling) {
    ProductCase test{{16 * blocks.m, 16 * blocks.n, 16 * blocks.k}};
    tiling.base = {16, 16, 16};
    tiling.single = test.shape;
    test.request = {tiling, switches};
    Stream stream;
    EXPECT_TRUE(Multiplies<half>(test, {}, [&](const testing::Instruction& instruction) {
        stream.names.emplace_back(instruction.name);
        ++stream.counts[instruction.name];
        ++stream.counts[std::string(instruction.name) + " on " + instruction.pipe];
        stream.bytesFromGm += stream.names.back() == kLoad ? instruction.bytesRead : 0;
    }));
    return stream;
}

Tiling Steps(uint32_t m, uint32_t n, uint32_t k, uint32_t panels) {
    Tiling tiling;
    tiling.stepM = m;
    tiling.stepN = n;
    tiling.stepKa = tiling.stepKb = k;
    tiling.depthA1 = panels * m * k;
    tiling.depthB1 = panels * n * k;
    return tiling;
}

TEST(BlockMmad, NormLoadsBlocksAndMdlLoadsPanels) {
    EXPECT_EQ(Trace({1, 1, 8}, {MatmulTemplate::Norm}, Steps(1, 1, 4, 2)).counts[kLoad], 16U);
    EXPECT_EQ(Trace({1, 1, 8}, {MatmulTemplate::Mdl}, Steps(1, 1, 4, 2)).counts[kLoad], 4U);
}

TEST(BlockMmad, MdlFetchesTheNextPanelBeforeUsingThisOneOnlyWithTwoBuffers) {
    const Stream two = Trace({1, 1, 8}, {MatmulTemplate::Mdl}, Steps(1, 1, 4, 2));
    EXPECT_LT(two.Position(kLoad, 4), two.Position("Mmad", 1));
    const Stream one = Trace({1, 1, 8}, {MatmulTemplate::Mdl}, Steps(1, 1, 4, 1));
    EXPECT_GT(one.Position(kLoad, 3), one.Position("Mmad", 4));
}

TEST(BlockMmad, KeepsAResidentOperandUnderBothTemplates) {
    for (const MatmulTemplate kind : {MatmulTemplate::Norm, MatmulTemplate::Mdl}) {
        // Both operands fit: each of 3 x 4 and 4 x 2 blocks is read once.
        EXPECT_EQ(Trace({3, 2, 4}, {kind}, Steps(3, 2, 4, 1)).bytesFromGm, (12 + 8) * kBlockBytes16);
        // Neither fits: each of 6 tiles reads 4 blocks of each.
        EXPECT_EQ(Trace({3, 2, 4}, {kind}, Steps(1, 1, 1, 2)).bytesFromGm, 48 * kBlockBytes16);
    }
}

TEST(BlockMmad, IterateOrderChoosesWhichOperandStays) {
    Tiling tiling = Steps(1, 1, 4, 1);
    tiling.iterateOrder = IterateOrder::ORDER_M;
    EXPECT_EQ(Trace({3, 2, 4}, {}, tiling).bytesFromGm, (2 * 12 + 8) * kBlockBytes16);
    tiling.iterateOrder = IterateOrder::ORDER_N;
    EXPECT_EQ(Trace({3, 2, 4}, {}, tiling).bytesFromGm, (12 + 3 * 8) * kBlockBytes16);
}

TEST(BlockMmad, UnitFlagTakesThePlaceOfTheFixpipeEvents) {
    EXPECT_EQ(Trace({2, 2, 2}, {MatmulTemplate::Mdl, false}, {}).counts["WaitFlag on FIX"], 4U);
    EXPECT_EQ(Trace({2, 2, 2}, {MatmulTemplate::Mdl, true}, {}).counts["WaitFlag on FIX"], 0U);
}

TEST(BlockMmad, OrdersSmallAccumulationsAndConsumesEveryEvent) {
    Stream stream = Trace({2, 1, 5}, {}, Steps(1, 1, 2, 2));
    EXPECT_EQ(stream.counts["PipeBarrier on M"], 2U * 4);
    EXPECT_EQ(stream.counts["SetFlag"], stream.counts["WaitFlag"]);
}

}  // namespace
}  // namespace cubekit::test
