// The API's constants that are the same on every chip. Kernels use many that the reference does not describe.
#pragma once

#include <cstdint>

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

// The vendor's host headers give these two other types, from which tiling functions deduce templates.
#ifdef CUBEKIT_OPERATOR_HOST
constexpr uint32_t ONE_BLK_SIZE = 32, BLOCK_CUBE = 16;
#else
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
#endif

// Elements.
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr uint32_t INT4_BIT_NUM = 4, INT4_TWO = 2;
constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;

// Blocks.
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8, B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8, ONE_BLK_HALF_NUM = 16;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t MIN_BLOCK_LEN = 1;
constexpr uint32_t CACHE_LINE_SIZE = 64;

// Repeats.
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64, B16_DATA_NUM_PER_REPEAT = 128;
constexpr uint32_t FLOAT_REPEAT_SIZE = 64, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128, ONE_REPEAT_HALF_SIZE = 128;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t MIN_REPEAT_TIMES = 0;
constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = FLOAT_REPEAT_SIZE * MAX_REPEAT_TIMES;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = HALF_REPEAT_SIZE * MAX_REPEAT_TIMES;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1, VREDUCE_PER_REP_OUTPUT = 2;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8, BRCB_MAX_REPEAT_SIZE = BRCB_BROADCAST_NUMBER * MAX_REPEAT_TIMES;

// Masks, and the patterns of GatherMask.
constexpr uint64_t FULL_MASK = ~uint64_t{0}, CONST_MASK_VALUE = uint64_t{1} << 63;
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;
constexpr uint16_t MAX_HALF_MASK_LEN = 64;
constexpr uint32_t REDUCEV2_MODE_ONE = 1, REDUCEV2_MODE_TWO = 2, REDUCEV2_MODE_THREE = 3, REDUCEV2_MODE_SEVEN = 7;

// Fractals, and the first bit of each field of LoadData3DParamsV2Pro's two words.
constexpr int32_t CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;
constexpr uint64_t LOAD_M_EXTENSION = 16, LOAD_K_START_POSITION = 32, LOAD_M_START_POSITION = 48;
constexpr uint64_t LOAD_STRIDE_H = 8, LOAD_FILTER_W = 16, LOAD_FILTER_H = 24;
constexpr uint64_t LOAD_DILATION_FILTER_W = 32, LOAD_DILATION_FILTER_H = 40;

// Events, and the cross-core flags that SyncAll uses.
constexpr int32_t QUE_MAX_EVENT = 8;
constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
constexpr uint16_t SYNC_MODE_SHIFT_VALUE = 4, SYNC_FLAG_SHIFT_VALUE = 8;

// Plain numbers.
constexpr uint32_t K_MAX_DIM = 8;
constexpr int32_t HALF_FACTOR = 2, DOUBLE_FACTOR = 2;
constexpr uint16_t VALUE_512 = 512, UINT12_MAX = 4095, UINT15_MAX = 32767;

}  // namespace AscendC
