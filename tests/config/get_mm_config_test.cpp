#include "cubekit/config/get_mm_config.hpp"

#include <gmock/gmock.h>

#include <string>
#include <utility>

#include "cubekit/config/presets.hpp"
#include "cubekit/host/format.hpp"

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

/// The fields of `config` that differ from those of `from`, in the order of declaration.
std::string ChangedFields(const MatmulConfig& config, const MatmulConfig& from) {
    std::string text;
    const auto note = [&](const char* name, auto value, auto usual) {
        text += value == usual
                    ? ""
                    : (text.empty() ? "" : " ") + (name + ("=" + std::to_string(static_cast<uint32_t>(value))));
    };
#define NOTE(name) note(#name, config.name, from.name)
    // clang-format off
    NOTE(doNorm); NOTE(doBasicBlock); NOTE(doMultiDataLoad); NOTE(basicM); NOTE(basicN); NOTE(basicK);
    NOTE(intrinsicsCheck); NOTE(isNBatch); NOTE(enVecND2NZ); NOTE(doSpecialBasicBlock); NOTE(doMTE2Preload);
    NOTE(singleCoreM); NOTE(singleCoreN); NOTE(singleCoreK); NOTE(stepM); NOTE(stepN); NOTE(baseMN);
    NOTE(singleCoreMN); NOTE(enUnitFlag); NOTE(isPerTensor); NOTE(hasAntiQuantOffset); NOTE(doIBShareNorm);
    NOTE(doSpecialMDL); NOTE(enableInit); NOTE(batchMode); NOTE(enableEnd); NOTE(enableGetTensorC);
    NOTE(enableSetOrgShape); NOTE(enableSetBias); NOTE(enableSetTail); NOTE(enableQuantVector);
    NOTE(enableSetDefineData); NOTE(iterateMode); NOTE(enableReuse); NOTE(enableUBReuse); NOTE(enableL1CacheUB);
    NOTE(intraBlockPartSum); NOTE(iterateOrder); NOTE(scheduleType); NOTE(enableDoubleCache); NOTE(isBiasBatch);
    NOTE(enableStaticPadZeros); NOTE(isPartialOutput); NOTE(enableMixDualMaster); NOTE(isA2B2Shared);
    NOTE(isEnableChannelSplit); NOTE(enableKdimReorderLoad); NOTE(isCO1Shared); NOTE(sharedCO1BufferSize);
    NOTE(bmmOutMode); NOTE(enableL1BankConflictOptimise); NOTE(enableRelu); NOTE(decompMode); NOTE(stepKa);
    NOTE(stepKb); NOTE(depthA1); NOTE(depthB1); NOTE(isDynamic); NOTE(swizzle.offset); NOTE(swizzle.direction);
    // clang-format on
#undef NOTE
    return text;
}

TEST(MatmulConfig, HasTheReferencesDefaults) {
    const MatmulConfig c;
    EXPECT_THAT((std::vector<bool>{c.enUnitFlag, c.enableInit, c.enableEnd, c.enableGetTensorC, c.enableSetOrgShape,
                                   c.enableSetBias, c.enableSetTail, c.enableQuantVector, c.enableSetDefineData,
                                   c.enableReuse, c.isBiasBatch}),
                ::testing::Each(true));
    EXPECT_THAT((std::vector<bool>{c.intrinsicsCheck, c.isNBatch, c.enVecND2NZ, c.isPerTensor, c.hasAntiQuantOffset,
                                   c.enableUBReuse, c.enableL1CacheUB, c.intraBlockPartSum, c.enableDoubleCache,
                                   c.enableStaticPadZeros, c.isPartialOutput, c.enableMixDualMaster, c.isA2B2Shared,
                                   c.isEnableChannelSplit, c.enableKdimReorderLoad, c.isCO1Shared,
                                   c.enableL1BankConflictOptimise, c.enableRelu}),
                ::testing::Each(false));
    EXPECT_EQ(c.iterateMode, 255);
    EXPECT_EQ(c.iterateOrder, IterateOrder::UNDEF);
    EXPECT_EQ(c.scheduleType, ScheduleType::INNER_PRODUCT);
    EXPECT_EQ(c.sharedCO1BufferSize, 65536U);
}

