// Finds what each copy meets in L2. The cores that run together are taken to advance evenly through their copies, one
// round after another, so the outcome does not depend on any time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cubekit/emu/timing/recording.hpp"

namespace cubekit::detail::emu {

/// Counts of lines, of one copy.
struct Locality {
    uint32_t requests = 0;
    uint32_t misses = 0;      ///< Those that a read fetches from HBM.
    uint32_t late = 0;        ///< Those that are still on their way from HBM, for another core.
    uint32_t shared = 0;      ///< Those that another core asks for at the same time.
    uint32_t writeBacks = 0;  ///< Written lines that go to HBM, to make room.
    uint32_t spareBytes = 0;  ///< Not lines: the bytes of its sectors that the copy does not want.
};

struct Localities {
    L2State start = L2State::Warm;
    std::vector<std::vector<Locality>> copies;  ///< For each core, and each of its copies to or from GM.
};

/// A write-back cache whose sets each drop the line that was used longest ago. Pages fall on the sets at random, so
/// some sets overflow before the whole cache is full, and others only long after.
class L2Cache {
public:
    explicit L2Cache(const Chip& chip)
        : sets_(static_cast<size_t>(kUsableShareOfL2 * chip.l2MiB * (1 << 20)) / kL2LineBytes / kWays),
          visits_(sets_.size()),
          sectorBytes_(TimingOf(chip).sectorBytes) {}

    /// Leaves the cache as the launch would. With `isStreaming`, the launch follows others of its kind on other data,
    /// so that it pushes out one of their written lines for each line that it writes.
    std::vector<std::vector<Locality>> Run(const Recording& recording, bool isStreaming = false) {
        isStreaming_ = isStreaming;
        std::vector<std::vector<Locality>> localities(recording.cores.size());
        const size_t together = size_t{recording.topology.Places()} * recording.groupCores;
        for (size_t first = 0; first < recording.cores.size(); first += together) {
            const size_t end = std::min(first + together, recording.cores.size());
            uint64_t rounds = 0;
            for (size_t core = first; core < end; ++core) {
                rounds = std::max<uint64_t>(rounds, recording.cores[core].copies.size());
                localities[core].reserve(recording.cores[core].copies.size());
            }
            std::vector<size_t> order(end - first);
            std::iota(order.begin(), order.end(), first);
            for (uint64_t round = 1; round <= rounds; ++round, ++round_) {
                Shuffle(order);
                for (const size_t core : order) {
                    const CoreRecording& stream = recording.cores[core];
                    for (auto& done = localities[core]; done.size() < round * stream.copies.size() / rounds;) {
                        const GlobalCopy& copy = stream.copies[done.size()];
                        done.push_back(Touch(copy, stream.kinds[copy.kind]));
                    }
                }
            }
        }
        return localities;
    }

private:
    static constexpr uint32_t kWays = 16;
    /// The lines that lie in neighbouring sets.
    static constexpr uint64_t kPageLines = 8;
    static constexpr uint32_t kWritten = 1;

    /// The lines that it holds, last used first. Each is its number, doubled, with kWritten; 0 is none.
    struct alignas(64) Set {
        uint32_t lines[kWays] = {};
    };

    /// Of a set: the last round in which it was used, and bits for the lines, in their order, that this round has
    /// used and has fetched.
    struct Visit {
        uint32_t round = 0;
        uint16_t used = 0;
        uint16_t fetched = 0;
    };

    /// No core is always the first to ask for a line, and so the one to miss it.
    void Shuffle(std::vector<size_t>& order) {
        for (size_t i = order.size(); i > 1; --i) {
            random_ = random_ * 6364136223846793005 + 1442695040888963407;
            std::swap(order[i - 1], order[(random_ >> 33) % i]);
        }
    }

    /// Allocations are laid out as they are first used, so that a time does not depend on the host's addresses.
    uint64_t BaseOf(const GlobalCopy& copy) {
        const auto [entry, isNew] = bases_.try_emplace(copy.allocation.serial, nextBase_);
        nextBase_ += isNew ? (uint64_t{copy.allocation.mebibytes} + 1) << 20 : 0;
        return entry->second;
    }

    size_t SetOf(uint64_t line) const {
        uint64_t hash = line / kPageLines * 0x9e3779b97f4a7c15;
        hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
        return ((hash >> 32) * (sets_.size() / kPageLines) >> 32) * kPageLines + line % kPageLines;
    }

    Locality Touch(const GlobalCopy& copy, const Step& step) {
        Locality locality;
        const Pattern pattern = Joined(step.global);
        const uint64_t address = BaseOf(copy) + copy.offset;
        const bool writes = step.from != Space::Gm;
        uint64_t last = 0;
        pattern.ForEachRun([&](int64_t offset) {
            const uint64_t begin = address + static_cast<uint64_t>(offset);
            const uint64_t inSector = sectorBytes_ - 1;
            locality.spareBytes += static_cast<uint32_t>((begin & inSector) + (~(begin + pattern.run - 1) & inSector));
            for (uint64_t line = begin / kL2LineBytes; line * kL2LineBytes < begin + pattern.run; ++line) {
                ++locality.requests;
                if (std::exchange(last, line) != line) {
                    Use(line, writes, locality);
                }
            }
        });
        return locality;
    }

    void Use(uint64_t line, bool writes, Locality& locality) {
        const size_t index = SetOf(line);
        uint32_t* lines = sets_[index].lines;
        Visit& visit = visits_[index];
        if (visit.round != round_) {
            visit = {round_, 0, 0};
        }
        const auto tag = static_cast<uint32_t>(line << 1);
        // Each line moves back by one place, until the wanted one is met, or the last drops out.
        uint32_t moved = lines[0];
        uint32_t way = 0;
        while ((moved & ~kWritten) != tag && way + 1 < kWays) {
            std::swap(moved, lines[++way]);
        }
        const bool hits = (moved & ~kWritten) == tag;
        const bool wasWritten = (moved & kWritten) != 0;
        lines[0] = tag | (writes || (hits && wasWritten) ? kWritten : 0);

        const bool isFetched = !writes && (!hits || (visit.fetched >> way & 1) != 0);
        locality.misses += isFetched && !hits ? 1 : 0;
        locality.late += isFetched && hits ? 1 : 0;
        locality.shared += hits && (visit.used >> way & 1) != 0 ? 1 : 0;
        locality.writeBacks += (isStreaming_ ? writes && !(hits && wasWritten) : !hits && wasWritten) ? 1 : 0;
        const auto moveToFront = [way](uint16_t bits, bool first) {
            const uint32_t before = (1U << way) - 1;
            return static_cast<uint16_t>((bits & ~(2 * before + 1)) | (bits & before) << 1 | (first ? 1 : 0));
        };
        visit.used = moveToFront(visit.used, true);
        visit.fetched = moveToFront(visit.fetched, isFetched);
    }

    std::vector<Set> sets_;
    std::vector<Visit> visits_;
    uint64_t sectorBytes_;  ///< A power of two.
    bool isStreaming_ = false;
    uint32_t round_ = 1;
    uint64_t random_ = 0;
    std::unordered_map<uint64_t, uint64_t> bases_;
    uint64_t nextBase_ = uint64_t{1} << 20;
};

/// Of a launch before which no other has run.
inline Localities LocalitiesOf(const Recording& recording, L2State start) {
    L2Cache cache(*recording.chip);
    if (start == L2State::Warm) {
        cache.Run(recording);
    }
    return {start, cache.Run(recording, start == L2State::Cold)};
}

}  // namespace cubekit::detail::emu
