// Select with a mask of whole elements, and DropOut.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/advanced/steps.hpp"
#include "cubekit/ascendc/emulated/pipe.hpp"
#include "cubekit/ascendc/emulated/vector_select.hpp"

namespace AscendC {

/// The mask's rows may be longer than the source's.
struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;  ///< Bytes.
};

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

/// dst is src where its bit is set, and `other` elsewhere.
inline void SelectByBits(Steps& steps, uint32_t count, const Span& dst, const Span& src, double other,
                         const Span& bits) {
    Elementwise select{steps.Name(),
                       VectorOp::Select,
                       Coverage::Counted(count, dst.PerRepeat()),
                       {steps.Place(dst, count), dst.AsBits().type},
                       {steps.Place(src, count), dst.AsBits().type}};
    select.scalar = Steps::WordOf(other, dst.type);
    select.bits = steps.Place(bits, CeilDiv(count, 8));
    steps.Run(select);
}

/// dst is src where the mask's element compares with 0 as `keeps` says, and `other` elsewhere. The chip compares only
/// floating types, in whole repeats. So each pass packs some of the mask's rows, widens them and turns them into bits.
inline void SelectByElements(Steps& steps, Extent extent, const Span& dst, const Span& src, double other,
                             const Rows& mask, Comparison keeps) {
    if (mask.pitch < extent.columns) {
        steps.Warn(FindingKind::Parameter, "the mask's rows are shorter than the source's");
    }
    if (mask.pitch == extent.columns) {
        extent = extent.rows * extent.columns;
    }
    if (extent.rows == 0 || extent.columns == 0) {
        return;
    }
    const bool packs = extent.rows > 1;
    const Span one = Span().As(mask.span.Bytes() == 4 ? DataType::F32 : DataType::F16);
    const uint32_t lanes = one.PerRepeat();
    const uint32_t repeatBytes = kRepeatBytes + (packs ? mask.span.Bytes(lanes) : 0) + lanes / 8;
    const uint32_t fits = Max((Max(steps.Room(), kBlockBytes) - kBlockBytes) / repeatBytes, 1) * lanes;
    const uint32_t capacity = Min(fits, AlignUp(extent.rows * extent.columns, lanes));
    const Span wide = steps.Take(one.type, capacity);
    const Span packed = steps.Take(mask.span.type, packs ? capacity : 0);
    const Span bits = steps.Take(DataType::U8, capacity / 8);
    const uint32_t height = Max(capacity / extent.columns, 1);
    for (uint32_t row = 0; row < extent.rows; row += height) {
        for (uint32_t column = 0; column < extent.columns; column += capacity) {
            const Extent part(Min(height, extent.rows - row), Min(capacity, extent.columns - column));
            const uint32_t count = part.rows * part.columns;
            Span elements = mask.At(row, column).span;
            if (part.rows > 1) {
                steps.RequireMultiple("the size of the mask's row, in bytes,", elements.Bytes(mask.pitch), kBlockBytes);
                steps.Move(packed, elements, part.columns, {part.rows, part.columns, mask.pitch});
                elements = packed;
            }
            steps.Convert(count, wide, elements);
            Elementwise compare{steps.Name(),
                                VectorOp::Compare,
                                Coverage::Counted(AlignUp(count, lanes), lanes),
                                {},
                                {steps.Place(wide, count), wide.type}};
            compare.comparison = keeps;
            compare.bits = steps.Place(bits, 0);
            steps.Run(compare);
            const uint32_t offset = row * extent.columns + column;
            SelectByBits(steps, count, dst[offset], src[offset], other, bits);
        }
    }
}

inline void SelectWithMask(Steps& steps, const AscendC::SelectWithBytesMaskShapeInfo& info, const Span& dst,
                           const Span& src, double other, const Span& mask, Comparison keeps, bool reusesMask) {
    const uint64_t count = uint64_t{info.firstAxis} * info.srcLastAxis;
    const ScratchUse scratch(steps.Name(), steps.Caller());
    steps.ExpectApart(dst, count, src, count, InPlace::Allowed);
    const bool copiesMask = !reusesMask && info.maskLastAxis != info.srcLastAxis;
    // The vendor's call needs 1024 bytes, which is less than its query's least.
    steps.Reserve({1024, SelectSize(count, copiesMask ? mask.Bytes(count) : 0).most});
    SelectByElements(steps, {info.firstAxis, info.srcLastAxis}, dst, src, other, {mask, info.maskLastAxis}, keeps);
}

