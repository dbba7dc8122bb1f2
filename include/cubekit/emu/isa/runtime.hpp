// What the host side of a program asks of the emulator: memory, streams and launches.
#pragma once

#include <cstdint>
#include <optional>

#include "cubekit/arch/chip.hpp"
#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/emu/isa/kernel_declaration.hpp"

namespace cubekit::detail::emu {

/// The values are ACL's error codes.
enum class Error : int32_t {
    None = 0,
    InvalidParameter = 100000,
    RepeatedInit = 100002,
    InvalidDevice = 107001,
    NoContext = 107002,
    StreamUnjoined = 107025,
    ModelCaptured = 107026,
    StreamCaptured = 107027,
    EventCaptured = 107028,
    StreamNotCaptured = 107029,
    CaptureForbids = 107030,
    CaptureImplicit = 107031,
    CaptureConflict = 107032,
    CaptureUnmatched = 107036,
    CaptureWrongThread = 107038,
    OutOfMemory = 207001,
    KernelFault = 507015,
    VectorFault = 507035,
    CaptureInvalidated = 507903,
};

struct KernelBody {
    void (*run)(const void* closure) = nullptr;
    const void* closure = nullptr;
};

/// Where the program's __BLOCK_LOCAL__ variables lie. Each core has its own values of them.
struct CoreVariables {
    uint8_t* begin = nullptr;
    uint8_t* end = nullptr;
};

enum class LaunchStyle : uint8_t {
    Direct,    ///< <<<>>> or LaunchKernel.
    Harness,   ///< ICPU_RUN_KF.
    Operator,  ///< Driven by a tiling function.
};

struct LaunchRequest {
    KernelType type = KernelType::AicOnly;
    bool isTypeGiven = false;
    const KernelIdentity* kernel = nullptr;  ///< If known, its declarations decide a type that is not given.
    const char* name = "the kernel";         ///< For messages, where there is no `kernel`.
    LaunchStyle style = LaunchStyle::Direct;
    /// The same line launches on a card, so its pointers must be in GM, and it is only queued even on the null stream.
    bool isPortable = false;
    bool isBatchMode = false;  ///< All of its blocks start together.
    uint64_t workspaceBytes = 0;
    const char* objection = nullptr;  ///< A reason to refuse that the caller has found.
    uint32_t blocks = 0;
    void* stream = nullptr;
    KernelBody body;
    uint32_t npuArch = 0;  ///< What the kernel was built for; 0 if it suits any chip.
    uint64_t tilingKey = 0;
    const uint64_t* arguments = nullptr;  ///< The addresses among them, and 0 for the others.
    uint32_t argumentCount = 0;
    uint8_t* workspace = nullptr;  ///< Null for a zeroed system workspace of the launch's own.
    CoreVariables variables;
};

/// Runs the kernel to its end. A failure is also kept for the stream's next synchronisation.
CUBEKIT_EMU_API Error Launch(const LaunchRequest& asked, Site site);

// A launch is reported if it comes after aclFinalize, or after the last hold on the device has been released.
CUBEKIT_EMU_API Error Initialise();
CUBEKIT_EMU_API void Finalise();
CUBEKIT_EMU_API void HoldDevice();
/// The last release waits for the device's streams.
CUBEKIT_EMU_API void ReleaseDevice(const char* call, int32_t device, bool releasesAll);

CUBEKIT_EMU_API int32_t DeviceCount();
CUBEKIT_EMU_API Error CheckDevice(const char* call, int32_t id);
CUBEKIT_EMU_API void ChooseDevice(int32_t id);
/// The calling thread's. If it has chosen none, this is 0 where there is one device, and -1 among several.
CUBEKIT_EMU_API int32_t CurrentDevice();
/// The most cube cores, then vector cores, that a stream should use; 0 for no limit.
CUBEKIT_EMU_API uint32_t* CoreLimits(void* stream);

CUBEKIT_EMU_API Error CreateStream(void** stream);
CUBEKIT_EMU_API Error DestroyStream(void* stream);
CUBEKIT_EMU_API Error CheckStream(const char* call, void* stream);
/// Returns and clears the stream's failure. Null is the default stream.
CUBEKIT_EMU_API Error SynchronizeStream(void* stream);
CUBEKIT_EMU_API Error SynchronizeDevice();

// For the checker: the host has learnt that work is complete, or a stream's later work waits for it.
CUBEKIT_EMU_API void WaitForStream(void* stream);
CUBEKIT_EMU_API void WaitForDevice(int32_t device);
CUBEKIT_EMU_API void WaitForEvent(void* event);
CUBEKIT_EMU_API void WaitForEventOn(void* stream, void* event);

/// What an event knows from when it was last recorded.
struct EventRecord {
    bool isRecorded = false;
    uint64_t microseconds = 0;    ///< On the host's clock.
    Error failure = Error::None;  ///< Of its stream.
};

CUBEKIT_EMU_API void* CreateEvent();
CUBEKIT_EMU_API Error DestroyEvent(void* event);
/// Records the event, or with false resets it.
CUBEKIT_EMU_API Error SetEvent(const char* call, void* event, void* stream, bool isRecorded);
CUBEKIT_EMU_API Error ReadEvent(const char* call, void* event, EventRecord& record);

CUBEKIT_EMU_API uint64_t GlobalBytesInUse();
/// The host may touch shared memory directly.
CUBEKIT_EMU_API Error AllocateGlobal(void** address, uint64_t bytes, bool isShared);
/// With `waits`, the free counts as coming after the tasks that use the allocation.
CUBEKIT_EMU_API Error FreeGlobal(void* address, bool waits = true);
CUBEKIT_EMU_API Error AllocateHost(void** address, uint64_t bytes);
CUBEKIT_EMU_API Error FreeHost(void* address);
/// Whether the address lies in a live allocation.
CUBEKIT_EMU_API bool IsGlobal(const void* address);
/// Succeeds if the bytes lie within one allocation. `call` names the caller in the message.
CUBEKIT_EMU_API Error CheckGlobalRange(const char* call, const void* address, uint64_t bytes);

/// A copy or a fill that the host asks for.
struct Transfer {
    /// Rows of the transfer's width, in GM or on the host.
    struct Side {
        const void* address = nullptr;
        uint64_t pitch = 0;
        std::optional<bool> isSaidToBeGlobal{};  ///< What the kind of the copy says, if it says anything.
    };

