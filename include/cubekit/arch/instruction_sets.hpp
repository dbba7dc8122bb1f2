// The instruction set of each architecture. A new one is two tables, a function, and an entry in kInstructionSets.
#pragma once

#include <cstdint>

#include "cubekit/arch/instruction_set.hpp"
#include "cubekit/base/integer.hpp"

namespace cubekit::detail::isa {

using D = DataType;

inline constexpr DataPath kA2Paths[] = {
    {Space::Gm, Space::L1, Pipe::Mte2, Unit::Cube},           {Space::L1, Space::L0A, Pipe::Mte1, Unit::Cube},
    {Space::L1, Space::L0B, Pipe::Mte1, Unit::Cube},          {Space::Gm, Space::Ub, Pipe::Mte2, Unit::Vector},
    {Space::Ub, Space::Gm, Pipe::Mte3, Unit::Vector},         {Space::Ub, Space::Ub, Pipe::V, Unit::Vector},
    {Space::Gm, Space::L0A, Pipe::Mte2, Unit::Cube},          {Space::Gm, Space::L0B, Pipe::Mte2, Unit::Cube},
    {Space::L0C, Space::Gm, Pipe::Fix, Unit::Cube},           {Space::L0C, Space::L1, Pipe::Fix, Unit::Cube},
    {Space::L1, Space::Gm, Pipe::Mte3, Unit::Cube},           {Space::L1, Space::BiasTable, Pipe::Mte1, Unit::Cube},
    {Space::L1, Space::FixpipeBuffer, Pipe::Fix, Unit::Cube}, {Space::L1, Space::SparseIndex, Pipe::Mte1, Unit::Cube},
};

inline constexpr CastRule kA2Casts[] = {
    {D::I4, D::F16, kCastNone},   {D::I8, D::F16, kCastNone},  {D::U8, D::F16, kCastNone},
    {D::I16, D::F16, kCastSix},   {D::I16, D::F32, kCastNone}, {D::F16, D::I4, kCastSix},
    {D::F16, D::I8, kCastSix},    {D::F16, D::U8, kCastSix},   {D::F16, D::I16, kCastFive},
    {D::F16, D::I32, kCastFive},  {D::F16, D::F32, kCastNone}, {D::BF16, D::I32, kCastFive},
    {D::BF16, D::F32, kCastNone}, {D::I32, D::I16, kCastNone}, {D::I32, D::F16, kCastAll},
    {D::I32, D::F32, kCastSix},   {D::I32, D::I64, kCastNone}, {D::I64, D::I32, kCastNone},
    {D::I64, D::F32, kCastFive},  {D::F32, D::F16, kCastAll},  {D::F32, D::I32, kCastFive},
    {D::F32, D::BF16, kCastFive}, {D::F32, D::I16, kCastFive}, {D::F32, D::I64, kCastFive},
    {D::F32, D::F32, kCastFive},
};

constexpr InstructionSet SetOfA2() {
    InstructionSet set(AtlasA2::kValue, "the separated architecture (A2, A3)");
    set.paths = RowsOf(kA2Paths);
    set.detour = "its cube and vector cores exchange data through GM";
    set.c1 = Space::L1;
    set.c2 = Space::BiasTable;
    set.co2 = Space::Gm;
    set.systemWorkspaceBytes = 16 << 20;
    set.runtimeBytes = 256;
    set.messageBytes = 128;
    set.fixpipePoolBytes = 7 << 10;
    set.mmadTypes = TypeSet::Of(D::F16, D::BF16, D::F32, D::I8, D::I4);
    set.atomicTypes = TypeSet::Of(D::F16, D::BF16, D::F32, D::I8, D::I16, D::I32);
    set.fillTypes = TypeSet::Of(D::F16, D::BF16, D::F32, D::I16, D::U16, D::I32, D::U32);
    set.casts = RowsOf(kA2Casts);
    set.atomicMaxMin = set.nd2nzOfBytes = set.wideLoads = set.transposingLoads = set.imageRepeats = true;
    set.hf32 = set.int4Loads = set.imageBoundary = true;
    set.hf32MantissaBits = 11;  // An inference: the reference gives the width only in a figure.
    set.vectorBfloat16 = set.vectorCopy = set.saturationModes = set.shifts = set.wideLogic = set.sort = true;
    set.blockGather = set.unalignedBroadcast = set.transposeUsesScratch = set.sumsRepeatsInTurn = true;
    set.initResetsMasks = set.memoryBuiltins = set.extremeRegister = true;
    set.gatherMaskPatterns = 7;
    set.crossCoreFlags = set.groupBarrier = set.scalarBarrier = true;
    return set;
}

inline constexpr DataPath k310PPaths[] = {
    {Space::Gm, Space::L1, Pipe::Mte2, Unit::Cube},   {Space::L1, Space::L0A, Pipe::Mte1, Unit::Cube},
    {Space::L1, Space::L0B, Pipe::Mte1, Unit::Cube},  {Space::Gm, Space::Ub, Pipe::Mte2, Unit::Vector},
    {Space::Ub, Space::Gm, Pipe::Mte3, Unit::Vector}, {Space::Ub, Space::Ub, Pipe::V, Unit::Vector},
    {Space::Gm, Space::L0A, Pipe::Mte2, Unit::Cube},  {Space::Gm, Space::L0B, Pipe::Mte2, Unit::Cube},
    {Space::Ub, Space::L1, Pipe::Mte3, Unit::Cube},   {Space::L1, Space::Ub, Pipe::Mte1, Unit::Cube},
    {Space::L0C, Space::Ub, Pipe::V, Unit::Cube},     {Space::Ub, Space::L0C, Pipe::V, Unit::Cube},
};

inline constexpr CastRule k310PCasts[] = {
    {D::I8, D::F16, kCastNone},
    {D::U8, D::F16, kCastNone},
    {D::I16, D::F16, kCastNone},
    {D::F16, D::I4, kCastNone},
    {D::F16, D::I8, kCastSix - kCastEven},
    {D::F16, D::U8, kCastSix - kCastEven},
    {D::F16, D::I16, kCastEven},
    {D::F16, D::I32, kCastFive},
    {D::F16, D::F32, kCastNone},
    {D::I32, D::I16, kCastNone},
    {D::I32, D::F16, kCastAll},
    {D::I32, D::F32, kCastNone},
    {D::F32, D::F16, kCastOdd | kCastNone},
    {D::F32, D::I32, kCastFive},
};

constexpr InstructionSet SetOf310P() {
    InstructionSet set(Atlas310P::kValue, "the coupled architecture (310P)");
    set.paths = RowsOf(k310PPaths);
    set.detour = "on the coupled architecture, results and bias pass through UB";
    set.c1 = Space::Ub;
    set.c2 = Space::L0C;
    set.co2 = Space::Ub;
    set.systemWorkspaceBytes = 2 << 20;
    set.mmadTypes = TypeSet::Of(D::F16, D::I8, D::U8, D::I4);
    set.atomicTypes = TypeSet::Of(D::F16, D::F32, D::I16);
    set.fillTypes = TypeSet::Of(D::F16, D::I16, D::U16);
    set.casts = RowsOf(k310PCasts);
    set.enhancedCopy = set.int4Loads = set.imageBoundary = true;
    set.scatter = set.brcbUsesScratch = set.gatherMaskCountsTotal = true;
    set.memoryBuiltins = set.extremeRegister = true;
    set.gatherMaskPatterns = 6;
    return set;
}

inline constexpr DataPath k950Paths[] = {
    {Space::Gm, Space::L1, Pipe::Mte2, Unit::Cube},           {Space::L1, Space::L0A, Pipe::Mte1, Unit::Cube},
    {Space::L1, Space::L0B, Pipe::Mte1, Unit::Cube},          {Space::Gm, Space::Ub, Pipe::Mte2, Unit::Vector},
    {Space::Ub, Space::Gm, Pipe::Mte3, Unit::Vector},         {Space::Ub, Space::Ub, Pipe::V, Unit::Vector},
    {Space::L0C, Space::Gm, Pipe::Fix, Unit::Cube},           {Space::L0C, Space::L1, Pipe::Fix, Unit::Cube},
    {Space::L0C, Space::Ub, Pipe::Fix, Unit::Cube},           {Space::Ub, Space::L1, Pipe::Mte3, Unit::Vector},
    {Space::L1, Space::Ub, Pipe::Mte1, Unit::Cube},           {Space::L1, Space::BiasTable, Pipe::Mte1, Unit::Cube},
    {Space::L1, Space::FixpipeBuffer, Pipe::Fix, Unit::Cube}, {Space::L1, Space::ScalesA, Pipe::Mte1, Unit::Cube},
    {Space::L1, Space::ScalesB, Pipe::Mte1, Unit::Cube},
};

inline constexpr Detour k950Detours[] = {
    {Space::Gm, Space::L0A, "copy the operand into L1 with DataCopy, and load it from there"},
    {Space::Gm, Space::L0B, "copy the operand into L1 with DataCopy, and load it from there"},
    {Space::L1, Space::Gm, "copy into UB with DataCopyL1ToUB, and let a vector core store that"},
    {Space::L1, Space::SparseIndex, "it has no sparse products, so expand the weights and use LoadData and Mmad"},
};

inline constexpr CastRule k950Casts[] = {
    {D::I4, D::I16, kCastNone},    {D::I4, D::F16, kCastNone},    {D::I4, D::BF16, kCastNone},
    {D::I8, D::I16, kCastNone},    {D::I8, D::F16, kCastNone},    {D::I8, D::I32, kCastNone},
    {D::U8, D::U16, kCastNone},    {D::U8, D::F16, kCastNone},    {D::U8, D::U32, kCastNone},
    {D::E2M1, D::BF16, kCastNone}, {D::E1M2, D::BF16, kCastNone}, {D::HIF8, D::F16, kCastNone},
    {D::HIF8, D::F32, kCastNone},  {D::E5M2, D::F32, kCastNone},  {D::E4M3, D::F32, kCastNone},
    {D::I16, D::I4, kCastNone},    {D::I16, D::U8, kCastNone},    {D::I16, D::F16, kCastSix},
    {D::I16, D::I32, kCastNone},   {D::I16, D::U32, kCastNone},   {D::I16, D::F32, kCastNone},
    {D::U16, D::U8, kCastNone},    {D::U16, D::U32, kCastNone},   {D::F16, D::I4, kCastSix},
    {D::F16, D::I8, kCastSix},     {D::F16, D::U8, kCastSix},     {D::F16, D::HIF8, kCastHif8},
    {D::F16, D::I16, kCastFive},   {D::F16, D::BF16, kCastFive},  {D::F16, D::I32, kCastFive},
    {D::F16, D::F32, kCastNone},   {D::BF16, D::E2M1, kCastFive}, {D::BF16, D::E1M2, kCastFive},
    {D::BF16, D::F16, kCastFive},  {D::BF16, D::I32, kCastFive},  {D::BF16, D::F32, kCastNone},
    {D::I32, D::U8, kCastNone},    {D::I32, D::I16, kCastNone},   {D::I32, D::U16, kCastNone},
    {D::I32, D::F16, kCastAny},    {D::I32, D::F32, kCastSix},    {D::I32, D::I64, kCastNone},
    {D::U32, D::U8, kCastNone},    {D::U32, D::I16, kCastNone},   {D::U32, D::U16, kCastNone},
    {D::F32, D::HIF8, kCastHif8},  {D::F32, D::E5M2, kCastEven},  {D::F32, D::E4M3, kCastEven},
    {D::F32, D::I16, kCastFive},   {D::F32, D::F16, kCastAll},    {D::F32, D::BF16, kCastFive},
    {D::F32, D::I32, kCastFive},   {D::F32, D::F32, kCastFive},   {D::F32, D::I64, kCastFive},
    {D::I64, D::I32, kCastNone},   {D::I64, D::F32, kCastFive},
};

constexpr InstructionSet SetOf950() {
    InstructionSet set(Ascend950::kValue, "the Ascend 950");
    set.paths = RowsOf(k950Paths);
    set.detours = RowsOf(k950Detours);
    set.detour = "only Mmad writes L0C, and a bias goes through the bias table";
    set.c1 = Space::L1;
    set.c2 = Space::BiasTable;
    set.co2 = Space::Gm;
    set.systemWorkspaceBytes = 16 << 20;
    set.fixpipePoolBytes = 16 << 10;  // As CATLASS takes it.

    // Transfers and the cube unit.
    set.mmadTypes = TypeSet::Of(D::F16, D::BF16, D::F32, D::I8, D::E4M3, D::E5M2, D::HIF8, D::E2M1, D::E1M2);
    set.atomicTypes = TypeSet::Of(D::F16, D::BF16, D::F32, D::I8, D::I16, D::I32);
    set.fillTypes = TypeSet::Of(D::F16, D::BF16, D::F32, D::I16, D::U16, D::I32, D::U32);
    set.atomicMaxMin = set.nd2nzOfBytes = set.wideLoads = set.transposingLoads = set.imageRepeats = true;
    set.hf32 = true;
    set.hf32MantissaBits = 10;
    set.biasObeysIsBias = set.loadsInOrder = true;
    set.scaleBurstBytes = 64;

    // The vector unit.
    set.casts = RowsOf(k950Casts);
    set.vectorBfloat16 = set.vectorCopy = set.saturationModes = set.shifts = set.wideLogic = set.sort = true;
    set.blockGather = set.scatter = set.unalignedBroadcast = set.initResetsMasks = true;
    set.tensorCallsLoop = set.fusedMultiplyAdd = set.flushesSubnormals = set.bufferLenInElements = true;
    set.reservedUbBytes = 8 << 10;
    set.gatherMaskPatterns = 7;

    // Synchronisation.
    set.crossCoreFlags = set.groupBarrier = set.scalarBarrier = true;
    set.axisCopies = set.widePaddedCopies = set.wideControl = true;
    set.pipeWaits = set.pairFlags = set.mutexes = set.vectorInOrder = true;
    set.vectorRegisters = true;
    return set;
}

inline constexpr InstructionSet kInstructionSets[] = {SetOfA2(), SetOf310P(), SetOf950()};

/// The first stands for an architecture that cubekit does not know.
constexpr const InstructionSet& InstructionSetOf(uint32_t npuArch) {
    for (const InstructionSet& set : kInstructionSets) {
        if (set.npuArch == npuArch) {
            return set;
        }
    }
    return kInstructionSets[0];
}

/// The most that `valueOf` gives for any architecture.
template <class ValueOf>
constexpr uint64_t LargestOfAny(const ValueOf& valueOf) {
    uint64_t largest = 0;
    for (const InstructionSet& set : kInstructionSets) {
        largest = Max(largest, valueOf(set));
    }
    return largest;
}

}  // namespace cubekit::detail::isa
