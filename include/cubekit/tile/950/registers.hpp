// The library's calls on vector registers. A vector function that doubles `count` halves reads:
//
//     const UbPointer<half> data = PointerTo(tensor);
//     const uint16_t steps = StepsFor(count);
//     CUBEKIT_VECTOR_FUNCTION {
//         RegisterOps v;
//         const Lanes x;
//         for (uint16_t step = 0; step < steps; ++step) {
//             v.TakeLanes(count);
//             v.Load(x, data + step * kFloatLanes);
//             v.Add(x, x, x);
//             v.Store(data + step * kFloatLanes, x);
//         }
//     }
//
// Its loops become the hardware's own if they count a uint16_t from 0 in steps of 1, and hold no branch. Code outside
// this folder is a template that takes its types from RegisterOpsOf<ArchTag>, so that other builds can parse it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/tile/950/register_casts.hpp"

// Stands before a block. A __simd_vf__ function could take no struct, and could not share its callees with the code
// for tensors.
#if CUBEKIT_NPU_ARCH == 3510
#define CUBEKIT_VECTOR_FUNCTION __VEC_SCOPE__
#else
#define CUBEKIT_VECTOR_FUNCTION
#endif

namespace cubekit::detail {

/// The floats in one register.
inline constexpr uint32_t kFloatLanes = 64;

CUBEKIT_HOST_DEVICE constexpr uint16_t StepsFor(uint32_t count) {
    return static_cast<uint16_t>(CeilDiv(count, kFloatLanes));
}

/// The count of a loop that stands for a branch.
CUBEKIT_HOST_DEVICE constexpr uint16_t TimesIf(bool condition) { return static_cast<uint16_t>(condition); }

template <class T>
using UbPointer = __ubuf__ T*;

/// Call it before the vector function.
template <class T>
CUBEKIT_DEVICE UbPointer<T> PointerTo(const AscendC::LocalTensor<T>& tensor) {
    return reinterpret_cast<UbPointer<T>>(tensor.GetPhyAddr());
}

class RegisterOps;

template <class ArchTag>
using RegisterOpsOf = std::enable_if_t<ArchTag::kValue.abilities.registers, RegisterOps>;

#if CUBEKIT_NPU_ARCH == 3510

/// A register of floats. As with a LocalTensor, const does not protect its contents.
struct Lanes {
    CUBEKIT_DEVICE Lanes() {}  // NOLINT(modernize-use-equals-default): a const one needs no initialiser.

    mutable reg::RegTensor<float> floats;
};

/// The members that VectorOps has too have the same meaning. They work on the active lanes, and leave zeros in the
/// others. A destination may be one of its sources. It and all Lanes are declared within the vector function.
class RegisterOps {
public:
    using Value = Lanes;
    static constexpr uint32_t kMaxTemps = 4;
    static constexpr bool kFastCallsFlush = true;

    /// All lanes are active.
    CUBEKIT_DEVICE RegisterOps() : mask(reg::CreateMask<float>()) {}

    /// Makes the first `count` lanes the active ones, and takes a register's worth off the count.
    CUBEKIT_DEVICE void TakeLanes(uint32_t& count) { mask = reg::UpdateMask<float>(count); }

    /// Widens kFloatLanes elements, which start a block. It reads them all, whichever lanes are active.
    template <class T>
    CUBEKIT_DEVICE void Load(const Lanes& out, UbPointer<T> from) const {
        LoadAs<sizeof(T) == 4   ? reg::LoadDist::DIST_NORM
               : sizeof(T) == 2 ? reg::LoadDist::DIST_UNPACK_B16
                                : reg::LoadDist::DIST_UNPACK4_B8>(out, from);
    }

    /// Widens one element, at any address, into each lane.
    template <class T>
    CUBEKIT_DEVICE void LoadOne(const Lanes& out, UbPointer<T> from) const {
        LoadAs<sizeof(T) == 4   ? reg::LoadDist::DIST_BRC_B32
               : sizeof(T) == 2 ? reg::LoadDist::DIST_BRC_B16
                                : reg::LoadDist::DIST_BRC_B8>(out, from);
    }

