// The forms of LoadData, SetFmatrix and Mmad whose parameters are packed into the words that the chip takes.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/950/cube/mx.hpp"
#include "cubekit/ascendc/emulated/intrinsics_cube.hpp"

namespace cubekit::detail::emu {

template <int kWords>
class PackedWords {
public:
    void SetConfig0(uint64_t word) { words_[0] = word; }
    uint64_t GetConfig0() const { return words_[0]; }

protected:
    uint64_t Field(int word, int first, int bits) const { return words_[word] >> first & ((uint64_t{1} << bits) - 1); }
    void SetField(int word, int first, int bits, uint64_t value) {
        words_[word] ^= (Field(word, first, bits) ^ (value & ((uint64_t{1} << bits) - 1))) << first;
    }

    uint64_t words_[kWords] = {};  // NOLINT(misc-non-private-member-variables-in-classes)
};

struct TwoPackedWords : PackedWords<2> {
    void SetConfig1(uint64_t word) { words_[1] = word; }
    uint64_t GetConfig1() const { return words_[1]; }
};

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_FIELD(Type, Name, word, first, bits)                                          \
    void Set##Name(Type value) { SetField(word, first, bits, static_cast<uint64_t>(value)); } \
    Type Get##Name() const { return static_cast<Type>(Field(word, first, bits)); }

// NOLINTBEGIN(google-explicit-constructor)
class Load2DBitModeParam : public emu::TwoPackedWords {
public:
    Load2DBitModeParam() = default;
    Load2DBitModeParam(const LoadData2DParamsV2& params) : transposes_(params.ifTranspose) {
        SetMStartPosition(params.mStartPosition);
        SetKStartPosition(params.kStartPosition);
        SetMStep(params.mStep);
        SetKStep(params.kStep);
        SetSrcStride(params.srcStride);
        SetDstStride(params.dstStride);
    }

    CUBEKIT_FIELD(uint32_t, MStartPosition, 0, 0, 16)
    CUBEKIT_FIELD(uint32_t, KStartPosition, 0, 16, 16)
    CUBEKIT_FIELD(uint16_t, MStep, 0, 32, 8)
    CUBEKIT_FIELD(uint16_t, KStep, 0, 40, 8)
    CUBEKIT_FIELD(int32_t, SrcStride, 1, 0, 16)
    CUBEKIT_FIELD(uint16_t, DstStride, 1, 16, 16)
    void SetIfTranspose(bool transposes) { transposes_ = transposes; }
    bool GetIfTranspose() const { return transposes_; }

private:
    bool transposes_ = false;
};

class Load3DBitModeParam : public emu::TwoPackedWords {
public:
    Load3DBitModeParam() = default;
    template <class T>
    Load3DBitModeParam(const LoadData3DParamsV2<T>& params) {
        SetKExtension(params.kExtension);
        SetMExtension(params.mExtension);
        SetKStartPt(params.kStartPt);
        SetMStartPt(params.mStartPt);
        SetStrideW(params.strideW);
        SetStrideH(params.strideH);
        SetFilterW(params.filterW);
        SetFilterH(params.filterH);
        SetDilationFilterW(params.dilationFilterW);
        SetDilationFilterH(params.dilationFilterH);
        SetFilterSizeW(params.filterSizeW);
        SetFilterSizeH(params.filterSizeH);
        SetTranspose(params.enTranspose);
        SetFMatrixCtrl(params.fMatrixCtrl);
        SetChannelSize(params.channelSize);
    }

    CUBEKIT_FIELD(uint16_t, KExtension, 0, 0, 16)
    CUBEKIT_FIELD(uint16_t, MExtension, 0, 16, 16)
    CUBEKIT_FIELD(uint16_t, KStartPt, 0, 32, 16)
    CUBEKIT_FIELD(uint16_t, MStartPt, 0, 48, 16)
    CUBEKIT_FIELD(uint8_t, StrideW, 1, 0, 6)
    CUBEKIT_FIELD(uint8_t, StrideH, 1, 6, 6)
    CUBEKIT_FIELD(uint8_t, FilterW, 1, 12, 8)
    CUBEKIT_FIELD(uint8_t, FilterH, 1, 20, 8)
    CUBEKIT_FIELD(uint8_t, DilationFilterW, 1, 28, 8)
    CUBEKIT_FIELD(uint8_t, DilationFilterH, 1, 36, 8)
    CUBEKIT_FIELD(bool, FilterSizeW, 1, 44, 1)
    CUBEKIT_FIELD(bool, FilterSizeH, 1, 45, 1)
    CUBEKIT_FIELD(bool, Transpose, 1, 46, 1)
    CUBEKIT_FIELD(bool, FMatrixCtrl, 1, 47, 1)
    CUBEKIT_FIELD(uint16_t, ChannelSize, 1, 48, 16)
};

class SetFMatrixBitModeParams : public emu::PackedWords<1> {
public:
    SetFMatrixBitModeParams() = default;
    template <class T>
    SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params) {
        SetL1H(params.l1H);
        SetL1W(params.l1W);
        SetPadList(params.padList);
    }

