// Reduce.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#include "cubekit/emu/compute/lane_ops.hpp"
#include "cubekit/emu/instructions/lanes.hpp"

namespace cubekit::detail::emu {

/// The records that a reduction writes.
struct ReduceLayout {
    explicit ReduceLayout(const Reduce& reduce)
        : elementBytes(BitsOf(reduce.src.type) / 8),
          lanesPerRecord(reduce.scope == Reduce::Scope::Pair    ? 2
                         : reduce.scope == Reduce::Scope::Block ? kBlockBytes / elementBytes
                                                                : reduce.lanes.perRepeat),
          recordBytes(reduce.record == Reduce::Record::Value   ? (reduce.widens ? 2 : 1) * elementBytes
                      : reduce.record == Reduce::Record::Index ? 4
                                                               : 2 * elementBytes),
          repeatBytes(reduce.lanes.perRepeat / lanesPerRecord * recordBytes),
          repeatStep(int64_t{reduce.dstStride} * repeatBytes) {}

    uint32_t elementBytes;
    uint32_t lanesPerRecord;
    uint32_t recordBytes;
    uint32_t repeatBytes;
    int64_t repeatStep;
};

inline void Describe(const Reduce& reduce, const Datapath& /*core*/, Description& description) {
    DescribeVector(reduce.name, reduce.src.type, reduce.lanes.Total(), description);
    description.resultType = reduce.src.type;
    const ReduceLayout layout(reduce);
    // The reference lets a whole reduction work in its source, and that writes dst after its last repeat.
    const bool isWhole = reduce.scope == Reduce::Scope::Whole;
    AddLanes(description, "src", Use::Read, reduce.src, reduce.lanes, isWhole ? Sharing::InTurn : Sharing::Condensing);
    if (description.accesses.empty()) {
        return;
    }
    if (isWhole) {
        if (reduce.work.space == Space::Ub) {
            description.Add("sharedTmpBuffer", Use::Write, reduce.work,
                            {layout.elementBytes, {{reduce.lanes.repeats, layout.elementBytes}}}, 0,
                            {Sharing::Free, 0});
        }
        description.Add("dst", Use::Write, reduce.dst, {layout.recordBytes}, layout.recordBytes,
                        {Sharing::Free, LaneOrder::kOneRepeat, 0, reduce.lanes.repeats});
        return;
    }
    if (reduce.fillsIdleRecords) {
        description.Add("dst", Use::Write, reduce.dst,
                        {layout.repeatBytes, {{reduce.lanes.repeats, layout.repeatStep}}},
                        std::min(layout.repeatBytes, kBlockBytes), {Sharing::Free, 0});
        return;
    }
    ForEachStretch(reduce.lanes, [&](uint32_t first, uint32_t repeats, const LaneRuns::Run& run) {
        const uint32_t begin = run.begin / layout.lanesPerRecord * layout.recordBytes;
        const uint32_t end = CeilDiv(run.end, layout.lanesPerRecord) * layout.recordBytes;
        description.Add("dst", Use::Write, reduce.dst.At(first * layout.repeatStep + begin),
                        {end - begin, {{repeats, layout.repeatStep}}},
                        begin == 0 ? std::min(layout.repeatBytes, kBlockBytes) : 1, {Sharing::Free, 0, 0, first});
    });
}

/// Runs a Reduce whose source computes as Value.
template <class Value>
class ReduceRun {
public:
    ReduceRun(const Reduce& reduce, Datapath& core) : reduce_(reduce), core_(core), layout_(reduce) {}

    void Run() {
        std::vector<Partial> totals;
        if (reduce_.addsLanesFirst) {
            totals.push_back(SumByLanes());
        } else {
            ForEachRepeat(reduce_.lanes,
                          [&](uint32_t repeat, const LaneRuns& runs) { totals.push_back(ReduceRepeat(repeat, runs)); });
        }
        for (size_t i = 0; reduce_.work.space == Space::Ub && i < totals.size(); ++i) {
            StoreValue(core_.Bytes(reduce_.work) + i * layout_.elementBytes, totals[i].value);
        }
        Partial whole;
        if (reduce_.addsRepeatsInTurn) {
            for (const Partial& total : totals) {
                whole.value = Sum(whole.value, total.value);
            }
        } else {
            whole = Tree(totals.data(), totals.size());
        }
        if (reduce_.scope == Reduce::Scope::Whole) {
            StoreRecord(core_.Bytes(reduce_.dst), whole);
        }
        uint8_t bits[sizeof(uint64_t)] = {};
        StoreValue(bits, whole.value);
        if (reduce_.kind != Reduce::Kind::Sum) {
            core_.state.reducedExtreme = LoadBits<uint64_t>(bits) | uint64_t{whole.index} << 32;
        } else if (reduce_.scope >= Reduce::Scope::Repeat) {
            core_.state.reducedSum = LoadBits<uint64_t>(bits);
        }
    }

private:
    struct Partial {
        Value value = 0;
        uint32_t index = 0;
        bool isEnabled = false;
    };

    static constexpr bool kIsFloat = std::is_same_v<Value, float>;

