#include "cubekit/config/get_mm_config.hpp"

#include <gmock/gmock.h>

namespace cubekit {
namespace {

using Mode = MatmulConfigMode;

TEST(GetMMConfig, PresetsSelectTheirTemplates) {
    EXPECT_TRUE(CFG_NORM.doNorm && !CFG_NORM.doMultiDataLoad && CFG_NORM.enUnitFlag);
    EXPECT_EQ(CFG_NORM.batchMode, BatchMode::BATCH_LESS_THAN_L1);
    EXPECT_TRUE(!CFG_MDL.doNorm && CFG_MDL.doMultiDataLoad && !CFG_MDL.enUnitFlag && CFG_MDL.enableUBReuse);
    EXPECT_EQ(CFG_MDL.batchMode, BatchMode::NONE);
    constexpr MatmulConfig kSpecial = GetMMConfig<Mode::CONFIG_SPECIALMDL>();
    EXPECT_TRUE(kSpecial.doSpecialMDL && !kSpecial.doMultiDataLoad);
    EXPECT_TRUE(GetMMConfig<Mode::CONFIG_IBSHARE>().doIBShareNorm);
}

TEST(GetMMConfig, TakesTheGroupsInAnyOrder) {
    constexpr MatmulShapeParams kShape{1, 2, 3, 4, 5, 6};
    constexpr MatmulQuantParams kQuant{true, false};
    constexpr MatmulBatchParams kBatch{true, BatchMode::SINGLE_LARGE_THAN_L1, false, MULTI_BATCH};
    constexpr MatmulFuncParams kFunc{
        true, false, true, false, 2,   IterateOrder::ORDER_N, ScheduleType::OUTER_PRODUCT, false,
        true, false, true, false, true};
    for (const MatmulConfig& c : {GetMMConfig<Mode::CONFIG_MDL>(kShape, kQuant, kBatch, kFunc),
                                  GetMMConfig<Mode::CONFIG_MDL>(kFunc, kBatch, kQuant, kShape),
                                  GetMMConfig<Mode::CONFIG_MDL>(kBatch, kShape, kFunc, kQuant)}) {
        EXPECT_THAT((std::vector<uint32_t>{c.singleCoreM, c.singleCoreN, c.singleCoreK, c.basicM, c.basicN, c.basicK,
                                           c.doMTE2Preload}),
                    ::testing::ElementsAre(1, 2, 3, 4, 5, 6, 2));
        EXPECT_THAT((std::vector<bool>{c.doMultiDataLoad, c.isPerTensor, c.isNBatch, c.intrinsicsCheck,
                                       c.enableDoubleCache, c.enableUBReuse, c.isA2B2Shared, c.enableKdimReorderLoad}),
                    ::testing::Each(true));
        EXPECT_THAT((std::vector<bool>{c.hasAntiQuantOffset, c.isBiasBatch, c.enVecND2NZ, c.enableL1CacheUB,
                                       c.enableReuse, c.isPartialOutput, c.isEnableChannelSplit}),
                    ::testing::Each(false));
        EXPECT_EQ(c.batchMode, BatchMode::SINGLE_LARGE_THAN_L1);
        EXPECT_EQ(c.bmmOutMode, MULTI_BATCH);
        EXPECT_EQ(c.iterateOrder, IterateOrder::ORDER_N);
        EXPECT_EQ(c.scheduleType, ScheduleType::OUTER_PRODUCT);
    }
}

TEST(GetMMConfig, AGroupSetsEvenTheFieldsThatItLeavesOut) {
    constexpr MatmulConfig kConfig =
        GetMMConfig<Mode::CONFIG_NORM>(MatmulBatchParams{false}, MatmulFuncParams{false, true});
    EXPECT_EQ(kConfig.batchMode, BatchMode::NONE);
    EXPECT_EQ(kConfig.iterateOrder, IterateOrder::ORDER_M);
    EXPECT_FALSE(kConfig.enableUBReuse);
    EXPECT_TRUE(kConfig.enVecND2NZ && kConfig.enableReuse && kConfig.isBiasBatch);
}

TEST(GetMMConfig, AcceptsBothNamesOfTheIntrinsicsSwitch) {
    MatmulFuncParams byHeaderName;
    byHeaderName.intrinsicsCheck = true;
    MatmulFuncParams byReferenceName;
    byReferenceName.intrinsicsLimit = true;
    EXPECT_TRUE(GetMMConfig<Mode::CONFIG_MDL>(byHeaderName).intrinsicsCheck);
    EXPECT_TRUE(GetMMConfig<Mode::CONFIG_MDL>(byReferenceName).intrinsicsCheck);
}

TEST(MatmulConfig, KeepsTheVendorsFieldOrder) {
    constexpr MatmulConfig kConfig{true, false, false, 4,  5,  6,  true, false, false, false,
                                   11,   12,    13,    14, 15, 16, 17,   18,    false};
    EXPECT_THAT((std::vector<uint32_t>{kConfig.basicM, kConfig.basicK, kConfig.doMTE2Preload, kConfig.singleCoreM,
                                       kConfig.stepM, kConfig.singleCoreMN}),
                ::testing::ElementsAre(4, 6, 11, 12, 15, 18));
    EXPECT_TRUE(kConfig.doNorm && kConfig.intrinsicsCheck && !kConfig.enUnitFlag && kConfig.enableInit);
}

}  // namespace
}  // namespace cubekit
