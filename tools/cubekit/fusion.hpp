// The words for what is fused with a product.
#pragma once

#include <utility>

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

inline bool HasQuantisedWeights(const Problem& problem) { return detail::IsWidened(problem.b.type, problem.a.type); }

/// Scales make quantised weights floating, whatever A is.
inline DataType SumTypeOf(const Problem& problem) {
    return HasQuantisedWeights(problem) ? DataType::F32 : AccumulatorOf(problem.a.type);
}

}  // namespace cubekit::tool
