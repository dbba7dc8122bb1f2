// What a comparison with a reference finds, and the rule for one element.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "cubekit/base/data_type.hpp"

namespace cubekit::tool {

struct Mismatch {
    std::vector<uint32_t> index;  ///< In the result's array.
    double got;
    double expected;
};

struct Verdict {
    /// Counts an element that is not acceptable. Its error always counts, and one that is no number as infinite.
    void NoteWrong(Mismatch element) {
        const double error = std::abs(element.got - element.expected);
        largestError = std::max(largestError, std::isnan(error) ? HUGE_VAL : error);
        if (wrong++ == 0) {
            first = std::move(element);
        }
    }

    uint64_t total = 0;  ///< The result's elements.
    uint64_t checked = 0;
    uint64_t wrong = 0;
    uint64_t saturated = 0;  ///< Integer sums that left 32 bits on the way. `largestError` leaves out the right ones.
    uint64_t rounded = 0;    ///< Whole numbers that the vector cores' float could not hold.
    double largestError = 0;
    std::optional<Mismatch> first;
};

/// An element before it is rounded to the output's type: its value, and how far the chip may be below and above.
struct Expected {
    double value;
    double below;
    double above;
    bool mayOverflow;  ///< Finite terms that overflow a float can give any infinity, or NaN.
};

/// Whether storing the expected element as `type` can give `got`.
bool IsAcceptable(double got, const Expected& expected, DataType type);

/// One index from each of `count` equal stretches, with both ends.
std::vector<uint32_t> SpreadIndices(uint32_t extent, uint64_t count);

}  // namespace cubekit::tool
