// Finds what each copy meets in L2. The cores that run together are taken to advance evenly through their copies, one
// round after another, so the outcome does not depend on any time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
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
          states_(sets_.size()),
          sectorBytes_(TimingOf(chip).sectorBytes) {}

    /// What a launch finds, beside the lines that this cache holds.
    enum class Start : uint8_t {
        AsItIs,
        /// It follows others of its kind on other data, and pushes out a line that they wrote for each that it writes.
        Streaming,
        AllPresent,
    };

    /// Whether the launch's allocations take so little of the cache that less than one set in a thousand overflows.
    bool HoldsEasily(const Recording& recording) const {
        std::unordered_set<uint64_t> allocations;
        uint64_t bytes = 0;
        for (const CoreRecording& core : recording.cores) {
            for (const GlobalCopy& copy : core.copies) {
                const bool isNew = allocations.insert(copy.allocation.serial).second;
                bytes += isNew ? uint64_t{copy.allocation.mebibytes} << 20 : 0;
            }
        }
        return bytes / kL2LineBytes < sets_.size() * 6;
    }

    /// Leaves the cache as the launch would.
    std::vector<std::vector<Locality>> Run(const Recording& recording, Start start = Start::AsItIs) {
        start_ = start;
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

    /// The numbers of the lines that it holds; 0 is none.
    struct alignas(64) Set {
        uint32_t lines[kWays] = {};
    };

    /// What else a set knows. The sets of bits have one for each way.
    struct SetState {
        uint64_t order = 0xfedcba9876543210;  ///< The ways in four bits each, with the one used last at the bottom.
        uint16_t written = 0;
        uint16_t round = 0;  ///< The last in which the set was used. The next two are of that round.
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

    /// The way that holds the line, or kWays. Tuning spends its time here, so it has no branch.
    static uint32_t Find(const Set& set, uint32_t line) {
        using Four = int32_t __attribute__((vector_size(16)));
        Four found{};
        Four distances{kWays, kWays - 1, kWays - 2, kWays - 3};
        for (uint32_t way = 0; way < kWays; way += 4, distances -= 4) {
            Four lines;
            std::memcpy(&lines, &set.lines[way], sizeof lines);
            found |= (lines == static_cast<int32_t>(line)) & distances;
        }
        return kWays - static_cast<uint32_t>(found[0] | found[1] | found[2] | found[3]);
    }

    static uint64_t MovedToBottom(uint64_t order, uint64_t way) {
        constexpr uint64_t kOnes = 0x1111111111111111;
        const uint64_t others = order ^ (way * kOnes);
        const uint64_t zeros = (others - kOnes) & ~others & (kOnes << 3);
        const uint64_t top = zeros & (~zeros + 1);  // The highest of the way's four bits.
        return (order & ~(2 * top - 1)) | (order & ((top >> 3) - 1)) << 4 | way;
    }

    void Use(uint64_t line, bool writes, Locality& locality) {
        const size_t index = SetOf(line);
        SetState& state = states_[index];
        const uint32_t found = Find(sets_[index], static_cast<uint32_t>(line));
        const auto way = found != kWays ? found : static_cast<uint32_t>(state.order >> 60);
        sets_[index].lines[way] = static_cast<uint32_t>(line);
        state.order = MovedToBottom(state.order, way);

        // Each of these is 0 or 1.
        const uint32_t hit = found != kWays ? 1 : 0;
        const uint32_t write = writes ? 1 : 0;
        const uint32_t wasWritten = state.written >> way & 1;
        const uint32_t thisRound = std::exchange(state.round, round_) == round_ ? 0xffff : 0;
        const uint32_t miss = ~hit & ~write & (start_ != Start::AllPresent ? 1 : 0);
        const uint32_t late = hit & ~write & (state.fetched & thisRound) >> way;
        locality.misses += miss;
        locality.late += late;
        locality.shared += hit & (state.used & thisRound) >> way;
        locality.writeBacks += start_ == Start::Streaming ? write & ~(hit & wasWritten) : ~hit & wasWritten;
        const auto with = [way](uint32_t bits, uint32_t bit) {
            return static_cast<uint16_t>((bits & ~(1U << way)) | bit << way);
        };
        state.written = with(state.written, write | (hit & wasWritten));
        state.used = with(state.used & thisRound, 1);
        state.fetched = with(state.fetched & thisRound, miss | late);
    }

    std::vector<Set> sets_;
    std::vector<SetState> states_;
    uint64_t sectorBytes_;  ///< A power of two.
    Start start_ = Start::AsItIs;
    uint16_t round_ = 1;
    uint64_t random_ = 0;
    std::unordered_map<uint64_t, uint64_t> bases_;
    uint64_t nextBase_ = uint64_t{1} << 20;
};

/// Of a launch before which no other has run.
inline Localities LocalitiesOf(const Recording& recording, L2State start) {
    L2Cache cache(*recording.chip);
    if (start != L2State::Warm) {
        return {start,
                cache.Run(recording, start == L2State::Cold ? L2Cache::Start::Streaming : L2Cache::Start::AsItIs)};
    }
    if (cache.HoldsEasily(recording)) {  // That spares the first run.
        return {start, cache.Run(recording, L2Cache::Start::AllPresent)};
    }
    cache.Run(recording);
    return {start, cache.Run(recording)};
}

}  // namespace cubekit::detail::emu
