// The two ways in which the tool launches a kernel: for its values, and for its modelled time.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cubekit/emu/control/profile.hpp"
#include "cubekit/host/device.hpp"
#include "cubekit/testing/emulation.hpp"
#include "tools/cubekit/matrix_file.hpp"
#include "tools/cubekit/options.hpp"
#include "tools/cubekit/staged_files.hpp"
#include "tools/cubekit/verdict.hpp"

namespace cubekit::tool {

using detail::emu::Profile;

/// Runs a kernel to its end.
using Launcher = std::function<Status(const Device&)>;

struct Modelled {
    Profile profile;
    double hostSeconds;  ///< Of the launch, which computes nothing.
};

struct Outcome {
    bool ok = false;
    double hostSeconds = 0;
    std::vector<testing::Finding> findings{};
    std::optional<Verdict> verdict{};  ///< Empty if the result was not compared.
    std::optional<Modelled> modelled{};
};

/// Prints the findings too. `operations` are the multiply-adds at which the progress bar is full.
Outcome ComputeAndVerify(const Launcher& launch, const std::function<Verdict()>& verify, double operations,
                         const Options& options, const testing::Settings& settings);

/// The environment's settings, with the flags in place of their variables. L2 is warm unless one of them says
/// otherwise. Throws std::invalid_argument on a bad variable.
testing::Settings SettingsWith(const ModelFlags& flags);

/// Empty if the launch has too many instructions. Several threads may call it at once.
std::optional<Modelled> ModelLaunch(const Launcher& launch, const Options& options, const testing::Settings& settings);

InputError TooManyInstructions();

/// The files of --out and --trace. Members throw InputError.
class ResultFiles {
public:
    /// Checks that they can be written, and touches nothing.
    explicit ResultFiles(const Options& options);

    /// Writes them only if the outcome is good.
    void Write(const Outcome& outcome, DataType type, const std::vector<int64_t>& shape, const uint8_t* result) const;

private:
    std::optional<OutputFile> out_;
    std::optional<OutputFile> trace_;
    std::string traceName_;
};

}  // namespace cubekit::tool
