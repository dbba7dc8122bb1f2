// The element types that hold two numbers: complex32, complex64 and int4x2_t. None is in the table of element types,
// so TypeOf gives None for them, and the calls that take them say what their halves are.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/element_types.hpp"

namespace AscendC {

template <class T>
struct Complex {
    using EleType = T;

    Complex() = default;
    constexpr Complex(T realPart, T imaginaryPart) : real(realPart), imag(imaginaryPart) {}

    template <class U, std::enable_if_t<std::is_constructible_v<T, U>, int> = 0>
    constexpr Complex(U realPart) : real(static_cast<T>(realPart)) {}  // NOLINT(google-explicit-constructor)

    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }

    T real{0};
    T imag{0};
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

// NOLINTBEGIN(readability-identifier-naming)
namespace cubekit_types {

/// Two int4 in a byte, the even one in the low bits. Unlike with int4b_t, a tensor's offsets count bytes.
struct int4x2_t {
    uint8_t data;
};

}  // namespace cubekit_types
// NOLINTEND(readability-identifier-naming)

using int4x2_t = cubekit_types::int4x2_t;

namespace cubekit::detail::emu {

template <class T>
inline constexpr bool kIsComplex = kIsOneOf<T, complex32, complex64>;

}  // namespace cubekit::detail::emu
