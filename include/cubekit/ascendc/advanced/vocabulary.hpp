// The choices that a high-level call and its host functions both name.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/constants.hpp"

namespace AscendC {

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };

/// A stands for an axis that is kept, and R for one that is reduced. A2 and A3 have only the first two.
// clang-format off
enum class ReducePattern : uint32_t {
    AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA
};
// clang-format on

struct TransDataConfig {
    DataFormat srcFormat;
    DataFormat dstFormat;
};

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

constexpr bool IsSupported(const AscendC::TransDataConfig& config) {
    using AscendC::DataFormat;
    const auto joins = [](DataFormat plain, DataFormat packed) {
        return plain == DataFormat::NCDHW && (packed == DataFormat::NDC1HWC0 || packed == DataFormat::FRACTAL_Z_3D);
    };
    return joins(config.srcFormat, config.dstFormat) || joins(config.dstFormat, config.srcFormat);
}

}  // namespace cubekit::detail::emu::adv
