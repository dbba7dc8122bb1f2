// The rules for make that several runs of the preprocessor write to one file.
#pragma once

#include <string>

#include "tools/cubekit-cc/process.hpp"

namespace cubekit::cc {

/// The files that the first rule names after its colon.
Words PrerequisitesIn(const std::string& rules);

/// Each run may include other files, and CMake reads only one rule for a target.
class DependencyRules {
public:
    /// It does nothing unless the flags hold -MF.
    explicit DependencyRules(const Words& flags);

    /// Adds what the last run wrote, and writes all as one rule.
    void Gather();

private:
    std::string file_;
    std::string rule_;
    std::string phonyRules_;  ///< Those of -MP.
};

}  // namespace cubekit::cc
