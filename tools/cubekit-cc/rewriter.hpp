// Turns preprocessed Ascend C into C++.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cubekit::cc {

/// Its message starts with "file:line: error:".
class SyntaxError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Rewrites each <<<>>> as a call, and starts each __global__ function with a statement that tells a launch its type.
/// No line is added or removed, so diagnostics and debuggers see the user's own.
std::string Rewrite(std::string_view source, uint32_t npuArch);

}  // namespace cubekit::cc
