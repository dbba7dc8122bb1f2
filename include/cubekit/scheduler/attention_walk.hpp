// Which steps of attention a block takes. As in stream-K, the keys of all tiles are laid end to end, each with a cost,
// and each team of blocks takes an equal share. Every core works that out for itself from the lengths. So causal,
// ragged and decoding batches are all balanced by one rule, and only the first and the last tile of a share can be
// split.
#pragma once

#include <cstdint>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/scheduler/attention_step.hpp"
#include "cubekit/scheduler/sequence_walk.hpp"

namespace cubekit::detail {

class AttentionWalk {
public:
    CUBEKIT_DEVICE AttentionWalk(const AttentionCall& call, const AttentionPlan& plan, uint32_t block)
        : call_(call), plan_(plan), block_(block), sequences_(call) {
        for (SequenceWalk all(call); !all.IsDone(); all.Advance()) {
            total_ += CostOfColumn(all.Current()) * Columns();
        }
        begin_ = StartOf(Share());
        end_ = StartOf(Share() + 1);
        // Whole sequences and columns are skipped without a look at each tile.
        for (; !sequences_.IsDone(); sequences_.Advance()) {
            const uint64_t cost = CostOfColumn(sequences_.Current());
            if (origin_ + cost * Columns() > begin_) {
                column_ = static_cast<uint32_t>((begin_ - origin_) / cost);
                origin_ += column_ * cost;
                break;
            }
            origin_ += cost * Columns();
        }
        Advance();
    }

    CUBEKIT_DEVICE bool IsDone() const { return isDone_; }
    CUBEKIT_DEVICE const AttentionStep& Current() const { return step_; }

    CUBEKIT_DEVICE void Advance() {
        using Then = AttentionStep::Then;
        step_.isFirst = step_.keys.end == own_.end;
        if (step_.isFirst && !TakeTile()) {
            isDone_ = true;
            return;
        }
        const uint32_t begin = step_.isFirst ? own_.begin : step_.keys.end;
        const uint32_t left = own_.end - begin;
        step_.keys = {begin, begin + Min(left, AlignUp(EvenPart(left, plan_.tiling.stepKeys), kKeyGranule))};
        step_.then = step_.keys.end != own_.end        ? Then::Continue
                     : own_.begin != taken_.keys.begin ? Then::HandOver
                     : own_.end != taken_.keys.end     ? Then::Merge
                                                       : Then::Store;
    }

    /// After a step that ends in Merge: calls `use(block)` for each block that hands its result over, in their order.
    template <class Use>
    CUBEKIT_DEVICE void ForEachHelper(const Use& use) const {
        for (uint32_t share = Share() + 1; taken_.GranulesBefore(StartOf(share)) < taken_.granules; ++share) {
            if (taken_.GranulesBefore(StartOf(share)) != taken_.GranulesBefore(StartOf(share + 1))) {
                use(share * plan_.team + block_ % plan_.team);
            }
        }
    }

private:
    /// A tile's place among the costs.
    struct Stretch {
        uint64_t origin = 0;
        uint32_t queries = 0;
        KeyRange keys{};
        uint32_t granules = 0;  ///< At least one, since a tile with no keys has zeros to store.
        uint32_t weight = 0;    ///< Of a granule.

        /// Loading the queries and storing the output cost about as much as one more granule.
        CUBEKIT_DEVICE uint64_t Cost() const { return uint64_t{weight} * (granules + 1); }

        CUBEKIT_DEVICE uint32_t GranulesBefore(uint64_t cut) const {
            return static_cast<uint32_t>(Min((Max(cut, origin) - origin) / weight, granules));
        }
    };

    CUBEKIT_DEVICE uint32_t Share() const { return block_ / plan_.team; }
    CUBEKIT_DEVICE uint32_t ColumnsOfGroup() const { return call_.GroupHeads() / plan_.tileHeads; }

    /// A column is the tiles of a sequence that have the same heads. A team takes one for each of its blocks at once.
    CUBEKIT_DEVICE uint32_t Columns() const { return call_.k.shape.heads / plan_.team * ColumnsOfGroup(); }

    CUBEKIT_DEVICE uint64_t StartOf(uint32_t share) const {
        const uint32_t shares = plan_.tiling.cores / plan_.team;
        return total_ / shares * share + total_ % shares * share / shares;
    }

    CUBEKIT_DEVICE Stretch StretchAt(const Sequence& sequence, uint32_t query, uint64_t origin) const {
        const uint32_t queries = EvenPart(sequence.queries.length - query, plan_.tiling.tileRows / plan_.tileHeads);
        const KeyRange keys = call_.mask.SeenBy(sequence.PositionOf(query), sequence.PositionOf(query + queries - 1),
                                                sequence.keys.length);
        // Reading a key and its value, perhaps from HBM, takes about as long as its scores for so many rows.
        const uint32_t keyRows = (call_.k.shape.size + call_.v.shape.size) * 3 / 4;
        return {origin, queries, keys, Max(CeilDiv(keys.Count(), kKeyGranule), 1), queries * plan_.tileHeads + keyRows};
    }

    CUBEKIT_DEVICE uint64_t CostOfColumn(const Sequence& sequence) const {
        uint64_t cost = 0;
        for (uint32_t query = 0; query < sequence.queries.length;) {
            const Stretch tile = StretchAt(sequence, query, 0);
            cost += tile.Cost();
            query += tile.queries;
        }
        return cost;
    }

    /// Moves to the next tile of which the share has a granule.
    CUBEKIT_DEVICE bool TakeTile() {
        while (origin_ < end_) {
            if (query_ == sequences_.Current().queries.length) {
                NextColumn();
                continue;
            }
            const Stretch tile = StretchAt(sequences_.Current(), query_, origin_);
            const uint32_t first = tile.GranulesBefore(begin_);
            const uint32_t end = tile.GranulesBefore(end_);
            const uint32_t firstQuery = query_;
            query_ += tile.queries;
            origin_ += tile.Cost();
            if (first != end) {
                const uint32_t keyHead = column_ / ColumnsOfGroup() * plan_.team + block_ % plan_.team;
                const uint32_t firstHead = keyHead * call_.GroupHeads() + column_ % ColumnsOfGroup() * plan_.tileHeads;
                step_.tile = {sequences_.Current(), keyHead, firstHead, plan_.tileHeads, firstQuery, tile.queries};
                ++step_.tileNumber;
                taken_ = tile;
                own_ = {tile.keys.begin + first * kKeyGranule, Min(tile.keys.begin + end * kKeyGranule, tile.keys.end)};
                return true;
            }
        }
        return false;
    }

    CUBEKIT_DEVICE void NextColumn() {
        query_ = 0;
        if (++column_ == Columns() || sequences_.Current().queries.length == 0) {
            column_ = 0;
            sequences_.Advance();
        }
    }

    const AttentionCall& call_;
    const AttentionPlan& plan_;
    uint32_t block_;
    // Among the costs: all tiles, and the share.
    uint64_t total_ = 0;
    uint64_t begin_ = 0;
    uint64_t end_ = 0;

    // The next tile to look at.
    SequenceWalk sequences_;
    uint32_t column_ = 0;
    uint32_t query_ = 0;
    uint64_t origin_ = 0;

    Stretch taken_;
    KeyRange own_;  ///< The block's part of that tile's keys.
    AttentionStep step_;
    bool isDone_ = false;
};

}  // namespace cubekit::detail
