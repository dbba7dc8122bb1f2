// A product whose types and steps are known only at run time, with the kernel that was chosen for it.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/activation.hpp"
#include "cubekit/tiler/kernel_choice.hpp"

namespace cubekit::runtime {

/// What follows the product: C = activation(A B + bias + residual).
struct Fusion {
    DataType residual = DataType::None;
    Activation activation = Activation::None;

    bool SuitsFixpipe() const { return residual == DataType::None && activation <= Activation::Relu; }
};

/// PlanJob makes it. The rest is meaningful only if `status` is success.
struct Job : KernelChoice {
    Fusion fusion{};
    bool usesGraph = false;  ///< The vector cores finish each tile.
    uint64_t workspaceBytes = 0;
    BufferBytes buffers{};  ///< What a core uses of each.
};

/// In device memory. The bias has the accumulator's type, and the residual is one dense matrix, which a batch shares.
struct JobAddresses {
    uint8_t* a = nullptr;
    uint8_t* b = nullptr;
    uint8_t* c = nullptr;
    uint8_t* bias = nullptr;
    uint8_t* residual = nullptr;
    uint8_t* workspace = nullptr;
};

}  // namespace cubekit::runtime
