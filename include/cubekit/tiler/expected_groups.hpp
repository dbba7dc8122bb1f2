// What the host can expect of groups along M, whose sizes only the device knows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cubekit/config/plan.hpp"

namespace cubekit::detail {

/// The rows of tiles that a group is expected to have. Sizes along M are on the device, so they are taken to scatter as
/// if each row had chosen its group at random, and a little more.
inline double ExpectedTileRows(const Problem& problem, uint32_t height) {
    if (problem.groups.kind != Grouping::AlongM) {
        return CeilDiv(problem.shape.m, height);
    }
    const double mean = 1.0 * problem.shape.m / std::max(problem.groups.count, 1U);
    const double spread = std::sqrt(mean) + mean / 20;
    if (spread == 0 || spread > height / 2.0) {
        return mean / height + (mean != 0 ? 0.5 : 0);
    }
    const double nearest = std::max(std::round(mean / height), 1.0);
    return (1 - std::exp(-mean)) * (nearest + 1 / (1 + std::exp(1.7 * (nearest * height - mean) / spread)));
}

/// The rows of tiles of all groups along M. A round too many costs more than an idle core, so it is on the high side.
inline double PlannedTileRows(const Problem& problem, uint32_t height) {
    const double groups = std::max(problem.groups.count, 1U);
    const double each = ExpectedTileRows(problem, height);
    const double odds = each - std::floor(each);  // That a group has a row more.
    return std::min<double>(std::round(groups * each + std::sqrt(groups * odds * (1 - odds))), problem.shape.m);
}

/// Whether the product is a layer of experts in decoding. With so few rows for each B, reading those is what takes
/// time, and since a pass over a model reads them once, they come from HBM.
constexpr bool DecodesWithExperts(const Problem& problem) {
    constexpr uint64_t kFewRows = 64;
    return problem.groups.kind == Grouping::AlongM && problem.b.groupStride != 0 &&
           problem.shape.m < kFewRows * problem.groups.count;
}

}  // namespace cubekit::detail
