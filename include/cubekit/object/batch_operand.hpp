// One operand of a batch: its matrices in GM, and their copies in L1.
#pragma once

#include <cstdint>

#include "cubekit/block/operand_source.hpp"
#include "cubekit/object/batch_layout.hpp"
#include "cubekit/tile/gm_to_l1.hpp"

namespace cubekit::detail {

template <Side kSide, class T, class ArchTag>
class BatchOperand {
public:
    /// A `stride` of 0 is the layout's.
    CUBEKIT_DEVICE BatchOperand(const OperandUse& use, const BatchAxes& axes, const Plan& plan, uint64_t address,
                                uint32_t stride)
        : sizes_(TilingOf(kSide, plan)),
          allowsWidePitch_(plan.switches.intrinsicsCheck),
          isInL1_(use.memory == Memory::L1),
          isStrided_(stride != 0) {
        const GemmCoord shape = plan.problem.shape;
        const uint32_t outer = kSide == Side::A ? shape.m : shape.n;
        const bool isNz = use.format == CubeFormat::NZ;
        const bool isPadded = isNz || use.memory != Memory::Gm;
        rows_ = sizes_.isKInner ? outer : shape.k;
        columns_ = AlignUp(sizes_.isKInner ? shape.k : outer, kBlockElements<T>);
        const uint64_t rows = isPadded ? AlignUp(rows_, kFractalRows) : rows_;
        const uint32_t width = isPadded ? columns_ : sizes_.isKInner ? shape.k : outer;
        stride_ = stride != 0 ? stride : axes.IsInterleaved() ? width : rows * width;
        const uint64_t pitch = isNz ? rows : axes.IsInterleaved() ? axes.InterleavedPitch(axes.d) : width;
        first_ = {reinterpret_cast<GM_ADDR>(address), outer, shape.k, pitch, !sizes_.isKInner,
                  isNz ? kBlockElements<T> : 0};
        if (isInL1_) {
            l1_ = AscendC::LocalTensor<T>(AscendC::TPosition::TSCM, static_cast<uint32_t>(address), 0);
        } else if (ArchTag::kValue.abilities.gridLoads && !sizes_.isKInner) {
            columns_ = AlignUp(columns_, kFractalRows);  // A transposing load reads whole squares.
        }
    }

    /// For the host backend's checks.
    uint64_t Pitch() const { return first_.Pitch(); }
    /// The same: of `bytes` from `start` on, those that lie below the caller's own matrices in L1.
    uint64_t RoomBelow(const AscendC::LocalTensor<uint8_t>& start, uint64_t bytes) const {
        const uint64_t own = l1_.address_.bufferAddr;
        return isInL1_ && own >= start.address_.bufferAddr ? Min(bytes, own - start.address_.bufferAddr) : bytes;
    }
    /// What Load takes for each matrix.
    CUBEKIT_DEVICE uint64_t BytesInL1() const {
        return isInL1_ ? 0 : uint64_t{PaddedRows()} * columns_ * kElementBits<T> / 8;
    }

    /// Matrices `first` to `last` go to `l1`, one after another.
    CUBEKIT_DEVICE void Load(const AscendC::LocalTensor<uint8_t>& l1, uint32_t first, uint32_t last) {
        CUBEKIT_WORKS_ON(kSide == Side::A ? "A" : "B");
        l1_ = isInL1_ ? l1_ : l1.template ReinterpretCast<T>();
        firstLoaded_ = first;
        for (uint32_t index = first; index <= last && BytesInL1() != 0; ++index) {
            ZeroKPadding<ArchTag>(InL1(index), PaddedRows(), InGm(index), sizes_.isKInner);
            CopyToL1<ArchTag>(InL1(index), PaddedRows(), InGm(index), allowsWidePitch_);
        }
    }

    CUBEKIT_DEVICE OperandSource<T> Source(uint32_t index) const {
        OperandSource<T> source = kSide == Side::A ? InGm(index) : InGm(index).Transposed();
        source.resident = {InL1(index), PaddedRows()};
        return source;
    }

private:
    CUBEKIT_DEVICE uint32_t PaddedRows() const { return AlignUp(rows_, sizes_.RowAlignment()); }
    CUBEKIT_DEVICE AscendC::LocalTensor<T> InL1(uint32_t index) const {
        return l1_[(index - firstLoaded_) *
                   (isInL1_ && isStrided_ ? static_cast<uint32_t>(stride_) : PaddedRows() * columns_)];
    }

    CUBEKIT_DEVICE GlobalMatrix<T> InGm(uint32_t index) const {
        return {first_.Data()[isInL1_ ? 0 : index * stride_],
                first_.Rows(),
                first_.Columns(),
                first_.Pitch(),
                first_.IsTransposed(),
                first_.StripColumns()};
    }

    OperandTiling sizes_;
    bool allowsWidePitch_;
    bool isInL1_;  ///< The caller has put all the matrices there.
    bool isStrided_;
    uint32_t rows_;  ///< Stored, and for the columns padded.
    uint32_t columns_;
    uint64_t stride_;
    GlobalMatrix<T> first_;  ///< Outer by K.
    AscendC::LocalTensor<T> l1_;
    uint32_t firstLoaded_ = 0;
};

}  // namespace cubekit::detail
