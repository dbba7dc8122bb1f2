// A vector core's part of attention: the softmax of its half of a tile's rows, and their output, which stays in UB.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/online_softmax.hpp"
#include "cubekit/kernel/attention/channels.hpp"
#include "cubekit/kernel/attention/score_modifiers.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/scheduler/attention_step.hpp"

namespace cubekit::detail {

template <class T, class Modifier, class ArchTag>
class AttentionVector {
    using Then = AttentionStep::Then;
    static constexpr uint32_t kFloatBytes = sizeof(float);
    static constexpr uint32_t kElementBytes = sizeof(T);
    /// The end of UB, which some of the vendor's calls use for themselves. A modifier may make such calls.
    static constexpr uint32_t kLeftToCalls = 8 << 10;

    static_assert(kPieceValues <= RowOps::kMaxReduced && kMaxStepKeys <= RowOps::kSpareValues);
    static_assert(kPieceValues * (2 * kFloatBytes + kElementBytes) + kMaxTileValues / 2 * kFloatBytes +
                      RowOps::kUbBytes + OnlineSoftmax::UbBytes(kMaxTileRows / 2) <=
                  ArchTag::kValue.capacity.ub - kLeftToCalls);

public:
    CUBEKIT_DEVICE AttentionVector(CoreResources& resources, const AttentionCall& call, const AttentionPlan& plan,
                                   AttentionChannels<T>& channels, const Modifier& modifier)
        : call_(call),
          channels_(channels),
          modifier_(modifier),
          maxRows_(plan.tiling.tileRows / 2),
          columns_(OutputColumns(call)),
          ops_(resources),
          output_(resources.Allocate<float, AscendC::TPosition::VECCALC>(maxRows_ * columns_ * kFloatBytes)),
          softmax_(resources, ops_, maxRows_) {
        loaded_.Open(resources, 2, kPieceValues * kFloatBytes);
        narrowed_.Open(resources, 1, kPieceValues * kElementBytes);
    }

    /// From S to P.
    CUBEKIT_DEVICE void Start(const AttentionStep& step) {
        const uint32_t keys = step.keys.Count();
        if (keys == 0) {
            return;
        }
        const GlobalMatrix<float> scores = OwnRows(channels_.scores.Await(step.tile.Rows(), keys));
        const GlobalMatrix<T> weights = OwnRows(channels_.weights.Claim(step.tile.Rows(), keys));
        const uint32_t width = AlignUp(keys, RowOps::kRepeat);
        softmax_.BeginStep(scores.Rows(), step.isFirst);
        ForEachPiece(scores.Rows(), width, [&](uint32_t row, uint32_t rows) {
            const ValueRows piece = Load(scores.Tile(row, 0, rows, keys), width);
            Score({piece, ops_, step.tile, FirstOwnRow(step.tile.Rows()) + row, step.keys.begin}, step);
            softmax_.Exponentiate(piece, row);
            const UbBytes narrow = Narrow(piece);
            loaded_.Release(slot_);
            CUBEKIT_WORKS_ON("P");
            StoreRows(AddressOf(weights.Tile(row, 0, rows, keys)), narrow,
                      {rows, keys * kElementBytes, weights.Pitch() * kElementBytes, width * kElementBytes});
            narrowed_.Release(0);
        });
        channels_.scores.Release();
        channels_.weights.Publish();
        states_[started_++ % 2] = softmax_.EndStep();
    }

    /// Adds P V to the output.
    CUBEKIT_DEVICE void Finish(const AttentionStep& step) {
        if (step.keys.Count() == 0) {
            StoreZeros(step.tile);
            return;
        }
        state_ = states_[finished_++ % 2];
        if (!step.isFirst) {
            ops_.Mul(Output(0, OwnRowsOf(step.tile)), state_.rescale);
        }
        const GlobalMatrix<float> product = OwnRows(channels_.products.Await(step.tile.Rows(), columns_));
        ForEachPiece(product.Rows(), columns_, [&](uint32_t row, uint32_t rows) {
            const Values piece = Load(product.Tile(row, 0, rows, columns_), columns_).Data();
            const Values output = Output(row, rows).Data();
            if (step.isFirst) {
                VectorOps(rows * columns_).Move(output, piece);
            } else {
                VectorOps(rows * columns_).Add(output, output, piece);
            }
            loaded_.Release(slot_);
            if (step.then == Then::Store) {
                softmax_.Normalise(Output(row, rows), state_, row);
                Store(step.tile, row, rows);
            }
        });
        channels_.products.Release();
        if (step.then == Then::HandOver) {
            HandOver(product.Rows());
        }
    }

