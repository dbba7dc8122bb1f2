// Which part of C each task is.
#pragma once

#include <cstdint>

#include "cubekit/config/plan_view.hpp"
#include "cubekit/scheduler/task.hpp"

namespace cubekit {

/// The task with that number in the order of the tiling's swizzle. A result has TilesIn(shape, tiling.single) of them.
CUBEKIT_HOST_DEVICE constexpr Task SwizzledTask(GemmCoord shape, const Tiling& tiling, uint64_t index) {
    const bool byRows = tiling.swizzle.direction == SwizzleDirection::Rows;
    const uint32_t tileRows = detail::CeilDiv(shape.m, tiling.single.m);
    const uint32_t tileColumns = detail::CeilDiv(shape.n, tiling.single.n);
    const uint32_t across = byRows ? tileRows : tileColumns;
    const uint32_t along = byRows ? tileColumns : tileRows;
    const uint64_t bandTasks = uint64_t{tiling.swizzle.offset} * along;
    const auto band = static_cast<uint32_t>(index / bandTasks);
    const uint32_t bandStart = band * tiling.swizzle.offset;
    const uint32_t width = detail::Min(tiling.swizzle.offset, across - bandStart);
    const uint32_t lane = bandStart + static_cast<uint32_t>(index % bandTasks % width);
    const auto forward = static_cast<uint32_t>(index % bandTasks / width);
    const uint32_t stop = band % 2 == 0 ? forward : along - 1 - forward;

    const GemmCoord origin{(byRows ? lane : stop) * tiling.single.m, (byRows ? stop : lane) * tiling.single.n, 0};
    return {
        origin,
        {detail::Min(tiling.single.m, shape.m - origin.m), detail::Min(tiling.single.n, shape.n - origin.n), shape.k}};
}

/// Numbers tasks so that those in flight together share rows of A and columns of B, and so find them in L2. It cuts C
/// into bands, crosses a band before moving along it, and walks every second band backwards.
template <const MatmulConfig& Config>
class SwizzleScheduler {
public:
    static constexpr const MatmulConfig& kConfig = Config;

    CUBEKIT_HOST_DEVICE explicit SwizzleScheduler(const Plan& plan) : plan_(plan) {}

    CUBEKIT_HOST_DEVICE uint64_t TaskCount() const {
        return TilesIn(plan_.GetProblem().shape, plan_.GetTiling().single);
    }

    CUBEKIT_HOST_DEVICE Task TaskAt(uint64_t index) const {
        return SwizzledTask(plan_.GetProblem().shape, plan_.GetTiling(), index);
    }

private:
    detail::PlanView<Config> plan_;
};

}  // namespace cubekit
