// `cubekit op`: builds and runs an operator's folder.
#pragma once

#include <string>
#include <vector>

#include "cubekit_operator_folder.h"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

/// The lists hold NAME=VALUE, as given.
struct OpOptions {
    std::string folder;
    std::string name;
    std::vector<std::string> inputs;
    std::vector<std::string> attributes;
    std::vector<std::string> outputs;
    std::vector<std::string> outputShapes;
    std::vector<std::string> expected;
    std::vector<std::string> types;
    std::vector<std::string> formats;
    std::vector<std::string> includes;
    std::vector<std::string> defines;
    testing::Tolerance tolerance;
    std::string soc;
    std::string opbase;
    std::string check;
    std::string autoSync;
    std::string instrument;
    std::string trace;
    ModelFlags model;
    bool isProfiled = false;
    bool isDeterministic = false;
    bool onlyBuilds = false;
    bool json = false;
};

/// Throws InputError or OperatorError.
ExitStatus RunOperator(const OpOptions& options);

}  // namespace cubekit::tool
