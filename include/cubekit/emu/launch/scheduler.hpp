// Runs the cores of one launch on the host's threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/launch/core.hpp"
#include "cubekit/emu/launch/crash_guard.hpp"

namespace cubekit::detail::emu {

using StoragePool = std::vector<std::unique_ptr<CoreStorage>>;

/// A worker runs a core until it ends or sleeps, and takes on the next group when none of its own can run. A group
/// stays with its worker. When every worker has looked and found nothing, the launch is deadlocked.
class Scheduler {
public:
    Scheduler(LaunchState& launch, StoragePool& pool) : launch_(launch), pool_(pool) {}

    void Run() {
        const uint32_t concurrent = std::min(launch_.topology.Groups(), launch_.topology.Places());
        std::vector<std::thread> helpers;
        {
            const std::lock_guard<std::mutex> lock(launch_.mutex);
            workers_.resize(std::min(ThreadCount(launch_.settings), concurrent));
            try {
                while (helpers.size() + 1 < workers_.size()) {
                    helpers.emplace_back([this, index = helpers.size() + 1] { Work(index); });
                }
            } catch (const std::system_error&) {
                workers_.resize(helpers.size() + 1);  // Fewer threads give the same result.
            }
            // Without this cap, one worker could take every group of a kernel that opens with a barrier.
            share_ = CeilDiv(concurrent, static_cast<uint32_t>(workers_.size()));
        }
        Work(0);
        for (std::thread& helper : helpers) {
            helper.join();
        }
    }

private:
    using Group = std::vector<std::unique_ptr<Core>>;
    using Worker = std::list<Group>;

    void Work(size_t index) {
        const SignalStack signalStack;
        std::unique_lock<std::mutex> lock(launch_.mutex);
        Worker& worker = workers_[index];
        while (!IsOver()) {
            if (const auto [group, core] = FindRunnable(worker); core != nullptr) {
                std::vector<pthread_t>& busy = launch_.busyWorkers;
                busy.push_back(pthread_self());
                lock.unlock();
                core->Resume();
                lock.lock();
                busy.erase(std::find(busy.begin(), busy.end(), pthread_self()));
                core->Settle();
                Requeue(worker, group);
                launch_.Signal();
            } else if (CanAdmit(worker)) {
                Admit(worker);
            } else if (++launch_.idleWorkers == workers_.size()) {
                ResolveStall();
                launch_.Signal();
            } else {
                const uint64_t generation = launch_.generation;
                launch_.changed.wait(lock, [&] { return launch_.generation != generation; });
            }
        }
    }

    bool IsOver() const {
        return isAbandoned_ || launch_.isInterrupted || (live_ == 0 && admitted_ == launch_.topology.Groups());
    }

    bool CanAdmit(const Worker& worker) const {
        return admitted_ < launch_.topology.Groups() && live_ < launch_.topology.Places() && worker.size() < share_;
    }

    static std::pair<Worker::iterator, Core*> FindRunnable(Worker& worker) {
        for (auto group = worker.begin(); group != worker.end(); ++group) {
            for (const std::unique_ptr<Core>& core : *group) {
                if (core->CanRun()) {
                    return {group, core.get()};
                }
            }
            for (const std::unique_ptr<Core>& core : *group) {
                if (core->GetStatus() == Core::Status::GivingWay) {
                    return {group, core.get()};
                }
            }
        }
        return {worker.end(), nullptr};
    }

    void Admit(Worker& worker) {
        try {
            Group group;
            for (const CoreIdentity& identity : launch_.topology.CoresOf(admitted_)) {
                if (pool_.empty()) {
                    pool_.push_back(std::make_unique<CoreStorage>());
                }
                group.push_back(std::make_unique<Core>(launch_, identity, std::move(pool_.back())));
                pool_.pop_back();
            }
            for (const std::unique_ptr<Core>& core : group) {
                for (const std::unique_ptr<Core>& other : group) {
                    core->Connect(*other);
                }
            }
            worker.push_back(std::move(group));
            ++admitted_;
            ++live_;
        } catch (const std::bad_alloc&) {
            launch_.findings.Add(Severity::Error, FindingKind::Launch, launch_.site, nullptr,
                                 "the host has no memory left for the emulated cores");
            pool_.clear();
            isAbandoned_ = true;
            launch_.Signal();
        }
    }

    /// Ends a finished group, and keeps any other at the front, where its data is warm in the host's caches.
    void Requeue(Worker& worker, Worker::iterator group) {
        const auto isFinished = [](const auto& core) { return core->GetStatus() == Core::Status::Finished; };
        if (!std::all_of(group->begin(), group->end(), isFinished)) {
            worker.splice(worker.begin(), worker, group);
            return;
        }
        for (const std::unique_ptr<Core>& core : *group) {
            pool_.push_back(core->TakeStorage());
        }
        worker.erase(group);
        --live_;
    }

    template <class Visit>
    void ForEachSleeper(Visit&& visit) {
        for (Worker& worker : workers_) {
            for (Group& group : worker) {
                for (const std::unique_ptr<Core>& core : group) {
                    if (core->GetStatus() != Core::Status::Finished) {
                        visit(*core);
                    }
                }
            }
        }
    }

    void ResolveStall() {
        // Cores that wait for one that has faulted have nothing to add.
        if (launch_.hasFaultedCore) {
            isAbandoned_ = true;
            return;
        }
        bool hasRetried = false;
        ForEachSleeper([&](Core& core) { hasRetried = core.StopLingering() || hasRetried; });
        if (!hasRetried) {
            ForEachSleeper([&](Core& core) { hasRetried = core.RetryPolling() || hasRetried; });
        }
        if (hasRetried) {
            return;
        }
        const Topology& topology = launch_.topology;
        const std::string hint = admitted_ == topology.Groups()
                                     ? ""
                                     : "; the launch has " + std::to_string(topology.Groups()) + " blocks, but " +
                                           launch_.settings.chip->name + " runs only " +
                                           std::to_string(topology.Places()) + " at once";
        ForEachSleeper([&](Core& core) { core.ReportEndlessSleep(hint); });
        isAbandoned_ = true;
    }

    LaunchState& launch_;
    StoragePool& pool_;
    std::vector<Worker> workers_;
    uint32_t share_ = 0;
    uint32_t admitted_ = 0;
    uint32_t live_ = 0;
    bool isAbandoned_ = false;
};

}  // namespace cubekit::detail::emu
