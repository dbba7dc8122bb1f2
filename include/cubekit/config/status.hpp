// The rules that a matmul request can break, and the value that reports one.
#pragma once

#include <cstdint>

#include "cubekit/config/ascend950_rules.hpp"
#include "cubekit/config/attention_rules.hpp"
#include "cubekit/config/routing_rules.hpp"
#include "cubekit/config/weight_rules.hpp"

namespace cubekit {

// The messages. refusal.hpp shows them at compile time. {0}, {1} and {2} are Status::values; {3} and {4} are the
// first two read as element types.
// clang-format off
#define CUBEKIT_RULES(RULE) \
    RULE(InputTypes, "A and B must have one element type that the chip multiplies; they are {3} and {4}", \
         "use f16, bf16, f32, i8 or i4 on A2 and A3; on 310P f16, or f16 times i8; on the 950 f16, bf16, f32, i8, hif8 or any two fp8") \
    RULE(OutputType, "a product of {3} cannot be stored as {4}", \
         "store floating products as f32, f16 or bf16 (not bf16 on 310P), and integer products as i32") \
    RULE(Quantisation, "a product of {3} stored as {4} and its quantisation do not go together", \
         "give a scale if and only if the output has 8 bits, or is f16 from integers; on the 950 bf16 from integers needs one too, and fp8 operands may have one") \
    RULE(TransposedInt4, "the chip cannot transpose an int4 A", "store it [M, K]") \
    RULE(Sparse, "only a transposed B of i8 can be sparse", "store it [N, K / 2]") \
    RULE(InputFormat, "this operand cannot have this format or position", "see the table in docs/matmul-object.md") \
    RULE(OutputFormat, "C cannot have this format or position", "see the table in docs/matmul-object.md") \
    RULE(WholeBytes, "a stored row, a pitch or a task of {0} packed elements ends inside a byte", \
         "make it a multiple of {1}") \
    RULE(WholeStrips, "a task of {0} elements ends inside a strip of an NZ matrix", "make it a multiple of {1}") \
    RULE(BiasType, "a product of {3} cannot take a bias of {4}", \
         "use an f32 bias (or f16, on A2 and A3; on the 950 also bf16) for floating products, and i32 for integer ones") \
    RULE(BiasDisabled, "a bias was given, but enableSetBias is false", "set enableSetBias, or drop the bias") \
    RULE(TransposedOutput, "C cannot be stored transposed", "swap A and B and transpose both") \
    RULE(WholeBlocks, "310P copies whole blocks, and a stored row, a pitch or a task has {0} elements", \
         "pad it to a multiple of 16, or of 32 for i8") \
    RULE(Extent, "an extent of {0} is past the limit of {1}", "split the problem") \
    RULE(Pitch, "a row pitch of {0} elements is outside {1} to {2}", "give a pitch of at least one stored row") \
    RULE(WidePitch, "an input's row pitch of {0} elements is past the {1} that one ND2NZ copy can describe", \
         "set intrinsicsLimit in MatmulFuncParams, or call WithIntrinsicsCheck()") \
    RULE(InnerExtents, "A has {0} columns but B has {1} rows", "check the shapes and the transposes") \
    RULE(OutputRows, "the product has {0} rows but C has {1}", "allocate C as M x N") \
    RULE(OutputColumns, "the product has {0} columns but C has {1}", "allocate C as M x N") \
    RULE(BiasExtent, "the bias must be one row of N = {0} elements; it is {1} x {2}", "give one value per column") \
    RULE(NullOperand, "an operand that has elements has a null address", "allocate it on the device") \
    RULE(Template, "a config must select exactly one template; this one selects {0}", "build it with GetMMConfig") \
    RULE(NotImplemented, "the config sets a field that cubekit does not implement", "leave it at its default") \
    RULE(NotOnChip, "the config sets a field that this chip does not support", "leave it at its default") \
    RULE(DynamicSwitch, "CFG_DYNAMIC reads its switches from the plan, so one set on it would have no effect", \
         "set it in PlanRequest::switches, or start from a preset") \
    RULE(NeedsMdl, "the switch works only under the MDL template", "use CONFIG_MDL") \
    RULE(NeedsNorm, "this works only under the Norm template", "use CONFIG_NORM") \
    RULE(NeedsNormOrMdl, "this works only under the Norm and MDL templates", "use CONFIG_NORM or CONFIG_MDL") \
    RULE(NeedsIbShare, "this works only under the IBShare template", "use CONFIG_IBSHARE") \
    RULE(NeedsAntiQuant, "the switch is for a product of f16 and i8", "leave it at its default") \
    RULE(NeedsObject, "only the Matmul object can do this", "use MatmulImpl or MatmulClient") \
    RULE(PreloadAxis, "doMTE2Preload is {0}", "give 0 for none, 1 for M or 2 for N") \
    RULE(PreloadK, "preloading needs all of K = {0} in one panel, which holds {1}", "raise the step") \
    RULE(PreloadDepth, "preloading needs two panels in L1", "double the depth") \
    RULE(OuterOrder, "OUTER_PRODUCT needs an order", "set iterateOrder to ORDER_M or ORDER_N") \
    RULE(OuterStep, "OUTER_PRODUCT needs two tiles in a panel", "raise stepN under ORDER_M, or stepM under ORDER_N") \
    RULE(OuterK, "OUTER_PRODUCT under MDL or in a batch needs K = {0} in one base block of {1}", \
         "raise baseK, or use INNER_PRODUCT") \
    RULE(PairedTiles, "two tiles are computed together, and L0C is given room for one", "make dbL0C 2") \
    RULE(SharedPanel, "IBShare keeps the shared operand whole in L1, but its panel spans {0} of {1}", "raise the step") \
    RULE(SharedDepth, "the shared operand has {0} panels in L1", "give it one, or two with enableDoubleCache") \
    RULE(SharedL0, "with isA2B2Shared, a base block of {0} bytes is past the limit of {1}", "reduce the base tile") \
    RULE(ChannelSplit, "channel split needs C in GM, as f32 in NZ", "change C, or drop the switch") \
    RULE(SplitWithUnitFlag, "the chip cannot use the unit flag while it splits channels", "drop one of them") \
    RULE(PartialOutput, "partial output takes no bias, IterateAll, batch, K reorder or outer product", \
         "fetch each slice of K with Iterate and GetTensorC") \
    RULE(BiasReuse, "under SINGLE_LARGE_THAN_L1 each product has a bias of its own", "leave isBiasBatch true") \
    RULE(BasicBlock, "the BasicBlock template takes no integers, and no tail: {0} is not a multiple of {1}", \
         "use CONFIG_NORM") \
    RULE(NeedsCubeOnly, "this works only on the cube core's own object", "define ASCENDC_CUBE_ONLY, or use MatmulImpl") \
    RULE(NeedsMixed, "this works only for a vector core's object", "drop ASCENDC_CUBE_ONLY, or use MatmulClient") \
    RULE(NeedsIterateAll, "this works only with IterateAll to GM", "call that, or drop the switch") \
    RULE(SharedOperand, "the IBShare template needs a shared operand in GM", "set IBSHARE in A's or B's MatmulType") \
    RULE(SharedCalls, "the two vector cores wait on different shared objects", "make the same calls in the same order") \
    RULE(DualMaster, "enableMixDualMaster needs operands in GM, and at 1:2 IBShare on both", "drop the switch") \
    RULE(NBuffer33, "NBuffer33 needs 3 x 3 blocks of A at most, with all of K; there are {0} x {1}", \
         "tile with N_BUFFER_33") \
    RULE(SplitBias, "with K split among cores, each would add the bias", "add it afterwards") \
    RULE(SingleRange, "no split among {0} cores keeps to the ranges given", "widen them, or use more cores") \
    RULE(Disabled, "the call is switched off by the config or the tiling", "set the field") \
    RULE(MissingCall, "a call that must come first was not made", "see the order of calls in docs/matmul-object.md") \
    RULE(Argument, "an argument is {0}, outside {1} to {2}", "see docs/matmul-object.md") \
    RULE(PartialSum, "enPartialSum needs a product of one tile, and this has {0}", "make the single shape the base") \
    RULE(BatchLayout, "a batch needs A and B in one layout and format, and a layout for C that suits the call", \
         "set LAYOUT in each MatmulType; sequential writes need BNGS1S2 or NORMAL, and IterateNBatch not NORMAL") \
    RULE(BatchCounts, "batches of {0} and {1} matrices do not broadcast", "make one a multiple of the other") \
    RULE(BatchCapacity, "the batch does not fit L1: it needs {0} bytes of {1}", \
         "use BATCH_LARGE_THAN_L1, or SINGLE_LARGE_THAN_L1 if one product is too much, with the NORMAL layout") \
    RULE(Workspace, "the workspace is too small: {0} bytes are needed, and there are {1}", "give a larger one") \
    RULE(OutputTensor, "the result spans {0} elements, and the tensor has {1}", "enlarge it, or write sequentially") \
    RULE(PlanDisagrees, "the plan or request has {0} where the config fixes {1}", \
         "make the plan from the same config, and leave fixed sizes out of the request") \
    RULE(KernelTypes, "the plan has elements of {3} where the kernel was built for {4}", \
         "make the plan for the kernel's types") \
    RULE(KernelOrder, "the plan and the kernel's types disagree on a transpose", \
         "make the plan for the kernel's types, or use Order::Dynamic") \
    RULE(ZeroSize, "a size of the tiling is 0", "let the tiler complete the plan") \
    RULE(Cores, "the plan uses {0} cube cores, and the chip has {1}", "use no more than the chip has") \
    RULE(SingleCoreK, "singleCoreK is {0} but K is {1}, and the schedule does not slice K", \
         "make singleCoreK at least K, or 0; or choose split-K") \
    RULE(BaseAlignment, "a base extent of {0} is not a multiple of {1}", "round it to that multiple") \
    RULE(BaseExtent, "a base extent of {0} is past the {1} that one Mmad takes", "reduce it") \
    RULE(Depth, "an L1 depth of {0} base blocks is neither one panel of {1} nor two", \
         "make depthA1 stepM x stepKa or twice that, and depthB1 likewise with stepN x stepKb") \
    RULE(PanelBlocks, "a panel of {0} base blocks does not fit L1, which holds at most {1}", "reduce the steps") \
    RULE(DoubleBuffer, "an L0 buffer count is {0}", "make dbL0A, dbL0B and dbL0C 1 or 2") \
    RULE(MdlStep, "MDL with a step of {0} along M or N needs all of K = {1} in one panel, which holds {2}", \
         "use a step of 1, or raise stepKa or stepKb") \
    RULE(L0ACapacity, "the A tile does not fit L0A: it needs {0} bytes of {1}", "reduce baseM or baseK") \
    RULE(L0BCapacity, "the B tile does not fit L0B: it needs {0} bytes of {1}", "reduce baseN or baseK") \
    RULE(L0CCapacity, "the accumulator tile does not fit L0C: it needs {0} bytes of {1}", "reduce baseM or baseN") \
    RULE(BiasTableCapacity, "the bias does not fit the bias table: it needs {0} bytes of {1}", "reduce baseN") \
    RULE(FixpipeCapacity, "the scales do not fit the Fixpipe buffer: they need {0} bytes of {1}", "reduce baseN") \
    RULE(UbCapacity, "the output tile does not fit UB: it needs {0} bytes of {1}", "reduce baseM or baseN") \
    RULE(L1Capacity, "the panels do not fit L1: they need {0} bytes of {1}", \
         "reduce the steps, the depths or the base tile") \
    RULE(GraphCapacity, "the graph does not fit UB: it needs {0} bytes of {1}, for pieces of {2} elements", \
         "use fewer loads, stores or values that are alive at once, or a smaller baseN") \
    RULE(GraphOperand, "a graph's operand is of {3}", \
         "give one of f32, f16, bf16, i32, i8 or u8; a graph in the 950's registers also takes e4m3, e5m2 and hif8") \
    RULE(GraphLayout, "a graph's matrix is transposed or NZ", "give a row-major matrix") \
    RULE(GraphActivation, "there is no activation {0}", "give one of the values of Activation") \
    RULE(KernelHasNoBias, "a bias was given, and the kernel has none", "give its BlockMmad a bias type") \
    RULE(GraphRows, "a graph's operand has {0} rows where {1} are needed", "give M x N, or one row or column") \
    RULE(GraphColumns, "a graph's operand has {0} columns where {1} are needed", "give M x N, or one row or column") \
    RULE(PrologueStorage, "the plan is not for this operand, nor for it in dense NZ", "plan for WithNzInputs(problem)") \
    RULE(WrongArchitecture, "the kernel was built for architecture {0}, and the chip is of architecture {1}", \
         "instantiate it with the chip's ArchTag") \
    RULE(TableChip, "the tuning table is for another chip than this one", \
         "load it with the chip that runs the product, which names both") \
    RULE(UnsafeSplit, "the parts of this integer sum could wrap, as it has a bias or a K of 131072 or more", \
         "leave K whole") \
    RULE(StrayTeam, "teams of {0} blocks share dequantised weights, and this kernel has none", "leave the team at 0") \
    RULE(LaunchFailed, "the launch failed with ACL error {0}", "see the findings on standard error") \
    RULE(StrideWithoutGroups, "a stride or a count of groups is given, and the problem has no groups", "set its Grouping") \
    RULE(GroupStride, "a group stride of {0} elements ends inside a byte or a block", "make it a multiple of {1}") \
    RULE(GroupCount, "an operand has {0} matrices, and there are {1} groups", "give it one for each, or one for all") \
    RULE(SharedResult, "each of {0} groups has a result of its own, and the output has one matrix", \
         "give it one for each, with Stacked or Strided") \
    RULE(GroupedReduction, "a reduction runs over all groups, and its output has one for each", "give it one vector") \
    RULE(RaggedGroups, "a group could start inside a packed byte, a strip of NZ or a block of the 310P", \
         "store the operand so that the grouped axis counts its rows") \
    RULE(GatedColumns, "a gated product has {0} columns, and its second half cannot start there", \
         "make N a multiple of {1}") \
    RULE(GatedTask, "a gated task is one base tile", "leave single open, and use the Norm or MDL template") \
    RULE(GateDisagrees, "only one of the plan and the epilogue is gated", "set isGated for a graph with halves") \
    RULE(VectorOutput, "the vector cores store neither NZ nor through a quantisation word", \
         "use a graph with a row-major output, or no split") \
    RULE(AtomicWithoutSplit, "atomic sums are asked for, and K is not split", "choose split-K or stream-K") \
    RULE(Prefetch, "prefetching across tiles needs MDL, with no preload and no outer product", "drop one of them") \
    RULE(ResidentPanel, "a resident operand is whole in L1, but its panel spans {0} of {1}", "raise the step") \
    RULE(Slices, "K is cut into {0} slices, past the limit of {1}", "make them longer") \
    RULE(NeedsWorkScheduler, "the kernel's scheduler knows no groups, gate, split or resident operand", \
         "use WorkScheduler, or state the ability in your scheduler's kAbilities") \
    RULE(NeedsVectorCores, "this kernel cannot split K or store through the vector cores", \
         "use MixedMatmul, or a visitor kernel whose product crosses in the accumulator's type") \
    RULE(StrayWeightScale, "a weight scale is given, and B is not widened to a floating type", "scale the product instead") \
    RULE(Area, "it is {0}, and the config's extents along M and N make {1}", "fix both and give their product, or give 0") \
    RULE(CoreCapacity, "the parts of the kernel do not fit a buffer: they need {0} bytes of {1}", \
         "let the main loops share a CubeBuffers, and plan them with PlanTogether; or reduce their tiles") \
    RULE(CrossCoreFlags, "the kernel needs more than the {0} cross-core flags that are free", "use fewer channels") \
    RULE(UnplannedLoop, "the CubeBuffers were not laid out for this loop's plan", "give them the plan of every loop") \
    RULE(AccumulatorTaken, "another loop needs the slot of L0C that holds this tile", \
         "finish and drain each tile before the other loop computes") \
    RULE(SparseBias, "a sparse product reads its bias from the start of the table, which another loop holds", \
         "let the loops share a CubeBuffers") \
    RULE(ViewOrder, "a view is transposed where the loop's type or plan is not, or the reverse", \
         "give the view the order of the MatrixType") \
    RULE(ViewStrips, "a view has strips of {0} columns, and NZ has strips of {1}", "give that width, or 0 for ND") \
    RULE(SlotExtent, "a tile of {0} x {1} does not fit the slot that it is sent through", "make the slots larger") \
    RULE(PartOrder, "the scheduler gives a part of a split tile after a whole tile, or counts no split tiles", \
         "give each block its parts first") \
    RULE(StrayResidual, "a residual is given, and the job was planned without one", "give its type in the Fusion") \
    RULE(NzWeights, "weights of {3} that are widened to {4} as a whole must be ND", "store them in rows, or stream them") \
    RULE(Overlap, "an output shares bytes with an input, another output or the workspace", \
         "give it memory of its own; a graph may only Load the very matrix that it stores afterwards") \
    RULE(SelfOverlap, "the matrices of an output overlap each other", "raise their stride or their pitch") \
    RULE(ReadAfterWrite, "the graph reads memory that it has stored or reduced to, which is not written by then", \
         "pass a value on with Let; a reduction's result needs a second launch") \
    CUBEKIT_WEIGHT_RULES(RULE) CUBEKIT_ROUTING_RULES(RULE) CUBEKIT_ATTENTION_RULES(RULE) CUBEKIT_950_RULES(RULE)

// The fields that a refusal can name.
#define CUBEKIT_FIELDS(FIELD) \
    FIELD(singleCoreM) FIELD(singleCoreN) FIELD(singleCoreK) FIELD(baseM) FIELD(baseN) FIELD(baseK) FIELD(stepM) \
    FIELD(stepN) FIELD(stepKa) FIELD(stepKb) FIELD(depthA1) FIELD(depthB1) FIELD(dbL0A) FIELD(dbL0B) FIELD(dbL0C) \
    FIELD(cores) FIELD(swizzle) FIELD(doMultiDataLoad) FIELD(enUnitFlag) FIELD(intrinsicsCheck) FIELD(doBasicBlock) \
    FIELD(doSpecialBasicBlock) FIELD(doSpecialMDL) FIELD(doIBShareNorm) FIELD(isNBatch) FIELD(doMTE2Preload) \
    FIELD(baseMN) FIELD(singleCoreMN) FIELD(isPerTensor) FIELD(hasAntiQuantOffset) FIELD(enableReuse) \
    FIELD(enableL1CacheUB) FIELD(intraBlockPartSum) FIELD(scheduleType) FIELD(enableDoubleCache) FIELD(isBiasBatch) \
    FIELD(enableStaticPadZeros) FIELD(isPartialOutput) FIELD(enableMixDualMaster) FIELD(isA2B2Shared) \
    FIELD(isEnableChannelSplit) FIELD(enableKdimReorderLoad) FIELD(isCO1Shared) FIELD(enableL1BankConflictOptimise) \
    FIELD(enableRelu) FIELD(enVecND2NZ) FIELD(enableUBReuse) FIELD(batchMode) FIELD(iterateOrder) FIELD(iterateMode) \
    FIELD(enableInit) FIELD(enableEnd) FIELD(enableGetTensorC) FIELD(enableSetOrgShape) FIELD(enableSetBias) \
    FIELD(enableSetTail) FIELD(enableQuantVector) FIELD(enableSetDefineData) FIELD(isBias) FIELD(depthAL1CacheUB) \
    FIELD(a) FIELD(b) FIELD(c) FIELD(bias) FIELD(policy) FIELD(callback) FIELD(batch) FIELD(enAtomic) FIELD(Init) \
    FIELD(Iterate) FIELD(SetWorkspace) FIELD(SetLocalWorkspace) FIELD(SetSparseIndex) FIELD(SetSelfDefineData) \
    FIELD(SetAntiQuantScalar) FIELD(SetAntiQuantVector) FIELD(SetTensorA) FIELD(SetTensorB) \
    FIELD(GetTiling) FIELD(nd2nz) FIELD(groups) FIELD(schedule) FIELD(SetQuantVector) FIELD(doPad) \
    CUBEKIT_WEIGHT_FIELDS(FIELD) CUBEKIT_ROUTING_FIELDS(FIELD) CUBEKIT_ATTENTION_FIELDS(FIELD) CUBEKIT_950_FIELDS(FIELD)
// clang-format on

enum class Field : uint8_t {
    None,
#define CUBEKIT_FIELD_NAME(name) name,
    CUBEKIT_FIELDS(CUBEKIT_FIELD_NAME)
#undef CUBEKIT_FIELD_NAME
};

enum class Rule : uint8_t {
    Ok,
#define CUBEKIT_RULE_NAME(name, text, remedy) name,
    CUBEKIT_RULES(CUBEKIT_RULE_NAME)
#undef CUBEKIT_RULE_NAME
};

/// Success, or a broken rule with its numbers. status_text.hpp turns it into a sentence with a remedy.
struct [[nodiscard]] Status {
    Rule rule = Rule::Ok;
    uint64_t values[3] = {};
    Field field = Field::None;  ///< The field at fault, where one is.

    constexpr bool Ok() const { return rule == Rule::Ok; }
    constexpr explicit operator bool() const { return Ok(); }
};

namespace detail {

/// An entry in a list of checks: a status, or a condition and the status that counts if it holds.
struct Breach {
    constexpr Breach(const Status& result) : status(result) {}  // NOLINT(google-explicit-constructor)
    constexpr Breach(bool condition, const Status& result) : applies(condition), status(result) {}

    bool applies = true;
    Status status;
};

template <uint32_t kCount>
constexpr Status FirstRefusal(const Breach (&checks)[kCount]) {
    for (const Breach& check : checks) {
        if (check.applies && !check.status) {
            return check.status;
        }
    }
    return {};
}

}  // namespace detail
}  // namespace cubekit
