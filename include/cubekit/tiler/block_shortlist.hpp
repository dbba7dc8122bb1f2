// Narrows the base blocks down to a few, by the cycles of their products and loads alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>

#include "cubekit/config/validator.hpp"
#include "cubekit/tiler/expected_groups.hpp"
#include "cubekit/tiler/rates.hpp"

namespace cubekit::detail {

/// Keeps the best few for whole tiles, for whole tiles beside a resident A or B, and for a split of K.
class BlockShortlist {
public:
    BlockShortlist(const Plan& request, const Chip& chip, const ChipTiming& timing, bool maySplit, bool mayKeep)
        : request_(request), chip_(chip), timing_(timing), bytes_(BitsOf(request.problem.a.type) / 8.0) {
        const Extents rows = ExtentsOf(Side::A);
        const Extents columns = ExtentsOf(Side::B);
        const Problem& problem = request.problem;
        const double cores = FirstSet(request.tiling.cores, chip.cubeCores);
        const double k =
            1.0 * problem.shape.k / (problem.groups.kind == Grouping::AlongK ? std::max(problem.groups.count, 1U) : 1);
        const double macs = MacsPerCycle(problem.a.type, timing);
        // Where tiles go straight to UB, it must hold one of each section.
        const uint32_t together = chip.architecture.abilities.groupPaths ? SectionsOf(problem) : 1;
        for (uint32_t i = 0; i < rows.count; ++i) {
            for (uint32_t j = 0; j < columns.count; ++j) {
                const Extent& m = rows.items[i];
                const Extent& n = columns.items[j];
                const double area = 1.0 * m.size * n.size;
                if (together * area * kAccumulatorBytes > static_cast<double>(chip.architecture.capacity.l0c)) {
                    continue;
                }
                const double tiles = m.tiles * n.tiles;
                const double rounds = std::ceil(tiles / cores);
                const double computing = std::max(area / macs, StagingCycles(m.size, n.size, problem, timing));
                const double ends =
                    area * kAccumulatorBytes / timing.fixpipeRate + 4 * (m.loading + n.loading) * kFractalRows;
                // With one accumulator, the cube unit waits for each store.
                const bool isDoubled =
                    2 * area * kAccumulatorBytes <= static_cast<double>(chip.architecture.capacity.l0c);
                const bool hidesStore = isDoubled || request.switches.unitFlag;
                const double between = timing.hitLatency + (hidesStore ? 0 : area * 2 / timing.fixpipeRate);
                const auto inRounds = [&](double loading) {
                    return rounds * (k * (std::max(computing, loading) + loading / 16) + between) + ends;
                };
                Keep(lists_[0], {m.size, n.size, inRounds(m.Streamed(n.shareOfL1) + n.Streamed(m.shareOfL1))});
                if (mayKeep && m.fitsL1) {
                    Keep(lists_[1], {m.size, n.size,
                                     inRounds(n.Streamed(m.shareOfL1 / 2) +
                                              m.wholeLoading / std::clamp(n.tiles, 1.0, std::max(rounds, 1.0)))});
                }
                if (mayKeep && n.fitsL1) {
                    Keep(lists_[2], {m.size, n.size,
                                     inRounds(m.Streamed(n.shareOfL1 / 2) +
                                              n.wholeLoading / std::clamp(m.tiles, 1.0, std::max(rounds, 1.0)))});
                }
                if (maySplit) {
                    Keep(lists_[3],
                         {m.size, n.size,
                          (inRounds(m.loading + n.loading) - ends) * tiles / cores / std::max(rounds, 1.0) + 2 * ends});
                }
            }
        }
    }

    /// Calls `visit(baseM, baseN)` once for each.
    template <class Visit>
    void ForEachListed(const Visit& visit) const {
        for (uint32_t list = 0; list < std::size(lists_); ++list) {
            for (const Entry& entry : lists_[list]) {
                bool isNew = entry.m != 0;
                for (uint32_t earlier = 0; earlier < list; ++earlier) {
                    for (const Entry& other : lists_[earlier]) {
                        isNew = isNew && (other.m != entry.m || other.n != entry.n);
                    }
                }
                if (isNew) {
                    visit(entry.m, entry.n);
                }
            }
        }
    }

    /// The same for every block, in case the rules allow none of those.
    template <class Visit>
    void ForEach(const Visit& visit) const {
        const Extents rows = ExtentsOf(Side::A);
        const Extents columns = ExtentsOf(Side::B);
        for (uint32_t i = 0; i < rows.count * columns.count; ++i) {
            visit(rows.items[i / columns.count].size, columns.items[i % columns.count].size);
        }
    }

