// The builtins around the cube unit, on plain pointers. Their parameters are those of LoadData, Mmad and Fixpipe.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/fixpipe.hpp"
#include "cubekit/ascendc/emulated/intrinsics.hpp"
#include "cubekit/ascendc/emulated/load_data.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

/// Scoped, because a global `dec` would hide the standard library's.
enum class addr_cal_mode_t : uint8_t { inc, dec };
inline constexpr addr_cal_mode_t inc = addr_cal_mode_t::inc;

namespace cubekit::detail::emu {

/// The builtins for int4 take `void*`.
template <class T>
using ElementOrInt4 = std::conditional_t<std::is_void_v<T>, int4b_t, T>;

template <class Pointer>
inline constexpr uint32_t kBitsAt = kBitsOf<ElementOrInt4<std::remove_pointer_t<Pointer>>>;

struct LoadIntrinsic {
    /// From L1.
    template <class Dst, class Src>
    void operator()(Dst dst, Src src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, uint8_t sid,
                    bool transposes, addr_cal_mode_t direction, CUBEKIT_CALLER) const {
        LoadFractals(In(to, dst), In(from, src),
                     {first, repeats, srcStride, sid, dstGap, transposes, static_cast<uint8_t>(direction)},
                     kBitsAt<Dst>, site);
    }

    /// From GM.
    template <class Dst, class Src>
    void operator()(Dst dst, Src src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, uint8_t sid,
                    addr_cal_mode_t direction, CUBEKIT_CALLER) const {
        (*this)(dst, src, first, repeats, srcStride, dstGap, sid, false, direction, site);
    }

    /// A rectangle of fractals, as with LoadData2DParamsV2.
    template <class Dst, class Src, class Flag, std::enable_if_t<std::is_integral_v<Flag>, int> = 0>
    void operator()(Dst dst, Src src, uint16_t firstRow, uint16_t firstBlock, uint8_t rows, uint8_t blocks,
                    int16_t srcStride, uint16_t dstStride, Flag transposes, CUBEKIT_CALLER) const {
        LoadGrid(In(to, dst), In(from, src),
                 {firstRow, firstBlock, rows, blocks, srcStride, dstStride, transposes != 0, 0}, kBitsAt<Dst>, site);
    }

    Space from;
    Space to;
};

struct TransposingLoadIntrinsic {
    /// `direction` is an addr_cal_mode_t, or true for downwards.
    template <class Dst, class Src, class Direction>
    void operator()(Dst dst, Src src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap,
                    Direction direction, uint16_t dstFractalGap, CUBEKIT_CALLER) const {
        LoadSquares(In(to, dst), In(Space::L1, src),
                    {first, repeats, srcStride, dstGap, dstFractalGap, static_cast<uint8_t>(direction)}, kBitsAt<Dst>,
                    site);
    }

    /// The form of the 950, in which the source counts fractals too.
    template <class Dst, class Src, class Direction>
    void operator()(Dst dst, Src src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap,
                    Direction direction, uint16_t dstFractalGap, uint16_t srcFractalGap, CUBEKIT_CALLER) const {
        Require(&Isa::gridLoads, site, "a transposing load with a gap between the source's fractals");
        const Loop squares{repeats, (dstGap + 1) * kFractal,
                           srcStride * (static_cast<bool>(direction) ? -kFractal : kFractal)};
        IssueSquares({"LoadDataWithTranspose", In(to, dst), In(Space::L1, src).At(first * kFractal), kBitsAt<Dst>,
                      squares, (dstFractalGap + 1) * kFractal, (srcFractalGap + 1) * kFractal},
                     site);
    }

    Space to;
};

struct ImageLoadIntrinsic {
    template <class Dst, class Src>
    void operator()(Dst dst, Src src, uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow,
                    uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t dilationW,
                    uint8_t dilationH, bool isWideFilter, bool isTallFilter, bool transposes, bool isRightImage,
                    uint16_t channels, CUBEKIT_CALLER) const {
        const uint16_t window[4] = {columns, rows, firstColumn, firstRow};
        const uint8_t filter[8] = {strideW, strideH, filterW, filterH, dilationW, dilationH};
        LoadImage(
            In(to, dst), In(Space::L1, src),
            {channels, transposes, false, isWideFilter, isTallFilter, isRightImage, ToWord(window), ToWord(filter)},
            kBitsAt<Dst>, site);
    }

