// Each rule of the validator, tripped by one change to a request that passes.
#include <gmock/gmock.h>

#include <string>

#include "cubekit/config/presets.hpp"
#include "cubekit/config/status_text.hpp"
#include "cubekit/config/validate_object.hpp"
#include "cubekit/config/validator.hpp"

namespace cubekit {
namespace {

using detail::Memory;
using Kind = MatmulTemplate;

/// All that the validator judges. It is legal on both architectures.
struct RuleSubject {
    MatmulConfig c = CFG_DYNAMIC;
    Problem p{{256, 256, 256}, {DataType::F16}, {DataType::F16}, {DataType::F32}};
    Tiling t{4, {128, 128, 256}, {64, 64, 64}, 1, 1, 2, 2, 4, 4, 2, 2, 2, IterateOrder::ORDER_M, {3}};
    Switches s;
    detail::ObjectUse use;
    const Chip* chip = &kChips[0];

    void Coupled() { chip = FindChip("310P3"); }
    void Fix(const MatmulConfig& config) { c = config, s = detail::SwitchesOf(config); }
    void SpecialBasicBlock() {
        Fix(GetBasicConfig(64, 64, 64).WithSingleCore(128, 128, 256));
        c.doBasicBlock = false;
        c.doSpecialBasicBlock = true;
        c.baseMN = 64 * 64;
        c.singleCoreMN = 128 * 128;
    }
    void Integers(DataType type) { p.a.type = p.b.type = type, p.c.type = DataType::I32; }
    void WholeK() { t.stepKa = t.stepKb = 4; }
    void Batch(LayoutMode layout) { s.kind = Kind::Norm, use.a.layout = use.b.layout = use.c.layout = layout; }

