// Attention's modelled times, beside the rooflines of the cube unit and of HBM.
#pragma once

namespace cubekit::benchmarks {

/// Prints the table of docs/attention.md, for the Ascend910B1. Throws std::runtime_error if a row cannot be run.
void PrintAttentionTable();
/// The same for the Ascend950PR_9589, beside the time of the kernel that crosses GM.
void PrintAttentionTableOf950();

}  // namespace cubekit::benchmarks
