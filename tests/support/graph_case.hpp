// A small random product for a graph to work on, and the comparison of its outputs with formulas in double.
#pragma once

#include <atomic>
#include <functional>
#include <limits>

#include "tests/support/product_case.hpp"

namespace cubekit::test {

/// An element's value, by row and column.
using Formula = std::function<double(uint32_t, uint32_t)>;

/// Half of the distance between neighbours of a floating type, relative to their size.
template <class T>
inline constexpr double kRounding = std::is_integral_v<T>     ? 0
                                    : std::is_same_v<T, half> ? 0x1p-11
                                    : sizeof(T) == 2          ? 0x1p-8
                                                              : 0x1p-24;

template <class In = half>
struct GraphCase {
    explicit GraphCase(GemmCoord extent, const PlanRequest& plan = {}, bool transposeA = false, bool transposeB = false)
        : shape(extent), a({shape.m, shape.k}, transposeA, 3), b({shape.k, shape.n}, transposeB, 1), options(plan) {
        a.Randomise(random);
        b.Randomise(random);
    }

    double Product(uint32_t row, uint32_t column) const {
        double sum = 0;
        for (uint32_t i = 0; i < shape.k; ++i) {
            sum += static_cast<double>(a.At(row, i)) * static_cast<double>(b.At(i, column));
        }
        return sum;
    }

    /// M x N, with junk between its rows.
    template <class T>
    StoredMatrix<T> Output() const {
        return {{shape.m, shape.n}, false, 5};
    }

    template <class T>
    StoredMatrix<T> Input(MatrixShape extent) {
        StoredMatrix<T> matrix(extent, false, extent.columns > 1 ? 2 : 0);
        matrix.Randomise(random);
        return matrix;
    }

    /// Succeeds if the call is accepted and the emulator has no finding.
    template <class Graph>
    ::testing::AssertionResult Runs(const Graph& graph) {
        return IsClean(Gemm(device, a.View(), b.View(), graph, options));
    }

    ::testing::AssertionResult IsClean(const Status& status) {
        const std::vector<Finding> findings = emulation.TakeFindings();
        return ::testing::AssertionResult(status && findings.empty())
               << ToString(status) << " " << ::testing::PrintToString(findings);
    }

    std::atomic<uint64_t> stores{0};  ///< Instructions in the pipe by which vector cores write GM.
    testing::Emulation emulation{
        WithoutAutoSync(), [this](const testing::Instruction& seen) { stores += std::strcmp(seen.pipe, "MTE3") == 0; }};
    Device device;
    std::mt19937 random{7};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    GemmCoord shape;
    StoredMatrix<In> a;
    StoredMatrix<In> b;
    GemmOptions options;
};

/// Each element is within its type's rounding of the formula, plus the two tolerances. Nothing else is written.
template <class T>
::testing::AssertionResult Holds(const StoredMatrix<T>& matrix, const Formula& formula, double relative = 0,
                                 double absolute = 0) {
    const MatrixShape shape = matrix.View().shape;
    for (uint32_t row = 0; row < shape.rows; ++row) {
        for (uint32_t column = 0; column < shape.columns; ++column) {
            const auto got = static_cast<double>(matrix.At(row, column));
            double expected = formula(row, column);
            if (std::abs(expected) > std::numeric_limits<float>::max()) {
                expected *= std::numeric_limits<double>::infinity();
            }
            const bool isClose = std::isfinite(expected) ? std::abs(got - expected) <=
                                                               (kRounding<T> + relative) * std::abs(expected) + absolute
                                                         : got == expected || (std::isnan(got) && std::isnan(expected));
            if (!isClose) {
                return ::testing::AssertionFailure()
                       << "[" << row << "][" << column << "] is " << got << ", not " << expected;
            }
        }
    }
    return ::testing::AssertionResult(matrix.IsSlackIntact()) << "it wrote between rows";
}

/// Base tiles of that size, one to a task.
inline PlanRequest TilesOf(uint32_t m, uint32_t n, uint32_t cores = 0) { return {{cores, {m, n, 0}, {m, n, 32}}}; }

}  // namespace cubekit::test
