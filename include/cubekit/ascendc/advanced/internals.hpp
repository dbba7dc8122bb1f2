// Names from the insides of the vendor's high-level API, which shipped kernels use.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/advanced/softmax.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace {
constexpr uint32_t TWO = 2, THREE = 3, FOUR = 4, FIVE = 5, SIX = 6, SEVEN = 7, EIGHT = 8, NINE = 9;
constexpr uint32_t TWELVE = 12, SIXTEEN = 16, THIRTY_TWO = 32, FORTYEIGHT = 48;
}  // namespace
// NOLINTEND(misc-definitions-in-headers)

namespace AscendC {

// Tanh's.
constexpr float FP32_MIN_V2 = -8.8F;
constexpr float FP32_MAX_V2 = 8.8F;
constexpr float DOUBLE_X = 2;

// SoftMax's.
constexpr uint32_t FLOAT_NUM_PER_BLK = 8;
constexpr uint32_t SCALAR_STACK_DEPTH = 8;
constexpr uint8_t SOFTMAX_BASIC_TILE_NUM = 8;
constexpr uint32_t SOFTMAX_SHAPE_NZ_BASIC_COUNT = 16;

struct LastAxisShapeND {
    uint32_t m;
    uint32_t k;
};

struct ReduceLastND {
    uint32_t originalSrcM;
    uint32_t originalSrcK;
    uint32_t srcM;
    uint32_t srcK;
    uint32_t dstM;
    uint32_t dstK;
};

/// Its space is in floats.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1,
                                                     uint32_t dataTypeSize2, uint32_t floats, bool isUpdate = false,
                                                     bool isBasicBlock = false, bool isDataFormatNZ = false,
                                                     bool isFlashOutputBrc = false) {
    return SoftMaxFlashV2TilingFunc({srcM, srcK}, dataTypeSize1, dataTypeSize2, floats * uint32_t{sizeof(float)},
                                    isUpdate, isBasicBlock, isDataFormatNZ, isFlashOutputBrc);
}

}  // namespace AscendC
