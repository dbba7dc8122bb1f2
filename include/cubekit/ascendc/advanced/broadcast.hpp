// Broadcast, of a column or a row. It is made of the strided copy behind Brcb and Copy, and needs no temporary space.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/high_level.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace cubekit::detail::emu {

/// Shipped kernels broadcast in place. The call has judged that already.
inline void IssueBroadcast(Copy copy, Site site) {
    copy.readsFirst = true;
    copy.sharing = Sharing::Free;
    Issue(copy, site);
}

/// [rows, 1] to [rows, columns], for elements of `bytes`.
inline void BroadcastColumn(Operand dst, Operand src, uint32_t rows, uint32_t columns, uint32_t bytes, Site site) {
    const int64_t pitch = int64_t{columns} * bytes;
    // Rows of whole blocks get their first block by elements, and the rest by blocks.
    const uint32_t head = pitch % kBlockBytes == 0 ? kBlockBytes / bytes : columns;
    IssueBroadcast({"Broadcast", dst, src, bytes, {{head, bytes, 0}, {rows, pitch, bytes}}}, site);
    if (head != columns) {
        AscendC::PipeBarrier<PIPE_V>(site);
        const Loop blocks{columns / head - 1, kBlockBytes, 0};
        Issue(Copy{"Broadcast", dst.At(kBlockBytes), dst, kBlockBytes, {blocks, {rows, pitch, pitch}}}, site);
    }
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T, int32_t kDim, int32_t kAxis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[kDim],
               const uint32_t srcShape[kDim], CUBEKIT_CALLER) {
    static_assert(emu::kBitsOf<T> >= 8 && emu::kBitsOf<T> <= (CUBEKIT_FOR_950 ? 64 : 32),
                  "Broadcast takes elements of 8 to 32 bits, and on the 950 of 64");
    static_assert((kDim == 1 || kDim == 2) && (kAxis == 0 || kAxis == 1),
                  "Broadcast takes dim 1 or 2, and axis 0 or 1");
    constexpr const char* kName = "Broadcast";
    constexpr uint32_t kBytes = sizeof(T);
    emu::NoteUnit<emu::kUsesVector, T>();
    uint64_t dstSize = 1;
    uint64_t srcSize = 1;
    for (int32_t axis = 0; axis < kDim; ++axis) {
        emu::RequireRange(site, kName, "an extent of dstShape", dstShape[axis], 1, dst.GetSize());
        dstSize *= dstShape[axis];
        srcSize *= srcShape[axis];
    }
    for (int32_t axis = 0; axis < kDim; ++axis) {
        if (srcShape[axis] != dstShape[axis] && (srcShape[axis] != 1 || (axis != kAxis && srcSize != 1))) {
            emu::Fail(emu::FindingKind::Parameter, site,
                      "Broadcast: axis {} goes from {} to {}, but only axis {} may grow, and only from 1",
                      {axis, srcShape[axis], dstShape[axis], kAxis});
        }
    }
    emu::RequireRange(site, kName, "the size of dstShape", static_cast<int64_t>(dstSize), 1, dst.GetSize());
    const emu::Operand to = emu::OperandIn(emu::Space::Ub, dst, kName, "dst", site);
    const emu::Operand from = emu::OperandIn(emu::Space::Ub, src, kName, "src", site);
    emu::ExpectApart(site, kName, {"dst", dst, dstSize}, {"src", src, srcSize}, emu::InPlace::Tolerated);
    const auto copies = static_cast<uint32_t>(dstSize / srcSize);
    const auto srcBytes = static_cast<int64_t>(srcSize * kBytes);
    if (copies == 1 || (kAxis == 0 && srcSize != 1)) {
        if (copies != 1 && !emu::ChipIsa().tensorCallsLoop) {
            emu::RequireMultiple(site, kName, "the row, in bytes,", srcBytes, ONE_BLK_SIZE);
        }
        emu::IssueBroadcast({kName, to, from, srcSize * kBytes, {{copies, srcBytes, 0}}}, site);
    } else {
        if (srcSize != 1 && !emu::ChipIsa().unalignedBroadcast) {
            emu::RequireMultiple(site, kName, "the column, in bytes on the 310P,", srcBytes, ONE_BLK_SIZE);
        }
        emu::BroadcastColumn(to, from, static_cast<uint32_t>(srcSize), copies, kBytes, site);
    }
}

template <class T, int32_t kDim, int32_t kAxis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[kDim],
               const uint32_t srcShape[kDim], LocalTensor<uint8_t>& /*sharedTmpBuffer*/, CUBEKIT_CALLER) {
    Broadcast<T, kDim, kAxis>(dst, src, dstShape, srcShape, site);
}

// The older spelling.
template <class T, int32_t kDim, int32_t kAxis, bool isReuseSource = false>
void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[kDim],
               const uint32_t srcShape[kDim], CUBEKIT_CALLER) {
    Broadcast<T, kDim, kAxis>(dst, src, dstShape, srcShape, site);
}

template <class T, int32_t kDim, int32_t kAxis, bool isReuseSource = false>
void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[kDim],
               const uint32_t srcShape[kDim], LocalTensor<uint8_t>& sharedTmpBuffer, CUBEKIT_CALLER) {
    Broadcast<T, kDim, kAxis>(dst, src, dstShape, srcShape, sharedTmpBuffer, site);
}

}  // namespace AscendC
