// Which instructions, types and data paths an architecture has. The emulator reads these, and the library needs only
// the Abilities among them. Host code only.
#pragma once

#include <cstdint>

#include "cubekit/arch/data_path.hpp"

namespace cubekit::detail::isa {

/// A bit for each rounding mode, in the order of the vendor's RoundMode.
inline constexpr uint8_t kCastNone = 1;
inline constexpr uint8_t kCastEven = 2;
inline constexpr uint8_t kCastFive = 0x3e;  ///< RINT, FLOOR, CEIL, ROUND and TRUNC.
inline constexpr uint8_t kCastOdd = 0x40;
inline constexpr uint8_t kCastHybrid = 0x80;
inline constexpr uint8_t kCastSix = kCastFive | kCastNone;
inline constexpr uint8_t kCastAll = kCastSix | kCastOdd;
inline constexpr uint8_t kCastAny = kCastAll | kCastHybrid;
inline constexpr uint8_t kCastTruncate = 0x20;
inline constexpr uint8_t kCastHif8 = 0x10 | kCastHybrid;  ///< ROUND and HYBRID.

struct CastRule {
    DataType from;
    DataType to;
    uint8_t modes;
};

/// A view of a table.
template <class Row>
struct Rows {
    /// The row for that pair; null if there is none.
    template <class Key>
    constexpr const Row* Find(Key from, Key to) const {
        for (uint32_t i = 0; i < count; ++i) {
            if (first[i].from == from && first[i].to == to) {
                return first + i;
            }
        }
        return nullptr;
    }

    const Row* first = nullptr;
    uint32_t count = 0;
};

template <class Row, uint32_t kCount>
constexpr Rows<Row> RowsOf(const Row (&table)[kCount]) {
    return {table, kCount};
}

struct InstructionSet : Abilities {
    constexpr InstructionSet(const Architecture& of, const char* inMessages)
        : Abilities(of.abilities), npuArch(of.npuArch), capacity(of.capacity), name(inMessages) {}

    constexpr uint8_t CastModes(DataType from, DataType to) const {
        const CastRule* rule = casts.Find(from, to);
        return rule != nullptr ? rule->modes : 0;
    }

    uint32_t npuArch;
    BufferBytes capacity;
    const char* name;

    Rows<DataPath> paths;
    Rows<Detour> detours;
    const char* detour = "";  ///< For a missing path that has no row of its own there.
    /// The buffers behind the three positions that differ between architectures.
    Space c1 = Space::Gm, c2 = Space::Gm, co2 = Space::Gm;

    uint32_t systemWorkspaceBytes = 0;
    uint32_t runtimeBytes = 0;      ///< Of UB and of L1, which the runtime keeps.
    uint32_t messageBytes = 0;      ///< At the top of UB and of L1, which the API keeps for messages between cores.
    uint32_t fixpipePoolBytes = 0;  ///< A TPipe hands out all Fixpipe buffers as one. Only the first can be accessed.

    TypeSet mmadTypes;
    TypeSet atomicTypes;
    TypeSet fillTypes;
    Rows<CastRule> casts;

    // Transfers and the cube unit.
    bool atomicMaxMin = false;
    bool nd2nzOfBytes = false;  ///< ND to NZ takes 8-bit elements.
    bool wideLoads = false;     ///< LoadData takes 32-bit elements.
    bool transposingLoads = false;
    bool imageRepeats = false;
    bool enhancedCopy = false;  ///< DataCopy with DataCopyEnhancedParams reads L0C.
    bool hf32 = false;
    /// Loads into L0 land in order. The vendor's kernels let one overwrite the padding of the last, with no barrier.
    bool loadsInOrder = false;
    bool axisCopies = false;  ///< NDDMA and loop mode.
    bool widePaddedCopies =
        false;                 ///< DataCopyPad also fills L1, has a compact mode, and takes strides of 40 bits in GM.
    bool wideControl = false;  ///< CTRL also holds the atomic mode, and more modes of saturation.
    uint8_t hf32MantissaBits = 0;
    bool int4Loads = false;  ///< The other loads take 4-bit elements.
    bool imageBoundary = false;
    bool biasObeysIsBias = false;   ///< Mmad with a bias tensor takes isBias for cmatrixInitVal = false.
    uint8_t scaleBurstBytes = 128;  ///< The unit of a copy's length, into the Fixpipe buffer.

    // The vector unit.
    bool vectorBfloat16 = false;
    bool vectorCopy = false;
    bool saturationModes = false;
    bool shifts = false;
    bool wideLogic = false;  ///< And and Or take 32-bit elements.
    bool sort = false;
    bool blockGather = false;
    bool scatter = false;
    bool unalignedBroadcast = false;     ///< Broadcast takes a column that is not whole blocks.
    bool brcbUsesScratch = false;        ///< Brcb works in the top 8 KB of UB.
    bool initResetsMasks = false;        ///< InitSocState resets more than the atomic mode.
    bool transposeUsesScratch = false;   ///< Between NCHW and NHWC.
    bool sumsRepeatsInTurn = false;      ///< ReduceSum of a count needs no work tensor, and makes no tree of repeats.
    bool gatherMaskCountsTotal = false;  ///< GatherMask's mask counts all lanes, and not those of a repeat.
    uint8_t gatherMaskPatterns = 0;
    /// The calls on tensors are loops over registers. Those with a count leave the mask alone, comparisons obey the
    /// mask and IEEE 754, shifts take any distance, and most calls need no work space.
    bool tensorCallsLoop = false;
    bool memoryBuiltins = false;       ///< The builtins that take pointers to UB, such as vadd.
    bool extremeRegister = false;      ///< A reduction leaves its largest or smallest value in a register.
    bool fusedMultiplyAdd = false;     ///< A multiply-add is rounded once.
    bool bufferLenInElements = false;  ///< The bound that SetBufferLen puts on accesses.
    bool flushesSubnormals = false;    ///< In Exp, Ln, Sqrt, Rsqrt, Div and Reciprocal.
    /// Of UB, past its capacity. Calls with a mask work there, and a kernel that makes none can get away with using it.
    uint32_t reservedUbBytes = 0;

    // Synchronisation.
    bool crossCoreFlags = false;
    bool groupBarrier = false;
    bool scalarBarrier = false;  ///< DataSyncBarrier.
    bool pipeWaits = false;      ///< A wait for a cross-core flag holds one pipe, and not the scalar unit.
    bool pairFlags = false;      ///< Cross-core mode 4.
    bool mutexes = false;
    bool vectorInOrder = false;  ///< A vector instruction waits for the one before it, with no barrier.

    bool vectorRegisters = false;  ///< Kernels can compute in them, within vector functions.
};

}  // namespace cubekit::detail::isa
