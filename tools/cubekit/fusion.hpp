// The names of the activations.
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

}  // namespace cubekit::tool