    /// Leaves alone the leaves of lanes that are masked off.
    void LoadLeaves(uint32_t repeat, const LaneRuns& runs, Partial* leaves) {
        alignas(64) Value values[kMaxLanes];
        packed_.Load(core_, reduce_.src, repeat, runs);
        packed_.Decode(core_, reduce_.src.type, reduce_.lanes.perRepeat, values);
        for (const LaneRuns::Run& run : runs) {
            for (uint32_t lane = run.begin; lane < run.end; ++lane) {
                leaves[lane] = {values[lane], lane, true};
            }
        }
    }

    Partial SumByLanes() {
        Partial sums[kMaxLanes];
        ForEachRepeat(reduce_.lanes, [&](uint32_t repeat, const LaneRuns& runs) {
            Partial leaves[kMaxLanes];
            LoadLeaves(repeat, runs, leaves);
            for (uint32_t lane = 0; lane < reduce_.lanes.perRepeat; ++lane) {
                sums[lane] = Combine(sums[lane], leaves[lane]);
            }
        });
        return Tree(sums, reduce_.lanes.perRepeat);
    }

    /// Writes the repeat's records, and returns its last one, indexed from the start of the source.
    Partial ReduceRepeat(uint32_t repeat, const LaneRuns& runs) {
        const uint32_t lanes = reduce_.lanes.perRepeat;
        Partial leaves[kMaxLanes];
        if (reduce_.fillsIdleRecords && reduce_.kind != Reduce::Kind::Sum) {
            const Value infinity = std::numeric_limits<Value>::infinity();
            std::fill_n(leaves, lanes, Partial{reduce_.kind == Reduce::Kind::Max ? -infinity : infinity});
        }
        LoadLeaves(repeat, runs, leaves);
        Partial result;
        for (size_t record = 0; record < lanes / layout_.lanesPerRecord; ++record) {
            result = Tree(leaves + record * layout_.lanesPerRecord, layout_.lanesPerRecord);
            if ((result.isEnabled || reduce_.fillsIdleRecords) && reduce_.scope != Reduce::Scope::Whole) {
                StoreRecord(core_.Bytes(reduce_.dst) + repeat * layout_.repeatStep + record * layout_.recordBytes,
                            result);
            }
        }
        result.index += repeat * reduce_.src.repeatStride * kBlockBytes / layout_.elementBytes;
        return result;
    }

    /// Neighbours first, rounding at every node, as the chip does. Overwrites `nodes`.
    Partial Tree(Partial* nodes, size_t count) const {
        for (; count > 1; count = (count + 1) / 2) {
            for (size_t i = 0; i < count; i += 2) {
                nodes[i / 2] = i + 1 < count ? Combine(nodes[i], nodes[i + 1]) : nodes[i];
            }
        }
        return nodes[0];
    }

    Partial Combine(const Partial& left, const Partial& right) const {
        if (!left.isEnabled || !right.isEnabled) {
            return left.isEnabled ? left : right;
        }
        if (reduce_.kind == Reduce::Kind::Sum) {
            return {Rounded(Sum(left.value, right.value)), 0, true};
        }
        const bool isMax = reduce_.kind == Reduce::Kind::Max;
        if constexpr (kIsFloat) {
            const float best = isMax ? Larger(left.value, right.value) : Smaller(left.value, right.value);
            return BitCast<uint32_t>(best) == BitCast<uint32_t>(left.value) ? left : right;
        } else {
            const int64_t flip = reduce_.src.type == DataType::U64 ? INT64_MIN : 0;
            const int64_t first = left.value ^ flip;
            const int64_t second = right.value ^ flip;
            return (isMax ? first >= second : first <= second) ? left : right;
        }
    }

    Value Rounded(Value sum) const {
        if constexpr (kIsFloat) {
            if (reduce_.src.type == DataType::F16) {
                return HalfToFloat(FloatToHalf(reduce_.saturatesFloats ? Saturate(sum, DataType::F16) : sum));
            }
        }
        return sum;
    }

    void StoreValue(uint8_t* at, Value value) const {
        if constexpr (kIsFloat) {
            WithType<DataType::F16, DataType::F32>(reduce_.src.type,
                                                   [&](auto type) { Element<type.value>::Store(at, value); });
        } else {
            std::memcpy(at, &value, reduce_.widens ? layout_.recordBytes : layout_.elementBytes);
        }
    }

    /// An index is stored as an integer, in a slot of the value's size.
    void StoreRecord(uint8_t* at, const Partial& partial) const {
        const size_t size = layout_.elementBytes;
        if (reduce_.record == Reduce::Record::Index) {
            StoreBits(at, partial.index);
            return;
        }
        StoreValue(at + (reduce_.record == Reduce::Record::IndexValue ? size : 0), partial.value);
        if (reduce_.record != Reduce::Record::Value) {
            const uint64_t index = partial.index;
            std::memcpy(at + (reduce_.record == Reduce::Record::ValueIndex ? size : 0), &index, size);
        }
    }

    const Reduce& reduce_;
    Datapath& core_;
    ReduceLayout layout_;
    PackedLanes packed_;
};

inline void Execute(const Reduce& reduce, Datapath& core) {
    if (IsFloating(reduce.src.type)) {
        ReduceRun<float>(reduce, core).Run();
    } else {
        ReduceRun<int64_t>(reduce, core).Run();
    }
}

}  // namespace cubekit::detail::emu
