// Lets another thread end the running launch, as after Ctrl-C.
#pragma once

#include <pthread.h>

#include <csignal>
#include <cstdint>
#include <mutex>

#include "cubekit/emu/launch/machine.hpp"
#include "cubekit/emu/memory/program_image.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

/// Few programs use it, and by default it is ignored.
inline constexpr int kInterruptSignal = SIGURG;

/// While it lives, InterruptLaunch reaches the launch.
class InterruptibleLaunch {
public:
    InterruptibleLaunch(Machine& machine, LaunchState& launch) : running_(machine.running), launch_(launch) {
        const std::lock_guard<std::mutex> lock(running_.mutex);
        running_.launch = &launch;
    }

    InterruptibleLaunch(const InterruptibleLaunch&) = delete;
    InterruptibleLaunch& operator=(const InterruptibleLaunch&) = delete;

    ~InterruptibleLaunch() {
        const std::lock_guard<std::mutex> lock(running_.mutex);
        running_.launch = nullptr;
        if (running_.outerAction) {
            sigaction(kInterruptSignal, &*running_.outerAction, nullptr);
            running_.outerAction.reset();
        }
        if (launch_.isInterrupted) {
            launch_.findings.Add(Severity::Error, FindingKind::Launch, launch_.site, nullptr,
                                 "the launch was interrupted");
        }
    }

private:
    Machine::Running& running_;
    LaunchState& launch_;
};

/// Stops a core that is in the kernel's own code. Anywhere else it may hold a lock, such as malloc's.
inline void StopCoreFromSignal(int /*signal*/, siginfo_t* /*info*/, void* context) {
    const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    const auto next = static_cast<uint64_t>(registers.gregs[REG_RIP]);
#else
    const uint64_t next = registers.pc;
#endif
    Core* core = cubekit_emu_thread()->core;
    const Segment& code = Machine::Get().running.code;
    if (core != nullptr && !core->isTakingEffect && next - code.begin < code.bytes &&
        core->GetFiber().DepthOf(reinterpret_cast<uint64_t>(__builtin_frame_address(0))) < Fiber::kStackBytes) {
        core->Stop();
    }
}

CUBEKIT_EMU_API void InterruptLaunch(bool byForce) {
    Machine::Running& running = Machine::Get().running;
    const std::lock_guard<std::mutex> lock(running.mutex);
    if (running.launch == nullptr) {
        return;
    }
    LaunchState& launch = *running.launch;
    if (byForce && !running.outerAction) {
        running.code = SegmentAt(reinterpret_cast<uint64_t>(launch.request.body.run));
        struct sigaction action {};
        action.sa_sigaction = &StopCoreFromSignal;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        sigaction(kInterruptSignal, &action, &running.outerAction.emplace());
    }
    const std::lock_guard<std::mutex> launchLock(launch.mutex);
    launch.hasFaultedCore = true;
    launch.isInterrupted = true;
    launch.Signal();
    if (byForce) {
        for (const pthread_t worker : launch.busyWorkers) {
            pthread_kill(worker, kInterruptSignal);
        }
    }
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
