// The atomic mode of later copies to GM.
#pragma once

#include "cubekit/ascendc/emulated/element_types.hpp"

namespace AscendC {

template <class T>
void SetAtomicType(CUBEKIT_CALLER) {
    static_assert(emu::kIsOneOf<T, float, half, bfloat16_t, int32_t, int16_t, int8_t>,
                  "atomics take float, half, bfloat16_t, int32_t, int16_t or int8_t");
    emu::RequireType(&emu::Isa::atomicTypes, emu::TypeOf<T>(), site, "an atomic");
    emu::State().atomic.type = emu::TypeOf<T>();
}

template <class T>
void SetAtomicAdd(CUBEKIT_CALLER) {
    SetAtomicType<T>(site);
    emu::State().atomic.op = emu::AtomicOp::Add;
}

template <class T>
void SetAtomicMax(CUBEKIT_CALLER) {
    emu::Require(&emu::Isa::atomicMaxMin, site, "SetAtomicMax");
    SetAtomicType<T>(site);
    emu::State().atomic.op = emu::AtomicOp::Max;
}

template <class T>
void SetAtomicMin(CUBEKIT_CALLER) {
    emu::Require(&emu::Isa::atomicMaxMin, site, "SetAtomicMin");
    SetAtomicType<T>(site);
    emu::State().atomic.op = emu::AtomicOp::Min;
}

inline void DisableDmaAtomic() { emu::State().atomic.op = emu::AtomicOp::None; }
inline void SetAtomicNone() { DisableDmaAtomic(); }

}  // namespace AscendC
