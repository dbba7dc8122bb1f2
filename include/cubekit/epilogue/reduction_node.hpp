// The node of a graph that reduces. Each vector core gathers its own partial results in the workspace, and at the end
// the cores combine them in a fixed order, so a sum is the same from run to run.
#pragma once

#include <cstdint>

#include "cubekit/arch/chip.hpp"
#include "cubekit/epilogue/memory_nodes.hpp"

namespace cubekit {

enum class Reduction : uint8_t { Sum, Max, Min };

namespace detail {

/// The vector instructions of one kind of reduction.
struct Reducer {
    CUBEKIT_DEVICE float Identity() const {
        constexpr float kInfinity = __builtin_inff();
        return kind == Reduction::Sum ? 0.0F : kind == Reduction::Max ? -kInfinity : kInfinity;
    }

    template <class... Arguments>
    CUBEKIT_DEVICE void Combine(const Values& into, const Values& x, const Arguments&... coverage) const {
        if (kind == Reduction::Sum) {
            AscendC::Add(into, into, x, coverage...);
        } else if (kind == Reduction::Max) {
            AscendC::Max(into, into, x, coverage...);
        } else {
            AscendC::Min(into, into, x, coverage...);
        }
        VectorOps::Finish();
    }

    /// Leaves the result in the first row.
    CUBEKIT_DEVICE void FoldRows(const Values& values, uint32_t rows, uint32_t pitch) const {
        for (; rows > 1; rows -= rows / 2) {
            Combine(values, values[(rows - rows / 2) * pitch], static_cast<int32_t>(rows / 2 * pitch));
        }
    }

    /// One result for each row. The mask leaves out the padding.
    CUBEKIT_DEVICE void FoldColumns(const Values& out, const Values& values, const Piece& piece,
                                    const Values& spare) const {
        const auto rows = static_cast<uint8_t>(piece.rows);
        const AscendC::BinaryRepeatParams strides(1, 1, 1, kBlocksInRepeat, kBlocksInRepeat,
                                                  static_cast<uint8_t>(piece.Pitch() / kBlockFloats));
        VectorOps(piece.rows * kRepeatFloats).Duplicate(spare, Identity());
        for (uint32_t column = 0; column < piece.columns; column += kRepeatFloats) {
            Combine(spare, values[column], uint64_t{Min(kRepeatFloats, piece.columns - column)}, rows, strides);
        }
        constexpr int32_t kLanes = kRepeatFloats;
        constexpr AscendC::ReduceOrder kOnlyValue = AscendC::ReduceOrder::ORDER_ONLY_VALUE;
        if (kind == Reduction::Sum) {
            AscendC::WholeReduceSum(out, spare, kLanes, rows, 1, 1, kBlocksInRepeat);
        } else if (kind == Reduction::Max) {
            AscendC::WholeReduceMax(out, spare, kLanes, rows, 1, 1, kBlocksInRepeat, kOnlyValue);
        } else {
            AscendC::WholeReduceMin(out, spare, kLanes, rows, 1, 1, kBlocksInRepeat, kOnlyValue);
        }
        VectorOps::Finish();
    }

    CUBEKIT_DEVICE void StoreAtomically(GM_ADDR to, const UbBytes& from, uint32_t count) const {
        if (kind == Reduction::Sum) {
            AscendC::SetAtomicAdd<float>();
        } else if (kind == Reduction::Max) {
            AscendC::SetAtomicMax<float>();
        } else {
            AscendC::SetAtomicMin<float>();
        }
        StoreRows<float>(to, from, {1, count * 4, 0, 0});
        AscendC::DisableDmaAtomic();
        AscendC::PipeBarrier<PIPE_MTE3>();  // Atomics do not race, but their order decides a sum's last bits.
    }

    Reduction kind;
};

}  // namespace detail

/// Reduces its child's value to a vector of float that lies along `kAlong`, and passes the value on.
template <Along kAlong, class Child>
struct VisitorReduction : detail::OperandNode<DataType::F32, detail::Access::Kind::Reduce, false> {
    static constexpr detail::StagingCost kStaging{0, 4 * (kAlong == Along::Columns ? detail::kMaxPieceColumns : 256)};
    static constexpr uint32_t kValuesInEnd = 2;
    static constexpr detail::GraphCost kCost =
        detail::Then(Child::kCost, 1, {{}, kStaging, 2}).With(&detail::GraphCost::reduces, true);

    Status Check(GemmCoord shape) const { return detail::CheckVector(operand, Length(shape)); }
    Status CheckGroups(const Groups& /*groups*/) const {
        return operand.matrices == 1 ? Status{} : Status{Rule::GroupedReduction};
    }
    CUBEKIT_HOST_DEVICE uint64_t WorkspaceBytes(GemmCoord shape) const { return kMaxVectorCores * PartialBytes(shape); }

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        visitor(child);
    }

