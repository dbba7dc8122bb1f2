// The way from an AttentionCall to a launch. The front door takes it, and so can code that knows its element type only
// at run time.
#pragma once

#include <cstdint>

#include "cubekit/host/queue_gemm.hpp"
#include "cubekit/kernel/flash_attention.hpp"
#include "cubekit/tiler/attention_tiler.hpp"

namespace cubekit {

/// The rest is meaningful only if `status` is success.
struct [[nodiscard]] PlannedAttention {
    Status status{};
    AttentionPlan plan{};
    uint64_t workspaceBytes = 0;
};

/// It looks at no address, so it needs no device.
inline PlannedAttention PlanAttention(const AttentionCall& call, const Chip& chip,
                                      const AttentionTiling& request = {}) {
    Status status = detail::ValidateAttention(call, chip);
    if (status = status ? detail::ValidateAttentionTiling(call, request, chip) : status; !status) {
        return {status};
    }
    const AttentionPlan plan = detail::ChooseAttentionPlan(call, request, chip);
    const AttentionCall joined = detail::JoinKeyHeads(call, plan.joinedHeads);
    return {detail::ValidateAttentionBuffers(joined, plan, chip.architecture), plan,
            call.out.shape.IsEmpty() ? 0 : detail::AttentionWorkspace(joined, plan).bytes};
}

namespace detail {

template <class Modifier>
Status CheckModifier(const Modifier& /*modifier*/) {
    return {};
}

inline Status CheckModifier(const SoftCap& modifier) {
    constexpr float kLimit = 1000;  // A capped score is off by float's rounding of the cap itself.
    return FirstRefusal({{!(modifier.cap >= 1 / kLimit && modifier.cap <= kLimit), {Rule::SoftCap}}});
}

/// For a kernel that was built for that architecture.
inline PlannedAttention PlanAttentionFor(const Architecture& built, const AttentionCall& call, Chip chip,
                                         const AttentionTiling& request) {
    if (built.npuArch == chip.architecture.npuArch) {
        chip.architecture = built;                     // A tag may leave part of a buffer unused.
    } else if (chip.architecture.abilities.fixpipe) {  // Otherwise no tag would help, and the planner says so.
        return {{Rule::WrongArchitecture, {built.npuArch, chip.architecture.npuArch}}};
    }
    return PlanAttention(call, chip, request);
}

/// A null workspace is the target's own.
template <class T, class ArchTag, class Modifier>
Status RunAttentionAs(const GemmTarget& target, const AttentionCall& call, const AttentionTiling& request,
                      const Modifier& modifier, Workspace* given) {
    if (const Status status = CheckModifier(modifier); !status) {
        return status;
    }
    const PlannedAttention planned = PlanAttentionFor(ArchTag::kValue, call, target.stream.chip, request);
    Workspace own = target.waits ? Workspace::Owning() : Workspace{};
    Workspace& workspace = given != nullptr ? *given : own;
    Status status = planned.status ? workspace.Provide(planned.workspaceBytes, target.stream.context) : planned.status;
    if (!status || workspace.IsQuery() || call.out.shape.IsEmpty()) {
        return status;
    }
    if (status = ValidateAddresses(call, reinterpret_cast<uint64_t>(workspace.At(0)), planned.workspaceBytes);
        !status) {
        return status;
    }
    if constexpr (ArchTag::kValue.abilities.fixpipe) {  // The planner refuses the others.
        const FlashAttention<T, Modifier, ArchTag> kernel{JoinKeyHeads(call, planned.plan.joinedHeads), planned.plan,
                                                          workspace.At(0), modifier};
        LaunchBody<KernelType::MixAic1To2, ArchTag>(target.stream, planned.plan.tiling.cores, kernel, target.site);
    }
    return target.waits ? Synchronize(target.stream) : status;
}

}  // namespace detail

/// Attention for the call's element type. A file that uses it compiles the kernel for both types.
template <class ArchTag = DefaultArch, class Modifier = PlainScores>
Status RunAttention(const GemmTarget& target, const AttentionCall& call, Workspace& workspace,
                    const AttentionTiling& request = {}, const Modifier& modifier = {}) {
    return call.type == DataType::BF16
               ? detail::RunAttentionAs<bfloat16_t, ArchTag>(target, call, request, modifier, &workspace)
               : detail::RunAttentionAs<half, ArchTag>(target, call, request, modifier, &workspace);
}

}  // namespace cubekit
