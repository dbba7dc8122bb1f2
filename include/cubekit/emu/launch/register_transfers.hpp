// Runs the aligned and the indexed loads and stores of vector registers. A distribution is a plain access, with a
// permutation after it or before it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/register_numbers.hpp"
#include "cubekit/emu/launch/register_masks.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

inline constexpr uint32_t kRegisterBlocks = kRegisterBytes / kBlockBytes;

/// The bytes of UB that a whole register, or a pair, comes from or goes to.
constexpr uint32_t SpanOf(Distribution distribution) {
    switch (distribution.kind) {
        case Distribution::Kind::Thinned:
        case Distribution::Kind::Alternating: return 2 * kRegisterBytes;
        case Distribution::Kind::Block: return kBlockBytes;
        default: return kRegisterBytes / distribution.factor;
    }
}

/// Reads up to two registers' worth of bytes.
inline void ReadSpan(VectorFunction& function, Register* dst, uint64_t address, uint32_t bytes) {
    for (uint32_t done = 0; done < bytes; done += kRegisterBytes, ++dst) {
        function.BeginLoad(*dst);
        function.Read(*dst, 0, address + done, std::min(bytes - done, kRegisterBytes));
    }
}

CUBEKIT_EMU_API void LoadRegister(const UbCall& call, Register& dst, Register* second, Distribution distribution) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, &dst, second);
    const uint32_t span = SpanOf(distribution);
    const uint64_t address = function.AddressOf(call.pointer, std::min(span, kBlockBytes));
    function.ports.Load(span > kRegisterBytes ? kSlotsPerCycle : 1);
    if (!function.computes) {
        return;
    }
    if (distribution.kind == Distribution::Kind::Plain) {
        ReadSpan(function, &dst, address, span);
        return;
    }
    Register loaded[2] = {};
    ReadSpan(function, loaded, address, span);
    const uint32_t width = distribution.width;
    const int shift = __builtin_ctz(distribution.factor);
    switch (distribution.kind) {
        case Distribution::Kind::Repeated:
            return function.Permute(dst, LaneMap(width, [shift](int lane) { return lane >> shift; }), loaded[0]);
        case Distribution::Kind::Padded:
            return function.Permute(dst, Unpacking(width, distribution.factor, 0), loaded[0]);
        case Distribution::Kind::Block:
            return function.Permute(dst, LaneMap(sizeof(uint64_t), [](int lane) { return lane % 4; }), loaded[0]);
        default:
            function.Permute(dst, Deinterleaving(width, 0), loaded[0], loaded + 1);
            if (second != nullptr) {
                function.Permute(*second, Deinterleaving(width, 1), loaded[0], loaded + 1);
            }
    }
}

/// The register as a store sees it. A mask or indices that were made of data decide what is stored, and where.
inline const Register& Guarded(VectorFunction& function, const Register& src, const MaskRegister* mask, uint32_t width,
                               Register& room, LaneFlow::Value indices = LaneFlow::kConstant) {
    const LaneFlow::Value guard = function.ValueOf(mask);
    if (guard == LaneFlow::kConstant && indices == LaneFlow::kConstant) {
        return src;
    }
    LaneFlow& flow = function.flow;
    const LaneFlow::Value data = function.ValueOf(src.tag);
    flow.Need(guard, ByteSet::Repeating(ByteSet::InLanes(width)));
    flow.Begin();
    flow.FeedLanes(data, ByteSet::All(), 1);
    flow.FeedLanes(guard, ByteSet::All(), width, ByteSet::InLanes(width));
    flow.FeedLanes(indices, {}, 1);
    room = src;
    room.tag = flow.End();
    return room;
}

/// The bytes of a map's result that come from `active` lanes of either source.
inline ByteSet Through(const LaneMap& map, const ByteSet& active) {
    ByteSet bytes;
    for (uint32_t lane = 0; lane < map.count; ++lane) {
        if (const int from = map.from[lane]; from != LaneMap::kZero) {
            bytes.AddBits(lane * map.width,
                          active.Bits(static_cast<uint32_t>(from) * map.width % kRegisterBytes, map.width));
        }
    }
    return bytes;
}

