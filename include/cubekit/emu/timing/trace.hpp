// A timeline in Chrome's trace format, which Perfetto opens.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>

#include "cubekit/emu/timing/profile_text.hpp"

namespace cubekit::detail::emu {

inline std::string CoreNameOf(const testing::Slice& slice) {
    return fmt::format("{} {}", slice.isOnVectorCore ? "AIV" : "AIC", slice.core);
}

/// A barrier on all pipes holds the scalar unit.
inline std::string PipeNameOf(const LineProfile& line) {
    return line.pipe == NameOf(Pipe::All) ? NameOf(Pipe::S) : line.pipe;
}

inline std::string Caption(const Profile& profile) {
    const bool isCut = profile.tracedMicroseconds + profile.launchMicroseconds < profile.microseconds * (1 - 1e-9);
    return fmt::format("{:.4g} us, modelled, with {:.3g} us for the launch{}", profile.microseconds,
                       profile.launchMicroseconds,
                       isCut ? fmt::format("; only the first {:.4g} us are traced", profile.tracedMicroseconds) : "");
}

/// Such as "Mmad at kernel.asc:40 on AIC 3". Empty if the wait's cause is not among the slices.
inline std::string CauseOf(const testing::Slice& wait, const Profile& profile) {
    if (!wait.cause) {
        return "";
    }
    const testing::Slice& cause = profile.slices[*wait.cause];
    const LineProfile& line = profile.lines[cause.line];
    return fmt::format("{} at {} on {}", WorkOf(line), ShortPlaceOf(line), CoreNameOf(cause));
}

class ChromeTraceWriter {
public:
    explicit ChromeTraceWriter(const Profile& profile) : profile_(profile) {}

    std::string Write() {
        for (const testing::Slice& slice : profile_.slices) {
            AddSlice(slice);
        }
        return fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"time":"{}"}},"traceEvents":[{}]}})",
                           Caption(profile_), events_) +
               '\n';
    }

private:
    /// Viewers keep whole nanoseconds. Ends are rounded, and not lengths, so that neighbours never overlap there.
    static int64_t Nanoseconds(double microseconds) { return std::llround(microseconds * 1000); }
    static std::string Text(int64_t nanoseconds) {
        return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
    }

    void Add(const std::string& event) { events_ += (events_.empty() ? "\n" : ",\n") + event; }

    /// Each core is a process, and each pipe a thread. The sets of flags have no length, and would lie inside waits.
    const std::string& TrackOf(const testing::Slice& slice) {
        const std::string pipe = slice.end == slice.start ? "flags" : PipeNameOf(profile_.lines[slice.line]);
        const uint32_t process = 1 + slice.block * kMaxGroupCores + (slice.isOnVectorCore ? 1 + slice.core % 2 : 0);
        const auto [entry, isNew] = tracks_.try_emplace({process, pipe});
        if (isNew) {
            entry->second = fmt::format(R"("pid":{},"tid":{})", process, kFirstThread + tracks_.size());
            Add(fmt::format(R"({{"ph":"M","name":"process_name",{0},"args":{{"name":"{1}"}}}},)"
                            R"({{"ph":"M","name":"thread_name",{0},"args":{{"name":"{2}"}}}})",
                            entry->second, CoreNameOf(slice), pipe));
        }
        return entry->second;
    }

    void AddSlice(const testing::Slice& slice) {
        const LineProfile& line = profile_.lines[slice.line];
        const std::string& track = TrackOf(slice);
        const int64_t start = Nanoseconds(slice.start);
        const int64_t end = Nanoseconds(slice.end);
        std::string arguments = R"("source":)" + JsonString(fmt::format("{}:{}", line.file, line.line));
        arguments += line.operand.empty() ? "" : R"(,"operand":)" + JsonString(line.operand);
        arguments += slice.isCritical ? R"(,"critical":true)" : "";
        arguments += slice.cause ? R"(,"waits_for":)" + JsonString(CauseOf(slice, profile_)) : "";
        Add(fmt::format(R"({{"ph":"X","name":{},"cat":"{}",{},"ts":{},"dur":{},"args":{{{}}}}})",
                        JsonString(line.instruction), slice.isWait ? "wait" : "work", track, Text(start),
                        Text(end - start), arguments));
        if (!slice.cause) {
            return;
        }
        // An arrow is bound to the slices that hold its ends, so those lie in the last nanosecond of each.
        const testing::Slice& cause = profile_.slices[*slice.cause];
        const int64_t from = std::min(std::max(Nanoseconds(cause.start), Nanoseconds(cause.end) - 1), end - 1);
        const std::string& origin = TrackOf(cause);
        if (end > start && from >= Nanoseconds(cause.start) && &origin != &track) {
            Add(fmt::format(R"({{"ph":"s","name":"wait","cat":"wait","id":{0},{1},"ts":{2}}},)"
                            R"({{"ph":"f","bp":"e","name":"wait","cat":"wait","id":{0},{3},"ts":{4}}})",
                            ++arrows_, origin, Text(from), track, Text(end - 1)));
        }
    }

    /// Viewers take a thread with a process's number for that process's own.
    static constexpr size_t kFirstThread = 1 << 18;

    const Profile& profile_;
    std::map<std::pair<uint32_t, std::string>, std::string> tracks_;
    std::string events_;
    uint64_t arrows_ = 0;
};

}  // namespace cubekit::detail::emu

namespace cubekit::testing {

/// The profile's slices, for Perfetto. An arrow leads to each wait from the work that ended it.
inline std::string ToChromeTrace(const Profile& profile) { return detail::emu::ChromeTraceWriter(profile).Write(); }

}  // namespace cubekit::testing
