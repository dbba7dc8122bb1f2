// Seeded random inputs, which are the same with every standard library.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"

namespace cubekit::tool {

/// What is drawn. Each has a sequence of its own.
enum class Draw : uint8_t {
    A,
    B,
    Bias,
    Residual,
    RowScales,
    ColumnScales,
    WeightScales,
    WeightZeros,
    Queries,
    Keys,
    Values,
    ScalesA,
    ScalesB
};

/// The seed of that sequence, given the user's.
uint64_t SeedOf(Draw draw, uint64_t seed);

/// Floating values lie in [-1, 1], but fp4 takes all of its values, and e8m0 those from 1/8 to 1. Integers fill up to
/// 16 bits. With `stored` in NZ, the values are those that ND would get. 4-bit types and the padding of NZ need zeroed
/// memory.
void FillRandom(DataType type, uint8_t* data, uint64_t count, uint64_t seed, const detail::StridedMatrix& stored = {});

/// Floating values from half of `typical` to one and a half times it.
void FillRandomScales(DataType type, uint8_t* data, uint64_t count, uint64_t seed, double typical);

/// Whole numbers from -most to most, in a floating type.
void FillRandomWholes(DataType type, uint8_t* data, uint64_t count, uint64_t seed, uint32_t most);

/// The scale that brings FillRandom's values of that type into [-1, 1].
double UnitScaleOf(DataType type);

/// Rounds `value` to a floating type.
void StoreFloating(DataType type, uint8_t* data, uint64_t index, double value);

}  // namespace cubekit::tool
