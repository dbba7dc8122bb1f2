// For host tests and tools: the emulator's settings, and its findings as values.
#pragma once

#include <utility>
#include <vector>

#include "cubekit/emu/control/observation.hpp"
#include "cubekit/emu/emulator.hpp"

namespace cubekit::testing {

/// The defaults, with CUBEKIT_SOC and the other variables applied. Throws std::invalid_argument on a bad value.
inline Settings EnvironmentSettings() { return detail::emu::SettingsFromEnvironment({}); }

/// The name of the kernels that `isa` selects; null if this processor cannot run them.
inline const char* NameOf(HostIsa isa) { return detail::emu::NameOfHostKernels(isa); }

/// While it lives, the process's launches use its settings, and their findings come to it and not to standard error.
class Emulation {
public:
    explicit Emulation(const Settings& settings = {}, InstructionObserver observer = nullptr)
        : overrides_{settings, {}, std::move(observer), nullptr}, outer_(detail::emu::SwapOverrides(&overrides_)) {}

    Emulation(const Emulation&) = delete;
    Emulation& operator=(const Emulation&) = delete;
    ~Emulation() { detail::emu::SwapOverrides(outer_); }  // NOLINT(bugprone-exception-escape): it was valid before.

    /// Of all launches so far; those of one launch are in source order.
    const std::vector<Finding>& Findings() const { return overrides_.findings; }
    std::vector<Finding> TakeFindings() { return std::exchange(overrides_.findings, {}); }

    /// The cores of the last launch that reached the kernel's end: cube cores first, and each kind by its index.
    const std::vector<CoreEnd>& CoreEnds() const { return overrides_.coreEnds; }

    /// Later launches skip the events, barriers and cross-core flags that `drops` picks, to show which are needed.
    void DropSync(InstructionFilter drops) { overrides_.dropsSync = std::move(drops); }

protected:
    detail::emu::Overrides& GetOverrides() { return overrides_; }
    const detail::emu::Overrides& GetOverrides() const { return overrides_; }

private:
    detail::emu::Overrides overrides_;
    detail::emu::Overrides* outer_;
};

}  // namespace cubekit::testing
