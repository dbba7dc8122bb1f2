// Turns preprocessed Ascend C into C++.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cubekit-cc/editor.hpp"
#include "tools/cubekit-cc/kernel_signature.hpp"

namespace cubekit::cc {

/// A source is compiled once for all, or else once for the host and once for each kind of core. The pass for the
/// device rules makes no code: it leaves kernels as they are, and turns the attributes into marks for the plugin.
enum class Pass : uint8_t { Only, Host, Cube, Vector, Rules };

struct RewriteOptions {
    uint32_t npuArch = 2201;
    Pass pass = Pass::Only;
    std::optional<LauncherOptions> launchers{};  ///< Defines what ACLRT_LAUNCH_KERNEL calls.
    std::string onlyKey{};  ///< The spelling of the tiling key, if the code of all others is to be left out.
    /// If set, the kernels are listed for a program that loads them, with these instances of templates.
    std::optional<std::vector<std::string>> exports{};
};

struct Rewritten {
    std::string text;
    std::vector<KernelSignature> kernels;
};

/// Rewrites each <<<>>> as a call, removes the device compiler's attributes, and starts each __global__ function with a
/// statement that tells a launch its type. No line is added or removed, so diagnostics and debuggers see the user's
/// own. Throws SyntaxError.
Rewritten Rewrite(std::string_view source, const RewriteOptions& options);

}  // namespace cubekit::cc