    Status OfPlan() const { return Validate(c, {p, t, s}, *chip); }
    Status OfObject() const { return detail::ValidateObject(use, s, chip->architecture); }
    Status WithoutObject() const { return detail::ValidateWithoutObject(c, p, s); }
};

struct RuleCase {
    Rule rule;
    Field field;
    const char* text;
    void (*change)(RuleSubject&);
};

#define TRIP(rule, field, ...)                                                                       \
    {                                                                                                \
        Rule::rule, Field::field, #__VA_ARGS__, []([[maybe_unused]] RuleSubject& r) { __VA_ARGS__; } \
    }

// clang-format off
const RuleCase kPlanCases[] = {
    TRIP(Ok, None, (void)0),
    TRIP(Ok, None, r.Coupled()),
    // The problem.
    TRIP(InputTypes, None, r.p.b.type = DataType::I8),
    TRIP(InputTypes, None, r.p.a.type = r.p.b.type = DataType::None),
    TRIP(InputTypes, None, r.Coupled(), r.Integers(DataType::I4)),
    TRIP(OutputType, None, r.p.c.type = DataType::I32),
    TRIP(OutputType, None, r.Coupled(), r.p.c.type = DataType::BF16),
    TRIP(Quantisation, None, r.p.c.type = DataType::I8),
    TRIP(Quantisation, None, r.p.quantisation = Quantisation::Scalar),
    TRIP(TransposedInt4, a, r.Integers(DataType::I4), r.p.a.transposed = true),
    TRIP(Sparse, a, r.p.a.format = Format::Sparse),
    TRIP(Sparse, b, r.Integers(DataType::I8), r.p.b.format = Format::Sparse),
    TRIP(InputFormat, b, r.Coupled(), r.p.b = {DataType::I8, false, 0, Format::Nz}),
    TRIP(OutputFormat, c, r.p.c.format = Format::Resident),
    TRIP(WholeBytes, b, r.Integers(DataType::I4), r.p.shape.n = 255),
    TRIP(WholeBytes, singleCoreN, r.Integers(DataType::I4), r.t.single.n = 127),
    TRIP(WholeStrips, singleCoreN, r.p.b.format = Format::Nz, r.t.single.n = 120),
    TRIP(WholeStrips, singleCoreN, r.p.c.format = Format::Nz, r.t.single.n = 120),
    TRIP(WholeBlocks, a, r.Coupled(), r.p.shape.k = 250),
    TRIP(BiasType, None, r.p.bias = DataType::I32),
    TRIP(BiasDisabled, None, r.p.bias = DataType::F32, r.c.enableSetBias = false),
    TRIP(TransposedOutput, None, r.p.c.transposed = true),
    TRIP(Extent, None, r.p.shape.n = kMaxExtent + 1),
    TRIP(Pitch, a, r.p.a.pitch = 255),
    TRIP(Pitch, a, r.p.a = {DataType::F16, false, 240, Format::Nz}),
    TRIP(WidePitch, b, r.s.intrinsicsCheck = false, r.p.b.pitch = 65536),
    // The config.
    TRIP(Template, None, r.c.doNorm = true),
    TRIP(Area, baseMN, r.c.baseMN = 64 * 64),
    TRIP(Area, singleCoreMN, r.c = r.c.WithSingleCore(128, 128, 0), r.c.singleCoreMN = 128),
    TRIP(Ok, None, r.SpecialBasicBlock()),
    TRIP(BasicBlock, baseM, r.SpecialBasicBlock(), r.p.shape.m = 250),
    TRIP(NotOnChip, doSpecialBasicBlock, r.Coupled(), r.SpecialBasicBlock()),
    TRIP(DynamicSwitch, enableKdimReorderLoad, r.c = CFG_DYNAMIC.WithKReorder()),
    TRIP(DynamicSwitch, isEnableChannelSplit, r.c = CFG_DYNAMIC.WithChannelSplit()),
    TRIP(PlanDisagrees, baseM, r.c.basicM = 32),
    TRIP(PlanDisagrees, enableKdimReorderLoad, r.Fix(CFG_MDL), r.s.kReorder = true),
    TRIP(PlanDisagrees, iterateOrder, r.Fix(CFG_NORM.WithOuterProduct(IterateOrder::ORDER_N))),
    TRIP(BasicBlock, baseM, r.Fix(GetBasicConfig(64, 64, 64)), r.p.shape.m = 250),
    TRIP(BasicBlock, baseN, r.Fix(GetBasicConfig(64, 64, 64)), r.t.single.n = 100),
    TRIP(BasicBlock, baseM, r.Fix(GetBasicConfig(64, 64, 64)), r.Integers(DataType::I8)),
    // What each chip lacks.
    TRIP(NotOnChip, enableL1CacheUB, r.s.l1CacheUb = true),
    TRIP(NotOnChip, isPerTensor, r.s.perTensor = true),
    TRIP(NotOnChip, hasAntiQuantOffset, r.s.antiQuantOffset = true),
    TRIP(NotOnChip, intraBlockPartSum, r.c.intraBlockPartSum = true),
    TRIP(NotOnChip, isCO1Shared, r.c.isCO1Shared = true),
    TRIP(NotOnChip, enableL1BankConflictOptimise, r.c.enableL1BankConflictOptimise = true),
    TRIP(NotOnChip, enableRelu, r.c.enableRelu = true),
    TRIP(NotOnChip, doBasicBlock, r.Coupled(), r.Fix(MM_CFG_BB)),
    TRIP(NotOnChip, doSpecialMDL, r.Coupled(), r.s.kind = Kind::SpecialMdl),
    TRIP(NotOnChip, doIBShareNorm, r.Coupled(), r.s.kind = Kind::IbShare),
    TRIP(NotOnChip, enUnitFlag, r.Coupled(), r.s.unitFlag = true),
    TRIP(NotOnChip, scheduleType, r.Coupled(), r.s.outerProduct = true),
    TRIP(NotOnChip, enableKdimReorderLoad, r.Coupled(), r.s.kReorder = true),
    TRIP(NotOnChip, isEnableChannelSplit, r.Coupled(), r.s.channelSplit = true),
    TRIP(NotOnChip, isPartialOutput, r.Coupled(), r.s.partialOutput = true),
    TRIP(NotOnChip, isA2B2Shared, r.Coupled(), r.s.a2b2Shared = true),
    TRIP(NotOnChip, isNBatch, r.Coupled(), r.s.nBatch = true),
    TRIP(NotOnChip, isBiasBatch, r.Coupled(), r.s.biasBatch = false),
    TRIP(NotOnChip, enableMixDualMaster, r.Coupled(), r.Fix(CFG_NORM.WithMixDualMaster())),
    // The presets and the reference's example set these where they have no effect.
    TRIP(Ok, None, r.s.ubReuse = r.s.vecNd2Nz = true),
    TRIP(Ok, None, r.Coupled(), r.Fix(CFG_NORM)),
    // The switches.
    TRIP(NeedsMdl, doMTE2Preload, r.s.kind = Kind::Norm, r.s.preload = Preload::M),
    TRIP(NeedsMdl, enableKdimReorderLoad, r.s.kind = Kind::SpecialMdl, r.s.kReorder = true),
    TRIP(NeedsMdl, isPartialOutput, r.s.kind = Kind::Norm, r.s.partialOutput = true),
    TRIP(NeedsNorm, isNBatch, r.s.nBatch = true),
    TRIP(NeedsNorm, enableMixDualMaster, r.Fix(CFG_MDL.WithMixDualMaster())),
    TRIP(NeedsNormOrMdl, scheduleType, r.s.kind = Kind::IbShare, r.s.outerProduct = true),
    TRIP(NeedsIbShare, enableDoubleCache, r.s.doubleCache = true),
    TRIP(NeedsAntiQuant, isPerTensor, r.Coupled(), r.s.perTensor = true),
    TRIP(NeedsAntiQuant, hasAntiQuantOffset, r.Coupled(), r.s.antiQuantOffset = true),
    TRIP(PreloadAxis, None, r.Fix(GetMDLConfig(false, false, 3))),
    TRIP(PreloadAxis, None, r.s.preload = static_cast<Preload>(3)),
    TRIP(PreloadK, stepKa, r.s.preload = Preload::M),
    TRIP(PreloadK, stepKb, r.s.preload = Preload::N),
    TRIP(PreloadDepth, depthA1, r.WholeK(), r.s.preload = Preload::M),
    TRIP(PreloadDepth, depthB1, r.WholeK(), r.s.preload = Preload::N),
    TRIP(OuterOrder, iterateOrder, r.Fix(CFG_NORM.WithOuterProduct(IterateOrder::UNDEF))),
    TRIP(OuterOrder, iterateOrder, r.s.outerProduct = true, r.t.iterateOrder = IterateOrder::UNDEF),
    TRIP(OuterStep, stepN, r.Fix(CFG_NORM.WithOuterProduct(IterateOrder::ORDER_M))),
    TRIP(OuterStep, stepM, r.s.kind = Kind::Norm, r.s.outerProduct = true, r.t.iterateOrder = IterateOrder::ORDER_N),
    TRIP(OuterK, baseK, r.s.outerProduct = true),
    TRIP(PairedTiles, dbL0C, r.s.kind = Kind::SpecialMdl, r.t.stepN = 2, r.t.dbL0C = 1),
    TRIP(SharedPanel, stepKb, r.s.kind = Kind::IbShare),
    TRIP(SharedPanel, stepM, r.s.kind = Kind::IbShare, r.WholeK(), r.p.sharesA = true),
    TRIP(SharedDepth, depthB1, r.s.kind = Kind::IbShare, r.WholeK(), r.t.single.n = 64, r.s.doubleCache = true),
    TRIP(SharedL0, baseM, r.s.a2b2Shared = true, r.t.base.m = 272),
    TRIP(SharedL0, baseN, r.s.a2b2Shared = true, r.t.base.n = 272),
    TRIP(ChannelSplit, isEnableChannelSplit, r.s.channelSplit = true),
    TRIP(ChannelSplit, isEnableChannelSplit, r.s.channelSplit = true, r.p.c = {DataType::F16, false, 0, Format::Nz}),
    TRIP(SplitWithUnitFlag, enUnitFlag, r.s.channelSplit = r.s.unitFlag = true),
    TRIP(PartialOutput, bias, r.s.partialOutput = true, r.p.bias = DataType::F32),
    TRIP(PartialOutput, isPartialOutput, r.s.partialOutput = r.s.kReorder = true),
    TRIP(BiasReuse, isBiasBatch, r.s.biasBatch = false, r.s.batchMode = BatchMode::SINGLE_LARGE_THAN_L1),
    // The tiling.
    TRIP(ZeroSize, baseK, r.t.base.k = 0),
    TRIP(Cores, None, r.Coupled(), r.t.cores = 9),
    TRIP(SingleCoreK, None, r.t.single.k = 255),
    TRIP(BaseAlignment, baseK, r.Integers(DataType::I4), r.t.base.k = 32),
    TRIP(BaseExtent, baseN, r.t.base.n = 4096),
    TRIP(Depth, depthA1, r.t.depthA1 = 3),
    TRIP(PanelBlocks, stepKb, r.t.stepKb = 1025),
    TRIP(DoubleBuffer, dbL0C, r.t.dbL0C = 0),
    TRIP(MdlStep, stepN, r.t.stepN = 2),
    TRIP(MdlStep, stepN, r.s.kind = Kind::SpecialMdl, r.t.stepN = 3, r.t.depthB1 = 6),
    TRIP(L0ACapacity, None, r.t.base.m = 272),
    TRIP(L0BCapacity, None, r.t.base.n = 272),
    TRIP(L0CCapacity, None, r.t.base = {144, 128, 64}),
    TRIP(BiasTableCapacity, None, r.p.bias = DataType::F32, r.t.base = {16, 272, 16}),
    TRIP(FixpipeCapacity, None, r.p.c.type = DataType::I8, r.p.quantisation = Quantisation::Vector,
         r.t.base = {16, 288, 16}),
    TRIP(UbCapacity, None, r.Coupled(), r.s.vecNd2Nz = true, r.t.base = {256, 256, 16}, r.t.dbL0C = 1),
    TRIP(L1Capacity, None, r.t.stepKa = r.t.depthA1 = 64),
};

const RuleCase kObjectCases[] = {
    TRIP(Ok, None, (void)0),
    TRIP(Ok, None, r.Batch(LayoutMode::BSNGD)),
    TRIP(InputFormat, a, r.use.a.format = CubeFormat::ZZ),
    TRIP(InputFormat, b, r.use.b.format = CubeFormat::VECTOR),
    TRIP(InputFormat, a, r.use.a.memory = Memory::L1, r.use.a.format = CubeFormat::VECTOR),
    TRIP(OutputFormat, c, r.use.c.memory = Memory::L0C),
    TRIP(OutputFormat, scheduleType, r.s.outerProduct = true, r.use.c.memory = Memory::Ub),
    TRIP(ChannelSplit, isEnableChannelSplit, r.s.channelSplit = true, r.use.c = {Memory::Ub, CubeFormat::NZ}),
    TRIP(InputFormat, b, r.Batch(LayoutMode::NORMAL), r.use.b.memory = Memory::L1, r.use.b.format = CubeFormat::NZ),
    TRIP(InputFormat, callback, r.Batch(LayoutMode::NORMAL), r.use.a.hasCallback = true),
    TRIP(OutputFormat, callback, r.use.c = {Memory::L0C, CubeFormat::NZ}, r.use.c.hasCallback = true),
    TRIP(OutputFormat, c, r.use.c = {Memory::L0C, CubeFormat::NZ}, r.Batch(LayoutMode::NORMAL)),
    TRIP(NeedsIterateAll, policy, r.Batch(LayoutMode::NORMAL), r.use.policy = TilePolicy::Upper),
    TRIP(NotOnChip, callback, r.Coupled(), r.use.a.hasCallback = true),
    TRIP(NotOnChip, callback, r.Coupled(), r.use.c.hasCallback = true),
    TRIP(NotOnChip, policy, r.Coupled(), r.use.policy = TilePolicy::Upper),
    TRIP(NeedsMixed, a, r.use.a.memory = Memory::Ub),
    TRIP(NeedsMixed, isNBatch, r.Batch(LayoutMode::BSNGD), r.s.nBatch = true),
    TRIP(NeedsCubeOnly, None, r.Coupled(), r.use.isMixed = true),
    TRIP(NeedsCubeOnly, scheduleType, r.use.isMixed = r.s.outerProduct = true),
    TRIP(NeedsCubeOnly, c, r.use.isMixed = true, r.use.c = {Memory::L0C, CubeFormat::NZ}),
    TRIP(NeedsCubeOnly, b, r.use.isMixed = r.use.b.isSparse = true),
    TRIP(NeedsCubeOnly, policy, r.use.isMixed = true, r.use.policy = TilePolicy::NBuffer33),
    TRIP(BatchLayout, batch, r.use.a.layout = LayoutMode::NORMAL),
    TRIP(BatchLayout, isNBatch, r.s.nBatch = true),
    TRIP(BatchLayout, batchMode, r.Batch(LayoutMode::BSNGD), r.s.batchMode = BatchMode::BATCH_LARGE_THAN_L1),
    TRIP(NeedsNorm, batch, r.Batch(LayoutMode::NORMAL), r.s.kind = Kind::Mdl),
    TRIP(NeedsMdl, b, r.s.kind = Kind::Norm, r.use.b.isSparse = true),
    TRIP(NeedsMdl, policy, r.s.kind = Kind::Norm, r.use.policy = TilePolicy::NBuffer33),
    TRIP(NeedsNormOrMdl, policy, r.s.kind = Kind::SpecialMdl, r.use.policy = TilePolicy::Lower),
    TRIP(SharedOperand, None, r.s.kind = Kind::IbShare),
    TRIP(NeedsIbShare, b, r.use.isMixed = r.use.b.isShared = true),
    TRIP(NotImplemented, enableStaticPadZeros, r.use.padsToConstants = r.use.a.hasCallback = true),
    TRIP(NotImplemented, enableStaticPadZeros, r.use.padsToConstants = true, r.use.b = {Memory::L1, CubeFormat::NZ}),
    TRIP(DualMaster, None, r.use.isMixed = r.use.isDualMaster = true, r.use.a.memory = Memory::Ub),
};

const RuleCase kKernelCases[] = {
    TRIP(Ok, None, r.p.a.format = Format::Nz),
    TRIP(NeedsObject, isPartialOutput, r.s.partialOutput = true),
    TRIP(NeedsObject, isA2B2Shared, r.s.a2b2Shared = true),
    TRIP(NeedsObject, isNBatch, r.s.nBatch = true),
    TRIP(NeedsObject, isBiasBatch, r.s.biasBatch = false),
    TRIP(NeedsObject, enableReuse, r.s.reuse = false),
    TRIP(NeedsObject, batchMode, r.s.batchMode = BatchMode::BATCH_LARGE_THAN_L1),
    TRIP(NeedsObject, enableMixDualMaster, r.c.enableMixDualMaster = true),
    TRIP(NeedsObject, a, r.p.a.format = Format::Resident),
    TRIP(NeedsObject, b, r.p.b.type = DataType::I8),
};
// clang-format on

#undef TRIP

template <size_t kCount>
void ExpectRules(const RuleCase (&cases)[kCount], Status (RuleSubject::*judge)() const) {
    for (const RuleCase& entry : cases) {
        RuleSubject subject;
        entry.change(subject);
        const Status status = (subject.*judge)();
        const std::string text = detail::StatusText(status).Get();
        EXPECT_TRUE(status.rule == entry.rule && status.field == entry.field) << entry.text << " gives " << text;
        EXPECT_EQ(text.find('{'), std::string::npos) << text;
    }
}

TEST(Rules, OfAPlan) { ExpectRules(kPlanCases, &RuleSubject::OfPlan); }
TEST(Rules, OfAMatmulObject) { ExpectRules(kObjectCases, &RuleSubject::OfObject); }
TEST(Rules, OfAKernelWithoutTheObject) { ExpectRules(kKernelCases, &RuleSubject::WithoutObject); }

}  // namespace
}  // namespace cubekit
