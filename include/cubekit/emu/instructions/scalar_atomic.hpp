// ScalarAtomic.
#pragma once

#include <cstdint>
#include <cstring>
#include <mutex>
#include <type_traits>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/instructions/datapath.hpp"
#include "cubekit/emu/isa/scalar_atomic.hpp"

namespace cubekit::detail::emu {

inline void Describe(const ScalarAtomic& atomic, const Datapath& /*core*/, Description& description) {
    const auto bytes = static_cast<uint32_t>(BytesOf(atomic.type));
    description.name = atomic.name;
    description.bypassesCache = true;
    description.yieldsValue = true;
    description.operations = 1;
    description.Add("an element", Use::AtomicUpdate, atomic.operand, {bytes}, bytes);
}

template <class T>
void ApplyAtomic(const ScalarAtomic& atomic, uint8_t* element) {
    const T old = LoadBits<T>(element);
    const T value = LoadBits<T>(reinterpret_cast<const uint8_t*>(&atomic.value));
    std::memcpy(atomic.old, element, sizeof old);
    T result = value;
    switch (atomic.op) {
        case ScalarAtomic::Op::Add:
            if constexpr (std::is_integral_v<T>) {
                __builtin_add_overflow(old, value, &result);  // It wraps.
            } else {
                result += old;
            }
            break;
        case ScalarAtomic::Op::Max: result = Larger(old, value); break;
        case ScalarAtomic::Op::Min: result = Smaller(old, value); break;
        case ScalarAtomic::Op::CompareExchange: result = *atomic.old == atomic.expected ? value : old; break;
        case ScalarAtomic::Op::Exchange: break;
    }
    StoreBits(element, result);
}

inline void Execute(const ScalarAtomic& atomic, Datapath& core) {
    uint8_t* element = core.Bytes(atomic.operand);
    const std::lock_guard<std::mutex> lock(core.atomicsMutex);
    switch (atomic.type) {
        case DataType::F32: return ApplyAtomic<float>(atomic, element);
        case DataType::I32: return ApplyAtomic<int32_t>(atomic, element);
        case DataType::U32: return ApplyAtomic<uint32_t>(atomic, element);
        case DataType::I64: return ApplyAtomic<int64_t>(atomic, element);
        default: return ApplyAtomic<uint64_t>(atomic, element);
    }
}

}  // namespace cubekit::detail::emu
