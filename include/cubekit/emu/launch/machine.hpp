// The emulated device: its settings, memory and streams.
#pragma once

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/emu/check/stream_order.hpp"
#include "cubekit/emu/control/observation.hpp"
#include "cubekit/emu/isa/runtime.hpp"
#include "cubekit/emu/launch/model.hpp"
#include "cubekit/emu/launch/process.hpp"
#include "cubekit/emu/launch/scheduler.hpp"
#include "cubekit/emu/memory/global_memory.hpp"
#include "cubekit/emu/timing/profile_files.hpp"
#include "cubekit/emu/timing/profiling.hpp"

namespace cubekit::detail::emu {

class Machine {
public:
    struct Event {
        EventRecord record;
        StreamOrder::Progress progress;
    };

    /// What another thread needs in order to interrupt a launch.
    struct Running {
        std::mutex mutex;  ///< Guards the rest, since the launch holds the machine's.
        LaunchState* launch = nullptr;
        Segment code;  ///< The kernel's.
        std::optional<struct sigaction> outerAction;
    };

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

    /// Hands findings to the test or tool that collects them, or else to standard error and to CUBEKIT_FINDINGS.
    void Deliver(FindingLog& log) {
        if (const Settings& settings = GetSettings(); settings.checks && settings.strict) {
            log.MakeWarningsErrors();
        }
        hasFailed = hasFailed || (overrides == nullptr && log.HasError());
        const size_t known = json_.size();
        for (Finding& finding : log.Sorted()) {
            if (overrides != nullptr) {
                overrides->findings.push_back(std::move(finding));
            } else if (printed_.insert(ToString(finding)).second) {
                fmt::print(stderr, "{}\n", ToString(finding));
                json_ += (json_.empty() ? "" : ",\n") + ToJson(finding);
            }
        }
        if (overrides == nullptr && (!std::exchange(hasSaved_, true) || json_.size() != known)) {
            Save(std::getenv("CUBEKIT_FINDINGS"));
        }
    }

    void Reopen() {
        isFinalised = false;
        closedBy = nullptr;
    }

    /// The start of the block from aclrtMallocHost that holds the address, or 0.
    uint64_t PinnedBlockAt(uint64_t address) const {
        const auto after = hostBlocks.upper_bound(address);
        const bool isInside =
            after != hostBlocks.begin() && address - std::prev(after)->first < std::prev(after)->second;
        return isInside ? std::prev(after)->first : 0;
    }

    std::mutex mutex;  ///< Guards all else. A launch holds it, so launches from several threads take turns.
    Settings defaults;
    Overrides* overrides = nullptr;
    const Watcher* watcher = nullptr;
    Running running;
    GlobalMemory memory;
    std::map<uint64_t, uint64_t> hostBlocks;  ///< From aclrtMallocHost: the bytes at each address.
    StoragePool storage;
    std::vector<Declaration> declarations;
    std::map<void*, Error> streams{{nullptr, Error::None}};
    std::map<void*, uint32_t[2]> coreLimits;
    uint64_t streamsCreated = 0;
    StreamOrder order;
    std::map<void*, Event> events;
    uint64_t eventsCreated = 0;
    std::map<void*, std::shared_ptr<CapturedModel>> models;
    uint64_t modelsCreated = 0;
    ProfileFiles profiles;
    LaunchTimer timer;  ///< For those files.
    bool isInitialised = false;
    bool isFinalised = false;
    uint32_t deviceHolds = 0;        ///< Calls of aclrtSetDevice and contexts that have not been undone.
    const char* closedBy = nullptr;  ///< The call that has released the device, if none has taken it since.
    bool hasFailed = false;

private:
    void Save(const char* path) {
        if (path != nullptr && *path != '\0' && !(std::ofstream(path) << '[' << json_ << "]\n" << std::flush)) {
            fmt::print(stderr, "cubekit: error: CUBEKIT_FINDINGS: cannot write '{}'\n", path);
            hasFailed = true;
        }
    }

    std::optional<Settings> environment_;
    std::set<std::string> printed_;  ///< A launch in a loop speaks once.
    std::string json_;
    bool hasSaved_ = false;
};

}  // namespace cubekit::detail::emu
