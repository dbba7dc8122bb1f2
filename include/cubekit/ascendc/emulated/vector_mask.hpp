// The mask register, repeat parameters, and how a vector call turns them into lanes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "cubekit/ascendc/emulated/kernel_type.hpp"
#include "cubekit/ascendc/emulated/scratch.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/ascendc/emulated/vector_types.hpp"
#include "cubekit/base/integer.hpp"

namespace AscendC {

/// Strides count blocks of 32 bytes, from start to start.
struct UnaryRepeatParams {
    uint16_t dstBlkStride = 1;
    uint16_t srcBlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t srcRepStride = 8;
    // Reserved by the vendor.
    uint32_t blockNumber = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;

    UnaryRepeatParams() = default;
    CUBEKIT_CONSTRUCTOR_WITH_DEFAULT(UnaryRepeatParams, = false, dstBlkStride, srcBlkStride, dstRepStride, srcRepStride,
                                     halfBlock)
};

struct BinaryRepeatParams {
    uint8_t dstBlkStride = 1;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
    // Reserved by the vendor.
    uint32_t blockNumber = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;

    BinaryRepeatParams() = default;
    CUBEKIT_CONSTRUCTOR(BinaryRepeatParams, dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride, src0RepStride,
                        src1RepStride)
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

inline void SetMaskCount(CUBEKIT_CALLER) {
    emu::CoreState& state = emu::State();
    state.isMaskCounter = state.hasSetMaskMode = true;
    state.maskCounterSite = site;
}

inline void SetMaskNorm() {
    emu::CoreState& state = emu::State();
    state.isMaskCounter = false;
    state.hasSetMaskMode = true;
}

/// The mode says how the caller means the words; only SetMaskCount and SetMaskNorm switch it.
template <class T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow, CUBEKIT_CALLER) {
    emu::CoreState& state = emu::State();
    state.mask[0] = maskLow;
    state.mask[1] = maskHigh;
    state.maskSite = site;
    state.hasSetMask = true;
}

template <class T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(int32_t len, CUBEKIT_CALLER) {
    const auto lowOnes = [](int32_t count) {
        return count >= 64 ? FULL_MASK : count > 0 ? (uint64_t{1} << count) - 1 : 0;
    };
    if (kMode == MaskMode::COUNTER) {
        SetVectorMask<T>(0, static_cast<uint64_t>(len), site);
    } else {
        SetVectorMask<T>(lowOnes(len - 64), lowOnes(len), site);
    }
}

inline void ResetMask() { SetVectorMask<uint8_t>(FULL_MASK, FULL_MASK); }

}  // namespace AscendC

namespace cubekit::detail::emu {

/// The `mask` parameter of a call: a number of lanes, or a bit per lane. One type spares two overloads of each call.
struct MaskArgument {
    template <class T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
    MaskArgument(T lanes) : count(static_cast<uint64_t>(lanes)) {}  // NOLINT(google-explicit-constructor)
    template <class T, std::enable_if_t<sizeof(T) == sizeof(uint64_t) && std::is_unsigned_v<T>, int> = 0>
    MaskArgument(const T* words) : bits(words) {}  // NOLINT(google-explicit-constructor)

    uint64_t count = 0;
    const void* bits = nullptr;
};

/// A repeat covers 256 bytes of the widest operand.
template <class... Types>
constexpr uint32_t LanesPerRepeat() {
    uint32_t widest = 16;
    ((widest = Max(widest, kBitsOf<Types>)), ...);
    return kRepeatBytes * 8 / widest;
}

/// An operand with its type as a value, so that the code behind a call is compiled once for all types, and for both
/// tensors and pointers.
struct VectorOperand {
    template <class T>
    VectorOperand(const AscendC::LocalTensor<T>& tensor)  // NOLINT(google-explicit-constructor)
        : tensorAddress(&tensor.address_),
          type(LanesOf<T>::kType),
          form(LanesOf<T>::kForm),
          bits(type == DataType::I4 ? 4 : kBitsOf<T>) {}

    template <class T>
    VectorOperand(const __ubuf__ T* address)  // NOLINT(google-explicit-constructor)
        : pointer(reinterpret_cast<uint64_t>(address)), type(TypeOf<T>()), bits(kBitsOf<T>) {}

    const AscendC::TBuffAddr* tensorAddress = nullptr;
    uint64_t pointer = 0;
    DataType type;
    Form form = Form::Plain;
    uint32_t bits;
};

/// How much of its operands a call covers, and with which strides: by mask and repeats, or the first `count` elements.
class Coverage {
public:
    Coverage(bool setsMask, MaskArgument mask, int64_t repeats, const AscendC::BinaryRepeatParams& p)
        : setsMask_(setsMask),
          mask_(mask),
          amount_(repeats),
          strides_{{p.dstBlkStride, p.dstRepStride},
                   {p.src0BlkStride, p.src0RepStride},
                   {p.src1BlkStride, p.src1RepStride}} {}

