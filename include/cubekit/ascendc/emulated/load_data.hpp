// LoadData in its 2D, transposing and sparse forms, and Fill.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/load_data_3d.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"

namespace AscendC {

/// Counts fractals. srcStride runs from start to start, and dstGap from end to start.
struct LoadData2DParams {
    uint16_t startIndex = 0;
    uint16_t dstGap = 0;
    uint16_t srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0;
    uint8_t sid = 0;  ///< Reserved by the vendor.
    uint8_t addrMode = 0;

    LoadData2DParams() = default;
    CUBEKIT_CONSTRUCTOR(LoadData2DParams, startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose, addrMode)
};
using LoadData2dParams = LoadData2DParams;

/// A rectangle of fractals in NZ, which only the 950 loads. M counts 16 rows and K blocks. The strides count fractals
/// between neighbours along K, and a transposed result has the source's M for its K.
struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    uint16_t mStep = 0;
    uint16_t kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;

    LoadData2DParamsV2() = default;
    CUBEKIT_CONSTRUCTOR(LoadData2DParamsV2, mStartPosition, kStartPosition, mStep, kStep, srcStride, dstStride,
                        ifTranspose, sid)
};

/// The source counts squares, and the destination fractals.
struct LoadData2dTransposeParams {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;

    LoadData2dTransposeParams() = default;
    CUBEKIT_CONSTRUCTOR_WITH_DEFAULT(LoadData2dTransposeParams, = 0, startIndex, repeatTimes, srcStride, dstGap,
                                     dstFracGap, addrMode)
};

template <class T>
struct InitConstValueParams {
    InitConstValueParams() = default;
    constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
    constexpr InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue = 0;
};

}  // namespace AscendC

