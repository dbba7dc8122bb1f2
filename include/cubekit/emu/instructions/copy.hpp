// Copy, NdToNz, Fill and ScalarAccess.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/instructions/paths.hpp"
#include "cubekit/emu/instructions/store.hpp"
#include "cubekit/emu/isa/transfer.hpp"

namespace cubekit::detail::emu {

inline Pattern SourcePattern(const Copy& copy) {
    return {copy.bytes, {SrcLevel(copy.loops[0]), SrcLevel(copy.loops[1]), SrcLevel(copy.loops[2])}};
}

/// Shipped kernels spread a tensor's start over the tensor, which rewrites that start with its own values.
inline Sharing SharingOf(const Copy& copy) {
    const bool spreads = std::any_of(std::begin(copy.loops), std::end(copy.loops),
                                     [](const Loop& loop) { return loop.count > 1 && loop.srcStep == 0; });
    return spreads && copy.dst.address == copy.src.address && copy.sharing != Sharing::Free ? Sharing::Tolerated
                                                                                            : copy.sharing;
}

inline void Describe(const Copy& copy, const Datapath& core, Description& description) {
    DescribePath(copy.name, copy.src.space, copy.dst.space, core, description);
    if (copy.bytes == 0) {
        return;
    }
    const uint64_t written =
        copy.padding.before + copy.bytes * (copy.widened != DataType::None ? 2 : 1) + copy.padding.after;
    const Loop* loops = copy.loops;
    const auto alignment = [&](const Operand& operand) {
        return operand.space == Space::Gm ? copy.globalAlignment : 0;
    };
    const Use store = StoreUse(copy.dst, copy.atomic);
    const bool isInUb = copy.src.space == Space::Ub && copy.dst.space == Space::Ub;
    // The tail has no innermost loop.
    const auto order = [&](Sharing sharing, bool isTail) {
        return !isInUb ? LaneOrder{}
                       : LaneOrder{sharing, static_cast<uint8_t>(copy.repeatLoop - (isTail ? 1 : 0)), 8, 0,
                                   isTail ? static_cast<uint32_t>(loops[0].count * copy.bytes) : 0};
    };
    const Sharing sharing = isInUb ? SharingOf(copy) : Sharing::Free;
    description.Add("src", Use::Read, copy.src, SourcePattern(copy), alignment(copy.src), order(sharing, false));
    description.Add("src", Use::Read, copy.src.At(loops[0].count * loops[0].srcStep),
                    {copy.tailBytes, {SrcLevel(loops[1]), SrcLevel(loops[2])}}, 0, order(sharing, true));
    description.Add("dst", store, copy.dst, {written, {DstLevel(loops[0]), DstLevel(loops[1]), DstLevel(loops[2])}},
                    alignment(copy.dst), order(Sharing::Free, false));
    description.Add("dst", store, copy.dst.At(loops[0].count * loops[0].dstStep),
                    {copy.tailBytes, {DstLevel(loops[1]), DstLevel(loops[2])}}, 0, order(Sharing::Free, true));
    if (copy.padding.afterLast != 0) {
        description.Add("dst", store, copy.dst.At(loops[0].count * loops[0].dstStep),
                        {copy.padding.afterLast, {DstLevel(loops[1]), DstLevel(loops[2])}}, 1);
    }
}

inline void FillElements(uint8_t* dst, uint64_t bytes, const void* element, uint32_t elementBytes) {
    for (uint64_t at = 0; at < bytes; at += elementBytes) {
        std::memcpy(dst + at, element, std::min<uint64_t>(elementBytes, bytes - at));
    }
}

inline void CopyRun(const Copy& copy, Datapath& core, uint8_t* dst, const uint8_t* src) {
    if (copy.widened != DataType::None) {
        for (uint64_t i = 0; i < copy.bytes / 2; ++i) {
            const auto bits = LoadBits<uint16_t>(src + 2 * i);
            StoreBits(dst + 4 * i, copy.widened == DataType::F16 ? HalfToFloat(bits) : BfloatToFloat(bits));
        }
        return;
    }
    const Padding& padding = copy.padding;
    const void* filler = padding.repeatsFirstElement ? static_cast<const void*>(src) : &padding.value;
    FillElements(dst, padding.before, filler, padding.elementBytes);
    FillElements(dst + padding.before + copy.bytes, padding.after, filler, padding.elementBytes);
    Store(core, StoreUse(copy.dst, copy.atomic), copy.atomic, dst + padding.before, src, copy.bytes);
}

inline void Execute(const Copy& copy, Datapath& core) {
    const Loop& inner = copy.loops[0];
    const bool movesBlocks = copy.bytes % kBlockBytes == 0 && copy.bytes <= kFractalBytes &&
                             copy.widened == DataType::None && copy.padding.before + copy.padding.after == 0 &&
                             copy.src.space != copy.dst.space && StoreUse(copy.dst, copy.atomic) == Use::Write;
    const uint8_t* source = core.Bytes(copy.src);
    if (copy.readsFirst) {
        const auto span = static_cast<uint64_t>(SourcePattern(copy).End());
        source = static_cast<const uint8_t*>(std::memcpy(core.Scratch(span), source, span));
    }
    for (uint32_t k = 0; k < copy.loops[2].count; ++k) {
        for (uint32_t j = 0; j < copy.loops[1].count; ++j) {
            uint8_t* dst = core.Bytes(copy.dst) + k * copy.loops[2].dstStep + j * copy.loops[1].dstStep;
            const uint8_t* src = source + k * copy.loops[2].srcStep + j * copy.loops[1].srcStep;
            if (movesBlocks) {
                core.Kernels().moveBlocks(dst, src, static_cast<uint32_t>(copy.bytes / kBlockBytes), kBlockBytes,
                                          inner);
                continue;
            }
            for (uint32_t i = 0; i < inner.count; ++i) {
                CopyRun(copy, core, dst + i * inner.dstStep, src + i * inner.srcStep);
            }
            const Padding& padding = copy.padding;
            FillElements(dst + inner.count * inner.dstStep, padding.afterLast,
                         padding.repeatsFirstElement ? static_cast<const void*>(src) : &padding.value,
                         padding.elementBytes);
            if (copy.tailBytes != 0) {
                std::memmove(dst + inner.count * inner.dstStep, src + inner.count * inner.srcStep, copy.tailBytes);
            }
        }
    }
}

inline void Describe(const NdToNz& copy, const Datapath& core, Description& description) {
    DescribePath("DataCopy (ND to NZ)", copy.src.space, copy.dst.space, core, description);
    if (!core.state.instructions->nd2nz && copy.dst.space == Space::L1) {
        description.pipe = Pipe::Mte3;  // There it is software that ends with a copy from UB.
    }
    description.rearrangement = Rearrangement::BetweenNdAndNz;
    const Pattern::Level strips{CeilDiv(copy.rowBytes, kBlockBytes), copy.stripStep};
    description.Add("src", Use::Read, copy.src, {copy.rowBytes, {SrcLevel(copy.rows), SrcLevel(copy.matrices)}}, 0,
                    {copy.src.space == copy.dst.space ? Sharing::Apart : Sharing::Free});
    description.Add("dst", Use::Write, copy.dst, {kBlockBytes, {DstLevel(copy.rows), strips, DstLevel(copy.matrices)}});
}

inline void Execute(const NdToNz& copy, Datapath& core) {
    const uint32_t wholeBlocks = copy.rowBytes / kBlockBytes;
    const uint32_t tailBytes = copy.rowBytes % kBlockBytes;
    for (uint32_t matrix = 0; matrix < copy.matrices.count; ++matrix) {
        uint8_t* dst = core.Bytes(copy.dst) + matrix * copy.matrices.dstStep;
        const uint8_t* src = core.Bytes(copy.src) + matrix * copy.matrices.srcStep;
        core.Products().WorkWhileFetching(
            core.Kernels(), {reinterpret_cast<uint64_t>(src), copy.rowBytes, copy.rows.count, copy.rows.srcStep});
        core.Kernels().moveBlocks(dst, src, wholeBlocks, copy.stripStep, copy.rows);
        for (uint32_t row = 0; tailBytes != 0 && row < copy.rows.count; ++row) {
            uint8_t* tail = dst + row * copy.rows.dstStep + wholeBlocks * copy.stripStep;
            std::memset(tail, 0, kBlockBytes);
            std::memcpy(tail, src + row * copy.rows.srcStep + (copy.rowBytes - tailBytes), tailBytes);
        }
    }
}

inline void Describe(const Fill& fill, const Datapath& /*core*/, Description& description) {
    description.name = "Fill";
    description.pipe = fill.dst.space == Space::L1 ? Pipe::Mte2 : Pipe::Mte1;
    description.unit = Unit::Cube;
    description.Add("dst", Use::Write, fill.dst, {fill.bytes, {DstLevel(fill.loop)}});
}

inline void Execute(const Fill& fill, Datapath& core) {
    for (uint32_t i = 0; i < fill.loop.count; ++i) {
        FillElements(core.Bytes(fill.dst) + i * fill.loop.dstStep, fill.bytes, &fill.word, sizeof fill.word);
    }
}

inline void Describe(const ScalarAccess& access, const Datapath& /*core*/, Description& description) {
    description.name = access.name;
    description.pipe = Pipe::S;
    description.bypassesCache = access.bypassesCache;
    description.isRaw = access.isRaw;
    description.mayPoll = access.mayPoll;
    description.yieldsValue = access.into != nullptr && access.usesValue;
    description.unit = access.operand.space == Space::Gm || access.operand.space == Space::SsBuffer ? Unit::Any
                       : access.operand.space == Space::Ub                                          ? Unit::Vector
                                                                                                    : Unit::Cube;
    description.Add("an element", access.from != nullptr ? Use::Write : Use::Read, access.operand, {access.bytes}, 1);
}

inline void Execute(const ScalarAccess& access, Datapath& core) {
    if (access.from != nullptr) {
        std::memmove(core.Bytes(access.operand), access.from, access.bytes);
    } else if (access.into != nullptr) {
        std::memcpy(access.into, core.Bytes(access.operand), access.bytes);
    }
}

}  // namespace cubekit::detail::emu
