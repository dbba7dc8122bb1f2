// What a kernel's source says about its type.
#pragma once

#include <cstdint>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

inline constexpr uint8_t kUsesCube = 1;
inline constexpr uint8_t kUsesVector = 2;

struct KernelHalf;

/// What the flags say of the device compiler's automatic sync. The values are those of CUBEKIT_AUTO_SYNC.
enum class AutoSync : uint8_t {
    Off = 0,
    On = 1,
    OffByDefault = 2,  ///< No flag says so in words, so a race that it would have mended is only a warning.
};

/// One translation unit.
struct SourceFile {
    AutoSync autoSync = AutoSync::On;
    uint32_t extraUbBytes = 0;  ///< Of the part that is usually reserved, which its flags give to the kernel.
    uint8_t units = 0;          ///< Those whose instructions the file instantiates.
    /// Set by ASCENDC_TPL_SEL. False if no selection has that key; `type` is left alone if the selection names none.
    bool (*selectTemplate)(uint64_t key, KernelType& type, bool& hasType) = nullptr;
    const KernelHalf* halves = nullptr;
    bool hasSeveralKernels = false;  ///< Known only under cubekit-cc.
};

/// A kernel as compiled for one kind of core. It joins its file's list before main.
struct KernelHalf {
    KernelHalf(SourceFile& file, const char* ofKernel, bool isForCube, void (*function)())
        : signature(ofKernel), isCube(isForCube), entry(function), next(file.halves) {
        file.halves = this;
    }

    const char* signature;
    bool isCube;
    void (*entry)();
    const KernelHalf* next;
};

struct KernelIdentity {
    const char* name = "";
    const char* signature = nullptr;  ///< Known only under cubekit-cc, as is the attribute.
    const SourceFile* file = nullptr;
    bool hasAttribute = false;
    KernelType attribute = KernelType::AivOnly;
    bool isBatchMode = false;  ///< It has __schedmode__(1).
};

/// One macro in a kernel's body.
struct Declaration {
    enum class Kind : uint8_t { DefaultType, KeyType, KeyTest };

    Kind kind;
    uint64_t key;
    KernelType type;
    KernelIdentity kernel;
    Site site;
};

/// Called before main, so that a macro counts wherever in the body it stands. Returns true.
CUBEKIT_EMU_API bool Declare(const Declaration& declaration);

/// TILING_KEY_IS, as a core meets it.
CUBEKIT_EMU_API bool IsTilingKey(uint64_t key);

/// While this is not null, a kernel built by cubekit-cc describes itself there and returns.
CUBEKIT_EMU_API KernelIdentity*& PendingQuery();

}  // namespace cubekit::detail::emu
