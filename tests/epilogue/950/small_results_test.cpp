// Graphs that read and write the small floats, with and without scales.
#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {
namespace small_results {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

double ValueOf(uint32_t code, DataType type) { return detail::SmallToFloat(static_cast<uint8_t>(code), type); }

/// The nearest finite value of the type, by a search of its codes. Only hifloat8 takes ties away from zero.
double Nearest(double x, DataType type) {
    const double size = std::min(std::abs(x), 1e6);
    double best = 0;
    for (uint32_t code = 1; code < 1U << (BitsOf(type) - 1); ++code) {
        const double value = ValueOf(code, type);
        const double gain = std::abs(best - size) - std::abs(value - size);
        best = gain > 0 || (gain == 0 && (type == DataType::HIF8 ? value > best : code % 2 == 0)) ? value : best;
    }
    return std::isnan(x) ? x : std::copysign(best, x);
}

/// Bytes with junk between their rows, which a graph sees as elements of a small float.
struct Packed {
    Packed(MatrixShape extents, DataType element)
        : shape(extents),
          type(element),
          bytes({shape.rows, static_cast<uint32_t>(BytesOf(type, shape.columns))}, false, 3) {}

    template <class T>
    MatrixView<T> As() const {
        return {reinterpret_cast<T*>(bytes.View().data), shape, bytes.View().pitch * ElementsPerByte(type)};
    }

    GraphOperand Untyped() const { return {bytes.View().data, shape.rows, shape.columns, bytes.View().pitch, type}; }

    uint32_t Code(uint32_t row, uint32_t column) const {
        return BitsOf(type) == 8 ? bytes.At(row, column) : bytes.At(row, column / 2) >> (column % 2 * 4) & 15;
    }

    double Value(uint32_t row, uint32_t column) const { return ValueOf(Code(row, column), type); }

