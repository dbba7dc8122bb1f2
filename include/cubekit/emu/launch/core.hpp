// One emulated core: a datapath with its pipes and its checker, running the kernel on a fiber.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cubekit/emu/check/core_checker.hpp"
#include "cubekit/emu/check/stack_labels.hpp"
#include "cubekit/emu/instructions/datapath.hpp"
#include "cubekit/emu/instructions/pipes.hpp"
#include "cubekit/emu/launch/fiber.hpp"
#include "cubekit/emu/launch/launch_state.hpp"
#include "cubekit/emu/launch/process.hpp"
#include "cubekit/emu/memory/poll_watch.hpp"

namespace cubekit::detail::emu {

inline constexpr uint64_t kChipStackBytes = 32 << 10;

/// The parts of a core that are costly to make, and so pass from core to core and from launch to launch.
struct CoreStorage : Datapath::Storage {
    Fiber fiber;
};

/// How the rest of a core meets its vector functions, whose code only a program for the 950 has.
class FunctionHook {
public:
    FunctionHook() = default;
    FunctionHook(const FunctionHook&) = delete;
    FunctionHook& operator=(const FunctionHook&) = delete;
    virtual ~FunctionHook() = default;

    /// An instruction is issued while a function is open. True if it is a scalar access that belongs to the function.
    virtual bool Takes(const Description& instruction) = 0;
    virtual void End() = 0;
};

class Core : public Datapath {
public:
    enum class Status : uint8_t { Runnable, AwaitingFlag, Polling, GivingWay, Finished };

    Core(LaunchState& launch, const CoreIdentity& identity, std::unique_ptr<CoreStorage> storage)
        : Datapath(identity, *storage, launch.settings, launch.kernels, launch.atomicsMutex),
          labels(storage->fiber.Top(), Fiber::kStackBytes),
          launch_(launch),
          storage_(std::move(storage)),
          variables_(launch.request.variables.begin, launch.request.variables.end) {
        if (const KernelIdentity* kernel = launch.request.kernel; kernel != nullptr && kernel->file != nullptr) {
            state.architecture.capacity.ub += kernel->file->extraUbBytes;
            Memory().Reset(identity.kind, state.architecture.capacity);
        }
        state.tilingKey = launch.request.tilingKey;
        state.hasHardwareSync =
            launch.request.type != KernelType::AivOnly && launch.request.type != KernelType::AicOnly;
        state.hasGroupCube = launch.topology.HasCube();
        state.groupVectorCores = launch.topology.VectorsPerGroup();
        state.systemWorkspace = launch.request.workspace;
        state.isWorkspaceGiven = launch.isWorkspaceGiven;
        if (launch.checker) {
            checker = std::make_unique<CoreChecker>(*launch.checker, *this, [this](Site site) {
                polls.Reset();
                AwaitPolledChange(site);
            });
        }
        storage_->fiber.Start(&Main);
    }

    // For Issue.

    LaunchState& Launch() const { return launch_; }

    /// A line that the kernel is running now, with the user's call that led there. In a kernel of the library, that is
    /// the launch.
    Location Locate(Site site) const {
        return {site, state.caller.line != 0 ? state.caller : launch_.site, state.operand};
    }

    Fiber& GetFiber() const { return storage_->fiber; }

    void ReportStack(Severity severity) const {
        Report(severity, FindingKind::Capacity, launch_.site,
               fmt::format("{} uses about {} KB of stack, and the chip has {} KB; put large arrays in UB",
                           launch_.KernelName(), GetFiber().DeepestFrame() >> 10, kChipStackBytes >> 10));
    }

    void Report(Severity severity, FindingKind kind, const Location& site, std::string message) const {
        if (severity == Severity::Error) {
            launch_.hasFaultedCore = true;
        }
        launch_.findings.Add(severity, kind, site, &state.identity, std::move(message));
    }

    [[noreturn]] void Stop() {
        if (hasDividedByZero) {
            Report(Severity::Warning, FindingKind::Parameter, launch_.site,
                   "this kernel divides an integer by zero, and goes on with junk; gdb stops at the line");
        }
        next_ = Status::Finished;
        storage_->fiber.Exit();
    }

