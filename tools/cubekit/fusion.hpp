// The words for what is fused with a product.
#pragma once

#include <utility>

#include "cubekit/config/validate_problem.hpp"
#include "cubekit/host/format.hpp"
#include "cubekit/runtime/job.hpp"

namespace cubekit::tool {

using runtime::Fusion;

inline constexpr std::pair<const char*, Activation> kActivations[] = {
    {"none", Activation::None},          {"relu", Activation::Relu}, {"gelu", Activation::Gelu},
    {"gelu-tanh", Activation::GeluTanh}, {"silu", Activation::Silu}, {"sigmoid", Activation::Sigmoid},
    {"tanh", Activation::Tanh}};

constexpr const char* NameOf(Activation activation) { return kActivations[static_cast<int>(activation)].first; }
using cubekit::NameOf;

/// Whether the result has a matrix for each group, and so a third axis.
inline bool IsStacked(const Groups& groups) {
    return groups.kind == Grouping::Batch || groups.kind == Grouping::AlongK;
}

/// Whether each product may have a matrix of its own as that input.
inline bool HasOneForEachProduct(detail::Side side, const Groups& groups) {
    return groups.kind == Grouping::Batch || (groups.kind == Grouping::AlongM && side == detail::Side::B);
}

inline bool HasIntegerWeights(const Problem& problem) { return detail::IsWidened(problem.b.type, problem.a.type); }

/// Whether the vector cores widen B while the cube cores multiply.
inline bool HasQuantisedWeights(const Problem& problem) {
    return HasIntegerWeights(problem) || (detail::IsFp4(problem.b.type) && !detail::IsFp4(problem.a.type));
}

/// Whether that input has MX scales in memory.
inline bool HasMxScales(detail::Side side, const Problem& problem) {
    return detail::ScalesOf(side, problem).type != DataType::None &&
           (side == detail::Side::B || !problem.hasUnitScalesA);
}

/// Scales make quantised weights floating, whatever A is.
inline DataType SumTypeOf(const Problem& problem) {
    return HasQuantisedWeights(problem) ? DataType::F32 : AccumulatorOf(problem.a.type);
}

}  // namespace cubekit::tool
