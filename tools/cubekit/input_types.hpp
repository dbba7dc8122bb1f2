// The types of A and B, from the flags and the files.
#pragma once

#include <optional>

#include "tools/cubekit/matrix_file.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

struct InputTypes {
    DataType a;
    DataType b;
};

/// Throws InputError, also if the chip lacks them or they do not suit the MX flags.
InputTypes TypesOfInputs(const Options& options, const std::optional<InputFile>& a, const std::optional<InputFile>& b,
                         const Chip& chip);

}  // namespace cubekit::tool
