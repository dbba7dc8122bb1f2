// The scales and zero points of a quantised B, from files or at random.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/cubekit/operands.hpp"
#include "tools/cubekit/side_input.hpp"

namespace cubekit::tool {

/// The type of the weights, given that of A. `b` is their file, if they have one. Throws InputError.
DataType TypeOfWeights(const WeightOptions& options, DataType a, const std::optional<InputFile>& b);

/// Members throw InputError.
class WeightInputs {
public:
    /// Reads the files' headers. A random table has values of its own for each B.
    WeightScales Settle(const Options& options, const Problem& problem);
    void Load(const Problem& problem, const WeightScales& weights, uint64_t seed, const Operands& operands) const;

private:
    std::optional<SideInput> scales_;
    std::optional<SideInput> zeros_;
};

}  // namespace cubekit::tool