    /// Narrows the active lanes as NarrowLanes does. `to` starts a block. A 4-bit type fills that whole block.
    template <class T>
    CUBEKIT_DEVICE void Store(UbPointer<T> to, const Lanes& x) const {
        if constexpr (std::is_same_v<T, float>) {
            reg::StoreAlign(to, x.floats, mask);
        } else if constexpr (kElementBits<T> == 4) {
            reg::RegTensor<T> pairs;
            reg::MaskReg firstHalf = reg::CreateMask<float, reg::MaskPattern::VL32>();
            NarrowToPairs(pairs, x.floats, mask);
            reg::StoreAlign<uint8_t, reg::StoreDist::DIST_PACK4_B32>(reinterpret_cast<UbPointer<uint8_t>>(to),
                                                                     BitsAs<uint8_t>(pairs), firstHalf);
        } else {
            using Bits = UnsignedLike<T>;
            constexpr reg::StoreDist kDist = sizeof(T) == 4   ? reg::StoreDist::DIST_NORM_B32
                                             : sizeof(T) == 2 ? reg::StoreDist::DIST_PACK_B32
                                                              : reg::StoreDist::DIST_PACK4_B32;
            reg::RegTensor<T> narrow;
            NarrowLanes(narrow, x.floats, mask);
            reg::StoreAlign<Bits, kDist>(reinterpret_cast<UbPointer<Bits>>(to), BitsAs<Bits>(narrow), mask);
        }
    }

    /// Stores the first lane, at any address.
    CUBEKIT_DEVICE void StoreOne(UbPointer<float> to, const Lanes& x) const {
        reg::StoreAlign<float, reg::StoreDist::DIST_FIRST_ELEMENT_B32>(to, x.floats, mask);
    }

    /// Call between a store and a load of the same bytes, within one function.
    CUBEKIT_DEVICE static void AwaitStores() { reg::LocalMemBar<reg::MemType::VEC_STORE, reg::MemType::VEC_LOAD>(); }

#define CUBEKIT_UNARY_OP(Name, ...) \
    CUBEKIT_DEVICE void Name(const Lanes& out, const Lanes& x) const { __VA_ARGS__(out.floats, x.floats, mask); }
#define CUBEKIT_BINARY_OP(Name, ...)                                                   \
    CUBEKIT_DEVICE void Name(const Lanes& out, const Lanes& x, const Lanes& y) const { \
        __VA_ARGS__(out.floats, x.floats, y.floats, mask);                             \
    }
#define CUBEKIT_SCALAR_OP(Name)                                                 \
    CUBEKIT_DEVICE void Name(const Lanes& out, const Lanes& x, float y) const { \
        reg::Name(out.floats, x.floats, y, mask);                               \
    }
    CUBEKIT_UNARY_OP(Abs, reg::Abs)
    CUBEKIT_UNARY_OP(Relu, reg::Relu)
    CUBEKIT_UNARY_OP(Rint, reg::Truncate<float, AscendC::RoundMode::CAST_RINT>)
    CUBEKIT_BINARY_OP(Add, reg::Add)
    CUBEKIT_BINARY_OP(Sub, reg::Sub)
    CUBEKIT_BINARY_OP(Mul, reg::Mul)
    CUBEKIT_BINARY_OP(Max, reg::Max)
    CUBEKIT_BINARY_OP(Min, reg::Min)
    CUBEKIT_SCALAR_OP(Adds)
    CUBEKIT_SCALAR_OP(Muls)
    CUBEKIT_SCALAR_OP(Maxs)
    CUBEKIT_SCALAR_OP(Mins)
    CUBEKIT_SCALAR_OP(LeakyRelu)

