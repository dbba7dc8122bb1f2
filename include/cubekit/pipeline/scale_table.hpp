// The scales of an operand's blocks along K, as the caller has them in GM.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/pipeline/row_index.hpp"

namespace cubekit::detail {

struct ScaleTable {
    uint64_t address = 0;
    DataType type = DataType::None;  ///< E8M0, U16 for pairs of those, or F32. None if there are no scales.
    StridedMatrix matrix{};          ///< Blocks along K by M or N, so it is transposed where K runs along its rows.
    uint32_t matrices = 1;
    uint64_t groupStride = 0;
    RowIndex index{};  ///< If given, row i of A has the scales of column index[i].

    CUBEKIT_HOST_DEVICE bool IsGiven() const { return type != DataType::None; }

    CUBEKIT_DEVICE GM_ADDR At(uint32_t group, uint32_t block, uint32_t outer) const {
        return reinterpret_cast<GM_ADDR>(address + BytesOf(type, group * groupStride + matrix.Offset(block, outer)));
    }
};

}  // namespace cubekit::detail
