// From a recording to its profile.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <vector>

#include "cubekit/emu/timing/losses.hpp"
#include "cubekit/emu/timing/timeline.hpp"

namespace cubekit::detail::emu {

/// Sorts the profile's lines, and leaves out those that took no time.
inline void RankLines(Profile& profile) {
    std::vector<LineProfile> lines = std::move(profile.lines);
    const auto weight = [&](size_t i) {
        return std::tuple(lines[i].gainMicroseconds / (lines[i].loss == Loss::FewBuffers ? 2 : 1),
                          lines[i].criticalMicroseconds, lines[i].busyMicroseconds + lines[i].waitMicroseconds);
    };
    std::vector<size_t> order(lines.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t x, size_t y) { return weight(x) > weight(y); });
    std::vector<bool> isNamed(lines.size());
    for (size_t i = 0; i < lines.size(); ++i) {
        isNamed[lines[i].awaited.value_or(i)] = isNamed[lines[i].awaited.value_or(i)] || lines[i].awaited;
    }
    for (const testing::PathStep& step : profile.criticalPath) {
        isNamed[step.line] = true;
    }
    for (const testing::Slice& slice : profile.slices) {
        isNamed[slice.line] = true;
    }
    std::vector<size_t> rank(lines.size());
    profile.lines.clear();
    for (const size_t i : order) {
        if (isNamed[i] || weight(i) != std::tuple(0.0, 0.0, 0.0)) {
            rank[i] = profile.lines.size();
            profile.lines.push_back(std::move(lines[i]));
        }
    }
    for (LineProfile& line : profile.lines) {
        line.awaited = line.awaited ? std::optional(rank[*line.awaited]) : std::nullopt;
    }
    for (testing::PathStep& step : profile.criticalPath) {
        step.line = rank[step.line];
    }
    for (testing::Slice& slice : profile.slices) {
        slice.line = rank[slice.line];
    }
}

/// A launch of more than Recording::kMaxExplainedSteps gets only its totals.
inline Profile ProfileOf(const Recording& recording, const Localities& localities, const ChipTiming& timing,
                         const ProfileOptions& options, size_t mostSlices = Profile::kMaxSlices) {
    if ((options.depth == ProfileDepth::Totals && !options.hasTimeline) ||
        recording.steps > Recording::kMaxExplainedSteps) {
        return Replay(recording, localities, timing).Run();
    }
    Journal journal;
    Profile profile = Replay(recording, localities, timing).Run(&journal);
    LineTally tally(recording, journal, timing.megahertz);
    if (options.hasTimeline) {
        AddTimeline(recording, journal, tally, timing.megahertz, mostSlices, profile);
    }
    if (options.depth == ProfileDepth::Losses && recording.hasNeeds) {
        LossFinder(recording, localities, timing, profile, tally).Run();
    }
    profile.lines = std::move(tally.lines);
    profile.criticalPath = std::move(tally.criticalPath);
    RankLines(profile);
    return profile;
}

inline constexpr ProfileOptions kTotalsOnly{true, ProfileDepth::Totals, false};

/// With the parameters of the board that it was recorded for. Nothing has run before it that L2 could carry.
inline Profile ProfileOf(const Recording& recording, L2State l2 = L2State::Warm,
                         const ProfileOptions& options = kTotalsOnly) {
    return ProfileOf(recording, LocalitiesOf(recording, l2), TimingOf(recording), options);
}

/// Times launch after launch, and keeps L2 between them.
class LaunchTimer {
public:
    Profile Time(const Recording& recording, L2State l2, const ProfileOptions& options) {
        if (l2 != L2State::Carried) {
            return ProfileOf(recording, l2, options);
        }
        if (recording.chip != chip_) {
            chip_ = recording.chip;
            cache_.emplace(*chip_);
        }
        return ProfileOf(recording, {l2, cache_->Run(recording)}, TimingOf(recording), options);
    }

private:
    const Chip* chip_ = nullptr;
    std::optional<L2Cache> cache_;
};

}  // namespace cubekit::detail::emu