    CUBEKIT_DEVICE void Begin(detail::Visit& visit) const {
        CUBEKIT_WORKS_ON("workspace");
        GM_ADDR own = OwnPartials(visit);
        const detail::Value identity = visit.NewValue();
        VectorOps(visit.capacity).Duplicate(identity.data, reducer.Identity());
        AscendC::PipeBarrier<PIPE_ALL>();
        for (uint64_t at = 0; at < PartialBytes(visit.shape); at += visit.capacity * sizeof(float)) {
            const auto bytes =
                static_cast<uint32_t>(detail::Min(PartialBytes(visit.shape) - at, visit.capacity * sizeof(float)));
            detail::StoreRows(own + at, identity.data.ReinterpretCast<uint8_t>(), {1, bytes, 0, 0});
        }
        AscendC::PipeBarrier<PIPE_ALL>();
        visit.Free(identity);
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        const detail::Piece& piece = visit.piece;
        const detail::Value value = child.Evaluate(visit);
        const Values out = visit.TakeOutput(detail::StagingCost{kStaging}).ReinterpretCast<float>();
        const detail::Value folded = visit.NewValue();
        const detail::Value spare = visit.NewValue();
        if constexpr (kAlong == Along::Rows) {
            reducer.FoldColumns(out, value.data, piece, spare.data);
        } else {
            VectorOps(piece.Count()).Move(folded.data, value.data);
            reducer.FoldRows(folded.data, piece.rows, piece.Pitch());
            kAlong == Along::Columns ? VectorOps(piece.columns).Move(out, folded.data)
                                     : reducer.FoldColumns(out, folded.data, {0, 0, 1, piece.columns}, spare.data);
        }
        visit.Free(folded);
        visit.Free(spare);
        return value;
    }

    CUBEKIT_DEVICE void Flush(detail::Visit& visit) const {
        CUBEKIT_WORKS_ON("workspace");
        const detail::Piece& piece = visit.piece;
        reducer.StoreAtomically(
            OwnPartials(visit) +
                (kAlong == Along::Neither ? 0 : uint64_t{Length({piece.row, piece.column})}) * sizeof(float),
            visit.TakeOutput(detail::StagingCost{kStaging}), Length({piece.rows, piece.columns}));
    }

    /// The cores share out the result, a repeat at a time.
    CUBEKIT_DEVICE void End(detail::Visit& visit) const {
        constexpr uint32_t kWidth = detail::kRepeatFloats;
        GM_ADDR partials = visit.TakeWorkspace(WorkspaceBytes(visit.shape));
        const uint32_t cores = detail::VectorCoreCount();
        const uint32_t length = Length(visit.shape);
        const detail::Value total = visit.NewValue();
        const detail::Value loaded = visit.NewValue();
        for (auto at = static_cast<uint64_t>(AscendC::GetBlockIdx()) * kWidth; at < length;
             at += uint64_t{cores} * kWidth) {
            VectorOps(kWidth).Duplicate(total.data, reducer.Identity());
            for (uint32_t core = 0; core < cores; core += visit.capacity / kWidth) {
                CUBEKIT_WORKS_ON("workspace");
                const uint32_t rows = detail::Min(visit.capacity / kWidth, cores - core);
                detail::LoadRows(loaded.data.ReinterpretCast<uint8_t>(),
                                 partials + core * PartialBytes(visit.shape) + at * sizeof(float),
                                 {rows, kWidth * 4, PartialBytes(visit.shape), kWidth * 4});
                AscendC::PipeBarrier<PIPE_ALL>();
                reducer.FoldRows(loaded.data, rows, kWidth);
                reducer.Combine(total.data, loaded.data, int32_t{kWidth});
                AscendC::PipeBarrier<PIPE_ALL>();
            }
            CUBEKIT_WORKS_ON(kAlong == Along::Columns ? "of ReduceEachColumn"
                             : kAlong == Along::Rows  ? "of ReduceEachRow"
                                                      : "of ReduceAll");
            detail::StoreRows(operand.data + at * sizeof(float), total.data.ReinterpretCast<uint8_t>(),
                              {1, static_cast<uint32_t>(detail::Min<uint64_t>(kWidth, length - at)) * 4, 0, 0});
            AscendC::PipeBarrier<PIPE_ALL>();
        }
        visit.Free(total);
        visit.Free(loaded);
    }

    detail::Reducer reducer;
    Child child;

private:
    CUBEKIT_HOST_DEVICE static uint32_t Length(GemmCoord extent) {
        return kAlong == Along::Columns ? extent.n : kAlong == Along::Rows ? extent.m : 1;
    }

    /// Of one core.
    CUBEKIT_HOST_DEVICE static uint64_t PartialBytes(GemmCoord shape) {
        return detail::AlignUp(uint64_t{Length(shape)} * sizeof(float), kFractalBytes);
    }

    CUBEKIT_DEVICE GM_ADDR OwnPartials(detail::Visit& visit) const {
        return visit.TakeWorkspace(WorkspaceBytes(visit.shape)) +
               static_cast<uint64_t>(AscendC::GetBlockIdx()) * PartialBytes(visit.shape);
    }
};

}  // namespace cubekit
