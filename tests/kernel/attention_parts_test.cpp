// The public parts of attention, in kernels of their own.
#include <cmath>
#include <functional>

#include "cubekit/config/attention_call.hpp"
#include "cubekit/epilogue/online_softmax.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test::attention_parts {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;
using Floats = std::vector<float>;

/// A vector core, with values that go between the host and UB in full order.
struct Bench {
    Values Put(const Floats& values) {
        const auto count = static_cast<uint32_t>(detail::AlignUp(values.size(), RowOps::kBlock));
        const Values ub = resources.Allocate<float, AscendC::TPosition::VECCALC>(count * sizeof(float));
        for (uint32_t i = 0; i < count; ++i) {
            ub.SetValue(i, i < values.size() ? values[i] : 0);
        }
        Fence();
        return ub;
    }

    ValueRows Put(const Floats& values, uint32_t rows) {
        const uint32_t columns = static_cast<uint32_t>(values.size()) / rows;
        return {Put(values), rows, columns, columns};
    }

    static Floats Get(const Values& ub, size_t count) {
        Fence();
        Floats values(count);
        for (uint32_t i = 0; i < count; ++i) {
            values[i] = ub.GetValue(i);
        }
        Fence();
        return values;
    }

    KernelScope<> scope;
    CoreResources resources;
    RowOps ops{resources};
};

std::vector<Finding> OnBench(const std::function<void(Bench&)>& body) {
    return RunOnVector(
        [&] {
            Bench bench;
            body(bench);
        },
        WithoutAutoSync(Strict()));
}

/// Whole numbers, so that their sums are exact.
Floats Pattern(size_t count) {
    Floats values(count);
    for (size_t i = 0; i < count; ++i) {
        values[i] = static_cast<float>(i * 7919 % 1013) - 600;
    }
    return values;
}

TEST(RowOps, ReduceEachRow) {
    for (const MatrixShape shape : {MatrixShape{1, 64}, {128, 64}, {5, 576}, {4, 1984}}) {
        const Floats x = Pattern(shape.Elements());
        Floats max(shape.rows, -INFINITY);
        Floats sum(shape.rows);
        for (size_t i = 0; i < x.size(); ++i) {
            max[i / shape.columns] = std::max(max[i / shape.columns], x[i]);
            sum[i / shape.columns] += x[i];
        }
        const auto body = [&](Bench& bench) {
            const ValueRows rows = bench.Put(x, shape.rows);
            const Values out = bench.Put(Floats(shape.rows));
            bench.ops.Max(out, rows);
            EXPECT_EQ(Bench::Get(out, shape.rows), max);
            bench.ops.Sum(out, rows);
            EXPECT_EQ(Bench::Get(out, shape.rows), sum);
        };
        EXPECT_THAT(OnBench(body), IsEmpty());
    }
}

TEST(RowOps, BroadcastAlongEachRowAndLeaveThePadding) {
    for (const MatrixShape shape : {MatrixShape{2, 300}, {9, 70}, {131, 5}}) {
        const uint32_t pitch = detail::AlignUp(shape.columns, RowOps::kBlock) + RowOps::kBlock;
        const Floats x = Pattern(size_t{shape.rows} * pitch);
        const Floats a = Pattern(shape.rows);
        Floats expected = x;
        for (size_t i = 0; i < x.size(); ++i) {
            expected[i] = i % pitch < shape.columns ? ((x[i] + a[i / pitch]) * a[i / pitch] - a[i / pitch]) / 4 : x[i];
        }
        const auto body = [&](Bench& bench) {
            const ValueRows rows(bench.Put(x), shape.rows, shape.columns, pitch);
            const Values perRow = bench.Put(a);
            bench.ops.Add(rows, perRow);
            bench.ops.Mul(rows, perRow);
            bench.ops.Sub(rows, perRow);
            bench.ops.Div(rows, bench.Put(Floats(shape.rows, 4)));
            EXPECT_EQ(Bench::Get(rows.Data(), x.size()), expected);
        };
        EXPECT_THAT(OnBench(body), IsEmpty());
    }
}

