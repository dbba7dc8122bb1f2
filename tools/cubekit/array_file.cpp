#include "tools/cubekit/array_file.hpp"

#include <algorithm>
#include <cstring>

#include "tools/cubekit/options.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::tool {
namespace {

using folder::ElementType;
using folder::kElementTypes;

std::vector<uint8_t> InRowMajorOrder(const testing::Array& columnMajor, size_t size) {
    std::vector<uint8_t> bytes(columnMajor.bytes.size());
    for (size_t to = 0; to < bytes.size() / size; ++to) {
        size_t rest = to;
        size_t from = 0;
        for (auto extent = columnMajor.shape.rbegin(); extent != columnMajor.shape.rend(); ++extent) {
            from = from * static_cast<size_t>(*extent) + rest % static_cast<size_t>(*extent);
            rest /= static_cast<size_t>(*extent);
        }
        std::memcpy(&bytes[to * size], &columnMajor.bytes[from * size], size);
    }
    return bytes;
}

}  // namespace

ge::DataType TypeNamed(const std::string& name) {
    std::vector<std::string_view> names;
    for (const ElementType& row : kElementTypes) {
        const size_t digits = row.name.find_first_of("0123456789");
        const std::string brief = fmt::format("{}{}", row.name.substr(0, row.type == ge::DT_BF16 ? 2 : 1),
                                              row.name.substr(std::min(digits, row.name.size())));
        if (name == row.name || name == brief) {
            return row.type;
        }
        names.push_back(row.name);
    }
    throw InputError("'{}' is no type; the types are {}", name, fmt::join(names, ", "));
}

testing::Array ReadArray(const std::string& flag, const std::string& path, std::optional<ge::DataType> type) {
    const InputFile file(flag, path, NpyTypes::OfOperators);
    if (!file.Header()) {
        throw InputError("{}: it is no .npy file, so it has no shape and no type", file.Label());
    }
    const NpyHeader& header = *file.Header();
    const ElementType& element = *std::find_if(std::begin(kElementTypes), std::end(kElementTypes),
                                               [&](const auto& row) { return row.npyCode == header.code; });
    testing::Array array{type.value_or(element.type),
                         {header.shape.begin(), header.shape.end()},
                         std::vector<uint8_t>(file.DataBytes())};
    if (array.type != element.type &&
        (folder::FindElementType(array.type)->hostBytes != element.hostBytes || header.code[0] == 'f')) {
        throw InputError("{}: it holds {}, which is not the bits of {}", file.Label(), element.name,
                         folder::NameOf(array.type));
    }
    file.ReadInto(array.bytes.data());
    if (array.type == ge::DT_INT4 && element.type != ge::DT_INT4 &&
        std::any_of(array.bytes.begin(), array.bytes.end(), [](uint8_t byte) { return byte > 7 && byte < 0xf8; })) {
        throw InputError("{}: int4 holds -8 to 7, and a value is outside that", file.Label());
    }
    if (element.type == ge::DT_INT4 && !type &&
        std::any_of(array.bytes.begin(), array.bytes.end(), [](uint8_t byte) { return byte > 15 && byte < 0xf8; })) {
        throw InputError("{}: it holds opaque bytes that are no int4; these chips have no 8-bit floats", file.Label());
    }
    if (header.isFortranOrder) {
        array.bytes = InRowMajorOrder(array, element.hostBytes);
    }
    return array;
}

void WriteArray(StagedFiles& staged, const OutputFile& file, const testing::Array& array) {
    staged.Write(file, file.IsNpy() ? EncodeNpyHeader(folder::FindElementType(array.type)->npyCode, array.shape) : "",
                 {reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()});
}

}  // namespace cubekit::tool
