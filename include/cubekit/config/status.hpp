// The rules that a matmul request can break, and the value that reports one.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"

namespace cubekit {

// One table serves static_assert and run-time messages. {0}, {1} and {2} are Status::values; {3} and {4} are the
// first two read as element types.
// clang-format off
#define CUBEKIT_RULES(RULE) \
    RULE(InputTypes, "A and B must have one element type that the chip multiplies; they are {3} and {4}", \
         "use f16, bf16, f32 or i8 on A2 and A3, and f16 on 310P") \
    RULE(OutputType, "a product of {3} cannot be stored as {4}", \
         "store floating products as f32, f16 or bf16 (not bf16 on 310P), and integer products as i32") \
    RULE(BiasType, "a product of {3} cannot take a bias of {4}", \
         "use an f32 bias (or f16, on A2 and A3) for floating products, and i32 for integer ones") \
    RULE(BiasDisabled, "a bias was given, but enableSetBias is false", "set enableSetBias, or drop the bias") \
    RULE(TransposedOutput, "C cannot be stored transposed", "swap A and B and transpose both") \
    RULE(WholeBlocks, "310P copies whole blocks, and a stored row, a pitch or a task has {0} elements", \
         "pad it to a multiple of 16") \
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
    RULE(PlanDisagrees, "the plan or request has {0} where the config fixes {1}", \
         "make the plan from the same config, and leave fixed sizes out of the request") \
    RULE(KernelTypes, "the plan has elements of {3} where the kernel was built for {4}", \
         "make the plan for the kernel's types") \
    RULE(KernelOrder, "the plan and the kernel's types disagree on a transpose", \
         "make the plan for the kernel's types, or use Order::Dynamic") \
    RULE(ZeroSize, "a size of the tiling is 0", "let the tiler complete the plan") \
    RULE(Cores, "the plan uses {0} cube cores, and the chip has {1}", "use no more than the chip has") \
    RULE(SingleCoreK, "singleCoreK is {0} but K is {1}, and this kernel does not split K", \
         "make singleCoreK at least K, or 0") \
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
    RULE(UbCapacity, "the output tile does not fit UB: it needs {0} bytes of {1}", "reduce baseM or baseN") \
    RULE(L1Capacity, "the panels do not fit L1: they need {0} bytes of {1}", \
         "reduce the steps, the depths or the base tile") \
    RULE(WrongArchitecture, "the kernel was built for architecture {0}, and the chip is of architecture {1}", \
         "instantiate it with the chip's ArchTag") \
    RULE(LaunchFailed, "the launch failed with ACL error {0}", "see the findings on standard error")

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
    FIELD(enableRelu) FIELD(a) FIELD(b) FIELD(c) FIELD(bias)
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

/// Success, or a broken rule with its numbers. host/format.hpp turns it into a sentence with a remedy.
struct [[nodiscard]] Status {
    Rule rule = Rule::Ok;
    uint64_t values[3] = {};
    Field field = Field::None;  ///< The field at fault, where one is.

    constexpr bool Ok() const { return rule == Rule::Ok; }
    constexpr explicit operator bool() const { return Ok(); }
};

namespace detail {

/// A compiler prints this type's arguments, so the error holds the rule, the field and the numbers.
template <Rule kRule, Field kField, uint64_t kValue0, uint64_t kValue1, uint64_t kValue2>
struct Refusal {
#define CUBEKIT_RULE_ASSERT(name, text, remedy) static_assert(kRule != Rule::name, "cubekit: " text "; " remedy);
    CUBEKIT_RULES(CUBEKIT_RULE_ASSERT)
#undef CUBEKIT_RULE_ASSERT
    static constexpr bool kChecked = true;
};

}  // namespace detail
}  // namespace cubekit