TEST(Presets, HaveTheReferencesDefaults) {
    const char* norm = "doNorm=1 batchMode=1 enableUBReuse=1";
    const char* mdl = "doMultiDataLoad=1 enUnitFlag=0 enableUBReuse=1";
    const char* special = "enUnitFlag=0 doSpecialMDL=1 enableUBReuse=1";
    const char* shared = "doIBShareNorm=1 batchMode=1 enableUBReuse=1";
    const std::pair<MatmulConfig, const char*> presets[] = {
        {CFG_NORM, norm},
        {GetNormalConfig(), norm},
        {CFG_MDL, mdl},
        {GetMDLConfig(), mdl},
        {GetSpecialMDLConfig(), special},
        {GetMMConfig<Mode::CONFIG_SPECIALMDL>(), special},
        {CFG_IBSHARE_NORM, shared},
        {GetMMConfig<Mode::CONFIG_IBSHARE>(), shared},
        {MM_CFG_BB, "doBasicBlock=1 basicM=128 basicN=128 basicK=128 enUnitFlag=0 batchMode=1 enableUBReuse=1"},
        {CFG_DYNAMIC, "isDynamic=1"},
    };
    for (const auto& [config, fields] : presets) {
        EXPECT_EQ(ChangedFields(config, {}), fields);
    }
}

/// Calls `build(flips)` with each of its arguments off its default in turn, and expects that field alone to change.
template <class Build>
void ExpectArgumentOrder(const std::vector<const char*>& fields, const Build& build) {
    for (size_t i = 0; i < fields.size(); ++i) {
        std::vector<bool> flips(fields.size());
        const MatmulConfig usual = build(flips);
        flips[i] = true;
        EXPECT_EQ(ChangedFields(build(flips), usual), fields[i]);
    }
}

TEST(Presets, TakeTheirArgumentsInTheReferencesOrder) {
    using Flips = const std::vector<bool>&;
    const auto mode = [](bool flip) { return flip ? BatchMode::BATCH_LARGE_THAN_L1 : BatchMode::BATCH_LESS_THAN_L1; };
    ExpectArgumentOrder({"intrinsicsCheck=1", "isNBatch=1", "enVecND2NZ=1", "batchMode=2", "enableReuse=0",
                         "iterateOrder=1", "scheduleType=1", "enUnitFlag=0", "enableMixDualMaster=1", "bmmOutMode=1"},
                        [&](Flips f) {
                            return GetNormalConfig(
                                f[0], f[1], f[2], mode(f[3]), !f[4], f[5] ? IterateOrder::ORDER_N : IterateOrder::UNDEF,
                                static_cast<ScheduleType>(f[6]), !f[7], f[8], f[9] ? MULTI_BATCH : SINGLE_BATCH);
                        });
    ExpectArgumentOrder(
        {"intrinsicsCheck=1", "isNBatch=1", "doMTE2Preload=1", "enVecND2NZ=1", "isPerTensor=1", "hasAntiQuantOffset=1",
         "enUnitFlag=1", "enableReuse=0", "enableUBReuse=0", "enableL1CacheUB=1", "enableMixDualMaster=1",
         "enableKdimReorderLoad=1", "enableL1BankConflictOptimise=1"},
        [](Flips f) {
            return GetMDLConfig(f[0], f[1], f[2], f[3], f[4], f[5], f[6], !f[7], !f[8], f[9], f[10], f[11], f[12]);
        });
    ExpectArgumentOrder(
        {"intrinsicsCheck=1", "isNBatch=1", "doMTE2Preload=1", "enVecND2NZ=1", "isPerTensor=1", "hasAntiQuantOffset=1"},
        [](Flips f) { return GetSpecialMDLConfig(f[0], f[1], f[2], f[3], f[4], f[5]); });
    ExpectArgumentOrder(
        {"intrinsicsCheck=1", "isNBatch=1", "enVecND2NZ=1", "batchMode=2", "enableDoubleCache=1", "enUnitFlag=0"},
        [&](Flips f) { return GetIBShareNormConfig(f[0], f[1], f[2], mode(f[3]), f[4], !f[5]); });
    ExpectArgumentOrder({"basicM=1", "basicN=1", "basicK=1", "intrinsicsCheck=1", "isNBatch=1", "batchMode=2"},
                        [&](Flips f) { return GetBasicConfig(f[0], f[1], f[2], f[3], f[4], mode(f[5])); });
}

