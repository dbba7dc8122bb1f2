// How each instruction passes unwritten data on. These run with the core's memory replaced by its shadow.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cubekit/emu/instructions/copy.hpp"
#include "cubekit/emu/instructions/drain.hpp"
#include "cubekit/emu/instructions/elementwise.hpp"
#include "cubekit/emu/instructions/image_load.hpp"
#include "cubekit/emu/instructions/mmad.hpp"
#include "cubekit/emu/instructions/permute.hpp"
#include "cubekit/emu/instructions/reduce.hpp"
#include "cubekit/emu/instructions/transposing_load.hpp"
#include "cubekit/emu/memory/origin.hpp"

namespace cubekit::detail::emu {

/// Where values decide what goes where, the result counts as unwritten only if a whole operand is.
inline void SpreadByOperand(Datapath& core, const Description& instruction) {
    uint8_t origin = 0;
    for (const Access& access : instruction.accesses) {
        uint8_t least = access.use == Use::Read ? kUnwritten : 0;
        access.pattern.ForEachRun([&](int64_t offset) {
            const uint8_t* run = core.Bytes(access.operand) + offset;
            least = std::min(least, *std::min_element(run, run + access.pattern.run));
        });
        origin = std::max(origin, least);
    }
    for (const Access& access : instruction.accesses) {
        if (access.use != Use::Read) {
            access.pattern.ForEachRun(
                [&](int64_t offset) { std::memset(core.Bytes(access.operand) + offset, origin, access.pattern.run); });
        }
    }
}

template <class Instruction>
void Spread(const Instruction& /*instruction*/, Datapath& core, const Description& description) {
    SpreadByOperand(core, description);
}

// What only moves bytes moves their shadows too.

inline void Spread(const NdToNz& copy, Datapath& core, const Description& /*description*/) { Execute(copy, core); }
inline void Spread(const TransposingLoad& load, Datapath& core, const Description& /*description*/) {
    Execute(load, core, true);
}
inline void Spread(const BlockTranspose& op, Datapath& core, const Description& /*description*/) { Execute(op, core); }

inline void Spread(ImageLoad load, Datapath& core, const Description& /*description*/) {
    load.padding = 0;
    Execute(load, core);
}

inline void Spread(Copy copy, Datapath& core, const Description& description) {
    if (copy.widened != DataType::None) {
        const Pattern& to = description.accesses.back().pattern;
        std::vector<int64_t> targets;
        to.ForEachRun([&](int64_t offset) { targets.push_back(offset); });
        auto target = targets.begin();
        SourcePattern(copy).ForEachRun([&](int64_t offset) {
            for (uint64_t i = 0; i < copy.bytes; ++i) {
                std::memset(core.Bytes(copy.dst) + *target + 2 * i, core.Bytes(copy.src)[offset + i], 2);
            }
            ++target;
        });
        return;
    }
    copy.atomic = {};
    copy.padding.value = 0;
    Execute(copy, core);
}

/// What is only lent as a reference may be about to be written, so it counts as a store here.
inline void Spread(const ScalarAccess& access, Datapath& core, const Description& /*description*/) {
    if (access.into == nullptr) {
        std::memset(core.Bytes(access.operand), 0, access.bytes);
    }
}

/// The origins of one repeat's lanes.
class LaneOrigins {
public:
    void Take(const Datapath& core, const Strided& from, uint32_t repeat, const LaneRuns& runs) {
        if (from.type == DataType::None) {
            return;
        }
        packed_.Load(core, from, repeat, runs);
        ForEachLane(from.type, runs, [&](uint32_t lane, uint8_t* bytes, uint64_t count) {
            lanes[lane] = std::max(lanes[lane], *std::max_element(bytes, bytes + count));
        });
    }

    void Give(const Datapath& core, const Strided& to, uint32_t repeat, const LaneRuns& runs) {
        ForEachLane(to.type, runs,
                    [&](uint32_t lane, uint8_t* bytes, uint64_t count) { std::memset(bytes, lanes[lane], count); });
        packed_.Store(core, to, repeat, runs);
    }

    uint8_t lanes[kMaxLanes] = {};

private:
    template <class Visit>
    void ForEachLane(DataType type, const LaneRuns& runs, Visit&& visit) {
        for (const LaneRuns::Run& run : runs) {
            for (uint32_t lane = run.begin; lane < run.end; ++lane) {
                visit(lane, packed_.bytes + lane * BitsOf(type) / 8, BytesOf(type, 1));
            }
        }
    }

