// A vector core's part of attention: the softmax of its half of a tile's rows, and their output, which stays in UB.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/attention_buffers.hpp"
#include "cubekit/epilogue/online_softmax.hpp"
#include "cubekit/kernel/attention/channels.hpp"
#include "cubekit/kernel/attention/score_steps.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/scheduler/attention_step.hpp"

namespace cubekit::detail {

template <class T, class Modifier, class ArchTag>
class AttentionVector {
    using Then = AttentionStep::Then;
    static constexpr uint32_t kFloatBytes = sizeof(float);
    static constexpr uint32_t kElementBytes = sizeof(T);
    static constexpr uint32_t kStates = kStepsAhead<ArchTag> + 1;
    /// The end of A2's UB, which some of the vendor's calls use for themselves. A modifier may make such calls.
    static constexpr uint32_t kLeftToCalls = 8 << 10;

    static_assert(kPieceValues <= RowOps::kMaxReduced && kMaxStepKeys <= RowOps::kSpareValues);
    static_assert(kKeyGranule % kScoresAtOnce == 0 &&
                  DirectUbLayout({}, {0, kFractalRows}).rowParts ==
                      RowOps::kUbBytes + OnlineSoftmax::UbBytes(kFractalRows / 2, kDirectStepsAhead));
    static_assert(kIsDirect<ArchTag> || kPieceValues * (2 * kFloatBytes + kElementBytes) +
                                                kMaxTileValues / 2 * kFloatBytes + RowOps::kUbBytes +
                                                OnlineSoftmax::UbBytes(kMaxTileRows / 2) <=
                                            ArchTag::kValue.capacity.ub - kLeftToCalls);

public:
    CUBEKIT_DEVICE AttentionVector(CoreResources& resources, const AttentionCall& call, const AttentionPlan& plan,
                                   AttentionChannels<T, ArchTag>& channels, GM_ADDR workspace, const Modifier& modifier)
        : call_(call),
          channels_(channels),
          modifier_(modifier),
          workspace_(workspace),
          layout_(call, plan),
          maxRows_(plan.tiling.tileRows / 2),
          columns_(OutputColumns(call)),
          ops_(resources),
          output_(resources.Allocate<float, AscendC::TPosition::VECCALC>(maxRows_ * columns_ * kFloatBytes)),
          softmax_(resources, ops_, maxRows_, kStepsAhead<ArchTag>) {
        if constexpr (kIsDirect<ArchTag>) {
            const DirectUbLayout ub(call, plan.tiling);
            narrowed_.Open(resources, plan.slots.narrowed, ub.narrowed);
            loaded_.Open(resources, 2, ub.loaded);  // It comes last, since it may reach into the channels' slots.
        } else {
            loaded_.Open(resources, 2, kPieceValues * kFloatBytes);
            narrowed_.Open(resources, 1, kPieceValues * kElementBytes);
        }
    }

    /// From S to P.
    CUBEKIT_DEVICE void Start(const AttentionStep& step) {
        if (step.keys.Count() == 0) {
            return;
        }
        if constexpr (kIsDirect<ArchTag>) {
            states_[started_++ % kStates] = WeighInRegisters(step);
        } else {
            states_[started_++ % kStates] = WeighInPieces(step);
        }
    }

    /// Adds P V to the output.
    CUBEKIT_DEVICE void Finish(const AttentionStep& step) {
        if (step.keys.Count() == 0) {
            StoreZeros(step.tile);
            return;
        }
        state_ = states_[finished_++ % kStates];
        if constexpr (kIsDirect<ArchTag>) {
            AddInRegisters(step);
        } else {
            AddInPieces(step);
        }
        if (step.then == Then::HandOver) {
            HandOver(OwnRowsOf(step.tile));
        }
    }

