// A profile as JSON and as a table.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/profile.hpp"

namespace cubekit::detail::emu {

inline const char* RemedyOf(Loss loss) {
    switch (loss) {
        case Loss::NeedlessWait:
            return "it holds back work that does not depend on what it waits for; narrow or move it";
        case Loss::SingleBuffer: return "it waits for its one buffer to be free again; give it a second";
        case Loss::FewBuffers: return "it waits for a free buffer; one more would help, if it fits";
        case Loss::LateFlag: return "the other core's data are ready before this flag is set; set it sooner";
        case Loss::Unaligned: return "its rows in GM are not aligned; start them at multiples of 512 bytes";
        case Loss::ShortCopies: return "it moves few bytes at a time; copy more at once, in rows of 512 bytes or more";
        case Loss::BankConflict: return "its operands meet in a bank of UB; shift one of them, or change its stride";
        case Loss::ScalarAccess: return "it moves one element at a time; use a copy or a vector instruction";
        default: return "";
    }
}

/// Such as "DataCopy of A". The operand of a graph's node is already named "of Load".
inline std::string WorkOf(const LineProfile& line) {
    const char* link = line.operand.empty() ? "" : line.operand.rfind("of ", 0) == 0 ? " " : " of ";
    return line.instruction + link + line.operand;
}

/// The file's name without its folders, and the line.
inline std::string ShortPlaceOf(const LineProfile& line) {
    return fmt::format("{}:{}", line.file.substr(line.file.rfind('/') + 1), line.line);
}

inline std::string JsonOf(const LineProfile& line) {
    return fmt::format(
        R"({{"file":{},"line":{},"operand":{},"instruction":{},"pipe":"{}","core":"{}","count":{},"busy_us":{:.6g},)"
        R"("wait_us":{:.6g},"critical_us":{:.6g},"awaited":{},"loss":{},"gain_us":{:.6g}}})",
        JsonString(line.file), line.line, JsonString(line.operand), JsonString(line.instruction), line.pipe,
        line.isOnVectorCore ? "AIV" : "AIC", line.count, line.busyMicroseconds, line.waitMicroseconds,
        line.criticalMicroseconds, line.awaited ? std::to_string(*line.awaited) : "null",
        line.loss != Loss::None ? JsonString(NameOf(line.loss)) : "null", line.gainMicroseconds);
}

/// The members of an object, without its braces, and without the launch's place and chip.
inline std::string JsonMembers(const Profile& profile) {
    const auto members = [](const auto& names, const auto& values) {
        std::string text;
        for (size_t i = 0; i < std::size(names); ++i) {
            text += fmt::format("{}\"{}\":{}", i == 0 ? "" : ",", names[i], values[i]);
        }
        return text;
    };
    std::string lines;
    for (const LineProfile& line : profile.lines) {
        lines += (lines.empty() ? "" : ",") + JsonOf(line);
    }
    return fmt::format(R"("modelled_us":{},"launch_us":{},"pipes_us":{{{}}},"bytes":{{{}}},"cube_utilisation":{},)"
                       R"("bottleneck":"{}","l2":"{}","calibrated":{},"lines":[{}])",
                       profile.microseconds, profile.launchMicroseconds, members(kColumnNames, profile.pipes),
                       members(kLevelNames, profile.bytes), profile.cubeUtilisation, profile.BottleneckName(),
                       NameOf(profile.l2), profile.isCalibrated, lines);
}

/// The first lines of a profile, and then a sentence for each loss among them. Empty if it has no lines.
inline std::string LineTable(const Profile& profile, size_t mostLines) {
    const size_t count = std::min(mostLines, profile.lines.size());
    size_t placeWidth = 4;
    size_t workWidth = 11;
    for (size_t i = 0; i < count; ++i) {
        placeWidth = std::max(placeWidth, ShortPlaceOf(profile.lines[i]).size());
        workWidth = std::max(workWidth, WorkOf(profile.lines[i]).size());
    }
    const auto time = [](double microseconds) {
        return microseconds < 0.005 ? "-" : fmt::format("{:.2f}", microseconds);
    };
    std::string table;
    const auto add = [&](const std::string& place, const std::string& work, const std::string& pipe,
                         std::initializer_list<std::string> times, const std::string& awaited) {
        table += fmt::format("{:{}}  {:{}}  {:8}", place, placeWidth, work, workWidth, pipe);
        for (const std::string& each : times) {
            table += fmt::format(" {:>9}", each);
        }
        table += (awaited.empty() ? "" : "  ") + awaited + '\n';
    };
    add("line", "instruction", "pipe", {"gain", "critical", "busy", "waits"}, "mostly for");
    std::string losses;
    for (size_t i = 0; i < count; ++i) {
        const LineProfile& line = profile.lines[i];
        const LineProfile* awaited = line.awaited ? &profile.lines[*line.awaited] : nullptr;
        add(ShortPlaceOf(line), WorkOf(line), (line.isOnVectorCore ? "AIV " : "AIC ") + line.pipe,
            {time(line.gainMicroseconds), time(line.criticalMicroseconds), time(line.busyMicroseconds),
             time(line.waitMicroseconds)},
            awaited != nullptr ? WorkOf(*awaited) + " at " + ShortPlaceOf(*awaited) : "");
        if (line.loss != Loss::None) {
            losses += fmt::format("{}:{}: {} could gain {:.2f} us: {} [{}]\n", line.file, line.line, WorkOf(line),
                                  line.gainMicroseconds, RemedyOf(line.loss), NameOf(line.loss));
        }
    }
    return count == 0 ? "" : table + losses;
}

}  // namespace cubekit::detail::emu

namespace cubekit::testing {

/// One JSON object. It leaves out the slices and the critical path's steps.
inline std::string ToJson(const Profile& profile) {
    return fmt::format(R"({{"file":{},"line":{},"soc":"{}",{}}})", detail::emu::JsonString(profile.file), profile.line,
                       profile.chip != nullptr ? profile.chip->name : "", detail::emu::JsonMembers(profile));
}

/// The launch's time, and a table of its first lines, in microseconds.
inline std::string ToString(const Profile& profile, size_t mostLines = 12) {
    return fmt::format(
        "{}:{}: {:.2f} us, modelled, with {:.1f} us for the launch; L2 is {}; the busiest pipe is {}\n{}", profile.file,
        profile.line, profile.microseconds, profile.launchMicroseconds, NameOf(profile.l2), profile.BottleneckName(),
        detail::emu::LineTable(profile, mostLines));
}

}  // namespace cubekit::testing
