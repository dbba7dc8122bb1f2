// The last step of a transfer, which is atomic when it reaches GM in an atomic mode.
#pragma once

#include <cstdint>
#include <cstring>
#include <mutex>

#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/instructions/datapath.hpp"

namespace cubekit::detail::emu {

inline Use StoreUse(const Operand& dst, const Atomic& atomic) {
    return dst.space == Space::Gm && atomic.op != AtomicOp::None ? Use::AtomicUpdate : Use::Write;
}

template <DataType kType>
void CombineAtomically(AtomicOp op, uint8_t* dst, const uint8_t* src, uint64_t bytes) {
    using E = Element<kType>;
    for (uint64_t at = 0; at + E::kBytes <= bytes; at += E::kBytes) {
        const auto old = E::Load(dst + at);
        const auto given = E::Load(src + at);
        E::Store(dst + at, op == AtomicOp::Add   ? old + given
                           : op == AtomicOp::Max ? Larger(old, given)
                                                 : Smaller(old, given));
    }
}

inline void Store(Datapath& core, Use use, const Atomic& atomic, uint8_t* dst, const uint8_t* src, uint64_t bytes) {
    if (use == Use::Write) {
        std::memmove(dst, src, bytes);
        return;
    }
    const std::lock_guard<std::mutex> lock(core.atomicsMutex);
    WithType<DataType::F32, DataType::F16, DataType::BF16, DataType::I32, DataType::I16, DataType::I8>(
        atomic.type, [&](auto type) { CombineAtomically<type.value>(atomic.op, dst, src, bytes); });
}

}  // namespace cubekit::detail::emu