TEST(MatmulConfig, EachSetterChangesItsOwnFields) {
    const MatmulConfig c;
    const std::pair<MatmulConfig, const char*> setters[] = {
        {c.WithSingleCore(1, 2, 3), "singleCoreM=1 singleCoreN=2 singleCoreK=3"},
        {c.WithBase(1, 2, 3), "basicM=1 basicN=2 basicK=3"},
        {c.WithSteps(1, 2, 3, 4), "stepM=1 stepN=2 stepKa=3 stepKb=4"},
        {c.WithDepths(1, 2), "depthA1=1 depthB1=2"},
        {c.WithSwizzle(3, SwizzleDirection::Columns), "swizzle.offset=3 swizzle.direction=1"},
        {c.WithPreload(Preload::M), "doMTE2Preload=1"},
        {c.WithPreload(Preload::N), "doMTE2Preload=2"},
        {c.WithOuterProduct(IterateOrder::ORDER_N), "iterateOrder=1 scheduleType=1"},
        {c.WithBatchMode(BatchMode::SINGLE_LARGE_THAN_L1), "batchMode=3"},
        {c.WithUnitFlag(false), "enUnitFlag=0"},
        {c.WithIntrinsicsCheck(), "intrinsicsCheck=1"},
        {c.WithKReorder(), "enableKdimReorderLoad=1"},
        {c.WithDoubleCache(), "enableDoubleCache=1"},
        {c.WithChannelSplit(), "isEnableChannelSplit=1"},
        {c.WithPartialOutput(), "isPartialOutput=1"},
        {c.WithA2B2Shared(), "isA2B2Shared=1"},
        {c.WithVecND2NZ(), "enVecND2NZ=1"},
        {c.WithL1CacheUB(), "enableL1CacheUB=1"},
        {c.WithUBReuse(), "enableUBReuse=1"},
        {c.WithPerTensor(), "isPerTensor=1"},
        {c.WithAntiQuantOffset(), "hasAntiQuantOffset=1"},
        {c.WithNBatch(), "isNBatch=1"},
        {c.WithBiasBatch(false), "isBiasBatch=0"},
        {c.WithBias(false), "enableSetBias=0"},
        {c.WithDataReuse(false), "enableReuse=0"},
        {c.WithMixDualMaster(), "enableMixDualMaster=1"},
    };
    for (const auto& [config, fields] : setters) {
        EXPECT_EQ(ChangedFields(config, c), fields);
    }
}

TEST(Switches, KeepTheirOrderAndEachIsReadComparedAndPrinted) {
    const MatmulConfig plain = CFG_MDL.WithUBReuse(false);
    const std::pair<MatmulConfig, const char*> inOrder[] = {
        {plain.WithUnitFlag(), "enUnitFlag"},
        {plain.WithIntrinsicsCheck(), "intrinsicsCheck"},
        {plain.WithPreload(Preload::M), "doMTE2Preload"},
        {plain.WithOuterProduct(IterateOrder::ORDER_M), "scheduleType"},
        {plain.WithKReorder(), "enableKdimReorderLoad"},
        {plain.WithDoubleCache(), "enableDoubleCache"},
        {plain.WithChannelSplit(), "isEnableChannelSplit"},
        {plain.WithPartialOutput(), "isPartialOutput"},
        {plain.WithA2B2Shared(), "isA2B2Shared"},
        {plain.WithVecND2NZ(), "enVecND2NZ"},
        {plain.WithL1CacheUB(), "enableL1CacheUB"},
        {plain.WithUBReuse(), "enableUBReuse"},
        {plain.WithPerTensor(), "isPerTensor"},
        {plain.WithAntiQuantOffset(), "hasAntiQuantOffset"},
        {plain.WithNBatch(), "isNBatch"},
        {plain.WithBatchMode(BatchMode::BATCH_LESS_THAN_L1), "batchMode"},
        {plain.WithBiasBatch(false), "isBiasBatch 0"},
        {plain.WithDataReuse(false), "enableReuse 0"},
    };
    for (size_t i = 0; i < std::size(inOrder); ++i) {
        const Switches byPosition{MatmulTemplate::Mdl,
                                  i == 0,
                                  i == 1,
                                  static_cast<Preload>(i == 2),
                                  i == 3,
                                  i == 4,
                                  i == 5,
                                  i == 6,
                                  i == 7,
                                  i == 8,
                                  i == 9,
                                  i == 10,
                                  i == 11,
                                  i == 12,
                                  i == 13,
                                  i == 14,
                                  static_cast<BatchMode>(i == 15),
                                  i != 16,
                                  i != 17};
        EXPECT_EQ(ToString(byPosition), std::string("mdl with ") + inOrder[i].second);
        EXPECT_TRUE(byPosition == detail::SwitchesOf(inOrder[i].first)) << inOrder[i].second;
        EXPECT_FALSE(byPosition == detail::SwitchesOf(plain)) << inOrder[i].second;
    }
}

}  // namespace
}  // namespace cubekit
