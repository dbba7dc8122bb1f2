// The columns of a list of shapes, and the ways in which people write their cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cubekit::tool {

struct ShapeColumn {
    enum class Kind : uint8_t { Name, Extent, Shape, Count, Switch, Type, Word, Chip };

    const char* flag;  ///< Or M, N, K or "name".
    Kind kind;
    const char* headings;  ///< In lower case, with nothing but letters and digits, and between spaces.
};

/// Null if the heading names none.
const ShapeColumn* ColumnHeaded(const std::string& heading);

/// In lower case, with only its letters and digits.
std::string PlainWord(const std::string& text);

/// The value as its flag takes it: empty for a switch that is on, and none for a flag that the cell turns off.
/// `separator` is the file's, which tells how it writes numbers. Throws InputError.
std::optional<std::string> ValueOfCell(const ShapeColumn& column, const std::string& cell, char separator);

}  // namespace cubekit::tool
