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

bool IsOpaque(const ElementType& row) { return row.npyCode == "V1"; }

/// Refuses a byte that is no element of a type with fewer than 8 bits. An int4 may have its sign in the upper bits.
void RequireElements(const std::string& label, const testing::Array& array, ge::DataType type) {
    const int bits = detail::op::RowOf(type).bits;
    const auto isStray = [&](uint8_t byte) { return byte >> bits != 0 && (type != ge::DT_INT4 || byte < 0xf8); };
    if (bits < 8 && std::any_of(array.bytes.begin(), array.bytes.end(), isStray)) {
        throw InputError("{}: it holds bytes that are no {}, which lies in the lowest {} of each", label,
                         folder::NameOf(type), bits == 1 ? "bit" : fmt::format("{} bits", bits));
    }
}

/// Such as "f16", "bf16", "i8" or "e4m3".
std::string BriefNameOf(const ElementType& row) {
    if (row.smallFloat) {
        return std::string(row.type == ge::DT_HIFLOAT8 ? "hif8" : row.name.substr(row.name.find('_') + 1, 4));
    }
    const size_t digits = row.name.find_first_of("0123456789");
    return fmt::format("{}{}", row.name.substr(0, row.type == ge::DT_BF16 ? 2 : 1),
                       row.name.substr(std::min(digits, row.name.size())));
}

}  // namespace

ge::DataType TypeNamed(const std::string& name) {
    std::vector<std::string_view> names;
    for (const ElementType& row : kElementTypes) {
        // ml_dtypes ends some names with letters for what the type lacks.
        const std::string full(row.name);
        if (name == full || name == BriefNameOf(row) ||
            (row.smallFloat && (name == full + "fn" || name == full + "fnu"))) {
            return row.type;
        }
        names.push_back(row.name);
    }
    throw InputError("'{}' is no type; the types are {}", name, fmt::join(names, ", "));
}

ge::Format FormatNamed(const std::string& name) {
    const ge::Format format = name == "NZ" ? ge::FORMAT_FRACTAL_NZ : ge::TypeUtils::SerialStringToFormat(name);
    if (format == ge::FORMAT_RESERVED) {
        throw InputError("--format takes a format such as ND, NZ or NCHW, not '{}'", name);
    }
    return format;
}

testing::Array ReadArray(const std::string& flag, const std::string& path, std::optional<ge::DataType> type) {
    const InputFile file(flag, path, NpyTypes::OfOperators);
    if (!file.Header()) {
        throw InputError("{}: it is no .npy or safetensors file, so it has no shape and no type", file.Label());
    }
    const NpyHeader& header = *file.Header();
    const ElementType& element = *std::find_if(std::begin(kElementTypes), std::end(kElementTypes),
                                               [&](const auto& row) { return row.npyCode == header.code; });
    testing::Array array{type.value_or(IsOpaque(element) ? ge::DT_UNDEFINED : element.type),
                         {header.shape.begin(), header.shape.end()},
                         std::vector<uint8_t>(file.DataBytes())};
    if (type && *type != element.type &&
        (folder::FindElementType(*type)->hostBytes != element.hostBytes || header.code[0] == 'f')) {
        throw InputError("{}: it holds {}, which is not the bits of {}", file.Label(),
                         IsOpaque(element) ? "opaque bytes" : element.name, folder::NameOf(*type));
    }
    file.ReadInto(array.bytes.data());
    if (array.type == ge::DT_INT4 && !IsOpaque(element) &&
        std::any_of(array.bytes.begin(), array.bytes.end(), [](uint8_t byte) { return byte > 7 && byte < 0xf8; })) {
        throw InputError("{}: int4 holds -8 to 7, and a value is outside that", file.Label());
    }
    if (type) {
        RequireElements(file.Label(), array, *type);
    }
    if (header.isFortranOrder) {
        array.bytes = InRowMajorOrder(array, element.hostBytes);
    }
    return array;
}

ge::DataType TypeOfInput(const std::string& flag, const std::string& name, const testing::Array& array,
                         const std::vector<ge::DataType>& allowed) {
    const bool isOpaque = array.type == ge::DT_UNDEFINED;
    const bool isBits = array.type == ge::DT_UINT8 || array.type == ge::DT_BOOL;
    if (!isOpaque && (!isBits || std::count(allowed.begin(), allowed.end(), array.type) != 0)) {
        return array.type;
    }
    std::vector<ge::DataType> fitting;
    std::vector<std::string_view> names;
    for (const ge::DataType type : allowed) {
        const ElementType& row = *folder::FindElementType(type);
        const bool holdsBits = type == ge::DT_UINT1 || (array.type == ge::DT_UINT8 && row.smallFloat);
        if (isOpaque ? IsOpaque(row) : holdsBits) {
            fitting.push_back(type);
            names.push_back(row.name);
        }
    }
    if (fitting.size() > 1) {
        throw InputError("{}: its bytes may be the bits of {}; say which, as in --dtype {}={}", flag,
                         fmt::join(names, " or "), name, names[0]);
    }
    if (fitting.empty() && isOpaque && !allowed.empty()) {
        throw InputError("{}: it holds opaque bytes, and on this chip {} takes no int4 and no small float", flag, name);
    }
    if (fitting.empty()) {
        return array.type;  // The run refuses it, and lists the names or the types that it takes.
    }
    RequireElements(flag, array, fitting[0]);
    return fitting[0];
}

testing::Array AsBitsOf(ge::DataType type, const std::string& flag, testing::Array expected) {
    const ElementType& row = *folder::FindElementType(type);
    if (expected.type == ge::DT_UNDEFINED) {
        expected.type = IsOpaque(row) || row.smallFloat ? type : ge::DT_INT4;
    } else if (expected.type == ge::DT_UINT8 && row.smallFloat) {
        expected.type = type;
    }
    RequireElements(flag, expected, expected.type);
    return expected;
}

void WriteArray(StagedFiles& staged, const OutputFile& file, const testing::Array& array) {
    staged.Write(file, file.IsNpy() ? EncodeNpyHeader(folder::FindElementType(array.type)->npyCode, array.shape) : "",
                 {reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()});
}

}  // namespace cubekit::tool
