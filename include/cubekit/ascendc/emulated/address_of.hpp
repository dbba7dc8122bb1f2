// Lets a call's address be taken with its documented parameters, as in `Apply<Add>`. The calls here have one more, the
// caller's line. So each name gets twins that take any parameters and pass them on. Only the type of a pointer can give
// a twin's Result, so ordinary calls never choose one.
#pragma once

#include "cubekit/ascendc/emulated/vector_mask.hpp"

/// `Explicit` declares the template arguments that the user spells out, and the rest names them.
#define CUBEKIT_TWIN(Name, Explicit, ...)                                 \
    template <CUBEKIT_UNWRAP Explicit, class Result, class... Parameters> \
    Result Name(Parameters... arguments) {                                \
        return Name<__VA_ARGS__>(arguments...);                           \
    }

/// In namespace AscendC, for a call whose template arguments are types, or one or two types and then values.
#define CUBEKIT_ADDRESSABLE(Name)                                                  \
    CUBEKIT_TWIN(Name, (class... Types), Types...)                                 \
    CUBEKIT_TWIN(Name, (class T, auto kFirst, auto... kRest), T, kFirst, kRest...) \
    CUBEKIT_TWIN(Name, (class T, class U, auto kFirst, auto... kRest), T, U, kFirst, kRest...)

namespace AscendC {

// clang-format off
#define CUBEKIT_CALLS(X) \
    X(Abs) X(Exp) X(Ln) X(Not) X(Reciprocal) X(Relu) X(Rsqrt) X(Sqrt) X(Add) X(Sub) X(Mul) X(Div) X(Max) X(Min) X(And) X(Or) \
    X(AddRelu) X(SubRelu) X(FusedMulAdd) X(MulAddRelu) X(FusedMulAddRelu) X(MulAddDst) X(AddReluCast) X(SubReluCast) \
    X(MulCast) X(AddDeqRelu) X(Adds) X(Muls) X(Maxs) X(Mins) X(LeakyRelu) X(Axpy) X(ShiftLeft) X(ShiftRight) X(Cast) \
    X(CastDeq) X(CastDequant) X(Compare) X(Compares) X(CompareScalar) X(Select) X(GatherMask) X(Duplicate) X(Brcb) X(Copy) \
    X(CreateVecIndex) X(Gather) X(Gatherb) X(Scatter) X(Transpose) X(Sort32) X(MrgSort) X(ReduceSum) X(ReduceMax) \
    X(ReduceMin) X(BlockReduceSum) X(BlockReduceMax) X(BlockReduceMin) X(PairReduceSum) X(RepeatReduceSum) \
    X(WholeReduceSum) X(WholeReduceMax) X(WholeReduceMin) X(DataCopy) X(DataCopyPad) X(LoadData) X(Mmad) X(Fixpipe)
// clang-format on
CUBEKIT_CALLS(CUBEKIT_ADDRESSABLE)
#undef CUBEKIT_CALLS

}  // namespace AscendC
