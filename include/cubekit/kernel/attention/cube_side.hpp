// The cube core's part of attention: both products, on the one main loop.
#pragma once

#include <cstdint>

#include "cubekit/block/block_mmad.hpp"
#include "cubekit/epilogue/block_epilogue.hpp"
#include "cubekit/kernel/attention/channels.hpp"
#include "cubekit/scheduler/attention_step.hpp"

namespace cubekit::detail {

/// Copies Q and K, or with `kIsOfValues` V, to L1 in the main loop's place, since none of them need be one matrix.
template <bool kIsOfValues, class ArchTag>
struct AttentionCopies {
    template <Side kSide>
    static constexpr bool kCopies = kSide == Side::B || !kIsOfValues;

    /// The starts of `panel` count base blocks. Q is one panel, and so is the whole width of K and V.
    template <Side kSide, class T>
    CUBEKIT_DEVICE void Copy(const AscendC::LocalTensor<T>& to, const PanelBlock& panel) const {
        if constexpr (kSide == Side::A) {
            CUBEKIT_WORKS_ON("Q");
            step->tile.ForEachRun(*call, call->q, 0, panel.outer,
                                  [&](const RowRun& run) { CopyQueries(to, panel.outer, run); });
        } else if constexpr (kIsOfValues) {
            CUBEKIT_WORKS_ON("V");
            ZeroKPadding<ArchTag>(to, AlignUp(panel.k, kFractalRows), GlobalMatrix<T>(nullptr, panel.outer, panel.k, 0),
                                  false);
            CopyTokens(to, call->v, panel.kStart * baseKeys, panel.k);
        } else {
            CUBEKIT_WORKS_ON("K");
            CopyTokens(to, call->k, panel.outerStart * baseKeys, panel.outer);
        }
    }

    const AttentionCall* call = nullptr;
    const AttentionStep* step = nullptr;
    uint32_t baseKeys = 0;

private:
    template <class T>
    CUBEKIT_DEVICE static void CopyRun(const NzMatrix<T>& panel, const RowRun& run, uint32_t columns) {
        CopyToL1<ArchTag>(panel.At(run.row, run.column), panel.rows,
                          GlobalMatrix<T>(reinterpret_cast<GM_ADDR>(run.address), run.rows, columns, run.pitch), true);
    }

    /// Where heads of keys are joined, the columns of the other heads get zeros.
    template <class T>
    CUBEKIT_DEVICE void CopyQueries(const AscendC::LocalTensor<T>& to, uint32_t rows, const RowRun& run) const {
        const NzMatrix<T> panel{to, AlignUp(rows, kFractalRows)};
        const auto zero = [&](uint32_t begin, uint32_t end) {
            if (begin != end) {
                ZeroRows(panel.At(0, begin).template ReinterpretCast<uint16_t>(), (end - begin) / kBlockElements<T>,
                         panel.rows, run.row, run.row + run.rows);
            }
        };
        zero(0, run.column);
        CopyRun(panel, run, call->q.shape.size);
        zero(run.column + call->q.shape.size, call->k.shape.size);
    }

    /// `first` counts from the step's first key. Each page takes a copy.
    template <class T>
    CUBEKIT_DEVICE void CopyTokens(const AscendC::LocalTensor<T>& to, const HeadsOperand& from, uint32_t first,
                                   uint32_t count) const {
        const HeadsShape shape = from.shape;
        for (uint32_t done = 0; done < count;) {
            const uint32_t key = step->keys.begin + first + done;
            const TokenSpan& keys = step->tile.sequence.keys;
            const uint32_t entry = call->pageTable.isUsed ? PageAt(key / shape.length) : keys.entry;
            const uint32_t token = call->pageTable.isUsed ? key % shape.length : keys.start + key;
            const uint32_t run = Min(count - done, shape.length - token);
            CopyRun(NzMatrix<T>{to, AlignUp(count, kFractalRows)},
                    {done, run, 0, from.At(entry, step->tile.keyHead, token), Max(from.strides.token, shape.size)},
                    shape.size);
            done += run;
        }
    }

