// LoadData in its 3D (image to column) forms, and their registers.
#pragma once

#include <cstdint>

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

template <class T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() = default;
    LoadData3DParamsV2(const uint8_t padding[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                       uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepW,
                       uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW, uint8_t dilationH,
                       bool transposes, bool smallK, T outside, bool wideFilter = false, bool tallFilter = false,
                       bool rightImage = false)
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
    T padValue = 0;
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

struct LoadDataRepeatParam {
    LoadDataRepeatParam() = default;
    LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t alongK)
        : repeatStride(stride), repeatTime(repeats), repeatMode(alongK) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint8_t reserved = 0;
};

}  // namespace AscendC

namespace cubekit::detail::emu {

inline void RequireL0(const Operand& dst, const char* call, Site site) {
    if (dst.space != Space::L0A && dst.space != Space::L0B) {
        Fail(FindingKind::Parameter, site, "{}: dst cannot be in {}", {call, NameOf(dst.space)});
    }
}

inline void LoadImage(const Operand& dst, const Operand& src, const AscendC::LoadData3DParamsV2Pro& params,
                      uint32_t elementBits, Site site) {
    constexpr const char* kName = "LoadData (3D)";
    const auto window = [&](int field) { return static_cast<uint32_t>(params.extConfig >> 16 * field & 0xffff); };
    const auto filter = [&](int field) { return static_cast<uint32_t>(params.filterConfig >> 8 * field & 0xff); };
    const CoreState& state = State();
    const ImageLoad load{dst,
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
    if (load.image.height == 0 || load.image.width == 0 || load.channels == 0 || load.rows.count == 0 ||
        load.columns.count == 0 || load.height.filter == 0 || load.width.filter == 0 || load.repeat.count == 0) {
        return;
    }
    const uint32_t blockElements = kBlockBytes * 8 / elementBits;
    const uint32_t tailBits = load.channels % blockElements * elementBits;
    RequireL0(dst, kName, site);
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
    if (load.transposes && elementBits < 16) {
        Fail(FindingKind::Unsupported, site, "{} transposes only 16 and 32-bit elements, and always does so into L0B",
             {kName});
    }
    Issue(load, site);
}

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
    emu::Require(&emu::Isa::imageRepeats, site, "SetLoadDataRepeat");
    emu::State().imageRepeat = {params.repeatStride, params.repeatTime, params.repeatMode != 0};
}

/// A 3D load that reads L1 past this byte goes on from byte 0. With 0 there is no boundary.
inline void SetLoadDataBoundary(uint32_t boundary) { emu::State().imageBoundary = boundary; }

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params,
              CUBEKIT_CALLER) {
    emu::LoadImage(emu::OperandOf(dst, site), emu::OperandOf(src, site), params, emu::kBitsOf<T>, site);
}

template <class T, const IsResetLoad3dConfig& kReset = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<cubekit::detail::Same<U>>& params, CUBEKIT_CALLER) {
    if (kReset.isSetFMatrix) {
        SetFmatrix(params.l1H, params.l1W, params.padList, FmatrixMode::FMATRIX_LEFT);
    }
    if (kReset.isSetPadding) {
        SetLoadDataPaddingValue(params.padValue);
    }
    const uint16_t window[4] = {params.kExtension, params.mExtension, params.kStartPt, params.mStartPt};
    const uint8_t filter[8] = {params.strideW, params.strideH,         params.filterW,
                               params.filterH, params.dilationFilterW, params.dilationFilterH};
    LoadData(dst, src,
             LoadData3DParamsV2Pro(params.channelSize, params.enTranspose, params.enSmallK, params.filterSizeW,
                                   params.filterSizeH, params.fMatrixCtrl, emu::ToWord(window), emu::ToWord(filter)),
             site);
}

}  // namespace AscendC
