// The sums of a product in double, with what is needed to bound the chip's error.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tools/cubekit/verify.hpp"

namespace cubekit::tool {

struct Sum {
    double value = 0;
    double magnitudes = 0;  ///< Of the finite terms.
    double partials = 0;    ///< Of the running sums, each of which a float accumulator rounds.
    double lowest = 0;      ///< Of the running sums.
    double highest = 0;
    double methodError = 0;  ///< What the method for quantised weights may add to the error.

    void Add(double term) {
        value += term;
        magnitudes += std::isfinite(term) ? std::abs(term) : 0;
        partials += std::abs(value);
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
    }

    /// The most that a saturating 32-bit accumulator can have dropped at each end of its range.
    double ExcessAbove() const { return std::max(highest - INT32_MAX, 0.0); }
    double ExcessBelow() const { return std::max(INT32_MIN - lowest, 0.0); }
    bool HasOverflowed() const { return ExcessAbove() + ExcessBelow() > 0; }
};

/// Some rows and columns of one group's product.
struct Sample {
    uint32_t group = 0;
    uint32_t firstK = 0;
    uint32_t endK = 0;
    std::vector<uint32_t> rows{};
    std::vector<uint32_t> columns{};
};

/// Row by row. Each starts with the problem's bias.
std::vector<Sum> ComputeSums(const Problem& problem, const HostOperands& operands, const Sample& sample);

/// The same, with each weight at its exact value.
std::vector<Sum> ComputeWeightSums(const Problem& problem, const HostOperands& operands, const Sample& sample,
                                   const WeightScales& weights, const WeightRounding& rounding);

}  // namespace cubekit::tool
