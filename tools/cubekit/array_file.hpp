// An operator's tensors on disk. These throw InputError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cubekit_operator_folder.h"
#include "tools/cubekit/matrix_file.hpp"
#include "tools/cubekit/staged_files.hpp"

namespace cubekit::tool {

/// numpy's name, or a short one such as "bf16".
ge::DataType TypeNamed(const std::string& name);

/// The vendor's name without "FORMAT_", or "NZ".
ge::Format FormatNamed(const std::string& name);

/// With `type`, the file holds that type's bits: uint16 for bfloat16, or int8 for int4. Without it, opaque bytes have
/// the type DT_UNDEFINED, since the file does not say which type of one byte numpy saved.
testing::Array ReadArray(const std::string& flag, const std::string& path, std::optional<ge::DataType> type);
/// The type of an input that was read without one. Opaque bytes are the bits of the one among `allowed` that numpy
/// lacks, and so are those of a uint8 where that is not allowed.
ge::DataType TypeOfInput(const std::string& flag, const std::string& name, const testing::Array& array,
                         const std::vector<ge::DataType>& allowed);
/// An expected result of opaque bytes holds the bits of the result's type. So does one of uint8, for a small float.
testing::Array AsBitsOf(ge::DataType type, const std::string& flag, testing::Array expected);

/// As .npy, or raw under any other name.
void WriteArray(StagedFiles& staged, const OutputFile& file, const testing::Array& array);

}  // namespace cubekit::tool
