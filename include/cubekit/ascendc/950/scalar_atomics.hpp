// Atomic operations of the scalar unit on one element of GM. Each returns the value before.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/emu/isa/scalar_atomic.hpp"

namespace cubekit::detail::emu {

template <ScalarAtomic::Op kOp, class T>
T IssueAtomic(const char* name, __gm__ T* address, T value, T expected, Site site) {
    constexpr DataType kType = TypeOf<T>();
    if constexpr (kOp == ScalarAtomic::Op::Exchange || kOp == ScalarAtomic::Op::CompareExchange) {
        static_assert(TypeSet::Of(DataType::U32, DataType::U64).Has(kType),
                      "AtomicCas and AtomicExch take uint32_t or uint64_t");
    } else {
        static_assert(BitsOf(kType) >= 32, "a scalar atomic takes float, or an integer of 32 or 64 bits");
    }
    uint64_t old = 0;
    Issue(ScalarAtomic{name, kOp, GlobalOperand(address), kType, ToWord(value), ToWord(expected), &old}, site);
    return FromWord<T>(old);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

#define CUBEKIT_SCALAR_ATOMIC(Name, op)                                                       \
    template <class T>                                                                        \
    T Name(__gm__ T* address, cubekit::detail::Same<T> value, CUBEKIT_CALLER) {               \
        return emu::IssueAtomic<emu::ScalarAtomic::Op::op>(#Name, address, value, T{}, site); \
    }
CUBEKIT_SCALAR_ATOMIC(AtomicAdd, Add)
CUBEKIT_SCALAR_ATOMIC(AtomicMax, Max)
CUBEKIT_SCALAR_ATOMIC(AtomicMin, Min)
CUBEKIT_SCALAR_ATOMIC(AtomicExch, Exchange)
#undef CUBEKIT_SCALAR_ATOMIC

/// Stores `value2` if the element equals `value1`.
template <class T>
T AtomicCas(__gm__ T* address, cubekit::detail::Same<T> value1, cubekit::detail::Same<T> value2, CUBEKIT_CALLER) {
    return emu::IssueAtomic<emu::ScalarAtomic::Op::CompareExchange>("AtomicCas", address, value2, value1, site);
}

}  // namespace AscendC
