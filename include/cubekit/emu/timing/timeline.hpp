// Turns a journal into a profile's slices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cubekit/emu/timing/line_tally.hpp"

namespace cubekit::detail::emu {

/// The cycle before which no more than `most` spans and waits start.
inline double TracedCycles(const Journal& journal, size_t most) {
    if (journal.spans.size() + journal.waits.size() <= most) {
        return journal.end.at;
    }
    std::vector<double> starts;
    starts.reserve(journal.spans.size() + journal.waits.size());
    for (const Journal::Span& span : journal.spans) {
        starts.push_back(span.start.at);
    }
    for (const Journal::Wait& wait : journal.waits) {
        starts.push_back(wait.from);
    }
    const auto cut = starts.begin() + static_cast<std::ptrdiff_t>(most);
    std::nth_element(starts.begin(), cut, starts.end());
    return *cut;
}

/// The slices name the tally's lines.
inline void AddTimeline(const Recording& recording, const Journal& journal, const LineTally& tally, double megahertz,
                        size_t mostSlices, Profile& profile) {
    const double traced = TracedCycles(journal, mostSlices);
    profile.tracedMicroseconds = traced / megahertz;
    const auto add = [&](const auto& entry, double start, double end) -> testing::Slice& {
        const CoreIdentity& core = recording.cores[entry.core].identity;
        testing::Slice& slice = profile.slices.emplace_back();
        slice.line = tally.LineOf(entry);
        slice.block = core.group;
        slice.isOnVectorCore = core.kind == CoreKind::Vector;
        slice.core = core.Index();
        slice.start = start / megahertz;
        slice.end = end / megahertz;
        return slice;
    };
    std::vector<uint32_t> sliceOfSpan(journal.spans.size(), Moment::kStart);
    for (size_t i = 0; i < journal.spans.size(); ++i) {
        if (const Journal::Span& span = journal.spans[i]; span.start.at < traced) {
            sliceOfSpan[i] = static_cast<uint32_t>(profile.slices.size());
            add(span, span.start.at, span.start.at + double{span.busy}).isCritical = tally.isCritical[i];
        }
    }
    for (const Journal::Wait& wait : journal.waits) {
        if (wait.from < traced) {
            testing::Slice& slice = add(wait, wait.from, wait.until.at);
            slice.isWait = true;
            if (wait.until.cause != Moment::kStart && sliceOfSpan[wait.until.cause] != Moment::kStart) {
                slice.cause = sliceOfSpan[wait.until.cause];
            }
        }
    }
}

}  // namespace cubekit::detail::emu
