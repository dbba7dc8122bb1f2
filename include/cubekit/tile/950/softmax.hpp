// The steps of an online softmax as vector functions. A row of scores is read twice and never written back: its weights
// go from the registers straight to the NZ strips that L1 takes.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/global_matrix.hpp"

namespace cubekit::detail {

/// For weights of a 16-bit type T. Other builds lack the calls, and never instantiate a use of this.
template <class T>
class SoftmaxInRegisters;

/// A softmax takes so many scores of a row at a time, which make one register of weights.
inline constexpr uint32_t kScoresAtOnce = 128;

/// A finite maximum keeps a fully masked row from becoming -inf + inf.
inline constexpr float kLowestMaximum = -0x1.fffffeP127F;
/// A row's largest score adds 1 to its sum, so only a fully masked row has less.
inline constexpr float kBelowAnySum = 0.5F;

#if CUBEKIT_NPU_ARCH == 3510

namespace softmax {

// The loops count a uint16_t from 0 and hold no branch, so that the chip runs them in hardware.

namespace Reg = AscendC::Reg;
using Floats = Reg::RegTensor<float>;

inline constexpr uint32_t kLanes = kScoresAtOnce / 2;
inline constexpr Reg::CastTrait kToEvenLanes{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                             AscendC::RoundMode::CAST_RINT};
inline constexpr Reg::CastTrait kToOddLanes{Reg::RegLayout::ONE, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                            AscendC::RoundMode::CAST_RINT};

__simd_callee__ inline void AwaitStores() { Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>(); }

/// `width` is a multiple of kScoresAtOnce.
__simd_callee__ inline void FindMaxima(__ubuf__ float* maxima, __ubuf__ float* scores, uint16_t rows, uint32_t width) {
    Reg::MaskReg all = Reg::CreateMask<float>();
    const auto further = static_cast<uint16_t>(width / kLanes - 1);
    Floats max;
    Floats x;
    for (uint16_t row = 0; row < rows; ++row) {
        Reg::LoadAlign(max, scores + row * width);
        for (uint16_t i = 0; i < further; ++i) {
            Reg::LoadAlign(x, scores + kLanes + row * width + i * kLanes);
            Reg::Max(max, max, x, all);
        }
        Reg::Reduce<Reg::ReduceType::MAX>(x, max, all);
        Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(maxima + row, x, all);
    }
}

/// Scales the step's own maxima, and raises them to the earlier ones.
template <bool kIsFirst>
__simd_callee__ inline void RaiseMaxima(__ubuf__ float* maxima, __ubuf__ float* rescales, __ubuf__ float* earlier,
                                        uint32_t rows, float scale) {
    const auto registers = static_cast<uint16_t>((rows + kLanes - 1) / kLanes);
    Floats max;
    Floats rescale;
    for (uint16_t i = 0; i < registers; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(rows);
        Reg::LoadAlign(max, maxima + i * kLanes);
        Reg::Muls(max, max, scale, mask);
        if constexpr (kIsFirst) {
            Reg::Maxs(max, max, kLowestMaximum, mask);
            Reg::Duplicate(rescale, 0.0F);
        } else {
            Reg::LoadAlign(rescale, earlier + i * kLanes);
            Reg::Max(max, max, rescale, mask);
            Reg::ExpSub(rescale, rescale, max, mask);
        }
        Reg::StoreAlign(maxima + i * kLanes, max, mask);
        Reg::StoreAlign(rescales + i * kLanes, rescale, mask);
    }
}

/// Takes kScoresAtOnce scores to 8 strips of `pitch` rows. `sum` gets the sums of neighbouring weights. A cast leaves
/// every other narrow lane 0, so the even and the odd columns are cast apart, and then joined.
template <class T>
__simd_callee__ inline void Weigh(__ubuf__ T* weights, uint32_t pitch, Floats& sum, __ubuf__ float* scores, float scale,
                                  Floats& max, Reg::MaskReg& allWide, Reg::MaskReg& allNarrow) {
    using Bits = Reg::RegTensor<uint16_t>;
    Floats even;
    Floats odd;
    Reg::RegTensor<T> narrow;
    Reg::RegTensor<T> narrowOdd;
    Reg::LoadAlign<float, Reg::LoadDist::DIST_DINTLV_B32>(even, odd, scores);
    Reg::Muls(even, even, scale, allWide);
    Reg::Muls(odd, odd, scale, allWide);
    Reg::ExpSub(even, even, max, allWide);
    Reg::ExpSub(odd, odd, max, allWide);
    Reg::Add(sum, even, odd, allWide);
    Reg::Cast<T, float, kToEvenLanes>(narrow, even, allWide);
    Reg::Cast<T, float, kToOddLanes>(narrowOdd, odd, allWide);
    Reg::Or(reinterpret_cast<Bits&>(narrow), reinterpret_cast<Bits&>(narrow), reinterpret_cast<Bits&>(narrowOdd),
            allNarrow);
    Reg::StoreAlign<T, Reg::DataCopyMode::DATA_BLOCK_COPY>(weights, narrow, pitch, allNarrow);
}

template <class T>
__simd_callee__ inline void WeighRows(__ubuf__ T* weights, uint32_t pitch, __ubuf__ float* sums, __ubuf__ float* scores,
                                      __ubuf__ float* maxima, uint16_t rows, uint32_t width, float scale) {
    Reg::MaskReg allWide = Reg::CreateMask<float>();
    Reg::MaskReg allNarrow = Reg::CreateMask<T>();
    const auto further = static_cast<uint16_t>(width / kScoresAtOnce - 1);
    const uint32_t group = pitch * kScoresAtOnce;  // Of 8 strips.
    Floats max;
    Floats sum;
    Floats part;
    for (uint16_t row = 0; row < rows; ++row) {
        Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(max, maxima + row);
        Weigh(weights + row * kFractalRows, pitch, sum, scores + row * width, scale, max, allWide, allNarrow);
        for (uint16_t i = 0; i < further; ++i) {
            Weigh(weights + group + row * kFractalRows + i * group, pitch, part,
                  scores + kScoresAtOnce + row * width + i * kScoresAtOnce, scale, max, allWide, allNarrow);
            Reg::Add(sum, sum, part, allWide);
        }
        Reg::Reduce<Reg::ReduceType::SUM>(part, sum, allWide);
        Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(sums + row, part, allWide);
    }
}

__simd_callee__ inline void AddEarlierSums(__ubuf__ float* sums, __ubuf__ float* earlier, __ubuf__ float* rescales,
                                           uint32_t rows) {
    const auto registers = static_cast<uint16_t>((rows + kLanes - 1) / kLanes);
    Floats sum;
    Floats before;
    Floats rescale;
    for (uint16_t i = 0; i < registers; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(rows);
        Reg::LoadAlign(sum, sums + i * kLanes);
        Reg::LoadAlign(before, earlier + i * kLanes);
        Reg::LoadAlign(rescale, rescales + i * kLanes);
        Reg::MulAddDst(sum, before, rescale, mask);
        Reg::StoreAlign(sums + i * kLanes, sum, mask);
    }
}

template <class T, bool kIsFirst>
__simd_vf__ inline void SoftmaxStep(__ubuf__ T* weights, uint32_t pitch, __ubuf__ float* scores, uint16_t rows,
                                    uint32_t width, float scale, __ubuf__ float* maxima, __ubuf__ float* sums,
                                    __ubuf__ float* rescales, __ubuf__ float* earlierMaxima,
                                    __ubuf__ float* earlierSums) {
    FindMaxima(maxima, scores, rows, width);
    AwaitStores();
    RaiseMaxima<kIsFirst>(maxima, rescales, earlierMaxima, rows, scale);
    AwaitStores();
    WeighRows(weights, pitch, sums, scores, maxima, rows, width, scale);
    if constexpr (!kIsFirst) {
        AwaitStores();
        AddEarlierSums(sums, earlierSums, rescales, rows);
    }
}

__simd_vf__ inline void FillOutsideBand(__ubuf__ float* x, uint16_t rows, uint32_t width, float begin, float end,
                                        float value) {
    Reg::MaskReg all = Reg::CreateMask<float>();
    const auto registers = static_cast<uint16_t>(width / kLanes);
    Floats values;
    Floats first;  // The column less the row, in a row's first register.
    Floats offset;
    Reg::MaskReg isOutside;
    Reg::MaskReg isAfter;
    Reg::Duplicate(values, value);
    Reg::Arange(first, 0.0F);
    for (uint16_t i = 0; i < registers; ++i) {
        Reg::Move(offset, first);
        for (uint16_t row = 0; row < rows; ++row) {
            Reg::Compares<float, AscendC::CMPMODE::LT>(isOutside, offset, begin, all);
            Reg::Compares<float, AscendC::CMPMODE::GE>(isAfter, offset, end, all);
            Reg::Or(isOutside, isOutside, isAfter, all);
            Reg::StoreAlign(x + i * kLanes + row * width, values, isOutside);
            Reg::Adds(offset, offset, -1.0F, all);
        }
        Reg::Adds(first, first, float{kLanes}, all);
    }
}

__simd_vf__ inline void RescaleAndAdd(__ubuf__ float* summed, __ubuf__ float* rescales, __ubuf__ float* terms,
                                      uint16_t rows, uint32_t width) {
    const auto registers = static_cast<uint16_t>((width + kLanes - 1) / kLanes);
    Floats rescale;
    Floats sum;
    Floats term;
    for (uint16_t row = 0; row < rows; ++row) {
        Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(rescale, rescales + row);
        uint32_t left = width;
        for (uint16_t i = 0; i < registers; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<float>(left);
            Reg::LoadAlign(sum, summed + row * width + i * kLanes);
            Reg::LoadAlign(term, terms + row * width + i * kLanes);
            Reg::MulDstAdd(sum, rescale, term, mask);
            Reg::StoreAlign(summed + row * width + i * kLanes, sum, mask);
        }
    }
}

/// It multiplies by a reciprocal, since Div is slower than Mul, and flushes subnormals.
template <class T>
__simd_vf__ inline void NormaliseRows(__ubuf__ T* out, __ubuf__ float* summed, __ubuf__ float* sums, uint16_t rows,
                                      uint32_t width) {
    Reg::MaskReg all = Reg::CreateMask<float>();
    const auto registers = static_cast<uint16_t>((width + kLanes - 1) / kLanes);
    Floats one;
    Floats factor;
    Floats x;
    Reg::RegTensor<T> narrow;
    Reg::Duplicate(one, 1.0F);
    for (uint16_t row = 0; row < rows; ++row) {
        Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(factor, sums + row);
        Reg::Maxs(factor, factor, kBelowAnySum, all);
        Reg::Div(factor, one, factor, all);
        uint32_t left = width;
        for (uint16_t i = 0; i < registers; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<float>(left);
            Reg::LoadAlign(x, summed + row * width + i * kLanes);
            Reg::Mul(x, x, factor, mask);
            Reg::Cast<T, float, kToEvenLanes>(narrow, x, mask);
            Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(out + row * width + i * kLanes, narrow, mask);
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
    template <class Element>
    CUBEKIT_DEVICE static __ubuf__ Element* PointerTo(const AscendC::LocalTensor<Element>& tensor) {
        return reinterpret_cast<__ubuf__ Element*>(tensor.GetPhyAddr());
    }

    CUBEKIT_DEVICE static uint16_t RowsOf(const Matrix& x) { return static_cast<uint16_t>(x.Rows()); }
};

#endif

}  // namespace cubekit::detail
