// What the nodes share that need whole rows of the result. They keep their child's value in the workspace, and go over
// it when all vector cores are done.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/epilogue/memory_nodes.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"

namespace cubekit::detail {

/// Of the kept rows, in floats. It keeps them apart by whole blocks.
CUBEKIT_HOST_DEVICE constexpr uint64_t KeptPitch(GemmCoord shape) { return AlignUp(uint64_t{shape.n}, kRepeatFloats); }

CUBEKIT_HOST_DEVICE constexpr uint64_t KeptBytes(GemmCoord shape) { return shape.m * KeptPitch(shape) * sizeof(float); }

/// A vector core's pass over its share of the kept rows, with the next piece loading while one is used.
class RowPass {
    using HardEvent = AscendC::HardEvent;

public:
    static constexpr uint32_t kValues = 5;  ///< Of the visit, which it holds.

    /// The cores share out `rows` rows. With `areRowsShared` and fewer rows than cores, they share each row too.
    CUBEKIT_DEVICE RowPass(Visit& visit, uint32_t rows, bool areRowsShared = true)
        : visit_(visit), kept_(visit.TakeWorkspace(KeptBytes(visit.shape))) {
        const uint32_t cores = VectorCoreCount();
        const uint32_t parts = areRowsShared ? Max(cores / Max(rows, 1), 1) : 1;
        width_ = Min(AlignUp(CeilDiv(Max(visit.shape.n, 1), parts), kLeastPieceElements / 2), visit.capacity);
        perRow_ = CeilDiv(visit.shape.n, width_);
        const uint64_t items = FirstOf(rows);
        const uint64_t share = areRowsShared ? CeilDiv(items, cores) : FirstOf(CeilDiv(rows, cores));
        begin_ = Min(static_cast<uint64_t>(AscendC::GetBlockIdx()) * share, items);
        end_ = Min(begin_ + share, items);
        for (Value& value : values_) {
            value = visit.NewValue();
        }
        // The epilogue's own events are all done, since the cores have just met.
        AscendC::PipeBarrier<PIPE_ALL>();
        loaded_.Open(*visit.resources, 1);
        used_.Open(*visit.resources, 2);
        narrowed_.Open(*visit.resources, 1);
        stored_.Open(*visit.resources, 1);
    }

    RowPass(const RowPass&) = delete;
    RowPass& operator=(const RowPass&) = delete;

    CUBEKIT_DEVICE ~RowPass() {
        AscendC::PipeBarrier<PIPE_ALL>();
        for (const Value& value : values_) {
            visit_.Free(value);
        }
    }

    // The pieces are numbered row by row. This core has those from Begin to End.
    CUBEKIT_DEVICE uint64_t Begin() const { return begin_; }
    CUBEKIT_DEVICE uint64_t End() const { return end_; }
    CUBEKIT_DEVICE uint64_t FirstOf(uint32_t row) const { return uint64_t{row} * perRow_; }

    CUBEKIT_DEVICE Piece PieceAt(uint64_t item) const {
        const uint32_t column = static_cast<uint32_t>(item % perRow_) * width_;
        return {static_cast<uint32_t>(item / perRow_), column, 1, Min(width_, visit_.shape.n - column)};
    }

    /// Calls `use(values)` with a piece of a kept row, which it may overwrite.
    template <class Use>
    CUBEKIT_DEVICE void Read(const Piece& piece, const Use& use) {
        const Values values = values_[slot_].data;
        {
            CUBEKIT_WORKS_ON("workspace");
            used_.Wait(slot_);
            LoadRows(values.ReinterpretCast<uint8_t>(),
                     kept_ + (piece.row * KeptPitch(visit_.shape) + piece.column) * sizeof(float),
                     {1, piece.columns * 4, 0, 0});
            loaded_.Pass();
        }
        use(values);
        used_.Set(slot_);
        slot_ = 1 - slot_;
    }

    template <DataType kType>
    CUBEKIT_DEVICE void Write(GM_ADDR to, const Values& values, uint32_t count) {
        const UbBytes narrow = values_[2].data.ReinterpretCast<uint8_t>();
        stored_.Wait(0);
        if constexpr (IsSmallFloat(kType)) {
            VectorOps(count).NarrowToFloat8<ElementOf<kType>>(narrow, values, Spare(0));
        } else {
            VectorOps(count).Narrow(narrow, values, kType, Spare(0), Spare(1));
        }
        narrowed_.Pass();
        StoreRows(to, narrow, {1, static_cast<uint32_t>(BytesOf(kType, count)), 0, 0});
        stored_.Set(0);
    }

    /// Two values that keep nothing across a Write.
    CUBEKIT_DEVICE const Values& Spare(uint32_t which) const { return values_[3 + which].data; }

private:
    Visit& visit_;
    GM_ADDR kept_;
    uint32_t width_;
    uint32_t perRow_;
    uint64_t begin_;
    uint64_t end_;
    Value values_[kValues];
    EventSlots<HardEvent::MTE2_V> loaded_;
    EventSlots<HardEvent::V_MTE2> used_;
    EventSlots<HardEvent::V_MTE3> narrowed_;
    EventSlots<HardEvent::MTE3_V> stored_;
    uint32_t slot_ = 0;
};

/// Keeps its child's value, and passes it on. Its operand is written at the end, by the node that derives from it.
template <DataType kType, class Child>
struct WholeRowsNode : OperandNode<kType, Access::Kind::Reduce> {
    static constexpr StagingCost kStaging{sizeof(float)};
    static constexpr uint32_t kValuesInEnd = RowPass::kValues + 2;
    static constexpr GraphCost kCost =
        Then(Child::kCost, 0, {{}, kStaging, kValuesInEnd}).With(&GraphCost::reduces, true);

    Status CheckGroups(const Groups& groups) const {
        return FirstRefusal({{groups.kind == Grouping::Batch || groups.kind == Grouping::AlongK, {Rule::WholeRows}},
                             {this->operand.matrices != 1, {Rule::GroupedReduction}}});
    }

    CUBEKIT_HOST_DEVICE uint64_t WorkspaceBytes(GemmCoord shape) const { return KeptBytes(shape); }

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        visitor(child);
    }

    /// Every pass takes the workspace in the same order.
    CUBEKIT_DEVICE void Begin(Visit& visit) const { visit.TakeWorkspace(KeptBytes(visit.shape)); }

    CUBEKIT_DEVICE Value Evaluate(Visit& visit) const {
        static_assert(kIsOnTensors<kType>);
        const Value value = child.Evaluate(visit);
        const UbBytes out = visit.TakeOutput(StagingCost{kStaging});
        VectorOps(visit.piece.Count()).Move(out.ReinterpretCast<float>(), value.data);
        return value;
    }

    CUBEKIT_DEVICE void Flush(Visit& visit) const {
        CUBEKIT_WORKS_ON("workspace");
        const Piece& piece = visit.piece;
        const uint64_t pitch = KeptPitch(visit.shape) * sizeof(float);
        StoreRows(visit.TakeWorkspace(KeptBytes(visit.shape)) + piece.row * pitch + piece.column * sizeof(float),
                  visit.TakeOutput(StagingCost{kStaging}), {piece.rows, piece.columns * 4, pitch, piece.Pitch() * 4});
    }

    Child child;
};

}  // namespace cubekit::detail
