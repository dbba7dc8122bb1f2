// When an element of a result counts as right.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "cubekit/base/data_type.hpp"

namespace cubekit::testing {

/// An element passes if it is within `absolute + relative * |expected|`. NaN equals NaN.
struct Tolerance {
    /// By default 1e-4 for float32, 2^-9 for float16, 2^-6 for bfloat16, 2^-3 for e4m3 and hifloat8, 2^-2 for e5m2, and
    /// 0 for all others.
    std::optional<double> relative;
    /// By default `relative` times the median size of the expected values, since a sum may cancel.
    std::optional<double> absolute;
};

}  // namespace cubekit::testing

namespace cubekit::detail {

/// It holds every 64-bit integer exactly.
using ExactNumber = long double;

/// A tolerance with its defaults filled in.
class ErrorBound {
public:
    /// `type` is the result's, and F32 stands for wider types too.
    ErrorBound(const testing::Tolerance& tolerance, DataType type, const std::vector<ExactNumber>& expected)
        : relative_(tolerance.relative.value_or(RelativeOf(type))) {
        // Below its smallest normal number, a half has steps of one size.
        const ExactNumber least = type == DataType::F16 ? 0x1p-24 : 0;
        absolute_ = tolerance.absolute ? *tolerance.absolute : std::max(relative_ * MedianSize(expected), least);
    }

    bool Passes(ExactNumber got, ExactNumber expected) const {
        const ExactNumber error = std::abs(got - expected);
        return got == expected || (std::isnan(got) && std::isnan(expected)) ||
               (std::isfinite(error) && error <= absolute_ + relative_ * std::abs(expected));
    }

private:
    static double RelativeOf(DataType type) {
        switch (type) {
            case DataType::E5M2: return 0x1p-2;
            case DataType::E4M3:
            case DataType::HIF8: return 0x1p-3;
            case DataType::F16: return 0x1p-9;
            case DataType::BF16: return 0x1p-6;
            case DataType::F32: return 1e-4;
            default: return 0;
        }
    }

    /// Of the finite values other than 0.
    static ExactNumber MedianSize(const std::vector<ExactNumber>& values) {
        std::vector<ExactNumber> sizes;
        for (const ExactNumber value : values) {
            if (std::isfinite(value) && value != 0) {
                sizes.push_back(std::abs(value));
            }
        }
        const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 2);
        std::nth_element(sizes.begin(), middle, sizes.end());
        return sizes.empty() ? 0 : *middle;
    }

    double relative_;
    ExactNumber absolute_;
};

}  // namespace cubekit::detail
