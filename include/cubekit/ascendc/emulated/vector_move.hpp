// Filling, copying, gathering and scattering within UB.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace AscendC {

struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
    // Reserved by the vendor.
    uint32_t blockNumber = 8;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;

    BrcbRepeatParams() = default;
    CUBEKIT_CONSTRUCTOR(BrcbRepeatParams, dstBlkStride, dstRepStride)
};
using GatherRepeatParams = BrcbRepeatParams;

/// The first two are block strides, and the last two repeat strides.
struct CopyRepeatParams {
    uint16_t dstStride = 0;
    uint16_t srcStride = 0;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;

    CopyRepeatParams() = default;
    CUBEKIT_CONSTRUCTOR(CopyRepeatParams, dstStride, srcStride, dstRepeatSize, srcRepeatSize)
};

}  // namespace AscendC

namespace cubekit::detail::emu {

template <class T>
void Duplicate(const AscendC::LocalTensor<T>& dst, const AscendC::PrimT<T>& value, const Coverage& coverage,
               Site site) {
    CUBEKIT_REQUIRE_TYPE(Duplicate, (T), kIs16Or32Bits<T>, true);
    RequireCountFor<T>("Duplicate", coverage, site);
    if constexpr (kBitsOf<T> == 4) {  // The value is a pair, and the count is of pairs.
        Duplicate(dst.template ReinterpretCast<uint8_t>(), FromWord<uint8_t>(ToWord(value)), coverage, site);
    } else {
        IssueWithScalar(AsBits(ElementwiseOf("Duplicate", VectorOp::Fill, coverage, site, dst)), value, site);
    }
}

template <class T>
void CreateVecIndex(const AscendC::LocalTensor<T>& dst, const AscendC::PrimT<T>& first, const Coverage& coverage,
                    Site site) {
    CUBEKIT_REQUIRE_TYPE(CreateVecIndex, (T), kIsArithmetic<T>, true);
    RequireCountFor<T>("CreateVecIndex", coverage, site);
    IssueWithScalar(ElementwiseOf("CreateVecIndex", VectorOp::Index, coverage, site, dst), first, site);
}

enum class Indexing : uint8_t { Gather, GatherBlocks, Scatter };

template <class T>
void MoveIndexed(Indexing kind, const AscendC::LocalTensor<T>& strided, const AscendC::LocalTensor<T>& table,
                 uint32_t base, const AscendC::LocalTensor<uint32_t>& offsets, const Coverage& coverage, Site site) {
    CUBEKIT_REQUIRE_TYPE(Gather, (T), kIs16Or32Bits<T>, true);
    NoteUnit<kUsesVector, T>();
    constexpr uint32_t kLanes = LanesPerRepeat<T>();
    const char* name = kind == Indexing::Gather ? "Gather" : kind == Indexing::Scatter ? "Scatter" : "Gatherb";
    if (kind != Indexing::Gather) {
        Require(kind == Indexing::Scatter ? &Isa::scatter : &Isa::blockGather, site, name);
    }
    if constexpr (kBitsOf<T> == 8) {
        RequireCountFor<T>(name, coverage, site);
    }
    Operand start = OperandIn(Space::Ub, table, name, "the indexed tensor", site).At(base);
    start.extent = Operand::kUnknownExtent;  // Offsets may reach anywhere in UB.
    Issue(Indexed{name, kind == Indexing::Scatter, kind == Indexing::GatherBlocks, coverage.Resolve(name, kLanes, site),
                  coverage.Place(strided, 0, name, kLanes, site), start,
                  OperandIn(Space::Ub, offsets, name, "the offsets", site)},
          site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& value, emu::MaskArgument mask, uint8_t repeatTime,
               uint16_t dstBlockStride, uint8_t dstRepeatStride, CUBEKIT_CALLER) {
    emu::Duplicate(dst, value, {isSetMask, mask, repeatTime, {dstBlockStride, dstRepeatStride}, {}}, site);
}

template <class T>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& value, int32_t count, CUBEKIT_CALLER) {
    emu::Duplicate(dst, value, emu::Coverage(count), site);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, emu::MaskArgument mask, uint8_t repeatTime,
                    uint16_t dstBlkStride, uint8_t dstRepStride, CUBEKIT_CALLER) {
    emu::CreateVecIndex(dst, firstValue, {true, mask, repeatTime, {dstBlkStride, dstRepStride}, {}}, site);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, uint32_t count, CUBEKIT_CALLER) {
    emu::CreateVecIndex(dst, firstValue, emu::Coverage(count), site);
}

/// Each source element fills one block.
template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime, const BrcbRepeatParams& params,
          CUBEKIT_CALLER) {
    CUBEKIT_REQUIRE_TYPE(Brcb, (T), emu::kIs16Or32Bits<T>, true);
    emu::NoteUnit<emu::kUsesVector, T>();
    constexpr int64_t kBytes = emu::kBytesOf<T>;
    ResetMask();
    emu::Copy copy{"Brcb",
                   emu::OperandIn(emu::Space::Ub, dst, "Brcb", "dst", site),
                   emu::OperandIn(emu::Space::Ub, src, "Brcb", "src", site),
                   kBytes,
                   {{ONE_BLK_SIZE / kBytes, kBytes, 0},
                    {DEFAULT_BLK_NUM, params.dstBlkStride * emu::kBlock, kBytes},
                    {repeatTime, params.dstRepStride * emu::kBlock, DEFAULT_BLK_NUM * kBytes}}};
    copy.readsFirst = true;  // The reference forbids it, but shipped kernels broadcast in place.
    copy.sharing = emu::Sharing::Apart;
    copy.repeatLoop = 2;
    const emu::ScratchUse scratch("Brcb", site, emu::ChipIsa().brcbUsesScratch);
    Issue(copy, site);
}

