// The validator's rules on a problem: element types, extents and pitches.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"

namespace cubekit::detail {

constexpr Status RefuseTypes(Rule rule, DataType first, DataType second, Field field = Field::None) {
    return {rule, {static_cast<uint64_t>(first), static_cast<uint64_t>(second)}, field};
}

constexpr Status ValidateInputTypes(const Problem& problem, const Architecture& architecture) {
    const DataType input = problem.a.type;
    const bool separated = architecture.isSeparated;
    const bool multiplies = separated ? IsFloating(input) || input == DataType::I8 : input == DataType::F16;
    if (!multiplies || problem.b.type != input) {
        return RefuseTypes(Rule::InputTypes, input, problem.b.type);
    }
    const bool widens = separated && IsFloating(input) && problem.bias == DataType::F16;
    if (problem.bias != DataType::None && problem.bias != AccumulatorOf(input) && !widens) {
        return RefuseTypes(Rule::BiasType, input, problem.bias);
    }
    return {};
}

constexpr Status ValidateTypes(const Problem& problem, const Architecture& architecture) {
    if (const Status status = ValidateInputTypes(problem, architecture); !status) {
        return status;
    }
    const DataType output = problem.c.type;
    const bool narrows = IsFloating(problem.a.type) &&
                         (output == DataType::F16 || (output == DataType::BF16 && architecture.isSeparated));
    if (output != AccumulatorOf(problem.a.type) && !narrows) {
        return RefuseTypes(Rule::OutputType, problem.a.type, output);
    }
    if (problem.c.transposed) {
        return {Rule::TransposedOutput};
    }
    return {};
}

constexpr Status ValidateProblem(const Problem& problem, const Switches& switches, const Architecture& architecture) {
    if (const Status status = ValidateTypes(problem, architecture); !status) {
        return status;
    }
    const GemmCoord shape = problem.shape;
    if (const uint32_t longest = Max(shape.m, Max(shape.n, shape.k)); longest > kMaxExtent) {
        return {Rule::Extent, {longest, kMaxExtent}};
    }
    const struct {
        Field field;
        Storage storage;
        uint32_t rows;
        uint32_t columns;
    } operands[] = {{Field::a, problem.a, shape.m, shape.k},
                    {Field::b, problem.b, shape.k, shape.n},
                    {Field::c, problem.c, shape.m, shape.n}};
    for (const auto& operand : operands) {
        const uint64_t dense = operand.storage.transposed ? operand.rows : operand.columns;
        const uint64_t pitch = PitchOf(operand.storage, operand.rows, operand.columns);
        const uint64_t limit = architecture.isSeparated ? kMaxPitch : kMaxCoupledPitch;
        if (pitch < dense || pitch > limit) {
            return {Rule::Pitch, {pitch, dense, limit}, operand.field};
        }
        if (!architecture.isSeparated && (dense % kFractalRows != 0 || pitch % kFractalRows != 0)) {
            return {Rule::WholeBlocks, {dense % kFractalRows != 0 ? dense : pitch}, operand.field};
        }
        if (architecture.isSeparated && operand.field != Field::c && pitch > kMaxNd2NzPitch &&
            !switches.intrinsicsCheck) {
            return {Rule::WidePitch, {pitch, kMaxNd2NzPitch}, operand.field};
        }
    }
    return {};
}

}  // namespace cubekit::detail
