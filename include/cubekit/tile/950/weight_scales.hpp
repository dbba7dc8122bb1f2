// The vector functions that lay out the scales and zero points of weights, as widen_weights.hpp loads them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/950/register_casts.hpp"

namespace cubekit::detail {

/// Where MX scales lie in UB, in bytes. Two rows make a pair, and the first row may be the second of its pair.
struct MxScaleOrder {
    uint32_t pairStride;
    uint32_t secondStride;
    uint32_t columnStride;
    uint32_t first;
};

// Other builds lack these calls. There, code that asks for an ability first never instantiates a use of what follows.
#if CUBEKIT_NPU_ARCH == 3510

namespace weight_lanes {

using reg::LoadDist;
using reg::MaskReg;
using reg::RegTensor;

inline constexpr uint32_t kLanes = kVectorRegisterBytes / sizeof(half);
inline constexpr uint32_t kBlocks = kVectorRegisterBytes / kBlockBytes;

template <class To, class T>
CUBEKIT_DEVICE __ubuf__ To* AddressAs(const AscendC::LocalTensor<T>& tensor) {
    return reinterpret_cast<__ubuf__ To*>(tensor.GetPhyAddr());
}

/// Lane i of a gather serves row i / 8, and block i % 8 of a register of that row.
template <class Word>
__simd_vf__ inline void Spread(__ubuf__ Word* spread, __ubuf__ Word* table, uint16_t rows, uint16_t registers,
                               uint16_t firstK, int16_t groupShift, uint16_t lastGroup) {
    using Signed = std::make_signed_t<Word>;
    constexpr uint32_t kRowsAtOnce = kVectorRegisterBytes / sizeof(Word) / kBlocks;
    const auto gathers = static_cast<uint16_t>(rows / kRowsAtOnce);
    MaskReg all = reg::CreateMask<uint8_t>();
    RegTensor<Word> rowOf;
    RegTensor<Word> kOf;
    RegTensor<Word> index;
    RegTensor<Word> values;
    reg::Arange(reinterpret_cast<RegTensor<Signed>&>(rowOf), Signed{0});
    reg::Duplicate(kOf, Word{kBlocks - 1});
    reg::And(kOf, kOf, rowOf, all);
    reg::Muls(kOf, kOf, Word{kBlockElements<half>}, all);
    reg::ShiftRights(rowOf, rowOf, int16_t{3}, all);
    for (uint16_t across = 0; across < registers; ++across) {
        reg::Adds(index, kOf, static_cast<Word>(firstK + across * kLanes), all);
        reg::ShiftRights(index, index, groupShift, all);
        reg::Mins(index, index, Word{lastGroup}, all);
        reg::Muls(index, index, Word{rows}, all);
        reg::Add(index, index, rowOf, all);
        for (uint16_t down = 0; down < gathers; ++down) {
            reg::Gather(values, table, index, all);
            reg::StoreAlign(spread + (across * rows + down * kRowsAtOnce) * kBlocks, values, all);
            reg::Adds(index, index, Word{kRowsAtOnce}, all);
        }
    }
}

/// An e8m0 is the exponent of a bfloat16_t, except that its smallest value is subnormal there and its largest a NaN.
template <class Bits>
__simd_vf__ inline void WidenScales(__ubuf__ Bits* table, uint32_t pitch, uint16_t rows, uint32_t columns,
                                    __ubuf__ uint8_t* staged, uint32_t pairStride, uint32_t secondStride,
                                    uint32_t columnStride, uint32_t first) {
    constexpr Bits kSmallest = 0x40;
    const auto registers = static_cast<uint16_t>((columns + kLanes - 1) / kLanes);
    RegTensor<Bits> ofColumn;
    RegTensor<Bits> index;
    RegTensor<Bits> bits;
    RegTensor<Bits> isNan;
    for (uint16_t across = 0; across < registers; ++across) {
        MaskReg inside = reg::UpdateMask<Bits>(columns);
        reg::Arange(reinterpret_cast<RegTensor<int16_t>&>(ofColumn), static_cast<int16_t>(across * kLanes));
        reg::Muls(ofColumn, ofColumn, static_cast<Bits>(columnStride), inside);
        for (uint16_t row = 0; row < rows; ++row) {
            const uint32_t ofRow = (first + row) / 2 * pairStride + (first + row) % 2 * secondStride;
            reg::Adds(index, ofColumn, static_cast<Bits>(ofRow), inside);
            reg::Gather(bits, staged, index, inside);
            reg::Adds(isNan, bits, Bits{1}, inside);
            reg::ShiftRights(isNan, isNan, int16_t{8}, inside);
            reg::ShiftLefts(bits, bits, int16_t{7}, inside);
            reg::Maxs(bits, bits, kSmallest, inside);
            reg::Or(bits, bits, isNan, inside);
            reg::StoreAlign(table + row * pitch + across * kLanes, bits, inside);
        }
    }
}

}  // namespace weight_lanes

/// For weights whose stored rows run along K. `table` has a row for each group of `groupSize`, or just one, and its
/// pitch is a multiple of 16. The weights are `columns` long, and start `firstK` into the first group, which is a
/// multiple of 16 too. For each register of a row in turn, `spread` gets eight values for each column of the table.
template <class Real>
CUBEKIT_DEVICE void SpreadAlongK(const AscendC::LocalTensor<Real>& spread, const LocalMatrix<Real>& table,
                                 uint32_t groupSize, uint32_t firstK, uint32_t columns) {
    using Word = std::conditional_t<sizeof(Real) == 2, uint16_t, uint32_t>;
    using weight_lanes::AddressAs;
    int16_t groupShift = 0;
    while (groupSize >> groupShift > 1) {
        ++groupShift;
    }
    asc_vf_call<weight_lanes::Spread<Word>>(
        AddressAs<Word>(spread), AddressAs<Word>(table.Data()), static_cast<uint16_t>(table.Pitch()),
        static_cast<uint16_t>(CeilDiv(columns, weight_lanes::kLanes)), static_cast<uint16_t>(firstK), groupShift,
        static_cast<uint16_t>(table.Rows() - 1));
}

/// Fills `table`, of bfloat16_t, from MX scales in any order.
template <class Real>
CUBEKIT_DEVICE void WidenMxScales(const LocalMatrix<Real>& table, const AscendC::LocalTensor<uint8_t>& staged,
                                  const MxScaleOrder& order) {
    using weight_lanes::AddressAs;
    asc_vf_call<weight_lanes::WidenScales<uint16_t>>(
        AddressAs<uint16_t>(table.Data()), static_cast<uint32_t>(table.Pitch()), static_cast<uint16_t>(table.Rows()),
        table.Columns(), AddressAs<uint8_t>(staged), order.pairStride, order.secondStride, order.columnStride,
        order.first);
}

#endif

}  // namespace cubekit::detail
