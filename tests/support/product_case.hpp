// One product with random operands, run through the front door and compared with a plain triple loop.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include "cubekit/cubekit.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {

struct ProductCase {
    GemmCoord shape{};
    bool transposeA = false;
    bool transposeB = false;
    bool hasBias = false;
    /// Elements past each stored row of A, B and C.
    uint32_t slackA = 0;
    uint32_t slackB = 0;
    uint32_t slackC = 0;
    PlanRequest request{};
    uint32_t seed = 1;
    testing::InstructionFilter dropsSync{};
};

/// The allocation ends with the last element, so a read past it is a finding. Slack holds bytes of 0xff, which are NaN.
template <class T>
class StoredMatrix {
public:
    StoredMatrix(MatrixShape shape, bool transposed, uint32_t slack)
        : shape_(shape),
          transposed_(transposed),
          pitch_(uint64_t{transposed ? shape.rows : shape.columns} + slack),
          memory_(shape.Elements() == 0 ? 0 : Offset(shape.rows - 1, shape.columns - 1) + 1, Junk()) {}

    /// Small integers, so that every floating sum is exact in any order; int8 takes its whole range.
    void Randomise(std::mt19937& random) {
        for (uint32_t row = 0; row < shape_.rows; ++row) {
            for (uint32_t column = 0; column < shape_.columns; ++column) {
                const auto draw = static_cast<int32_t>(random() % 256) - 128;
                At(row, column) = static_cast<T>(std::is_integral_v<T> ? draw : draw % 9);
            }
        }
    }

    T& At(uint32_t row, uint32_t column) const { return memory_[Offset(row, column)]; }
    MatrixView<T> View() const { return {memory_.Data(), shape_, pitch_, transposed_}; }

    bool IsSlackIntact() const {
        const std::vector<T> values = memory_.Values();
        const T junk = Junk();
        for (size_t i = 0; i < values.size(); ++i) {
            if (i % pitch_ >= shape_.columns && detail::emu::ToWord(values[i]) != detail::emu::ToWord(junk)) {
                return false;
            }
        }
        return true;
    }

private:
    static T Junk() { return detail::emu::FromWord<T>(~uint64_t{0}); }
    uint64_t Offset(uint64_t row, uint64_t column) const {
        return transposed_ ? column * pitch_ + row : row * pitch_ + column;
    }

    MatrixShape shape_;
    bool transposed_;
    uint64_t pitch_;
    Gm<T> memory_;
};

/// Rounds an integer to `bits` significant bits, ties to even, without the emulator's conversions.
inline double RoundToBits(double value, int bits) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits);
}

/// Succeeds if the product is exact, nothing else is written, and the emulator has no finding.
template <class In, class Out = AccumulatorType<In>, const MatmulConfig& Config = CFG_DYNAMIC,
          class Bias = AccumulatorType<In>, class ArchTag = AtlasA2>
::testing::AssertionResult Multiplies(const ProductCase& test, const testing::Settings& settings = {},
                                      const testing::InstructionObserver& observer = nullptr) {
    testing::Emulation emulation(WithoutAutoSync(settings), observer);
    emulation.DropSync(test.dropsSync);
    const auto [m, n, k] = test.shape;
    std::mt19937 random(test.seed);
    StoredMatrix<In> a({m, k}, test.transposeA, test.slackA);
    StoredMatrix<In> b({k, n}, test.transposeB, test.slackB);
    StoredMatrix<Bias> bias({1, n}, false, 0);
    const StoredMatrix<Out> c({m, n}, false, test.slackC);
    a.Randomise(random);
    b.Randomise(random);
    bias.Randomise(random);

    const Device device;
    const Status status = test.hasBias
                              ? Gemm<Config, ArchTag>(device, a.View(), b.View(), c.View(), bias.View(), test.request)
                              : Gemm<Config, ArchTag>(device, a.View(), b.View(), c.View(), test.request);
    if (!status || !emulation.Findings().empty()) {
        return ::testing::AssertionFailure()
               << ToString(status) << " " << ::testing::PrintToString(emulation.Findings());
    }
    std::vector<double> rightFactor(size_t{k} * n);
    for (size_t i = 0; i < rightFactor.size(); ++i) {
        rightFactor[i] = static_cast<double>(b.At(static_cast<uint32_t>(i / n), static_cast<uint32_t>(i % n)));
    }
    for (uint32_t row = 0; row < m; ++row) {
        std::vector<double> sums(n);
        for (uint32_t i = 0; i < k; ++i) {
            const auto factor = static_cast<double>(a.At(row, i));
            const double* factors = rightFactor.data() + size_t{i} * n;
            for (double *sum = sums.data(), *end = sum + n; sum != end; ++sum, ++factors) {
                *sum += factor * *factors;
            }
        }
        for (uint32_t column = 0; column < n; ++column) {
            const double sum = sums[column] + (test.hasBias ? static_cast<double>(bias.At(0, column)) : 0);
            const double expected = RoundToBits(sum, std::is_same_v<Out, half> ? 11 : sizeof(Out) == 2 ? 8 : 53);
            if (const auto got = static_cast<double>(c.At(row, column)); got != expected) {
                return ::testing::AssertionFailure()
                       << "C[" << row << "][" << column << "] is " << got << ", not " << expected;
            }
        }
    }
    return c.IsSlackIntact() ? ::testing::AssertionSuccess()
                             : ::testing::AssertionFailure() << "it wrote between rows of C";
}

}  // namespace cubekit::test