inline void DropElements(Steps& steps, const AscendC::DropOutShapeInfo& info, uint32_t mode, const Span& dst,
                         const Span& src, const Span& mask, float keepProb) {
    using namespace AscendC;
    const uint32_t columns = info.srcLastAxis;
    const uint32_t count = info.firstAxis * columns;
    const ScratchUse scratch(steps.Name(), steps.Caller());
    steps.ExpectApart(dst, count, src, count, InPlace::Allowed);
    if (mode == 0) {
        mode = info.maskLastAxis >= columns       ? DROPOUT_MODE_BYTE_MISALIGN
               : info.maskLastAxis * 8 == columns ? DROPOUT_MODE_BIT_ALIGN
                                                  : DROPOUT_MODE_BIT_MISALIGN;
    }
    steps.Reserve(DropOutSize(count));
    if (mode == DROPOUT_MODE_BIT_ALIGN || (mode == DROPOUT_MODE_BIT_MISALIGN && info.maskLastAxis * 8 == columns)) {
        SelectByBits(steps, count, dst, src, 0, mask);
    } else if (mode == DROPOUT_MODE_BIT_MISALIGN) {
        for (uint32_t row = 0; row < info.firstAxis; ++row) {
            SelectByBits(steps, columns, dst[row * columns], src[row * columns], 0, mask[row * info.maskLastAxis]);
        }
    } else {
        SelectByElements(steps, {info.firstAxis, columns}, dst, src, 0,
                         {mask, mode == DROPOUT_MODE_BYTE_ALIGN ? columns : info.maskLastAxis}, Comparison::NotEqual);
    }
    steps.Apply(VectorOp::Mul, count, dst, dst, 1 / keepProb);
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

/// Where the mask is 0, dst takes the first of the two sources. `keeps` says where that makes it the tensor.
#define CUBEKIT_SELECT(Name, Sources, keeps)                                                                       \
    CUBEKIT_BUFFERED_CALL(                                                                                         \
        Name, (class T, class U, bool isReuseMask = true),                                                         \
        (const LocalTensor<T>& dst, CUBEKIT_UNWRAP Sources, const LocalTensor<U>& mask),                           \
        (const SelectWithBytesMaskShapeInfo& info, CUBEKIT_CALLER), {                                              \
            CUBEKIT_TENSORS(dst, src, mask);                                                                       \
            CUBEKIT_TAKES_FLOATS(Name);                                                                            \
            static_assert(sizeof(U) <= 4, "a mask has elements of up to 32 bits");                                 \
            using Element =                                                                                        \
                std::conditional_t<sizeof(U) == 1, uint8_t, std::conditional_t<sizeof(U) == 2, int16_t, int32_t>>; \
            emu::adv::SelectWithMask(steps, info, dst, src, emu::adv::NumberOf(scalar),                            \
                                     emu::adv::Span(mask).As(emu::TypeOf<Element>()), emu::Comparison::keeps,      \
                                     isReuseMask);                                                                 \
        })
#define CUBEKIT_SELECTS(Name)                                                 \
    CUBEKIT_SELECT(Name, (const LocalTensor<T>& src, PrimT<T> scalar), Equal) \
    CUBEKIT_SELECT(Name, (PrimT<T> scalar, const LocalTensor<T>& src), NotEqual)
CUBEKIT_SELECTS(Select)
CUBEKIT_SELECTS(SelectWithBytesMask)  // The older name.
#undef CUBEKIT_SELECTS
#undef CUBEKIT_SELECT

CUBEKIT_BFLOAT_CALL(DropOut, (class T, bool isInitBitMode = false, uint32_t dropOutMode = 0),
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask),
                    (float keepProb, const DropOutShapeInfo& info, CUBEKIT_CALLER), {
                        CUBEKIT_TENSORS(dst, src, mask);
                        static_assert(dropOutMode <= DROPOUT_MODE_BIT_MISALIGN, "dropOutMode is 0 to 4");
                        emu::adv::DropElements(steps, info, dropOutMode, dst, src, mask, keepProb);
                    })

/// Puts the scalar 0 in the compare register, for a Select that takes it from there.
CUBEKIT_PLAIN_CALL(DropOutBitModeInit, (class T), (const LocalTensor<T>& sharedTmpBuffer, CUBEKIT_CALLER), {
    CUBEKIT_TENSORS(sharedTmpBuffer);
    const emu::adv::Span zeros = emu::adv::Span(sharedTmpBuffer).As(cubekit::DataType::U32);
    steps.Apply(emu::VectorOp::Fill, zeros.PerBlock(), zeros, 0);
    steps.Run(emu::CompareRegisterMove{steps.Place(zeros, 0), true});
})

template <class T = int16_t>
void DropOutBitModeInit(CUBEKIT_CALLER) {
    LocalTensor<T> rest;
    PopStackBuffer<T, TPosition::LCM>(rest, site);
    DropOutBitModeInit(rest, site);
}

}  // namespace AscendC
