// The main loop's policies, seen in the instruction stream of one core.
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "tests/support/product_case.hpp"

namespace cubekit::test {
namespace {

struct Traced {
    std::vector<std::string> names;
    std::map<std::string, uint64_t> counts;
    uint64_t bytesFromGm = 0;
    std::map<uint32_t, std::vector<uint64_t>> loadsOfCore;  ///< The bytes of each ND2NZ copy.
    std::set<uint32_t> idsFreeingUb;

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

/// Base blocks of 16 x 16 x 16, in one task unless the tiling says otherwise.
ProductCase InBlocks(GemmCoord blocks, Switches switches, Tiling tiling) {
    ProductCase test{{16 * blocks.m, 16 * blocks.n, 16 * blocks.k}};
    tiling.base = {16, 16, 16};
    tiling.single = tiling.single.m != 0 ? tiling.single : test.shape;
    test.request = {tiling, switches};
    return test;
}

/// Checks the values too.
template <class ArchTag = AtlasA2>
Traced Trace(const ProductCase& test) {
    Traced stream;
    std::mutex mutex;
    const testing::Settings settings = OnChip(ArchTag::kValue.isSeparated ? "910B1" : "310P3");
    EXPECT_TRUE((Multiplies<half, float, CFG_DYNAMIC, float, ArchTag>(
        test, settings, [&](const testing::Instruction& instruction) {
            const std::lock_guard lock(mutex);
            stream.names.emplace_back(instruction.name);
            ++stream.counts[instruction.name];
            ++stream.counts[std::string(instruction.name) + " on " + instruction.pipe];
            if (stream.names.back() == kLoad) {
                stream.bytesFromGm += instruction.bytesRead;
                stream.loadsOfCore[instruction.core].push_back(instruction.bytesRead);
            }
            if (instruction.event == "V_MTE2") {
                stream.idsFreeingUb.insert(instruction.id);
            }
        })));
    return stream;
}

Traced Trace(GemmCoord blocks, Switches switches, Tiling tiling) { return Trace(InBlocks(blocks, switches, tiling)); }

Switches Enabling(bool Switches::*flag, Switches switches = {}) {
    switches.*flag = true;
    return switches;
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
    const Traced two = Trace({1, 1, 8}, {MatmulTemplate::Mdl}, Steps(1, 1, 4, 2));
    EXPECT_LT(two.Position(kLoad, 4), two.Position("Mmad", 1));
    const Traced one = Trace({1, 1, 8}, {MatmulTemplate::Mdl}, Steps(1, 1, 4, 1));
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
    Traced stream = Trace({2, 1, 5}, {}, Steps(1, 1, 2, 2));
    EXPECT_EQ(stream.counts["PipeBarrier on M"], 2U * 4);
    EXPECT_EQ(stream.counts["SetFlag"], stream.counts["WaitFlag"]);
}

TEST(BlockMmad, SpecialMdlLoadsEachBlockOfAOnceForTwoTiles) {
    Traced plain = Trace({1, 2, 4}, {MatmulTemplate::Mdl}, Steps(1, 1, 1, 2));
    Traced special = Trace({1, 2, 4}, {MatmulTemplate::SpecialMdl}, Steps(1, 2, 1, 2));
    EXPECT_EQ(plain.bytesFromGm, (2 * 4 + 8) * kBlockBytes16);
    EXPECT_EQ(special.bytesFromGm, (4 + 8) * kBlockBytes16);
    EXPECT_EQ(plain.counts["LoadData"] - special.counts["LoadData"], 4U);
}

/// One core crosses a row of tasks, each of one tile, before it moves down.
Tiling OneCoreByRows() {
    Tiling tiling{1, {16, 16, 0}};
    tiling.swizzle = {64, SwizzleDirection::Columns};
    return tiling;
}

TEST(BlockMmad, IbShareLoadsTheSharedOperandOnceForACoresTasks) {
    EXPECT_EQ(Trace({3, 1, 4}, {MatmulTemplate::Norm}, OneCoreByRows()).bytesFromGm, (12 + 3 * 4) * kBlockBytes16);
    EXPECT_EQ(Trace({3, 1, 4}, {MatmulTemplate::IbShare}, OneCoreByRows()).bytesFromGm, (12 + 4) * kBlockBytes16);
    ProductCase wide = InBlocks({1, 3, 4}, {MatmulTemplate::IbShare}, OneCoreByRows());
    EXPECT_EQ(Trace(wide).bytesFromGm, (3 * 4 + 12) * kBlockBytes16);
    wide.request.sharesA = true;
    EXPECT_EQ(Trace(wide).bytesFromGm, (4 + 12) * kBlockBytes16);
}

TEST(BlockMmad, DoubleCacheKeepsTwoSharedOperands) {
    const Switches shared{MatmulTemplate::IbShare};
    EXPECT_EQ(Trace({3, 2, 4}, shared, OneCoreByRows()).bytesFromGm, (24 + 6 * 4) * kBlockBytes16);
    EXPECT_EQ(Trace({3, 2, 4}, Enabling(&Switches::doubleCache, shared), OneCoreByRows()).bytesFromGm,
              (24 + 2 * 4) * kBlockBytes16);
}

TEST(BlockMmad, PreloadFetchesTheNextPanelOfItsAxisBeforeTheFirstMmad) {
    for (const Preload axis : {Preload::None, Preload::M, Preload::N}) {
        for (const bool isTall : {true, false}) {
            Switches switches;
            switches.preload = axis;
            Traced stream = Trace({isTall ? 3U : 1U, isTall ? 1U : 3U, 2}, switches, Steps(1, 1, 2, 2));
            EXPECT_EQ(stream.Position(kLoad, 3) < stream.Position("Mmad", 1),
                      axis == (isTall ? Preload::M : Preload::N));
            EXPECT_EQ(stream.counts[kLoad], 4U) << "nothing is fetched twice";
        }
    }
}

TEST(BlockMmad, OuterProductKeepsOneOperandInL0ForTwoTiles) {
    for (const MatmulTemplate kind : {MatmulTemplate::Norm, MatmulTemplate::Mdl}) {
        for (const IterateOrder order : {IterateOrder::ORDER_M, IterateOrder::ORDER_N}) {
            Tiling tiling = Steps(2, 2, 1, 2);
            tiling.iterateOrder = order;
            const Switches outer = Enabling(&Switches::outerProduct, {kind});
            // ORDER_M pairs tiles along N, so a column of tiles has no pair; and the other way round.
            const bool pairsAlongN = order == IterateOrder::ORDER_M;
            EXPECT_EQ(Trace({1, 4, 1}, {kind}, tiling).counts["LoadData"], 8U);
            EXPECT_EQ(Trace({1, 4, 1}, outer, tiling).counts["LoadData"], pairsAlongN ? 6U : 8U);
            EXPECT_EQ(Trace({4, 1, 1}, outer, tiling).counts["LoadData"], pairsAlongN ? 8U : 6U);
        }
    }
}

TEST(BlockMmad, KReorderStartsEachCoreAtAnotherPanel) {
    // K is three panels. The last is short, which shows when a core loads it.
    Tiling tiling = Steps(1, 1, 2, 2);
    tiling.single = {16, 16, 0};
    Traced plain = Trace({3, 1, 5}, {}, tiling);
    Traced reordered = Trace({3, 1, 5}, Enabling(&Switches::kReorder), tiling);
    for (uint32_t core = 0; core < 3; ++core) {
        std::vector<uint64_t> loads{1024, 1024, 1024, 1024, 512, 512};
        EXPECT_EQ(plain.loadsOfCore[core], loads);
        std::rotate(loads.begin(), loads.begin() + 2 * core, loads.end());
        EXPECT_EQ(reordered.loadsOfCore[core], loads);
    }
}

TEST(BlockMmad, ChannelSplitHalvesTheFractalsOfC) {
    const testing::Emulation emulation(WithoutAutoSync());
    const Device device;
    std::vector<float> identity(256);
    std::vector<float> counting(256);
    for (size_t i = 0; i < 256; ++i) {
        identity[i] = i % 17 == 0 ? 1 : 0;
        counting[i] = static_cast<float>(i);
    }
    auto c = device.Allocate<float>({16, 16});
    c.format = Format::Nz;
    const auto a = device.Upload<half>(identity, {16, 16});
    const auto b = device.Upload<half>(counting, {16, 16});
    ASSERT_TRUE(Gemm(device, a, b, c));
    EXPECT_EQ(device.Download(c), counting);
    ASSERT_TRUE(Gemm(device, a, b, c, {{}, Enabling(&Switches::channelSplit)}));
    const std::vector<float> split = device.Download(c);
    for (size_t i = 0; i < 256; ++i) {
        EXPECT_EQ(split[i], counting[i % 128 / 8 * 16 + i / 128 * 8 + i % 8]) << i;
    }
}

TEST(BlockMmad, NzOperandsNeedNoConversion) {
    ProductCase test = InBlocks({2, 3, 4}, {}, Steps(2, 3, 4, 1));
    test.formatA = test.formatC = Format::Nz;
    EXPECT_EQ(Trace(test).bytesFromGm, 12 * kBlockBytes16);
    test.formatB = Format::Nz;
    Traced stream = Trace(test);
    EXPECT_EQ(stream.counts[kLoad], 0U);
    EXPECT_EQ(stream.counts["DataCopy on MTE2"], 2U);
}

TEST(BlockMmad, IntrinsicsLimitCopiesAWideOperandRowByRow) {
    MatmulFuncParams byReferenceName;
    byReferenceName.intrinsicsLimit = true;
    MatmulFuncParams byHeaderName;
    byHeaderName.intrinsicsCheck = true;
    for (const MatmulFuncParams& group : {byReferenceName, byHeaderName}) {
        ProductCase test =
            InBlocks({1, 1, 1}, detail::SwitchesOf(GetMMConfig<MatmulConfigMode::CONFIG_MDL>(group)), {});
        test.slackA = kMaxNd2NzPitch - 16;
        EXPECT_EQ(Trace(test).counts[kLoad], 2U);
        ++test.slackA;
        EXPECT_EQ(Trace(test).counts[kLoad], 16U + 1);
        test.request.switches->intrinsicsCheck = false;
        EXPECT_THAT(Multiplies<half>(test).message(), HasSubstr("[WidePitch]"));
    }
}

Traced TraceCoupled(Switches switches) { return Trace<Atlas310P>(InBlocks({1, 4, 4}, switches, Steps(1, 4, 4, 1))); }

TEST(BlockMmad, VecNd2NzReadsWholeRowsAndCutsThemInUb) {
    // A is 16 x 64 and B 64 x 64: four strips each, or three pieces of up to 32 rows in all.
    Traced plain = TraceCoupled({});
    Traced vector = TraceCoupled(Enabling(&Switches::vecNd2Nz));
    EXPECT_EQ(plain.counts["DataCopy on MTE2"], 8U);
    EXPECT_EQ(vector.counts["DataCopy on MTE2"], 3U);
    EXPECT_EQ(vector.counts["DataCopy on V"] - plain.counts["DataCopy on V"], 3U * 4);
    EXPECT_EQ(vector.counts["DataCopy on MTE3"] - plain.counts["DataCopy on MTE3"], 3U);
}

TEST(BlockMmad, UbReuseTakesTwoRegionsOfUbInTurn) {
    const Switches vector = Enabling(&Switches::vecNd2Nz);
    EXPECT_EQ(TraceCoupled(vector).idsFreeingUb.size(), 1U);
    EXPECT_EQ(TraceCoupled(Enabling(&Switches::ubReuse, vector)).idsFreeingUb.size(), 2U);
}

TEST(BlockMmad, L1CacheUbFreesMte2FromWaitingForUb) {
    EXPECT_EQ(TraceCoupled(Enabling(&Switches::vecNd2Nz)).counts["DataCopy on MTE1"], 0U);
    Traced cached = TraceCoupled(Enabling(&Switches::l1CacheUb));
    EXPECT_EQ(cached.counts["DataCopy on MTE1"], 3U);
    EXPECT_THAT(cached.idsFreeingUb, IsEmpty());
}

}  // namespace
}  // namespace cubekit::test
