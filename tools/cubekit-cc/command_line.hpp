// A compiler's command line, sorted by the step that each flag belongs to.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/cubekit-cc/process.hpp"

namespace cubekit::cc {

struct CommandLine {
    enum class Goal { Help, Version, LaunchHeaders, Preprocess, CheckSyntax, Assemble, Compile, Link };

    /// A file or a linker flag. Their order matters to the linker.
    struct Input {
        std::string text;
        bool isSource;
    };

    Goal goal = Goal::Link;
    uint32_t npuArch = 2201;
    bool autoSync = true;
    bool hasLaunchers = false;
    bool linksDeviceCode = false;  ///< -dc
    bool forcesTwoPasses = false;
    bool isForHost = false;  ///< Plain C++ with the emulator's headers.
    bool prefersClang = false;
    bool hasDebugInfo = false;
    bool hasCoverage = false;
    bool isVerbose = false;
    std::string output;
    std::string tilingKey;  ///< As a literal, or empty.
    Words tilingHeaders;
    std::vector<Input> inputs;
    Words preprocessorFlags;
    Words commonFlags;
};

/// Throws std::invalid_argument, naming the cause.
CommandLine Parse(const Words& arguments);

}  // namespace cubekit::cc
