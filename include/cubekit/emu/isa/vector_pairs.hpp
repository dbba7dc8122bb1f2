// The vector instructions with two results, which only the 950 has.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// Each of the four operands has `count` dense elements.
struct TwoResults {
    enum class Kind : uint8_t {
        Interleave,    ///< The two results, end to end, take an element from each source in turn.
        DeInterleave,  ///< The two sources, end to end, give an element to each result in turn.
        WideProduct,   ///< The low and the high words of the products of 32-bit integers.
    };

    const char* name;
    Kind kind;
    DataType type;
    uint32_t count;
    Operand dst[2];
    Operand src[2];
    bool hasOneSource = false;  ///< The second source is the rest of the first, and need not start a block.
};

}  // namespace cubekit::detail::emu