    /// Reports each pipe that waits for something that can no longer come, and stops.
    [[noreturn]] void StopDeadlocked() {
        for (uint8_t pipe = 0; pipe < kPipeCount; ++pipe) {
            const auto& queue = pipes.QueueOf(static_cast<Pipe>(pipe));
            if (!queue.empty() && !pipes.IsHeldUpByAnother(queue.front())) {
                const Description& head = queue.front().description;
                Report(Severity::Error, FindingKind::Deadlock, head.site, DescribeStall(head));
            }
        }
        Stop();
    }

    /// Call before a wait for a cross-core flag is issued. One on the scalar pipe holds the core. One on another pipe
    /// would queue, with all that follows it there. That is slow on the host, so the core lingers for as long as other
    /// cores can go on, and the wait queues only if its flag has still not come.
    void AwaitFlag(const Description& wait) {
        const bool holdsCore = wait.pipe == Pipe::S;
        nextWait_ = &wait;
        for (TakeFlags(); !pipes.CanStart(wait); TakeFlags()) {
            isLingering_ = !holdsCore;
            Sleep(Status::AwaitingFlag, wait.site);
            if (!holdsCore && !std::exchange(isLingering_, false)) {
                break;
            }
        }
        nextWait_ = nullptr;
    }

    /// The wait takes effect.
    void ConsumeFlag(uint32_t counter) {
        const std::lock_guard<std::mutex> lock(launch_.mutex);
        launch_.flags.Take(state.identity, counter);
        ++flagsConsumed_[counter];
    }

    /// Holds the scalar unit until `isDone`, while cross-core flags free the other pipes. False if none can.
    template <class Test>
    bool RunQueuesUntil(const Test& isDone, Site site) {
        while (!isDone()) {
            if (pipes.FlagWaits().empty()) {
                return false;
            }
            if (!TakeFlags()) {
                Sleep(Status::AwaitingFlag, site);
            }
        }
        return true;
    }

    void AwaitAllQueues(Site site) {
        if (!RunQueuesUntil([this] { return pipes.IsIdle(); }, site)) {
            StopDeadlocked();
        }
    }

    /// For work that the emulator cannot queue, since it needs the data in order to describe it.
    void AwaitQueue(Pipe pipe, Site site, const char* work = "a vector function") {
        unqueuedWork_ = work;
        if (!RunQueuesUntil([&] { return pipes.QueueOf(pipe).empty(); }, site)) {
            Fail(FindingKind::Unsupported, site, "cubekit cannot run {} behind a WaitFlag whose SetFlag comes later",
                 {work});
        }
        unqueuedWork_ = nullptr;
    }

    void AwaitPolledChange(Site site) {
        Sleep(Status::Polling, site);
        TakeFlags();
    }

    /// Call after each instruction. Once a cube core has announced a tile in UB, its vector cores run first. Some
    /// kernels count on their being done before the next tile arrives. That is still a race, but it gets the chip's
    /// result.
    void GiveWayAfter(const Description& instruction, Site site) {
        if (instruction.pipe != Pipe::Fix) {
            return;
        }
        for (const Access& access : instruction.accesses) {
            hasFilledUb_ = hasFilledUb_ || access.operand.space == Space::Ub;
        }
        if (instruction.sync.kind == Sync::Kind::SetFlag && std::exchange(hasFilledUb_, false)) {
            Sleep(Status::GivingWay, site);
            TakeFlags();
        }
    }

    // For the scheduler. All but Resume need the launch's mutex.

    Status GetStatus() const { return status_; }

    bool CanRun() const {
        return status_ == Status::Runnable ||
               (status_ != Status::Finished &&
                std::any_of(awaited_.begin(), awaited_.end(),
                            [this](const Description* wait) { return HasFlag(*wait); })) ||
               (status_ == Status::Polling && polls.HasChanged());
    }

    /// Makes another core of the group known, if the chip has paths to it.
    void Connect(Core& other) {
        if (state.instructions->groupPaths) {
            Datapath::Connect(other);
            if (checker != nullptr) {
                checker->Connect(*other.checker);
            }
        }
    }

    /// Lets a core go on that has only lingered at a wait; false if it has not.
    bool StopLingering() {
        if (!std::exchange(isLingering_, false)) {
            return false;
        }
        status_ = Status::Runnable;
        return true;
    }

