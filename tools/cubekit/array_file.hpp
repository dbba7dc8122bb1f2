// An operator's tensors on disk. These throw InputError.
#pragma once

#include <optional>
#include <string>

#include "cubekit_operator_folder.h"
#include "tools/cubekit/matrix_file.hpp"

namespace cubekit::tool {

/// numpy's name, or a short one such as "bf16".
ge::DataType TypeNamed(const std::string& name);

/// With `type`, the file holds that type's bits: uint16 for bfloat16, or int8 for int4.
testing::Array ReadArray(const std::string& flag, const std::string& path, std::optional<ge::DataType> type);
/// As .npy, or raw under any other name.
void WriteArray(StagedFiles& staged, const OutputFile& file, const testing::Array& array);

}  // namespace cubekit::tool
