// Sums the products over each block of K with their float scales, on a vector core.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/block_scales.hpp"
#include "cubekit/epilogue/visit.hpp"
#include "cubekit/pipeline/scale_table.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/tile/950/scale_and_add.hpp"
#include "cubekit/tile/ub_copy.hpp"

namespace cubekit::detail {

/// The float scales of a product. A has one for each row, and B one for each column or for each 128 of them.
struct BlockScales {
    ScaleTable a{};
    ScaleTable b{};
    uint32_t shiftB = 0;  ///< Column j of B has the scales of column j >> shiftB.
};

template <class ArchTag>
class BlockAccumulator {
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;
    using Sum = std::enable_if_t<ArchTag::kValue.abilities.registers, float>;
    static constexpr uint32_t kStagedBlocks = BlockScaleBuffers::kStagedBlocks;

public:
    CUBEKIT_DEVICE BlockAccumulator(CoreResources& resources, GemmCoord base, uint32_t sections,
                                    const BlockScales& scales)
        : buffers_(base, sections),
          scales_(scales),
          all_(resources.Allocate<Sum, TPosition::VECCALC>(sections * buffers_.sumBytes)) {
        staged_.Open(resources, 2, buffers_.stageBytes);
        summed_.Open(resources, 1);
        stored_.Open(resources, 1);
    }

    /// Starts a section's sums over some blocks of K. Their products come from the one at `start` among them to the
    /// last, and then from the first. `piece` has the columns of B, and may have no rows.
    CUBEKIT_DEVICE void Begin(const Piece& piece, uint32_t section, Band blocks, uint32_t start) {
        piece_ = piece;
        blocks_ = piece.rows != 0 ? blocks : Band{};
        start_ = start;
        added_ = 0;
        staging_ = {};
        sums_ = {all_[section * buffers_.rows * buffers_.pitch], piece.rows, piece.columns, buffers_.pitch};
        Fetch(0);
        if (piece.rows != 0) {
            stored_.Wait(0);
            AscendC::Duplicate(sums_.Data(), 0.0F, static_cast<int32_t>(piece.rows * buffers_.pitch));
        }
    }

    /// Adds the next strip of a block's product, which starts at that column of the piece. The zeros that stand for a K
    /// of 0 are left out.
    CUBEKIT_DEVICE void Add(const LocalMatrix<Sum>& strip, uint32_t column) {
        if (added_ == blocks_.count) {
            return;
        }
        if (added_ == staging_.first + staging_.count) {
            staging_ = {added_, StagedFrom(added_).count};
            stage_ = 1 - stage_;
            staged_.Await(stage_);
            Fetch(added_ + staging_.count);
        }
        const uint32_t within = added_ - staging_.first;
        ScaleList ofColumns = ListOf(scales_.b, staged_[stage_][buffers_.rows * kStagedBlocks], LinesOfB(), within);
        ofColumns.shift = scales_.shiftB;
        ofColumns.skipped = piece_.column + column - (LinesOfB().first << scales_.shiftB);
        ScaleAndAdd(sums_.Tile(0, column, strip.Rows(), strip.Columns()), strip,
                    ListOf(scales_.a, staged_[stage_], LinesOfA(), within), ofColumns);
        added_ += column + strip.Columns() == piece_.columns ? 1 : 0;
        if (added_ == staging_.first + staging_.count) {
            staged_.Release(stage_);
        }
    }

    /// Only the vector pipe may read them.
    CUBEKIT_DEVICE const LocalMatrix<Sum>& Sums() const { return sums_; }

    CUBEKIT_DEVICE void Store(const GlobalMatrix<float>& to) {
        if (piece_.rows != 0) {
            CUBEKIT_WORKS_ON("workspace");
            summed_.Pass();
            StoreRows(reinterpret_cast<GM_ADDR>(to.Data().GetPhyAddr(0)),
                      sums_.Data().template ReinterpretCast<uint8_t>(),
                      {piece_.rows, piece_.columns * kSize, to.Pitch() * kSize, buffers_.pitch * kSize});
            stored_.Set(0);
        }
    }

private:
    static constexpr uint32_t kSize = sizeof(float);

    // The piece's rows or columns of a table of scales.
    CUBEKIT_DEVICE Band LinesOfA() const { return {piece_.row, piece_.rows}; }
    CUBEKIT_DEVICE Band LinesOfB() const {
        const uint32_t first = piece_.column >> scales_.shiftB;
        return {first, ((piece_.column + piece_.columns - 1) >> scales_.shiftB) - first + 1};
    }

    /// A stage keeps the table's order, in rows that start with a block of UB.
    CUBEKIT_DEVICE static ScaleList ListOf(const ScaleTable& table, const AscendC::LocalTensor<float>& stage,
                                           Band lines, uint32_t block) {
        return table.matrix.transposed ? ScaleList{stage, block, kStagedBlocks}
                                       : ScaleList{stage, block * AlignUp(lines.count, kStagedBlocks), 1};
    }

    CUBEKIT_DEVICE void Load(const AscendC::LocalTensor<float>& stage, const ScaleTable& table, Band lines,
                             Band blocks) const {
        const uint32_t rows = table.matrix.transposed ? lines.count : blocks.count;
        const uint32_t rowBytes = (table.matrix.transposed ? blocks.count : lines.count) * kSize;
        LoadRows(stage.ReinterpretCast<uint8_t>(), table.At(piece_.group, blocks.first, lines.first),
                 {rows, rowBytes, table.matrix.pitch * kSize, AlignUp(rowBytes, kBlockBytes)});
    }

    /// The blocks of the stage that starts after so many products.
    CUBEKIT_DEVICE Band StagedFrom(uint32_t products) const {
        const uint32_t first = (start_ + products) % blocks_.count;
        return {blocks_.first + first, Min(kStagedBlocks, blocks_.count - Max(first, products))};
    }

    /// Starts to load their scales, into the stage that is not in use.
    CUBEKIT_DEVICE void Fetch(uint32_t products) {
        if (products == blocks_.count) {
            return;
        }
        const uint32_t stage = 1 - stage_;
        const Band blocks = StagedFrom(products);
        staged_.Claim(stage);
        {
            CUBEKIT_WORKS_ON("scales of A");
            Load(staged_[stage], scales_.a, LinesOfA(), blocks);
        }
        CUBEKIT_WORKS_ON("scales of B");
        Load(staged_[stage][buffers_.rows * kStagedBlocks], scales_.b, LinesOfB(), blocks);
        staged_.Publish(stage);
    }

    BlockScaleBuffers buffers_;
    BlockScales scales_;
    AscendC::LocalTensor<Sum> all_;
    LocalMatrix<Sum> sums_;
    StagedBuffer<float, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> staged_;
    EventSlots<HardEvent::V_MTE3> summed_;
    EventSlots<HardEvent::MTE3_V> stored_;
    Piece piece_{};
    Band blocks_{};
    uint32_t start_ = 0;
    uint32_t added_ = 0;
    Band staging_{};  ///< The products whose scales are in the current stage.
    uint32_t stage_ = 0;
};

}  // namespace cubekit::detail
