// The steps of an online softmax as vector functions. A row of scores is read twice and never written back: its weights
// go from the registers straight to the NZ strips that L1 takes.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/950/registers.hpp"

namespace cubekit::detail {

/// For weights of a 16-bit type T. Other builds lack the calls, and never instantiate a use of this.
template <class T>
class SoftmaxInRegisters;

/// A softmax takes so many scores of a row at a time, which make one register of weights.
inline constexpr uint32_t kScoresAtOnce = 2 * kFloatLanes;

/// A finite maximum keeps a fully masked row from becoming -inf + inf.
inline constexpr float kLowestMaximum = -0x1.fffffeP127F;
/// A row's largest score adds 1 to its sum, so only a fully masked row has less.
inline constexpr float kBelowAnySum = 0.5F;

#if CUBEKIT_NPU_ARCH == 3510

namespace softmax {

// The loops count a uint16_t from 0 and hold no branch, so that the chip runs them in hardware.

using Floats = reg::RegTensor<float>;

inline constexpr reg::CastTrait kToEvenLanes{reg::RegLayout::ZERO, reg::SatMode::NO_SAT, reg::MaskMergeMode::ZEROING,
                                             AscendC::RoundMode::CAST_RINT};
inline constexpr reg::CastTrait kToOddLanes{reg::RegLayout::ONE, reg::SatMode::NO_SAT, reg::MaskMergeMode::ZEROING,
                                            AscendC::RoundMode::CAST_RINT};

/// `width` is a multiple of kScoresAtOnce.
__simd_callee__ inline void FindMaxima(__ubuf__ float* maxima, __ubuf__ float* scores, uint16_t rows, uint32_t width) {
    reg::MaskReg all = reg::CreateMask<float>();
    const auto further = static_cast<uint16_t>(width / kFloatLanes - 1);
    Floats max;
    Floats x;
    for (uint16_t row = 0; row < rows; ++row) {
        reg::LoadAlign(max, scores + row * width);
        for (uint16_t i = 0; i < further; ++i) {
            reg::LoadAlign(x, scores + kFloatLanes + row * width + i * kFloatLanes);
            reg::Max(max, max, x, all);
        }
        reg::Reduce<reg::ReduceType::MAX>(x, max, all);
        reg::StoreAlign<float, reg::StoreDist::DIST_FIRST_ELEMENT_B32>(maxima + row, x, all);
    }
}

/// Scales the step's own maxima, and raises them to the earlier ones.
template <bool kIsFirst>
__simd_callee__ inline void RaiseMaxima(__ubuf__ float* maxima, __ubuf__ float* rescales, __ubuf__ float* earlier,
                                        uint32_t rows, float scale) {
    const auto registers = static_cast<uint16_t>((rows + kFloatLanes - 1) / kFloatLanes);
    Floats max;
    Floats rescale;
    for (uint16_t i = 0; i < registers; ++i) {
        reg::MaskReg mask = reg::UpdateMask<float>(rows);
        reg::LoadAlign(max, maxima + i * kFloatLanes);
        reg::Muls(max, max, scale, mask);
        if constexpr (kIsFirst) {
            reg::Maxs(max, max, kLowestMaximum, mask);
            reg::Duplicate(rescale, 0.0F);
        } else {
            reg::LoadAlign(rescale, earlier + i * kFloatLanes);
            reg::Max(max, max, rescale, mask);
            reg::ExpSub(rescale, rescale, max, mask);
        }
        reg::StoreAlign(maxima + i * kFloatLanes, max, mask);
        reg::StoreAlign(rescales + i * kFloatLanes, rescale, mask);
    }
}

/// Takes kScoresAtOnce scores to 8 strips of `pitch` rows. `sum` gets the sums of neighbouring weights. A cast leaves
/// every other narrow lane 0, so the even and the odd columns are cast apart, and then joined.
template <class T>
__simd_callee__ inline void Weigh(__ubuf__ T* weights, uint32_t pitch, Floats& sum, __ubuf__ float* scores, float scale,
                                  Floats& max, reg::MaskReg& allWide, reg::MaskReg& allNarrow) {
    using Bits = reg::RegTensor<uint16_t>;
    Floats even;
    Floats odd;
    reg::RegTensor<T> narrow;
    reg::RegTensor<T> narrowOdd;
    reg::LoadAlign<float, reg::LoadDist::DIST_DINTLV_B32>(even, odd, scores);
    reg::Muls(even, even, scale, allWide);
    reg::Muls(odd, odd, scale, allWide);
    reg::ExpSub(even, even, max, allWide);
    reg::ExpSub(odd, odd, max, allWide);
    reg::Add(sum, even, odd, allWide);
    reg::Cast<T, float, kToEvenLanes>(narrow, even, allWide);
    reg::Cast<T, float, kToOddLanes>(narrowOdd, odd, allWide);
    reg::Or(reinterpret_cast<Bits&>(narrow), reinterpret_cast<Bits&>(narrow), reinterpret_cast<Bits&>(narrowOdd),
            allNarrow);
    reg::StoreAlign<T, reg::DataCopyMode::DATA_BLOCK_COPY>(weights, narrow, pitch, allNarrow);
}

template <class T>
__simd_callee__ inline void WeighRows(__ubuf__ T* weights, uint32_t pitch, __ubuf__ float* sums, __ubuf__ float* scores,
                                      __ubuf__ float* maxima, uint16_t rows, uint32_t width, float scale) {
    reg::MaskReg allWide = reg::CreateMask<float>();
    reg::MaskReg allNarrow = reg::CreateMask<T>();
    const auto further = static_cast<uint16_t>(width / kScoresAtOnce - 1);
    const uint32_t group = pitch * kScoresAtOnce;  // Of 8 strips.
    Floats max;
    Floats sum;
    Floats part;
    for (uint16_t row = 0; row < rows; ++row) {
        reg::LoadAlign<float, reg::LoadDist::DIST_BRC_B32>(max, maxima + row);
        Weigh(weights + row * kFractalRows, pitch, sum, scores + row * width, scale, max, allWide, allNarrow);
        for (uint16_t i = 0; i < further; ++i) {
            Weigh(weights + group + row * kFractalRows + i * group, pitch, part,
                  scores + kScoresAtOnce + row * width + i * kScoresAtOnce, scale, max, allWide, allNarrow);
            reg::Add(sum, sum, part, allWide);
        }
        reg::Reduce<reg::ReduceType::SUM>(part, sum, allWide);
        reg::StoreAlign<float, reg::StoreDist::DIST_FIRST_ELEMENT_B32>(sums + row, part, allWide);
    }
}

__simd_callee__ inline void AddEarlierSums(__ubuf__ float* sums, __ubuf__ float* earlier, __ubuf__ float* rescales,
                                           uint32_t rows) {
    const auto registers = static_cast<uint16_t>((rows + kFloatLanes - 1) / kFloatLanes);
    Floats sum;
    Floats before;
    Floats rescale;
    for (uint16_t i = 0; i < registers; ++i) {
        reg::MaskReg mask = reg::UpdateMask<float>(rows);
        reg::LoadAlign(sum, sums + i * kFloatLanes);
        reg::LoadAlign(before, earlier + i * kFloatLanes);
        reg::LoadAlign(rescale, rescales + i * kFloatLanes);
        reg::MulAddDst(sum, before, rescale, mask);
        reg::StoreAlign(sums + i * kFloatLanes, sum, mask);
    }
}

template <class T, bool kIsFirst>
__simd_vf__ inline void SoftmaxStep(__ubuf__ T* weights, uint32_t pitch, __ubuf__ float* scores, uint16_t rows,
                                    uint32_t width, float scale, __ubuf__ float* maxima, __ubuf__ float* sums,
                                    __ubuf__ float* rescales, __ubuf__ float* earlierMaxima,
                                    __ubuf__ float* earlierSums) {
    FindMaxima(maxima, scores, rows, width);
    reg::LocalMemBar<reg::MemType::VEC_STORE, reg::MemType::VEC_LOAD>();
    RaiseMaxima<kIsFirst>(maxima, rescales, earlierMaxima, rows, scale);
    reg::LocalMemBar<reg::MemType::VEC_STORE, reg::MemType::VEC_LOAD>();
    WeighRows(weights, pitch, sums, scores, maxima, rows, width, scale);
    if constexpr (!kIsFirst) {
        reg::LocalMemBar<reg::MemType::VEC_STORE, reg::MemType::VEC_LOAD>();
        AddEarlierSums(sums, earlierSums, rescales, rows);
    }
}

__simd_vf__ inline void FillOutsideBand(__ubuf__ float* x, uint16_t rows, uint32_t width, float begin, float end,
                                        float value) {
    reg::MaskReg all = reg::CreateMask<float>();
    const auto registers = static_cast<uint16_t>(width / kFloatLanes);
    Floats values;
    Floats first;  // The column less the row, in a row's first register.
    Floats offset;
    reg::MaskReg isOutside;
    reg::MaskReg isAfter;
    reg::Duplicate(values, value);
    reg::Arange(first, 0.0F);
    for (uint16_t i = 0; i < registers; ++i) {
        reg::Move(offset, first);
        for (uint16_t row = 0; row < rows; ++row) {
            reg::Compares<float, AscendC::CMPMODE::LT>(isOutside, offset, begin, all);
            reg::Compares<float, AscendC::CMPMODE::GE>(isAfter, offset, end, all);
            reg::Or(isOutside, isOutside, isAfter, all);
            reg::StoreAlign(x + i * kFloatLanes + row * width, values, isOutside);
            reg::Adds(offset, offset, -1.0F, all);
        }
        reg::Adds(first, first, float{kFloatLanes}, all);
    }
}

__simd_vf__ inline void RescaleAndAdd(__ubuf__ float* summed, __ubuf__ float* rescales, __ubuf__ float* terms,
                                      uint16_t rows, uint32_t width) {
    const auto registers = static_cast<uint16_t>((width + kFloatLanes - 1) / kFloatLanes);
    Floats rescale;
    Floats sum;
    Floats term;
    for (uint16_t row = 0; row < rows; ++row) {
        reg::LoadAlign<float, reg::LoadDist::DIST_BRC_B32>(rescale, rescales + row);
        uint32_t left = width;
        for (uint16_t i = 0; i < registers; ++i) {
            reg::MaskReg mask = reg::UpdateMask<float>(left);
            reg::LoadAlign(sum, summed + row * width + i * kFloatLanes);
            reg::LoadAlign(term, terms + row * width + i * kFloatLanes);
            reg::MulDstAdd(sum, rescale, term, mask);
            reg::StoreAlign(summed + row * width + i * kFloatLanes, sum, mask);
        }
    }
}

/// It multiplies by a reciprocal, since Div is slower than Mul, and flushes subnormals.
template <class T>
__simd_vf__ inline void NormaliseRows(__ubuf__ T* out, __ubuf__ float* summed, __ubuf__ float* sums, uint16_t rows,
                                      uint32_t width) {
    reg::MaskReg all = reg::CreateMask<float>();
    const auto registers = static_cast<uint16_t>((width + kFloatLanes - 1) / kFloatLanes);
    Floats one;
    Floats factor;
    Floats x;
    reg::RegTensor<T> narrow;
    reg::Duplicate(one, 1.0F);
    for (uint16_t row = 0; row < rows; ++row) {
        reg::LoadAlign<float, reg::LoadDist::DIST_BRC_B32>(factor, sums + row);
        reg::Maxs(factor, factor, kBelowAnySum, all);
        reg::Div(factor, one, factor, all);
        uint32_t left = width;
        for (uint16_t i = 0; i < registers; ++i) {
            reg::MaskReg mask = reg::UpdateMask<float>(left);
            reg::LoadAlign(x, summed + row * width + i * kFloatLanes);
            reg::Mul(x, x, factor, mask);
            reg::Cast<T, float, kToEvenLanes>(narrow, x, mask);
            reg::StoreAlign<T, reg::StoreDist::DIST_PACK_B32>(out + row * width + i * kFloatLanes, narrow, mask);
        }
    }
}

}  // namespace softmax

/// All matrices of floats are row-major and dense, and all lists have a value for each row.
template <class T>
class SoftmaxInRegisters {
    using List = AscendC::LocalTensor<float>;
    using Matrix = LocalMatrix<float>;

public:
    /// `State` has the lists `max`, `sum` and `rescale`. A first step does not read `before`.
    template <bool kIsFirst, class State>
    CUBEKIT_DEVICE static void Step(const LocalMatrix<T>& weights, const Matrix& scores, float scale, const State& now,
                                    const State& before) {
        asc_vf_call<softmax::SoftmaxStep<T, kIsFirst>>(
            PointerTo(weights.Data()), static_cast<uint32_t>(weights.Pitch()), PointerTo(scores.Data()), RowsOf(scores),
            scores.Columns(), scale, PointerTo(now.max), PointerTo(now.sum), PointerTo(now.rescale),
            PointerTo(before.max), PointerTo(before.sum));
    }