CUBEKIT_EMU_API void StoreRegister(const UbCall& call, const Register& src, const Register* second,
                                   const MaskRegister* mask, Distribution distribution) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, &src, second);
    const uint32_t span = SpanOf(distribution);
    const uint64_t address = function.AddressOf(call.pointer, std::min(span, kBlockBytes));
    function.ports.Store(span > kRegisterBytes ? 2 * kSlotsPerCycle : kSlotsPerCycle);
    if (!function.computes) {
        return;
    }
    if (distribution.kind == Distribution::Kind::Repeated) {
        function.Write(address, src, ByteSet::Range(0, span));
        return;
    }
    const uint32_t width = uint32_t{distribution.width} * distribution.factor;
    const ByteSet active = ByteSet::Enabled(mask, width);
    Register room;
    const Register& data = Guarded(function, src, mask, width, room);
    const auto write = [&](uint32_t offset, const LaneMap& map) {
        Register placed;
        function.Permute(placed, map, data, second);
        function.Write(address + offset, placed, Through(map, active));
    };
    if (distribution.kind == Distribution::Kind::Plain) {
        function.Write(address, data, active);
    } else if (distribution.kind == Distribution::Kind::Padded) {
        write(0, Packing(distribution.width, distribution.factor, 0));
    } else {
        write(0, Interleaving(width, 0));
        write(kRegisterBytes, Interleaving(width, 1));
    }
}

CUBEKIT_EMU_API void LoadBlocks(const UbCall& call, Register& dst, uint32_t width, const MaskRegister& mask,
                                uint32_t stride, const Register* offsets) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, &dst);
    const uint64_t base = function.AddressOf(call.pointer, kBlockBytes);
    const ByteSet active = ByteSet::Enabled(&mask, width);
    const bool hasOffsets = offsets != nullptr && function.computes;
    const LaneFlow::Value guard = function.ValueOf(&mask);
    const LaneFlow::Value indices = hasOffsets ? function.ValueOf(offsets->tag) : LaneFlow::kConstant;
    BankTally banks(false);
    Register loaded{};
    function.BeginLoad(loaded);
    for (uint32_t block = 0; block < kRegisterBlocks; ++block) {
        if (active.Bits(block * kBlockBytes, kBlockBytes) == 0) {
            continue;
        }
        const uint32_t word = block * uint32_t{sizeof(uint32_t)};
        const uint64_t offset =
            hasOffsets ? LoadBits<uint32_t>(offsets->bytes + word) : uint64_t{block} * stride * kBlockBytes;
        banks.Add(base + offset);
        if (function.computes) {
            function.flow.Need(indices, ByteSet::Range(word, word + uint32_t{sizeof(uint32_t)}));
            function.Read(loaded, block * kBlockBytes, function.AddressOf(base + offset, kBlockBytes), kBlockBytes);
        }
    }
    function.ports.Load(banks.Slots());
    if (function.isChecked) {
        function.flow.FeedLanes(guard, ByteSet::All(), width, ByteSet::InLanes(width));
        function.flow.FeedLanes(indices, {}, 1);
    }
    if (hasOffsets) {  // Only this form masks single lanes.
        const auto sourceOf = [&](int lane) {
            return active.Has(static_cast<uint32_t>(lane) * width) ? lane : LaneMap::kZero;
        };
        function.Permute(loaded, LaneMap(width, sourceOf), loaded);
    }
    dst = loaded;
}

CUBEKIT_EMU_API void StoreBlocks(const UbCall& call, const Register& src, uint32_t width, const MaskRegister& mask,
                                 uint32_t stride) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, &src);
    const uint64_t base = function.AddressOf(call.pointer, kBlockBytes);
    const ByteSet active = ByteSet::Enabled(&mask, width);
    Register room;
    const Register& data = Guarded(function, src, &mask, width, room);
    BankTally banks(true);
    for (uint32_t first = 0; first < kRegisterBytes; first += kBlockBytes) {
        ByteSet bytes;
        bytes.AddBits(first, active.Bits(first, kBlockBytes));
        if (!bytes.IsEmpty()) {
            const uint64_t address = base + uint64_t{first} * stride;
            banks.Add(address);
            if (function.computes) {
                function.Write(address - first, data, bytes);
            }
        }
    }
    function.ports.Store(banks.Slots());
}

/// The active lanes of a gather or a scatter. Those of a pair are taken as two registers of whole elements.
class IndexedLanes {
public:
    IndexedLanes(VectorFunction& function, const UbCall& call, LaneType type, const Indices& indices)
        : base_(function.AddressOf(call.pointer, indices.elementBytes)),
          type_(type),
          elementBytes_(indices.elementBytes),
          active_(ByteSet::Enabled(indices.mask, type.Width())) {
        if (base_ % kBlockBytes != 0) {
            ReportIfStrict(FindingKind::Alignment, call.site,
                           "{}: baseAddr is byte {} of UB, and the reference asks for a multiple of 32",
                           {call.name, base_});
        }
        Elements room;
        values_.Decode(indices.type.type, room.Of(indices.values, indices.type), indices.type.Count());
        ByteSet used;
        for (uint32_t lane = 0; lane < type.Count(); ++lane) {
            const uint32_t width = indices.type.Width();
            used.AddBits(lane * width, active_.Has(lane * type.Width()) ? (1U << width) - 1 : 0);
        }
        for (uint32_t plane = indices.type.planes; plane-- != 0;) {
            value = function.ValueOf(indices.values[plane].tag);
            function.flow.Need(value, used);
        }
    }

