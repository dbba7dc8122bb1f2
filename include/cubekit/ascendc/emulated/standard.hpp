// AscendC::Std, the vendor's part of the standard library. Most of it is the real one here.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "cubekit/ascendc/emulated/element_types.hpp"

// NOLINTBEGIN(misc-unused-using-decls, readability-identifier-naming)
namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::conditional, std::conditional_t,
    std::decay, std::decay_t, std::enable_if, std::enable_if_t, std::remove_const, std::remove_const_t, std::remove_cv,
    std::remove_cv_t, std::remove_extent, std::remove_extent_t, std::remove_pointer, std::remove_pointer_t,
    std::remove_reference, std::remove_reference_t, std::remove_volatile, std::remove_volatile_t, std::tuple_element,
    std::tuple_element_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::declval, std::forward, std::index_sequence, std::make_index_sequence, std::move;
using std::forward_as_tuple, std::get, std::ignore, std::make_tuple, std::tie, std::tuple;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_class, std::is_class_v, std::is_const,
    std::is_const_v, std::is_convertible, std::is_convertible_v, std::is_function, std::is_function_v, std::is_integral,
    std::is_integral_v, std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_pointer, std::is_pointer_v,
    std::is_reference, std::is_reference_v, std::is_rvalue_reference, std::is_rvalue_reference_v, std::is_same,
    std::is_same_v, std::is_union, std::is_union_v, std::is_void, std::is_void_v, std::tuple_size, std::tuple_size_v;

template <size_t kValue>
using Int = integral_constant<size_t, kValue>;

template <class T, class U>
using IsSame = bool_constant<is_same_v<T, U>>;
template <class T, class U>
using IsNotSame = bool_constant<!is_same_v<T, U>>;
template <bool kCondition, class Then, class Else>
using If = std::conditional_t<kCondition, Then, Else>;

template <class T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class T, class... Types>
inline constexpr bool is_one_of_v = (is_same_v<T, Types> || ...);
template <class T, class... Types>
struct is_one_of : bool_constant<is_one_of_v<T, Types...>> {};

/// As on the chip, half counts and bfloat16_t does not.
template <class T>
inline constexpr bool is_floating_point_v = std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>;
template <class T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <class T>
inline constexpr bool is_tuple_v = false;
template <class... Types>
inline constexpr bool is_tuple_v<tuple<Types...>> = true;
template <class T>
struct is_tuple : bool_constant<is_tuple_v<T>> {};

template <class T, class U>
constexpr std::common_type_t<T, U> min(const T& a, const U& b) {
    return static_cast<std::common_type_t<T, U>>(b) < static_cast<std::common_type_t<T, U>>(a) ? b : a;
}

template <class T, class U>
constexpr std::common_type_t<T, U> max(const T& a, const U& b) {
    return static_cast<std::common_type_t<T, U>>(a) < static_cast<std::common_type_t<T, U>>(b) ? b : a;
}

/// The root of an integer is rounded down.
template <class T>
T sqrt(T value) {
    return static_cast<T>(__builtin_sqrtl(static_cast<long double>(value)));
}

template <class T>
constexpr T abs(T value) {
    return value > T{0} ? value : static_cast<T>(T{0} - value);
}

template <class T, class U>
constexpr auto divide(const T& a, const U& b) {
    return a / b;
}

template <class T, class U>
constexpr auto ceil_division(const T& a, const U& b) {
    return (a + b - 1) / b;
}

template <class T, class U>
constexpr auto ceil_align(const T& a, const U& b) {
    return ceil_division(a, b) * b;
}

}  // namespace AscendC::Std
// NOLINTEND(misc-unused-using-decls, readability-identifier-naming)
