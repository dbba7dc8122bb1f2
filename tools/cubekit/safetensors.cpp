#include "tools/cubekit/safetensors.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {
namespace {

constexpr uint64_t kLengthBytes = 8;

std::string QuotedName(const std::string& name) {
    constexpr size_t kMostShown = 200;
    return nlohmann::json(name.substr(0, kMostShown)).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Leaves the file at the start of its data.
nlohmann::json ReadTensorList(std::istream& file, uint64_t fileBytes) {
    constexpr uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.
    uint64_t length = 0;
    for (uint64_t i = 0; i < std::min(kLengthBytes, fileBytes); ++i) {
        length |= static_cast<uint64_t>(file.get()) << 8 * i;
    }
    if (fileBytes < kLengthBytes || length > std::min(fileBytes - kLengthBytes, kMaxHeaderBytes)) {
        throw InputError("it is truncated, or no safetensors file; if it came through Git, run `git lfs pull`");
    }
    std::string text(length, '\0');
    file.read(text.data(), static_cast<std::streamsize>(length));
    nlohmann::json tensors = nlohmann::json::parse(text, nullptr, false);
    if (!tensors.is_object()) {
        throw InputError("its header is no JSON object");
    }
    tensors.erase("__metadata__");
    return tensors;
}

/// Those that contain `part`, or else all.
std::string NamesIn(const nlohmann::json& tensors, const std::string& part) {
    constexpr size_t kMostListed = 8;
    std::vector<std::string> names;
    for (const auto& entry : tensors.items()) {
        if (entry.key().find(part) != std::string::npos) {
            names.push_back(QuotedName(entry.key()));
        }
    }
    if (names.empty()) {
        return part.empty() ? "none" : NamesIn(tensors, "");
    }
    const size_t further = names.size() - std::min(names.size(), kMostListed);
    names.resize(names.size() - further);
    return fmt::format("{}{}", fmt::join(names, ", "), further != 0 ? fmt::format(" and {} more", further) : "");
}

std::vector<int64_t> SizesIn(const nlohmann::json& tensor, const char* key) {
    constexpr size_t kMostSizes = 32;
    const auto list = tensor.find(key);
    const auto isSize = [](const nlohmann::json& item) {
        return item.is_number_unsigned() && item.get<uint64_t>() <= INT64_MAX;
    };
    if (list == tensor.end() || !list->is_array() || list->size() > kMostSizes ||
        !std::all_of(list->begin(), list->end(), isSize)) {
        throw InputError("the tensor's {} is no list of up to {} sizes", key, kMostSizes);
    }
    return list->get<std::vector<int64_t>>();
}

/// A tensor is accepted wherever a .npy file of the same elements would be.
NpyHeader HeaderOfTensor(const nlohmann::json& tensor, NpyTypes types) {
    static const std::map<std::string, const char*> kCodes{
        {"F64", "f8"},     {"F32", "f4"}, {"F16", "f2"}, {"BF16", "V2"}, {"F8_E4M3", "V1"}, {"F8_E5M2", "f1"},
        {"F8_E8M0", "V1"}, {"I64", "i8"}, {"I32", "i4"}, {"I16", "i2"},  {"I8", "i1"},      {"U64", "u8"},
        {"U32", "u4"},     {"U16", "u2"}, {"U8", "u1"},  {"BOOL", "b1"}, {"C64", "c8"}};
    const auto given = tensor.find("dtype");
    const std::string type = given != tensor.end() && given->is_string() ? given->get<std::string>() : "";
    if (kCodes.count(type) == 0) {
        throw InputError("the tensor has the dtype {}, which cubekit does not read", QuotedName(type));
    }
    std::istringstream asNpy(EncodeNpyHeader(kCodes.at(type), SizesIn(tensor, "shape")));
    NpyHeader header = ReadNpyHeader(asNpy, types);
    if (type == "F8_E4M3" && types == NpyTypes::WithSmallFloats) {
        header.type = DataType::E4M3;
    }
    return header;
}

}  // namespace

StoredTensor FindTensor(std::istream& file, uint64_t fileBytes, const std::optional<std::string>& name,
                        NpyTypes types) {
    const nlohmann::json tensors = ReadTensorList(file, fileBytes);
    const auto start = static_cast<uint64_t>(file.tellg());
    if (!name && tensors.size() != 1) {
        throw InputError("it holds {} tensors; name one, as in FILE.safetensors:NAME. They are {}", tensors.size(),
                         NamesIn(tensors, ""));
    }
    if (name && !tensors.contains(*name)) {
        throw InputError("it has no tensor of that name; it has {}", NamesIn(tensors, *name));
    }
    const nlohmann::json& tensor = name ? tensors.at(*name) : tensors.front();
    const std::vector<int64_t> ends = SizesIn(tensor, "data_offsets");
    if (ends.size() != 2 || ends[0] > ends[1]) {
        throw InputError("the tensor's data_offsets are not a start and an end");
    }
    if (static_cast<uint64_t>(ends[1]) > fileBytes - start) {
        throw InputError("it is truncated: the tensor ends at byte {} of the data, which have {}", ends[1],
                         fileBytes - start);
    }
    return {HeaderOfTensor(tensor, types), start + static_cast<uint64_t>(ends[0]),
            static_cast<uint64_t>(ends[1] - ends[0])};
}

}  // namespace cubekit::tool
