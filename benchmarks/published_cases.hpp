// The rows of a table of published timings, each with a recording of our own kernel at that row's tiling.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "cubekit/emu/timing/l2_cache.hpp"

namespace cubekit::calibration {

struct Row {
    const std::string& Text(const char* column) const { return cells.at(column); }
    double Number(const char* column) const { return Text(column).empty() ? 0 : std::stod(Text(column)); }
    uint32_t operator[](const char* column) const { return static_cast<uint32_t>(Number(column)); }

    std::map<std::string, std::string> cells;
};

/// Microseconds: the total, and then how long each pipe was busy.
inline constexpr const char* kTimeNames[] = {"total", "mac", "mte1", "mte2", "fixpipe", "vector"};
using Times = std::array<double, std::size(kTimeNames)>;

struct Case {
    std::string id;
    std::string study;
    bool isMatmul;
    bool includesLaunch;
    Times published;  ///< 0 for what is not.
    detail::emu::Recording recording;
    detail::emu::Localities localities;  ///< With a warm L2, the tool's default.
    double repeats = 1;                  ///< The published work is so many times the recorded.
};

// These throw std::runtime_error if the file cannot be read, or a row cannot be run.

std::vector<Row> ReadRows(const std::string& path);
Case CaseOfA2(const Row& row);
Case CaseOf950(const Row& row);

}  // namespace cubekit::calibration
