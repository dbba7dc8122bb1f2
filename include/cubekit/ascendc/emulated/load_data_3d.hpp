// LoadData in its 3D (image to column) forms, and their registers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/base/integer.hpp"

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

/// The padding of a small float is given as its bits.
template <class T>
struct GetPadValueType {
    using Type = std::conditional_t<cubekit::IsSmallFloat(emu::TypeOf<T>()), uint8_t, T>;
};

template <class T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() = default;
    LoadData3DParamsV2(const uint8_t padding[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                       uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepW,
                       uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW, uint8_t dilationH,
                       bool transposes, bool smallK, typename GetPadValueType<T>::Type outside, bool wideFilter = false,
                       bool tallFilter = false, bool rightImage = false)
        : padList{padding[0], padding[1], padding[2], padding[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(columns),
          mExtension(rows),
          kStartPt(firstColumn),
          mStartPt(firstRow),
          strideW(stepW),
          strideH(stepH),
          filterW(tapsW),
          filterH(tapsH),
          dilationFilterW(dilationW),
          dilationFilterH(dilationH),
          enTranspose(transposes),
          enSmallK(smallK),
          padValue(outside),
          filterSizeW(wideFilter),
          filterSizeH(tallFilter),
          fMatrixCtrl(rightImage) {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0;
    uint16_t l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0;
    uint16_t mExtension = 0;
    uint16_t kStartPt = 0;
    uint16_t mStartPt = 0;
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    typename GetPadValueType<T>::Type padValue = 0;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;                  ///< From bit 0: kExtension, mExtension, kStartPt, mStartPt.
    uint64_t filterConfig = 0x010101010101;  ///< From bit 0: stride, filter and dilation, each W then H.

    LoadData3DParamsV2Pro() = default;
    CUBEKIT_CONSTRUCTOR(LoadData3DParamsV2Pro, channelSize, enTranspose, enSmallK, filterSizeW, filterSizeH,
                        fMatrixCtrl, extConfig, filterConfig)
};

struct CUBEKIT_PER_ARCHITECTURE LoadDataRepeatParam {
    LoadDataRepeatParam() = default;
    LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t alongK)
        : repeatStride(stride), repeatTime(repeats), repeatMode(alongK) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint8_t reserved = 0;
#if CUBEKIT_FOR_950
    uint16_t dstStride = 0;  ///< The reference has it, and the vendor's header does not. With 0 the result has no gaps.
#endif
};

}  // namespace AscendC

namespace cubekit::detail::emu {

inline void RequireL0(const Operand& dst, const char* call, Site site) {
    if (dst.space != Space::L0A && dst.space != Space::L0B) {
        Fail(FindingKind::Parameter, site, "{}: dst cannot be in {}", {call, NameOf(dst.space)});
    }
}

inline void RequireInt4Loads(uint32_t elementBits, Site site) {
    if (elementBits == 4) {
        Require(&Isa::int4Loads, site, "this load of 4-bit elements",
                "fp4 needs LoadData2DParamsV2, and int4 must be widened to int8 first");
    }
}

inline void SetImageRepeat(ImageRepeat repeat, Site site) {
    Require(&Isa::imageRepeats, site, "SetLoadDataRepeat");
    repeat.dstStride = ChipIsa().nzL0A ? repeat.dstStride : 0;
    State().imageRepeat = State().plainImageRepeat = repeat;
}

/// Where L0A is Nz, the result's strips lie dstStride apart. `findsStride` lets the call work that out.
template <int = 0>
void ChooseImageStride(ImageLoad& load, bool findsStride, bool enTranspose, Site site) {
    if (findsStride) {
        load.repeat = State().plainImageRepeat;
    }
    const uint32_t repeats = load.repeat.alongK == load.transposes ? load.repeat.count : 1;
    const uint32_t blockElements = kBlockBytes * 8 / load.elementBits;
    const uint32_t extent =
        load.transposes ? AlignUp(load.columns.count, blockElements) : AlignUp(load.rows.count, kFractalRows);
    const auto dense = static_cast<uint16_t>(CeilDiv(extent * repeats, kFractalRows));
    const bool hasStrips =
        repeats != load.repeat.count || (load.transposes ? load.rows : load.columns).count > blockElements;
    if (load.repeat.dstStride == 0) {
        const uint32_t ofVendor =
            findsStride ? CeilDiv((enTranspose ? load.columns : load.rows).count, kFractalRows) : 0;
        if (hasStrips && ofVendor != dense) {
            Warn(FindingKind::Parameter, site,
                 "LoadData (3D): the result has no gaps here, which is a dstStride of {}, but on the 950 that stride "
                 "would be "
                 "{}; use SetLoadDataRepeatWithStride and LoadDataWithStride",
                 {dense, ofVendor});
        }
        load.repeat.dstStride = dense;
    }
    if (findsStride) {
        State().imageRepeat = load.repeat;
    }
}

template <int = 0>
void LoadImage(const Operand& dst, const Operand& src, const AscendC::LoadData3DParamsV2Pro& params,
               uint32_t elementBits, Site site, bool findsStride = false) {
    constexpr const char* kName = "LoadData (3D)";
    const auto window = [&](int field) { return static_cast<uint32_t>(params.extConfig >> 16 * field & 0xffff); };
    const auto filter = [&](int field) { return static_cast<uint32_t>(params.filterConfig >> 8 * field & 0xff); };
    const CoreState& state = State();
    ImageLoad load{dst,
                   src,
                   elementBits,
                   params.channelSize,
                   state.images[params.fMatrixCtrl ? 1 : 0],
                   {filter(3) + (params.filterSizeH ? 256 : 0), filter(1), filter(5)},
                   {filter(2) + (params.filterSizeW ? 256 : 0), filter(0), filter(4)},
                   {window(3), window(1)},
                   {window(2), window(0)},
                   state.imageRepeat,
                   params.enTranspose || dst.space == Space::L0B,
                   state.imagePadding,
                   state.imageBoundary};
    if (ChipIsa().nzL0A) {
        ChooseImageStride(load, findsStride, params.enTranspose, site);
    }
    if (load.image.height == 0 || load.image.width == 0 || load.channels == 0 || load.rows.count == 0 ||
        load.columns.count == 0 || load.height.filter == 0 || load.width.filter == 0 || load.repeat.count == 0) {
        return;
    }
    const uint32_t blockElements = kBlockBytes * 8 / elementBits;
    const uint32_t tailBits = load.channels % blockElements * elementBits;
    RequireL0(dst, kName, site);
    RequireInt4Loads(elementBits, site);
    RequireRange(site, kName, "enSmallK", params.enSmallK ? 1 : 0, 0, 0);
    RequireRange(site, kName, "strideW", load.width.stride, 1, 63);
    RequireRange(site, kName, "strideH", load.height.stride, 1, 63);
    RequireMultiple(site, kName, "kStartPt", load.columns.start, blockElements);
    if (load.boundary != 0) {
        RequireRange(site, kName, "the boundary", load.boundary, 1024, static_cast<int64_t>(ChipIsa().capacity.l1));
        RequireRange(site, kName, "the source's address", static_cast<int64_t>(src.address), 0, load.boundary - 1);
    }
    if (load.channels % 4 != 0 || (tailBits != 0 && tailBits != 32 && tailBits != 64 && tailBits != 128)) {
        Fail(FindingKind::Parameter, site, "{}: channelSize is {}; past whole blocks it may have 4, 8 or 16 bytes",
             {kName, load.channels});
    }
    if (load.transposes && elementBits < (ChipIsa().gridLoads ? 8 : 16)) {
        Fail(FindingKind::Unsupported, site, "{} transposes only 16 and 32-bit elements, and always does so into L0B",
             {kName});
    }
    Issue(load, site);
}
CUBEKIT_BUILT_ONCE(LoadImage);

}  // namespace cubekit::detail::emu

namespace AscendC {

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& mode) {
    emu::State().images[static_cast<uint8_t>(mode)] = {l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}};
}

inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

template <class T>
void SetLoadDataPaddingValue(T padValue) {
    emu::State().imagePadding = emu::ToWord(padValue) * (emu::kBitsOf<T> == 4 ? 0x11 : 1);
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params, CUBEKIT_CALLER) {
    emu::ImageRepeat repeat{params.repeatStride, params.repeatTime, params.repeatMode != 0};
#if CUBEKIT_FOR_950  // The parameters' type gives this function a symbol of its own.
    repeat.dstStride = params.dstStride;
#endif
    emu::SetImageRepeat(repeat, site);
}

/// A 3D load that reads L1 past this byte goes on from byte 0. With 0 there is no boundary.
inline void SetLoadDataBoundary(uint32_t boundary, CUBEKIT_CALLER) {
    if (boundary != 0) {
        emu::Require(&emu::Isa::imageBoundary, site, "SetLoadDataBoundary",
                     "split the load in two where it would wrap around");
    }
    emu::State().imageBoundary = boundary;
}

}  // namespace AscendC

namespace cubekit::detail::emu {

/// Sets the registers that `reset` names, and returns the other parameters.
template <class T>
AscendC::LoadData3DParamsV2Pro SetImage(const AscendC::LoadData3DParamsV2<T>& params,
                                        const AscendC::IsResetLoad3dConfig& reset) {
    if (reset.isSetFMatrix) {
        AscendC::SetFmatrix(params.l1H, params.l1W, params.padList, AscendC::FmatrixMode::FMATRIX_LEFT);
    }
    if (reset.isSetPadding) {
        AscendC::SetLoadDataPaddingValue(params.padValue);
    }
    const uint16_t window[4] = {params.kExtension, params.mExtension, params.kStartPt, params.mStartPt};
    const uint8_t filter[8] = {params.strideW, params.strideH,         params.filterW,
                               params.filterH, params.dilationFilterW, params.dilationFilterH};
    return {params.channelSize, params.enTranspose, params.enSmallK, params.filterSizeW,
            params.filterSizeH, params.fMatrixCtrl, ToWord(window),  ToWord(filter)};
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params,
              CUBEKIT_CALLER) {
    emu::LoadImage(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBitsOf<T>, site);
}

template <class T, const IsResetLoad3dConfig& kReset = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<cubekit::detail::Same<U>>& params, CUBEKIT_CALLER) {
    emu::LoadImage(emu::OperandOf(dst, site), emu::OperandOf(src, site), emu::SetImage(params, kReset), emu::kBitsOf<T>,
                   site, true);
}

}  // namespace AscendC
