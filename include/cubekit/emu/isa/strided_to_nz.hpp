// The copy into L1 that gathers single elements.
#pragma once

#include <cstdint>

#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// Cuts the rows of a matrix into pieces, and zero-fills the last piece of each. Unlike NdToNz, it takes a source
/// that is column-major, and pieces that are narrower than a block.
struct StridedToNz {
    const char* name;
    Operand dst;
    Operand src;
    uint32_t elementBytes;
    uint32_t pieceBytes;  ///< Narrow pieces are whole rows, which lie packed and are followed by zeros up to a block.
    Loop rows;
    Loop columns;  ///< Its dstStep is that between the pieces of one row.
    Loop matrices;
};

}  // namespace cubekit::detail::emu