    PackedLanes packed_;
};

inline void Spread(const Elementwise& op, Datapath& core, const Description& /*description*/) {
    if (op.op == VectorOp::Move) {
        Execute(op, core);
        return;
    }
    const uint8_t ofScalar = op.ReadsScalar() ? OriginIn(core.Bytes(op.scalarAt), BytesOf(SourceTypeOf(op))) : 0;
    ForEachRepeat(op.lanes, [&](uint32_t repeat, const LaneRuns& runs) {
        const uint64_t bitsAt = op.bits.address + OffsetOfBits(op, repeat);
        LaneOrigins result;
        LaneOrigins other;
        std::fill_n((op.op == VectorOp::Select ? other : result).lanes, kMaxLanes, ofScalar);
        result.Take(core, op.a, repeat, runs);
        (op.op == VectorOp::Select ? other : result).Take(core, op.b, repeat, runs);
        if (op.op == VectorOp::Compare) {  // A byte of bits is junk only if all of them are.
            for (size_t lane = 0; op.HasBits() && lane < op.lanes.perRepeat; lane += 8) {
                core.Bytes({Space::Ub, bitsAt})[lane / 8] =
                    *std::min_element(result.lanes + lane, result.lanes + lane + 8);
            }
            return;
        }
        if (op.op == VectorOp::Select) {
            const uint8_t* bits = op.HasBits() ? core.Memory().Values(Space::Ub) + bitsAt
                                               : reinterpret_cast<const uint8_t*>(core.state.compareBits);
            for (uint32_t lane = 0; lane < op.lanes.perRepeat; ++lane) {
                const bool takesA = ((bits[lane / 8] >> lane % 8 & 1) != 0) != op.swapsSources;
                result.lanes[lane] = takesA ? result.lanes[lane] : other.lanes[lane];
            }
        } else if (ReadsDestination(op.op)) {
            result.Take(core, op.dst, repeat, runs);
        }
        result.Give(core, op.dst, repeat, runs);
    });
}

inline void Spread(const Reduce& reduce, Datapath& core, const Description& /*description*/) {
    const ReduceLayout layout(reduce);
    uint8_t whole = 0;
    ForEachRepeat(reduce.lanes, [&](uint32_t repeat, const LaneRuns& runs) {
        LaneOrigins source;
        source.Take(core, reduce.src, repeat, runs);
        whole = std::max(whole, OriginIn(source.lanes, kMaxLanes));
        if (reduce.fillsIdleRecords) {
            std::memset(core.Bytes(reduce.dst) + repeat * layout.repeatStep, 0, layout.repeatBytes);
        }
        for (const LaneRuns::Run& run : runs) {
            for (size_t record = run.begin / layout.lanesPerRecord;
                 reduce.scope != Reduce::Scope::Whole && record * layout.lanesPerRecord < run.end; ++record) {
                std::memset(core.Bytes(reduce.dst) + repeat * layout.repeatStep + record * layout.recordBytes,
                            OriginIn(source.lanes + record * layout.lanesPerRecord, layout.lanesPerRecord),
                            layout.recordBytes);
            }
        }
    });
    if (reduce.scope == Reduce::Scope::Whole) {
        std::memset(core.Bytes(reduce.dst), whole, layout.recordBytes);
    }
}

inline void SpreadPart(const Drain& drain, uint32_t firstColumn, Datapath& core) {
    const Conversion& conversion = drain.conversion;
    const uint32_t width = HasContiguousRows(drain) ? drain.columns : drain.dstStripColumns;
    const auto size = static_cast<int64_t>(BytesOf(conversion.to));
    const int64_t rowStep = drain.transposes ? size : drain.dstRowStep;
    const int64_t columnStep = drain.transposes ? drain.dstRowStep : size;
    for (uint32_t matrix = 0; matrix < drain.matrices.count; ++matrix) {
        for (uint32_t row = 0; row < drain.rows; ++row) {
            uint8_t* dst = core.Bytes(drain.dst) + matrix * drain.matrices.dstStep + row * rowStep;
            const uint8_t* src = core.Bytes(drain.src) + matrix * drain.matrices.srcStep + row * drain.srcRowStep;
            for (size_t column = 0; column < drain.columns; ++column) {
                const size_t from = firstColumn + column;
                const uint8_t sum =
                    src[from / kFractalRows * drain.srcStripStep + from % kFractalRows * kAccumulatorBytes];
                const uint8_t scale =
                    conversion.isPerColumn ? core.Bytes(conversion.words)[from * ScaleBytes(conversion)] : 0;
                std::memset(dst + column / width * drain.dstStripStep + column % width * columnStep,
                            std::max(sum, scale), size);
            }
        }
    }
}

inline void Spread(const Drain& drain, Datapath& core, const Description& /*description*/) {
    ForEachDestination(drain, [&](const Drain& part, uint32_t firstColumn) { SpreadPart(part, firstColumn, core); });
}

/// The origin of each row of A or column of B, over the first `bytes` bytes of K.
inline std::vector<uint8_t> OuterOrigins(const uint8_t* operand, uint32_t count, int64_t fractalStep, int64_t kStep,
                                         uint64_t bytes) {
    std::vector<uint8_t> origins(count);
    for (uint32_t first = 0; first < count; first += kFractalRows) {
        const uint32_t rows = std::min(kFractalRows, count - first);
        for (uint64_t at = 0; at < bytes; at += kBlockBytes) {
            const uint8_t* fractal = operand + first / kFractalRows * fractalStep + at / kBlockBytes * kStep;
            if (OriginIn(fractal, uint64_t{rows} * kBlockBytes) == 0) {
                continue;
            }
            for (size_t row = 0; row < rows; ++row) {
                uint8_t& origin = origins[first + row];
                origin = origin != 0
                             ? origin
                             : OriginIn(fractal + row * kBlockBytes, std::min<uint64_t>(kBlockBytes, bytes - at));
            }
        }
    }
    return origins;
}

inline void AddScaleOrigins(const SmallFactor& factor, uint32_t rows, uint32_t k, std::vector<uint8_t>& origins) {
    for (uint32_t row = 0; row < rows; ++row) {
        for (uint32_t group = 0; group < CeilDiv(k, kScaleGroup); ++group) {
            origins[row] = std::max(origins[row], factor.scales[factor.ScaleOffset(row, group)]);
        }
    }
}

/// The padding along K takes no part. The padding along M and N makes padding.
inline void Spread(const Mmad& mmad, Datapath& core, const Description& /*description*/) {
    const MmadShape shape(mmad);
    const uint32_t rows = shape.rowFractals * kFractalRows;
    const uint32_t columns = shape.columnFractals * kFractalRows;
    const uint64_t kBytes = uint64_t{mmad.k} * BitsOf(mmad.typeA) / 8;
    std::vector<uint8_t> ofRow =
        OuterOrigins(core.Bytes(mmad.a), shape.isGemv ? 1 : rows, shape.rowStepA, shape.kStepA, kBytes);
    ofRow.resize(rows);
    std::vector<uint8_t> ofColumn =
        OuterOrigins(core.Bytes(mmad.b), columns, kFractalBytes, shape.kStepB, mmad.isSparse ? kBytes / 2 : kBytes);
    if (mmad.isScaled) {
        AddScaleOrigins(SmallA(mmad, shape, core), shape.isGemv ? 1 : rows, mmad.k, ofRow);
        AddScaleOrigins(SmallB(mmad, shape, core), columns, mmad.k, ofColumn);
    }
    for (size_t strip = 0; strip < shape.columnFractals; ++strip) {
        uint8_t across[kStripRowBytes];
        for (size_t i = 0; i < sizeof across; ++i) {
            const uint8_t bias = mmad.start == Mmad::Start::Bias ? core.Bytes(mmad.bias)[strip * sizeof across + i] : 0;
            across[i] = std::max(bias, ofColumn[strip * kFractalRows + i / kAccumulatorBytes]);
        }
        const uint8_t kept = mmad.start == Mmad::Start::Accumulator ? 0xff : 0;
        for (size_t row = 0; row < rows; ++row) {
            uint8_t sums[sizeof across];
            uint8_t* c = core.Bytes(mmad.c) + strip * shape.stripStepC + row * sizeof sums;
            std::memcpy(sums, c, sizeof sums);
            for (size_t i = 0; i < sizeof sums; ++i) {
                sums[i] = std::max(std::max(static_cast<uint8_t>(sums[i] & kept), across[i]), ofRow[row]);
            }
            std::memcpy(c, sums, sizeof sums);
        }
    }
}

}  // namespace cubekit::detail::emu