    /// Sets all of row r but the columns from `begin` + r up to `end` + r. Rows are whole registers.
    CUBEKIT_DEVICE static void FillOutsideBand(const Matrix& x, int32_t begin, int32_t end, float value) {
        asc_vf_call<softmax::FillOutsideBand>(PointerTo(x.Data()), RowsOf(x), x.Columns(), static_cast<float>(begin),
                                              static_cast<float>(end), value);
    }

    /// summed[r][c] = summed[r][c] rescale[r] + terms[r][c].
    CUBEKIT_DEVICE static void RescaleAndAdd(const Matrix& summed, const List& rescale, const Matrix& terms) {
        asc_vf_call<softmax::RescaleAndAdd>(PointerTo(summed.Data()), PointerTo(rescale), PointerTo(terms.Data()),
                                            RowsOf(summed), summed.Columns());
    }

    /// out[r][c] = summed[r][c] / sums[r]. Rows are a multiple of 16 wide.
    CUBEKIT_DEVICE static void Normalise(const AscendC::LocalTensor<T>& out, const Matrix& summed, const List& sums) {
        asc_vf_call<softmax::NormaliseRows<T>>(PointerTo(out), PointerTo(summed.Data()), PointerTo(sums),
                                               RowsOf(summed), summed.Columns());
    }

private:
    CUBEKIT_DEVICE static uint16_t RowsOf(const Matrix& x) { return static_cast<uint16_t>(x.Rows()); }
};

#endif

}  // namespace cubekit::detail
