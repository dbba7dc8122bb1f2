// Mmad and its modes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/kernel_type.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"

namespace AscendC {

struct CUBEKIT_PER_ARCHITECTURE MmadParams {
    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false;  ///< An old spelling of cmatrixInitVal = false.
    // The chip takes no notice of these four.
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
#if CUBEKIT_FOR_950
    bool disableGemv = false;
#endif

    MmadParams() = default;
    CUBEKIT_CONSTRUCTOR(MmadParams, m, n, k, isBias, fmOffset, enSsparse, enWinogradA, enWinogradB)
    CUBEKIT_CONSTRUCTOR(MmadParams, m, n, k, unitFlag, cmatrixSource, cmatrixInitVal)
};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

}  // namespace AscendC

namespace cubekit::detail::emu {

inline UnitFlag UnitFlagOf(uint8_t value, const char* call, Site site) {
    if (value != 0) {
        RequireRange(site, call, "unitFlag", value, 2, 3);
        Require(&Isa::fixpipe, site, "the unit flag");
    }
    return static_cast<UnitFlag>(value);
}

/// The element behind one of the 950's tags for operands with scales. Any other type stands for itself.
template <class T, class = void>
struct Untagged {
    using Type = T;
};

template <class T>
struct Untagged<T, std::void_t<typename T::MxElement>> {
    using Type = typename T::MxElement;
};

template <class T>
inline constexpr DataType kFactorType = TypeOf<typename Untagged<AscendC::PrimT<T>>::Type>();

constexpr bool IsMxType(DataType type) {
    return TypeSet::Of(DataType::E4M3, DataType::E5M2, DataType::E2M1, DataType::E1M2).Has(type);
}

/// Checks an Mmad, and completes it from the chip's modes.
template <int = 0>
void IssueMmad(Mmad mmad, Site site) {
    const char* name = mmad.isScaled ? "MmadMx" : "Mmad";
    RequireRange(site, name, "m", mmad.m, 0, kMaxMmadExtent);
    RequireRange(site, name, "n", mmad.n, 0, kMaxMmadExtent);
    RequireRange(site, name, "k", mmad.k, 0, kMaxMmadExtent);
    RequireType(&Isa::mmadTypes, mmad.typeA, site, name, mmad.typeA == DataType::I4 ? kInsteadOfInt4 : nullptr);
    if (mmad.typeA == DataType::I4) {
        ExpectMultiple(site, name, "k, for int4,", mmad.k, 2);
    }
    if (mmad.isScaled) {
        ExpectMultiple(site, name, "k", mmad.k, 64);
    }
    if (mmad.isSparse) {
        Require(&Isa::sparseMmad, site, "MmadWithSparse", "expand the weights and use Mmad");
    }
    if (mmad.start == Mmad::Start::Bias) {
        Require(&Isa::biasTable, site, "the bias table");
    }
    const CoreState& state = State();
    if (state.takesE4m3ForHif8 && !mmad.isScaled && mmad.typeA == DataType::E4M3 && mmad.typeB == DataType::E4M3) {
        mmad.typeA = mmad.typeB = DataType::HIF8;
    }
    mmad.unitFlag = UnitFlagOf(static_cast<uint8_t>(mmad.unitFlag), name, site);
    mmad.isNzA = ChipIsa().nzL0A;  // There kDirectionAlign has no stride to change.
    mmad.hf32 = !state.usesHf32 ? Hf32::Off : state.hf32TiesAway ? Hf32::TiesAway : Hf32::TiesToEven;
    Issue(mmad, site);
}
CUBEKIT_BUILT_ONCE(IssueMmad);

/// The bias tensor's position takes the place of cmatrixSource. cmatrixInitVal must still be false for it to count,
/// except that the vendor's code for the 950 obeys isBias here too.
template <int = 0>
void IssueMmadWithBias(Mmad mmad, const AscendC::TBuffAddr& bias, bool cmatrixInitVal, bool isBias, Site site) {
    Require(&Isa::biasTable, site, "Mmad with a bias tensor");
    const bool isAccumulator = OperandOf(bias, site).space == Space::L0C;
    if (!isAccumulator) {
        mmad.bias = PlacedIn(Space::BiasTable, bias, "Mmad", "bias", site);
    }
    if (cmatrixInitVal && !(isBias && ChipIsa().biasObeysIsBias)) {
        if (isBias) {
            Warn(FindingKind::Parameter, site,
                 "Mmad with a bias tensor takes no notice of isBias, and adds no bias; set cmatrixInitVal to false");
        }
        mmad.start = Mmad::Start::Zero;
    } else {
        mmad.start = isAccumulator ? Mmad::Start::Accumulator : Mmad::Start::Bias;
    }
    IssueMmad(mmad, site);
}
CUBEKIT_BUILT_ONCE(IssueMmadWithBias);

/// An fp4 operand, and one with a tag for its type, has scales even in a plain Mmad.
template <bool kIsMx = false, class C, class A, class B>
Mmad MmadOf(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<A>& a, const AscendC::LocalTensor<B>& b,
            const AscendC::MmadParams& params, Site site) {
    constexpr DataType kA = kFactorType<A>;
    constexpr DataType kB = kFactorType<B>;
    constexpr bool kIsTagged = kA != TypeOf<A>();
    constexpr bool kAreMx =
        IsMxType(kA) && IsMxType(kB) && BitsOf(kA) == BitsOf(kB) && kIsTagged == (kB != TypeOf<B>());
    constexpr bool kAreAlike = kA == kB || (kA == DataType::U8 && kB == DataType::I8);
    constexpr bool kArePlain =
        kAreAlike && (kIsOneOf<A, half, bfloat16_t, float, int8_t, uint8_t, int4b_t> || kA == DataType::HIF8);
    static_assert(kIsMx || ((kArePlain || kAreMx) && TypeOf<C>() == AccumulatorOf(kA)),
                  "Mmad multiplies half, bfloat16_t or float into float, and int8_t or int4b_t into int32_t; on the "
                  "950 also hifloat8_t, or two fp8 types, into float");
    static_assert(!kIsMx || (kAreMx && kIsOneOf<C, float>), "MmadMx multiplies two fp8 or two fp4 types into float");
    NoteUnit<kUsesCube, C>();
    Mmad mmad{};
    mmad.c = OperandIn(Space::L0C, c, "Mmad", "dst", site);
    mmad.a = OperandIn(Space::L0A, a, "Mmad", "fm", site);
    mmad.b = OperandIn(Space::L0B, b, "Mmad", "filter", site);
    mmad.bias = {Space::BiasTable};
    mmad.typeA = kA;
    mmad.typeB = kB;
    mmad.m = params.m;
    mmad.n = params.n;
    mmad.k = params.k;
    mmad.start = params.cmatrixInitVal && !params.isBias ? Mmad::Start::Zero
                 : params.cmatrixSource                  ? Mmad::Start::Bias
                                                         : Mmad::Start::Accumulator;
    mmad.unitFlag = static_cast<UnitFlag>(params.unitFlag);
    mmad.isKPaddedTo16 = params.kDirectionAlign;
    mmad.isScaled = kIsMx || (kAreMx && (kIsTagged || BitsOf(kA) == 4));
#if CUBEKIT_FOR_950  // The parameters' type gives this function a symbol of its own.
    mmad.disablesGemv = params.disableGemv;
#endif
    return mmad;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T, class U, class S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params,
          CUBEKIT_CALLER) {
    emu::IssueMmad(emu::MmadOf(dst, fm, filter, params, site), site);
}

template <class T, class U, class S, class V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<V>& bias,
          const MmadParams& params, CUBEKIT_CALLER) {
    emu::IssueMmadWithBias(emu::MmadOf(dst, fm, filter, params, site), bias.address_, params.cmatrixInitVal,
                           params.isBias, site);
}

