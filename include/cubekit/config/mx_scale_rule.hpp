// What the host's quantiser and the epilogue's have in common.
#pragma once

#include <cstdint>

namespace cubekit {

/// How an MX block's scale follows from its largest magnitude.
enum class MxScaleRule : uint8_t {
    Ocp,      ///< That magnitude gets the type's largest exponent. It is clipped if its mantissa is too large for that.
    RoundUp,  ///< The smallest scale under which nothing is clipped.
};

}  // namespace cubekit
