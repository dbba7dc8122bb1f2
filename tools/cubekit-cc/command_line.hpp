// A compiler's command line, sorted by the step that each flag belongs to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/cubekit-cc/process.hpp"

namespace cubekit::cc {

/// Whether the device compiler would insert automatic synchronisation. The values are those of CUBEKIT_AUTO_SYNC.
enum class AutoSync : uint8_t {
    Off = 0,
    On = 1,
    NotAskedFor = 2,  ///< The source is built as CCE, which has none without the flag. What it would mend is a warning.
};

struct CommandLine {
    enum class Goal { Help, Version, LaunchHeaders, Preprocess, CheckSyntax, Assemble, Compile, Link };

    /// A file or a linker flag. Their order matters to the linker.
    struct Input {
        std::string text;
        bool isSource;
        AutoSync autoSync = AutoSync::On;
    };

    /// Whether a flag defines the macro.
    bool Defines(const std::string& macro) const;

    Goal goal = Goal::Link;
    uint32_t npuArch = 2201;
    bool hasLaunchers = false;
    bool linksDeviceCode = false;  ///< -dc
    bool forcesTwoPasses = false;
    bool isForHost = false;  ///< Plain C++ with the emulator's headers.
    bool prefersClang = false;
    bool checksDeviceRules = false;
    bool instruments = false;
    bool hidesWarnings = false;    ///< -w
    bool failsOnWarnings = false;  ///< -Werror
    bool hasDebugInfo = false;
    bool hasCoverage = false;
    bool isVerbose = false;
    std::string output;
    std::string tilingKey;  ///< As a literal, or empty.
    Words tilingHeaders;
    std::optional<Words> exports;  ///< Set by --export-kernels. It holds the instances that --export names.
    std::vector<Input> inputs;
    Words preprocessorFlags;
    Words commonFlags;
    Words warnings;  ///< About the flags themselves.
};

/// Throws std::invalid_argument, naming the cause.
CommandLine Parse(const Words& arguments);

}  // namespace cubekit::cc