    Space to;
};

struct FillIntrinsic {
    /// `extents` holds the repeats, the blocks and the gap, in 16 bits each.
    template <class Dst, class Value>
    void operator()(Dst dst, uint64_t extents, Value value, CUBEKIT_CALLER) const {
        static_assert(sizeof(Value) == 2 || sizeof(Value) == 4, "the value has 16 or 32 bits");
        IssueFill(In(to, dst), static_cast<uint16_t>(extents), static_cast<uint16_t>(extents >> 16),
                  static_cast<uint16_t>(extents >> 32),
                  static_cast<uint32_t>(ToWord(value) * (sizeof(Value) == 2 ? 0x10001 : 1)), site);
    }

    Space to;
};

template <bool kIsMx>
struct MmadIntrinsic {
    /// Where `c` is an offset, its upper 32 bits are the bias's offset in its table. `layoutOfA` is kDirectionAlign,
    /// and where L0A is Nz, disableGemv.
    template <class C, class A, class B>
    void operator()(__cc__ C* c, const __ca__ A* a, const __cb__ B* b, uint16_t m, uint16_t k, uint16_t n,
                    uint8_t unitFlag, bool layoutOfA, bool startsFromBias, bool startsFromZero, CUBEKIT_CALLER) const {
        using AscendC::TPosition;
        const AscendC::MmadParams params(m, n, k, unitFlag, startsFromBias, startsFromZero);
        const uint64_t both = In(Space::L0C, c).address;
        Mmad mmad = MmadOf<kIsMx>(TensorIn<C>(TPosition::CO1, startsFromBias ? both & UINT32_MAX : both),
                                  TensorIn<ElementOrInt4<A>>(TPosition::A2, a),
                                  TensorIn<ElementOrInt4<B>>(TPosition::B2, b), params, site);
        mmad.bias.address = both >> 32;
        (ChipIsa().nzL0A ? mmad.disablesGemv : mmad.isKPaddedTo16) = layoutOfA;
        IssueMmad(mmad, site);
    }

    /// The vendor reserves the three offsets.
    template <class C, class A, class B>
    void operator()(__cc__ C* c, const __ca__ A* a, const __cb__ B* b, uint16_t m, uint16_t k, uint16_t n,
                    uint8_t featureOffset, uint8_t maskOffset, uint8_t unitFlag, bool isKPaddedTo16,
                    bool hasWeightOffset, bool startsFromBias, bool startsFromZero, CUBEKIT_CALLER) const {
        RequireRange(site, "mad", "an offset", featureOffset | maskOffset | (hasWeightOffset ? 1 : 0), 0, 0);
        (*this)(c, a, b, m, k, n, unitFlag, isKPaddedTo16, startsFromBias, startsFromZero, site);
    }
};

inline ImageShape ImageShapeOf(uint64_t word) {
    const auto byte = [word](int index) { return static_cast<uint8_t>(word >> 8 * index); };
    return {static_cast<uint16_t>(word >> 16), static_cast<uint16_t>(word), {byte(4), byte(5), byte(6), byte(7)}};
}

}  // namespace cubekit::detail::emu

#define CUBEKIT_SPACE(name) ::cubekit::detail::emu::Space::name
#define CUBEKIT_LOADS(buffer, To)                                                                                      \
    inline constexpr AscendC::emu::LoadIntrinsic load_cbuf_to_##buffer{CUBEKIT_SPACE(L1), CUBEKIT_SPACE(To)},          \
        load_cbuf_to_##buffer##_s4 = load_cbuf_to_##buffer, load_gm_to_##buffer{CUBEKIT_SPACE(Gm), CUBEKIT_SPACE(To)}, \
        load_gm_to_##buffer##_s4 = load_gm_to_##buffer;                                                                \
    inline constexpr AscendC::emu::TransposingLoadIntrinsic load_cbuf_to_##buffer##_transpose{CUBEKIT_SPACE(To)};      \
    inline constexpr AscendC::emu::ImageLoadIntrinsic img2colv2_cbuf_to_##buffer{CUBEKIT_SPACE(To)};
