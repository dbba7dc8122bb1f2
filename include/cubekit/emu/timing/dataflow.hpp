// Finds which earlier steps of its block a step depends on through memory, whatever the kernel's own events say.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "cubekit/emu/timing/recording.hpp"

namespace cubekit::detail::emu {

/// Where it is in doubt it finds a dependence, so a gain that rests on it is too small rather than too large.
class Dataflow {
public:
    /// The step that is being followed.
    struct Author {
        uint32_t core;
        uint32_t step;
        Pipe pipe;
    };

    /// Adds to `needs`. `owner` is the core whose buffer is accessed. In GM it is the block's first core, and
    /// `allocation` tells the allocations apart.
    void Follow(const Author& author, const Access& access, uint32_t owner, uint64_t allocation,
                std::vector<Need>& needs) {
        std::vector<Touch>& touches = touches_[{owner, access.operand.space, allocation}];
        const Touch touch{RegionOf(access), author, access.use != Use::Read};
        for (const Touch& earlier : touches) {
            const bool isItself = earlier.author.core == author.core && earlier.author.step == author.step;
            if ((touch.writes || earlier.writes) && !isItself && Overlap(touch.region, earlier.region)) {
                const bool isReuse = !earlier.writes || access.use == Use::Write;
                Note({author.step, earlier.author.core, earlier.author.step, earlier.author.pipe, isReuse}, needs);
            }
        }
        const auto isOutdated = [&](const Touch& earlier) {
            return Covers(touch.region, earlier.region) && (touch.writes || AreAlike(touch, earlier));
        };
        touches.erase(std::remove_if(touches.begin(), touches.end(), isOutdated), touches.end());
        touches.push_back(touch);
        if (touches.size() > kMostTouches) {
            JoinOlderHalf(touches);
        }
    }

private:
    static constexpr size_t kMostTouches = 256;

    /// Runs of `run` bytes, `pitch` apart, from `begin` up to `end`. With a pitch of 0 it is all of those bytes.
    struct Region {
        uint64_t begin;
        uint64_t end;
        uint64_t pitch;
        uint64_t run;
    };

    struct Touch {
        Region region;
        Author author;
        bool writes;
    };

    static Region RegionOf(const Access& access) {
        const Pattern& pattern = access.pattern;
        const uint64_t begin = access.operand.address + static_cast<uint64_t>(pattern.Begin());
        const uint64_t end = access.operand.address + static_cast<uint64_t>(pattern.End());
        const bool isRows = pattern.levels[0].step > static_cast<int64_t>(pattern.run) && pattern.levels[0].count > 1 &&
                            pattern.levels[1].count == 1 && pattern.levels[2].count == 1;
        return isRows ? Region{begin, end, static_cast<uint64_t>(pattern.levels[0].step), pattern.run}
                      : Region{begin, end, 0, end - begin};
    }

    /// Tiles that lie side by side in one matrix do not overlap.
    static bool Overlap(const Region& x, const Region& y) {
        if (x.begin >= y.end || y.begin >= x.end) {
            return false;
        }
        const uint64_t pitch = std::max(x.pitch, y.pitch);
        if (pitch == 0 || (x.pitch != y.pitch && std::min(x.pitch, y.pitch) != 0)) {
            return true;
        }
        const uint64_t shift = (y.begin % pitch + pitch - x.begin % pitch) % pitch;
        return shift < x.run || shift + y.run > pitch;
    }

    static bool Covers(const Region& x, const Region& y) {
        return x.begin <= y.begin && y.end <= x.end &&
               (x.pitch == 0 || (x.begin == y.begin && x.pitch == y.pitch && x.run >= y.run));
    }

    static bool AreAlike(const Touch& x, const Touch& y) {
        return x.author.core == y.author.core && x.author.pipe == y.author.pipe && x.writes == y.writes;
    }

    /// A pipe finishes in order, so its latest step stands for its others.
    static void Note(const Need& need, std::vector<Need>& needs) {
        for (auto known = needs.rbegin(); known != needs.rend() && known->step == need.step; ++known) {
            if (known->core == need.core && known->pipe == need.pipe && known->isReuse == need.isReuse) {
                known->earlier = std::max(known->earlier, need.earlier);
                return;
            }
        }
        needs.push_back(need);
    }

    static void JoinOlderHalf(std::vector<Touch>& touches) {
        const auto middle = touches.begin() + kMostTouches / 2;
        std::vector<Touch> kept;
        for (auto touch = touches.begin(); touch != middle; ++touch) {
            const auto alike =
                std::find_if(kept.begin(), kept.end(), [&](const Touch& each) { return AreAlike(each, *touch); });
            if (alike == kept.end()) {
                kept.push_back(*touch);
                continue;
            }
            const uint64_t begin = std::min(alike->region.begin, touch->region.begin);
            const uint64_t end = std::max(alike->region.end, touch->region.end);
            *alike = {{begin, end, 0, end - begin}, touch->author, touch->writes};
        }
        kept.insert(kept.end(), middle, touches.end());
        touches = std::move(kept);
    }

    std::map<std::tuple<uint32_t, Space, uint64_t>, std::vector<Touch>> touches_;
};

}  // namespace cubekit::detail::emu
