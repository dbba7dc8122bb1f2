// What an Elementwise computes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <type_traits>
#include <utility>

#include "cubekit/emu/compute/lane_ops.hpp"
#include "cubekit/emu/compute/rounding.hpp"
#include "cubekit/emu/compute/wide_values.hpp"
#include "cubekit/emu/instructions/copy.hpp"
#include "cubekit/emu/instructions/lanes.hpp"

namespace cubekit::detail::emu {

inline DataType SourceTypeOf(const Elementwise& op) { return op.a.type != DataType::None ? op.a.type : op.dst.type; }

/// After how many repeats bits that repeat start again. A register of 8-bit elements makes two repeats here.
inline uint32_t PeriodOfBits(const Elementwise& op) { return BitsOf(op.a.type) == 8 ? 2 : 1; }

inline uint64_t OffsetOfBits(const Elementwise& op, uint32_t repeat) {
    return uint64_t{op.bitsRepeat ? repeat % PeriodOfBits(op) : repeat} * op.lanes.perRepeat / 8;
}

inline uint8_t* BitsOfRepeat(const Elementwise& op, Datapath& core, uint32_t repeat) {
    return op.HasBits() ? core.Bytes(op.bits) + OffsetOfBits(op, repeat)
                        : reinterpret_cast<uint8_t*>(core.state.compareBits);
}

inline uint64_t ScalarOf(const Elementwise& op, const Datapath& core) {
    uint64_t scalar = op.scalar;
    if (op.ReadsScalar()) {
        std::memcpy(&scalar, core.Bytes(op.scalarAt), BytesOf(SourceTypeOf(op)));
    }
    return scalar;
}

/// Sets a repeat's bits from `pairOf(lane)`. A lane that is masked off gives 0.
template <class PairOf>
void CompareLanes(const Elementwise& op, Datapath& core, uint32_t repeat, const LaneRuns& runs, const PairOf& pairOf) {
    const bool nanIsUnequal = core.state.instructions->tensorCallsLoop && op.comparison == Comparison::NotEqual;
    uint8_t* bits = BitsOfRepeat(op, core, repeat);
    std::memset(bits, 0, op.lanes.perRepeat / 8);
    for (const LaneRuns::Run& run : runs) {
        for (uint32_t lane = run.begin; lane < run.end; ++lane) {
            const auto [a, b] = pairOf(lane);
            if (nanIsUnequal ? a != b : Holds(op.comparison, a, b)) {
                bits[lane / 8] = static_cast<uint8_t>(bits[lane / 8] | 1U << lane % 8);
            }
        }
    }
}

/// Runs an Elementwise whose sources compute as Value.
template <class Value>
class ElementwiseRun {
public:
    ElementwiseRun(const Elementwise& op, Datapath& core) : op_(op), core_(core) {
        values_.lanes = op.lanes.perRepeat;
        if (op.b.type == DataType::None) {
            Value* values = op.swapsSources ? values_.a : values_.b;
            PackedLanes scalar;
            StoreBits(scalar.bytes, ScalarOf(op, core));
            Decode(scalar, SourceTypeOf(op), values);
            std::fill_n(values, kMaxLanes, values[0]);
        }
    }

    void operator()(uint32_t repeat, const LaneRuns& runs) {
        Load(op_.a, repeat, runs, op_.swapsSources ? values_.b : values_.a);
        Load(op_.b, repeat, runs, values_.b);
        if (op_.op == VectorOp::Compare) {
            Compare(repeat, runs);
            return;
        }
        if (op_.op == VectorOp::Select) {
            Select(repeat, runs);
        } else if (op_.op == VectorOp::Index) {
            for (uint32_t lane = 0; lane < values_.lanes; ++lane) {
                values_.dst[lane] = Sum(values_.b[0], static_cast<Value>(uint64_t{repeat} * values_.lanes + lane));
            }
        } else {
            if (ReadsDestination(op_.op)) {
                Load(op_.dst, repeat, runs, values_.dst);
            }
            Compute();
        }
        Encode();
        packed_.Store(core_, op_.dst, repeat, runs);
    }

private:
    static constexpr bool kIsFloat = std::is_same_v<Value, float>;

    void Decode(const PackedLanes& packed, DataType type, Value* values) const {
        packed.Decode(core_, type, values_.lanes, values);
        if constexpr (kIsFloat) {
            if (op_.flushesSubnormals) {
                FlushSubnormals(type, values_.lanes, values);
            }
        }
    }

    void Load(const Strided& from, uint32_t repeat, const LaneRuns& runs, Value* values) {
        if (from.type != DataType::None) {
            packed_.Load(core_, from, repeat, runs);
            Decode(packed_, from.type, values);
        }
    }

