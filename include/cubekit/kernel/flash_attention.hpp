// Flash attention, forward. docs/attention.md describes the method.
#pragma once

#include <cstdint>

#include "cubekit/kernel/attention/cube_side.hpp"
#include "cubekit/kernel/attention/vector_side.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "cubekit/scheduler/attention_walk.hpp"

namespace cubekit::detail {

/// The body of a launch of plan.tiling.cores blocks, each of a cube core and two vector cores.
template <class T, class Modifier, class ArchTag>
struct FlashAttention {
    AttentionCall call;  ///< With the plan's heads of keys joined.
    AttentionPlan plan;
    GM_ADDR workspace;
    Modifier modifier;

    CUBEKIT_DEVICE void operator()() const {
        const KernelScope<ArchTag> scope;
        CoreResources resources;
        AttentionChannels<T, ArchTag> channels(resources, call, plan, workspace);
        AttentionWalk walk(call, plan, BlockIndex());
        if ASCEND_IS_AIC {
            AttentionCube<T, ArchTag> cube(resources, call, plan, channels);
            Run(walk, cube);
        } else {
            AttentionVector<T, Modifier, ArchTag> vector(resources, call, plan, channels, workspace, modifier);
            const AttentionStep last = Run(walk, vector);
            if (plan.MaySplitTiles()) {
                AscendC::SyncAll();
            }
            if (last.then == AttentionStep::Then::Merge) {
                walk.ForEachHelper([&](uint32_t block) { vector.Merge(last.tile, block); });
                vector.StoreMerged(last.tile);
            }
        }
    }

private:
    /// Steps start before earlier ones finish, even across tiles, so that the cube core and the vector cores have work
    /// while they wait for each other. Returns the last step.
    template <class Core>
    CUBEKIT_DEVICE static AttentionStep Run(AttentionWalk& walk, Core& core) {
        constexpr uint32_t kUnderWay = kStepsAhead<ArchTag> + 1;
        AttentionStep steps[kUnderWay];
        uint32_t started = 0;
        for (uint32_t finished = 0; finished != started || !walk.IsDone();) {
            if (!walk.IsDone()) {
                core.Start(walk.Current());
                steps[started++ % kUnderWay] = walk.Current();
            }
            if (started - finished == kUnderWay || walk.IsDone()) {
                core.Finish(steps[finished++ % kUnderWay]);
            }
            if (!walk.IsDone()) {
                walk.Advance();
            }
        }
        return started != 0 ? steps[(started - 1) % kUnderWay] : AttentionStep{};
    }
};

}  // namespace cubekit::detail
