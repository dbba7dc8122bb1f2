// What the calls on registers share: the types that each takes, and the operation that it becomes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/reg/registers.hpp"

namespace cubekit::detail::emu::lanes {

/// The element types of a family of calls.
struct Types {
    constexpr bool Has(LaneType type) const { return type.parts == 2 ? complex : set.Has(type.type); }

    TypeSet set;
    bool complex = false;
};

using D = DataType;

inline constexpr Types kReals{TypeSet::Of(D::F16, D::F32)};
inline constexpr Types kFloats{TypeSet::Of(D::F16, D::BF16, D::F32)};
inline constexpr Types kWords{TypeSet::Of(D::I32, D::U32)};
inline constexpr Types kIntegers{TypeSet::Of(D::I8, D::U8, D::I16, D::U16, D::I32, D::U32, D::I64, D::U64)};
inline constexpr Types kSigned{TypeSet::Of(D::F16, D::F32, D::I8, D::I16, D::I32, D::I64)};
inline constexpr Types kOrdered{
    TypeSet::Of(D::F16, D::BF16, D::F32, D::I8, D::U8, D::I16, D::U16, D::I32, D::U32, D::I64, D::U64)};
inline constexpr Types kNumbers{kOrdered.set, true};
inline constexpr Types kFactors{TypeSet::Of(D::F16, D::BF16, D::F32, D::I16, D::U16, D::I32, D::U32, D::I64, D::U64),
                                true};
inline constexpr Types kRealFactors{kFactors.set};
inline constexpr Types kDivisible{TypeSet::Of(D::F16, D::F32, D::I16, D::U16, D::I32, D::U32, D::I64, D::U64), true};
inline constexpr Types kReducible{kDivisible.set};

/// A mode is a MaskMergeMode, or points at a struct that has one and an algorithm.
template <class Mode>
constexpr bool Merges(Mode mode) {
    if constexpr (std::is_pointer_v<Mode>) {
        return Merges(mode->mrgMode);
    } else {
        return mode == AscendC::Reg::MaskMergeMode::MERGING;
    }
}

template <class Mode>
constexpr bool AsksForSubnormals(Mode mode) {
    if constexpr (!std::is_pointer_v<Mode>) {
        return false;
    } else if constexpr (std::is_same_v<decltype(mode->algo), AscendC::SqrtAlgo>) {
        return mode->precisionMode || KeepsSubnormals(mode->algo);
    } else {
        return KeepsSubnormals(mode->algo);
    }
}

template <auto kMode>
inline constexpr bool kMerges = Merges(kMode);
template <auto kMode>
inline constexpr bool kKeepsSubnormals = AsksForSubnormals(kMode);

}  // namespace cubekit::detail::emu::lanes

// Unoptimised kernels make millions of these calls, so the two macros leave no function between a call and the backend.
// NOLINTBEGIN(bugprone-macro-parentheses)

/// In the call `Name`, whose template argument `T` may name the element type of the register `U`.
#define CUBEKIT_TAKES(Name, T, U, types)                                                                 \
    static_assert(emu::kNamesElement<T, U>, #Name ": the template argument is not the register's type"); \
    static_assert(emu::lanes::types.Has(emu::kLanesOf<U>), #Name " of registers does not take this type")

/// Declares `operation`, from the register type `From` to `To`. The other arguments are its members from `dst` on.
#define CUBEKIT_OPERATION(Name, op_, From, To, ...) \
    emu::RegisterOperation operation { #Name, op_, emu::kLanesOf < From>, emu::kLanesOf < To>, __VA_ARGS__ }

// NOLINTEND(bugprone-macro-parentheses)