    Coverage(bool setsMask, MaskArgument mask, int64_t repeats, const AscendC::UnaryRepeatParams& p)
        : Coverage(setsMask, mask, repeats, {p.dstBlkStride, p.dstRepStride}, {p.srcBlkStride, p.srcRepStride}) {}

    struct Strides {
        uint32_t block = 1;
        uint32_t repeat = 8;
    };

    Coverage(bool setsMask, MaskArgument mask, int64_t repeats, Strides dst, Strides src)
        : setsMask_(setsMask), mask_(mask), amount_(repeats), strides_{dst, src, {}} {}

    explicit Coverage(int64_t count, bool setsMask = true)
        : setsMask_(setsMask), isDense_(true), mask_(0), amount_(count) {}

    /// Also leaves the mask register as the call does on the chip.
    Lanes Resolve(const char* name, uint32_t perRepeat, Site site) const {
        CoreState& state = State();
        const bool isLoop = state.instructions->tensorCallsLoop;
        if (isDense_ && (setsMask_ || isLoop)) {
            RequireRange(site, name, "count", amount_, 0, INT32_MAX);
            if (!isLoop) {
                AscendC::SetMaskNorm();
                AscendC::ResetMask();
            }
            return Counted(static_cast<uint64_t>(amount_), perRepeat);
        }
        if (isLoop) {
            NoteScratch(name, kScratchBytes, site);
        }
        if (!state.hasSetMask || !state.hasSetMaskMode) {
            ReportInheritedMask(name, site);
        }
        if (setsMask_ && mask_.bits != nullptr) {
            state.hasSetMask = true;
            state.maskSite = {};
            // With 64 lanes or fewer the array may have one word.
            state.mask[1] = 0;
            __builtin_memcpy(state.mask, mask_.bits, perRepeat > 64 && !state.isMaskCounter ? 16 : 8);
        } else if (setsMask_) {
            const auto lanes = static_cast<int64_t>(mask_.count);
            RequireRange(site, name, "mask", lanes, 0, INT32_MAX);
            ExpectRange(site, name, "mask", lanes, 0, state.isMaskCounter ? INT32_MAX : kMaxLanes);
            state.isMaskCounter ? AscendC::SetVectorMask<uint8_t>(0, mask_.count)
                                : AscendC::SetVectorMask<uint8_t>(static_cast<int32_t>(mask_.count));
        }
        if (state.isMaskCounter) {
            RequireRange(site, name, "the mask register, in counter mode,", static_cast<int64_t>(state.mask[0]), 0,
                         INT32_MAX);
            return Counted(state.mask[0], perRepeat);
        }
        RequireRange(site, name, "repeatTime", isDense_ ? 1 : amount_, 0, INT32_MAX);
        return {perRepeat, isDense_ ? 1 : static_cast<uint32_t>(amount_), {state.mask[0], state.mask[1]}};
    }

    bool IsByCount() const { return isDense_; }

    /// For a call that takes no notice of the mask, and drops a last repeat that is not full.
    uint64_t WholeRepeats(uint32_t perRepeat) const {
        return static_cast<uint64_t>(isDense_ ? amount_ / perRepeat : amount_);
    }

    /// `role` is 0 for dst, 1 for src0 and 2 for src1.
    Strided Place(const VectorOperand& tensor, int role, const char* name, uint32_t perRepeat, Site site) const {
        if (tensor.tensorAddress == nullptr) {
            Require(&Isa::memoryBuiltins, site, name, "use the call on tensors, or AscendC::Reg");
        }
        const Strides strides = isDense_ ? Strides{1, perRepeat * tensor.bits / 8 / kBlockBytes} : strides_[role];
        const Operand start = tensor.tensorAddress != nullptr ? PlacedIn(Space::Ub, *tensor.tensorAddress, name,
                                                                         role == 0 ? "dst" : "a source", site)
                                                              : OperandAt(Space::Ub, tensor.pointer);
        return {start, tensor.type, strides.block, strides.repeat, tensor.form};
    }

    static Lanes Counted(uint64_t count, uint32_t perRepeat) {
        return {perRepeat,
                static_cast<uint32_t>(CeilDiv(count, perRepeat)),
                {~uint64_t{0}, ~uint64_t{0}},
                static_cast<uint32_t>(count % perRepeat)};
    }

private:
    /// On the chip the mask and its mode are whatever the last kernel left, until this one sets them.
    void ReportInheritedMask(const char* name, Site site) const {
        CoreState& state = State();
        if (state.identity.kind == CoreKind::Cube) {
            return;
        }
        if (!setsMask_ && !std::exchange(state.hasSetMask, true)) {
            Warn(FindingKind::State, site,
                 "{} uses whichever mask the core's last kernel left, since isSetMask is false; call SetVectorMask "
                 "first",
                 {name});
        }
        if (!std::exchange(state.hasSetMaskMode, true)) {
            ReportIfStrict(FindingKind::State, site,
                           "{} uses whichever mask mode the core's last kernel left; call InitSocState() first",
                           {name});
        }
    }

