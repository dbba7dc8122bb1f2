// A step of attention, and its tile of queries. config/attention_plan.hpp defines both words.
#pragma once

#include <cstdint>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/scheduler/sequence_walk.hpp"

namespace cubekit::detail {

/// Rows of a tile that one copy moves.
struct RowRun {
    uint32_t row;
    uint32_t rows;
    uint32_t column;  ///< On the chip. It is 0 unless heads of keys are joined.
    uint64_t address;
    uint64_t pitch;
};

/// Row r is head r / queries at query r % queries.
struct QueryTile {
    Sequence sequence{};
    uint32_t keyHead = 0;
    uint32_t firstHead = 0;
    uint32_t heads = 0;
    uint32_t firstQuery = 0;
    uint32_t queries = 0;

    CUBEKIT_HOST_DEVICE constexpr uint32_t Rows() const { return heads * queries; }
    CUBEKIT_HOST_DEVICE constexpr uint32_t HeadOf(uint32_t row) const { return firstHead + row / queries; }
    CUBEKIT_HOST_DEVICE constexpr uint32_t QueryOf(uint32_t row) const { return firstQuery + row % queries; }

    /// Calls `use(run)` for the rows from `firstRow`, as they lie in `operand`, which is the call's q or out.
    template <class Use>
    CUBEKIT_DEVICE void ForEachRun(const AttentionCall& call, const HeadsOperand& operand, uint32_t firstRow,
                                   uint32_t rows, const Use& use) const {
        const uint32_t joined = call.k.shape.size / call.q.shape.size;
        const uint32_t sharers = call.GroupHeads() / joined;  // The query heads of each of the joined heads.
        const bool isAlongHeads = queries == 1 && operand.strides.head >= operand.shape.size;
        const uint64_t pitch = Max(isAlongHeads ? operand.strides.head : operand.strides.token, operand.shape.size);
        const uint32_t end = firstRow + rows;
        for (uint32_t row = firstRow; row < end;) {
            const uint32_t head = HeadOf(row);
            const uint32_t count = Min(end - row, isAlongHeads ? sharers - head % sharers : queries - row % queries);
            use(RowRun{row, count, head / sharers % joined * operand.shape.size,
                       operand.At(sequence.queries.entry, head, sequence.queries.start + QueryOf(row)), pitch});
            row += count;
        }
    }
};

struct AttentionStep {
    /// What the block does with the tile after this step.
    enum class Then : uint8_t {
        Continue,
        Store,     ///< It has taken all of the tile's keys.
        HandOver,  ///< An earlier block has taken the first keys, and merges this result into its own.
        Merge,     ///< Later blocks take the remaining keys.
    };

    QueryTile tile{};
    uint32_t tileNumber = 0;  ///< It counts the block's tiles from 1.
    KeyRange keys{};          ///< Empty only if no row of the tile sees any key.
    bool isFirst = false;     ///< Of the block's steps with this tile.
    Then then = Then::Continue;
};

}  // namespace cubekit::detail
