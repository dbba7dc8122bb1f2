// How kernels read a plan: what the config fixes is a constant and folds away, and the rest is a load.
#pragma once

#include "cubekit/base/macros.hpp"
#include "cubekit/config/matmul_config.hpp"
#include "cubekit/config/plan.hpp"

namespace cubekit::detail {

template <const MatmulConfig& Config>
class PlanView {
public:
    CUBEKIT_HOST_DEVICE constexpr explicit PlanView(const Plan& plan) : plan_(plan) {}

    CUBEKIT_HOST_DEVICE constexpr const Problem& GetProblem() const { return plan_.problem; }
    CUBEKIT_HOST_DEVICE constexpr const Schedule& GetSchedule() const { return plan_.schedule; }

    CUBEKIT_HOST_DEVICE constexpr Tiling GetTiling() const {
        constexpr MatmulConfig kConfig = Config;  // A local copy, since device code cannot address a host constant.
        return WithFixedSizes(plan_.tiling, kConfig);
    }

    CUBEKIT_HOST_DEVICE constexpr Switches GetSwitches() const {
        if constexpr (Config.isDynamic) {
            return plan_.switches;
        } else {
            constexpr Switches kFixed = SwitchesOf(Config);
            return kFixed;
        }
    }

private:
    Plan plan_;
};

}  // namespace cubekit::detail
