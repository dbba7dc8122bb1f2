// Element types and formats as text.
#pragma once

#include <cstdint>
#include <string>

#include "cubekit/ascendc/graph/ascend_string.h"
#include "cubekit/ascendc/graph/types.h"

namespace ge {

class TypeUtils {
public:
    static std::string DataTypeToSerialString(DataType type) {
        return type == DT_BF16 ? "DT_BFLOAT16" : cubekit::detail::op::RowOf(type).name;
    }

    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }

    static DataType SerialStringToDataType(const std::string& text) {
        for (const cubekit::detail::op::TypeRow& row : cubekit::detail::op::kTypes) {
            if (text == row.name || text == DataTypeToSerialString(row.type)) {
                return row.type;
            }
        }
        return DT_UNDEFINED;
    }

    static Format SerialStringToFormat(const std::string& text) {
        for (int32_t format = 0; format < FORMAT_END; ++format) {
            if (text == GetFormatName(static_cast<Format>(format))) {
                return static_cast<Format>(format);
            }
        }
        return FORMAT_RESERVED;
    }

    static Format DataFormatToFormat(const std::string& text) { return SerialStringToFormat(text); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
    static DataType AscendStringToDataType(const AscendString& text) {
        return SerialStringToDataType(text.GetString());
    }
    static Format AscendStringToFormat(const AscendString& text) { return SerialStringToFormat(text.GetString()); }

    /// Gives what GetSizeByDataType does. False for a type with no size.
    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        const int size = GetSizeByDataType(type);
        if (size > 0) {
            length = static_cast<uint32_t>(size);
        }
        return size > 0;
    }
};

}  // namespace ge