    CUBEKIT_DEVICE uint32_t PageAt(uint32_t index) const {
        CUBEKIT_WORKS_ON("page table");
        const uint32_t sequence = step->tile.sequence.index;
        const int64_t page =
            TensorAt<int32_t>(call->pageTable.address).GetValue(sequence * call->pageTable.pitch + index);
        if (page < 0 || page >= call->k.shape.batch) {
            AscendC::printf("cubekit: page %u of sequence %u is %lld, outside 0 to %u\n", index, sequence, page,
                            call->k.shape.batch - 1);
            AscendC::Trap();
        }
        return static_cast<uint32_t>(page);
    }
};

template <class T, class ArchTag>
class AttentionCube {
public:
    CUBEKIT_DEVICE AttentionCube(CoreResources& resources, const AttentionCall& call, const AttentionPlan& plan,
                                 AttentionChannels<T, ArchTag>& channels)
        : call_(call),
          channels_(channels),
          buffers_(resources, plan.loops),
          scores_(resources, plan.loops[0], buffers_),
          products_(resources, plan.loops[1], buffers_),
          store_(resources, plan.loops[0]) {
        scores_.copies = {&call, nullptr, plan.loops[0].tiling.base.n};
        products_.copies = {&call, nullptr, plan.loops[1].tiling.base.k};
    }

    /// S = Q K^T.
    CUBEKIT_DEVICE void Start(const AttentionStep& step) {
        const uint32_t rows = step.tile.Rows();
        const uint32_t keys = step.keys.Count();
        if (keys == 0) {
            return;
        }
        OperandSource<T> queries(Extents(rows, call_.k.shape.size));
        queries.shareTag = step.tileNumber;  // So Q stays in L1 for all of its steps.
        scores_.copies.step = &step;
        const auto store = Claim(channels_.scores, rows, keys, AlignUp(keys, kKeyGranule));
        scores_(queries, Extents(keys, call_.k.shape.size).Transposed(), {}, store);
        channels_.scores.Publish();
    }

    /// P V.
    CUBEKIT_DEVICE void Finish(const AttentionStep& step) {
        const uint32_t rows = step.tile.Rows();
        const uint32_t keys = step.keys.Count();
        if (keys == 0) {
            return;
        }
        products_.copies.step = &step;
        const auto store = Claim(channels_.products, rows, OutputColumns(call_), OutputColumns(call_));
        products_(AwaitWeights(rows, keys), Extents(keys, OutputColumns(call_)), {}, store);
        channels_.weights.Release();
        channels_.products.Publish();
    }

private:
    /// Returns the store that fills the slot. In UB its rows have that pitch.
    template <class Channel>
    CUBEKIT_DEVICE auto Claim(Channel& channel, [[maybe_unused]] uint32_t rows, [[maybe_unused]] uint32_t columns,
                              [[maybe_unused]] uint32_t pitch) {
        if constexpr (kIsDirect<ArchTag>) {
            channel.Claim(pitch);
            return [&channel](const AccumulatorTile<float>& tile) { channel.Put(tile); };
        } else {
            store_.SetOutput(channel.Claim(rows, columns));
            return [this](const AccumulatorTile<float>& tile) { store_(tile); };
        }
    }

    CUBEKIT_DEVICE OperandSource<T> AwaitWeights(uint32_t rows, uint32_t keys) {
        const auto slot = channels_.weights.Await(rows, keys);
        if constexpr (kIsDirect<ArchTag>) {
            OperandSource<T> weights(Extents(rows, keys));
            weights.resident = {slot.Data(), static_cast<uint32_t>(slot.Pitch())};
            return weights;
        } else {
            return slot;
        }
    }

    /// For an operand that the main loop does not read itself. With no pitch, no tile of it points far away.
    CUBEKIT_DEVICE GlobalMatrix<T> Extents(uint32_t rows, uint32_t columns) const {
        return {reinterpret_cast<GM_ADDR>(call_.q.address), rows, columns, 0};
    }

    const AttentionCall& call_;
    AttentionChannels<T, ArchTag>& channels_;
    CubeBuffers<ArchTag> buffers_;
    BlockMmad<kScoresConfig, MatrixType<T>, MatrixType<T, Order::ColumnMajor>, void, ArchTag,
              AttentionCopies<false, ArchTag>>
        scores_;
    BlockMmad<kWeightsConfig, MatrixType<T>, MatrixType<T>, void, ArchTag, AttentionCopies<true, ArchTag>> products_;
    BlockEpilogue<EpilogueStore, kScoresConfig, float, ArchTag> store_;
};

}  // namespace cubekit::detail
