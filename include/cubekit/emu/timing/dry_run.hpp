// Records launches without computing their values.
#pragma once

#include <vector>

#include "cubekit/emu/control/observation.hpp"
#include "cubekit/emu/timing/profiling.hpp"

namespace cubekit::detail::emu {

/// While it lives, launches copy and compute nothing. So it suits only kernels whose instructions do not depend on
/// data.
class DryRun {
public:
    explicit DryRun(const Settings& settings) {
        overrides_.settings = settings;
        overrides_.settings.checks = false;
        overrides_.dryRuns = &recordings;
        outer_ = SwapOverrides(&overrides_);
    }

    DryRun(const DryRun&) = delete;
    DryRun& operator=(const DryRun&) = delete;
    ~DryRun() { SwapOverrides(outer_); }

    std::vector<Recording> recordings;

private:
    Overrides overrides_;
    Overrides* outer_;
};

}  // namespace cubekit::detail::emu
