// Every synchronisation in the library's kernels is needed: without it, the checker reports a race.
#include <cstring>
#include <map>
#include <set>

#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

bool IsFlag(const testing::Instruction& seen) { return std::strncmp(seen.name, "CrossCore", 9) == 0; }

/// An event, set and waited for, by its id; a barrier by its line; or a cross-core flag by its id.
std::string SyncOf(const testing::Instruction& seen) {
    if (!seen.event.empty()) {
        return seen.event + " " + std::to_string(seen.id);
    }
    if (IsFlag(seen)) {
        return "flag " + std::to_string(seen.id);
    }
    // The barrier that ends a kernel orders it before the next launch, which the checker takes for granted.
    const bool isLast = std::strstr(seen.file, "kernel_scope.hpp") != nullptr;
    return std::string(seen.name) == "PipeBarrier" && !isLast ? seen.file + (":" + std::to_string(seen.line)) : "";
}

/// Runs each case as it is, and then without each synchronisation that it used. Some case must need each of them.
template <class Product>
void ExpectEachSyncIsNeeded(const std::vector<ProductCase>& cases, size_t syncCount, const Product& product) {
    std::map<std::string, bool> isNeeded;
    for (ProductCase test : cases) {
        std::set<std::string> used;
        test.dropsSync = [&](const testing::Instruction& seen) {
            used.insert(SyncOf(seen));
            return false;
        };
        ASSERT_TRUE(product(test));
        used.erase("");
        for (const std::string& sync : used) {
            test.dropsSync = [&](const testing::Instruction& seen) { return SyncOf(seen) == sync; };
            isNeeded[sync] = isNeeded[sync] || std::strstr(product(test).message(), "[race]") != nullptr;
        }
    }
    EXPECT_EQ(isNeeded.size(), syncCount) << ::testing::PrintToString(isNeeded);
    EXPECT_THAT(isNeeded, Each(::testing::Pair(::testing::_, true)));
}

/// On one core, with blocks of one fractal. A step of 0 keeps all of K in L1.
ProductCase Small(GemmCoord shape, bool hasBias, uint32_t stepKa, uint32_t stepKb, Switches switches = {}) {
    ProductCase test{shape};
    test.hasBias = hasBias;
    test.request = {{1, shape, {16, 16, 32}, 1, 1, stepKa, stepKb}, switches};
    return test;
}

std::vector<ProductCase> UsualCases(Switches switches = {}) {
    std::vector<ProductCase> cases{
        Small({48, 32, 200}, false, 1, 3, switches), Small({48, 32, 200}, false, 3, 1, switches),
        Small({16, 64, 192}, false, 0, 1, switches), Small({64, 16, 192}, false, 1, 0, switches),
        Small({64, 16, 32}, true, 0, 0, switches),   Small({48, 16, 0}, true, 0, 0, switches)};
    cases.back().request.tiling.dbL0C = 1;
    cases[2].request.tiling.base.k = 64;
    for (ProductCase& test : cases) {
        test.transposeA = test.shape.k % 16 != 0;
    }
    return cases;
}

TEST(Mutation, TheSeparatedKernelNeedsAllOfItsSynchronisation) {
    // A set and a release for two slots each of A, B and L0C and one of the bias; L0's one set and two releases; the
    // barriers between small Mmads, and after a square that is not full.
    ExpectEachSyncIsNeeded(UsualCases(), 2 * 7 + 3 + 2,
                           [](const ProductCase& test) { return Multiplies<int8_t>(test); });
}

TEST(Mutation, TheCoupledKernelNeedsAllOfItsSynchronisation) {
    const auto product = [](const ProductCase& test) {
        return Multiplies<half, float, CFG_DYNAMIC, float, Atlas310P>(test, OnChip("Ascend310P3"));
    };
    ExpectEachSyncIsNeeded(UsualCases(), 23, product);
}

TEST(Mutation, TheVectorCoresNeedAllOfTheirSynchronisation) {
    const auto product = [](const ProductCase& mutated) {
        GraphCase<> test(mutated.shape, mutated.request);
        test.options.nd2nz = mutated.shape.k > 32 ? Nd2Nz::A : Nd2Nz::None;
        test.emulation.DropSync([&](const testing::Instruction& seen) {
            const bool isInSyncAll = std::strcmp(seen.pipe, "ALL") == 0;
            return (seen.isOnVectorCore || IsFlag(seen)) && !isInSyncAll && mutated.dropsSync(seen);
        });
        const auto out = test.Output<float>();
        return test.Runs(Store(out.View(), Acc{} * 2));
    };
    // A set and a release for two slots each of input and output; the barrier between operations; four flags.
    ExpectEachSyncIsNeeded({{{96, 16, 32}, false, false, false, 0, 0, 0, TilesOf(16, 16, 1)},
                            {{800, 16, 48}, false, false, false, 0, 0, 0, TilesOf(16, 16, 2)}},
                           2 * 4 + 1 + 4, product);
}

}  // namespace
}  // namespace cubekit::test
