// What follows the product: D = activation(A B + bias + residual).
#pragma once

#include <utility>

#include "cubekit/epilogue/activation.hpp"
#include "cubekit/host/format.hpp"

namespace cubekit::tool {

struct Fusion {
    DataType residual = DataType::None;
    Activation activation = Activation::None;
};

inline constexpr std::pair<const char*, Activation> kActivations[] = {
    {"none", Activation::None},          {"relu", Activation::Relu}, {"gelu", Activation::Gelu},
    {"gelu-tanh", Activation::GeluTanh}, {"silu", Activation::Silu}, {"sigmoid", Activation::Sigmoid},
    {"tanh", Activation::Tanh}};

constexpr const char* NameOf(Activation activation) { return kActivations[static_cast<int>(activation)].first; }
using cubekit::NameOf;

}  // namespace cubekit::tool
