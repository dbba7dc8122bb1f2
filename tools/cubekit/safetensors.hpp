// The header of the safetensors format, in which models' weights are published.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>

#include "tools/cubekit/npy.hpp"

namespace cubekit::tool {

struct StoredTensor {
    NpyHeader header;  ///< As numpy would describe it.
    uint64_t offset;   ///< Of its data, from the start of the file.
    uint64_t bytes;
};

/// The tensor of that name, or the file's only one. Throws InputError.
StoredTensor FindTensor(std::istream& file, uint64_t fileBytes, const std::optional<std::string>& name, NpyTypes types);

}  // namespace cubekit::tool