namespace cubekit::detail::emu {

inline constexpr int64_t kFractal = kFractalBytes;

template <int = 0>
void LoadFractals(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params, uint32_t elementBits,
                  Site site) {
    if (dst.space != Space::L1) {
        RequireL0(dst, "LoadData", site);
    }
    RequireInt4Loads(elementBits, site);
    if (elementBits == 32) {
        Require(&Isa::wideLoads, site, "LoadData of 32-bit elements");
    }
    const Loop repeats{params.repeatTimes, (params.dstGap + 1) * kFractal,
                       params.srcStride * (params.addrMode != 0 ? -kFractal : kFractal)};
    const Operand first = src.At(params.startIndex * kFractal);
    if (!params.ifTranspose) {
        Issue(Copy{"LoadData", dst, first, kFractal, {repeats}}, site);
        return;
    }
    // The coupled chip transposes int4 in squares of 64 x 64 here, which cubekit does not emulate.
    if (elementBits != 16 || src.space != Space::L1) {
        Fail(FindingKind::Unsupported, site,
             "LoadData: ifTranspose needs 16-bit elements in L1; these have {} bits and are in {}. Use "
             "LoadDataWithTranspose",
             {elementBits, NameOf(src.space)});
    }
    Issue(TransposingLoad{"LoadData", dst, first, elementBits, repeats, 0}, site);
}
CUBEKIT_BUILT_ONCE(LoadFractals);

template <int = 0>
void LoadGrid(const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& params, uint32_t elementBits,
              Site site) {
    constexpr const char* kName = "LoadData";
    if (!ChipIsa().gridLoads) {
        Fail(FindingKind::Unsupported, site,
             "LoadData: this chip has no load with LoadData2DParamsV2; use LoadData2DParams");
    }
    if (dst.space != Space::L1 || src.space != Space::Gm) {
        RequireL0(dst, kName, site);
    }
    RequireRange(site, kName, "mStep", params.mStep, 0, UINT8_MAX);
    RequireRange(site, kName, "kStep", params.kStep, 0, UINT8_MAX);
    if (src.space != Space::Gm) {
        RequireRange(site, kName, "srcStride", params.srcStride, INT16_MIN, INT16_MAX);
    }
    const int64_t srcStep = params.srcStride * kFractal;
    const int64_t dstStep = params.dstStride * kFractal;
    const Operand first = src.At(params.kStartPosition * Max(srcStep, -srcStep) + params.mStartPosition * kFractal);
    if (params.ifTranspose && src.space == Space::Gm) {
        Warn(FindingKind::Parameter, site, "LoadData: a load from GM takes no notice of ifTranspose");
    }
    if (!params.ifTranspose || src.space == Space::Gm) {
        Issue(Copy{kName, dst, first, uint64_t{params.mStep} * kFractalBytes, {{params.kStep, dstStep, srcStep}}},
              site);
        return;
    }
    // A square of 32-bit elements is two fractals side by side. In any other the fractals lie one above the other.
    const uint32_t fractals = FractalsPerSquare(elementBits);
    if (elementBits == 32) {
        RequireMultiple(site, kName, "kStep, for a transpose,", params.kStep, fractals);
        Issue(TransposingLoad{kName,
                              dst,
                              first,
                              elementBits,
                              {params.mStep, fractals * dstStep, kFractal},
                              dstStep,
                              srcStep,
                              {params.kStep / fractals, kFractal, fractals * srcStep}},
              site);
        return;
    }
    RequireMultiple(site, kName, "mStep, for a transpose,", params.mStep, fractals);
    Issue(TransposingLoad{kName,
                          dst,
                          first,
                          elementBits,
                          {params.mStep / fractals, dstStep, fractals * kFractal},
                          kFractal,
                          kFractal,
                          {params.kStep, fractals * kFractal, srcStep}},
          site);
}
CUBEKIT_BUILT_ONCE(LoadGrid);

/// The 950 has only the load of a rectangle, which the vendor's code makes of these parameters with some loss.
template <int = 0>
void AdaptToGridLoad(const Operand& dst, AscendC::LoadData2DParams& params, Site site) {
    constexpr const char* kAdvice = "use LoadData2DParamsV2";
    if (params.dstGap != 0 && params.repeatTimes > 1 && dst.space != Space::L1) {
        const bool isDropped = params.ifTranspose && dst.space == Space::L0A;
        Warn(FindingKind::Parameter, site, "LoadData: the reference says that the 950 takes no notice of dstGap{}; {}",
             {isDropped ? "" : ", but the vendor's code obeys it here, and so does cubekit", kAdvice});
        params.dstGap = isDropped ? 0 : params.dstGap;
    }
    if (params.startIndex != 0 && (params.srcStride != 1 || (params.ifTranspose && dst.space == Space::L0B))) {
        Warn(FindingKind::Parameter, site,
             "LoadData: startIndex counts fractals here, as the reference says, but not in the vendor's code for the "
             "950; {}",
             {kAdvice});
    }
}
CUBEKIT_BUILT_ONCE(AdaptToGridLoad);

/// The builtins walk downwards on every path, but LoadData passes addrMode on only from GM to L1.
inline void LoadData(const Operand& dst, const Operand& src, AscendC::LoadData2DParams params, uint32_t elementBits,
                     Site site) {
    if (params.addrMode != 0 && (src.space != Space::Gm || dst.space != Space::L1)) {
        if (params.repeatTimes > 1 && params.srcStride != 0) {
            Warn(FindingKind::Parameter, site,
                 "LoadData: addrMode counts only from GM to L1, so this load walks upwards");
        }
        params.addrMode = 0;
    }
    if (ChipIsa().gridLoads) {
        AdaptToGridLoad(dst, params, site);
    }
    LoadFractals(dst, src, params, elementBits, site);
}

template <int = 0>
void IssueSquares(const TransposingLoad& load, Site site) {
    Require(&Isa::transposingLoads, site, load.name);
    RequireL0(load.dst, load.name, site);
    RequireInt4Loads(load.elementBits, site);
    if (ChipIsa().nzL0A && load.dst.space == Space::L0A) {
        Fail(FindingKind::Unsupported, site,
             "LoadDataWithTranspose: this chip has it only into L0B; into L0A use LoadData with LoadData2DParamsV2 and "
             "ifTranspose");
    }
    if (load.elementBits == 4 && load.dst.space != Space::L0B) {
        Fail(FindingKind::Parameter, site, "{}: an int4 dst is in {}, and must be in L0B",
             {load.name, NameOf(load.dst.space)});
    }
    Issue(load, site);
}
CUBEKIT_BUILT_ONCE(IssueSquares);

inline void LoadSquares(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParams& params,
                        uint32_t elementBits, Site site) {
    const int64_t square = kFractal * FractalsPerSquare(elementBits);
    IssueSquares({"LoadDataWithTranspose",
                  dst,
                  src.At(params.startIndex * square),
                  elementBits,
                  {params.repeatTimes, (params.dstGap + 1) * kFractal,
                   params.srcStride * (params.addrMode != 0 ? -square : square)},
                  (params.dstFracGap + 1) * kFractal},
                 site);
}

inline void WarnOfDroppedAddrMode(uint8_t addrMode, uint8_t repeats, uint16_t srcStride, Site site) {
    if (addrMode != 0 && repeats > 1 && srcStride != 0) {
        Warn(FindingKind::Parameter, site,
             "LoadDataWithTranspose: this walks downwards, as the reference says, but the vendor's code for {} drops "
             "addrMode and walks upwards",
             {ChipIsa().gridLoads ? "the 950" : "A2 and A3"});
    }
}

template <int = 0>
void IssueFill(const Operand& to, uint16_t repeats, uint16_t blocks, uint16_t gap, uint32_t word, Site site) {
    constexpr int64_t kLimit = 32767;
    if (to.space != Space::L1) {
        RequireL0(to, "Fill", site);
        Require(&Isa::l0Fills, site, "Fill of L0A or L0B", "fill L1, and load from there");
    }
    RequireRange(site, "Fill", "repeatTimes", repeats, 0, kLimit);
    RequireRange(site, "Fill", "blockNum", blocks, 0, kLimit);
    RequireRange(site, "Fill", "dstGap", gap, 0, kLimit);
    if (!ChipIsa().blockFill) {  // There a repeat is always one fractal, with no gap.
        ExpectRange(site, "Fill", "repeatTimes", repeats, 0, UINT8_MAX);
        Issue(Fill{to, uint64_t{repeats} * kFractal, {}, word}, site);
        return;
    }
    const int64_t unit = to.space == Space::L1 ? kBlockBytes : kFractal;
    Issue(Fill{to, static_cast<uint64_t>(blocks * unit), {repeats, (blocks + gap) * unit}, word}, site);
}
CUBEKIT_BUILT_ONCE(IssueFill);

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params, CUBEKIT_CALLER) {
    emu::LoadData(emu::OperandOf(dst, site), emu::OperandIn(emu::Space::L1, src, "LoadData", "src", site), params,
                  emu::kBitsOf<T>, site);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params, CUBEKIT_CALLER) {
    emu::LoadData(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBitsOf<T>, site);
}

