// A timeline as an SVG picture.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cubekit/emu/timing/trace.hpp"

namespace cubekit::detail::emu {

inline std::string XmlText(std::string_view text) {
    std::string escaped;
    for (const char c : AsUtf8(text)) {
        const bool isControl = static_cast<unsigned char>(c) < ' ' && c != '\n';
        escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, isControl ? '?' : c);
    }
    return escaped;
}

class SvgWriter {
public:
    explicit SvgWriter(const Profile& profile)
        : profile_(profile), scale_(kWidth / std::max(profile.tracedMicroseconds, 1e-9)) {}

    std::string Write() {
        std::map<std::tuple<uint32_t, bool, uint32_t, Pipe>, std::vector<const testing::Slice*>> tracks;
        for (const testing::Slice& slice : profile_.slices) {
            if (slice.block < 2) {
                tracks[{slice.block, slice.isOnVectorCore, slice.core, PipeOf(slice)}].push_back(&slice);
            }
        }
        body_ = fmt::format(
            "<text x='8' y='16'>{}. Thin grey bars are waits, and the critical path is underlined.</text>\n",
            Caption(profile_));
        for (const auto& [track, slices] : tracks) {
            AddTrack(std::get<Pipe>(track), slices);
        }
        for (int tick = 0; tick <= 4; ++tick) {
            body_ += fmt::format("<text x='{}' y='{}' text-anchor='middle'>{:.3g} us</text>\n",
                                 kLeft + kWidth * tick / 4, y_ + 14, profile_.tracedMicroseconds * tick / 4);
        }
        return fmt::format(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='12'>\n"
            "<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
            kLeft + kWidth + 40, y_ + 24, body_);
    }

private:
    static constexpr double kLeft = 110;
    static constexpr double kWidth = 780;
    static constexpr double kRow = 18;

    using Bars = std::vector<std::pair<double, double>>;  ///< Their ends, in pixels.

    /// All the bars of one line on one track. They share a tooltip.
    struct Shape {
        Bars bars;
        double microseconds = 0;
        uint64_t count = 0;
        const testing::Slice* longest = nullptr;
    };

    Pipe PipeOf(const testing::Slice& slice) const {
        const std::string name = PipeNameOf(profile_.lines[slice.line]);
        uint8_t pipe = 0;
        while (pipe + 1U < kPipeCount && name != NameOf(static_cast<Pipe>(pipe))) {
            ++pipe;
        }
        return static_cast<Pipe>(pipe);
    }

    /// Slices that are less than half a pixel apart are joined.
    void Extend(Bars& bars, const testing::Slice& slice) const {
        if (bars.empty() || slice.start * scale_ > bars.back().second + 0.5) {
            bars.emplace_back(slice.start * scale_, 0);
        }
        bars.back().second = std::min(slice.end * scale_, kWidth);
    }

    void AddBars(const Bars& bars, const char* colour, int top, int height, const std::string& tooltip) {
        body_ += fmt::format("<path fill='{}' d='", colour);
        for (const auto& [start, end] : bars) {
            body_ += fmt::format("M{0:.1f} {1}h{2:.1f}v{3}h-{2:.1f}z", kLeft + start, y_ + top,
                                 std::max(end - start, 0.5), height);
        }
        body_ += "'><title>" + XmlText(tooltip) + "</title></path>\n";
    }

    void AddTrack(Pipe pipe, const std::vector<const testing::Slice*>& slices) {
        constexpr const char* kColours[] = {"#888",    "#59a14f", "#e15759", "#edc948",
                                            "#4e79a7", "#76b7b2", "#b07aa1", "#888"};
        std::map<std::pair<bool, size_t>, Shape> shapes;  // Work comes last, and so lies on top.
        Bars critical;
        for (const testing::Slice* slice : slices) {
            Shape& shape = shapes[{!slice->isWait, slice->line}];
            Extend(shape.bars, *slice);
            if (slice->isCritical) {
                Extend(critical, *slice);
            }
            shape.microseconds += slice->end - slice->start;
            ++shape.count;
            if (shape.longest == nullptr || slice->end - slice->start > shape.longest->end - shape.longest->start) {
                shape.longest = slice;
            }
        }
        body_ += fmt::format("<text x='8' y='{}'>{} {}</text>\n", y_ + 12, CoreNameOf(*slices.front()), NameOf(pipe));
        for (const auto& [key, shape] : shapes) {
            const bool isWork = key.first;
            AddBars(shape.bars, isWork ? kColours[static_cast<int>(pipe)] : "#ccc", isWork ? 0 : 4, isWork ? 14 : 6,
                    TooltipOf(shape));
        }
        if (!critical.empty()) {
            AddBars(critical, "black", 14, 2, "The critical path");
        }
        y_ += kRow;
    }

    std::string TooltipOf(const Shape& shape) const {
        const LineProfile& line = profile_.lines[shape.longest->line];
        const std::string cause = CauseOf(*shape.longest, profile_);
        return fmt::format("{} at {}: {} {:.3g} us in {} turns{}", WorkOf(line), ShortPlaceOf(line),
                           shape.longest->isWait ? "waits" : "busy", shape.microseconds, shape.count,
                           cause.empty() ? "" : ", longest for " + cause);
    }

    const Profile& profile_;
    double scale_;  ///< Pixels for a microsecond.
    double y_ = 26;
    std::string body_;
};

}  // namespace cubekit::detail::emu

namespace cubekit::testing {

/// The slices of the profile's first two blocks. Each bar has a tooltip that names its line, and what it waited for.
inline std::string ToSvg(const Profile& profile) { return detail::emu::SvgWriter(profile).Write(); }

}  // namespace cubekit::testing

namespace cubekit::detail::emu {

/// The format follows the file's name.
inline std::string TraceFor(std::string_view path, const Profile& profile) {
    const std::string ending(path.substr(path.size() - std::min<size_t>(path.size(), 4)));
    return EqualIgnoringCase(ending.c_str(), ".svg") ? ToSvg(profile) : ToChromeTrace(profile);
}

}  // namespace cubekit::detail::emu