CUBEKIT_LOADS(ca, L0A)
CUBEKIT_LOADS(cb, L0B)
inline constexpr AscendC::emu::LoadIntrinsic load_gm_to_cbuf{CUBEKIT_SPACE(Gm), CUBEKIT_SPACE(L1)};
inline constexpr auto load_cbuf_to_cb_transpose_s4 = load_cbuf_to_cb_transpose;
inline constexpr auto img2colv2_cbuf_to_ca_s4 = img2colv2_cbuf_to_ca;

#define CUBEKIT_FILLS(name, To)                                                                                \
    inline constexpr AscendC::emu::FillIntrinsic name{CUBEKIT_SPACE(To)}, name##_bf16 = name, name##_h = name, \
                                                                          name##_ui = name;
CUBEKIT_FILLS(create_ca_matrix, L0A)
CUBEKIT_FILLS(create_cb_matrix, L0B)
CUBEKIT_FILLS(create_cbuf_matrix, L1)

inline constexpr AscendC::emu::MmadIntrinsic<false> mad{}, mad_s4{};

template <class C, class A>
void mad_sp(__cc__ C* c, const __ca__ A* a, const __cb__ A* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
            bool startsFromBias, bool startsFromZero, CUBEKIT_CALLER) {
    using AscendC::TPosition, AscendC::emu::TensorIn;
    AscendC::MmadWithSparse(TensorIn<C>(TPosition::CO1, c), TensorIn<A>(TPosition::A2, a),
                            TensorIn<A>(TPosition::B2, b), {m, n, k, unitFlag, startsFromBias, startsFromZero}, site);
}

#define CUBEKIT_DRAIN(name, dstSpace, Dst)                                                                           \
    template <class T, class U>                                                                                      \
    void name(dstSpace T* dst, const __cc__ U* src, uint8_t /*sid*/, uint16_t n, uint16_t m, uint32_t dstStride,     \
              uint16_t srcStride, uint8_t unitFlag, uint64_t quantPre, uint8_t relu, bool splitsChannels, bool isNd, \
              CUBEKIT_CALLER) {                                                                                      \
        using namespace AscendC::emu;                                                                                \
        RequireRange(site, #name, "quantPre", static_cast<int64_t>(quantPre), NoQuant, VREQ8);                       \
        AscendC::DataCopyCO12DstParams params(n, m, dstStride, srcStride, static_cast<QuantMode_t>(quantPre), relu,  \
                                              splitsChannels, isNd);                                                 \
        params.unitFlag = unitFlag;                                                                                  \
        CopyFromAccumulator({In(Space::Dst, dst), TypeOf<T>()}, {In(Space::L0C, src), TypeOf<U>()}, params, site);   \
    }
CUBEKIT_DRAIN(copy_matrix_cc_to_gm, __gm__, Gm)
CUBEKIT_DRAIN(copy_matrix_cc_to_cbuf, __cbuf__, L1)
#undef CUBEKIT_DRAIN
#undef CUBEKIT_FILLS
#undef CUBEKIT_LOADS
#undef CUBEKIT_SPACE

/// From bit 0: the width and the height in 16 bits each, then the four paddings.
inline void set_fmatrix(uint64_t word) { AscendC::emu::State().images[0] = AscendC::emu::ImageShapeOf(word); }
inline void set_fmatrix_b(uint64_t word) { AscendC::emu::State().images[1] = AscendC::emu::ImageShapeOf(word); }
inline void set_l1_3d_size(uint64_t boundary, CUBEKIT_CALLER) {
    AscendC::SetLoadDataBoundary(static_cast<uint32_t>(boundary), site);
}

inline void set_l3d_rpt(uint64_t word, CUBEKIT_CALLER) {
    AscendC::emu::SetImageRepeat({static_cast<uint16_t>(word), static_cast<uint8_t>(word >> 16), (word >> 24 & 1) != 0,
                                  static_cast<uint16_t>(word >> 32)},
                                 site);
}

/// Bits 8 to 15 place the per-column scales, in units of 128 bytes. Bit 63 clears the unit flags.
inline void set_fpc(uint64_t word, CUBEKIT_CALLER) {
    const AscendC::TBuffAddr scales{UINT16_MAX, static_cast<uint32_t>(word >> 8 & 0xff) * 128, nullptr,
                                    static_cast<uint8_t>(AscendC::TPosition::C2PIPE2GM)};
    AscendC::SetFixPipeConfig(AscendC::LocalTensor<uint64_t>(scales), word >> 63 != 0, site);
}

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
