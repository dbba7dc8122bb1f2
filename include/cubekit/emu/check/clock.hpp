// Vector clocks: how much of each pipe's work is certain to be complete, whatever the schedule.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// A core's work falls into tracks: one per pipe, and one for what the scalar unit finishes before it goes on.
using Track = uint8_t;
inline constexpr Track kIssueTrack = kPipeCount;
inline constexpr uint32_t kTrackCount = kPipeCount + 1;

constexpr Track TrackOf(Pipe pipe) { return static_cast<Track>(pipe); }

/// A track's epoch starts at 1, and rises each time that it tells another of its progress.
using Epochs = std::array<uint64_t, kTrackCount>;

inline void Raise(Epochs& epochs, const Epochs& floor) {
    for (uint32_t track = 0; track < kTrackCount; ++track) {
        epochs[track] = std::max(epochs[track], floor[track]);
    }
}

struct Stamp {
    uint32_t core;
    Track track;
    uint64_t epoch;
};

/// What one core tells another. Only cores that were heard of have an entry, in order.
struct News {
    struct Entry {
        uint32_t core;
        Epochs epochs;
    };

    const Epochs* Of(uint32_t core) const {
        const auto found = std::lower_bound(entries.begin(), entries.end(), core,
                                            [](const Entry& entry, uint32_t id) { return entry.core < id; });
        return found != entries.end() && found->core == core ? &found->epochs : nullptr;
    }

    bool Covers(const Stamp& stamp) const {
        const Epochs* epochs = Of(stamp.core);
        return epochs != nullptr && (*epochs)[stamp.track] >= stamp.epoch;
    }

    bool Covers(const News& other) const {
        auto own = entries.begin();
        return std::all_of(other.entries.begin(), other.entries.end(), [&](const Entry& entry) {
            own = std::find_if(own, entries.end(), [&](const Entry& next) { return next.core >= entry.core; });
            return own != entries.end() && own->core == entry.core &&
                   std::equal(own->epochs.begin(), own->epochs.end(), entry.epochs.begin(), std::greater_equal<>());
        });
    }

    std::vector<Entry> entries;
};

/// Never changed once made, so that clocks and threads can share it.
using SharedNews = std::shared_ptr<const News>;

struct Clock {
    bool Covers(const Stamp& stamp, uint32_t self) const {
        return stamp.core == self ? own[stamp.track] >= stamp.epoch : foreign != nullptr && foreign->Covers(stamp);
    }

    Epochs own{};
    SharedNews foreign;
};

/// Makes the news of a launch, and keeps sight of what is still held anywhere.
class Newsroom {
public:
    SharedNews Publish(News news) {
        SharedNews shared = std::make_shared<const News>(std::move(news));
        const std::lock_guard<std::mutex> lock(mutex_);
        if (published_.size() >= limit_) {
            published_.erase(
                std::remove_if(published_.begin(), published_.end(), [](const auto& item) { return item.expired(); }),
                published_.end());
            limit_ = 2 * published_.size() + kFirstLimit;
        }
        published_.push_back(shared);
        return shared;
    }

    void Join(SharedNews& into, const SharedNews& other) {
        if (other == nullptr || other == into) {
            return;
        }
        if (into == nullptr || other->Covers(*into)) {
            into = other;
        } else if (!into->Covers(*other)) {
            into = Publish(Merged(*into, *other));
        }
    }

    void Join(Clock& into, const Clock& other) {
        Raise(into.own, other.own);
        Join(into.foreign, other.foreign);
    }

    /// The clock of `self` as other cores take it.
    SharedNews Export(const Clock& clock, uint32_t self) {
        News own{{{self, clock.own}}};
        return Publish(clock.foreign != nullptr ? Merged(*clock.foreign, own) : std::move(own));
    }

    void Import(Clock& into, const SharedNews& news, uint32_t self) {
        if (const Epochs* own = news->Of(self)) {
            Raise(into.own, *own);
        }
        Join(into.foreign, news);
    }

    /// Calls `visit(Epochs)` with all that is still held about `core`.
    template <class Visit>
    void ForEachAbout(uint32_t core, Visit&& visit) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const std::weak_ptr<const News>& item : published_) {
            const SharedNews news = item.lock();
            if (const Epochs* epochs = news != nullptr ? news->Of(core) : nullptr) {
                visit(*epochs);
            }
        }
    }

private:
    static constexpr size_t kFirstLimit = 64;

    static News Merged(const News& a, const News& b) {
        News both;
        both.entries.reserve(std::max(a.entries.size(), b.entries.size()) + 1);
        auto next = b.entries.begin();
        for (const News::Entry& entry : a.entries) {
            for (; next != b.entries.end() && next->core < entry.core; ++next) {
                both.entries.push_back(*next);
            }
            both.entries.push_back(entry);
            if (next != b.entries.end() && next->core == entry.core) {
                Raise(both.entries.back().epochs, (next++)->epochs);
            }
        }
        both.entries.insert(both.entries.end(), next, b.entries.end());
        return both;
    }

    std::mutex mutex_;
    std::vector<std::weak_ptr<const News>> published_;
    size_t limit_ = kFirstLimit;
};

/// The epochs of a core that some clock holds. Clocks only ever join, so no clock will tell apart two epochs that have
/// no mark between them.
class EpochMarks {
public:
    void Add(const Epochs& epochs) { marks_.push_back(epochs); }

    /// The marks of one track, in order.
    std::vector<uint64_t> Of(Track track) const {
        std::vector<uint64_t> marks;
        marks.reserve(marks_.size());
        for (const Epochs& epochs : marks_) {
            marks.push_back(epochs[track]);
        }
        std::sort(marks.begin(), marks.end());
        return marks;
    }

private:
    std::vector<Epochs> marks_;
};

}  // namespace cubekit::detail::emu
