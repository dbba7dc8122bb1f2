// Traces NaNs and infinities through vector registers, as NonFiniteTrace does through tensors.
#pragma once

#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/register_casts.hpp"
#include "cubekit/emu/launch/vector_function.hpp"

namespace cubekit::detail::emu {

/// Call once the latest value has its edges. A finite result has no origin, and one that is not finite always has.
inline void TraceNonFinite(const RegisterOperation& op, VectorFunction& function, const RegisterSources& sources,
                           const uint8_t* result, const LaneSlots& slots, const ByteSet& active) {
    constexpr Origin::Kind kFinite = NonFiniteTrace::kFinite;
    const auto kindAt = [](const uint8_t* at, LaneType type) {
        const bool isTraced = IsFloating(type.type) && !IsSmallFloat(type.type) && type.parts == 1;
        return isTraced ? NonFiniteTrace::KindAt(at, type.type) : kFinite;
    };
    for (uint32_t lane = active.Next(0); lane < kRegisterBytes; lane = active.Next(lane + slots.width)) {
        const uint32_t at = lane + slots.result;
        const uint8_t* ids = function.flow.ShadowOf(function.flow.Count() - 1);
        const uint8_t id = ids != nullptr ? ids[at] : 0;
        const Origin::Kind kind = op.dst != nullptr ? kindAt(result + at, op.resultType) : kFinite;
        const Origin before = id != 0 ? function.Origins()[id] : Origin{};
        const bool isNew = id == 0 || (kind == Origin::Kind::Nan && before.kind != kind);
        if (id != 0 ? before.kind == Origin::Kind::Unwritten || (kind != kFinite && !isNew) : kind == kFinite) {
            continue;
        }
        Origin origin{function.core.Locate(function.callSite), op.name, Space::Ub, false, kind};
        origin.isGiven = id == 0 && (kindAt(sources.a + lane + slots.source, op.type) == kind ||
                                     kindAt(sources.b + lane + slots.source, op.type) == kind);
        origin.cause = id != 0 ? Origin::Cause{before.site, before.name, before.isGiven} : Origin::Cause{};
        std::memset(function.flow.OwnShadow() + at, kind != kFinite ? function.Origins().IdOf(origin) : 0,
                    slots.resultBytes);
    }
}

}  // namespace cubekit::detail::emu
