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

constexpr Status ValidateInputTypes(const Problem& problem, const Architecture& architecture) {
    const DataType a = problem.a.type;
    const DataType b = problem.b.type;
    const Abilities& abilities = architecture.abilities;
    const bool widensB = abilities.vectorToL1 && a == DataType::F16 && b == DataType::I8;
    const bool multiplies = abilities.inputs.Has(a) && (b == a || widensB);
    const bool widens = abilities.biasTable && IsFloating(a) && problem.bias == DataType::F16;
    return FirstRefusal({
        {!multiplies, RefuseTypes(Rule::InputTypes, a, b)},
        {problem.bias != DataType::None && problem.bias != AccumulatorOf(a) && !widens,
         RefuseTypes(Rule::BiasType, a, problem.bias)},
        {BitsOf(a) == 4 && problem.a.transposed, {Rule::TransposedInt4, {}, Field::a}},
        {problem.a.format == Format::Sparse, {Rule::Sparse, {}, Field::a}},
        {problem.b.format == Format::Sparse && (a != DataType::I8 || !problem.b.transposed),
         {Rule::Sparse, {}, Field::b}},
        {b != a && problem.b.format != Format::Nd, {Rule::InputFormat, {}, Field::b}},
    });
}

/// Fixpipe makes these outputs only through a quantisation word.
constexpr bool NeedsScale(DataType input, DataType output) {
    return BitsOf(output) == 8 || (output == DataType::F16 && !IsFloating(input));
}

constexpr Status ValidateTypes(const Problem& problem, const Architecture& architecture) {
    const DataType input = problem.a.type;
    const DataType output = problem.c.type;
    const bool isQuantised = problem.quantisation != Quantisation::None;
    const bool narrows = IsFloating(input) && architecture.abilities.narrowOutputs.Has(output);
    const bool scales = architecture.abilities.fixpipe && NeedsScale(input, output);
    return FirstRefusal({
        ValidateInputTypes(problem, architecture),
        {output != AccumulatorOf(input) && !narrows && !scales, RefuseTypes(Rule::OutputType, input, output)},
        {scales != isQuantised, RefuseTypes(Rule::Quantisation, input, output)},
        {problem.c.transposed, {Rule::TransposedOutput}},
        {problem.c.format != Format::Nd && problem.c.format != Format::Nz, {Rule::OutputFormat, {}, Field::c}},
    });
}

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
        {architecture.abilities.nd2nz && field != Field::c && isInRows && pitch > kMaxNd2NzPitch &&
             !switches.intrinsicsCheck,
         {Rule::WidePitch, {pitch, kMaxNd2NzPitch}, field}},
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
        ValidateSwitchesOn(problem, switches),
        ValidateGroups(problem, architecture),
    });
}

/// The rules on inputs as they lie before a prologue, whose vector cores take any pitch.
template <int = 0>
Status ValidateConverted(const Problem& stored, const Architecture& architecture) {
    const GemmCoord shape = stored.shape;
    if (stored.b.type != stored.a.type && !IsWidened(stored.b.type, stored.a.type)) {
        return RefuseTypes(Rule::InputTypes, stored.a.type, stored.b.type);
    }
    return FirstRefusal({
        {stored.b.type != stored.a.type && stored.b.format != Format::Nd, {Rule::InputFormat, {}, Field::b}},
        ValidateStorage(Field::a, stored.a, shape.m, shape.k, Switches{}, architecture),
        ValidateStorage(Field::b, stored.b, shape.k, shape.n, Switches{}, architecture),
        ValidateGroupStride(Field::a, stored.a, stored.groups, architecture),
        ValidateGroupStride(Field::b, stored.b, stored.groups, architecture),
    });
}
CUBEKIT_BUILT_ONCE(ValidateConverted);

}  // namespace cubekit::detail