    /// The same for the blocks whose sides are multiples of 64, or the least that make so few tiles.
    template <class Visit>
    void ForEachTight(const Visit& visit) const {
        const Extents rows = ExtentsOf(Side::A);
        const Extents columns = ExtentsOf(Side::B);
        for (uint32_t i = 0; i < rows.count; ++i) {
            for (uint32_t j = 0; rows.IsTight(i) && j < columns.count; ++j) {
                if (columns.IsTight(j)) {
                    visit(rows.items[i].size, columns.items[j].size);
                }
            }
        }
    }

private:
    static constexpr uint32_t kLimits[] = {512, 480, 448, 416, 384, 368, 352, 336, 320, 304, 288, 272, 256, 240,
                                           224, 208, 192, 176, 160, 144, 128, 112, 96,  80,  64,  48,  32,  16};
    static constexpr uint32_t kListed = 10;

    struct Extent {
        uint32_t size;
        double tiles;
        double loading;       ///< Cycles for each element of K.
        bool fitsL1;          ///< With all of K, beside the other operand's panels.
        double wholeLoading;  ///< In a panel with all of K, which is one run if the rows are dense.
        double shareOfL1;     ///< Of such a panel.

        /// With two whole panels if they fit. `taken` is the share of L1 that the other operand would like, for each
        /// slot.
        double Streamed(double taken) const {
            return shareOfL1 + std::min(taken, 0.25) <= 0.5 ? wholeLoading : loading;
        }
    };

    struct Extents {
        Extent items[std::size(kLimits)];
        uint32_t count = 0;

        bool IsTight(uint32_t i) const {
            return i + 1 == count || items[i + 1].tiles != items[i].tiles || items[i].size % 64 == 0;
        }
    };

    struct Entry {
        uint32_t m = 0;
        uint32_t n = 0;
        double cycles = std::numeric_limits<double>::infinity();
    };

    static void Keep(Entry (&list)[kListed], Entry entry) {
        for (Entry& listed : list) {
            if (entry.cycles < listed.cycles) {
                std::swap(entry, listed);
            }
        }
    }

    Extents ExtentsOf(Side side) const {
        const bool isA = side == Side::A;
        const Problem& problem = request_.problem;
        const Storage& storage = StorageOf(side, problem);
        const Tiling& given = request_.tiling;
        const GemmCoord alignment = BaseAlignment(request_, chip_.architecture);
        const uint32_t whole = isA ? problem.shape.m : ResultShape(problem).n;
        const uint32_t task = std::min(whole, FirstSet(isA ? given.single.m : given.single.n, whole));
        // The bias table and the Fixpipe buffer hold a row of 256.
        const uint32_t widest =
            !isA && (problem.bias != DataType::None || problem.quantisation == Quantisation::Vector) ? 256 : kLimits[0];
        Extents extents{};
        for (const uint32_t limit : kLimits) {
            const uint32_t size =
                FirstSet(isA ? given.base.m : given.base.n,
                         AlignUp(std::clamp(task, 1U, std::min(limit, widest)), isA ? alignment.m : alignment.n));
            if (size == 0 || (extents.count != 0 && extents.items[extents.count - 1].size == size)) {
                continue;
            }
            const double tiles =
                isA ? (problem.groups.kind == Grouping::AlongM ? PlannedTileRows(problem, size)
                                                               : problem.groups.count * ExpectedTileRows(problem, size))
                    : SectionsOf(problem) * CeilDiv(whole, size);
            const double rowBytes =
                (isA ? std::min(1.0 * size, whole / std::max(tiles / problem.groups.Results(), 1.0) * 1.25)
                     : std::min(size, whole)) *
                bytes_;
            const bool isCutIntoRows = storage.format == Format::Nd && isA == storage.transposed;
            const uint64_t cut = CommonAlignment(BytesOf(storage.type, size));
            const double requests = isCutIntoRows ? MostLines(rowBytes, cut) : rowBytes / kL2LineBytes;
            const double carried = rowBytes + (isCutIntoRows ? SpareBytes(rowBytes, cut, timing_) : 0);
            const double misses = !isA && DecodesWithExperts(problem) ? rowBytes / kL2LineBytes : 0;
            const double asking = requests * timing_.hitRequest + misses * timing_.missRequest;
            const uint64_t pitch = BytesOf(storage.type, MatrixOf(side, problem.shape, storage).pitch);
            const bool isSlow = chip_.architecture.abilities.nd2nz && HasSlowRows(side, problem);
            const double loading =
                carried / (isSlow ? Nd2NzRate(CommonAlignment(pitch), timing_) : timing_.readRate) + asking;
            const bool joinsRows = !isCutIntoRows && pitch % kBlockBytes == 0;
            const double shareOfL1 =
                size * bytes_ * problem.shape.k / static_cast<double>(chip_.architecture.capacity.l1);
            extents.items[extents.count++] = {
                size,     tiles, loading, shareOfL1 <= 0.85, joinsRows ? carried / timing_.readRate + asking : loading,
                shareOfL1};
        }
        return extents;
    }

    const Plan& request_;
    const Chip& chip_;
    const ChipTiming& timing_;
    double bytes_;  ///< Of an input's element.
    Entry lists_[4][kListed];
};

}  // namespace cubekit::detail
