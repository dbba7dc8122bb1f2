// Plans, runs, times and tunes attention. Only attention_job.cpp compiles its kernels for A2.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/cubekit/attention_inputs.hpp"
#include "tools/cubekit/launches.hpp"

namespace cubekit::tool {

struct AttentionJob {
    AttentionProblem problem;
    AttentionTiling request;  ///< It gave the plan, and the launch must be given the same.
    AttentionPlan plan;
    uint64_t workspaceBytes;
};

struct AttentionTrial {
    AttentionJob job;
    double microseconds;
};

/// Throws InputError.
AttentionJob PlanJob(const AttentionProblem& problem, const AttentionTiling& request, const Chip& chip);
/// Runs a job to its end.
Status RunJob(const Device& device, const AttentionJob& job, const AttentionArrays& arrays);
/// Empty if the job has too many instructions.
std::optional<Modelled> Model(const AttentionJob& job, const Options& options, const testing::Settings& settings);
/// All that were tried, fastest first. What `given` fixes is kept. Throws InputError.
std::vector<AttentionTrial> Search(const AttentionProblem& problem, const AttentionTiling& given, Options options,
                                   const testing::Settings& settings);

}  // namespace cubekit::tool
