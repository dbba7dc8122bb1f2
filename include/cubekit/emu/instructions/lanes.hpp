// The one strided, masked iterator behind the vector instructions: their footprints, loads and stores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/compute/small_floats.hpp"
#include "cubekit/emu/instructions/datapath.hpp"
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

/// The enabled lanes of one repeat, as stretches.
class LaneRuns {
public:
    struct Run {
        uint32_t begin;
        uint32_t end;
    };

    LaneRuns(const Lanes& lanes, bool isLastRepeat) {
        const uint32_t count = isLastRepeat && lanes.inLastRepeat != 0 ? lanes.inLastRepeat : lanes.perRepeat;
        if ((lanes.mask[0] & (count > 64 ? lanes.mask[1] : ~uint64_t{0})) == ~uint64_t{0}) {
            runs_[size_++] = {0, count};
            return;
        }
        for (uint32_t lane = 0; lane < count; ++lane) {
            if ((lanes.mask[lane / 64] >> lane % 64 & 1) == 0) {
                continue;
            }
            if (size_ == 0 || runs_[size_ - 1].end != lane) {
                runs_[size_++].begin = lane;
            }
            runs_[size_ - 1].end = lane + 1;
        }
    }

    // NOLINTBEGIN(readability-identifier-naming): for range-based for.
    const Run* begin() const { return runs_; }
    const Run* end() const { return runs_ + size_; }
    // NOLINTEND(readability-identifier-naming)

private:
    Run runs_[kMaxLanes / 2];
    uint32_t size_ = 0;
};

/// Calls `visit(repeat, runs)` for each repeat from `first` on.
template <class Visit>
void ForEachRepeat(const Lanes& lanes, Visit&& visit, uint32_t first = 0) {
    const LaneRuns usual(lanes, false);
    const LaneRuns last(lanes, true);
    for (uint32_t repeat = first; repeat < lanes.repeats; ++repeat) {
        visit(repeat, repeat + 1 == lanes.repeats ? last : usual);
    }
}

/// Calls `visit(firstRepeat, repeats, run)` for each run of each stretch of repeats that enable the same lanes.
template <class Visit>
void ForEachStretch(const Lanes& lanes, Visit&& visit) {
    const uint32_t whole = lanes.repeats - (lanes.inLastRepeat != 0 ? 1 : 0);
    if (whole != 0) {
        for (const LaneRuns::Run& run : LaneRuns(lanes, false)) {
            visit(0, whole, run);
        }
    }
    if (whole != lanes.repeats) {
        for (const LaneRuns::Run& run : LaneRuns(lanes, true)) {
            visit(whole, 1, run);
        }
    }
}

/// The offset of a byte of a repeat's packed lanes.
inline int64_t OffsetOf(const Strided& strided, uint32_t repeat, uint64_t byte) {
    const uint64_t block = uint64_t{repeat} * strided.repeatStride + byte / kBlockBytes * strided.blockStride;
    return static_cast<int64_t>(block * kBlockBytes + byte % kBlockBytes);
}

/// `lanes` of `type` are its cost.
inline void DescribeVector(const char* name, DataType type, uint64_t lanes, Description& description) {
    description.name = name;
    description.pipe = Pipe::V;
    description.unit = Unit::Vector;
    description.type = type;
    description.operations = lanes;
}

/// Adds bytes `begin` to `end` of the packed lanes of some repeats: a first part of a block, whole blocks, a last part.
inline void AddPackedBytes(Description& description, const char* role, Use use, const Strided& strided,
                           uint32_t firstRepeat, uint32_t repeats, uint64_t begin, uint64_t end, Sharing sharing) {
    const Pattern::Level byRepeat{repeats, int64_t{strided.repeatStride} * kBlockBytes};
    while (begin < end) {
        const bool isWhole = begin % kBlockBytes == 0 && end - begin >= kBlockBytes;
        const uint64_t run = std::min(end - begin, kBlockBytes - begin % kBlockBytes);
        const auto blocks = static_cast<uint32_t>(isWhole ? (end - begin) / kBlockBytes : 1);
        description.Add(
            role, use, strided.operand.At(OffsetOf(strided, firstRepeat, begin)),
            {run, {{blocks, int64_t{strided.blockStride} * kBlockBytes}, byRepeat}},
            begin % kBlockBytes == 0 ? kBlockBytes : 1,
            {sharing, 1, static_cast<uint8_t>(BitsOf(strided.type)), firstRepeat, static_cast<uint32_t>(begin)});
        begin += run * blocks;
    }
}

