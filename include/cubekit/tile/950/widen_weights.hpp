// The vector functions that turn rows of quantised weights in UB into strips of NZ in UB. A register holds a run of one
// stored row, and each of its blocks goes to another strip. With an odd number of rows to a strip, those blocks lie in
// different groups of UB's banks.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/950/register_casts.hpp"
#include "cubekit/tile/ub_copy.hpp"

namespace cubekit::detail {

/// Rows of weights as they are stored. Each starts at a whole register's worth of them.
struct StoredWeights {
    UbBytes data;
    uint32_t pitchBytes;
    DataType type;
};

/// The scales and zero points for a part of the weights, in the type of the arithmetic.
template <class Real>
struct WeightFactors {
    AscendC::LocalTensor<Real> scales;
    AscendC::LocalTensor<Real> zeros;
    bool hasZeros;
    /// If it is 0, there is a value for each stored column. Otherwise each 16 elements of a stored row have one, as
    /// SpreadAlongK lays them out for so many rows.
    uint32_t spreadRows;
};

/// What each of the 16 codes of a 4-bit type is as a byte, four to a word with the first in the lowest byte.
struct NibbleTable {
    uint32_t words[4];
};

// Other builds lack these calls. There, code that asks for an ability first never instantiates a use of what follows.
#if CUBEKIT_NPU_ARCH == 3510

namespace weight_lanes {

using reg::LoadDist;
using reg::MaskReg;
using reg::RegTensor;

inline constexpr uint32_t kLanes = kWeightRegisterBytes / sizeof(half);
inline constexpr uint32_t kBlocks = kWeightRegisterBytes / kBlockBytes;

using ExactOddCast = CastKind<reg::RegLayout::ONE, reg::SatMode::UNKNOWN, AscendC::RoundMode::UNKNOWN>;
using RoundedOddCast = CastKind<reg::RegLayout::ONE, reg::SatMode::NO_SAT, AscendC::RoundMode::CAST_RINT>;
using SameWidthCast = CastKind<reg::RegLayout::UNKNOWN, reg::SatMode::UNKNOWN, AscendC::RoundMode::CAST_RINT>;

/// Loads a register's worth of integers of so many bits as half or bfloat16_t, both of which hold them exactly.
template <uint32_t kBits, class T>
__simd_callee__ inline void LoadIntegers(RegTensor<T>& values, __ubuf__ uint8_t* from, MaskReg& all) {
    RegTensor<uint8_t> bytes;
    if constexpr (kBits == 4) {
        reg::LoadAlign<uint8_t, LoadDist::DIST_UNPACK4_B8>(bytes, from);
        reg::Cast<T, int4x2_t, ExactCast::kTrait>(values, reinterpret_cast<RegTensor<int4x2_t>&>(bytes), all);
    } else if constexpr (std::is_same_v<T, half>) {
        reg::LoadAlign<uint8_t, LoadDist::DIST_UNPACK_B8>(bytes, from);
        reg::Cast<half, int8_t, ExactCast::kTrait>(values, reinterpret_cast<RegTensor<int8_t>&>(bytes), all);
    } else {
        RegTensor<half> halves;
        LoadIntegers<kBits>(halves, from, all);
        reg::Cast<T, half, SameWidthCast::kTrait>(values, halves, all);
    }
}

/// The factors of a register of weights. In float, those of its odd lanes have a register of their own, unless they
/// are spread along K and so the same.
template <bool kIsSpread, class Real>
__simd_callee__ inline void LoadFactors(RegTensor<Real>& even, RegTensor<Real>& odd, __ubuf__ Real* from) {
    if constexpr (kIsSpread) {
        reg::LoadAlign<Real, sizeof(Real) == 2 ? LoadDist::DIST_E2B_B16 : LoadDist::DIST_E2B_B32>(even, from);
    } else if constexpr (sizeof(Real) == 2) {
        reg::LoadAlign(even, from);
    } else {
        reg::LoadAlign<Real, LoadDist::DIST_DINTLV_B32>(even, odd, from);
    }
}

template <bool kHasZeros, class Real>
__simd_callee__ inline void Scale(RegTensor<Real>& values, RegTensor<Real>& scale, RegTensor<Real>& zero,
                                  MaskReg& mask) {
    if constexpr (kHasZeros) {
        reg::Sub(values, values, zero, mask);
    }
    reg::Mul(values, values, scale, mask);
}

/// The lanes past the last column become zeros. `factorStep` is from one register of a row to the next.
template <uint32_t kBits, bool kIsSpread, bool kHasZeros, class T, class Real>
__simd_vf__ inline void Dequantise(__ubuf__ T* strips, uint32_t stripRows, __ubuf__ uint8_t* stored,
                                   uint32_t pitchBytes, uint16_t rows, uint32_t columns, __ubuf__ Real* scales,
                                   __ubuf__ Real* zeros, uint32_t factorStep) {
    const auto registers = static_cast<uint16_t>((columns + kLanes - 1) / kLanes);
    MaskReg all = reg::CreateMask<uint8_t>();
    RegTensor<Real> scale;
    RegTensor<Real> oddScale;
    RegTensor<Real> zero;
    RegTensor<Real> oddZero;
    RegTensor<T> weights;
    for (uint16_t across = 0; across < registers; ++across) {
        MaskReg inside = reg::UpdateMask<T>(columns);
        if constexpr (!kIsSpread) {
            LoadFactors<false>(scale, oddScale, scales + across * factorStep);
            if constexpr (kHasZeros) {
                LoadFactors<false>(zero, oddZero, zeros + across * factorStep);
            }
        }
        for (uint16_t row = 0; row < rows; ++row) {
            if constexpr (kIsSpread) {
                LoadFactors<true>(scale, oddScale, scales + across * factorStep + row * kBlocks);
                if constexpr (kHasZeros) {
                    LoadFactors<true>(zero, oddZero, zeros + across * factorStep + row * kBlocks);
                }
            }
            __ubuf__ uint8_t* from = stored + row * pitchBytes + across * (kLanes * kBits / 8);
            if constexpr (std::is_same_v<Real, T>) {
                LoadIntegers<kBits>(weights, from, all);
                Scale<kHasZeros>(weights, scale, zero, inside);
            } else {
                RegTensor<half> integers;
                RegTensor<float> even;
                RegTensor<float> odd;
                RegTensor<T> oddWeights;
                LoadIntegers<kBits>(integers, from, all);
                reg::Cast<float, half, ExactCast::kTrait>(even, integers, all);
                reg::Cast<float, half, ExactOddCast::kTrait>(odd, integers, all);
                Scale<kHasZeros>(even, scale, zero, all);
                Scale<kHasZeros>(odd, kIsSpread ? scale : oddScale, kIsSpread ? zero : oddZero, all);
                reg::Cast<T, float, EvenCast::kTrait>(weights, even, all);
                reg::Cast<T, float, RoundedOddCast::kTrait>(oddWeights, odd, all);
                auto& bits = reinterpret_cast<RegTensor<uint16_t>&>(weights);
                reg::Or(bits, bits, reinterpret_cast<RegTensor<uint16_t>&>(oddWeights), inside);
            }
            reg::StoreAlign<T, reg::DataCopyMode::DATA_BLOCK_COPY>(
                strips + (across * kBlocks * stripRows + row) * kBlockElements<T>, weights, stripRows, all);
        }
    }
}

/// Lane i of a gather serves row i / 8, and block i % 8 of a register of that row.
template <class Word>
__simd_vf__ inline void Spread(__ubuf__ Word* spread, __ubuf__ Word* table, uint16_t rows, uint16_t registers,
                               uint16_t firstK, int16_t groupShift, uint16_t lastGroup) {
    using Signed = std::make_signed_t<Word>;
    constexpr uint32_t kRowsAtOnce = kWeightRegisterBytes / sizeof(Word) / kBlocks;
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

/// `pairs` counts the bytes of a stored row. The lanes past them become code 0.
template <class Byte>
__simd_vf__ inline void LookUp(__ubuf__ Byte* strips, uint32_t stripRows, __ubuf__ Byte* stored, uint32_t pitchBytes,
                               uint16_t rows, uint32_t pairs, uint32_t word0, uint32_t word1, uint32_t word2,
                               uint32_t word3) {
    const auto registers = static_cast<uint16_t>((pairs + kLanes - 1) / kLanes);
    MaskReg all = reg::CreateMask<uint8_t>();
    // The table repeats through the register, so the high half of an index does not matter.
    RegTensor<uint32_t> table;
    RegTensor<uint32_t> second;
    RegTensor<uint32_t> third;
    RegTensor<uint32_t> fourth;
    reg::Duplicate(table, word0);
    reg::Duplicate(second, word1);
    reg::Duplicate(third, word2);
    reg::Duplicate(fourth, word3);
    reg::Interleave(table, third, table, third);
    reg::Interleave(second, fourth, second, fourth);
    reg::Interleave(table, second, table, second);
    RegTensor<Byte> codes;
    RegTensor<uint16_t> shifted;
    RegTensor<Byte> weights;
    auto& lanes = reinterpret_cast<RegTensor<uint16_t>&>(codes);
    for (uint16_t across = 0; across < registers; ++across) {
        MaskReg inside = reg::UpdateMask<uint16_t>(pairs);
        for (uint16_t row = 0; row < rows; ++row) {
            reg::LoadAlign<Byte, LoadDist::DIST_UNPACK_B8>(codes, stored + row * pitchBytes + across * kLanes);
            reg::ShiftLefts(shifted, lanes, int16_t{4}, inside);
            reg::Or(lanes, lanes, shifted, inside);
            reg::Gather(weights, reinterpret_cast<RegTensor<Byte>&>(table), codes);
            reg::StoreAlign<Byte, reg::DataCopyMode::DATA_BLOCK_COPY>(
                strips + (across * kBlocks * stripRows + row) * kBlockBytes, weights, stripRows, all);
        }
    }
}

template <class To, class T>
CUBEKIT_DEVICE __ubuf__ To* AddressAs(const AscendC::LocalTensor<T>& tensor) {
    return reinterpret_cast<__ubuf__ To*>(tensor.GetPhyAddr());
}

template <uint32_t kBits, bool kIsSpread, class T, class Real>
CUBEKIT_DEVICE void Start(const LocalMatrix<T>& strips, const StoredWeights& stored,
                          const WeightFactors<Real>& factors) {
    const auto start = [&](auto hasZeros) {
        asc_vf_call<Dequantise<kBits, kIsSpread, decltype(hasZeros)::value, T, Real>>(
            AddressAs<T>(strips.Data()), static_cast<uint32_t>(strips.Pitch()), AddressAs<uint8_t>(stored.data),
            stored.pitchBytes, static_cast<uint16_t>(strips.Rows()), strips.Columns(), AddressAs<Real>(factors.scales),
            AddressAs<Real>(factors.zeros), kIsSpread ? factors.spreadRows * kBlocks : kLanes);
    };
    if (factors.hasZeros) {
        start(std::true_type{});
    } else {
        start(std::false_type{});
    }
}

}  // namespace weight_lanes

/// Fills `strips`, which is NZ in UB, and zeros up to a whole register of each row. T is half or bfloat16_t, and Real
/// is T or float.
template <class T, class Real>
CUBEKIT_DEVICE void DequantiseToStrips(const LocalMatrix<T>& strips, const StoredWeights& stored,
                                       const WeightFactors<Real>& factors) {
    const bool isSpread = factors.spreadRows != 0;
    if (stored.type == DataType::I4 && isSpread) {
        weight_lanes::Start<4, true>(strips, stored, factors);
    } else if (stored.type == DataType::I4) {
        weight_lanes::Start<4, false>(strips, stored, factors);
    } else if (isSpread) {
        weight_lanes::Start<8, true>(strips, stored, factors);
    } else {
        weight_lanes::Start<8, false>(strips, stored, factors);
    }
}

/// The same from a 4-bit type to an 8-bit one.
template <class T>
CUBEKIT_DEVICE void LookUpToStrips(const LocalMatrix<T>& strips, const StoredWeights& stored,
                                   const NibbleTable& table) {
    using weight_lanes::AddressAs;
    asc_vf_call<weight_lanes::LookUp<uint8_t>>(AddressAs<uint8_t>(strips.Data()), static_cast<uint32_t>(strips.Pitch()),
                                               AddressAs<uint8_t>(stored.data), stored.pitchBytes,
                                               static_cast<uint16_t>(strips.Rows()), CeilDiv(strips.Columns(), 2),
                                               table.words[0], table.words[1], table.words[2], table.words[3]);
}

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

#endif

}  // namespace cubekit::detail
