// The emulator's only mutable global state. It sits behind one C symbol, so that the halves of a program compiled
// once per core kind can keep all their other symbols to themselves and still share one machine. A program that loads
// kernels exports every symbol with this name in it, since an inlined call reaches the function's statics directly.
#pragma once

#include <memory>

#include "cubekit/emu/isa/capture.hpp"

namespace cubekit::detail::emu {

class Core;
class Machine;
struct KernelIdentity;

struct ThreadView {
    std::shared_ptr<Machine>* machine;  ///< The same for all threads. Empty until first used.
    Core* core;                         ///< The core that this thread is running, if any.
    KernelIdentity* query;
    int device = -1;  ///< The one that the thread has chosen, if any.
    CaptureMode captureMode = CaptureMode::Global;
};

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" inline __attribute__((visibility("default"))) ThreadView* cubekit_emu_thread() {
    // Never destroyed: static objects of the program may free device memory in their destructors.
    static auto* const machine = new std::shared_ptr<Machine>;
    thread_local ThreadView view{machine, nullptr, nullptr};
    return &view;
}

}  // namespace cubekit::detail::emu
