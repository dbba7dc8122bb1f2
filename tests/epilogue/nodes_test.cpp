// The loads, stores and reductions of a graph, on ragged shapes.
#include <algorithm>

#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

struct Ragged {
    const char* name;
    GemmCoord shape;
    PlanRequest request;
};

class Nodes : public ::testing::TestWithParam<Ragged> {
protected:
    template <class T>
    static double Of(const StoredMatrix<T>& matrix, uint32_t row, uint32_t column) {
        return static_cast<double>(matrix.At(row, column));
    }

    GraphCase<> test{GetParam().shape, GetParam().request};
    const uint32_t m = test.shape.m;
    const uint32_t n = test.shape.n;
};

INSTANTIATE_TEST_SUITE_P(Shapes, Nodes,
                         ::testing::Values(Ragged{"OneElement", {1, 1, 1}, {}}, Ragged{"OneRow", {1, 2051, 5}, {}},
                                           Ragged{"OneColumn", {1203, 1, 3}, {}},
                                           Ragged{"ALastTileOfOneRow", {33, 77, 9}, TilesOf(32, 48)},
                                           Ragged{"TilesOfSeveralPieces", {255, 263, 2}, TilesOf(128, 256, 1)},
                                           Ragged{"TallTiles", {1030, 13, 2}, TilesOf(1024, 16)},
                                           Ragged{"WideTiles", {3, 1100, 2}, TilesOf(16, 1024)},
                                           Ragged{"ThousandsOfTiles", {17, 16 * 1010 + 3, 1}, TilesOf(16, 16, 3)},
                                           Ragged{"NoInnerExtent", {19, 21, 0}, {}}),
                         [](const auto& each) { return each.param.name; });

TEST_P(Nodes, LoadsAndBroadcasts) {
    const auto matrix = test.Input<bfloat16_t>({m, n});
    const auto bytes = test.Input<uint8_t>({m, n});
    const auto columns = test.Input<half>({1, n});
    const auto rows = test.Input<int8_t>({m, 1});
    const auto one = test.Input<int32_t>({1, 1});
    const auto out = test.Output<float>();
    ASSERT_TRUE(
        test.Runs(Store(out.View(), (Acc{} + Load(matrix.View())) * PerRow(Transposed(rows.View())) -
                                        Load(bytes.View()) + PerColumn(columns.View()) * PerTensor(one.View()))));
    EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) {
        return (test.Product(r, c) + Of(matrix, r, c)) * Of(rows, r, 0) - Of(bytes, r, c) +
               Of(columns, 0, c) * Of(one, 0, 0);
    }));
}

TEST_P(Nodes, SharedValuesAndSeveralStores) {
    const auto halves = test.Output<half>();
    const auto brains = test.Output<bfloat16_t>();
    const auto words = test.Output<int32_t>();
    const auto bytes = test.Output<int8_t>();
    constexpr Var<0> x;
    constexpr Var<1> square;
    ASSERT_TRUE(test.Runs(Let(x, Store(halves.View(), Acc{} + 0.3),
                              Let(square, x * x, Store(brains.View(), square), Store(words.View(), square - x)),
                              Store(bytes.View(), x * 3))));
    const auto at = [&](uint32_t r, uint32_t c) { return test.Product(r, c) + 0.3; };
    EXPECT_TRUE(Holds(halves, at, 1e-6));
    EXPECT_TRUE(Holds(
        brains, [&](uint32_t r, uint32_t c) { return at(r, c) * at(r, c); }, 1e-6));
    EXPECT_TRUE(Holds(
        words, [&](uint32_t r, uint32_t c) { return at(r, c) * (at(r, c) - 1); }, 1e-6, 0.5));
    EXPECT_TRUE(
        Holds(bytes, [&](uint32_t r, uint32_t c) { return std::clamp(std::rint(at(r, c) * 3), -128.0, 127.0); }));
}