    /// Adds the result that a block has handed over to the output of the last tile.
    CUBEKIT_DEVICE void Merge(const QueryTile& tile, uint32_t block) {
        const uint32_t own = OwnRowsOf(tile);
        if (own == 0) {
            return;
        }
        GM_ADDR partial = channels_.PartialOf(block);
        const Values lists = Load({partial, 2, own, maxRows_}, maxRows_).Data();
        state_ = softmax_.Merge(lists, lists[maxRows_]);
        loaded_.Release(slot_);
        ops_.Mul(Output(0, own), state_.rescale);
        const GlobalMatrix<float> other(partial + 2 * maxRows_ * kFloatBytes, own, columns_, columns_);
        ForEachPiece(own, columns_, [&](uint32_t row, uint32_t rows) {
            const ValueRows piece = Load(other.Tile(row, 0, rows, columns_), columns_);
            ops_.Mul(piece, softmax_.MergedRescale()[row]);
            VectorOps(rows * columns_).Add(Output(row, rows).Data(), Output(row, rows).Data(), piece.Data());
            loaded_.Release(slot_);
        });
    }

    CUBEKIT_DEVICE void StoreMerged(const QueryTile& tile) {
        ForEachPiece(OwnRowsOf(tile), columns_, [&](uint32_t row, uint32_t rows) {
            softmax_.Normalise(Output(row, rows), state_, row);
            Store(tile, row, rows);
        });
    }

private:
    template <class Element>
    CUBEKIT_DEVICE static GM_ADDR AddressOf(const GlobalMatrix<Element>& view) {
        return reinterpret_cast<GM_ADDR>(reinterpret_cast<uint64_t>(view.Data().GetPhyAddr()));
    }

    CUBEKIT_DEVICE static uint32_t OwnRowsOf(const QueryTile& tile) {
        return AscendC::GetSubBlockIdx() == 0 ? CeilDiv(tile.Rows(), 2) : tile.Rows() / 2;
    }

    /// Calls `use(firstRow, rows)`.
    template <class Use>
    CUBEKIT_DEVICE static void ForEachPiece(uint32_t rows, uint32_t width, const Use& use) {
        const uint32_t most = kPieceValues / width / RowOps::kBlock * RowOps::kBlock;
        for (uint32_t row = 0; row < rows; row += most) {
            use(row, Min(most, rows - row));
        }
    }

    CUBEKIT_DEVICE ValueRows Output(uint32_t row, uint32_t rows) const {
        return {output_[row * columns_], rows, columns_, columns_};
    }

    /// Into the next slot, which the caller releases.
    CUBEKIT_DEVICE ValueRows Load(const GlobalMatrix<float>& from, uint32_t width) {
        CUBEKIT_WORKS_ON("workspace");
        slot_ = loaded_.After(slot_);
        loaded_.Claim(slot_);
        LoadRows(loaded_[slot_].template ReinterpretCast<uint8_t>(), AddressOf(from),
                 {from.Rows(), from.Columns() * kFloatBytes, from.Pitch() * kFloatBytes, width * kFloatBytes});
        loaded_.HandOver(slot_);
        return {loaded_[slot_], from.Rows(), width, width};
    }

    /// The result is ready for a store, after which the caller releases it.
    CUBEKIT_DEVICE UbBytes Narrow(const ValueRows& x) {
        narrowed_.Claim(0);
        CastElements(narrowed_[0], x.Data(), AscendC::RoundMode::CAST_RINT, x.Rows() * x.Columns());
        narrowed_.HandOver(0);
        return narrowed_[0].template ReinterpretCast<uint8_t>();
    }