inline void AddLanes(Description& description, const char* role, Use use, const Strided& strided, const Lanes& lanes,
                     Sharing sharing = Sharing::Free) {
    if (strided.type == DataType::None) {
        return;
    }
    ForEachStretch(lanes, [&](uint32_t first, uint32_t repeats, const LaneRuns::Run& run) {
        AddPackedBytes(description, role, use, strided, first, repeats, run.begin * BitsOf(strided.type) / 8,
                       BytesOf(strided.type, run.end), sharing);
    });
}

/// One repeat's lanes of one operand, packed.
struct PackedLanes {
    alignas(64) uint8_t bytes[kRepeatBytes] = {};

    void Load(const Datapath& core, const Strided& from, uint32_t repeat, const LaneRuns& runs) {
        ForEachPiece(core, from, repeat, runs,
                     [&](uint8_t* memory, uint64_t at, uint64_t count) { std::memcpy(bytes + at, memory, count); });
    }

    void Store(const Datapath& core, const Strided& to, uint32_t repeat, const LaneRuns& runs) const {
        ForEachPiece(core, to, repeat, runs,
                     [&](uint8_t* memory, uint64_t at, uint64_t count) { std::memcpy(memory, bytes + at, count); });
    }

    void Decode(const Datapath& core, DataType type, uint32_t lanes, float* values) const {
        if (IsSmallFloat(type)) {
            for (uint32_t lane = 0; lane < lanes; ++lane) {
                const auto code = BitsOf(type) == 4 ? static_cast<uint8_t>(LoadNibble(bytes, lane)) : bytes[lane];
                values[lane] = SmallToFloat(code, type);
            }
            return;
        }
        core.Kernels().widen(type, reinterpret_cast<uint8_t*>(values), type == DataType::F32 ? 32 : 64, bytes,
                             static_cast<uint32_t>(BytesOf(type, lanes) / kBlockBytes));
    }

    void Encode(const Datapath& core, DataType type, uint32_t lanes, const float* values) {
        core.Kernels().gatherRow(bytes, type, reinterpret_cast<const uint8_t*>(values), 64, lanes);
    }

    void EncodeSmall(DataType type, uint32_t lanes, const float* values, const Narrowing& how) {
        for (uint32_t lane = 0; lane < lanes; ++lane) {
            const uint8_t code = FloatToSmall(values[lane], type, how);
            if (BitsOf(type) == 4) {
                StoreNibble(bytes, lane, code);
            } else {
                bytes[lane] = code;
            }
        }
    }

    void Decode(const Datapath& /*core*/, DataType type, uint32_t lanes, int64_t* values) const {
        const bool isWhole = WithInteger(type, [&](auto known) {
            using E = Element<known.value>;
            for (size_t lane = 0; lane < lanes; ++lane) {
                values[lane] = E::Load(bytes + lane * E::kBytes);
            }
        });
        for (uint32_t lane = 0; !isWhole && lane < lanes; ++lane) {
            values[lane] = LoadNibble(bytes, lane);
        }
    }

    void Encode(const Datapath& /*core*/, DataType type, uint32_t lanes, const int64_t* values) {
        const bool isWhole = WithInteger(type, [&](auto known) {
            using E = Element<known.value>;
            for (size_t lane = 0; lane < lanes; ++lane) {
                E::Store(bytes + lane * E::kBytes, values[lane]);
            }
        });
        for (uint32_t lane = 0; !isWhole && lane < lanes; ++lane) {
            StoreNibble(bytes, lane, static_cast<int32_t>(values[lane]));
        }
    }

private:
    template <class Visit>
    static bool WithInteger(DataType type, Visit&& visit) {
        return WithType<DataType::I8, DataType::U8, DataType::I16, DataType::U16, DataType::I32, DataType::U32,
                        DataType::I64, DataType::U64>(type, visit);
    }

    template <class Visit>
    static void ForEachPiece(const Datapath& core, const Strided& strided, uint32_t repeat, const LaneRuns& runs,
                             Visit&& visit) {
        uint8_t* base = core.Bytes(strided.operand);
        for (const LaneRuns::Run& run : runs) {
            const uint64_t end = BytesOf(strided.type, run.end);
            for (uint64_t at = run.begin * BitsOf(strided.type) / 8; at < end;) {
                const uint64_t next = strided.blockStride == 1 ? end : std::min(end, AlignUp(at + 1, kBlockBytes));
                visit(base + OffsetOf(strided, repeat, at), at, next - at);
                at = next;
            }
        }
    }
};

}  // namespace cubekit::detail::emu
