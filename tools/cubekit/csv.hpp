// Cuts text into rows of cells, as spreadsheets write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cubekit::tool {

struct CsvRow {
    uint32_t line;                   ///< Where it starts.
    std::vector<std::string> cells;  ///< Without their quotes and outer spaces, and without the empty ones at the end.
    bool lacksQuote = false;         ///< Its last cell has taken the rest of the text.
};

/// Leaves out empty rows, and lines that start with '#'. A separator of ' ' stands for any run of spaces and tabs.
std::vector<CsvRow> SplitCsv(std::string_view text, char separator);

}  // namespace cubekit::tool
