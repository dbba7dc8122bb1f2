// The file of `tune --shapes`: a row for each product, whose columns stand for flags.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

struct ShapeRow {
    uint32_t line;
    std::string name;
    /// They take the place of the command's. A switch has an empty value, and one with no value is taken away.
    std::map<std::string, std::optional<std::string>> flags;
};

struct ShapeList {
    std::vector<ShapeRow> rows;
    std::vector<std::string> notes;  ///< What was passed over or assumed.
};

/// The options of the command with a row's flags. It throws if they are wrong.
using RowParser = std::function<Options(const ShapeRow&)>;

/// Throws InputError.
ShapeList ReadShapeList(const std::string& path);

}  // namespace cubekit::tool