    MatrixShape shape;
    DataType type;
    StoredMatrix<uint8_t> bytes;
};

TEST(SmallResults, StoresAndCastsRoundAndSaturateAndLoadsAreExact) {
    // Every value and every tie of the three types, with the floats on either side.
    std::vector<float> values{0, kInfinity, -kInfinity, NAN, 1e30F, 0x1p-140F};
    for (int exponent = -24; exponent < 17; ++exponent) {
        for (int sixteenths = 16; sixteenths < 32; ++sixteenths) {
            const float x =
                std::ldexp(static_cast<float>(sixteenths % 3 == 0 ? -sixteenths : sixteenths), exponent - 4);
            values.insert(values.end(), {x, std::nextafter(x, 0.0F), std::nextafter(x, 2 * x)});
        }
    }
    const MatrixShape shape{14, 141};
    ASSERT_EQ(values.size(), shape.Elements());
    GraphCase<> test({shape.rows, shape.columns, 1});
    const auto in = test.Output<float>();
    for (uint32_t i = 0; i < values.size(); ++i) {
        in.At(i / shape.columns, i % shape.columns) = values[i];
    }
    const Packed outs[] = {{shape, DataType::E4M3}, {shape, DataType::E5M2}, {shape, DataType::HIF8}};
    const auto cast = test.Output<float>();
    const auto loaded = test.Output<float>();
    constexpr Var<0> x;
    ASSERT_TRUE(
        test.Runs(Let(x, Load(in.View()), Store(outs[0].As<fp8_e4m3fn_t>(), x), Store(outs[1].Untyped(), x),
                      Store(outs[2].As<hifloat8_t>(), x), Store(cast.View(), Quantize<fp8_e4m3fn_t>(x, 0.25)))));
    EXPECT_TRUE(Holds(cast, [&](uint32_t r, uint32_t c) { return Nearest(in.Value(r, c) / 4, DataType::E4M3); }));
    for (const Packed& out : outs) {
        ASSERT_TRUE(test.Runs(Store(loaded.View(), Load(out.Untyped()))));
        EXPECT_TRUE(Holds(loaded, [&](uint32_t r, uint32_t c) { return Nearest(in.Value(r, c), out.type); }))
            << NameOf(out.type);
        EXPECT_TRUE(out.bytes.IsSlackIntact());
    }
}

/// Runs of 32 values, each of its own size: from subnormal to the largest, with ties, zeros and some that are not
/// finite.
void FillInRuns(const StoredMatrix<float>& matrix, std::mt19937& random, int widestExponent, bool hasSpecials) {
    const MatrixShape shape = matrix.View().shape;
    for (uint32_t row = 0; row < shape.rows; ++row) {
        const int exponent = static_cast<int>(random() % (2 * widestExponent)) - widestExponent - 10;
        for (uint32_t column = 0, kind = 0; column < shape.columns; ++column) {
            kind = column % 32 == 0 ? static_cast<uint32_t>(random() % 8) : kind;
            const float coarse = static_cast<float>(random() % 129) - 64;
            const float value = kind < 4 ? coarse : coarse + static_cast<float>(random() % 3) * 0x1p-17F;
            matrix.At(row, column) =
                kind == 0 || row == 1 ? 0 : std::ldexp(value, std::min(exponent + static_cast<int>(kind), 121));
        }
        if (hasSpecials && row % 4 == 2) {
            matrix.At(row, static_cast<uint32_t>(random() % shape.columns)) = row % 8 == 2 ? NAN : -kInfinity;
        }
    }
}

/// Rows are filled up to an even length with a zero, as the host's quantiser needs for fp4.
std::vector<float> EvenRows(const StoredMatrix<float>& matrix) {
    const MatrixShape shape = matrix.View().shape;
    std::vector<float> values;
    for (uint32_t row = 0; row < shape.rows; ++row) {
        for (uint32_t column = 0; column < detail::AlignUp(shape.columns, 2); ++column) {
            values.push_back(column < shape.columns ? matrix.At(row, column) : 0);
        }
    }
    return values;
}

/// The scales have the host's bits, and each element is the nearest to its quotient in double.
template <class Scale>
void ExpectQuantised(const StoredMatrix<float>& in, const Packed& out, const StoredMatrix<Scale>& scales,
                     const QuantisedMatrix<Scale>& host) {
    SCOPED_TRACE(NameOf(out.type));
    const uint32_t blocks = host.ScaleShape().columns;
    for (uint32_t row = 0; row < out.shape.rows; ++row) {
        for (uint32_t block = 0; block < scales.View().shape.columns; ++block) {
            ASSERT_EQ(detail::emu::ToWord(scales.At(row, block)),
                      block < blocks ? detail::emu::ToWord(host.scales[row * blocks + block]) : 0)
                << "row " << row << ", block " << block;
        }
        for (uint32_t column = 0; column < detail::AlignUp(out.shape.columns, ElementsPerByte(out.type)); ++column) {
            const double scale = detail::ValueOfScale(scales.At(row, column / host.block.columns));
            const bool isZero = std::isnan(scale) || column == out.shape.columns;
            const double quotient = isZero ? 0 : static_cast<float>(in.Value(row, column) / scale);
            ASSERT_EQ(out.Value(row, column), Nearest(quotient, out.type)) << "row " << row << ", column " << column;
        }
    }
    EXPECT_TRUE(out.bytes.IsSlackIntact() && scales.IsSlackIntact());
}

TEST(SmallResults, MxAgreesWithTheHostsQuantiser) {
    // With a base N of 96, the last tile of 160 has no room for the scale that completes the pair.
    const std::pair<uint32_t, uint32_t> cases[] = {{1, 0}, {33, 32}, {160, 96}, {160, 0}, {255, 128}, {1091, 1120}};
    uint32_t turn = 0;
    for (const auto& [n, baseN] : cases) {
        SCOPED_TRACE(fmt::format("N = {}, base N = {}", n, baseN));
        const MatrixShape shape{n < 1000 ? 19U : 3U, n};
        GraphCase<> test({shape.rows, n, 1}, PlanRequest{{0, {}, {16, baseN, 16}}});
        const auto in = test.Output<float>();
        FillInRuns(in, test.random, 135, true);
        in.At(1, 0) = n == 1 ? 0x1.cp-127F : 0x1.dp-127F;  // At and past what e1m2 holds under the smallest scale.
        const MxScaleRule rule = ++turn % 2 == 0 ? MxScaleRule::Ocp : MxScaleRule::RoundUp;
        const MatrixShape table{shape.rows, detail::AlignUp(detail::CeilDiv(n, 32), turn == 4 ? 1 : 2)};
        const Packed outs[] = {
            {shape, DataType::E4M3}, {shape, DataType::E5M2}, {shape, DataType::E2M1}, {shape, DataType::E1M2}};
        const StoredMatrix<uint8_t> scales[] = {
            {table, false, 0}, {table, false, 1}, {table, false, 2}, {table, false, 3}};
        const auto eights = StoreMx(outs[0].As<fp8_e4m3fn_t>(), scales[0].View(),
                                    StoreMx(outs[1].As<fp8_e5m2_t>(), scales[1].View(), Load(in.View()), rule), rule);
        ASSERT_TRUE(test.Runs(StoreMx(outs[2].As<fp4x2_e2m1_t>(), scales[2].View(),
                                      StoreMx(outs[3].As<fp4x2_e1m2_t>(), scales[3].View(), eights, rule), rule)));
        for (uint32_t i = 0; i < 4; ++i) {
            ExpectQuantised(
                in, outs[i], scales[i],
                QuantiseToMx(EvenRows(in), {shape.rows, detail::AlignUp(n, 2)}, outs[i].type, KAxis::AlongRows, rule));
        }
    }
}

TEST(SmallResults, FloatScalesAgreeWithTheHostsQuantiser) {
    for (const uint32_t n : {1, 64, 129, 449}) {
        SCOPED_TRACE(n);
        const MatrixShape shape{19, n};
        GraphCase<> test({shape.rows, n, 1}, n == 449 ? TilesOf(16, 256) : PlanRequest{});
        const auto in = test.Output<float>();
        const auto finite = test.Output<float>();
        FillInRuns(in, test.random, 90, true);
        FillInRuns(finite, test.random, 80, false);
        const Packed outs[] = {{shape, DataType::E4M3}, {shape, DataType::HIF8}, {shape, DataType::E5M2}};
        const MatrixShape table{shape.rows, detail::CeilDiv(n, 128)};
        const StoredMatrix<float> scales[] = {{table, false, 0}, {table, false, 1}, {{shape.rows, 1}, false, 0}};
        const auto inner = StoreBlockScaled(outs[1].As<hifloat8_t>(), scales[1].View(), Load(in.View()));
        ASSERT_TRUE(test.Runs(All(StoreBlockScaled(outs[0].As<fp8_e4m3fn_t>(), scales[0].View(), inner),
                                  QuantizeRows(outs[2].As<fp8_e5m2_t>(), scales[2].View(), Load(finite.View())))));
        const MatrixShape even{shape.rows, detail::AlignUp(n, 2)};
        ExpectQuantised(in, outs[0], scales[0], QuantiseInBlocks(EvenRows(in), even, outs[0].type, {1, 128}));
        ExpectQuantised(in, outs[1], scales[1], QuantiseInBlocks(EvenRows(in), even, outs[1].type, {1, 128}));
        for (uint32_t row = 0; row < shape.rows; ++row) {  // Here a row of zeros has the scale 0, and on the host 1.
            scales[2].At(row, 0) = scales[2].At(row, 0) == 0 ? 1 : scales[2].At(row, 0);
        }
        ExpectQuantised(finite, outs[2], scales[2],
                        QuantiseInBlocks(EvenRows(finite), even, outs[2].type, {1, even.columns}));
    }
}

/// A gated product in MXFP4, for each matrix of a batch.
class GatedMx : public ::testing::Test {
protected:
    template <class Scale>
    Status Run(const MatrixView<fp4x2_e2m1_t>& out, const MatrixView<Scale>& outScales) {
        const auto graph = StoreMx(Stacked(out, 2), Stacked(outScales, 2), SwiGlu(Acc{} * 0.0625));
        return Gemm(test.device, Stacked(test.a.View(), 2), test.b.View(), graph, test.options);
    }

