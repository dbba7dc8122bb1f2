// Fill, for GM.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/global_sync.hpp"
#include "cubekit/ascendc/emulated/high_level.hpp"

namespace AscendC {

/// Goes through the part of UB that the TPipe has not handed out, and ends with a barrier on MTE3 alone. As the
/// vendor's, it does nothing on an AIC.
template <class T>
void Fill(GlobalTensor<T>& dst, uint64_t size, PrimT<T> value, CUBEKIT_CALLER) {
    static_assert(
        emu::kIsOneOf<T, half, float, int16_t, uint16_t, int32_t, uint32_t> ||
            (CUBEKIT_FOR_950 && (std::is_integral_v<T> || emu::kIsOneOf<T, bfloat16_t>)),
        "Fill of GM takes half, float, or integers of 16 or 32 bits; on the 950 also bfloat16_t and any integer");
    if ASCEND_IS_NOT_AIC {
        const auto staging = emu::FreeUb(site).ReinterpretCast<T>();
        emu::RequireRange(site, "Fill", "the free UB, in elements,", staging.GetSize(), 1, UINT32_MAX);
        const uint64_t chunk = cubekit::detail::Min(size, staging.GetSize());
        Duplicate(staging, value, static_cast<int32_t>(chunk), site);
        emu::OrderPipes(emu::Pipe::V, emu::Pipe::Mte3, site);
        for (uint64_t done = 0; done < size; done += chunk) {
            // Not DataCopyPad, which the 310P lacks.
            Issue(emu::Copy{"Fill", emu::OperandOf(dst[done], site), emu::OperandOf(staging, site),
                            cubekit::detail::Min(size - done, chunk) * sizeof(T)},
                  site);
        }
        PipeBarrier<PIPE_MTE3>(site);
    }
}

/// The older name.
template <class T>
void InitGlobalMemory(GlobalTensor<T>& dst, uint64_t size, PrimT<T> value, CUBEKIT_CALLER) {
    Fill(dst, size, value, site);
}

}  // namespace AscendC
