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
        AttentionChannels<T> channels(resources, call, plan.tiling, workspace);
        AttentionWalk walk(call, plan, BlockIndex());
        if ASCEND_IS_AIC {
            AttentionCube<T, ArchTag> cube(resources, call, plan, channels);
            Run(walk, cube);
        } else {
            AttentionVector<T, Modifier, ArchTag> vector(resources, call, plan, channels, modifier);
            const AttentionStep last = Run(walk, vector);
            if (plan.tiling.cores != plan.team) {
                AscendC::SyncAll();
            }
            if (last.then == AttentionStep::Then::Merge) {
                walk.ForEachHelper([&](uint32_t block) { vector.Merge(last.tile, block); });
                vector.StoreMerged(last.tile);
            }
        }
    }

private:
    /// Each step starts before the one before it finishes, even across tiles, so that the cube core and the vector
    /// cores have work while they wait for each other. Returns the last step.
    template <class Core>
    CUBEKIT_DEVICE static AttentionStep Run(AttentionWalk& walk, Core& core) {
        AttentionStep started;
        for (bool hasStarted = false;; hasStarted = true) {
            if (!walk.IsDone()) {
                core.Start(walk.Current());
            }
            if (hasStarted) {
                core.Finish(started);
            }
            if (walk.IsDone()) {
                return started;
            }
            started = walk.Current();
            walk.Advance();
        }
    }
};

}  // namespace cubekit::detail