    void Compute() {
        const DataType to = op_.dst.type;
        if constexpr (kIsFloat) {
            if (ReadsDestination(op_.op) && core_.state.instructions->fusedMultiplyAdd) {
                ApplyFused(op_.op, to, values_);
                return;
            }
        }
        Apply(op_.op, to, values_);
        if constexpr (kIsFloat) {
            if (op_.flushesSubnormals) {
                FlushSubnormals(to, values_.lanes, values_.dst);
            }
        } else if (op_.saturatesIntegers && to == SourceTypeOf(op_) && BitsOf(to) < 64) {
            for (uint32_t lane = 0; lane < values_.lanes; ++lane) {
                const int64_t value = values_.dst[lane];
                const bool hasWrapped = op_.op == VectorOp::Mul && to == DataType::U32 && value < 0;
                values_.dst[lane] =
                    RoundToIntegral(static_cast<Exact>(hasWrapped ? INT64_MAX : value), to, Rounding::Even, true);
            }
        }
    }

    void Compare(uint32_t repeat, const LaneRuns& runs) {
        if (op_.a.type == DataType::U64) {
            CompareLanes(op_, core_, repeat, runs, [&](uint32_t lane) {
                return std::pair(static_cast<uint64_t>(values_.a[lane]), static_cast<uint64_t>(values_.b[lane]));
            });
        } else {
            CompareLanes(op_, core_, repeat, runs,
                         [&](uint32_t lane) { return std::pair(values_.a[lane], values_.b[lane]); });
        }
    }

    void Select(uint32_t repeat, const LaneRuns& runs) {
        const uint8_t* bits = BitsOfRepeat(op_, core_, repeat);
        for (const LaneRuns::Run& run : runs) {
            for (uint32_t lane = run.begin; lane < run.end; ++lane) {
                values_.dst[lane] = (bits[lane / 8] >> lane % 8 & 1) != 0 ? values_.a[lane] : values_.b[lane];
            }
        }
    }

    /// From the computed values to the destination's type.
    void Encode() {
        const DataType to = op_.dst.type;
        const uint32_t lanes = values_.lanes;
        if (!IsFloating(to) && to == SourceTypeOf(op_)) {
            packed_.Encode(core_, to, lanes, values_.dst);
        } else if (!IsFloating(to)) {
            // A loop over registers saturates an infinity, and an integer that widens, in either mode.
            const bool isLoop = core_.state.instructions->tensorCallsLoop;
            const bool saturates = op_.saturatesCasts || (isLoop && !kIsFloat && BitsOf(to) > BitsOf(op_.a.type));
            int64_t integers[kMaxLanes];
            std::transform(values_.dst, values_.dst + lanes, integers, [&](Value value) {
                const auto exact = static_cast<Exact>(value);
                return RoundToIntegral(exact, to, op_.rounding, saturates || (isLoop && std::isinf(exact)));
            });
            packed_.Encode(core_, to, lanes, integers);
        } else {
            EncodeFloating(to, lanes);
        }
    }

    void EncodeFloating(DataType to, uint32_t lanes) {
        const bool keepsType = to == SourceTypeOf(op_);
        const bool makesWhole = op_.op == VectorOp::Cast && keepsType;
        const bool saturates = op_.saturatesFloats && to != DataType::F32 && (to == DataType::F16 || !keepsType);
        if constexpr (kIsFloat) {
            if (IsSmallFloat(to)) {
                packed_.EncodeSmall(to, lanes, values_.dst,
                                    {op_.rounding, saturates, op_.keepsFloat8Nan, op_.a.type == DataType::F16});
                return;
            }
            if (op_.rounding <= Rounding::Even && !makesWhole && !saturates) {
                packed_.Encode(core_, to, lanes, values_.dst);
                return;
            }
        }
        alignas(64) float floats[kMaxLanes];
        std::transform(values_.dst, values_.dst + lanes, floats, [&](Value value) {
            const Exact scaled = static_cast<Exact>(value) * op_.scale;
            const Exact exact = op_.reluAfterScale ? Larger(scaled, Exact{0}) : scaled;
            const float rounded = makesWhole ? static_cast<float>(RoundToInteger(exact, op_.rounding) + 0)
                                             : RoundToFloating(exact, to, op_.rounding);
            return saturates ? Saturate(rounded, to) : rounded;
        });
        packed_.Encode(core_, to, lanes, floats);
    }

    const Elementwise& op_;
    Datapath& core_;
    LaneValues<Value> values_;
    PackedLanes packed_;
};

inline bool HasSubnormal(const uint8_t* floats, int64_t step, uint32_t repeats) {
    uint32_t found = 0;
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        for (uint32_t at = 0; at < kRepeatBytes; at += sizeof(float)) {
            found |= (LoadBits<uint32_t>(floats + repeat * step + at) & 0x7fffffff) - 1 < 0x7fffff ? 1U : 0U;
        }
    }
    return found != 0;
}

