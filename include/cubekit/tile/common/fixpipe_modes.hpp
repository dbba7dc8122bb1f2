// What Fixpipe does to a tile on its way, on any architecture that has it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/plan.hpp"
#include "cubekit/layout/basic_api.hpp"

namespace cubekit::detail {

struct FixpipeModes {
    Quantisation quantisation = Quantisation::None;
    uint64_t word = 0;  ///< It counts under a scalar quantisation.
    bool relu = false;
    UbTarget ub = UbTarget::None;
};

template <class Accumulator, class Output>
CUBEKIT_DEVICE constexpr QuantMode_t QuantModeOf(Quantisation quantisation) {
    const bool isVector = quantisation == Quantisation::Vector;
    if (sizeof(Output) == 1) {
        return std::is_same_v<Accumulator, float> ? (isVector ? QuantMode_t::VQF322B8_PRE : QuantMode_t::QF322B8_PRE)
                                                  : (isVector ? QuantMode_t::VREQ8 : QuantMode_t::REQ8);
    }
    if (std::is_same_v<Output, half> && !std::is_same_v<Accumulator, float>) {
        return isVector ? QuantMode_t::VDEQF16 : QuantMode_t::DEQF16;
    }
    return std::is_same_v<Output, half>         ? QuantMode_t::F322F16
           : std::is_same_v<Output, bfloat16_t> ? QuantMode_t::F322BF16
                                                : QuantMode_t::NoQuant;
}

}  // namespace cubekit::detail