    bool setsMask_;
    bool isDense_ = false;
    MaskArgument mask_;
    int64_t amount_;
    Strides strides_[3] = {};
};

constexpr DataType UnsignedOf(uint32_t bits) {
    return bits == 64 ? DataType::U64 : bits == 32 ? DataType::U32 : bits == 16 ? DataType::U16 : DataType::U8;
}

/// For instructions that only move elements, and must keep every bit.
template <int = 0>
Elementwise AsBits(Elementwise instruction) {
    for (Strided* operand : {&instruction.dst, &instruction.a, &instruction.b}) {
        if (operand->type != DataType::None) {
            operand->type = UnsignedOf(BitsOf(operand->type));
            operand->form = Form::Plain;
        }
    }
    return instruction;
}
CUBEKIT_BUILT_ONCE(AsBits);

template <int = 0>
Elementwise ElementwiseOn(const char* name, VectorOp op, const Coverage& coverage, Site site, uint32_t perRepeat,
                          std::initializer_list<VectorOperand> tensors) {
    for (const VectorOperand& tensor : tensors) {
        if (tensor.type == DataType::BF16) {
            Require(&Isa::vectorBfloat16, site, "bfloat16_t");
        }
    }
    Elementwise instruction{name, op, coverage.Resolve(name, perRepeat, site)};
    Strided* operands[] = {&instruction.dst, &instruction.a, &instruction.b};
    int role = 0;
    for (const VectorOperand& tensor : tensors) {
        *operands[role] = coverage.Place(tensor, role, name, perRepeat, site);
        ++role;
    }
    const CoreState& state = State();
    const bool isBitwise = op == VectorOp::Not || op == VectorOp::And || op == VectorOp::Or ||
                           op == VectorOp::ShiftLeft || op == VectorOp::ShiftRight;
    const bool isIterative = op == VectorOp::Exp || op == VectorOp::ExpSub || op == VectorOp::Ln ||
                             op == VectorOp::Sqrt || op == VectorOp::Rsqrt || op == VectorOp::Div ||
                             op == VectorOp::Reciprocal;
    instruction.saturatesFloats = state.saturatesFloats;
    instruction.saturatesCasts = state.saturatesCasts;
    instruction.saturatesIntegers = state.saturatesIntegers && !isBitwise;
    instruction.keepsFloat8Nan = state.keepsFloat8Nan;
    instruction.flushesSubnormals = isIterative && state.instructions->flushesSubnormals;
    return op == VectorOp::Not ? AsBits(instruction) : instruction;
}
CUBEKIT_BUILT_ONCE(ElementwiseOn);

/// An element-wise instruction on one to three tensors, destination first.
template <class... Types>
Elementwise ElementwiseOf(const char* name, VectorOp op, const Coverage& coverage, Site site,
                          const AscendC::LocalTensor<Types>&... tensors) {
    NoteUnit<kUsesVector, Types...>();
    return ElementwiseOn(name, op, coverage, site, LanesPerRepeat<Types...>(), {tensors...});
}

/// For the calls whose two forms share their code: a mask has a bit for elements of 16 or 32 bits only.
template <class T>
void RequireCountFor(const char* name, const Coverage& coverage, Site site) {
    if (!kIs16Or32Bits<T> && !coverage.IsByCount()) {
        Fail(FindingKind::Unsupported, site, "{}: elements of {} bits have only the form with a count",
             {name, kBitsOf<T>});
    }
}

template <class T>
void IssueWithScalar(Elementwise instruction, const T& scalar, Site site) {
    instruction.scalar = ToWord(scalar);
    Issue(instruction, site);
}

/// An operator takes no default argument, but this conversion of its left operand does.
template <class T>
struct Located {
    // NOLINTNEXTLINE(google-explicit-constructor)
    Located(const AscendC::LocalTensor<T>& from, Site at = Site::Here()) : tensor(from), site(at) {}
    AscendC::LocalTensor<T> tensor;
    Site site;
};

}  // namespace cubekit::detail::emu

/// Defines a call's two forms: one ends in a mask, repeats and `Params`, and the other in a `Count`. `Types` and
/// `Operands` are the parameters that they share, in parentheses. The rest is their body, which is given `coverage`
/// and `kByCount`.
#define CUBEKIT_VECTOR_CALL(Name, Types, Operands, Params, Count, ...)                                   \
    template <CUBEKIT_UNWRAP Types, bool isSetMask = true>                                               \
    void Name(CUBEKIT_UNWRAP Operands, emu::MaskArgument mask, uint8_t repeatTime, const Params& params, \
              CUBEKIT_CALLER) {                                                                          \
        [[maybe_unused]] constexpr bool kByCount = false;                                                \
        const emu::Coverage coverage(isSetMask, mask, repeatTime, params);                               \
        __VA_ARGS__;                                                                                     \
    }                                                                                                    \
    template <CUBEKIT_UNWRAP Types>                                                                      \
    void Name(CUBEKIT_UNWRAP Operands, Count count, CUBEKIT_CALLER) {                                    \
        [[maybe_unused]] constexpr bool kByCount = true;                                                 \
        const emu::Coverage coverage(count);                                                             \
        __VA_ARGS__;                                                                                     \
    }
