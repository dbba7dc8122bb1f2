// The outcome of timing a launch.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// The pipes as the vendor's profiler names them.
enum class Column : uint8_t { Mac, Mte1, Mte2, Fixpipe, Scalar, Vector, AivMte2, AivMte3 };
inline constexpr const char* kColumnNames[] = {"mac",    "mte1",   "mte2",     "fixpipe",
                                               "scalar", "vector", "aiv_mte2", "aiv_mte3"};

enum class Level : uint8_t { Hbm, L2Read, L2Write, L0A, L0B };
inline constexpr const char* kLevelNames[] = {"hbm", "l2_read", "l2_write", "l0a", "l0b"};

/// A stretch in which a pipe is busy. Times are in microseconds.
struct Slice {
    CoreIdentity core;
    Pipe pipe;
    const char* name;
    Site site;
    double start;
    double end;
};

struct Profile {
    double PipeMicroseconds(Column column) const { return pipes[static_cast<int>(column)]; }
    uint64_t Bytes(Level level) const { return bytes[static_cast<int>(level)]; }

    Column Bottleneck() const {
        return static_cast<Column>(std::max_element(std::begin(pipes), std::end(pipes)) - std::begin(pipes));
    }

    const char* BottleneckName() const {
        return PipeMicroseconds(Bottleneck()) != 0 ? kColumnNames[static_cast<int>(Bottleneck())] : "none";
    }

    double microseconds = 0;
    double launchMicroseconds = 0;               ///< The part of that in which no core runs.
    double pipes[std::size(kColumnNames)] = {};  ///< Means over the cores that have the pipe.
    uint64_t bytes[std::size(kLevelNames)] = {};
    double cubeUtilisation = 0;  ///< Of all the chip's cube units, padding included.
    bool isWarm = true;
    bool isCalibrated = true;
    std::vector<Slice> slices;
    double tracedMicroseconds = 0;  ///< The slices are complete up to here.
};

/// The members of an object, without its braces.
inline std::string JsonMembers(const Profile& profile) {
    const auto members = [](const auto& names, const auto& values) {
        std::string text;
        for (size_t i = 0; i < std::size(names); ++i) {
            text += fmt::format("{}\"{}\":{}", i == 0 ? "" : ",", names[i], values[i]);
        }
        return text;
    };
    return fmt::format(
        R"("modelled_us":{},"pipes_us":{{{}}},"bytes":{{{}}},"cube_utilisation":{},"bottleneck":"{}","l2":"{}","calibrated":{})",
        profile.microseconds, members(kColumnNames, profile.pipes), members(kLevelNames, profile.bytes),
        profile.cubeUtilisation, profile.BottleneckName(), profile.isWarm ? "warm" : "cold", profile.isCalibrated);
}

}  // namespace cubekit::detail::emu
