#include "cubekit/arch/instruction_sets.hpp"

#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

TEST(InstructionSets, EveryChipHasOneThatCanRunWhatTheLibraryAsksOfIt) {
    using detail::isa::Space;
    for (const Chip& chip : kChips) {
        const detail::isa::InstructionSet& set = detail::isa::InstructionSetOf(chip.architecture.npuArch);
        const auto hasPath = [&](Space from, Space to) { return set.paths.Find(from, to) != nullptr; };
        ASSERT_EQ(set.npuArch, chip.architecture.npuArch) << chip.name;
        EXPECT_TRUE(hasPath(Space::L0C, set.fixpipe ? Space::Gm : Space::Ub)) << chip.name;
        EXPECT_EQ(hasPath(Space::L1, Space::BiasTable), set.biasTable) << chip.name;
        EXPECT_TRUE(!set.vectorToL1 || hasPath(Space::Ub, Space::L1)) << chip.name;
#define CUBEKIT_ROW(type, bits, kind, Type, text) \
    EXPECT_TRUE(!set.inputs.Has(DataType::type) || set.mmadTypes.Has(DataType::type)) << chip.name << ' ' << (text);
        CUBEKIT_DATA_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
    }
}

TEST(InstructionSets, ARefusalNamesTheTypeAndTheArchitecturesThatHaveIt) {
    EXPECT_THAT(
        RunOnCoupled([] { AscendC::SetAtomicAdd<int8_t>(); }),
        Reports(FindingKind::Unsupported, "an atomic of int8_t exists only on the separated architecture (A2, A3)"));
}

}  // namespace
}  // namespace cubekit::test