/// The vendor's header for A2 takes the call too, so a kernel builds if it makes it only on the 950.
#define CUBEKIT_LOAD_GRID(Src)                                                                                      \
    template <class T>                                                                                              \
    void LoadData(const LocalTensor<T>& dst, const Src<T>& src, const LoadData2DParamsV2& params, CUBEKIT_CALLER) { \
        static_assert(emu::kBitsOf<T> <= 32, "LoadData takes elements of up to 32 bits");                           \
        if constexpr (emu::kIsOneOf<T, int4b_t>) {                                                                  \
            emu::RequireInt4Loads(4, site);                                                                         \
        }                                                                                                           \
        emu::LoadGrid(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBitsOf<T>, site);         \
    }
CUBEKIT_LOAD_GRID(LocalTensor)
CUBEKIT_LOAD_GRID(GlobalTensor)
#undef CUBEKIT_LOAD_GRID

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, CUBEKIT_CALLER) {
    static_assert(emu::kBitsOf<T> <= 32, "LoadDataWithTranspose takes elements of up to 32 bits");
    emu::WarnOfDroppedAddrMode(params.addrMode, params.repeatTimes, params.srcStride, site);
    emu::LoadSquares(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBitsOf<T>, site);
}

/// As the reference says, only startIndex and repeatTimes count.
template <class T = int8_t, class U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                        const LoadData2dParams& params, CUBEKIT_CALLER) {
    static_assert(emu::kIsOneOf<T, int8_t> && emu::kIsOneOf<U, uint8_t>, "sparse values are int8_t, indices uint8_t");
    constexpr const char* kName = "LoadDataWithSparse";
    constexpr int64_t kIndices = emu::kFractal / 4;
    const emu::Operand to = emu::OperandIn(emu::Space::L0B, dst, kName, "dst", site);
    emu::Issue(emu::Copy{kName,
                         {emu::Space::SparseIndex, to.address / 4},
                         emu::OperandOf(idx, site).At(params.startIndex * kIndices),
                         uint64_t{params.repeatTimes} * kIndices},
               site);
    emu::Issue(emu::Copy{kName, to, emu::OperandOf(src, site).At(params.startIndex * emu::kFractal),
                         uint64_t{params.repeatTimes} * emu::kFractal},
               site);
}

template <class T, class U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<PrimT<T>>& params, CUBEKIT_CALLER) {
    static_assert(emu::kBitsOf<T> == 16 || emu::kBitsOf<T> == 32, "Fill takes elements of 16 or 32 bits");
    emu::RequireType(&emu::Isa::fillTypes, emu::TypeOf<T>(), site, "Fill");
    const auto word = static_cast<uint32_t>(emu::ToWord(params.initValue) * (emu::kBitsOf<T> == 16 ? 0x10001 : 1));
    emu::IssueFill(emu::OperandOf(dst, site), params.repeatTimes, params.blockNum, params.dstGap, word, site);
}

template <class T, class U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<PrimT<T>>& params, CUBEKIT_CALLER) {
    Fill(dst, params, site);
}

}  // namespace AscendC
