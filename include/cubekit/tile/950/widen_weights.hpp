// The vector functions that turn rows of quantised weights in UB into strips of NZ in UB. A register holds a run of one
// stored row, and each of its blocks goes to another strip. With an odd number of rows to a strip, those blocks lie in
// different groups of UB's banks.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/950/weight_scales.hpp"

namespace cubekit::detail {

/// Rows of weights as they are stored. Each starts at a whole register's worth of them.
struct StoredWeights {
    AscendC::LocalTensor<uint8_t> data;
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

using ExactOddCast = CastKind<reg::RegLayout::ONE, reg::SatMode::UNKNOWN, AscendC::RoundMode::UNKNOWN>;
using RoundedOddCast = CastKind<reg::RegLayout::ONE, reg::SatMode::NO_SAT, AscendC::RoundMode::CAST_RINT>;
using SameWidthCast = CastKind<reg::RegLayout::UNKNOWN, reg::SatMode::UNKNOWN, AscendC::RoundMode::CAST_RINT>;
using ToHalfCast = CastKind<reg::RegLayout::UNKNOWN, reg::SatMode::NO_SAT, AscendC::RoundMode::CAST_RINT>;

/// Loads a register's worth of weights as half or bfloat16_t, which hold them exactly. fp4 becomes only bfloat16_t.
template <DataType kStored, class T>
__simd_callee__ inline void LoadWeights(RegTensor<T>& values, __ubuf__ uint8_t* from, MaskReg& all) {
    RegTensor<uint8_t> bytes;
    if constexpr (BitsOf(kStored) == 4) {
        using Pair = std::conditional_t<kStored == DataType::I4, int4x2_t, ElementOf<kStored>>;
        reg::LoadAlign<uint8_t, LoadDist::DIST_UNPACK4_B8>(bytes, from);
        reg::Cast<T, Pair, ExactCast::kTrait>(values, reinterpret_cast<RegTensor<Pair>&>(bytes), all);
    } else if constexpr (std::is_same_v<T, half>) {
        reg::LoadAlign<uint8_t, LoadDist::DIST_UNPACK_B8>(bytes, from);
        reg::Cast<half, int8_t, ExactCast::kTrait>(values, reinterpret_cast<RegTensor<int8_t>&>(bytes), all);
    } else {
        RegTensor<half> halves;
        LoadWeights<kStored>(halves, from, all);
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
template <DataType kStored, bool kIsSpread, bool kHasZeros, class T, class Real>
__simd_vf__ inline void Dequantise(__ubuf__ T* strips, uint32_t stripRows, __ubuf__ uint8_t* stored,
                                   uint32_t pitchBytes, uint16_t rows, uint32_t columns, __ubuf__ Real* scales,
                                   __ubuf__ Real* zeros, uint32_t factorStep) {
    constexpr uint32_t kStoredBytes = kLanes * BitsOf(kStored) / 8;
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
            __ubuf__ uint8_t* from = stored + row * pitchBytes + across * kStoredBytes;
            if constexpr (std::is_same_v<Real, T>) {
                LoadWeights<kStored>(weights, from, all);
                Scale<kHasZeros>(weights, scale, zero, inside);
            } else if constexpr (std::is_same_v<Real, bfloat16_t>) {
                RegTensor<Real> exact;
                LoadWeights<kStored>(exact, from, all);
                Scale<kHasZeros>(exact, scale, zero, all);
                reg::Cast<T, Real, ToHalfCast::kTrait>(weights, exact, inside);
            } else {
                RegTensor<half> integers;
                RegTensor<float> even;
                RegTensor<float> odd;
                RegTensor<T> oddWeights;
                LoadWeights<kStored>(integers, from, all);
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

template <DataType kStored, bool kIsSpread, bool kHasZeros, class T, class Real>
CUBEKIT_DEVICE void StartAs(const LocalMatrix<T>& strips, const StoredWeights& stored,
                            const WeightFactors<Real>& factors) {
    asc_vf_call<Dequantise<kStored, kIsSpread, kHasZeros, T, Real>>(
        AddressAs<T>(strips.Data()), static_cast<uint32_t>(strips.Pitch()), AddressAs<uint8_t>(stored.data),
        stored.pitchBytes, static_cast<uint16_t>(strips.Rows()), strips.Columns(), AddressAs<Real>(factors.scales),
        AddressAs<Real>(factors.zeros), kIsSpread ? factors.spreadRows * kBlocks : kLanes);
}

/// It does nothing for weights of another type. A loop with a branch would not become the hardware's own, so each case
/// has a function.
template <DataType kStored, class T, class Real>
CUBEKIT_DEVICE void StartFor(const LocalMatrix<T>& strips, const StoredWeights& stored,
                             const WeightFactors<Real>& factors) {
    constexpr bool kMayHaveZeros = !IsFloating(kStored);
    if (stored.type != kStored) {
        return;
    }
    if (factors.spreadRows != 0 && factors.hasZeros) {
        StartAs<kStored, true, kMayHaveZeros>(strips, stored, factors);
    } else if (factors.spreadRows != 0) {
        StartAs<kStored, true, false>(strips, stored, factors);
    } else if (factors.hasZeros) {
        StartAs<kStored, false, kMayHaveZeros>(strips, stored, factors);
    } else {
        StartAs<kStored, false, false>(strips, stored, factors);
    }
}

}  // namespace weight_lanes

/// Fills `strips`, which is NZ in UB, and zeros up to a whole register of each row. T is half or bfloat16_t. Real is T
/// or float for integer weights, and bfloat16_t for fp4.
template <class T, class Real>
CUBEKIT_DEVICE void DequantiseToStrips(const LocalMatrix<T>& strips, const StoredWeights& stored,
                                       const WeightFactors<Real>& factors) {
    if constexpr (std::is_same_v<Real, bfloat16_t>) {
        weight_lanes::StartFor<DataType::E2M1>(strips, stored, factors);
        weight_lanes::StartFor<DataType::E1M2>(strips, stored, factors);
    }
    if constexpr (std::is_same_v<Real, T> || std::is_same_v<Real, float>) {
        weight_lanes::StartFor<DataType::I4>(strips, stored, factors);
        weight_lanes::StartFor<DataType::I8>(strips, stored, factors);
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

#endif

}  // namespace cubekit::detail