    /// Runs the kernel until it sleeps or ends; Settle then publishes which.
    void Resume() {
        cubekit_emu_thread()->core = this;
        std::swap_ranges(variables_.begin(), variables_.end(), launch_.request.variables.begin);
        storage_->fiber.Resume();
        std::swap_ranges(variables_.begin(), variables_.end(), launch_.request.variables.begin);
        cubekit_emu_thread()->core = nullptr;
    }

    void Settle() { status_ = next_; }

    /// Gives a polling core the benefit of the doubt; false if it has had it.
    bool RetryPolling() {
        if (status_ != Status::Polling || !polls.ExtendPatience()) {
            return false;
        }
        status_ = Status::Runnable;
        return true;
    }

    void ReportEndlessSleep(const std::string& hint) const {
        if (status_ == Status::Polling) {
            Report(Severity::Error, FindingKind::Deadlock, sleepSite_,
                   "deadlock: this loop polls " +
                       std::string(MemoryOf({Space::SsBuffer}).IsExposed(Space::SsBuffer) ? "" : "global ") +
                       "memory that no running core will change" + hint);
        }
        for (const Description* wait : awaited_) {
            Report(Severity::Error, FindingKind::Deadlock, wait->site, DescribeEndlessWait(wait->sync.id) + hint);
        }
    }

    std::unique_ptr<CoreStorage> TakeStorage() { return std::move(storage_); }

    /// The state of a mutex in the order of the program.
    struct MutexUse {
        Location lock;  ///< Its line is 0 while it is unlocked.
        Pipe pipe = Pipe::S;
        uint32_t unlocks = 0;
    };

    MutexUse mutexes[kMutexIds];
    Pipes pipes;
    PollWatch polls;
    Description description;                       ///< Of the instruction being issued.
    std::pair<std::string, uint64_t> lastPrinted;  ///< With the count of instructions then.
    bool isAfterBarrier = false;                   ///< The last instruction was a barrier on all pipes.
    volatile bool isTakingEffect = false;          ///< It may hold locks, so it cannot be stopped where it stands.
    volatile bool hasDividedByZero = false;
    std::unique_ptr<CoreChecker> checker;                      ///< Null with the checks off.
    std::map<std::pair<Space, const void*>, uint64_t> arrays;  ///< The addresses that PlaceArray has given.

    std::unique_ptr<FunctionHook> function;  ///< Null until the first vector function.
    bool isInFunction = false;

    // For a kernel that was built with --instrument.
    StackLabels labels;
    std::vector<Segment> segments;        ///< The parts of the program that the kernel has used.
    const Point* point = nullptr;         ///< The latest in the user's source.
    alignas(16) uint8_t loaded[16] = {};  ///< Stands in for GM or UB, once the emulator has done the access.

private:
    static void Main() {
        Core& core = *cubekit_emu_thread()->core;
        core.storage_->fiber.Begin();
        core.RunKernel();
        if (core.isInFunction) {
            core.function->End();
        }
        core.AwaitAllQueues(core.launch_.site);
        if (core.checker != nullptr) {
            core.checker->Finish(core.launch_.site);
            core.CheckStack();
            core.CheckMutexes();
        }
        core.NoteEnd();
        core.Stop();
    }

    /// The host's frames are larger than the chip's. Its tensors take more room, and unoptimised code keeps room for
    /// the objects of branches that never run. So only the pages that were used count, and those with an allowance.
    void CheckStack() const {
        constexpr uint64_t kLimit = kChipStackBytes + (16 << 10);
        if (GetFiber().DeepestFrame() > kLimit && !HasSanitizer() && GetFiber().UsedBytes() > kLimit) {
            ReportStack(Severity::Warning);
        }
    }

    void CheckMutexes() const {
        for (uint32_t id = 0; id < kMutexIds; ++id) {
            if (mutexes[id].lock.line != 0) {
                Report(Severity::Error, FindingKind::Unpaired, mutexes[id].lock,
                       fmt::format("mutex {} is still locked when the kernel ends; add a Mutex::Unlock", id));
            }
        }
    }

