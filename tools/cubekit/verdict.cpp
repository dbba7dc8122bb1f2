#include "tools/cubekit/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tools/cubekit/elements.hpp"

namespace cubekit::tool {

bool IsAcceptable(double got, const Expected& expected, DataType type) {
    const double value = expected.value;
    if (!IsFloating(type)) {
        const double highest = type == DataType::I8 ? INT8_MAX : INT32_MAX;
        const auto stored = [&](double x) {
            return std::isnan(x) ? 0 : std::clamp(std::nearbyint(x), -highest - 1, highest);
        };
        return std::isfinite(value) ? got >= stored(value - expected.below) && got <= stored(value + expected.above)
                                    : got == stored(value);
    }
    if (!std::isfinite(value)) {
        return std::isnan(got) ? std::isnan(value) || expected.mayOverflow : got == value;
    }
    const FloatFormat output = FormatOf(type);
    const double error = std::max(expected.below, expected.above);
    if (!std::isfinite(got)) {
        return (std::abs(value) + error >= output.Largest() && got * value > 0) || expected.mayOverflow;
    }
    return std::abs(got - value) <= error + output.Rounding() * (std::abs(value) + error) + output.Smallest();
}

std::vector<uint32_t> SpreadIndices(uint32_t extent, uint64_t count) {
    std::mt19937_64 random(extent);
    std::vector<uint32_t> indices(count);
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t begin = i * extent / count;
        const uint64_t end = (i + 1) * extent / count;
        indices[i] = static_cast<uint32_t>(i == 0           ? begin
                                           : i + 1 == count ? end - 1
                                                            : begin + random() % (end - begin));
    }
    return indices;
}

}  // namespace cubekit::tool
