#include "tools/operator/tiling_fields.hpp"

#include <fmt/format.h>

#include <cstring>

#include "cubekit/emu/compute/float_bits.hpp"

namespace cubekit::folder {
namespace {

using detail::op::FieldKind;
using detail::op::FieldPath;

std::string NameOf(const FieldPath& path) {
    if (path.outer == nullptr) {
        return "";
    }
    const std::string outer = NameOf(*path.outer);
    return path.name == nullptr ? fmt::format("{}[{}]", outer, path.index)
                                : outer + (outer.empty() ? "" : ".") + path.name;
}

template <class T>
T Load(const void* address, size_t bytes = sizeof(T)) {
    T value{};
    std::memcpy(&value, address, std::min(bytes, sizeof value));
    return value;
}

std::string TextOf(const void* address, FieldKind kind, size_t bytes) {
    const size_t spare = 64 - 8 * std::min<size_t>(bytes, 8);
    switch (kind) {
        case FieldKind::Signed:
            return fmt::to_string(static_cast<int64_t>(Load<uint64_t>(address, bytes) << spare) >> spare);
        case FieldKind::Unsigned: return fmt::to_string(Load<uint64_t>(address, bytes));
        case FieldKind::Half: return fmt::to_string(detail::emu::HalfToFloat(Load<uint16_t>(address)));
        case FieldKind::Bfloat: return fmt::to_string(detail::emu::BfloatToFloat(Load<uint16_t>(address)));
        case FieldKind::Float: break;
    }
    return bytes == sizeof(float) ? fmt::to_string(Load<float>(address)) : fmt::to_string(Load<double>(address));
}

}  // namespace

void TilingFields::Add(const FieldPath& path, const void* address, FieldKind kind, size_t bytes, size_t count) {
    testing::TilingField field{NameOf(path), {}, count != 0};
    for (size_t i = 0; i < std::max<size_t>(count, 1); ++i) {
        field.values.push_back(TextOf(static_cast<const char*>(address) + i * bytes, kind, bytes));
    }
    fields_.emplace(address, field);
}

void TilingFields::Offer(size_t bytes, void (*listFields)(const void*, FieldList&)) {
    const std::lock_guard<std::mutex> lock(mutex_);
    structs_[bytes] = listFields;
}

std::vector<testing::TilingField> TilingFields::Of(const void* data, size_t bytes) {
    if (!structs_.empty()) {
        const auto fitting = structs_.upper_bound(bytes + sizeof(uint64_t));
        (fitting == structs_.begin() ? fitting : std::prev(fitting))->second(data, *this);
    }
    if (const FieldPath whole{nullptr, nullptr, 0}; fields_.empty() && bytes >= sizeof(uint32_t)) {
        Add({&whole, "words", 0}, data, FieldKind::Unsigned, sizeof(uint32_t), bytes / sizeof(uint32_t));
    }
    std::vector<testing::TilingField> fields;
    for (auto entry = fields_.lower_bound(data); entry != fields_.lower_bound(static_cast<const char*>(data) + bytes);
         ++entry) {
        fields.push_back(entry->second);
    }
    return fields;
}

}  // namespace cubekit::folder
