#include "benchmarks/attention_table.hpp"

#include "benchmarks/attention_workloads.hpp"

namespace cubekit::benchmarks {

void PrintAttentionTable() {
    using namespace attention;
    testing::Settings settings;
    settings.chip = FindChip("Ascend910B1");
    fmt::print("{}\n|---|---|---|---|---|---|---|---|\n", kAttentionColumns);
    for (const Workload& work : AttentionWorkloads()) {
        fmt::print("{}\n", TimedColumns(work, RecordAttention<AtlasA2>(work, settings)));
    }
}

}  // namespace cubekit::benchmarks
