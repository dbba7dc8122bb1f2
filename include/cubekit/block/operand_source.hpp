// Where the main loop finds an operand.
#pragma once

#include <cstdint>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"

namespace cubekit {

/// A view in GM is enough for the usual formats. It always gives the extents.
template <class T>
struct OperandSource {
    CUBEKIT_DEVICE OperandSource() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    CUBEKIT_DEVICE OperandSource(const GlobalMatrix<T>& view) : matrix(view) {}  // NOLINT(google-explicit-constructor)

    GlobalMatrix<T> matrix;
    /// Unless it is 0, what L1 holds of an earlier source with the same view and tag is still good.
    uint32_t shareTag = 0;
    detail::NzMatrix<T> resident{};     ///< Under Format::Resident.
    GlobalMatrix<uint8_t> sparseIndex;  ///< Under Format::Sparse: N by K / 8, in strips of 8 bytes.
    bool isConstant = false;            ///< Every element is `constant`, repeated to 32 bits, and nothing is read.
    uint32_t constant = 0;
};

/// The main loop copies both operands to L1 itself. A class of the same form can do so in its place.
struct OwnCopies {
    template <detail::Side kSide>
    static constexpr bool kCopies = false;
};

}  // namespace cubekit
