// A job's modelled time.
#pragma once

#include <optional>

#include "tools/cubekit/job.hpp"
#include "tools/cubekit/launches.hpp"

namespace cubekit::tool {

/// False if the job surely has too many instructions.
bool MayBeTimed(const Job& job);

/// Empty if the job has too many instructions. Several threads may call it at once.
std::optional<Modelled> Model(const Job& job, const Options& options, const testing::Settings& settings);
/// The same, for the microseconds alone.
std::optional<double> ModelledTime(const Job& job, Options options, const testing::Settings& settings);

/// What it costs the host to time a job, in Mmads with their loads. Budgets count this and not seconds, so that a
/// search gives the same result on every host.
double TimingEffort(const Job& job);

}  // namespace cubekit::tool
