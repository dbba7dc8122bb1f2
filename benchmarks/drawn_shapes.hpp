// Seeded products for cubekit_choices, as the options that the tool's flags would give.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

/// M is log-uniform from 1 to 8192, and N and K from 64 to 32768. Half of the extents are multiples of 128, and a
/// quarter each of 16 and of 1. The chips take turns.
inline std::vector<Options> DrawnShapes(uint32_t seed, uint32_t count, const std::vector<const Chip*>& chips) {
    std::mt19937 random(seed);
    const auto happens = [&](uint32_t percent) { return random() % 100 < percent; };
    std::vector<Options> drawn;
    while (drawn.size() < count) {
        const Chip& chip = *chips[drawn.size() % chips.size()];
        const bool isCoupled =
            !chip.architecture.abilities.mixedKernels;  // It takes only half, in rows of whole blocks.
        const auto extent = [&](double least, double most, uint32_t multiple) {
            const double size = least * std::pow(most / least, static_cast<double>(random()) / std::mt19937::max());
            const uint32_t step = std::max(happens(50) ? 128U : happens(50) ? 16U : 1U, multiple);
            return size < step && multiple == 1 ? static_cast<uint32_t>(size)
                                                : static_cast<uint32_t>(std::ceil(size / step)) * step;
        };
        Options options;
        options.soc = chip.name;
        options.transposeA = !isCoupled && happens(10);
        options.transposeB = happens(50);
        const uint32_t m = extent(1, 8192, 1);
        const uint32_t n = extent(64, 32768, isCoupled ? 16 : 1);
        const uint32_t k = extent(64, 32768, isCoupled ? 16 : 1);
        options.shape = {m, n, k};
        options.type = isCoupled || happens(50) ? DataType::F16
                       : happens(40)            ? DataType::I8
                       : happens(60)            ? DataType::BF16
                                                : DataType::F32;
        options.outType = happens(50) && IsFloating(options.type) ? options.type : DataType::None;
        options.randomBias = happens(15);
        options.activation = !isCoupled && happens(10) ? Activation::Gelu : Activation::None;
        // Larger products take the host minutes to tune.
        if (1.0 * m * n * k * BitsOf(options.type) / 16 <= (isCoupled ? 1e10 : 1e11)) {
            drawn.push_back(options);
        }
    }
    return drawn;
}

/// The flags that give such options.
inline std::string FlagsOfDrawn(const Options& options) {
    const std::string out =
        options.outType != DataType::None ? fmt::format(" --out-dtype {}", NameOf(options.outType)) : "";
    return fmt::format("--soc {} --shape {} --dtype {}{}{}{}{}{}", options.soc, options.shape.value_or(GemmCoord{}),
                       NameOf(options.type), out, options.transposeA ? " --trans-a" : "",
                       options.transposeB ? " --trans-b" : "", options.randomBias ? " --random-bias" : "",
                       options.activation == Activation::Gelu ? " --activation gelu" : "");
}

}  // namespace cubekit::tool
