// Instructions that move bytes without rearranging a block.
#pragma once

#include <cstdint>

#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/operand.hpp"
#include "cubekit/emu/isa/sharing.hpp"

namespace cubekit::detail::emu {

/// What surrounds each run at the destination.
struct Padding {
    uint32_t before = 0;  ///< Bytes.
    uint32_t after = 0;
    uint32_t elementBytes = 1;
    bool repeatsFirstElement = false;
    uint64_t value = 0;
    uint32_t afterLast = 0;  ///< Bytes that follow only the last run of the innermost loop.
};

/// The one copy engine: runs of bytes under up to three loops, innermost first. The two spaces decide the pipe.
struct Copy {
    const char* name;
    Operand dst;
    Operand src;
    uint64_t bytes;
    Loop loops[3] = {};
    Atomic atomic{};
    Padding padding{};
    DataType widened = DataType::None;  ///< The 16-bit type that becomes float on its way into the bias table.
    bool readsFirst = false;            ///< The whole source is read before anything is written, so it works in place.
    uint32_t tailBytes = 0;             ///< A shorter run after the last of the innermost loop.
    uint32_t globalAlignment = 1;
    Sharing sharing = Sharing::Trailing;  ///< Within UB.
    uint8_t repeatLoop = 0;               ///< The loop that counts the repeats, or the bursts.
};

/// Cuts rows into blocks, and zero-fills the last block of each.
struct NdToNz {
    Operand dst;
    Operand src;
    uint32_t rowBytes;
    int64_t stripStep;  ///< Between the blocks of one row, at the destination.
    Loop rows;
    Loop matrices;
};

struct Fill {
    Operand dst;
    uint64_t bytes;
    Loop loop;
    uint32_t word;
};

/// A load or store of the scalar unit.
struct ScalarAccess {
    const char* name;
    Operand operand;
    uint32_t bytes;
    void* into;        ///< Null in a store.
    const void* from;  ///< Null in a load.
    bool bypassesCache = false;
    bool usesValue = true;  ///< False if the bytes are only loaded to be stored again.
    bool isRaw = false;     ///< The kernel does it through a pointer of its own.
    bool mayPoll = true;    ///< False for a plain load in C++, which a compiler may take out of its loop.
};

/// Writes back and drops one line of the scalar unit's cache, or all. It counts as a read of the line, for recognising
/// a core that polls.
CUBEKIT_EMU_API void CleanCache(uint64_t address, bool isWholeCache, Site site);

/// The host address of a local buffer's byte, for kernels that use raw pointers.
CUBEKIT_EMU_API uint8_t* HostAddress(const Operand& operand);
/// The reverse, for a pointer into `space`. As on the chip, a small number there is an offset.
CUBEKIT_EMU_API Operand OperandAt(Space space, uint64_t pointer);
/// The same for the low 32 bits of such a pointer. Any other number comes back as it is.
CUBEKIT_EMU_API uint32_t OffsetOfCutPointer(Space space, uint32_t pointer);

/// The host address of an array that a kernel declares in an on-chip buffer. Each `declaration` keeps its place while
/// the core runs. Places are taken from the buffer's top, clear of a TPipe, which starts at the bottom.
CUBEKIT_EMU_API uint8_t* PlaceArray(Space space, const void* declaration, uint64_t bytes, Site site);

}  // namespace cubekit::detail::emu
