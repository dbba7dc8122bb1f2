// Reads the calls of a CMakeLists.txt without running it, since it needs the vendor's whole build around it.
#pragma once

#include <string>
#include <vector>

#include "tools/cubekit-cc/process.hpp"

namespace cubekit::folder {

struct CMakeCall {
    std::string command;  ///< In lower case.
    cc::Words arguments;  ///< With the file's own variables expanded. Any other stays as ${NAME}.
    bool isReached;
    /// A condition that decided `isReached`, and that the file alone cannot settle; empty if there is none. Such a
    /// variable counts as unset, and any condition but a lone variable or its negation as false.
    std::string guessed;
};

std::vector<CMakeCall> CMakeCallsIn(const std::string& text);

}  // namespace cubekit::folder
