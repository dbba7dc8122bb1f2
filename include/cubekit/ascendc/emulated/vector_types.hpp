// Which element types the vector calls take, and how their instructions see them.
#pragma once

#include <type_traits>

#include "cubekit/ascendc/emulated/element_types.hpp"

#if CUBEKIT_FOR_950
#include "cubekit/ascendc/950/vector/type_lists.hpp"
#endif

namespace cubekit::detail::emu {

/// How an instruction takes elements of type T.
template <class T>
struct LaneKind {
    static constexpr DataType kType = TypeOf<T>();
    static constexpr Form kForm = Form::Plain;
};

template <>
struct LaneKind<double> {
    static constexpr DataType kType = DataType::U64;
    static constexpr Form kForm = Form::Double;
};

#if CUBEKIT_FOR_950
template <class Part>
struct LaneKind<AscendC::Complex<Part>> {
    static constexpr DataType kType = sizeof(Part) == 2 ? DataType::U32 : DataType::U64;
    static constexpr Form kForm = Form::Complex;
};

template <>
struct LaneKind<int4x2_t> : LaneKind<int4b_t> {};
#endif

template <class T>
using LanesOf = LaneKind<std::remove_cv_t<AscendC::PrimT<T>>>;

template <class T>
inline constexpr bool kIsFloat = kIsOneOf<T, half, float>;
template <class T>
inline constexpr bool kIsArithmetic = kIsOneOf<T, half, float, int16_t, int32_t>;
template <class T>
inline constexpr bool kIs16Or32Bits = kBitsOf<T> == 16 || kBitsOf<T> == 32;

}  // namespace cubekit::detail::emu

#define CUBEKIT_UNWRAP(...) __VA_ARGS__

/// Refuses element types, in parentheses, that the call does not take. `isTaken` says that for A2, A3 and the 310P, and
/// the call's row in 950/vector/type_lists.hpp for the 950, where some types have only the form with a count.
#if CUBEKIT_FOR_950
#define CUBEKIT_REQUIRE_TYPE(Name, Types, isTaken, isByCount)                                           \
    static_assert(::cubekit::detail::emu::takes::k##Name.template Has<CUBEKIT_UNWRAP Types>(isByCount), \
                  #Name " does not take this element type on the 950, or only with a count")
#else
#define CUBEKIT_REQUIRE_TYPE(Name, Types, isTaken, isByCount) \
    static_assert(isTaken, #Name " does not take this element type on A2, A3 or 310P")
#endif
