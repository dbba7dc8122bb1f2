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
    /// In NZ, the slack is rows past the end of each strip.
    Format formatA = Format::Nd;
    Format formatB = Format::Nd;
    Format formatC = Format::Nd;
};

/// The allocation ends with the last element, so a read past it is a finding. Slack holds bytes of 0xff, which are NaN.
template <class T>
class StoredMatrix {
public:
    /// With `strip` it is NZ, in strips of so many columns. Zeros fill up the last.
    StoredMatrix(MatrixShape shape, bool transposed, uint32_t slack, uint32_t strip = 0)
        : shape_(shape),
          transposed_(transposed),
          strip_(strip),
          pitch_(uint64_t{transposed == (strip == 0) ? shape.rows : shape.columns} + slack),
          memory_(shape.Elements() == 0 ? 0 : detail::CeilDiv(Span(), kPerCell), Junk()) {
        for (uint32_t row = 0; strip != 0 && row < Padded().rows; ++row) {
            for (uint32_t column = 0; column < Padded().columns; ++column) {
                row >= shape.rows || column >= shape.columns ? Set(row, column, 0) : void();
            }
        }
    }

    /// Small integers, so that every floating sum is exact in any order; int8 and int4 take their whole range.
    void Randomise(std::mt19937& random) {
        for (uint32_t row = 0; row < shape_.rows; ++row) {
            for (uint32_t column = 0; column < shape_.columns; ++column) {
                const auto draw = static_cast<int32_t>(random() % 256) - 128;
                Set(row, column, std::is_integral_v<Cell> ? draw : draw % 9);
            }
        }
    }

    T& At(uint32_t row, uint32_t column) const { return memory_[Offset(row, column)]; }

    double Value(uint32_t row, uint32_t column) const {
        const uint64_t at = Offset(row, column);
        if constexpr (kPerCell == 2) {
            return ((memory_[at / 2] >> (at % 2 * 4) & 15) ^ 8) - 8;
        } else {
            return static_cast<double>(memory_[at]);
        }
    }

    MatrixView<T> View() const {
        return {reinterpret_cast<T*>(memory_.Data()), shape_, pitch_, transposed_,
                strip_ != 0 ? Format::Nz : Format::Nd};
    }

    bool IsSlackIntact() const {
        const std::vector<T> values = memory_.Values();
        const T junk = Junk();
        for (size_t i = 0; i < values.size(); ++i) {
            const bool isSlack = strip_ != 0 ? i / strip_ % pitch_ >= shape_.rows : i % pitch_ >= shape_.columns;
            if (isSlack && detail::emu::ToWord(values[i]) != detail::emu::ToWord(junk)) {
                return false;
            }
        }
        return true;
    }

private:
    static constexpr uint32_t kPerCell = kDataTypeOf<T> == DataType::I4 ? 2 : 1;
    using Cell = std::conditional_t<kPerCell == 2, uint8_t, T>;

    static Cell Junk() { return detail::emu::FromWord<Cell>(~uint64_t{0}); }

    MatrixShape Padded() const {
        return {transposed_ && strip_ != 0 ? detail::AlignUp(shape_.rows, strip_) : shape_.rows,
                !transposed_ && strip_ != 0 ? detail::AlignUp(shape_.columns, strip_) : shape_.columns};
    }

    uint64_t Span() const { return Offset(Padded().rows - 1, Padded().columns - 1) + 1; }

    void Set(uint32_t row, uint32_t column, int32_t value) {
        const uint64_t at = Offset(row, column);
        Cell& cell = memory_[at / kPerCell];
        if constexpr (kPerCell == 2) {
            cell = static_cast<Cell>(at % 2 == 0 ? (cell & 0xf0) | (value & 15) : (cell & 15) | (value & 15) << 4);
        } else {
            cell = static_cast<Cell>(value);
        }
    }

    uint64_t Offset(uint64_t row, uint64_t column) const {
        const uint64_t down = transposed_ ? column : row;
        const uint64_t across = transposed_ ? row : column;
        return strip_ != 0 ? (across / strip_ * pitch_ + down) * strip_ + across % strip_ : down * pitch_ + across;
    }

    MatrixShape shape_;
    bool transposed_;
    uint32_t strip_;
    uint64_t pitch_;
    Gm<Cell> memory_;
};

/// Rounds an integer to `bits` significant bits, ties to even, without the emulator's conversions.
inline double RoundToBits(double value, int bits) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits);
}

/// Succeeds if the product is exact, nothing else is written, and the emulator has no finding.
template <class In, class Out = AccumulatorType<In>, const MatmulConfig& Config = CFG_DYNAMIC,
          class Bias = AccumulatorType<In>, class ArchTag = DefaultArch>
::testing::AssertionResult Multiplies(const ProductCase& test, const testing::Settings& settings = UsualSettings(),
                                      const testing::InstructionObserver& observer = nullptr) {
    testing::Emulation emulation(WithoutAutoSync(settings), observer);
    emulation.DropSync(test.dropsSync);
    const auto [m, n, k] = test.shape;
    std::mt19937 random(test.seed);
    const uint32_t strip = 256 / BitsOf(kDataTypeOf<In>);
    const bool splitsChannels =
        test.request.switches ? test.request.switches->channelSplit : Config.isEnableChannelSplit;
    StoredMatrix<In> a({m, k}, test.transposeA, test.slackA, test.formatA == Format::Nz ? strip : 0);
    StoredMatrix<In> b({k, n}, test.transposeB, test.slackB, test.formatB == Format::Nz ? strip : 0);
    StoredMatrix<Bias> bias({1, n}, false, 0);
    const StoredMatrix<Out> c({m, n}, false, test.slackC, test.formatC != Format::Nz ? 0 : splitsChannels ? 8 : 16);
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
        rightFactor[i] = b.Value(static_cast<uint32_t>(i / n), static_cast<uint32_t>(i % n));
    }
    for (uint32_t row = 0; row < m; ++row) {
        std::vector<double> sums(n);
        for (uint32_t i = 0; i < k; ++i) {
            const double factor = a.Value(row, i);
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
