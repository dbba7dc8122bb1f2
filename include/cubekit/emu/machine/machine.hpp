// The emulated device: its settings, memory and streams.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "cubekit/emu/isa/runtime.hpp"
#include "cubekit/emu/machine/global_memory.hpp"
#include "cubekit/emu/machine/process.hpp"
#include "cubekit/emu/machine/scheduler.hpp"
#include "cubekit/emu/observation.hpp"

namespace cubekit::detail::emu {

class Machine {
public:
    static Machine& Get() {
        std::shared_ptr<Machine>& slot = *cubekit_emu_thread()->machine;
        static std::once_flag once;
        std::call_once(once, [&] {
            if (slot == nullptr) {
                slot = std::make_shared<Machine>();
            }
        });
        return *slot;
    }

    /// Throws std::invalid_argument if the environment is needed and not valid.
    const Settings& GetSettings() {
        if (overrides != nullptr) {
            return overrides->settings;
        }
        if (!environment_) {
            environment_ = SettingsFromEnvironment(defaults);
        }
        return *environment_;
    }

    std::mutex mutex;  ///< Guards all else. A launch holds it, so launches from several threads take turns.
    Settings defaults;
    Overrides* overrides = nullptr;
    GlobalMemory memory;
    StoragePool storage;
    std::vector<Declaration> declarations;
    std::map<void*, Error> streams{{nullptr, Error::None}};
    uint64_t streamsCreated = 0;
    bool hasFailed = false;

private:
    std::optional<Settings> environment_;
};

}  // namespace cubekit::detail::emu
