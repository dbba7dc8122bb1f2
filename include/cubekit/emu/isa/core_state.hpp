// The registers of the running core. A call copies what it needs of them into its instruction, because that
// instruction may take effect after they have changed.
#pragma once

#include <cstdint>

#include "cubekit/arch/instruction_sets.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/isa/fault.hpp"

namespace cubekit::detail::emu {

using Isa = isa::InstructionSet;

enum class CoreKind : uint8_t { Cube, Vector, Coupled };

enum class AtomicOp : uint8_t { None, Add, Max, Min };

struct Atomic {
    AtomicOp op = AtomicOp::None;
    DataType type = DataType::F32;
};

/// The shape of the image that a 3D load reads.
struct ImageShape {
    uint16_t height = 0;
    uint16_t width = 0;
    uint8_t padding[4] = {};  ///< Left, right, top, bottom.
};

struct ImageRepeat {
    uint16_t stride = 0;  ///< In fractals.
    uint8_t count = 1;
    bool alongK = false;
    uint16_t dstStride = 0;  ///< Fractals between the result's neighbours along K. With 0 it has the layout of A2.
};

enum class Hf32 : uint8_t { Off, TiesToEven, TiesAway };

inline constexpr uint32_t kMaxGroupCores = 3;

struct CoreIdentity {
    CoreKind kind = CoreKind::Cube;
    uint32_t group = 0;  ///< The launch's block.
    uint32_t groups = 0;
    uint32_t subBlock = 0;
    uint32_t subBlocks = 1;  ///< Cores of this kind in the group.

    constexpr uint32_t Index() const { return group * subBlocks + subBlock; }
    /// Its place in its group: the cube core comes first, even where there is none.
    constexpr uint32_t Member() const { return kind == CoreKind::Vector ? 1 + subBlock : 0; }
};

/// The AR register, and the counts of bytes that Squeeze passes to it through an unaligned store.
struct SqueezeCounts {
    bool isCleared = false;
    uint64_t stored = 0;    ///< The offset of the next store.
    uint64_t end = 0;       ///< Of the last store.
    uint64_t unstored = 0;  ///< Since the last store.
    uint32_t last = 0;
    uint32_t awaitingStore = 0;  ///< How many calls of Squeeze.
};

struct ForwardedCopy;

struct CoreState {
    struct Forwarder {
        void* context = nullptr;
        void (*forward)(void* context, const ForwardedCopy& copy) = nullptr;
    };

    /// Two more loops around the copies between GM and UB, innermost first.
    struct LoopMode {
        Loop loops[2];
        Site site;  ///< Its line is 0 while the mode is off.
    };

    LoopMode& LoopModeOf(bool isToUb) { return isToUb ? loopsToUb : loopsFromUb; }

    CoreIdentity identity;
    Architecture architecture;
    const Isa* instructions = nullptr;
    uint64_t tilingKey = 0;
    uint8_t* systemWorkspace = nullptr;
    bool isWorkspaceGiven = false;
    bool hasHardwareSync = false;
    bool hasGroupCube = false;
    uint32_t groupVectorCores = 0;
    uint64_t syncBase = 0;
    uint64_t issued = 0;
    uint32_t mutexIds = 0;  ///< A bit for each that AllocMutexID has given.
    void* pipe = nullptr;   ///< The current TPipe.
    Forwarder forwarder;
    Site caller;                     ///< The user's call of the library that the core is in, if its line is not 0.
    const char* operand = nullptr;   ///< The operand of that call that the library is working on.
    bool isInHighLevelCall = false;  ///< Such a call judges the overlaps of its operands, and its steps need not.
    bool usesVendorMatmul = false;   ///< REGIST_MATMUL_OBJ has run.
    uint8_t matmulFlags = 0;         ///< The cross-core flags, from 0, that the objects so registered keep.

    // On the chip these modes outlive a kernel, so it matters whether this one has set them, and where.
    Site atomicSite;  ///< Of the last call that set the atomic type. Its line is 0 if there has been none.
    Site hf32Site;
    Site maskCounterSite;
    Site maskSite;
    bool hasSetAtomicMode = false;
    bool hasSetMaskMode = false;
    bool hasSetMask = false;

    Atomic atomic;
    uint16_t storeAtomicType = 0;  ///< The vendor's AtomicDtype.
    bool saturatesFloats = false;
    bool saturatesCasts = true;
    bool saturatesIntegers = false;  ///< Arithmetic on integers saturates, and does not wrap.
    bool takesE4m3ForHif8 = false;   ///< An Mmad of two e4m3 operands reads both as hifloat8.
    uint8_t idleAtomicOp = 0;        ///< Bits 9 and 10 of CTRL, while atomics are off.
    uint64_t controlHints = 8;       ///< The bits of CTRL that change no result.
    bool keepsFloat8Nan = false;     ///< Saturation leaves a NaN in the 8-bit floating types.
    bool obeysCastTraits = false;  ///< A cast of registers saturates as its own trait says, and not as these modes do.

    ImageShape images[2];
    ImageRepeat imageRepeat;
    ImageRepeat
        plainImageRepeat;  ///< From SetLoadDataRepeat. Where L0A is Nz, LoadData adds its own dstStride to this.
    uint64_t imagePadding = 0;
    uint32_t imageBoundary = 0;
    bool usesHf32 = false;
    bool hf32TiesAway = false;
    bool isMmadRowMajor = false;  ///< The cube unit makes its results along N first, and not along M.
    uint64_t quantWord = 0;
    Operand quantWords{Space::FixpipeBuffer};
    bool hasQuantWords = false;
    Loop fixpipeMatrices{0};  ///< The source counts rows, and the destination elements.

    uint64_t copyPadding = 0;
    LoopMode loopsToUb;
    LoopMode loopsFromUb;
    uint32_t copyCacheFlushes = 0;  ///< Calls of NdDmaDci.
    uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};
    bool isMaskCounter = false;
    uint64_t deqScale = 0;
    uint32_t blockAddresses[64] = {};  ///< The eight VA registers, of eight offsets in UB each.

    // Written by vector instructions as they take effect.
    uint64_t compareBits[2] = {};
    uint64_t reducedSum = 0;
    uint64_t reducedExtreme = 0;  ///< The value's bits, and from bit 32 its index.
    uint64_t gatheredCount = 0;
    uint16_t mergedCounts[4] = {};
    SqueezeCounts squeezed;
};

/// The running core's. Throws std::logic_error outside a kernel.
CUBEKIT_EMU_API CoreState& State();

CUBEKIT_EMU_API bool IsInKernel();

/// What the running core's architecture has.
inline const Isa& ChipIsa() { return *State().instructions; }

/// Stops the core unless its architecture has the ability, and says which ones do. `what` names the call,
/// and `instead` says what replaces it.
CUBEKIT_EMU_API void Require(bool Isa::*ability, Site site, const char* what, const char* instead = nullptr);

/// The same for a type. A type that is in no table passes, since only its size is known.
CUBEKIT_EMU_API void RequireType(TypeSet Isa::*types, DataType type, Site site, const char* what,
                                 const char* instead = nullptr);

}  // namespace cubekit::detail::emu
