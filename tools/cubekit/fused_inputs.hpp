// What is fused with a product: its bias, scales and residual, from files or at random.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/cubekit/operands.hpp"
#include "tools/cubekit/side_input.hpp"

namespace cubekit::tool {

/// Members throw InputError.
class FusedInputs {
public:
    /// Reads the files' headers, and completes the problem and the fusion from them. A random operand has values of
    /// its own for each group.
    void Settle(const Options& options, Problem& problem, Fusion& fusion);
    void Load(const Problem& problem, const Fusion& fusion, uint64_t seed, const Operands& operands) const;

private:
    void SettleBias(const Options& options, Problem& problem, Fusion& fusion);
    void SettleResidual(const Options& options, const Problem& problem, Fusion& fusion);

    std::optional<SideInput> bias_;
    std::optional<SideInput> residual_;
    std::optional<SideInput> rowScales_;
    std::optional<SideInput> columnScales_;
};

/// Whether 16-bit integers in a file beside this product are the bits of bfloat16.
inline bool HasBfloat16(const Problem& problem) {
    return problem.a.type == DataType::BF16 || problem.c.type == DataType::BF16;
}

}  // namespace cubekit::tool
