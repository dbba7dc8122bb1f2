// The rows of a table of published timings, each with a recording of a kernel that does that row's work in its way.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "cubekit/emu/timing/l2_cache.hpp"

namespace cubekit::calibration {

struct Row {
    /// Empty if the table has no such column.
    std::string Text(const char* column) const { return cells.count(column) != 0 ? cells.at(column) : ""; }
    double Number(const char* column) const { return Text(column).empty() ? 0 : std::stod(Text(column)); }
    uint32_t operator[](const char* column) const { return static_cast<uint32_t>(Number(column)); }

    std::map<std::string, std::string> cells;
};

/// Microseconds: the total, and then how long each pipe was busy.
inline constexpr const char* kTimeNames[] = {"total", "mac", "mte1", "mte2", "fixpipe", "vector"};
using Times = std::array<double, std::size(kTimeNames)>;

enum class Kind : uint8_t {
    Tiled,    ///< A product whose tiling is published.
    Stream,   ///< Copies and vector work whose tiling is published.
    Library,  ///< A product of the vendor's library. Our automatic choice stands in for its unknown kernel.
    Other,    ///< Attention or a weight-only product, for which our own kernel of another design stands in.
};

struct Case {
    /// Only rows whose kernel is known say anything about the chip.
    bool IsFitted() const { return kind == Kind::Tiled || kind == Kind::Stream; }

    std::string id;
    std::string study;
    std::string publisher;  ///< Studies that may share a board, or a way of timing, have the same.
    std::string problem;    ///< The same for rows that do the same work on the same chip.
    Kind kind = Kind::Tiled;
    bool includesLaunch = true;
    bool hasUnknownClock = false;  ///< It was timed so soon after idling that the chip may not have reached its clock.
    Times published{};             ///< 0 for what is not.
    detail::emu::Recording recording;
    detail::emu::Localities localities;
    Times scale{};  ///< What each of the recording's times is multiplied by, where it is only a part of the work.
};

// These throw std::runtime_error if the file cannot be read, or a row cannot be run.

std::vector<Row> ReadRows(const std::string& path);

/// `launch` makes one launch that does the row's work, or a `sample`-th of it.
Case CaseOf(const Row& row, void (*launch)(const Row&));

void LaunchOnA2(const Row& row);
void LaunchOn950(const Row& row);

}  // namespace cubekit::calibration
