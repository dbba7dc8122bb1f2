// From options and files to a problem, and to the values of its operands.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/cubekit/fused_inputs.hpp"
#include "tools/cubekit/mx_inputs.hpp"
#include "tools/cubekit/weight_inputs.hpp"

namespace cubekit::tool {

/// Members throw InputError.
class Inputs {
public:
    /// Reads only the files' headers, and the sizes of groups.
    Inputs(const Options& options, const Chip& chip);

    /// It holds the address of the groups' sizes, which live as long as this.
    const Problem& GetProblem() const { return problem_; }
    const Fusion& GetFusion() const { return fusion_; }

    Operands Load(const Chip& chip, uint64_t workspaceBytes) const;

private:
    void SettleTypes(const Options& options, const Chip& chip);
    void SettleShape(const Options& options);
    void SettleGroups(const Options& options);
    void SettleStorage(detail::Side side, const std::optional<InputFile>& file, const Options& options);
    void SettleMxScales(const MxFlags& flags);

    std::optional<InputFile> a_;
    std::optional<InputFile> b_;
    FusedInputs fused_;
    WeightInputs weights_;
    MxInput scalesA_{detail::Side::A};
    MxInput scalesB_{detail::Side::B};
    Matrix<int64_t> groupSizes_;
    uint64_t seed_;
    Problem problem_;
    Fusion fusion_;
};

}  // namespace cubekit::tool
