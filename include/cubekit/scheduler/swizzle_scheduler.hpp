// Which part of C each task is.
#pragma once

#include <cstdint>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/plan_view.hpp"

namespace cubekit {

struct Task {
    GemmCoord origin;
    GemmCoord extent;
};

/// Numbers tasks so that those in flight together share rows of A and columns of B, and so find them in L2. It cuts C
/// into bands, crosses a band before moving along it, and walks every second band backwards.
template <const MatmulConfig& Config>
class SwizzleScheduler {
public:
    static constexpr const MatmulConfig& kConfig = Config;

    CUBEKIT_HOST_DEVICE explicit SwizzleScheduler(const Plan& plan) : plan_(plan) {}

    CUBEKIT_HOST_DEVICE uint64_t TaskCount() const { return uint64_t{TileRows()} * TileColumns(); }

    CUBEKIT_HOST_DEVICE Task TaskAt(uint64_t index) const {
        const Tiling tiling = plan_.GetTiling();
        const GemmCoord shape = plan_.GetProblem().shape;
        const bool byRows = tiling.swizzle.direction == SwizzleDirection::Rows;
        const uint32_t across = byRows ? TileRows() : TileColumns();
        const uint32_t along = byRows ? TileColumns() : TileRows();

        const uint64_t bandTasks = uint64_t{tiling.swizzle.offset} * along;
        const auto band = static_cast<uint32_t>(index / bandTasks);
        const uint32_t bandStart = band * tiling.swizzle.offset;
        const uint32_t width = detail::Min(tiling.swizzle.offset, across - bandStart);
        const uint32_t lane = bandStart + static_cast<uint32_t>(index % bandTasks % width);
        const auto forward = static_cast<uint32_t>(index % bandTasks / width);
        const uint32_t stop = band % 2 == 0 ? forward : along - 1 - forward;

        const GemmCoord origin{(byRows ? lane : stop) * tiling.single.m, (byRows ? stop : lane) * tiling.single.n, 0};
        return {origin,
                {detail::Min(tiling.single.m, shape.m - origin.m), detail::Min(tiling.single.n, shape.n - origin.n),
                 shape.k}};
    }

private:
    CUBEKIT_HOST_DEVICE uint32_t TileRows() const {
        return detail::CeilDiv(plan_.GetProblem().shape.m, plan_.GetTiling().single.m);
    }
    CUBEKIT_HOST_DEVICE uint32_t TileColumns() const {
        return detail::CeilDiv(plan_.GetProblem().shape.n, plan_.GetTiling().single.n);
    }

    detail::PlanView<Config> plan_;
};

}  // namespace cubekit
