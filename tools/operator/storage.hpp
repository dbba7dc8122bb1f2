// How an array lies in GM: row-major or in NZ, with int4 packed two to a byte.
#pragma once

#include <cstdint>
#include <vector>

#include "cubekit_operator_folder.h"

namespace cubekit::folder {

bool CanStore(ge::DataType type, ge::Format format);
/// Throws OperatorError for a shape that the format cannot have.
testing::Extents StorageExtents(const testing::Extents& shape, ge::DataType type, ge::Format format);
uint64_t StorageBytes(const testing::Extents& shape, ge::DataType type, ge::Format format);

std::vector<uint8_t> ToStorage(const testing::Array& array, ge::Format format);
testing::Array FromStorage(const std::vector<uint8_t>& stored, const testing::Extents& shape, ge::DataType type,
                           ge::Format format);

}  // namespace cubekit::folder
