#include "benchmarks/attention_table.hpp"

#include "benchmarks/attention_workloads.hpp"

namespace cubekit::benchmarks {
namespace {

constexpr Architecture WithoutGroupPaths(Architecture architecture) {
    architecture.abilities.groupPaths = false;
    return architecture;
}

/// With this tag attention runs as it does on A2: through GM, and with calls on tensors.
struct Ascend950ThroughGm {
    static constexpr Architecture kValue = WithoutGroupPaths(Ascend950::kValue);
};

}  // namespace

void PrintAttentionTableOf950() {
    using namespace attention;
    testing::Settings settings;
    settings.chip = FindChip("Ascend950PR_9589");
    fmt::print("{} Through GM, warm, us |\n|---|---|---|---|---|---|---|---|---|\n", kAttentionColumns);
    for (const Workload& work : AttentionWorkloads()) {
        const double throughGm = ProfileOf(RecordAttention<Ascend950ThroughGm>(work, settings)).microseconds;
        fmt::print("{} {:.1f} |\n", TimedColumns(work, RecordAttention<Ascend950>(work, settings)), throughGm);
    }
}

}  // namespace cubekit::benchmarks
