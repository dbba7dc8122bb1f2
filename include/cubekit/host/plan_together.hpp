// Plans for several main loops that take turns on a core, and share its buffers through CubeBuffers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cubekit/config/cube_layout.hpp"
#include "cubekit/config/holders.hpp"
#include "cubekit/tiler/tiler.hpp"

namespace cubekit {

/// What MakePlan takes, and a name for the refusal.
struct LoopRequest {
    const char* name;
    MatmulConfig config;
    Problem problem;
    PlanRequest request{};
};

/// `plans` are in the order of the requests, and meaningful only if `status` is success.
struct [[nodiscard]] PlannedTogether {
    Status status{};
    std::string reason;  ///< The status in words. It names the loop at fault, or lists what holds a full buffer.
    std::vector<Plan> plans;
};

namespace detail {

/// Plans each loop as if L1 had only `l1Bytes`, and checks the sum against the real chip.
inline PlannedTogether PlanWithin(const std::vector<LoopRequest>& loops, const Chip& chip, uint64_t l1Bytes) {
    Chip smaller = chip;
    smaller.architecture.capacity.l1 = l1Bytes;
    PlannedTogether result;
    CubeLayout shared;
    std::vector<Holder> holders;
    for (const LoopRequest& loop : loops) {
        Planned planned = MakePlan(loop.config, loop.problem, smaller, loop.request);
        if (!planned.status) {  // What the loop fixes does not fit that, so the other loops have to give way.
            planned = MakePlan(loop.config, loop.problem, chip, loop.request);
        }
        if (!planned.status) {
            return {planned.status, std::string(loop.name) + ": " + StatusText(planned.status).Get(), {}};
        }
        result.plans.push_back(planned.plan);
        shared = Covering(shared, planned.plan, chip.architecture);
        holders.push_back({loop.name, UseBesideShared(planned.plan, chip.architecture)});
    }
    holders.push_back({"the slots that the loops share, each as large as its largest user needs", shared.Bytes()});
    StatusText text{Status{}};
    result.status =
        CheckHolders(holders.data(), static_cast<uint32_t>(holders.size()), chip.architecture.capacity, text);
    result.reason = text.Get();
    return result;
}

}  // namespace detail

/// Where the loops' best plans do not fit L1 together, the sizes that the requests leave open shrink until they do.
inline PlannedTogether PlanTogether(const std::vector<LoopRequest>& loops, const Chip& chip) {
    constexpr uint64_t kSteps = 16;
    const uint64_t l1Bytes = chip.architecture.capacity.l1;
    PlannedTogether planned = detail::PlanWithin(loops, chip, l1Bytes);
    for (uint64_t share = kSteps - 1; share != 0 && planned.status.rule == Rule::CoreCapacity; --share) {
        planned = detail::PlanWithin(loops, chip, l1Bytes * share / kSteps);
    }
    return planned;
}

}  // namespace cubekit
