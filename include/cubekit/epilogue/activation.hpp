// The activations that can be chosen at run time.
#pragma once

#include <cstdint>

namespace cubekit {

enum class Activation : uint8_t { None, Relu, Gelu, GeluTanh, Silu, Sigmoid, Tanh };

}  // namespace cubekit
