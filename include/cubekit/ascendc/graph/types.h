// The operator framework's statuses, element types and formats.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cubekit/ascendc/graph/c_types.h"

// The vendor's marks on declarations.
#define VAR_UNUSED __attribute__((unused))
#define GE_FUNC_HOST_VISIBILITY
#define GE_FUNC_DEV_VISIBILITY
#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY

using UINT32 = uint32_t;

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xffffffff;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;

using Status = uint32_t;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xffffffff;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE{UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK{UNKNOWN_DIM_NUM};

#define CUBEKIT_ROW(name, number, bits) DT_##name = (number),
enum DataType { CUBEKIT_GE_TYPES(CUBEKIT_ROW) };
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(name) FORMAT_##name,
enum Format : int32_t { CUBEKIT_GE_FORMATS(CUBEKIT_ROW) FORMAT_MAX = 0xff };
#undef CUBEKIT_ROW

}  // namespace ge

namespace cubekit::detail::op {

struct TypeRow {
    ge::DataType type;
    const char* name;
    int bits;
};

#define CUBEKIT_ROW(name, number, bits) {ge::DT_##name, "DT_" #name, bits},
inline constexpr TypeRow kTypes[] = {CUBEKIT_GE_TYPES(CUBEKIT_ROW)};
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(name) #name,
inline constexpr const char* kFormatNames[] = {CUBEKIT_GE_FORMATS(CUBEKIT_ROW)};
#undef CUBEKIT_ROW

constexpr TypeRow RowOf(ge::DataType type) {
    for (const TypeRow& row : kTypes) {
        if (row.type == type) {
            return row;
        }
    }
    return {ge::DT_UNDEFINED, "DT_UNDEFINED", 0};
}

}  // namespace cubekit::detail::op

namespace ge {

constexpr int32_t kDataTypeSizeBitOffset = 1000;

/// In bytes. A type that is narrower than a byte gives its bits plus kDataTypeSizeBitOffset, and one with no size -1.
constexpr int GetSizeByDataType(DataType type) {
    const int bits = cubekit::detail::op::RowOf(type).bits;
    if (bits == 0) {
        return -1;
    }
    return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

/// -1 for a negative count, or a type with no size.
constexpr int64_t GetSizeInBytes(int64_t count, DataType type) {
    const int bits = cubekit::detail::op::RowOf(type).bits;
    return count < 0 || bits == 0 ? -1 : (count * bits + 7) / 8;
}

// A format's word holds the primary format in bits 0 to 7, a sub-format in 8 to 23, and a code of C0 in 24 to 27.
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
constexpr int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }
constexpr int32_t GetC0Format(int32_t format) { return format >> 24 & 0xf; }
constexpr bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }
constexpr bool HasC0Format(int32_t format) { return GetC0Format(format) != 0; }
constexpr int64_t GetC0Value(int32_t format) {
    return HasC0Format(format) ? int64_t{1} << (GetC0Format(format) - 1) : -1;
}
constexpr int32_t GetFormatFromSub(int32_t primary, int32_t sub) {
    return GetPrimaryFormat(primary) | (sub & 0xffff) << 8;
}
constexpr int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xffffff) | (c0 & 0xf) << 24; }

constexpr const char* GetFormatName(Format format) {
    const int32_t primary = GetPrimaryFormat(format);
    return primary < FORMAT_END ? cubekit::detail::op::kFormatNames[primary] : "UNKNOWN";
}

}  // namespace ge
