// Cast, and the conversions that scale.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    UNKNOWN = 0xff,  ///< In the trait of a cast of registers that does not round.
};

constexpr uint32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() = default;
    VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[]) {
        __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
        __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
        __builtin_memcpy(vdeqSignMode, signs, sizeof vdeqSignMode);
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace cubekit::detail::emu {

inline float DeqScale() { return HalfToFloat(static_cast<uint16_t>(State().deqScale)); }

/// Complex numbers are cast part by part, and doubles by software.
constexpr uint8_t CastModes(const Isa& set, DataType from, Form fromForm, DataType to, Form toForm) {
    if (fromForm == toForm && toForm != Form::Double) {
        return toForm == Form::Plain || set.tensorCallsLoop ? set.CastModes(PartOf(from, fromForm), PartOf(to, toForm))
                                                            : 0;
    }
    if (set.tensorCallsLoop && fromForm == Form::Double && toForm == Form::Plain) {
        return to == DataType::F32 || to == DataType::BF16  ? isa::kCastFive
               : to == DataType::I32 || to == DataType::I64 ? isa::kCastTruncate
                                                            : 0;
    }
    return set.tensorCallsLoop && from == DataType::I64 && toForm == Form::Double ? isa::kCastFive : 0;
}

template <class T, class U>
constexpr bool HasCast(const Isa& set) {
    return CastModes(set, LanesOf<U>::kType, LanesOf<U>::kForm, LanesOf<T>::kType, LanesOf<T>::kForm) != 0;
}

template <int = 0>
void IssueCast(VectorOperand dst, VectorOperand src, uint32_t perRepeat, AscendC::RoundMode mode,
               const Coverage& coverage, Site site) {
    constexpr const char* kModes[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID"};
    const auto index = static_cast<uint8_t>(mode);
    RequireRange(site, "Cast", "roundMode", index, 0, static_cast<int>(Rounding::Hybrid));
    constexpr const char* kLacks = "Cast: this chip does not turn {} into {} with RoundMode::CAST_{}{}";
    const uint8_t modes = CastModes(ChipIsa(), src.type, src.form, dst.type, dst.form);
    if (modes == 0) {
        Fail(FindingKind::Unsupported, site, kLacks, {NameOf(src.type), NameOf(dst.type), kModes[index], ""});
    }
    Elementwise cast = ElementwiseOn("Cast", VectorOp::Cast, coverage, site, perRepeat, {dst, src});
    if ((modes >> index & 1) == 0) {
        // Generic kernels cast float to float in place, where doing nothing is right.
        const bool isHarmless = src.type == dst.type && cast.a.operand.address == cast.dst.operand.address;
        (isHarmless ? Warn : ReportError)(FindingKind::Unsupported, site, kLacks,
                                          {NameOf(src.type), NameOf(dst.type), kModes[index], ", and does nothing"});
        return;
    }
    if (src.type == DataType::I32 && dst.type == DataType::F16) {
        cast.scale = DeqScale();
    } else {
        cast.rounding = static_cast<Rounding>(index);
    }
    Issue(cast, site);
}
CUBEKIT_BUILT_ONCE(IssueCast);

template <class T, class U>
void Cast(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src, AscendC::RoundMode mode,
          const Coverage& coverage, Site site) {
    // The 310P has no pair that A2 lacks, and a build for it may also run on A2.
    constexpr const Isa& kRichest = CUBEKIT_FOR_950 ? kBuiltFor : isa::InstructionSetOf(AtlasA2::kValue.npuArch);
    static_assert(HasCast<T, U>(kRichest), "the chip has no Cast between these two types");
    static_assert(HasCast<T, U>(kBuiltFor) || !CUBEKIT_ONLY_COUPLED, "the 310P has no Cast between these two types");
    NoteUnit<kUsesVector, T, U>();
    IssueCast(dst, src, LanesPerRepeat<T, U>(), mode, coverage, site);
}

template <bool kIsPerLane, bool kFillsUpperHalf, class T, class U>
void CastDequant(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src, const Coverage& coverage,
                 Site site) {
    if constexpr (kIsOneOf<U, int32_t>) {
        Cast(dst, src, AscendC::RoundMode::CAST_NONE, coverage, site);
    } else {
        static_assert(kIsOneOf<U, int16_t> && kIsOneOf<T, int8_t, uint8_t>, "CastDequant turns int16_t into 8 bits");
        constexpr const char* kName = "CastDequant";
        const uint64_t word = State().deqScale;
        Issue(Requantise{coverage.Resolve(kName, kMaxLanes, site),
                         coverage.Place(dst.template ReinterpretCast<int16_t>(), 0, kName, kMaxLanes, site),
                         coverage.Place(src, 1, kName, kMaxLanes, site),
                         kFillsUpperHalf,
                         kIsPerLane,
                         word,
                         {Space::Ub, kIsPerLane ? word * kBlockBytes : 0}},
              site);
    }
}

template <class T, class U>
void AddDeqRelu(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src0,
                const AscendC::LocalTensor<U>& src1, const Coverage& coverage, Site site) {
    static_assert(kIsOneOf<T, half> && kIsOneOf<U, int32_t>, "AddDeqRelu turns int32_t into half");
    Elementwise add = ElementwiseOf("AddDeqRelu", VectorOp::Add, coverage, site, dst, src0, src1);
    const Lanes& lanes = add.lanes;
    const uint64_t sums = lanes.Total() - (lanes.inLastRepeat != 0 ? lanes.perRepeat - lanes.inLastRepeat : 0);
    const ScratchUse scratch(add.name, site, true, sums * sizeof(int32_t));
    add.scale = DeqScale();
    add.reluAfterScale = true;
    Issue(add, site);
}

inline uint64_t DeqWord(float scale, int16_t offset, bool isSigned) {
    return ToWord(scale) | (static_cast<uint64_t>(offset) & 0x1ff) << 37 | uint64_t{isSigned} << 46;
}

}  // namespace cubekit::detail::emu

namespace AscendC {

CUBEKIT_VECTOR_CALL(Cast, (class T, class U), (const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode),
                    UnaryRepeatParams, uint32_t, emu::Cast(dst, src, mode, coverage, site))

/// Of a scalar: float to half with CAST_ODD, or to int32_t with CAST_RINT, CAST_FLOOR, CAST_CEIL or CAST_ROUND.
template <class T, class U, RoundMode kMode>
U Cast(T value, CUBEKIT_CALLER) {
    static_assert(emu::kIs16Or32Bits<U>, "a scalar Cast gives half or int32_t");
    constexpr bool kExists = emu::kIsOneOf<U, half> ? kMode == RoundMode::CAST_ODD
                                                    : emu::kIsOneOf<U, int32_t> && kMode >= RoundMode::CAST_RINT &&
                                                          kMode <= RoundMode::CAST_ROUND;
    if (!kExists) {
        emu::ReportError(emu::FindingKind::Unsupported, site,
                         "Cast: the scalar unit does not make {} in this mode, and gives 0",
                         {NameOf(emu::TypeOf<U>())});
    }
    return static_cast<U>(
        kExists ? emu::RoundScalar(static_cast<float>(value), emu::TypeOf<U>(), static_cast<emu::Rounding>(kMode)) : 0);
}

template <class T, class U, RoundMode kMode>
U ScalarCast(T value, CUBEKIT_CALLER) {
    return Cast<T, U, kMode>(value, site);
}

inline float Cast(const bfloat16_t& value) { return value; }
inline bfloat16_t Cast(const float& value) { return value; }

inline void SetDeqScale(half scale) { emu::State().deqScale = emu::ToWord(scale); }
inline void SetDeqScale(float scale, int16_t offset, bool signMode) {
    emu::State().deqScale = emu::DeqWord(scale, offset, signMode);
}

template <class T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info, CUBEKIT_CALLER) {
    static_assert(emu::kIsOneOf<T, uint64_t>, "the scales are uint64_t words");
    for (uint32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
        vdeq.SetValue(i, emu::DeqWord(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]), site);
    }
    emu::State().deqScale = vdeq.address_.bufferAddr / ONE_BLK_SIZE;
}

#define CUBEKIT_CAST_DEQUANT(Name)                                                                              \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::MaskArgument mask, uint8_t repeatTime, \
              const UnaryRepeatParams& params, CUBEKIT_CALLER) {                                                \
        emu::CastDequant<isVecDeq, halfBlock>(dst, src, {isSetMask, mask, repeatTime, params}, site);           \
    }                                                                                                           \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count, CUBEKIT_CALLER) {           \
        emu::CastDequant<isVecDeq, halfBlock>(dst, src, emu::Coverage(count), site);                            \
    }
CUBEKIT_CAST_DEQUANT(CastDequant)
CUBEKIT_CAST_DEQUANT(CastDeq)
#undef CUBEKIT_CAST_DEQUANT

CUBEKIT_VECTOR_CALL(AddDeqRelu, (class T, class U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1),
                    BinaryRepeatParams, int32_t, emu::AddDeqRelu(dst, src0, src1, coverage, site))

template <bool isSetMask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0, const LocalTensor<int32_t>& src1,
                emu::MaskArgument mask, uint8_t repeatTime, const BinaryRepeatParams& params, CUBEKIT_CALLER) {
    emu::AddDeqRelu(dst, src0, src1, {isSetMask, mask, repeatTime, params}, site);
}

}  // namespace AscendC
