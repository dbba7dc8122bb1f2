// The architectures that cubekit-cc builds for, as the device compiler names them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace cubekit::cc {

struct Target {
    std::string Name() const { return "dav-" + std::to_string(npuArch); }
    std::string Core() const { return std::to_string(core); }

    uint32_t npuArch;
    uint32_t core;   ///< The value of __CCE_AICORE__.
    bool hasHalves;  ///< The device compiler makes a pass for the cube cores, and one for the vector cores.
    std::vector<std::string> coreNames;  ///< What --cce-aicore-arch takes.
    std::vector<std::string> macros;     ///< Those of every pass, beside the two numbers.
};

/// The first is the default.
inline const std::vector<Target>& Targets() {
    static const std::vector<Target> kTargets{
        {2201, 220, true, {"dav-c220", "dav-c220-cube", "dav-c220-vec"}, {}},
        {2002, 200, false, {"dav-m200", "dav-m200-vec"}, {}},
        {3510, 310, true, {"dav-c310", "dav-c310-cube", "dav-c310-vec"}, {"-D__DAV_C310__"}}};
    return kTargets;
}

/// `npuArch` is one of theirs.
inline const Target& TargetOf(uint32_t npuArch) {
    return *std::find_if(Targets().begin(), Targets().end(),
                         [&](const Target& each) { return each.npuArch == npuArch; });
}

}  // namespace cubekit::cc
