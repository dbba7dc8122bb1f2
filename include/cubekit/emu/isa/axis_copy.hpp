// NDDMA, the 950's copy from GM to UB along up to five axes.
#pragma once

#include <cstdint>

#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// Each axis has a step of its own on both sides, so one copy can slice, transpose, broadcast and pad.
struct AxisCopy {
    static constexpr uint32_t kAxes = 5;

    struct Axis {
        uint32_t Padded() const { return before + loop.count + after; }

        Loop loop;
        uint32_t before = 0;  ///< Elements of padding.
        uint32_t after = 0;
    };

    Operand dst;
    Operand src;
    uint32_t elementBytes;
    Axis axes[kAxes] = {};  ///< Innermost first.
    bool padsWithNearest = false;
    uint64_t padding = 0;
    uint32_t cacheFlushes = 0;  ///< How often the core had called NdDmaDci before.
};

}  // namespace cubekit::detail::emu