    const char* call;
    Site site;
    Side to;
    Side from;  ///< Its address is null in a fill.
    uint64_t width;
    uint64_t rows = 1;
    uint32_t word = 0;              ///< What a fill repeats.
    std::optional<void*> stream{};  ///< None if the host does it at once.
};

CUBEKIT_EMU_API Error RunTransfer(const Transfer& transfer);

/// For a tool that uses GM directly. An address outside GM is none of its business.
CUBEKIT_EMU_API void NoteHostWrite(const void* address, uint64_t bytes);
CUBEKIT_EMU_API void NoteHostRead(const void* address, uint64_t bytes, Site site);

/// Null, after a message, if the environment's settings are not valid.
CUBEKIT_EMU_API const Chip* CurrentChip();

/// Makes the default chip one of that architecture, and the exit status non-zero after an error. Returns true.
CUBEKIT_EMU_API bool ActAsDeviceProgram(uint32_t npuArch);

/// Makes it the default chip. Returns true.
CUBEKIT_EMU_API bool PreferChip(const Chip& chip);

/// Prints why a host call failed, and returns `error`.
CUBEKIT_EMU_API Error Refuse(Error error, const char* call, const char* reason);
/// The last such message on this thread, or null.
CUBEKIT_EMU_API const char* LastRefusal();
/// The last error of a call or a launch on this thread.
CUBEKIT_EMU_API Error& LastError();

}  // namespace cubekit::detail::emu
