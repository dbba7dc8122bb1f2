// The validator's rules on a problem: element types, formats, extents and pitches.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/config/conversion.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/config/validate_schedule.hpp"

namespace cubekit::detail {

constexpr Status RefuseTypes(Rule rule, DataType first, DataType second, Field field = Field::None) {
    return {rule, {static_cast<uint64_t>(first), static_cast<uint64_t>(second)}, field};
}

constexpr bool IsFp8(DataType type) { return type == DataType::E4M3 || type == DataType::E5M2; }
constexpr bool IsFp4(DataType type) { return IsFloating(type) && BitsOf(type) == 4; }

constexpr Status ValidateInputTypes(const Problem& problem, const Architecture& architecture) {
    const DataType a = problem.a.type;
    const DataType b = problem.b.type;
    const Abilities& abilities = architecture.abilities;
    const bool widensB = abilities.vectorToL1 && a == DataType::F16 && b == DataType::I8;
    const bool areFp8 = IsFp8(a) && IsFp8(b);
    const bool areFp4 = IsFp4(a) && IsFp4(b) && abilities.mx;
    const bool multiplies = areFp4 || (abilities.inputs.Has(a) && (b == a || widensB || areFp8));
    const bool isNarrowBias =
        problem.bias == DataType::F16 || (problem.bias == DataType::BF16 && abilities.widensBfloatBias);
    const bool widens = abilities.biasTable && IsFloating(a) && isNarrowBias;
    const bool hasScales = problem.IsScaled() || problem.scalesB.type != DataType::None;
    const bool takesScales = abilities.mx && (areFp8 || areFp4) && problem.scalesA.type == DataType::E8M0 &&
                             problem.scalesB.type == DataType::E8M0;
    return FirstRefusal({
        {a == DataType::I4 && !abilities.inputs.Has(a) && abilities.inputs.Has(DataType::I8), {Rule::NoInt4}},
        {hasScales && !takesScales, {Rule::ScaledTypes}},
        {areFp4 && !hasScales, {Rule::NeedsScales}},
        {!multiplies, RefuseTypes(Rule::InputTypes, a, b)},
        {problem.bias != DataType::None && problem.bias != AccumulatorOf(a) && !widens,
         RefuseTypes(Rule::BiasType, a, problem.bias)},
        {a == DataType::I4 && problem.a.transposed, {Rule::TransposedInt4, {}, Field::a}},
        {problem.a.format == Format::Sparse, {Rule::Sparse, {}, Field::a}},
        {problem.b.format == Format::Sparse && (a != DataType::I8 || !problem.b.transposed),
         {Rule::Sparse, {}, Field::b}},
        {problem.b.format == Format::Sparse && !abilities.sparseMmad, {Rule::NoSparse, {}, Field::b}},
        {IsAntiQuantised(problem) && problem.b.format != Format::Nd, {Rule::InputFormat, {}, Field::b}},
    });
}

/// Fixpipe makes these outputs only through a quantisation word.
constexpr bool NeedsScale(DataType input, DataType output) {
    return BitsOf(output) == 8 || (output == DataType::F16 && !IsFloating(input));
}

constexpr bool NeedsScale(DataType input, DataType output, const Abilities& abilities) {
    return NeedsScale(input, output) || (abilities.generalFixpipe && output == DataType::BF16 && !IsFloating(input));
}

/// Whether it can make the output through one. Products of small floats may be scaled into any wider floating type.
constexpr bool TakesScale(DataType input, DataType output, const Abilities& abilities) {
    if (IsSmallFloat(output)) {
        return abilities.generalFixpipe && IsFloating(input) && (output == DataType::E4M3 || output == DataType::HIF8);
    }
    return (abilities.fixpipe && NeedsScale(input, output, abilities)) ||
           (abilities.generalFixpipe && IsSmallFloat(input) && IsFloating(output));
}

constexpr Status ValidateTypes(const Problem& problem, const Architecture& architecture) {
    const DataType input = problem.a.type;
    const DataType output = problem.c.type;
    const bool isQuantised = problem.quantisation != Quantisation::None;
    const bool narrows = IsFloating(input) && architecture.abilities.narrowOutputs.Has(output);
    const bool isPlain = output == AccumulatorOf(input) || narrows;
    const bool scales = TakesScale(input, output, architecture.abilities);
    const bool transposes = architecture.abilities.generalFixpipe && problem.c.format == Format::Nd;
    return FirstRefusal({
        ValidateInputTypes(problem, architecture),
        {!isPlain && !scales, RefuseTypes(Rule::OutputType, input, output)},
        {isQuantised ? !scales : !isPlain, RefuseTypes(Rule::Quantisation, input, output)},
        {problem.c.transposed && !transposes, {Rule::TransposedOutput}},
        {problem.c.format != Format::Nd && problem.c.format != Format::Nz, {Rule::OutputFormat, {}, Field::c}},
    });
}

/// Whether one ND2NZ copy takes a pitch only up to kMaxNd2NzPitch.
constexpr bool HasNarrowNd2Nz(const Abilities& abilities) { return abilities.nd2nz && !abilities.columnCopies; }

constexpr Status ValidateStorage(Field field, const Storage& storage, uint32_t rows, uint32_t columns,
                                 const Switches& switches, const Architecture& architecture) {
    const uint64_t storedRows = storage.transposed ? columns : rows;
    const uint64_t width = storage.transposed ? rows : columns;
    const uint64_t pitch = PitchOf(storage, rows, columns);
    const bool isInRows = storage.format == Format::Nd || storage.format == Format::Sparse;
    const uint64_t least = isInRows ? width : storedRows;
    const uint64_t limit = architecture.abilities.maxPitch;
    const uint64_t ragged = architecture.abilities.byteCopies ? 1 : Max(kFractalRows, BlockElements(storage.type));
    const uint64_t packed = storage.format == Format::Sparse ? 8 : isInRows ? ElementsPerByte(storage.type) : 1;
    return FirstRefusal({
        {pitch < least || pitch > limit, {Rule::Pitch, {pitch, least, limit}, field}},
        {width % ragged != 0 || (isInRows && pitch % ragged != 0),
         {Rule::WholeBlocks, {width % ragged != 0 ? width : pitch}, field}},
        {width % packed != 0 || pitch % packed != 0,
         {Rule::WholeBytes, {width % packed != 0 ? width : pitch, packed}, field}},
        {HasNarrowNd2Nz(architecture.abilities) && field != Field::c && isInRows && pitch > kMaxNd2NzPitch &&
             !switches.intrinsicsCheck,
         {Rule::WidePitch, {pitch, kMaxNd2NzPitch}, field}},
    });
}

constexpr Status ValidateScales(Side side, const Problem& problem) {
    const Field field = side == Side::A ? Field::scalesA : Field::scalesB;
    const StridedMatrix scales = ScaleMatrixOf(side, problem);
    const uint64_t least = scales.stripColumns != 0 ? scales.rows : scales.StoredColumns();
    const uint32_t k = problem.shape.k;
    return FirstRefusal({
        {ScalesOf(side, problem).format == Format::Sparse, {Rule::InputFormat, {}, field}},
        {scales.pitch < least || scales.pitch > kMaxPitch, {Rule::Pitch, {scales.pitch, least, kMaxPitch}, field}},
        {StorageOf(side, problem).format == Format::Resident && AlignUp(k, kMxStep / 2) % kMxStep != 0,
         {Rule::ScaledK, {k}, side == Side::A ? Field::a : Field::b}},
    });
}

constexpr Status ValidateSwitchesOn(const Problem& problem, const Switches& s) {
    return FirstRefusal({
        {s.channelSplit && (problem.c.format != Format::Nz || problem.c.type != DataType::F32),
         {Rule::ChannelSplit, {}, Field::isEnableChannelSplit}},
        {s.partialOutput && problem.bias != DataType::None, {Rule::PartialOutput, {}, Field::bias}},
        {s.perTensor && !IsAntiQuantised(problem), {Rule::NeedsAntiQuant, {}, Field::isPerTensor}},
        {s.antiQuantOffset && !IsAntiQuantised(problem), {Rule::NeedsAntiQuant, {}, Field::hasAntiQuantOffset}},
    });
}

constexpr Status ValidateProblem(const Problem& problem, const Switches& switches, const Architecture& architecture) {
    if (const Status status = ValidateTypes(problem, architecture); !status) {
        return status;
    }
    const GemmCoord shape = problem.shape;
    const uint32_t longest = Max(shape.m, Max(shape.n, shape.k));
    return FirstRefusal({
        {longest > kMaxExtent, {Rule::Extent, {longest, kMaxExtent}}},
        ValidateStorage(Field::a, problem.a, shape.m, shape.k, switches, architecture),
        ValidateStorage(Field::b, problem.b, shape.k, shape.n, switches, architecture),
        ValidateStorage(Field::c, problem.c, shape.m, shape.n, switches, architecture),
        problem.IsScaled() ? FirstRefusal({ValidateScales(Side::A, problem), ValidateScales(Side::B, problem)})
                           : Status{},
        ValidateSwitchesOn(problem, switches),
        ValidateGroups(problem, architecture),
    });
}

/// The rules on inputs as they lie before a prologue, whose vector cores take any pitch.
template <int = 0>
Status ValidateConverted(const Problem& stored, const Architecture& architecture) {
    const GemmCoord shape = stored.shape;
    if (IsAntiQuantised(stored) && !IsWidened(stored.b.type, stored.a.type)) {
        return RefuseTypes(Rule::InputTypes, stored.a.type, stored.b.type);
    }
    return FirstRefusal({
        {IsAntiQuantised(stored) && stored.b.format != Format::Nd, {Rule::InputFormat, {}, Field::b}},
        ValidateStorage(Field::a, stored.a, shape.m, shape.k, Switches{}, architecture),
        ValidateStorage(Field::b, stored.b, shape.k, shape.n, Switches{}, architecture),
        ValidateGroupStride(Field::a, stored.a, stored.groups, architecture),
        ValidateGroupStride(Field::b, stored.b, stored.groups, architecture),
    });
}
CUBEKIT_BUILT_ONCE(ValidateConverted);

}  // namespace cubekit::detail
