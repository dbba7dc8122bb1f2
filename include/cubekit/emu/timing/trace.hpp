// Timelines: Chrome's trace format, which Perfetto opens, and SVG.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/isa/topology.hpp"
#include "cubekit/emu/timing/profile.hpp"

namespace cubekit::detail::emu {

inline constexpr size_t kMaxTraceSlices = 200000;

inline std::string TrackName(const CoreIdentity& core) {
    return fmt::format("{} {}", core.kind == CoreKind::Vector ? "AIV" : "AIC", core.Index());
}

inline std::string Caption(const Profile& profile) {
    const bool isCut = profile.tracedMicroseconds + profile.launchMicroseconds < profile.microseconds * (1 - 1e-9);
    return fmt::format("{:.4g} us, modelled, with {:.3g} us for the launch{}", profile.microseconds,
                       profile.launchMicroseconds,
                       isCut ? fmt::format("; only the first {:.4g} us are traced", profile.tracedMicroseconds) : "");
}

inline std::string ChromeTrace(const Profile& profile) {
    std::string events;
    std::set<std::pair<uint32_t, Pipe>> named;
    for (const Slice& slice : profile.slices) {
        const uint32_t core = Topology::NumberOf(slice.core);
        const std::string track = fmt::format(R"("pid":{},"tid":{})", core + 1, static_cast<int>(slice.pipe) + 1);
        events += events.empty() ? "\n" : ",\n";
        if (named.emplace(core, slice.pipe).second) {
            events += fmt::format(R"({{"ph":"M","name":"process_name",{0},"args":{{"name":"{1}"}}}},)"
                                  R"({{"ph":"M","name":"thread_name",{0},"args":{{"name":"{2}"}}}},)",
                                  track, TrackName(slice.core), NameOf(slice.pipe));
        }
        events += fmt::format(R"({{"ph":"X","name":"{}",{},"ts":{:.4f},"dur":{:.4f},"args":{{"source":{}}}}})",
                              slice.name, track, slice.start, slice.end - slice.start,
                              JsonString(fmt::format("{}:{}", slice.site.file, slice.site.line)));
    }
    return fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"time":"{}"}},"traceEvents":[{}]}})", Caption(profile),
                       events) +
           '\n';
}

/// Shows the first two blocks. Slices that are less than a pixel apart are joined.
inline std::string SvgTrace(const Profile& profile) {
    constexpr double kLeft = 110;
    constexpr double kWidth = 780;
    constexpr double kRow = 18;
    constexpr const char* kColours[] = {"#888",    "#59a14f", "#e15759", "#edc948",
                                        "#4e79a7", "#76b7b2", "#b07aa1", "#888"};
    const double scale = kWidth / std::max(profile.tracedMicroseconds, 1e-9);
    std::map<std::tuple<uint32_t, Pipe, std::string>, std::vector<std::pair<double, double>>> tracks;
    for (const Slice& slice : profile.slices) {
        if (slice.core.group < 2 && slice.start < profile.tracedMicroseconds) {
            auto& bars = tracks[{Topology::NumberOf(slice.core), slice.pipe, TrackName(slice.core)}];
            if (bars.empty() || slice.start * scale > bars.back().second + 0.5) {
                bars.emplace_back(slice.start * scale, 0);
            }
            bars.back().second = std::min(slice.end * scale, kWidth);
        }
    }
    std::string body = fmt::format("<text x='8' y='16'>{}</text>\n", Caption(profile));
    double y = 26;
    for (const auto& [track, bars] : tracks) {
        const auto& [number, pipe, core] = track;
        body += fmt::format("<text x='8' y='{}'>{} {}</text><path fill='{}' d='", y + 12, core, NameOf(pipe),
                            kColours[static_cast<int>(pipe)]);
        for (const auto& [start, end] : bars) {
            body += fmt::format("M{0:.1f} {1}h{2:.1f}v14h-{2:.1f}z", kLeft + start, y, std::max(end - start, 0.5));
        }
        body += "'/>\n";
        y += kRow;
    }
    for (int tick = 0; tick <= 4; ++tick) {
        body += fmt::format("<text x='{}' y='{}' text-anchor='middle'>{:.3g} us</text>\n", kLeft + kWidth * tick / 4,
                            y + 14, profile.tracedMicroseconds * tick / 4);
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='12'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
        kLeft + kWidth + 40, y + 24, body);
}

/// The format follows the file's name.
inline std::string TraceFor(std::string_view path, const Profile& profile) {
    return path.size() >= 4 && path.substr(path.size() - 4) == ".svg" ? SvgTrace(profile) : ChromeTrace(profile);
}

}  // namespace cubekit::detail::emu
