// Runs the operations on vector registers: their values, their masks, and the edges that the checker follows.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/register_casts.hpp"
#include "cubekit/emu/compute/register_reductions.hpp"
#include "cubekit/emu/launch/printing.hpp"
#include "cubekit/emu/launch/register_masks.hpp"
#include "cubekit/emu/launch/register_non_finite.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

class RegisterRun {
public:
    RegisterRun(const RegisterOperation& op, VectorFunction& function)
        : op_(op), function_(function), flow_(function.flow), kernels_(function.core.Kernels()) {}

    void Run() {
        switch (op_.op) {
            case RegisterOp::SumOf:
            case RegisterOp::MaxOf:
            case RegisterOp::MinOf: return Reduce();
            case RegisterOp::Broadcast: return Broadcast();
            case RegisterOp::Interleave:
            case RegisterOp::Deinterleave: return Weave();
            case RegisterOp::Pack: return Pack();
            case RegisterOp::Unpack: return Unpack();
            case RegisterOp::Squeeze: return Squeeze();
            case RegisterOp::LookUp: return LookUp();
            case RegisterOp::CountBefore:
            case RegisterOp::Histogram:
            case RegisterOp::CumulativeHistogram: return Count();
            default: return op_.op == RegisterOp::Modulus && op_.type.planes == 1 ? SplitForModulus() : MapLanes();
        }
    }

private:
    using Value = LaneFlow::Value;

    /// The values that an operation reads, by plane.
    struct Inputs {
        Value a[2] = {};
        Value b[2] = {};
        Value old[2] = {};
        Value mask = LaneFlow::kConstant;
        Value carry = LaneFlow::kConstant;
    };

    Inputs InputsOf(bool readsOld) const {
        Inputs inputs;
        for (uint32_t plane = 0; plane < op_.type.planes; ++plane) {
            inputs.a[plane] = op_.a != nullptr ? function_.ValueOf(op_.a[plane].tag) : LaneFlow::kConstant;
            inputs.b[plane] = op_.b != nullptr ? function_.ValueOf(op_.b[plane].tag) : LaneFlow::kConstant;
        }
        for (uint32_t plane = 0; plane < op_.resultType.planes && readsOld; ++plane) {
            inputs.old[plane] = function_.ValueOf(op_.dst[plane].tag);
        }
        inputs.mask = function_.ValueOf(op_.mask);
        inputs.carry = function_.ValueOf(op_.carry);
        return inputs;
    }

    void MapLanes() {
        const LaneSlots slots(op_);
        const ByteSet active = ByteSet::Enabled(op_.mask, slots.width, slots.source);
        Elements rooms[3];
        const uint8_t* b = op_.b != nullptr ? rooms[1].Of(op_.b, op_.type) : rooms[1].Repeat(op_.scalar, op_.type);
        const uint8_t* a = op_.a != nullptr ? rooms[0].Of(op_.a, op_.type) : b;
        const RegisterSources sources{a, b, ReadsDestination(op_.op) ? rooms[2].Of(op_.dst, op_.type) : b};
        Elements result;
        const ByteSet bits = Evaluate(sources, result.bytes);

        uint64_t tags[2] = {kConstantTag, kConstantTag};
        if (function_.isChecked) {
            const Inputs inputs = InputsOf(ReadsDestination(op_.op) || op_.merges);
            for (uint32_t plane = 0; plane < op_.resultType.planes; ++plane) {
                flow_.Begin();
                FeedLanes(inputs, plane, slots, active);
                if (function_.core.settings.tracesNonFinite && op_.resultType.planes == 1 && !IsBitwise(op_.op)) {
                    TraceNonFinite(op_, function_, sources, result.bytes, slots, active);
                }
                tags[plane] = flow_.End();
            }
        }
        for (uint32_t plane = 0; plane < op_.resultType.planes && op_.dst != nullptr; ++plane) {
            uint8_t room[kRegisterBytes];
            const Register* idle = op_.op == RegisterOp::Select ? op_.b + plane
                                   : op_.merges                 ? op_.dst + plane
                                                                : nullptr;
            Blend(op_.dst[plane], result.Plane(plane, op_.resultType, room), active, idle);
            op_.dst[plane].tag = tags[plane];
        }
        if (op_.maskDst != nullptr) {
            *op_.maskDst = (bits & active).AsMask(tags[0]);
        }
    }

