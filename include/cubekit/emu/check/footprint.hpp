// The exact bytes of an access, in a form that can be intersected without listing them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cubekit/emu/instructions/description.hpp"

namespace cubekit::detail::emu {

/// Bytes `begin + sum(i * step)` over all levels. Level 0 is a run, with step 1; the steps ascend.
struct Footprint {
    static constexpr uint32_t kMaxRank = 4;

    struct Level {
        uint64_t count = 1;
        uint64_t step = 1;

        bool operator==(const Level& other) const { return count == other.count && step == other.step; }
        bool operator<(const Level& other) const {
            return step != other.step ? step < other.step : count < other.count;
        }
    };

    Footprint() = default;
    Footprint(uint64_t address, uint64_t bytes) : begin(address), end(address + bytes) { levels[0].count = bytes; }

    explicit Footprint(const Access& access) : begin(access.operand.address + access.pattern.Begin()) {
        levels[0].count = access.pattern.run;
        for (const Pattern::Level& level : access.pattern.levels) {
            const auto step = static_cast<uint64_t>(level.step < 0 ? -level.step : level.step);
            if (level.count > 1 && step == levels[0].count &&
                rank == 1) {  // The usual case, which Simplify would find.
                levels[0].count *= level.count;
            } else if (level.count > 1 && step != 0) {
                levels[rank].count = level.count;
                levels[rank++].step = step;
            }
        }
        Simplify();
    }

    /// Sorts the levels, folds in each that only continues the one below, and sets `end`.
    void Simplify() {
        for (uint32_t i = 2; i < rank; ++i) {
            for (uint32_t j = i; j > 1 && levels[j].step < levels[j - 1].step; --j) {
                std::swap(levels[j], levels[j - 1]);
            }
        }
        uint32_t top = 0;
        end = begin + levels[0].count;
        for (uint32_t i = 1; i < rank; ++i) {
            const Level level{std::exchange(levels[i].count, 1), std::exchange(levels[i].step, 1)};
            Level& below = levels[top];
            end += (level.count - 1) * level.step;
            if (level.step > below.count * below.step || (top != 0 && level.step % below.step != 0)) {
                levels[++top] = level;
            } else {
                below.count += (level.count - 1) * (top == 0 ? level.step : level.step / below.step);
            }
        }
        rank = top + 1;
    }

    bool HasShapeOf(const Footprint& other) const { return std::equal(levels, levels + kMaxRank, other.levels); }
    bool MayMeet(const Footprint& other) const { return begin < other.end && other.begin < end; }

    /// Calls `visit(address, bytes)`.
    template <class Visit>
    void ForEachRun(Visit&& visit) const {
        for (uint64_t k = 0; k < levels[3].count; ++k) {
            for (uint64_t j = 0; j < levels[2].count; ++j) {
                for (uint64_t i = 0; i < levels[1].count; ++i) {
                    visit(begin + k * levels[3].step + j * levels[2].step + i * levels[1].step, levels[0].count);
                }
            }
        }
    }

    uint64_t begin = 0;
    uint64_t end = 0;
    uint32_t rank = 1;
    Level levels[kMaxRank];
};

inline constexpr uint64_t kNoByte = ~uint64_t{0};

/// The lower levels of a footprint, at some address.
class FootprintPart {
public:
    explicit FootprintPart(const Footprint& whole)
        : outer_(whole.levels + whole.rank - 1),
          begin_(static_cast<int64_t>(whole.begin)),
          end_(static_cast<int64_t>(whole.end)) {}

    /// Peels off the longest step. Two tiles of one matrix share it, and then take constant time.
    uint64_t FirstCommonByte(const FootprintPart& other) const {
        if (begin_ >= other.end_ || other.begin_ >= end_) {
            return kNoByte;
        }
        if (Step() < other.Step()) {
            return other.FirstCommonByte(*this);
        }
        if (Step() == 1) {
            return static_cast<uint64_t>(std::max(begin_, other.begin_));
        }
        const bool sharesStep = Step() == other.Step();
        const FootprintPart first = Item(0);
        const FootprintPart target = sharesStep ? other.Item(0) : other;
        const int64_t lowest = std::max(sharesStep ? 1 - other.Count() : 0, StepsIn(target.begin_ - first.end_) + 1);
        const int64_t highest = std::min(Count() - 1, StepsIn(target.end_ - 1 - first.begin_));
        uint64_t best = kNoByte;
        for (int64_t lead = lowest; lead <= highest; ++lead) {
            const FootprintPart item = Item(std::max<int64_t>(lead, 0));
            if (static_cast<uint64_t>(item.begin_) >= best) {
                break;
            }
            best = std::min(best, item.FirstCommonByte(lead < 0 ? other.Item(-lead) : target));
        }
        return best;
    }

private:
    int64_t Step() const { return static_cast<int64_t>(outer_->step); }
    int64_t Count() const { return static_cast<int64_t>(outer_->count); }

    /// Rounds down.
    int64_t StepsIn(int64_t bytes) const { return bytes >= 0 ? bytes / Step() : -((Step() - 1 - bytes) / Step()); }

    FootprintPart Item(int64_t index) const {
        FootprintPart item = *this;
        item.begin_ += index * Step();
        item.end_ -= (Count() - 1 - index) * Step();
        --item.outer_;
        return item;
    }

    const Footprint::Level* outer_;
    int64_t begin_;
    int64_t end_;
};

/// The lowest byte in both, or kNoByte.
inline uint64_t FirstCommonByte(const Footprint& a, const Footprint& b) {
    return a.MayMeet(b) ? FootprintPart(a).FirstCommonByte(FootprintPart(b)) : kNoByte;
}

}  // namespace cubekit::detail::emu
