// AxisCopy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <vector>

#include "cubekit/emu/instructions/paths.hpp"
#include "cubekit/emu/isa/axis_copy.hpp"

namespace cubekit::detail::emu {

/// Adds the elements under any number of levels. A pattern has only three, so the shortest ones become more accesses.
inline void AddElements(Description& description, const char* role, Use use, const Operand& operand,
                        uint32_t elementBytes, std::vector<Pattern::Level> levels) {
    std::sort(levels.begin(), levels.end(), [](const auto& a, const auto& b) { return a.step < b.step; });
    Pattern pattern{elementBytes};
    std::vector<Pattern::Level> kept;
    for (const Pattern::Level& level : levels) {
        if (level.count == 1 || level.step == 0) {
            continue;
        }
        if (kept.empty() && level.step == static_cast<int64_t>(pattern.run)) {
            pattern.run *= level.count;
        } else {
            kept.push_back(level);
        }
    }
    Pattern outer{1};
    for (Pattern::Level* next = outer.levels; kept.size() > std::size(pattern.levels); ++next) {
        const auto shortest =
            std::min_element(kept.begin(), kept.end(), [](const auto& a, const auto& b) { return a.count < b.count; });
        *next = *shortest;
        kept.erase(shortest);
    }
    std::copy(kept.begin(), kept.end(), pattern.levels);
    outer.ForEachRun([&](int64_t offset) { description.Add(role, use, operand.At(offset), pattern, elementBytes); });
}

inline bool HasWholeRows(const AxisCopy& copy) {
    return copy.axes[0].loop.srcStep == copy.elementBytes && copy.axes[0].loop.dstStep == copy.elementBytes;
}

inline void Describe(const AxisCopy& copy, const Datapath& core, Description& description) {
    DescribePath("DataCopy (NDDMA)", copy.src.space, copy.dst.space, core, description);
    std::vector<Pattern::Level> read;
    std::vector<Pattern::Level> written;
    uint64_t elements = 1;
    for (const AxisCopy::Axis& axis : copy.axes) {
        if (axis.loop.count == 0) {
            return;
        }
        read.push_back(SrcLevel(axis.loop));
        written.push_back({axis.Padded(), axis.loop.dstStep});
        elements *= axis.Padded();
        if (elements > core.state.architecture.capacity.ub) {
            Fail(FindingKind::Bounds, description.site, "{} writes more elements than UB has bytes",
                 {description.name});
        }
    }
    AddElements(description, "src", Use::Read, copy.src, copy.elementBytes, read);
    AddElements(description, "dst", Use::Write, copy.dst, copy.elementBytes, written);
    description.usesCopyCache = true;
    description.copyCacheEra = copy.cacheFlushes;
    description.operations = HasWholeRows(copy) ? elements / copy.axes[0].Padded() : elements;
}

/// Fills the axes up to `top`. With no source it writes only padding.
inline void CopyAxes(const AxisCopy& copy, uint32_t top, uint8_t* dst, const uint8_t* src) {
    const AxisCopy::Axis& axis = copy.axes[top];
    for (uint32_t i = 0; i < axis.Padded(); ++i) {
        uint8_t* to = dst + i * axis.loop.dstStep;
        if (top == 0 && i == axis.before && src != nullptr && HasWholeRows(copy)) {
            std::memcpy(to, src, uint64_t{axis.loop.count} * copy.elementBytes);
            i += axis.loop.count - 1;
            continue;
        }
        const uint32_t nearest = std::clamp(i, axis.before, axis.before + axis.loop.count - 1);
        const bool hasSource = src != nullptr && (nearest == i || copy.padsWithNearest);
        const uint8_t* from = hasSource ? src + (nearest - axis.before) * axis.loop.srcStep : nullptr;
        if (top != 0) {
            CopyAxes(copy, top - 1, to, from);
        } else {
            std::memcpy(to, hasSource ? static_cast<const void*>(from) : &copy.padding, copy.elementBytes);
        }
    }
}

inline void Execute(const AxisCopy& copy, Datapath& core) {
    CopyAxes(copy, AxisCopy::kAxes - 1, core.Bytes(copy.dst), core.Bytes(copy.src));
}

inline void Spread(AxisCopy copy, Datapath& core, const Description& /*description*/) {
    copy.padding = 0;
    Execute(copy, core);
}

}  // namespace cubekit::detail::emu
