// Sums a journal up by the user's lines, and follows its critical path.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/timing/what_if.hpp"

namespace cubekit::detail::emu {

/// Its lines are in the order in which they first ran.
class LineTally {
public:
    LineTally(const Recording& recording, const Journal& journal, double megahertz)
        : recording_(recording), journal_(journal), megahertz_(megahertz) {
        ListLines();
        AddWorkAndWaits();
        FollowCriticalPath();
    }

    template <class Entry>
    uint32_t LineOf(const Entry& entry) const {
        return lineOfKind[entry.core][entry.kind];
    }

    std::vector<LineProfile> lines;
    PerKind<uint32_t> lineOfKind;
    std::vector<testing::PathStep> criticalPath;
    std::vector<bool> isCritical;  ///< For each of the journal's spans.

private:
    /// A helper's line may serve several events, so each has a row of its own. A vector function goes by its own name,
    /// whose template arguments can fill pages.
    static std::string InstructionOf(const Step& step) {
        const std::string_view whole = step.name;
        const std::string name(whole.substr(0, whole.find('<')));
        const bool isEvent = step.sync.kind == Sync::Kind::SetEvent || step.sync.kind == Sync::Kind::WaitEvent;
        return isEvent ? name + '<' + NameOf(step.sync.from) + '_' + NameOf(step.sync.to) + '>' : name;
    }

    void ListLines() {
        using Key = std::tuple<uint32_t, Pipe, bool, std::string, std::string_view, std::string_view>;
        std::map<Key, uint32_t> known;
        for (const CoreRecording& core : recording_.cores) {
            std::vector<uint32_t>& ofKind = lineOfKind.emplace_back();
            const bool isOnVectorCore = core.identity.kind == CoreKind::Vector;
            for (const Step& step : core.kinds) {
                const Site site = UsersLine(step.site);
                const char* operand = step.site.operand != nullptr ? step.site.operand : "";
                const auto [entry, isNew] = known.try_emplace(
                    {site.line, step.pipe, isOnVectorCore, InstructionOf(step), operand, site.file}, lines.size());
                if (isNew) {
                    LineProfile& line = lines.emplace_back();
                    line.file = site.file;
                    line.line = site.line;
                    line.operand = operand;
                    line.instruction = InstructionOf(step);
                    line.pipe = NameOf(step.pipe);
                    line.isOnVectorCore = isOnVectorCore;
                }
                ofKind.push_back(entry->second);
            }
            for (const uint32_t kind : core.steps) {
                ++lines[ofKind[kind]].count;
            }
        }
    }

    /// For each line, the cores that ran it. Blocks past the chip's cores take turns on the same ones.
    std::vector<double> CoresOfLines() const {
        std::vector<double> cores(lines.size());
        for (const std::vector<uint32_t>& ofKind : lineOfKind) {
            std::vector<bool> isCounted(lines.size());
            for (const uint32_t line : ofKind) {
                cores[line] += isCounted[line] ? 0 : 1;
                isCounted[line] = true;
            }
        }
        for (size_t i = 0; i < lines.size(); ++i) {
            const uint32_t inBlock = lines[i].isOnVectorCore ? std::max(recording_.groupCores - 1, 1U) : 1;
            cores[i] = std::min<double>(cores[i], recording_.topology.Places() * inBlock);
        }
        return cores;
    }

    void AddWorkAndWaits() {
        const std::vector<double> cores = CoresOfLines();
        for (const Journal::Span& span : journal_.spans) {
            lines[LineOf(span)].busyMicroseconds += double{span.busy} / megahertz_ / cores[LineOf(span)];
        }
        std::map<std::pair<uint32_t, uint32_t>, double> cyclesOfPair;
        for (const Journal::Wait& wait : journal_.waits) {
            const double cycles = wait.until.at - wait.from;
            lines[LineOf(wait)].waitMicroseconds += cycles / megahertz_ / cores[LineOf(wait)];
            if (wait.until.cause != Moment::kStart) {
                cyclesOfPair[{LineOf(wait), LineOf(journal_.spans[wait.until.cause])}] += cycles;
            }
        }
        std::vector<double> longest(lines.size());
        for (const auto& [pair, cycles] : cyclesOfPair) {
            if (cycles > longest[pair.first]) {
                longest[pair.first] = cycles;
                lines[pair.first].awaited = pair.second;
            }
        }
    }

    /// Each span is charged from the end of the one before it, so the time in which the scalar unit was still issuing
    /// it counts as its own.
    void FollowCriticalPath() {
        isCritical.resize(journal_.spans.size());
        double end = journal_.end.at;
        for (uint32_t index = journal_.end.cause; index != Moment::kStart;) {
            const Journal::Span& span = journal_.spans[index];
            isCritical[index] = true;
            index = span.start.cause;
            const double before =
                index == Moment::kStart ? 0 : journal_.spans[index].start.at + double{journal_.spans[index].length};
            const double start = std::min({before, span.start.at, end});
            lines[LineOf(span)].criticalMicroseconds += (end - start) / megahertz_;
            const uint32_t core = recording_.cores[span.core].identity.Index();
            if (criticalPath.empty() || criticalPath.back().line != LineOf(span) || criticalPath.back().core != core) {
                criticalPath.push_back({LineOf(span), core, 0, end / megahertz_});
            }
            criticalPath.back().start = start / megahertz_;
            end = start;
        }
        std::reverse(criticalPath.begin(), criticalPath.end());
    }

    const Recording& recording_;
    const Journal& journal_;
    double megahertz_;
};

}  // namespace cubekit::detail::emu
