// What the tiling function tells the kernel.
#pragma once

#include <cstdint>

// The vendor's build reads the keys as numbers from the preprocessor's output, so they are macros.
#define KEY_PLAIN 1
#define KEY_SHIFTED 2

struct ScaleAndShiftTiling {
    uint32_t rows;
    uint32_t columns;
    uint32_t rowsPerCore;
    float scale;
};
