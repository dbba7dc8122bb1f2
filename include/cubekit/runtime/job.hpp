// A product whose types and steps are known only at run time, with the kernel that was chosen for it.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/activation.hpp"
#include "cubekit/tiler/kernel_choice.hpp"

namespace cubekit::runtime {

/// A dense vector or matrix that the vector cores read.
struct FusedOperand {
    DataType type = DataType::None;  ///< None if it is absent.
    uint64_t groupStride = 0;        ///< Elements from one group's to the next; 0 if all groups share one.

    bool IsGiven() const { return type != DataType::None; }
};

/// What follows the product. With x = (A B + bias) rowScales columnScales + offsets, C is activation(x + residual).
/// If the problem is gated, C is activation(x's first half) times x's second half, plus the residual.
struct Fusion {
    DataType residual = DataType::None;
    Activation activation = Activation::None;
    uint64_t residualStride = 0;
    FusedOperand rowScales{};
    FusedOperand columnScales{};
    FusedOperand offsets{};  ///< One for each column.
    WeightScales weights{};  ///< Of a quantised B. The tables' addresses are not read: JobAddresses has them.

    bool IsScaled() const { return rowScales.IsGiven() || columnScales.IsGiven(); }

    bool SuitsFixpipe() const {
        return residual == DataType::None && activation <= Activation::Relu && !IsScaled() && !offsets.IsGiven();
    }
};

/// PlanJob makes it. The rest is meaningful only if `status` is success.
struct Job : KernelChoice {
    Fusion fusion{};
    bool usesGraph = false;  ///< The vector cores finish each tile.
    uint64_t workspaceBytes = 0;
    BufferBytes buffers{};  ///< What a core uses of each.
};

/// In device memory. The bias has the accumulator's type.
struct JobAddresses {
    uint8_t* a = nullptr;
    uint8_t* b = nullptr;
    uint8_t* c = nullptr;
    uint8_t* bias = nullptr;
    uint8_t* residual = nullptr;
    uint8_t* workspace = nullptr;
    uint8_t* rowScales = nullptr;
    uint8_t* columnScales = nullptr;
    uint8_t* offsets = nullptr;
    uint8_t* weightScales = nullptr;
    uint8_t* weightZeros = nullptr;
    uint8_t* scalesA = nullptr;  ///< Of an MX product: pairs that lie as the problem's scalesA says.
    uint8_t* scalesB = nullptr;
};

}  // namespace cubekit::runtime