    /// Adds the result that a block has handed over to the output of the last tile.
    CUBEKIT_DEVICE void Merge(const QueryTile& tile, uint32_t block) {
        const uint32_t own = OwnRowsOf(tile);
        if (own == 0) {
            return;
        }
        GM_ADDR partial = workspace_ + layout_.PartialOf(block);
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
        ForEachPiece(OwnRowsOf(tile), columns_, [&](uint32_t row, uint32_t rows) { StoreNormalised(tile, row, rows); });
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

    CUBEKIT_DEVICE AscendC::LocalTensor<T> ClaimNarrowed() {
        narrowSlot_ = narrowed_.After(narrowSlot_);
        narrowed_.Claim(narrowSlot_);
        return narrowed_[narrowSlot_];
    }

    /// The slot is then ready for a store, after which the caller releases it.
    CUBEKIT_DEVICE UbBytes PublishNarrowed() {
        narrowed_.HandOver(narrowSlot_);
        return narrowed_[narrowSlot_].template ReinterpretCast<uint8_t>();
    }

    CUBEKIT_DEVICE UbBytes Narrow(const ValueRows& x) {
        CastElements(ClaimNarrowed(), x.Data(), AscendC::RoundMode::CAST_RINT, x.Rows() * x.Columns());
        return PublishNarrowed();
    }

    /// Each piece of the scores is loaded from GM, and its weights go back there.
    CUBEKIT_DEVICE SoftmaxState WeighInPieces(const AttentionStep& step) {
        const uint32_t keys = step.keys.Count();
        const GlobalMatrix<float> scores = OwnRows(channels_.scores.Await(step.tile.Rows(), keys));
        const GlobalMatrix<T> weights = OwnRows(channels_.weights.Claim(step.tile.Rows(), keys));
        const uint32_t width = AlignUp(keys, RowOps::kRepeat);
        softmax_.BeginStep(scores.Rows(), step.isFirst);
        ForEachPiece(scores.Rows(), width, [&](uint32_t row, uint32_t rows) {
            const ScorePiece piece = PieceOf(step, Load(scores.Tile(row, 0, rows, keys), width), row);
            ScaleAndModify(piece, keys, call_.scale, modifier_);
            MaskByRows(piece, call_.mask, step);
            softmax_.Exponentiate(piece.Scores(), row);
            const UbBytes narrow = Narrow(piece.Scores());
            loaded_.Release(slot_);
            CUBEKIT_WORKS_ON("P");
            StoreRows(AddressOf(weights.Tile(row, 0, rows, keys)), narrow,
                      {rows, keys * kElementBytes, weights.Pitch() * kElementBytes, width * kElementBytes});
            narrowed_.Release(narrowSlot_);
        });
        channels_.scores.Release();
        channels_.weights.Publish();
        return softmax_.EndStep();
    }

    /// The scores are read where Fixpipe has put them, and the weights go to L1.
    CUBEKIT_DEVICE SoftmaxState WeighInRegisters(const AttentionStep& step) {
        const uint32_t keys = step.keys.Count();
        const uint32_t width = AlignUp(keys, kKeyGranule);
        const uint32_t firstRow = FirstOwnRow(step.tile.Rows());
        const ValueRows scores = channels_.scores.Await(step.tile.Rows(), width, width);
        // A positive scale keeps the largest score the largest and a masked one masked, so the softmax can apply it.
        const bool scalesLate = std::is_same_v<Modifier, PlainScores> && call_.scale > 0;
        if constexpr (std::is_same_v<Modifier, SoftCap>) {
            ScaleAndCap<ArchTag>(scores, call_.scale, modifier_);
        } else if (!scalesLate) {
            ForEachPiece(scores.Rows(), width, [&](uint32_t row, uint32_t rows) {
                ScaleAndModify(PieceOf(step, scores.Tile(row, 0, rows, width), row), keys, call_.scale, modifier_);
            });
        }
        MaskByBands<T>(scores, firstRow, call_.mask, step);
        const LocalMatrix<T> weights(ClaimNarrowed(), scores.Rows(), width, DirectUbLayout::StripPitch(scores.Rows()),
                                     false, kFractalRows);
        const SoftmaxState state = softmax_.Step(weights, scores, scalesLate ? call_.scale : 1.0F, step.isFirst);
        channels_.scores.Release();
        narrowed_.HandOver(narrowSlot_);
        CUBEKIT_WORKS_ON("P");
        CopyStripsToL1(channels_.weights.Claim(step.tile.Rows(), keys).Tile(firstRow, 0, scores.Rows(), keys),
                       weights.Tile(0, 0, scores.Rows(), keys));
        channels_.weights.Publish();
        narrowed_.Release(narrowSlot_);
        return state;
    }

    CUBEKIT_DEVICE void AddInPieces(const AttentionStep& step) {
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
                StoreNormalised(step.tile, row, rows);
            }
        });
        channels_.products.Release();
    }

    CUBEKIT_DEVICE void AddInRegisters(const AttentionStep& step) {
        const ValueRows product = channels_.products.Await(step.tile.Rows(), columns_);
        if (!step.isFirst) {
            SoftmaxInRegisters<T>::RescaleAndAdd(Output(0, product.Rows()), state_.rescale, product);
        } else if (product.Rows() != 0) {
            VectorOps(product.Rows() * columns_).Move(output_, product.Data());
        }
        channels_.products.Release();
        if (step.then == Then::Store && product.Rows() != 0) {
            StoreNormalised(step.tile, 0, product.Rows());
        }
    }

    /// `row` counts the core's own.
    CUBEKIT_DEVICE ScorePiece PieceOf(const AttentionStep& step, const ValueRows& scores, uint32_t row) const {
        return {scores, ops_, step.tile, FirstOwnRow(step.tile.Rows()) + row, step.keys.begin};
    }

    CUBEKIT_DEVICE void StoreNormalised(const QueryTile& tile, uint32_t row, uint32_t rows) {
        if constexpr (kIsDirect<ArchTag>) {
            SoftmaxInRegisters<T>::Normalise(ClaimNarrowed(), Output(row, rows), state_.sum[row]);
            Store(tile, row, rows, PublishNarrowed());
        } else {
            softmax_.Normalise(Output(row, rows), state_, row);
            Store(tile, row, rows, Narrow(Output(row, rows)));
        }
    }

    CUBEKIT_DEVICE void Store(const QueryTile& tile, uint32_t row, uint32_t rows, const UbBytes& narrow) {
        const uint32_t firstRow = FirstOwnRow(tile.Rows()) + row;
        const uint32_t ubPitch = columns_ * kElementBytes;
        CUBEKIT_WORKS_ON("output");
        tile.ForEachRun(call_, call_.out, firstRow, rows, [&](const RowRun& run) {
            StoreRows(reinterpret_cast<GM_ADDR>(run.address),
                      narrow[(run.row - firstRow) * ubPitch + run.column * kElementBytes],
                      {run.rows, call_.out.shape.size * kElementBytes, run.pitch * kElementBytes, ubPitch});
        });
        narrowed_.Release(narrowSlot_);
        VectorOps::Finish();  // The next tile overwrites what the cast reads.
    }

    CUBEKIT_DEVICE void StoreZeros(const QueryTile& tile) {
        ForEachPiece(OwnRowsOf(tile), columns_, [&](uint32_t row, uint32_t rows) {
            VectorOps(rows * columns_).Duplicate(Output(row, rows).Data(), 0);
            Store(tile, row, rows, Narrow(Output(row, rows)));
        });
    }

    /// The stores read the state and the output where they lie, between the events of the buffer for stores.
    CUBEKIT_DEVICE void HandOver(uint32_t rows) {
        if (rows == 0) {
            return;
        }
        CUBEKIT_WORKS_ON("workspace");
        const auto store = [&](uint32_t offset, const Values& from, uint32_t count) {
            StoreRows(workspace_ + layout_.PartialOf(BlockIndex()) + offset * kFloatBytes,
                      from.ReinterpretCast<uint8_t>(), {1, count * kFloatBytes, 0, 0});
        };
        narrowed_.HandOver(narrowSlot_);
        store(0, state_.max, rows);
        store(maxRows_, state_.sum, rows);
        store(2 * maxRows_, output_, rows * columns_);
        narrowed_.Release(narrowSlot_);
        narrowed_.Claim(narrowSlot_);
    }

    const AttentionCall& call_;
    AttentionChannels<T, ArchTag>& channels_;
    const Modifier& modifier_;
    GM_ADDR workspace_;
    AttentionWorkspace layout_;
    uint32_t maxRows_;
    uint32_t columns_;
    RowOps ops_;
    Values output_;
    OnlineSoftmax softmax_;
    StagedBuffer<float, AscendC::TPosition::VECIN, AscendC::HardEvent::MTE2_V, AscendC::HardEvent::V_MTE2> loaded_;
    StagedBuffer<T, AscendC::TPosition::VECOUT, AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> narrowed_;
    uint32_t slot_ = 0;
    uint32_t narrowSlot_ = 0;
    SoftmaxState states_[kStates];  ///< Of the steps that have started and not finished.
    SoftmaxState state_;            ///< Of the output.
    uint32_t started_ = 0;
    uint32_t finished_ = 0;
};

}  // namespace cubekit::detail