template <class T = int32_t, class U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                    const MmadParams& params, CUBEKIT_CALLER) {
    static_assert(emu::kIsOneOf<U, int8_t>, "MmadWithSparse multiplies int8_t");
    emu::Mmad mmad = emu::MmadOf(dst, fm, filter, params, site);
    mmad.isSparse = true;
    emu::IssueMmad(mmad, site);
}

inline void SetHF32Mode(bool enabled, CUBEKIT_CALLER) {
    emu::Require(&emu::Isa::hf32, site, "SetHF32Mode");
    emu::State().usesHf32 = enabled;
    emu::State().hf32Site = site;
}
inline void SetHF32Mode(HF32Mode mode, CUBEKIT_CALLER) { SetHF32Mode(mode == HF32Mode::ENABLE, site); }

inline void SetHF32TransMode(bool tiesAway) { emu::State().hf32TiesAway = tiesAway; }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

/// The order in which the cube unit makes fractals changes no value. The register outlives the kernel.
inline void SetMMLayoutTransform(bool isRowMajor) { emu::State().isMmadRowMajor = isRowMajor; }
inline void SetMMRowMajor() { SetMMLayoutTransform(true); }
inline void SetMMColumnMajor() { SetMMLayoutTransform(false); }

/// Coupled chips: spreads each 16 elements over the 16 rows of a fractal.
template <class T, class U>
void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t blockCount, uint8_t blockLen,
                      uint8_t srcGap, uint8_t dstGap, CUBEKIT_CALLER) {
    static_assert(emu::TypeOf<T>() == emu::TypeOf<U>() && emu::kIsOneOf<T, half, float, int32_t>,
                  "BroadCastVecToMM takes half, float or int32_t");
    constexpr const char* kName = "BroadCastVecToMM";
    constexpr int64_t kRow = int64_t{BLOCK_CUBE} * emu::kBytesOf<T>;
    constexpr int64_t kFractal = kRow * BLOCK_CUBE;
    emu::RequireRange(site, kName, "blockCount", blockCount, 1, 255);
    emu::Issue(emu::Copy{kName,
                         emu::OperandIn(emu::Space::L0C, dst, kName, "dst", site),
                         emu::OperandOf(src, site),
                         kRow,
                         {{BLOCK_CUBE, kRow, 0},
                          {blockLen, kFractal, kRow},
                          {static_cast<uint32_t>(blockCount), (blockLen + dstGap) * kFractal,
                           blockLen * kRow + int64_t{srcGap} * ONE_BLK_SIZE}}},
               site);
}

}  // namespace AscendC