    void NoteEnd() {
        const std::lock_guard<std::mutex> lock(launch_.mutex);
        testing::CoreEnd& end = launch_.coreEnds.emplace_back();
        end.isOnVectorCore = state.identity.kind == CoreKind::Vector;
        end.core = state.identity.Index();
        end.usesHf32 = state.usesHf32;
        end.isMmadRowMajor = state.isMmadRowMajor;
        end.usesAtomics = state.atomic.op != AtomicOp::None;
        end.endsWithBarrier = isAfterBarrier;
    }

    void RunKernel() {
        const KernelBody& body = launch_.request.body;
        try {
            body.run(body.closure);
        } catch (const std::exception& error) {
            Report(Severity::Error, FindingKind::Assertion, launch_.site,
                   std::string("the kernel threw an exception: ") + error.what());
        } catch (...) {
            Report(Severity::Error, FindingKind::Assertion, launch_.site, "the kernel threw an exception");
        }
    }

    bool HasFlag(const Description& wait) const { return launch_.flags.Has(state.identity, wait.sync.id); }

    /// The waits that would end if their flags came.
    std::vector<const Description*> OpenWaits() const {
        std::vector<const Description*> waits = pipes.FlagWaits();
        if (nextWait_ != nullptr && pipes.QueueOf(nextWait_->pipe).empty()) {
            waits.push_back(nextWait_);
        }
        return waits;
    }

    /// Tells the pipes of the flags that have come, and runs what that frees. False if none has. Only a core that
    /// waits looks for flags, so the order of its instructions does not depend on how fast other threads are.
    bool TakeFlags() {
        for (bool hasTaken = false;; hasTaken = true) {
            bool freesQueue = false;
            std::unique_lock<std::mutex> lock(launch_.mutex);
            for (const Description* wait : OpenWaits()) {
                if (HasFlag(*wait)) {
                    pipes.NoteFlag(wait->sync.id);
                    freesQueue = freesQueue || wait != nextWait_;
                }
            }
            lock.unlock();
            if (!freesQueue) {
                return hasTaken;
            }
            pipes.Drain();
        }
    }

    std::string DescribeEndlessWait(uint32_t counter) const {
        std::string text = fmt::format(
            "deadlock: the wait for cross-core flag {} never ends: it was received {} times, and no running core will "
            "complete it again",
            NameOfFlag(counter), flagsConsumed_[counter]);
        for (uint32_t other = counter % kFlagIds; other < kFlagCounters; other += kFlagIds) {
            if (launch_.flags.Has(state.identity, other)) {
                text +=
                    fmt::format("; this core has received flag {}, so check the mode and the id", NameOfFlag(other));
            }
        }
        if (unqueuedWork_ != nullptr) {
            text += fmt::format("; cubekit stops the core at {} until its pipe is free, though the chip would go on",
                                unqueuedWork_);
        }
        return text;
    }

    void Sleep(Status status, Site site) {
        next_ = status;
        sleepSite_ = Locate(site);
        awaited_ = OpenWaits();
        storage_->fiber.Suspend();
    }

    std::string DescribeStall(const Description& head) const {
        if (head.sync.kind != Sync::Kind::WaitEvent) {
            return std::string("deadlock: ") + head.name + " waits for unit flags in L0C that no " +
                   (head.pipe == Pipe::M ? "Fixpipe with unitFlag 3 clears" : "Mmad with unitFlag 3 sets");
        }
        const Pipes::EventCounts& counts = pipes.CountsOf(head.sync);
        return "deadlock: WaitFlag" + NameOfEvent(head.sync) + " never ends: this is wait " +
               std::to_string(counts.waits + 1) + ", after " + std::to_string(counts.sets) + " sets";
    }

    LaunchState& launch_;
    std::unique_ptr<CoreStorage> storage_;
    std::vector<uint8_t> variables_;  ///< Its __BLOCK_LOCAL__ ones; while it runs, their initial values.
    Status status_ = Status::Runnable;
    Status next_ = Status::Runnable;
    Location sleepSite_;
    const Description* nextWait_ = nullptr;    ///< The wait for a flag that is being issued.
    std::vector<const Description*> awaited_;  ///< The open waits, while the core sleeps.
    const char* unqueuedWork_ = nullptr;
    bool hasFilledUb_ = false;
    bool isLingering_ = false;
    uint64_t flagsConsumed_[kFlagCounters] = {};
};

}  // namespace cubekit::detail::emu
