#include "cubekit/config/validator.hpp"

#include <gmock/gmock.h>

#include <functional>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/format.hpp"

namespace cubekit {
namespace {

/// The vendor's recommended half tiling, which fills L0B and L0C exactly.
Plan Recommended() {
    return {{{1024, 4095, 1024}, {DataType::F16}, {DataType::F16}, {DataType::F32}},
            {24, {128, 1408, 1024}, {128, 256, 64}, 1, 1, 4, 4, 8, 8, 2, 2, 1, IterateOrder::ORDER_M, {3}},
            {}};
}

std::string VerdictOn(const std::function<void(Problem&, Tiling&)>& change, const MatmulConfig& config = CFG_DYNAMIC) {
    Plan plan = Recommended();
    plan.switches = config.isDynamic ? Switches{} : detail::SwitchesOf(config);
    change(plan.problem, plan.tiling);
    return ToString(Validate(config, plan, kChips[0]));
}

#define EXPECT_VERDICT(change, text)                                                                \
    EXPECT_THAT(VerdictOn([]([[maybe_unused]] Problem& p, [[maybe_unused]] Tiling& t) { change; }), \
                ::testing::HasSubstr(text))

TEST(Validator, AcceptsTheRecommendedTilingAndCountsItsBytes) {
    EXPECT_TRUE(Validate(CFG_DYNAMIC, Recommended(), kChips[0]));
    const BufferBytes use = BufferUse(Recommended(), AtlasA2::kValue);
    EXPECT_THAT((std::vector<uint64_t>{use.l1, use.l0a, use.l0b, use.l0c, use.biasTable}),
                ::testing::ElementsAre(8 * (16 + 32) * 1024, 32 * 1024, 64 * 1024, 128 * 1024, 0));
}

TEST(Validator, NamesTheBufferThatOverflowsWithItsNumbers) {
    EXPECT_VERDICT((t.base = {512, 16, 64}), "L0A: it needs 131072 bytes of 65536; reduce baseM or baseK");
    EXPECT_VERDICT((t.base.k = 80), "L0B: it needs 81920 bytes of 65536");
    EXPECT_VERDICT((t.dbL0C = 2), "L0C: it needs 262144 bytes of 131072");
    EXPECT_VERDICT((t.stepKb = 8, t.depthB1 = 16), "L1: they need 655360 bytes of 524288");
    EXPECT_VERDICT((t.stepKa = t.stepM = kMaxExtent), "[PanelBlocks]");
    EXPECT_VERDICT((p.bias = DataType::F32, t.base = {16, 272, 16}), "bias table: it needs 1088 bytes of 1024");
}

TEST(Validator, RefusesMalformedTilings) {
    EXPECT_VERDICT((t.base.m = 120), "baseM: a base extent of 120 is not a multiple of 16");
    EXPECT_VERDICT((t.base.k = 4096), "baseK: a base extent of 4096 is past the 4095");
    EXPECT_VERDICT((t.stepN = 0), "stepN: a size of the tiling is 0");
    EXPECT_VERDICT((t.depthB1 = 6), "depthB1: an L1 depth of 6 base blocks is neither one panel of 4 nor two");
    EXPECT_VERDICT((t.dbL0A = 3), "dbL0A: an L0 buffer count is 3");
    EXPECT_VERDICT((t.stepM = 2),
                   "stepM: MDL with a step of 2 along M or N needs all of K = 1024 in one panel, which holds 256");
    EXPECT_VERDICT((t.single.k = 512), "singleCoreK is 512 but K is 1024");
    EXPECT_VERDICT((t.cores = 25), "uses 25 cube cores, and the chip has 24");
}

TEST(Validator, AlignsBaseKByTypeAndOrder) {
    EXPECT_VERDICT((p.a.type = p.b.type = DataType::F32, p.b.transposed = true, t.base.k = 24), "ok");
    EXPECT_VERDICT((p.a.type = p.b.type = DataType::F32, t.base.k = 24), "24 is not a multiple of 16");
    EXPECT_VERDICT((p.a.type = p.b.type = DataType::I8, p.c.type = DataType::I32, t.base.k = 48),
                   "48 is not a multiple of 32");
}

TEST(Validator, RefusesProblemsThatTheChipCannotCompute) {
    EXPECT_VERDICT((p.b.type = DataType::I8), "they are f16 and i8");
    EXPECT_VERDICT((p.c.type = DataType::I32), "a product of f16 cannot be stored as i32");
    EXPECT_VERDICT((p.bias = DataType::BF16), "cannot take a bias of bf16");
    EXPECT_VERDICT((p.c.transposed = true), "[TransposedOutput]");
    EXPECT_VERDICT((p.shape.m = kMaxExtent + 1), "an extent of 2147483648 is past the limit");
    EXPECT_VERDICT((p.b.pitch = 4094), "b: a row pitch of 4094 elements is outside 4095 to");
    EXPECT_VERDICT((p.c.pitch = kMaxPitch + 1), "[Pitch]");
}

TEST(Validator, HoldsTheCoupledChipToWholeBlocksAndNoUnitFlag) {
    const auto verdict = [](const std::function<void(Plan&)>& change) {
        Plan plan = Recommended();
        plan.problem.shape = {1001, 4096, 1024};
        plan.tiling.cores = 8;
        change(plan);
        return Validate(CFG_DYNAMIC, plan, *FindChip("310P3")).rule;
    };
    EXPECT_EQ(verdict([](Plan&) {}), Rule::Ok);
    EXPECT_EQ(verdict([](Plan& p) { p.problem.shape.n = 4095; }), Rule::WholeBlocks);
    EXPECT_EQ(verdict([](Plan& p) { p.problem.a.transposed = true; }), Rule::WholeBlocks);
    EXPECT_EQ(verdict([](Plan& p) { p.tiling.single.n = 1000; }), Rule::WholeBlocks);
    EXPECT_EQ(verdict([](Plan& p) { p.problem.c.pitch = kMaxCoupledPitch + 16; }), Rule::Pitch);
    EXPECT_EQ(verdict([](Plan& p) { p.problem.a.type = p.problem.b.type = DataType::F32; }), Rule::InputTypes);
    EXPECT_EQ(verdict([](Plan& p) { p.tiling.base.m = 256, p.problem.bias = DataType::F32; }), Rule::UbCapacity);
    EXPECT_EQ(verdict([](Plan& p) { p.switches.unitFlag = true; }), Rule::NotOnChip);
}

TEST(Validator, HoldsAPlanToItsConfig) {
    const auto wide = [](Problem& p, Tiling&) { p.a.pitch = 65536; };
    const auto none = [](Problem&, Tiling&) {};
    using ::testing::HasSubstr;
    EXPECT_THAT(VerdictOn(wide, CFG_MDL), HasSubstr("set intrinsicsLimit"));
    EXPECT_EQ(VerdictOn(wide, CFG_MDL.WithIntrinsicsCheck()), "ok");
    EXPECT_THAT(VerdictOn(none, CFG_MDL.WithSteps(1, 1, 2, 4)),
                HasSubstr("stepKa: the plan or request has 4 where the config fixes 2"));
    EXPECT_THAT(VerdictOn(none, CFG_MDL.WithSwizzle(3, SwizzleDirection::Columns)), HasSubstr("swizzle: the plan"));
    EXPECT_EQ(Validate(CFG_NORM, Recommended(), kChips[0]).field, Field::doMultiDataLoad);
    EXPECT_THAT(VerdictOn(none, MatmulConfig{}), HasSubstr("this one selects 0"));
    EXPECT_THAT(VerdictOn([](Problem& p, Tiling&) { p.bias = DataType::F32; },
                          GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulBiasParams{false})),
                HasSubstr("enableSetBias is false"));
}

TEST(Validator, RefusesByNameASwitchThatWouldHaveNoEffect) {
    MatmulConfig config = CFG_NORM.WithKReorder();
    EXPECT_THAT(VerdictOn([](Problem&, Tiling&) {}, config), ::testing::StartsWith("enableKdimReorderLoad: "));
    config = CFG_MDL;
    config.enableL1CacheUB = true;
    EXPECT_THAT(VerdictOn([](Problem&, Tiling&) {}, config), ::testing::HasSubstr("this chip does not support"));
}

#undef EXPECT_VERDICT

}  // namespace
}  // namespace cubekit
