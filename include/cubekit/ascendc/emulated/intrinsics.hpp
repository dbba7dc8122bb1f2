// What the device compiler's instructions on plain pointers share. They and the calls on tensors end in the same
// functions, which take Operands.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/tensor.hpp"

namespace cubekit::detail::emu {

/// `pointer` is from GetPhyAddr, or an array that the kernel declared, or an offset.
template <class Pointer>
Operand In(Space space, Pointer pointer) {
    return OperandAt(space, (uint64_t)pointer);  // NOLINT(google-readability-casting): it may be an integer.
}

/// A tensor of unknown size. An address that is in no buffer stays out of bounds.
template <class T, class Pointer>
AscendC::LocalTensor<T> TensorIn(AscendC::TPosition position, Pointer pointer) {
    constexpr uint64_t kFar = 1U << 30;
    const uint64_t address = In(SpaceOf(position), pointer).address;
    return AscendC::LocalTensor<T>(AscendC::TBuffAddr{kFar, static_cast<uint32_t>(address < kFar ? address : kFar),
                                                      nullptr, static_cast<uint8_t>(position)});
}

template <class T>
AscendC::LocalTensor<T> InUb(const __ubuf__ T* pointer) {
    return TensorIn<T>(AscendC::TPosition::VECCALC, pointer);
}

/// What cubekit-cc makes of `__ubuf__ float x[64];` in a function.
template <class Array>
Array& DeclareArray(Space space, const void* declaration, CUBEKIT_CALLER) {
    return *reinterpret_cast<Array*>(PlaceArray(space, declaration, sizeof(Array), site));
}

}  // namespace cubekit::detail::emu
