// The header of numpy's .npy format, versions 1 to 3.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "cubekit/base/data_type.hpp"

namespace cubekit::tool {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
    DataType type = DataType::None;
    bool isBigEndian = false;
    bool isFortranOrder = false;
    std::vector<uint64_t> shape;
    std::string code{};  ///< numpy's, such as "f4": a kind, and the bytes of an element.
};

/// A, B and their MX scales may also hold small floats, and an operator's tensors have still more types. The header's
/// `type` is None for the latter, and for the opaque bytes as which numpy saves most small floats.
enum class NpyTypes : uint8_t { OfProducts, WithSmallFloats, OfOperators };

/// For a message: such as "f16", or "opaque bytes".
std::string ElementsOf(const NpyHeader& header);

/// Reads from the magic string up to the data. Throws InputError.
NpyHeader ReadNpyHeader(std::istream& file, NpyTypes types = NpyTypes::OfProducts);

/// Of a type that products have.
std::string_view NpyCodeOf(DataType type);

/// The bytes that go before a little-endian array in C order.
std::string EncodeNpyHeader(std::string_view code, const std::vector<int64_t>& shape);

}  // namespace cubekit::tool
