// The description of Elementwise; Requantise and CompareRegisterMove.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/lane_ops.hpp"
#include "cubekit/emu/compute/quantise.hpp"
#include "cubekit/emu/compute/rounding.hpp"
#include "cubekit/emu/instructions/copy.hpp"
#include "cubekit/emu/instructions/elementwise_run.hpp"
#include "cubekit/emu/instructions/lanes.hpp"

namespace cubekit::detail::emu {

/// Whether each lane of a repeat lies as far from the start in both.
inline bool HaveOneShape(const Strided& x, const Strided& y, const Lanes& lanes) {
    return x.type != DataType::None && y.type != DataType::None && BitsOf(x.type) == BitsOf(y.type) &&
           x.blockStride == y.blockStride && (x.repeatStride == y.repeatStride || lanes.repeats == 1);
}

inline bool IsDestination(const Elementwise& op, const Strided& source) {
    return source.operand.address == op.dst.operand.address && HaveOneShape(source, op.dst, op.lanes);
}

/// True if the repeats lie one after the other, or interleaved as in NZ, so that none shares a block with another.
inline bool HasOwnBlocks(const Strided& x, const Lanes& lanes) {
    if (lanes.repeats == 1 || (x.blockStride == 1 && x.repeatStride >= kRepeatBytes / kBlockBytes)) {
        return true;
    }
    const bool usesHighWord = lanes.perRepeat > 64 && lanes.mask[1] != 0;
    const auto highest =
        static_cast<uint32_t>((usesHighWord ? 127 : 63) - __builtin_clzll(lanes.mask[usesHighWord ? 1 : 0] | 1));
    const uint64_t lastBlock = std::min(highest, lanes.perRepeat - 1) * BitsOf(x.type) / 8 / kBlockBytes;
    return x.repeatStride > lastBlock * x.blockStride ||
           (x.repeatStride != 0 && x.blockStride > uint64_t{lanes.repeats - 1} * x.repeatStride);
}

/// The reference lets these gather their repeats through src1.
inline bool MayAccumulate(const Elementwise& op) {
    const bool hasOperation = (op.op >= VectorOp::Add && op.op <= VectorOp::Min && op.op != VectorOp::Div) ||
                              op.op == VectorOp::AddRelu || op.op == VectorOp::SubRelu;
    return hasOperation && op.b.type == op.dst.type && (op.b.repeatStride == 0 || op.dst.repeatStride == 0) &&
           TypeSet::Of(DataType::F16, DataType::F32, DataType::I32).Has(op.dst.type);
}

inline Sharing SharingOf(const Elementwise& op, const Strided& source) {
    const bool startsAtDst = source.operand.address == op.dst.operand.address;
    if (IsDestination(op, source) && HasOwnBlocks(source, op.lanes)) {
        return Sharing::Free;  // The usual work in place, which needs no closer look.
    }
    if (&source == &op.b && startsAtDst && source.blockStride == op.dst.blockStride && MayAccumulate(op)) {
        return Sharing::Free;
    }
    // Shipped kernels spread a tensor's start over the tensor, which rewrites that start with its own values.
    const bool copies = op.op == VectorOp::Move ||
                        (op.op == VectorOp::Add && op.b.type == DataType::None && op.scalar == 0 && !op.ReadsScalar());
    if (copies && startsAtDst &&
        (source.blockStride < op.dst.blockStride || source.repeatStride < op.dst.repeatStride) &&
        (source.blockStride == 0 || source.repeatStride == 0)) {
        return Sharing::Tolerated;
    }
    // They also fold, pack and cast in place. Only a plain shift has no such excuse.
    const bool isFold = IsDestination(op, &source == &op.a ? op.b : op.a) || ReadsDestination(op.op);
    return HaveOneShape(source, op.dst, op.lanes) && !isFold ? Sharing::Exact : Sharing::Trailing;
}

/// The bits that Compare writes and Select reads.
inline void AddBits(const Elementwise& op, Description& description) {
    const Lanes& lanes = op.lanes;
    const bool writes = op.op == VectorOp::Compare;
    const uint32_t whole = lanes.repeats - (lanes.inLastRepeat != 0 ? 1 : 0);
    const uint32_t step = lanes.perRepeat / 8;
    const auto add = [&](uint32_t first, uint32_t repeats, uint32_t bytes) {
        description.Add(writes ? "dst" : "selMask", writes ? Use::Write : Use::Read, op.bits.At(int64_t{first} * step),
                        {bytes, {{repeats, step}}}, first == 0 ? 0 : 1,
                        {writes || op.bitsRepeat ? Sharing::Free : Sharing::Trailing, 0, 1, first});
    };
    add(0, op.bitsRepeat ? std::min(whole, PeriodOfBits(op)) : whole, step);
    if (lanes.inLastRepeat != 0 && (!op.bitsRepeat || whole < PeriodOfBits(op))) {
        add(whole, 1, writes ? step : CeilDiv(lanes.inLastRepeat, 8));
    }
}

inline void Describe(const Elementwise& op, const Datapath& /*core*/, Description& description) {
    DescribeVector(op.name, SourceTypeOf(op), op.lanes.Total(), description);
    AddLanes(description, op.b.type != DataType::None ? "src0" : "src", Use::Read, op.a, op.lanes, SharingOf(op, op.a));
    if (op.b.type != DataType::None) {
        AddLanes(description, "src1", Use::Read, op.b, op.lanes, SharingOf(op, op.b));
    }
    if (op.ReadsScalar()) {
        const auto bytes = static_cast<uint32_t>(BytesOf(SourceTypeOf(op)));
        description.Add("the scalar", Use::Read, op.scalarAt, {bytes}, bytes, {Sharing::Tolerated});
    }
    if (op.HasBits()) {
        AddBits(op, description);
    }
    if (ReadsDestination(op.op)) {
        AddLanes(description, "dst", Use::Update, op.dst, op.lanes, SharingOf(op, op.dst));
    } else {
        AddLanes(description, "dst", Use::Write, op.dst, op.lanes);
    }
    description.resultType = op.op == VectorOp::Compare ? DataType::U8 : op.dst.type;
    const bool isSlow = op.op == VectorOp::Exp || op.op == VectorOp::Ln || op.op == VectorOp::Sqrt ||
                        op.op == VectorOp::Div || op.op == VectorOp::ExpSub;
    description.rate = isSlow ? Rate::Slow : Rate::Usual;
}

inline constexpr uint32_t kRequantiseLanes = 16;

/// Where one lane's byte goes.
inline int64_t OffsetOf(const Requantise& op, uint32_t repeat, uint32_t lane) {
    return OffsetOf(
        op.dst, repeat,
        lane / kRequantiseLanes * kBlockBytes + (op.fillsUpperHalf ? kRequantiseLanes : 0) + lane % kRequantiseLanes);
}

inline void Describe(const Requantise& op, const Datapath& /*core*/, Description& description) {
    DescribeVector("CastDequant", op.src.type, op.lanes.Total(), description);
    AddLanes(description, "src", Use::Read, op.src, op.lanes, Sharing::Condensing);
    if (op.isPerLane) {
        description.Add("the scales", Use::Read, op.words, {kRequantiseLanes * sizeof(uint64_t)});
    }
    ForEachStretch(op.lanes, [&](uint32_t first, uint32_t repeats, const LaneRuns::Run& run) {
        for (uint32_t lane = run.begin; lane < run.end; lane = AlignUp(lane + 1, kRequantiseLanes)) {
            description.Add("dst", Use::Write, op.dst.operand.At(OffsetOf(op, first, lane)),
                            {std::min(run.end, AlignUp(lane + 1, kRequantiseLanes)) - lane,
                             {{repeats, int64_t{op.dst.repeatStride} * kBlockBytes}}},
                            lane % kRequantiseLanes == 0 ? kRequantiseLanes : 1, {Sharing::Free, 0, 0, first});
        }
    });
}

inline void Execute(const Requantise& op, Datapath& core) {
    PackedLanes packed;
    ForEachRepeat(op.lanes, [&](uint32_t repeat, const LaneRuns& runs) {
        packed.Load(core, op.src, repeat, runs);
        for (const LaneRuns::Run& run : runs) {
            for (size_t lane = run.begin; lane < run.end; ++lane) {
                const uint8_t* word = core.Bytes(op.words) + lane % kRequantiseLanes * sizeof(uint64_t);
                const QuantWord quant(op.isPerLane ? LoadBits<uint64_t>(word) : op.word);
                const Exact value = Exact{quant.scale} * LoadBits<int16_t>(packed.bytes + 2 * lane) + quant.offset;
                core.Bytes(op.dst.operand)[OffsetOf(op, repeat, static_cast<uint32_t>(lane))] = static_cast<uint8_t>(
                    RoundToIntegral(value, quant.isSigned ? DataType::I8 : DataType::U8, Rounding::Even, true));
            }
        }
    });
}

inline void Describe(const CompareRegisterMove& move, const Datapath& core, Description& description) {
    DescribeVector(move.loads ? "SetCmpMask" : "GetCmpMask", DataType::None, 0, description);
    description.Add(move.loads ? "src" : "dst", move.loads ? Use::Read : Use::Write, move.operand,
                    {sizeof core.state.compareBits}, sizeof core.state.compareBits);
}

inline void Execute(const CompareRegisterMove& move, Datapath& core) {
    void* bits = core.state.compareBits;
    void* memory = core.Bytes(move.operand);
    std::memcpy(move.loads ? bits : memory, move.loads ? memory : bits, sizeof core.state.compareBits);
}

}  // namespace cubekit::detail::emu