    /// Calls `visit(first byte in that register, address)`.
    template <class Visit>
    void ForEachIn(uint32_t half, const Visit& visit) const {
        const uint32_t count = type_.Count() / type_.planes;
        for (uint32_t i = 0, lane = half * count; i < count; ++i, ++lane) {
            if (active_.Has(lane * type_.Width())) {
                visit(i * type_.ElementBytes(), base_ + values_[lane] * elementBytes_);
            }
        }
    }

    LaneFlow::Value value = LaneFlow::kConstant;  ///< Of the indices.

private:
    uint64_t base_;
    LaneType type_;
    uint32_t elementBytes_;
    ByteSet active_;
    IntegerLanes values_;
};

/// From two registers of whole elements to a pair's planes.
inline void SplitIntoPlanes(VectorFunction& function, Register* dst, const Register* whole, LaneType type) {
    if (type.planes == 1) {
        *dst = *whole;
        return;
    }
    for (const int plane : {0, 1}) {
        function.Permute(dst[plane], Deinterleaving(type.Width(), plane), whole[0], whole + 1);
    }
}

/// The reverse, for one of the two.
inline const Register& JoinPlanes(VectorFunction& function, const Register* src, LaneType type, uint32_t half,
                                  Register& room) {
    if (type.planes == 1) {
        return *src;
    }
    function.Permute(room, Interleaving(type.Width(), static_cast<int>(half)), src[0], src + 1);
    return room;
}

CUBEKIT_EMU_API void GatherLanes(const UbCall& call, Register* dst, LaneType type, const Indices& indices) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, dst);
    function.ports.Load(2 * kSlotsPerCycle * type.planes);
    if (!function.computes) {
        return;
    }
    const IndexedLanes lanes(function, call, type, indices);
    function.flow.Need(function.ValueOf(indices.mask), ByteSet::Repeating(ByteSet::InLanes(type.Width())));
    Register loaded[2] = {};
    for (uint32_t half = 0; half < type.planes; ++half) {
        function.BeginLoad(loaded[half]);
        function.flow.FeedLanes(lanes.value, {}, 1);
        lanes.ForEachIn(half, [&](uint32_t first, uint64_t address) {
            function.Read(loaded[half], first, address, indices.elementBytes);
        });
    }
    SplitIntoPlanes(function, dst, loaded, type);
}

CUBEKIT_EMU_API void ScatterLanes(const UbCall& call, const Register* src, LaneType type, const Indices& indices) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, src);
    function.ports.Store(2 * kSlotsPerCycle * type.planes);
    if (!function.computes) {
        return;
    }
    const IndexedLanes lanes(function, call, type, indices);
    Register rooms[2];
    const Register planes[] = {Guarded(function, *src, indices.mask, type.Width(), rooms[0], lanes.value),
                               src[type.planes - 1]};
    for (uint32_t half = 0; half < type.planes; ++half) {
        const Register& data = JoinPlanes(function, planes, type, half, rooms[1]);
        lanes.ForEachIn(half, [&](uint32_t first, uint64_t address) {
            function.Write(address - first, data, ByteSet::Range(first, first + indices.elementBytes));
        });
        lanes.ForEachIn(half, [&](uint32_t first, uint64_t address) {
            if (function.isChecked &&
                std::memcmp(function.ub + address, data.bytes + first, indices.elementBytes) != 0) {
                Warn(FindingKind::Race, call.site,
                     "{} writes different values to byte {} of UB, and the chip may keep any of them; give each lane "
                     "its "
                     "own index",
                     {call.name, address});
            }
        });
    }
}

CUBEKIT_EMU_API void LoadMask(const UbCall& call, MaskRegister& dst, uint32_t bytes) {
    VectorFunction& function = VectorFunction::Enter(call.name, call.site, &dst);
    const uint64_t address = function.AddressOf(call.pointer, std::min(bytes, kBlockBytes));
    function.ports.Load(1);
    if (function.computes) {
        Register loaded{};
        ReadSpan(function, &loaded, address, bytes);
        dst = PickBits(function, loaded, [bytes](uint32_t i) { return i * bytes / kBlockBytes; });
    }
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
