// The types of registers. All vector registers have one layout, since kernels cast references between them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/pair_types.hpp"
#include "cubekit/ascendc/950/reg/modes.hpp"
#include "cubekit/ascendc/emulated/kernel_type.hpp"
#include "cubekit/emu/registers.hpp"

// NOLINTBEGIN(readability-identifier-naming, google-explicit-constructor)
namespace cubekit_types {

/// It starts with the same poison as an unwritten buffer.
template <class T>
struct __attribute__((may_alias)) Vector : cubekit::detail::emu::Register {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
    Vector(cubekit::detail::emu::Site site = cubekit::detail::emu::Site::Here()) {
        line.number = static_cast<uint64_t>(site.line);
        __builtin_memset(bytes, 0xff, sizeof bytes);
        tag = cubekit::detail::emu::kUnsetTag;
    }
};

}  // namespace cubekit_types

using vector_bool = cubekit::detail::emu::MaskRegister;
using vector_align = cubekit::detail::emu::CarryRegister;
using vector_address = cubekit::detail::emu::AddressRegister;
using vector_s8 = cubekit_types::Vector<int8_t>;
using vector_u8 = cubekit_types::Vector<uint8_t>;
using vector_s16 = cubekit_types::Vector<int16_t>;
using vector_u16 = cubekit_types::Vector<uint16_t>;
using vector_s32 = cubekit_types::Vector<int32_t>;
using vector_u32 = cubekit_types::Vector<uint32_t>;
using vector_s64 = cubekit_types::Vector<int64_t>;
using vector_u64 = cubekit_types::Vector<uint64_t>;
using vector_f16 = cubekit_types::Vector<half>;
using vector_bf16 = cubekit_types::Vector<bfloat16_t>;
using vector_f32 = cubekit_types::Vector<float>;
using vector_hif8 = cubekit_types::Vector<hifloat8_t>;
using vector_f8e4m3 = cubekit_types::Vector<fp8_e4m3fn_t>;
using vector_f8e5m2 = cubekit_types::Vector<fp8_e5m2_t>;
using vector_f8e8m0 = cubekit_types::Vector<fp8_e8m0_t>;
using vector_f4e2m1x2 = cubekit_types::Vector<fp4x2_e2m1_t>;
using vector_f4e1m2x2 = cubekit_types::Vector<fp4x2_e1m2_t>;
using vector_s4x2 = cubekit_types::Vector<int4x2_t>;

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = emu::kRegisterBytes;
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * emu::kRegisterBytes;

constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

namespace Reg {

using MaskReg = vector_bool;
using AddrReg = vector_address;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;

struct RegTrait {
    int REG_NUM = 1;
};

inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

template <class Element>
struct TypeGet {
    using T = cubekit_types::Vector<Element>;
};

template <class T, const RegTrait& kTrait = RegTraitNumOne>
struct __attribute__((may_alias)) RegTensor {  // NOLINT(bugprone-reserved-identifier): in the implicit copy.
    using ActualT = T;
    using RegType = typename TypeGet<T>::T;
    static constexpr RegTrait trait = kTrait;
    static constexpr int REG_NUM = kTrait.REG_NUM;

    RegTensor(CUBEKIT_CALLER) {
        emu::NoteUnit<emu::kUsesVector, T>();
        for (RegType& part : reg) {
            part.line.number = static_cast<uint64_t>(site.line);
        }
    }

    operator RegType&() { return reg[0]; }

    RegType reg[REG_NUM];
};

template <class U, const RegTrait& kTrait>
constexpr bool CheckRegTrait() {
    return U::REG_NUM == kTrait.REG_NUM;
}

}  // namespace Reg
}  // namespace AscendC
// NOLINTEND(readability-identifier-naming, google-explicit-constructor)

namespace cubekit::detail::emu {

template <class T>
constexpr LaneType LaneTypeOf(int planes = 1) {
    const auto count = static_cast<uint8_t>(planes);
    if constexpr (kIsComplex<T>) {
        return {TypeOf<typename T::EleType>(), 2, count};
    } else if constexpr (std::is_same_v<T, int4x2_t>) {
        return {DataType::I4, 1, count};
    } else if constexpr (std::is_same_v<T, double>) {  // It can only be moved.
        return {DataType::U64, 1, count};
    } else {
        static_assert(TypeOf<T>() != DataType::None, "a register cannot hold this type");
        return {TypeOf<T>(), 1, count};
    }
}

/// Of the RegTensor `U`.
template <class U>
inline constexpr LaneType kLanesOf = LaneTypeOf<typename U::ActualT>(U::REG_NUM);

template <class U, class = void>
inline constexpr bool kIsRegTensor = false;
template <class U>
inline constexpr bool kIsRegTensor<U, std::void_t<typename U::RegType>> = true;

/// Whether a call's template argument `T` is the element type of `U`, or is left open.
template <class T, class U>
inline constexpr bool kNamesElement =
    std::is_same_v<T, AscendC::Reg::DefaultType> || std::is_same_v<T, typename U::ActualT>;

/// The bits of a scalar as an element of `U`. For the types that have no arithmetic, its low byte is taken as it is.
template <class U, class Scalar>
uint64_t ElementBits(const Scalar& value) {
    using Element = typename U::ActualT;
    if constexpr (IsSmallFloat(kLanesOf<U>.type) || kLanesOf<U>.type == DataType::I4) {
        return ToWord(value) & 0xff;
    } else {
        return ToWord(static_cast<Element>(value));
    }
}

constexpr Rounding RegisterRounding(AscendC::RoundMode mode) {
    return mode <= AscendC::RoundMode::CAST_HYBRID ? static_cast<Rounding>(mode) : Rounding::Default;
}

}  // namespace cubekit::detail::emu