/// In counter mode the mask counts the elements of each repeat, which may then span more than 8 blocks.
template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::MaskArgument mask, uint8_t repeatTime,
          const CopyRepeatParams& params, CUBEKIT_CALLER) {
    static_assert(emu::kIs16Or32Bits<T>, "Copy takes elements of 16 or 32 bits");
    emu::Require(&emu::Isa::vectorCopy, site, "Copy");
    emu::RequireRange(site, "Copy", "a repeat stride", cubekit::detail::Max(params.dstRepeatSize, params.srcRepeatSize),
                      0, 4095);
    const emu::Coverage coverage(isSetMask, mask, repeatTime, {params.dstStride, params.dstRepeatSize},
                                 {params.srcStride, params.srcRepeatSize});
    const emu::Elementwise move = emu::ElementwiseOf("Copy", emu::VectorOp::Move, coverage, site, dst, src);
    if (!emu::State().isMaskCounter) {
        Issue(move, site);
        return;
    }
    const uint64_t bytes = emu::State().mask[0] * emu::kBytesOf<T>;
    const emu::Loop blocks{static_cast<uint32_t>(bytes / ONE_BLK_SIZE), params.dstStride * emu::kBlock,
                           params.srcStride * emu::kBlock};
    const emu::Loop repeats{repeatTime, params.dstRepeatSize * emu::kBlock, params.srcRepeatSize * emu::kBlock};
    emu::Copy copy{"Copy", move.dst.operand, move.a.operand, ONE_BLK_SIZE, {blocks, repeats}};
    copy.repeatLoop = 1;
    copy.tailBytes = static_cast<uint32_t>(bytes % ONE_BLK_SIZE);
    Issue(copy, site);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseOffset, uint32_t count, CUBEKIT_CALLER) {
    emu::MoveIndexed(emu::Indexing::Gather, dst, src, srcBaseOffset, srcOffset, emu::Coverage(count), site);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseOffset, emu::MaskArgument mask, uint8_t repeatTime, uint16_t dstRepStride, CUBEKIT_CALLER) {
    emu::MoveIndexed(emu::Indexing::Gather, dst, src, srcBaseOffset, srcOffset,
                     {true, mask, repeatTime, {1, dstRepStride}, {}}, site);
}

template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
             uint8_t repeatTime, const GatherRepeatParams& params, CUBEKIT_CALLER) {
    SetMaskNorm();
    const uint32_t blockStride = cubekit::detail::Max(params.dstBlkStride, 1);
    CUBEKIT_REQUIRE_TYPE(Gatherb, (T), emu::kIs16Or32Bits<T>, true);
    using Unit = std::conditional_t<emu::kIs16Or32Bits<T>, T, uint16_t>;  // Only whole blocks move.
    emu::MoveIndexed(emu::Indexing::GatherBlocks, dst.template ReinterpretCast<Unit>(),
                     src.template ReinterpretCast<Unit>(), 0, offset,
                     {true, emu::kMaxLanes, repeatTime, {blockStride, params.dstRepStride}, {}}, site);
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, uint32_t count, CUBEKIT_CALLER) {
    emu::MoveIndexed(emu::Indexing::Scatter, src, dst, dstBaseAddr, dstOffset, emu::Coverage(count), site);
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, emu::MaskArgument mask, uint8_t repeatTime, uint8_t srcRepStride, CUBEKIT_CALLER) {
    emu::MoveIndexed(emu::Indexing::Scatter, src, dst, dstBaseAddr, dstOffset,
                     {true, mask, repeatTime, {1, srcRepStride}, {}}, site);
}

}  // namespace AscendC