    static constexpr uint32_t kM = 2 * 9;
    static constexpr uint32_t kN = 210;
    GraphCase<> test{{kM, 2 * kN, 48}};
    Packed hidden{{kM, kN}, DataType::E2M1};
    StoredMatrix<uint8_t> scales{{kM, 7}, false, 0};
};

TEST_F(GatedMx, IsTheNextProductsA) {
    const PlanRequest sliced{{3, {16, 96, 16}, {16, 96, 16}}, Switches{}, false, Schedule{KSplit::Slices}};
    for (const PlanRequest& request : {PlanRequest{}, sliced}) {
        test.options = request;
        ASSERT_TRUE(test.IsClean(Run(hidden.As<fp4x2_e2m1_t>(), scales.View())));
        std::vector<float> identity(size_t{kN} * kN);
        for (uint32_t i = 0; i < kN; ++i) {
            identity[i * kN + i] = 1;
        }
        const auto b = QuantiseToMx(identity, {kN, kN}, DataType::E2M1, KAxis::DownColumns);
        const auto bytes = test.device.Upload<uint8_t>(b.bytes, b.ByteShape());
        const auto bScales = test.device.Upload<uint8_t>(b.scales, b.ScaleShape());
        const StoredMatrix<float> out({kM, kN}, false, 0);
        ASSERT_TRUE(test.IsClean(Gemm(test.device, MxScaled(hidden.As<fp4x2_e2m1_t>(), scales.View()),
                                      MxScaled(AsFp4<fp4x2_e2m1_t>(bytes), bScales), out.View())));
        const auto gated = [&](uint32_t r, uint32_t c) {
            return test.Product(r, c) / (1 + std::exp(-test.Product(r, c) / 16)) * test.Product(r, kN + c) / 256;
        };
        for (uint32_t r = 0; r < kM; ++r) {
            for (uint32_t c = 0; c < kN; ++c) {
                const double scale = std::ldexp(1, scales.At(r, c / 32) - 127);
                ASSERT_NEAR(out.Value(r, c), Nearest(gated(r, c) / scale * (1 + 1e-6), DataType::E2M1) * scale,
                            std::abs(Nearest(gated(r, c) / scale * (1 + 1e-6), DataType::E2M1) -
                                     Nearest(gated(r, c) / scale * (1 - 1e-6), DataType::E2M1)) *
                                scale);
                ASSERT_LT(std::abs(gated(r, c)), 8.001 * scale);
            }
        }
    }
}

TEST_F(GatedMx, IsRefusedWhereItCannotWork) {
    const MatrixView<fp4x2_e2m1_t> out = hidden.As<fp4x2_e2m1_t>();
    const MatrixView<uint8_t> table = scales.View();
    EXPECT_EQ(Run(out, MatrixView<uint8_t>{table.data, {kM, 6}}).rule, Rule::ResultScales);
    EXPECT_EQ(Run(out, MatrixView<uint8_t>{table.data, {kM, 7}, 6}).rule, Rule::Pitch);
    EXPECT_EQ(Run(out, MatrixView<uint8_t>{hidden.bytes.View().data, {kM, 7}}).rule, Rule::Overlap);
    EXPECT_EQ(Run({out.data, out.shape, kN + 1}, table).rule, Rule::WholeBytes);
    test.options = TilesOf(16, 48);
    EXPECT_THAT(ToString(Run(out, table)), HasSubstr("at column 48, within a block of 32"));
    EXPECT_EQ(hidden.Code(0, 0), 15U);

    const GraphOperand nibbles{table.data, kM, 2 * kN, 0, DataType::E2M1};  // Without scales.
    EXPECT_EQ(EpilogueGraph<decltype(Store(nibbles, Acc{}))>::Check(test.shape, Store(nibbles, Acc{})).rule,
              Rule::GraphOperand);
}

TEST(SmallResults, TheAutomaticChoiceKeepsBlocksWhole) {
    const testing::Emulation emulation{UsualSettings()};
    std::mt19937 random(3);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    const auto extent = [&] { return 1 + static_cast<uint32_t>(random() % (8U << random() % 11)); };
    for (uint32_t i = 0; i < 60; ++i) {
        Problem problem{
            {extent(), 2 * extent(), extent()}, {DataType::F16}, {DataType::F16, i % 5 == 0}, {DataType::F16}};
        problem.isGated = i % 3 == 0;
        problem.columnBlock = i % 2 == 0 ? 32 : 128;
        const KernelChoice choice = ChooseKernel(CFG_DYNAMIC, problem, CurrentChip(), {{}, Nd2Nz::Auto, true});
        ASSERT_TRUE(choice.status) << ToString(problem) << ": " << ToString(choice.status);
        const Tiling& tiling = choice.plan.tiling;
        EXPECT_EQ(tiling.base.n % problem.columnBlock, 0U) << ToString(problem);
        EXPECT_TRUE(tiling.single.n % problem.columnBlock == 0 || tiling.single.n >= ResultShape(problem).n);
    }
}

}  // namespace small_results
}  // namespace
}  // namespace cubekit::test