/// The usual case, at the host's vector width: whole, contiguous repeats of floats. Returns how many it did.
inline uint32_t MapWholeRepeats(const Elementwise& op, Datapath& core) {
    const auto isPlain = [](const Strided& x) {
        return x.type == DataType::None || (x.type == DataType::F32 && x.blockStride == 1);
    };
    if (!isPlain(op.dst) || !isPlain(op.a) || !isPlain(op.b) || op.dst.type == DataType::None ||
        op.lanes.mask[0] != ~uint64_t{0} || op.rounding > Rounding::Even || op.swapsSources) {
        return 0;
    }
    alignas(64) uint32_t scalars[kRepeatBytes / sizeof(float)];
    std::fill(std::begin(scalars), std::end(scalars), static_cast<uint32_t>(ScalarOf(op, core)));
    const auto bytes = [&](const Strided& x) {
        return x.type != DataType::None ? core.Bytes(x.operand) : reinterpret_cast<uint8_t*>(scalars);
    };
    const auto step = [](const Strided& x) {
        return x.type != DataType::None ? int64_t{x.repeatStride} * kBlockBytes : 0;
    };
    const uint32_t whole = op.lanes.repeats - (op.lanes.inLastRepeat != 0 ? 1 : 0);
    // The kernels keep subnormals. Sources that hold one are rare, and take the slow way; results are flushed
    // afterwards.
    const auto hasSubnormal = [&](const Strided& x) {
        return HasSubnormal(bytes(x), step(x), x.type != DataType::None ? whole : 1);
    };
    if (op.flushesSubnormals && (hasSubnormal(op.a) || hasSubnormal(op.b))) {
        return 0;
    }
    if (!core.Kernels().mapFloats(
            {op.op, whole, bytes(op.dst), step(op.dst), bytes(op.a), step(op.a), bytes(op.b), step(op.b)})) {
        return 0;
    }
    for (uint32_t repeat = 0; op.flushesSubnormals && repeat < whole; ++repeat) {
        float results[kRepeatBytes / sizeof(float)];
        std::memcpy(results, bytes(op.dst) + repeat * step(op.dst), sizeof results);
        FlushSubnormals(DataType::F32, std::size(results), results);
        std::memcpy(bytes(op.dst) + repeat * step(op.dst), results, sizeof results);
    }
    return whole;
}

/// For complex numbers and doubles, a lane at a time.
inline void RunWide(const Elementwise& op, Datapath& core) {
    const uint64_t size = BytesOf(op.a.type);
    PackedLanes a;
    PackedLanes b;
    PackedLanes result;
    const uint64_t scalar = ScalarOf(op, core);
    FillElements(b.bytes, kRepeatBytes, &scalar, static_cast<uint32_t>(size));
    const auto pairOf = [&](uint32_t lane) {
        const WideValue first = LoadWide(a.bytes + lane * size, op.a);
        const WideValue second = LoadWide(b.bytes + lane * size, op.a);
        return op.swapsSources ? std::pair(second, first) : std::pair(first, second);
    };
    ForEachRepeat(op.lanes, [&](uint32_t repeat, const LaneRuns& runs) {
        a.Load(core, op.a, repeat, runs);
        if (op.b.type != DataType::None) {
            b.Load(core, op.b, repeat, runs);
        }
        if (op.op == VectorOp::Compare) {
            CompareLanes(op, core, repeat, runs,
                         [&](uint32_t lane) { return std::pair(pairOf(lane).first.real, pairOf(lane).second.real); });
            return;
        }
        for (uint32_t lane = 0; lane < op.lanes.perRepeat; ++lane) {
            const auto [first, second] = pairOf(lane);
            StoreWide(result.bytes + BytesOf(op.dst.type, lane), ApplyWide(op.op, first, second), op);
        }
        result.Store(core, op.dst, repeat, runs);
    });
}

inline void Execute(const Elementwise& op, Datapath& core) {
    if (op.op == VectorOp::Move) {
        PackedLanes packed;
        ForEachRepeat(op.lanes, [&](uint32_t repeat, const LaneRuns& runs) {
            packed.Load(core, op.a, repeat, runs);
            packed.Store(core, op.dst, repeat, runs);
        });
    } else if (op.op == VectorOp::Fill) {
        PackedLanes packed;
        const uint64_t scalar = ScalarOf(op, core);
        FillElements(packed.bytes, kRepeatBytes, &scalar, static_cast<uint32_t>(BytesOf(op.dst.type, 1)));
        ForEachRepeat(op.lanes,
                      [&](uint32_t repeat, const LaneRuns& runs) { packed.Store(core, op.dst, repeat, runs); });
    } else if (op.a.form != Form::Plain || op.dst.form != Form::Plain) {
        RunWide(op, core);
    } else if (IsFloating(SourceTypeOf(op))) {
        if (const uint32_t done = MapWholeRepeats(op, core); done != op.lanes.repeats) {
            ForEachRepeat(op.lanes, ElementwiseRun<float>(op, core), done);
        }
    } else {
        ForEachRepeat(op.lanes, ElementwiseRun<int64_t>(op, core));
    }
}

}  // namespace cubekit::detail::emu
