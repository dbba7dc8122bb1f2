// Stream capture: work on a captured stream is not done, but kept as the tasks of a model, which may run many times.
#pragma once

#include <cstdint>

#include "cubekit/emu/isa/runtime.hpp"

namespace cubekit::detail::emu {

/// Which threads may not make an unsafe call, such as a synchronous copy, during a capture. The values are ACL's.
enum class CaptureMode : uint8_t { Global, ThreadLocal, Relaxed };
enum class CaptureStatus : uint8_t { None, Active, Invalidated };

/// A closure on the heap. `run` is given the stream on which the model is executed.
struct TaskBody {
    Error (*run)(const void* closure, void* stream);
    void (*destroy)(const void* closure);
    const void* closure;
};

template <class Work>
TaskBody CopyAsTask(const Work& work) {
    return {[](const void* closure, void* stream) { return (*static_cast<const Work*>(closure))(stream); },
            [](const void* closure) { delete static_cast<const Work*>(closure); }, new Work(work)};
}

CUBEKIT_EMU_API Error BeginCapture(const char* call, void* stream, CaptureMode mode);
/// Ends the capture even if it has failed, and then leaves no model.
CUBEKIT_EMU_API Error EndCapture(const char* call, void* stream, void*& model);
CUBEKIT_EMU_API CaptureStatus StatusOfCapture(void* stream, void*& model);
CUBEKIT_EMU_API bool IsCaptured(void* stream);
/// Sets the calling thread's mode, and returns the one before.
CUBEKIT_EMU_API CaptureMode ExchangeCaptureMode(CaptureMode mode);

/// Takes the body over.
CUBEKIT_EMU_API Error CaptureTask(const char* name, void* stream, TaskBody body, Site site);
/// For a captured stream: records the event, or with false resets it.
CUBEKIT_EMU_API Error CaptureEvent(const char* call, void* event, void* stream, bool isRecorded);
/// If the event was recorded in a capture, the stream becomes part of that capture.
CUBEKIT_EMU_API Error CaptureWait(const char* call, void* event, void* stream);

/// Fails, and so do the captures, if they forbid this thread an unsafe call.
CUBEKIT_EMU_API Error CheckUnsafeCall(const char* call);
/// A captured copy is unsafe if one side is neither GM nor from aclrtMallocHost.
CUBEKIT_EMU_API Error CheckCapturedCopy(const char* call, void* stream, const void* dst, const void* src);
// Captured work has not begun, so nobody may wait for it or ask about it.
CUBEKIT_EMU_API Error CheckStreamIsLive(const char* call, void* stream);
CUBEKIT_EMU_API Error CheckEventIsLive(const char* call, void* event);
CUBEKIT_EMU_API Error CheckDeviceIsLive(const char* call);

/// Stops at a task that fails. A kernel's failure is not returned, but kept for the stream's synchronisation.
CUBEKIT_EMU_API Error ExecuteModel(const char* call, void* model, void* stream);
CUBEKIT_EMU_API Error DestroyModel(const char* call, void* model);
/// Writes the tasks in Chrome's trace format, with a row for each stream.
CUBEKIT_EMU_API Error SaveModel(const char* call, void* model, const char* path, bool showsSource);

}  // namespace cubekit::detail::emu