    /// Scales, modifies and masks.
    CUBEKIT_DEVICE void Score(const ScorePiece& piece, const AttentionStep& step) const {
        const ValueRows& x = piece.Scores();
        const KeyRange keys = step.keys;
        if (keys.Count() != x.Columns()) {
            RowOps::Fill(x, keys.Count(), x.Columns(), 0);
            VectorOps::Finish();
        }
        VectorOps(x.Rows() * x.Columns()).Muls(x.Data(), x.Data(), call_.scale);
        modifier_(piece);
        RowOps::Fill(x, keys.Count(), x.Columns(), kMaskedScore);
        for (uint32_t row = 0; HasMaskedKeys(step) && row < x.Rows(); ++row) {
            const KeyRange seen = call_.mask.SeenBy(piece.PositionOf(row), piece.PositionOf(row), keys.end);
            const ValueRows line = x.Tile(row, 0, 1, x.Columns());
            RowOps::Fill(line, 0, Max(seen.begin, keys.begin) - keys.begin, kMaskedScore);
            RowOps::Fill(line, Max(seen.end, keys.begin) - keys.begin, keys.Count(), kMaskedScore);
        }
        VectorOps::Finish();
    }

    /// The keys that all rows see start with the last row's, and end with the first row's.
    CUBEKIT_DEVICE bool HasMaskedKeys(const AttentionStep& step) const {
        const int64_t first = step.tile.sequence.PositionOf(step.tile.firstQuery);
        const KeyRange common = call_.mask.SeenBy(first + step.tile.queries - 1, first, step.keys.end);
        return common.begin > step.keys.begin || common.end < step.keys.end;
    }

    CUBEKIT_DEVICE void Store(const QueryTile& tile, uint32_t row, uint32_t rows) {
        const UbBytes narrow = Narrow(Output(row, rows));
        const uint32_t firstRow = FirstOwnRow(tile.Rows()) + row;
        const uint32_t ubPitch = columns_ * kElementBytes;
        CUBEKIT_WORKS_ON("output");
        tile.ForEachRun(call_, call_.out, firstRow, rows, [&](const RowRun& run) {
            StoreRows(reinterpret_cast<GM_ADDR>(run.address),
                      narrow[(run.row - firstRow) * ubPitch + run.column * kElementBytes],
                      {run.rows, call_.out.shape.size * kElementBytes, run.pitch * kElementBytes, ubPitch});
        });
        narrowed_.Release(0);
        VectorOps::Finish();  // The next tile overwrites what the cast reads.
    }

    CUBEKIT_DEVICE void StoreZeros(const QueryTile& tile) {
        ForEachPiece(OwnRowsOf(tile), columns_, [&](uint32_t row, uint32_t rows) {
            VectorOps(rows * columns_).Duplicate(Output(row, rows).Data(), 0);
            Store(tile, row, rows);
        });
    }

    /// The stores read the state and the output where they lie, between the events of the buffer for stores.
    CUBEKIT_DEVICE void HandOver(uint32_t rows) {
        if (rows == 0) {
            return;
        }
        CUBEKIT_WORKS_ON("workspace");
        const auto store = [&](uint32_t offset, const Values& from, uint32_t count) {
            StoreRows(channels_.PartialOf(BlockIndex()) + offset * kFloatBytes, from.ReinterpretCast<uint8_t>(),
                      {1, count * kFloatBytes, 0, 0});
        };
        narrowed_.HandOver(0);
        store(0, state_.max, rows);
        store(maxRows_, state_.sum, rows);
        store(2 * maxRows_, output_, rows * columns_);
        narrowed_.Release(0);
        narrowed_.Claim(0);
    }

    const AttentionCall& call_;
    AttentionChannels<T>& channels_;
    const Modifier& modifier_;
    uint32_t maxRows_;
    uint32_t columns_;
    RowOps ops_;
    Values output_;
    OnlineSoftmax softmax_;
    StagedBuffer<float, AscendC::TPosition::VECIN, AscendC::HardEvent::MTE2_V, AscendC::HardEvent::V_MTE2> loaded_;
    StagedBuffer<T, AscendC::TPosition::VECOUT, AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> narrowed_;
    uint32_t slot_ = 0;
    SoftmaxState states_[2];  ///< Of the steps that have started and not finished.
    SoftmaxState state_;      ///< Of the output.
    uint32_t started_ = 0;
    uint32_t finished_ = 0;
};

}  // namespace cubekit::detail