TEST(RowOps, FillExactlyTheGivenColumns) {
    constexpr uint32_t kColumns = 200;
    const auto body = [&](Bench& bench) {
        for (const uint32_t rows : {1, 3}) {
            for (const KeyRange range : {KeyRange{0, 200}, {3, 4}, {7, 7}, {61, 190}, {64, 128}}) {
                Floats expected(rows * kColumns, 1);
                const ValueRows x = bench.Put(expected, rows);
                RowOps::Fill(x, range.begin, range.end, 2);
                for (uint32_t row = 0; row < rows; ++row) {
                    std::fill_n(expected.data() + row * kColumns + range.begin, range.Count(), 2.0F);
                }
                EXPECT_EQ(Bench::Get(x.Data(), expected.size()), expected);
            }
        }
    };
    EXPECT_THAT(OnBench(body), IsEmpty());
}

TEST(OnlineSoftmax, GivesTheSameWeightsInStepsAndAfterAMerge) {
    constexpr uint32_t kRows = 3;
    // Row 0 rises from step to step, row 1 falls, and row 2 is masked.
    const float levels[3][kRows] = {{1000, 5, kMaskedScore}, {1001, 4, kMaskedScore}, {1003, 2, kMaskedScore}};
    const auto body = [&](Bench& bench) {
        const auto step = [&](OnlineSoftmax& softmax, uint32_t index, bool isFirst, const ValueRows& summed) {
            Floats scores(kRows * 64, kMaskedScore);  // Step i has one score, in column i.
            for (uint32_t row = 0; row < kRows; ++row) {
                scores[row * 64 + index] = levels[index][row];
            }
            const ValueRows x = bench.Put(scores, kRows);
            softmax.BeginStep(kRows, isFirst);
            softmax.Exponentiate(x, 0);
            const SoftmaxState state = softmax.EndStep();
            bench.ops.Mul(summed, state.rescale);
            VectorOps(kRows * 64).Add(summed.Data(), summed.Data(), x.Data());
            return state;
        };
        OnlineSoftmax own(bench.resources, bench.ops, kRows);
        OnlineSoftmax other(bench.resources, bench.ops, kRows);
        const ValueRows ownSum = bench.Put(Floats(kRows * 64, 9), kRows);  // A first step's rescale clears it.
        const ValueRows otherSum = bench.Put(Floats(kRows * 64), kRows);
        step(own, 0, true, ownSum);
        step(own, 1, false, ownSum);
        const SoftmaxState handed = step(other, 2, true, otherSum);
        const SoftmaxState merged = own.Merge(handed.max, handed.sum);
        bench.ops.Mul(ownSum, merged.rescale);
        bench.ops.Mul(otherSum, own.MergedRescale());
        VectorOps(kRows * 64).Add(ownSum.Data(), ownSum.Data(), otherSum.Data());
        own.Normalise(ownSum, merged, 0);

        Floats expected(kRows * 64);
        for (uint32_t row = 0; row < 2; ++row) {
            const auto weight = [&](uint32_t index) { return std::exp(levels[index][row] - levels[0][row]); };
            for (uint32_t index = 0; index < 3; ++index) {
                expected[row * 64 + index] = weight(index) / (weight(0) + weight(1) + weight(2));
            }
        }
        EXPECT_THAT(Bench::Get(ownSum.Data(), expected.size()), Pointwise(FloatNear(1e-6F), expected));
    };
    EXPECT_THAT(OnBench(body), IsEmpty());
}

TEST(OnlineSoftmax, StopsAtRowsThatItCannotTake) {
    const auto lastWords = [](uint32_t stepRows, uint32_t firstRow, uint32_t columns) {
        ::testing::internal::CaptureStdout();
        const std::vector<Finding> findings = OnBench([&](Bench& bench) {
            OnlineSoftmax softmax(bench.resources, bench.ops, 16);
            softmax.BeginStep(stepRows, true);
            softmax.Exponentiate({bench.ops.Spare(), 2, columns, columns}, firstRow);
        });
        std::string words = ::testing::internal::GetCapturedStdout();
        EXPECT_THAT(findings, testing::HasFinding(FindingKind::Assertion));
        return words;
    };
    EXPECT_THAT(lastWords(17, 0, 64), HasSubstr("[SoftmaxRows]"));
    EXPECT_THAT(lastWords(16, 4, 64), HasSubstr("[SoftmaxRows]"));
    EXPECT_THAT(lastWords(9, 8, 64), HasSubstr("[SoftmaxRows]"));
    EXPECT_THAT(lastWords(16, 0, 72), HasSubstr("cannot take 2 rows of 72 values"));
}

}  // namespace
}  // namespace cubekit::test::attention_parts
