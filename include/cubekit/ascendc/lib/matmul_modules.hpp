// The names with which a custom policy replaces modules of the vendor's Matmul. Those modules are not emulated. A
// source may still define such a policy for keys that a run does not take; using one is refused by name.
#pragma once

#include <cstdint>

namespace AscendC {

enum class InputTypeTag : uint8_t { A, B, C, BIAS };

template <class Type, class Transformed>
struct MatmulInputAType;
template <class Type, class Transformed>
struct MatmulInputBType;

}  // namespace AscendC

#define MATMUL_USE_MODULE(name) static_assert(sizeof(IMPL*) == 0, "cubekit's Matmul has no module " #name)
#define MATMUL_USE_MODULE_ON(name, ...) MATMUL_USE_MODULE(name)
#define MATMUL_MODULE(name) (IMPL::name(this))
#define MATMUL_CONST_PARAM_VAR (IMPL::Parameters(this))
#define MATMUL_PARAM_VAR MATMUL_CONST_PARAM_VAR