    CUBEKIT_FIELD(uint16_t, L1W, 0, 0, 16)
    CUBEKIT_FIELD(uint16_t, L1H, 0, 16, 16)
    void SetPadList(const uint8_t padList[PAD_SIZE]) {
        for (int side = 0; side < PAD_SIZE; ++side) {
            SetField(0, 32 + 8 * side, 8, padList[side]);
        }
    }
};

class MmadBitModeParams : public emu::PackedWords<1> {
public:
    MmadBitModeParams() = default;
    MmadBitModeParams(const MmadParams& params) {
        SetM(params.m);
        SetK(params.k);
        SetN(params.n);
        SetUnitFlag(params.unitFlag);
        SetDisableGemv(params.disableGemv);
        SetCmatrixSource(params.cmatrixSource);
        SetCmatrixInitVal(params.cmatrixInitVal);
    }

    CUBEKIT_FIELD(uint16_t, M, 0, 0, 12)
    CUBEKIT_FIELD(uint16_t, K, 0, 12, 12)
    CUBEKIT_FIELD(uint16_t, N, 0, 24, 12)
    CUBEKIT_FIELD(uint8_t, UnitFlag, 0, 55, 2)
    CUBEKIT_FIELD(bool, DisableGemv, 0, 61, 1)
    CUBEKIT_FIELD(bool, CmatrixSource, 0, 62, 1)
    CUBEKIT_FIELD(bool, CmatrixInitVal, 0, 63, 1)

    /// A call with a bias tensor always adds the bias.
    MmadParams Unpacked(bool hasBias) const {
        MmadParams params(GetM(), GetN(), GetK(), GetUnitFlag(), GetCmatrixSource(), GetCmatrixInitVal() && !hasBias);
        params.disableGemv = GetDisableGemv();
        return params;
    }
};
// NOLINTEND(google-explicit-constructor)
#undef CUBEKIT_FIELD

template <TPosition kDst, TPosition kSrc, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& params, CUBEKIT_CALLER) {
    emu::LoadGrid(emu::OperandIn(emu::SpaceOf(kDst), dst, "LoadData", "dst", site),
                  emu::OperandIn(emu::SpaceOf(kSrc), src, "LoadData", "src", site),
                  {params.GetMStartPosition(), params.GetKStartPosition(), params.GetMStep(), params.GetKStep(),
                   static_cast<int16_t>(params.GetSrcStride()), params.GetDstStride(), params.GetIfTranspose(), 0},
                  emu::kBitsOf<T>, site);
}

template <TPosition kDst, TPosition kSrc, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& params, CUBEKIT_CALLER) {
    const uint8_t filter[8] = {params.GetStrideW(), params.GetStrideH(),         params.GetFilterW(),
                               params.GetFilterH(), params.GetDilationFilterW(), params.GetDilationFilterH()};
    emu::LoadImage(emu::OperandIn(emu::SpaceOf(kDst), dst, "LoadData", "dst", site),
                   emu::OperandIn(emu::SpaceOf(kSrc), src, "LoadData", "src", site),
                   {params.GetChannelSize(), params.GetTranspose(), false, params.GetFilterSizeW(),
                    params.GetFilterSizeH(), params.GetFMatrixCtrl(), params.GetConfig0(), emu::ToWord(filter)},
                   emu::kBitsOf<T>, site);
}

inline void SetFmatrix(const SetFMatrixBitModeParams& params, const FmatrixMode& mode) {
    emu::State().images[static_cast<uint8_t>(mode)] = emu::ImageShapeOf(params.GetConfig0());
}

#define CUBEKIT_PACKED_MMAD(Name)                                                                \
    template <class T, class U, class S>                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
              const MmadBitModeParams& params, CUBEKIT_CALLER) {                                 \
        Name(dst, fm, filter, params.Unpacked(false), site);                                     \
    }                                                                                            \
    template <class T, class U, class S, class V>                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
              const LocalTensor<V>& bias, const MmadBitModeParams& params, CUBEKIT_CALLER) {     \
        Name(dst, fm, filter, bias, params.Unpacked(true), site);                                \
    }
CUBEKIT_PACKED_MMAD(Mmad)
CUBEKIT_PACKED_MMAD(MmadMx)
#undef CUBEKIT_PACKED_MMAD

}  // namespace AscendC
