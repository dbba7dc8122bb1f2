// The validator's rules on how a Matmul object is declared.
#pragma once

#include <cstdint>

#include "cubekit/config/cube_tiling.hpp"
#include "cubekit/config/validate_switches.hpp"

namespace cubekit {

/// Which tiles of a task are computed, and how.
enum class TilePolicy : uint8_t { All, Upper, Lower, NBuffer33, Scaled, SplitM, SplitN };

namespace detail {

enum class Memory : uint8_t { Gm, Ub, L1, L0C, Other };

/// A MatmulType as a value.
struct OperandUse {
    Memory memory = Memory::Gm;
    CubeFormat format = CubeFormat::ND;
    LayoutMode layout = LayoutMode::NONE;
    bool isShared = false;
    bool isSparse = false;
    bool hasCallback = false;
    bool isScaled = false;
    Memory scaleMemory = Memory::Gm;
    CubeFormat scaleFormat = CubeFormat::ND;
};

struct ObjectUse {
    OperandUse a;
    OperandUse b;
    OperandUse c;
    TilePolicy policy = TilePolicy::All;
    bool isMixed = false;
    bool isDualMaster = false;
    bool padsToConstants = false;  ///< enableStaticPadZeros
    bool hasRelu = false;
    bool converts = false;  ///< C's type is not the accumulator's.
};

/// With IBShare on both operands one product serves both vector cores, so a tile for UB is split between them.
CUBEKIT_HOST_DEVICE constexpr UbTarget SplitOf(const ObjectUse& use, const Abilities& abilities) {
    const bool isJoint = abilities.groupPaths && use.a.isShared && use.b.isShared && use.c.memory == Memory::Ub;
    return !isJoint ? UbTarget::None : use.policy == TilePolicy::SplitN ? UbTarget::SplitN : UbTarget::SplitM;
}

constexpr Status ValidateInputUse(Field field, const OperandUse& input, bool isMixed,
                                  const Architecture& architecture) {
    const bool isRow = input.format == CubeFormat::SCALAR || (field == Field::a && input.format == CubeFormat::VECTOR);
    // An operand in L1 holds fractals, whichever of these two it is declared as.
    const bool isMatrix = input.format == CubeFormat::ND || input.format == CubeFormat::NZ;
    const bool isFull = architecture.abilities.fullMatmul;
    const bool isInColumns =
        input.format == CubeFormat::COLUMN_MAJOR && input.memory == Memory::Gm && !input.hasCallback;
    const bool isKnown = isMatrix || (isRow && architecture.abilities.extendedMatmul) || (isInColumns && isFull);
    const bool isReachable = input.memory == Memory::Gm ||
                             (input.memory == Memory::Ub && architecture.abilities.extendedMatmul) ||
                             (input.memory == Memory::L1 && isMatrix && architecture.abilities.extendedMatmul);
    const bool isPlain = input.memory == Memory::Gm && input.format == CubeFormat::ND;
    const bool isCopied = input.memory != Memory::L1 && input.format != CubeFormat::SCALAR;
    const bool isBatch = input.layout != LayoutMode::NONE;
    const bool isBatchInL1 = isFull && input.memory == Memory::L1 && input.layout == LayoutMode::NORMAL;
    return FirstRefusal(
        {{!isKnown || !isReachable || (input.isSparse && !isPlain), {Rule::InputFormat, {}, field}},
         {isBatch && !isCopied && !isBatchInL1, {Rule::InputFormat, {}, field}},
         {input.hasCallback && (isBatch || !isCopied), {Rule::InputFormat, {}, Field::callback}},
         {input.memory == Memory::Ub && !isMixed, {Rule::NeedsMixed, {}, field}},
         {input.hasCallback && !architecture.abilities.extendedMatmul, {Rule::NotOnChip, {}, Field::callback}}});
}

constexpr Status ValidateScaleUse(Field field, const OperandUse& input, bool isMixed) {
    const bool isRow = field == Field::scalesA && input.scaleFormat == CubeFormat::VECTOR;
    const bool isKnown = input.scaleFormat == CubeFormat::ND || input.scaleFormat == CubeFormat::NZ || isRow;
    const bool isReachable = input.scaleMemory != Memory::L0C && input.scaleMemory != Memory::Other;
    const bool takesScales = input.format != CubeFormat::SCALAR && input.format != CubeFormat::COLUMN_MAJOR;
    return FirstRefusal({{!isKnown || !isReachable || !takesScales, {Rule::InputFormat, {}, field}},
                         {input.scaleMemory == Memory::Ub && !isMixed, {Rule::NeedsMixed, {}, field}}});
}

/// What only some chips have: MX scales, split tiles, ReLU and batches in L1.
constexpr Status ValidateAdditions(const ObjectUse& use, const Switches& s, const Abilities& abilities) {
    const OperandUse& c = use.c;
    const bool isScaled = use.a.isScaled || use.b.isScaled || use.policy == TilePolicy::Scaled;
    const bool asksForSplit = use.policy == TilePolicy::SplitM || use.policy == TilePolicy::SplitN;
    const UbTarget split = SplitOf(use, abilities);
    const bool isBatch = use.a.layout != LayoutMode::NONE;
    const bool canSplit = !use.converts && !use.hasRelu && !c.hasCallback && !isBatch &&
                          (split == UbTarget::SplitM || c.format != CubeFormat::NZ);
    return FirstRefusal({
        {isScaled && !(abilities.mx && use.a.isScaled && use.b.isScaled), {Rule::ScaledTypes}},
        {isScaled, ValidateScaleUse(Field::scalesA, use.a, use.isMixed)},
        {isScaled, ValidateScaleUse(Field::scalesB, use.b, use.isMixed)},
        {isScaled && s.kind != MatmulTemplate::Norm && s.kind != MatmulTemplate::Mdl,
         {Rule::NeedsNormOrMdl, {}, Field::scalesA}},
        {isScaled && use.isDualMaster, {Rule::DualMaster}},
        {asksForSplit && !abilities.groupPaths, {Rule::NotOnChip, {}, Field::policy}},
        {split == UbTarget::None ? asksForSplit : !canSplit, {Rule::SplitTile, {}, Field::c}},
        {use.hasRelu && (c.memory == Memory::L0C || c.hasCallback), {Rule::OutputFormat, {}, Field::enableRelu}},
        {isBatch && (use.a.memory == Memory::L1 || use.b.memory == Memory::L1) &&
             s.batchMode != BatchMode::BATCH_LESS_THAN_L1,
         {Rule::BatchLayout, {}, Field::batchMode}},
    });
}

constexpr Status ValidateObject(const ObjectUse& use, const Switches& s, const Architecture& architecture) {
    const OperandUse& c = use.c;
    const bool isExtended = architecture.abilities.extendedMatmul;
    const bool isBatch = use.a.layout != LayoutMode::NONE;
    const bool isMdl = s.kind == MatmulTemplate::Mdl;
    const bool isInColumns = c.format == CubeFormat::COLUMN_MAJOR && c.memory == Memory::Gm && !isBatch;
    const bool isKnown = c.format == CubeFormat::ND || c.format == CubeFormat::NZ || c.format == CubeFormat::ND_ALIGN ||
                         (isInColumns && architecture.abilities.fullMatmul);
    const bool isOnCube = c.memory == Memory::L1 || c.memory == Memory::L0C;
    const bool isTriangular = use.policy == TilePolicy::Upper || use.policy == TilePolicy::Lower;
    const bool isInGm = use.a.memory == Memory::Gm && use.b.memory == Memory::Gm;
    // The main loop multiplies a tail at its own size, with the result that padding gives. Only a caller who lays out
    // an operand, or reads L0C, could tell.
    const bool showsLayout =
        !isInGm || c.memory == Memory::L0C || use.a.hasCallback || use.b.hasCallback || c.hasCallback;
    const OperandUse& shared = use.a.isShared && !use.b.isShared ? use.a : use.b;
    return FirstRefusal({
        ValidateInputUse(Field::a, use.a, use.isMixed, architecture),
        ValidateInputUse(Field::b, use.b, use.isMixed, architecture),
        {!isKnown || c.memory == Memory::Other || (isOnCube && (c.format != CubeFormat::NZ || !isExtended)),
         {Rule::OutputFormat, {}, Field::c}},
        {use.isMixed && !architecture.isSeparated, {Rule::NeedsCubeOnly}},
        {!isExtended && use.policy != TilePolicy::All, {Rule::NotOnChip, {}, Field::policy}},
        {!isExtended && c.hasCallback, {Rule::NotOnChip, {}, Field::callback}},
        {isOnCube && c.hasCallback, {Rule::OutputFormat, {}, Field::callback}},
        {isBatch && c.memory == Memory::L0C, {Rule::OutputFormat, {}, Field::c}},
        {use.b.layout != use.a.layout || (isBatch && c.layout == LayoutMode::NONE) ||
             (isBatch && !isExtended && use.a.layout != LayoutMode::NORMAL),
         {Rule::BatchLayout, {}, Field::batch}},
        {isBatch && s.kind != MatmulTemplate::Norm, {Rule::NeedsNorm, {}, Field::batch}},
        {(s.nBatch || !s.biasBatch) && !isBatch,
         {Rule::BatchLayout, {}, s.nBatch ? Field::isNBatch : Field::isBiasBatch}},
        {s.batchMode > BatchMode::BATCH_LESS_THAN_L1 && use.a.layout != LayoutMode::NORMAL,
         {Rule::BatchLayout, {}, Field::batchMode}},
        {s.nBatch && !use.isMixed, {Rule::NeedsMixed, {}, Field::isNBatch}},
        {s.outerProduct && use.isMixed && !isBatch, {Rule::NeedsCubeOnly, {}, Field::scheduleType}},
        {s.outerProduct && c.memory != Memory::Gm, {Rule::OutputFormat, {}, Field::scheduleType}},
        {s.channelSplit && (c.memory != Memory::Gm || c.format != CubeFormat::NZ),
         {Rule::ChannelSplit, {}, Field::isEnableChannelSplit}},
        {c.memory == Memory::L0C && use.isMixed, {Rule::NeedsCubeOnly, {}, Field::c}},
        {use.b.isSparse && !isMdl, {Rule::NeedsMdl, {}, Field::b}},
        {use.b.isSparse && use.isMixed, {Rule::NeedsCubeOnly, {}, Field::b}},
        {isTriangular && ((!isMdl && s.kind != MatmulTemplate::Norm) || s.outerProduct),
         {Rule::NeedsNormOrMdl, {}, Field::policy}},
        {isTriangular && isBatch, {Rule::NeedsIterateAll, {}, Field::policy}},
        {use.policy == TilePolicy::NBuffer33 && !isMdl, {Rule::NeedsMdl, {}, Field::policy}},
        {use.policy == TilePolicy::NBuffer33 && use.isMixed, {Rule::NeedsCubeOnly, {}, Field::policy}},
        {s.kind == MatmulTemplate::IbShare && (!shared.isShared || shared.memory != Memory::Gm || shared.hasCallback),
         {Rule::SharedOperand}},
        {use.isMixed && use.a.isShared != use.b.isShared && s.kind != MatmulTemplate::IbShare,
         {Rule::NeedsIbShare, {}, use.a.isShared ? Field::a : Field::b}},
        {use.isDualMaster && !isInGm, {Rule::DualMaster}},
        {use.padsToConstants && showsLayout, {Rule::NotImplemented, {}, Field::enableStaticPadZeros}},
        ValidateAdditions(use, s, architecture.abilities),
    });
}

}  // namespace detail
}  // namespace cubekit