    // These keep subnormals, which takes several instructions.
    CUBEKIT_UNARY_OP(Exp, reg::Exp<float, &kFullExp>)
    CUBEKIT_UNARY_OP(Ln, reg::Ln<float, &kFullLn>)
    CUBEKIT_UNARY_OP(Sqrt, reg::Sqrt<float, &kFullSqrt>)
    CUBEKIT_BINARY_OP(Div, reg::Div<float, &kFullDiv>)

    // These are one instruction each, and take subnormal sources and results for zero.
    CUBEKIT_UNARY_OP(FastExp, reg::Exp)
    CUBEKIT_BINARY_OP(FastDiv, reg::Div)

    // The first lane of the result is that of all active lanes.
    CUBEKIT_UNARY_OP(SumOfLanes, reg::Reduce<reg::ReduceType::SUM>)
    CUBEKIT_UNARY_OP(MaxOfLanes, reg::Reduce<reg::ReduceType::MAX>)
    CUBEKIT_UNARY_OP(MinOfLanes, reg::Reduce<reg::ReduceType::MIN>)

    /// Copies the first lane to each active one.
    CUBEKIT_UNARY_OP(SpreadFirst, reg::Duplicate)
#undef CUBEKIT_SCALAR_OP
#undef CUBEKIT_BINARY_OP
#undef CUBEKIT_UNARY_OP

    // These two write every lane.
    CUBEKIT_DEVICE static void Duplicate(const Lanes& out, float value) { reg::Duplicate(out.floats, value); }
    CUBEKIT_DEVICE static void Move(const Lanes& out, const Lanes& x) { reg::Move(out.floats, x.floats); }

    /// Takes the lanes as int32_t.
    CUBEKIT_DEVICE void MaxsOfWords(const Lanes& out, const Lanes& x, int32_t y) const {
        reg::Maxs(BitsAs<int32_t>(out.floats), BitsAs<int32_t>(x.floats), y, mask);
    }

    /// The value that storing as T and loading again would give.
    template <class T>
    CUBEKIT_DEVICE void RoundAs(const Lanes& out, const Lanes& x) const {
        if constexpr (std::is_same_v<T, float>) {
            Move(out, x);
        } else {
            reg::RegTensor<T> narrow;
            NarrowLanes(narrow, x.floats, mask);
            WidenLanes(out.floats, narrow, mask);
        }
    }

    /// An operation's scratch values. The index is a constant.
    CUBEKIT_DEVICE const Lanes& Temp(uint32_t index) const { return temps_[index]; }

    mutable reg::MaskReg mask;  ///< For a call that is not among the above.

private:
    static constexpr auto kZeroing = reg::MaskMergeMode::ZEROING;
    static constexpr reg::ExpSpecificMode kFullExp{kZeroing, AscendC::ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
    static constexpr reg::LnSpecificMode kFullLn{kZeroing, AscendC::LnAlgo::PRECISION_1ULP_FTZ_FALSE};
    static constexpr reg::SqrtSpecificMode kFullSqrt{kZeroing, false, AscendC::SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
    static constexpr reg::DivSpecificMode kFullDiv{kZeroing, false, AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE};

    template <class T>
    using UnsignedLike =
        std::conditional_t<sizeof(T) == 4, uint32_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;

    template <reg::LoadDist kDist, class T>
    CUBEKIT_DEVICE void LoadAs(const Lanes& out, UbPointer<T> from) const {
        if constexpr (std::is_same_v<T, float>) {
            reg::LoadAlign<float, kDist>(out.floats, from);
        } else {
            using Bits = UnsignedLike<T>;
            reg::RegTensor<T> narrow;
            reg::LoadAlign<Bits, kDist>(BitsAs<Bits>(narrow), reinterpret_cast<UbPointer<Bits>>(from));
            WidenLanes(out.floats, narrow, mask);
        }
    }

    Lanes temps_[kMaxTemps];
};

#endif

}  // namespace cubekit::detail
