// From options and files to a problem, and to its operands in device memory.
#pragma once

#include <cstdint>
#include <optional>

#include "cubekit/arch/chip.hpp"
#include "cubekit/host/matrix.hpp"
#include "tools/cubekit/matrix_file.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

/// On the host backend, device memory is host memory. The tool fills and reads it in place, and keeps no second copy.
struct Operands {
    Matrix<uint8_t> a;
    Matrix<uint8_t> b;
    Matrix<uint8_t> c;
    Matrix<uint8_t> bias;
    Matrix<uint8_t> residual;
    Matrix<uint8_t> workspace;
};

/// Only addresses, which take no memory until they are touched. Of the operands, only B may have a matrix for each
/// group. Throws InputError.
Operands Reserve(const Problem& problem, const Fusion& fusion, const Chip& chip, uint64_t workspaceBytes,
                 bool willTouch = false);

/// Members throw InputError.
class Inputs {
public:
    /// Reads only the files' headers.
    explicit Inputs(const Options& options);

    const Problem& GetProblem() const { return problem_; }
    const Fusion& GetFusion() const { return fusion_; }

    /// C is filled with NaN, or -1, so that an element that is never written is found wrong.
    Operands Load(const Chip& chip, uint64_t workspaceBytes) const;

private:
    void SettleType(const Options& options);
    void SettleShape(const Options& options);
    void RequireFractals() const;
    void SettleBias(const Options& options);
    void SettleResidual(const Options& options);
    void LoadBias(uint8_t* bias) const;
    void LoadResidual(uint8_t* residual) const;

    std::optional<InputFile> a_;
    std::optional<InputFile> b_;
    std::optional<InputFile> bias_;
    std::optional<InputFile> residual_;
    DataType biasFileType_ = DataType::None;
    uint64_t seed_;
    Problem problem_;
    Fusion fusion_;
};

}  // namespace cubekit::tool
