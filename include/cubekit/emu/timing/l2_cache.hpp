// Finds what each copy meets in L2. The cores that run together are taken to advance evenly through their copies, so
// the outcome does not depend on any time.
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
    uint32_t misses = 0;
    uint32_t shared = 0;      ///< Those that another core asks for at the same time.
    uint32_t pages = 0;       ///< Not lines: the small pages that the copy enters.
    uint32_t spareBytes = 0;  ///< Those of its sectors that the copy does not want.
};

/// For each core, and each of its copies to or from GM.
using Localities = std::vector<std::vector<Locality>>;

class L2Cache {
public:
    explicit L2Cache(const Chip& chip)
        : capacity_((uint64_t{chip.l2MiB} << 20) / kL2LineBytes),
          sectorBytes_(TimingOf(chip).sectorBytes),
          clock_(2 * capacity_) {}

    /// Leaves the cache as the launch would.
    Localities Run(const Recording& recording) {
        Localities localities(recording.cores.size());
        const size_t together = size_t{recording.topology.Places()} * recording.groupCores;
        for (size_t first = 0; first < recording.cores.size(); first += together) {
            const size_t end = std::min(first + together, recording.cores.size());
            uint64_t rounds = 0;
            for (size_t core = first; core < end; ++core) {
                rounds = std::max<uint64_t>(rounds, recording.cores[core].addresses.size());
                localities[core].reserve(recording.cores[core].addresses.size());
            }
            std::vector<size_t> next(end - first);
            std::vector<size_t> order(end - first);
            std::iota(order.begin(), order.end(), first);
            for (uint64_t round = 1; round <= rounds; ++round, ++round_) {
                Shuffle(order);
                for (const size_t core : order) {
                    const CoreRecording& stream = recording.cores[core];
                    for (auto& done = localities[core]; done.size() < round * stream.addresses.size() / rounds;) {
                        const Step& step = stream.kinds[stream.steps[next[core - first]++]];
                        if (step.kind == Step::Kind::GlobalCopy) {
                            done.push_back(
                                Touch(stream.addresses[done.size()], step.global, static_cast<uint32_t>(core)));
                        }
                    }
                }
            }
        }
        return localities;
    }

private:
    static constexpr uint64_t kPageLines = 4096;

    struct Line {
        uint64_t used = 0;
        uint32_t round = 0;
        uint32_t core = 0;
    };

    /// No core is always the first to ask for a line, and so the one to miss it.
    void Shuffle(std::vector<size_t>& order) {
        for (size_t i = order.size(); i > 1; --i) {
            random_ = random_ * 6364136223846793005 + 1442695040888963407;
            std::swap(order[i - 1], order[(random_ >> 33) % i]);
        }
    }

    /// Dense rows are one run.
    static Pattern Joined(Pattern pattern) {
        for (Pattern::Level& level : pattern.levels) {
            if (level.step == static_cast<int64_t>(pattern.run)) {
                pattern.run *= level.count;
                level.count = 1;
            }
        }
        return pattern;
    }

    /// Least recently used, nearly: a line that was used a short while ago does not age the others again. The share of
    /// hits falls evenly, from all in a loop that fits to none in one that is half as large again.
    Locality Touch(uint64_t address, const Pattern& asked, uint32_t core) {
        constexpr uint64_t kLevels = 17;
        Locality locality;
        const Pattern pattern = Joined(asked);
        uint64_t page = 0;
        pattern.ForEachRun([&](int64_t offset) {
            const uint64_t begin = address + static_cast<uint64_t>(offset);
            const uint64_t inSector = sectorBytes_ - 1;
            locality.spareBytes += static_cast<uint32_t>((begin & inSector) + (~(begin + pattern.run - 1) & inSector));
            for (uint64_t number = begin / kL2LineBytes; number * kL2LineBytes < begin + pattern.run; ++number) {
                Line& line = LineAt(number);
                const uint64_t age = clock_ - line.used;
                const bool misses =
                    age >= capacity_ && age >= capacity_ + capacity_ * (clock_ % kLevels) / (2 * kLevels);
                const bool isShared = line.round == round_ && line.core != core;
                const uint64_t lastPage = std::exchange(page, number * kL2LineBytes / kSmallPageBytes);
                ++locality.requests;
                locality.misses += misses ? 1 : 0;
                locality.shared += isShared ? 1 : 0;
                locality.pages += page != lastPage ? 1 : 0;
                clock_ += age >= capacity_ / 4 ? 1 : 0;
                line = {clock_, round_, core};
            }
        });
        return locality;
    }

    Line& LineAt(uint64_t number) {
        if (page_ == nullptr || number / kPageLines != pageNumber_) {
            pageNumber_ = number / kPageLines;
            page_ = pages_.try_emplace(pageNumber_, kPageLines).first->second.data();
        }
        return page_[number % kPageLines];
    }

    uint64_t capacity_;
    uint64_t sectorBytes_;  ///< A power of two.
    uint64_t clock_;
    uint32_t round_ = 1;
    uint64_t random_ = 0;
    std::unordered_map<uint64_t, std::vector<Line>> pages_;
    uint64_t pageNumber_ = 0;
    Line* page_ = nullptr;
};

/// A warm L2 holds what the same launch left there.
inline Localities LocalitiesOf(const Recording& recording, bool isWarm) {
    L2Cache cache(*recording.chip);
    if (isWarm) {
        cache.Run(recording);
    }
    return cache.Run(recording);
}

}  // namespace cubekit::detail::emu
