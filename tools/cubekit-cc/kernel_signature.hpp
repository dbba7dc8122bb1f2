// A kernel's name and parameters, and the C++ that is written from them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cubekit::cc {

/// How a launcher takes a parameter.
struct Passing {
    enum class Kind : uint8_t { Scalar, Pointer, Struct };

    Kind kind = Kind::Scalar;
    std::string type;  ///< In words that any file knows.
};

struct Parameter {
    std::string type;
    std::string name;
    Passing passing;
    bool isPack = false;
};

struct KernelSignature {
    std::string name;
    std::vector<Parameter> parameters;
    bool isTemplate = false;
};

/// Which parameters a launcher treats as the vendor's does under HAVE_WORKSPACE and HAVE_TILING.
struct LauncherOptions {
    bool hasWorkspace = false;
    bool hasTiling = false;
};

/// "a, b, rest..."
std::string ArgumentsOf(const KernelSignature& kernel);
/// The host's whole body of a kernel that has halves, after its answer to a query.
std::string CallOfHalves(const KernelSignature& kernel);

// What ACLRT_LAUNCH_KERNEL(name) calls. It takes a struct by its address.
std::string LauncherHeader(const KernelSignature& kernel);
std::string LauncherDefinition(const KernelSignature& kernel, uint32_t npuArch, LauncherOptions options);

}  // namespace cubekit::cc