    /// Returns the bits for a result that is a mask.
    ByteSet Evaluate(const RegisterSources& sources, uint8_t* result) const {
        const CoreState& state = function_.core.state;
        if (IsBitwise(op_.op)) {
            ComputeBits(op_.op, sources, size_t{op_.type.planes} * kRegisterBytes, result);
        } else if (op_.op == RegisterOp::Compare) {
            return CompareLanes(op_, sources, kernels_);
        } else if (op_.op > RegisterOp::Compare) {
            return AddWithCarries(op_, sources, result);
        } else if (op_.op >= RegisterOp::Cast) {
            RegisterCast(op_, kernels_, state).Run(sources, result);
        } else if (IsFloating(op_.type.type)) {
            ComputeFloats(op_, sources, kernels_, state.saturatesFloats, result);
        } else {
            ComputeIntegers(op_, sources, state.saturatesIntegers, result);
        }
        return {};
    }

    /// The other bytes are those of `idle`, or 0 if it is null.
    static void Blend(Register& dst, const uint8_t* result, const ByteSet& active, const Register* idle) {
        if (active.IsAll()) {
            std::memcpy(dst.bytes, result, kRegisterBytes);
            return;
        }
        for (uint32_t at = 0; at < kRegisterBytes; at += 8) {
            // Each byte takes its own bit, and the addition carries that to the byte's top.
            const uint64_t bits = active.Bits(at, 8) * uint64_t{0x0101010101010101} & 0x8040201008040201;
            const uint64_t taken = ((bits + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101) * 0xff;
            const uint64_t other = idle != nullptr ? LoadBits<uint64_t>(idle->bytes + at) : 0;
            StoreBits<uint64_t>(dst.bytes + at, (LoadBits<uint64_t>(result + at) & taken) | (other & ~taken));
        }
    }

    void FeedLanes(const Inputs& inputs, uint32_t plane, const LaneSlots& slots, const ByteSet& active) const {
        const bool isBitwise = IsBitwise(op_.op);
        const uint32_t width = isBitwise ? 1 : slots.width;
        const uint8_t reads = ByteSet::InLanes(slots.width, slots.source, slots.sourceBytes);
        const uint8_t writes = ByteSet::InLanes(slots.width, slots.result, slots.resultBytes);
        for (uint32_t from = 0; from < op_.type.planes; ++from) {
            if (!isBitwise || from == plane) {
                flow_.FeedLanes(inputs.a[from], active, width, reads, writes);
                flow_.FeedLanes(inputs.b[from], op_.op == RegisterOp::Select ? ~active : active, width, reads, writes);
            }
            if (ReadsDestination(op_.op)) {
                flow_.FeedLanes(inputs.old[from], active, width);
            }
        }
        if (op_.merges) {
            flow_.FeedLanes(inputs.old[plane], ~active, 1);
        }
        flow_.FeedLanes(inputs.carry, active, slots.width, ByteSet::InLanes(slots.width));
        flow_.FeedLanes(inputs.mask, ByteSet::All(), slots.width, ByteSet::InLanes(slots.width, slots.source), writes);
    }

    /// Runs another operation in this one's place.
    void RunInstead(RegisterOp op, const Register* a, const MaskRegister* mask, uint8_t planes) const {
        RegisterOperation other = op_;
        other.op = op;
        other.a = a;
        other.mask = mask;
        other.type.planes = planes;
        RegisterRun(other, function_).MapLanes();
    }

    /// The moduli of one register's numbers lie densely in the lower half of the result.
    void SplitForModulus() const {
        Register parts[2];
        const Register zeros{};
        for (const int part : {0, 1}) {
            function_.Permute(parts[part], Deinterleaving(op_.resultType.Width(), part), *op_.a, &zeros);
        }
        const MaskRegister mask = PermuteMask(function_, Packing(1, 2, 0), *op_.mask);
        RunInstead(RegisterOp::Modulus, parts, &mask, 2);
    }

    void Broadcast() const {
        const int lane = op_.slot == 0 ? 0 : static_cast<int>(op_.type.Count()) - 1;
        const LaneMap map(op_.type.Width(), [lane](int /*to*/) { return lane; });
        Register spread[2];
        for (uint32_t plane = 0; plane < op_.type.planes; ++plane) {
            function_.Permute(spread[plane], map, op_.a[plane]);
        }
        RunInstead(RegisterOp::Move, spread, op_.mask, op_.type.planes);
    }

    void Weave() const {
        const auto mapOf = op_.op == RegisterOp::Interleave ? Interleaving : Deinterleaving;
        for (uint32_t plane = 0; plane < op_.type.planes; ++plane) {
            Register first;
            function_.Permute(first, mapOf(op_.type.Width(), 0), op_.a[plane], op_.b + plane);
            function_.Permute(op_.secondDst[plane], mapOf(op_.type.Width(), 1), op_.a[plane], op_.b + plane);
            op_.dst[plane] = first;
        }
    }

    /// A pair already has the low halves in its first register.
    void Pack() const {
        function_.Permute(*op_.dst, Packing(op_.resultType.Width(), op_.type.planes == 2 ? 1 : 2, op_.slot), *op_.a);
    }

    void Unpack() const {
        RegisterOperation widening = op_;
        Register spread;
        const int factor = op_.resultType.planes == 2 ? 1 : 2;
        function_.Permute(spread, Unpacking(op_.type.Width(), factor, op_.slot), *op_.a);
        widening.op = RegisterOp::Cast;
        widening.a = &spread;
        widening.slot = 0;
        RegisterRun(widening, function_).MapLanes();
    }

    void Squeeze() const {
        const uint32_t width = op_.type.Width();
        const ByteSet chosen = ByteSet::Of(*op_.mask) & ByteSet::Repeating(ByteSet::InLanes(width));
        uint32_t next = 0;
        const LaneMap map(width, [&](int /*to*/) {
            const uint32_t byte = chosen.Next(next);
            next = byte + 1;
            return byte < kRegisterBytes ? static_cast<int>(byte / width) : LaneMap::kZero;
        });
        Commit(map, [&](const Inputs& inputs) {
            flow_.FeedGroups(inputs.mask, ByteSet::Repeating(ByteSet::InLanes(width)), kRegisterBytes, kRegisterBytes);
        });
    }

    void LookUp() const {
        const uint32_t width = op_.type.Width();
        const uint32_t last = op_.type.Count() - 1;
        const LaneMap map(width, [&](int lane) { return op_.b->bytes[static_cast<size_t>(lane) * width] & last; });
        Commit(map, [&](const Inputs& inputs) { flow_.FeedLanes(inputs.b[0], ByteSet::All(), width); });
    }

    /// For a map that depends on data. `feed` adds the edges from that data.
    template <class Feed>
    void Commit(const LaneMap& map, const Feed& feed) const {
        Elements result;
        map.Apply(result.bytes, op_.a->bytes, nullptr);
        Commit(result, false, [&](const Inputs& inputs) {
            flow_.FeedMapped(inputs.a[0], LaneFlow::kConstant, map);
            feed(inputs);
        });
    }

    /// Writes all lanes of the destination. `feed` adds the edges of each plane.
    template <class Feed>
    void Commit(const Elements& result, bool readsOld, const Feed& feed) const {
        const Inputs inputs = InputsOf(readsOld);
        for (uint32_t plane = 0; plane < op_.resultType.planes; ++plane) {
            uint8_t room[kRegisterBytes];
            std::memcpy(op_.dst[plane].bytes, result.Plane(plane, op_.resultType, room), kRegisterBytes);
            op_.dst[plane].tag = kConstantTag;
            if (function_.isChecked) {
                flow_.Begin();
                feed(inputs);
                op_.dst[plane].tag = flow_.End();
            }
        }
    }

    void Reduce() const {
        const uint32_t width = op_.type.Width();
        const ByteSet active = ByteSet::Enabled(op_.mask, width);
        Elements room;
        Elements result;
        RegisterReduction(op_, active)
            .Run(kernels_, room.Of(op_.a, op_.type), function_.core.state.saturatesFloats, result.bytes);
        const bool hasIndex = op_.op != RegisterOp::SumOf && op_.groupBytes == kRegisterBytes;
        const uint32_t resultBytes = op_.resultType.Width() * (hasIndex ? 2 : 1);
        Commit(result, false, [&](const Inputs& inputs) {
            flow_.FeedGroups(inputs.a[0], active, op_.groupBytes, resultBytes);
            flow_.FeedGroups(inputs.a[1], active, op_.groupBytes, resultBytes);
            flow_.FeedGroups(inputs.mask, ByteSet::Repeating(ByteSet::InLanes(width)), op_.groupBytes, resultBytes);
        });
    }

    void Count() const {
        const uint32_t width = op_.type.Width();
        const ByteSet active = ByteSet::Enabled(op_.mask, width);
        const bool isHistogram = op_.op != RegisterOp::CountBefore;
        Elements result;
        isHistogram ? AddToHistogram(op_, active, result.bytes) : CountActiveLanes(op_.type, active, result.bytes);
        Commit(result, isHistogram, [&](const Inputs& inputs) {
            flow_.FeedLanes(inputs.old[0], ByteSet::All(), op_.resultType.Width());
            flow_.FeedGroups(inputs.a[0], active, kRegisterBytes, kRegisterBytes);
            flow_.FeedGroups(inputs.mask, ByteSet::Repeating(ByteSet::InLanes(width)), kRegisterBytes, kRegisterBytes);
        });
    }

    const RegisterOperation& op_;
    VectorFunction& function_;
    LaneFlow& flow_;
    const HostKernels& kernels_;
};

/// The count of a Squeeze reaches the scalar unit, so a dry run keeps it too.
inline void CountSqueezed(const RegisterOperation& op, VectorFunction& function) {
    const uint32_t width = op.type.Width();
    SqueezeCounts& counts = function.core.state.squeezed;
    counts.last = 0;
    for (const uint64_t word : ByteSet::Enabled(op.mask, width).words) {
        counts.last += static_cast<uint32_t>(__builtin_popcountll(word));
    }
    counts.unstored += counts.last;
    ++counts.awaitingStore;
    function.flow.Need(function.ValueOf(op.mask), ByteSet::Repeating(ByteSet::InLanes(width)));
}

/// The usual case: all lanes of one register of floats. False, with nothing done, in any other.
inline bool RunOnWholeFloats(const RegisterOperation& op, VectorFunction& function) {
    const VectorOp hostOp = HostOpOf(op.op);
    if (hostOp == VectorOp::Move || op.type.type != DataType::F32 || op.type.parts != 1 ||
        op.mask->tag != kConstantTag || !ByteSet::Enabled(op.mask, sizeof(float)).IsAll() ||
        function.core.settings.tracesNonFinite) {
        return false;
    }
    ComputeFloatsOnHost(op, hostOp, function.core.Kernels());
    const LaneFlow::Value a = function.ValueOf(op.a->tag);
    const LaneFlow::Value b = op.b != nullptr ? function.ValueOf(op.b->tag) : LaneFlow::kConstant;
    op.dst->tag = function.flow.Combine(a, b, sizeof(float));
    return true;
}

CUBEKIT_EMU_API void Operate(const RegisterOperation& operation, Site site) {
    VectorFunction& function = VectorFunction::Enter(operation.name, site);
    function.ports.Compute(SlotsOf(operation));
    if (operation.countsBytes) {
        CountSqueezed(operation, function);
    }
    if (function.computes && !RunOnWholeFloats(operation, function)) {
        RegisterRun(operation, function).Run();
    }
}

CUBEKIT_EMU_API void DumpRegister(const Register& src, DataType type, uint32_t tag, uint32_t count, Site site) {
    if (VectorFunction::Enter("asc_dump_reg", site).computes) {
        RequireRange(site, "asc_dump_reg", "the count", count, 0, 8 * kRegisterBytes / BitsOf(type));
        fmt::print("{}DumpTensor: desc={}, addr=0, data_type={}, position=REG, dump_size={}\n{}\n", CorePrefix(), tag,
                   DumpedNameOf(type), count, FormatTensor(type, src.bytes, count, {count}, ", "));
    }
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