TEST_P(Nodes, Reductions) {
    // With an offset, no value is 0, so padding that got in would show.
    for (const auto& [kind, offset] : {std::pair{Reduction::Sum, 1}, {Reduction::Max, -999}, {Reduction::Min, 999}}) {
        const StoredMatrix<float> rows({m, 1}, false, 0);
        const StoredMatrix<float> columns({1, n}, false, 0);
        const StoredMatrix<float> all({1, 1}, false, 0);
        ASSERT_TRUE(test.Runs(
            ReduceAll(kind, all.View(),
                      ReduceEachRow(kind, rows.View(), ReduceEachColumn(kind, columns.View(), Acc{} + offset)))));
        const auto over = [&, kind = kind, offset = offset](uint32_t row, uint32_t height, uint32_t column,
                                                            uint32_t width) {
            double result = test.Product(row, column) + offset;
            for (uint32_t i = 1; i < height * width; ++i) {
                const double value = test.Product(row + i / width, column + i % width) + offset;
                result = kind == Reduction::Sum   ? result + value
                         : kind == Reduction::Max ? std::max(result, value)
                                                  : std::min(result, value);
            }
            return result;
        };
        EXPECT_TRUE(Holds(rows, [&](uint32_t r, uint32_t) { return over(r, 1, 0, n); }));
        EXPECT_TRUE(Holds(columns, [&](uint32_t, uint32_t c) { return over(0, m, c, 1); }));
        EXPECT_TRUE(Holds(all, [&](uint32_t, uint32_t) { return over(0, m, 0, n); }));
    }
}

TEST(GraphOperands, MayBeTypedAtRunTimeOrAbsent) {
    GraphCase<int8_t> test({21, 45, 70});
    const auto residual = test.Input<half>({21, 45});
    const auto out = test.Output<int32_t>();
    const auto untyped = [](const auto& view, DataType type) {
        return GraphOperand{reinterpret_cast<uint8_t*>(view.data), view.shape.rows, view.shape.columns, view.pitch,
                            type};
    };
    ASSERT_TRUE(
        test.Runs(Store(untyped(out.View(), DataType::I32),
                        Acc{} + Load(untyped(residual.View(), DataType::F16)).Or(1) + Load(GraphOperand{}).Or(7))));
    EXPECT_TRUE(Holds(
        out, [&](uint32_t r, uint32_t c) { return test.Product(r, c) + static_cast<double>(residual.At(r, c)) + 7; }));
}

TEST(GraphOperands, OfSmallFloatsNeedRegisters) {
    GraphCase<int8_t> test({4, 6, 2});
    const auto bytes = test.Output<uint8_t>();
    const GraphOperand out{bytes.View().data, 4, 6, bytes.View().pitch, DataType::E4M3};
    const auto graph = Store(out, Acc{} + Load(GraphOperand{}).Or(1) + Load(GraphOperand{}).Or(7));
    EXPECT_EQ(Gemm(test.device, test.a.View(), test.b.View(), graph).rule,
              DefaultArch::kValue.abilities.registers ? Rule::Ok : Rule::GraphOperand);
}

TEST(GraphOperands, OfTheWrongFormAreRefusedAndNothingIsWritten) {
    GraphCase<> test({4, 6, 2});
    const auto out = test.Output<float>();
    const auto ruleFor = [&](MatrixView<float> matrix, MatrixView<float> vector) {
        return Gemm(test.device, test.a.View(), test.b.View(), Store(out.View(), Load(matrix) + PerRow(vector))).rule;
    };
    float* data = out.View().data;
    EXPECT_EQ(ruleFor({data, {3, 6}}, {data, {4, 1}}), Rule::GraphRows);
    EXPECT_EQ(ruleFor({data, {4, 6}}, {data, {1, 6}}), Rule::GraphColumns);
    EXPECT_EQ(ruleFor({data, {4, 6}, 0, true}, {data, {4, 1}}), Rule::GraphLayout);
    EXPECT_EQ(ruleFor({data, {4, 6}, 5}, {data, {4, 1}}), Rule::Pitch);
    EXPECT_EQ(ruleFor({nullptr, {4, 6}}, {data, {4, 1}}), Rule::NullOperand);
    EXPECT_TRUE(Holds(out, [](uint32_t, uint32_t) { return NAN; }));
}

}  // namespace
}  // namespace cubekit::test
