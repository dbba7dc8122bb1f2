// Quantised weights through the front door: teams, the choice, the workspace, the stated error, and the refusals.
#include "tests/support/graph_case.hpp"

namespace cubekit::test::weights {
namespace {

using Int4 = AscendC::int4b_t;

GemmOptions By(WeightMethod method) {
    GemmOptions options;
    options.weightMethod = method;
    return options;
}

/// The kernels are those of the property tests, which saves compiling more.
template <class A, class B>
Status Multiply(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<float>& c,
                const GemmOptions& options, Workspace workspace = Workspace::Owning()) {
    const auto bias = device.Upload<float>(std::vector<float>(c.shape.columns), {1, c.shape.columns});
    return Gemm(device, a, b, c, bias, workspace, options);
}

/// Small whole numbers, so that the result is exact in any order.
struct ExactCase {
    ExactCase(GemmCoord extent, bool isTransposed, uint32_t strip = 0)
        : shape(extent),
          a({shape.m, shape.k}, false, 1),
          q({shape.k, shape.n}, isTransposed, 2, strip),
          c({shape.m, shape.n}, false, 3) {
        a.Randomise(random);
        q.Randomise(random);
    }

    ::testing::AssertionResult HoldsProduct(WeightScale by) const {
        if (!emulation.Findings().empty()) {
            return ::testing::AssertionFailure() << ::testing::PrintToString(emulation.Findings());
        }
        return Holds(c, [&](uint32_t row, uint32_t column) {
            double sum = 0;
            for (uint32_t i = 0; i < shape.k; ++i) {
                sum += a.Value(row, i) * (q.Value(i, column) + by.offset) * by.scale;
            }
            return sum;
        });
    }

    testing::Emulation emulation{WithoutAutoSync()};
    Device device;
    std::mt19937 random{3};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    GemmCoord shape;
    StoredMatrix<half> a;
    StoredMatrix<Int4> q;
    StoredMatrix<float> c;
};

TEST(Weights, TeamsShareTheirPanelsOverSeveralRounds) {
    using Type = MatrixType<half, Order::Dynamic>;
    using Loop = BlockMmad<CFG_DYNAMIC, Type, Type, float, AtlasA2, StreamedWeights<half>>;
    using Kernel = DequantisingMatmul<
        MixedMatmul<Loop, BlockEpilogue<EpilogueStore, CFG_DYNAMIC, float>, WorkScheduler<CFG_DYNAMIC>>>;
    for (uint32_t seed = 0; seed < 6; ++seed) {
        // 6 x 3 tiles on 12 cores, so that half of them have none in the second round.
        const uint32_t team = seed % 2 == 0 ? 2 : 3;
        ExactCase test({90, 70, 2 * (101 + 8 * seed)}, seed % 3 == 0);
        const Storage a{DataType::F16, false, test.a.View().pitch};
        const Storage b{DataType::I4, test.q.View().transposed, test.q.View().pitch};
        PlanRequest request{{12, {16, 32, 0}, {16, 32, 32}, 1, 1, 2, 1}, Switches{}, false, Schedule{}};
        request.tiling.swizzle = {6, SwizzleDirection::Rows};
        request.switches->kReorder = seed < 4;
        request.schedule->prefetches = seed != 1;
        request.schedule->vectorStores = seed >= 2;
        const Problem problem =
            WithStreamedWeights({test.shape, a, b, {DataType::F32, false, test.c.View().pitch}}, DataType::F16);
        const Plan plan = MakePlan(CFG_DYNAMIC, problem, test.device.GetChip(), request).plan;
        const Matrix<uint8_t> crossing({4096, 4096});
        const Gm<uint8_t> ring(Kernel::GetWorkspaceSize(plan, a, team));
        Kernel::Arguments arguments{
            {plan, AddressOf(test.a.View()), AddressOf(test.q.View()), AddressOf(test.c.View())},
            a,
            b,
            {{}, {}, 0, {0.5F, 3}},
            ring.Address(),
            team};
        arguments.kernel.workspace = AddressOf(crossing);

        ASSERT_EQ(ToString(Launch<Kernel>(test.device.GetStream(), arguments)), "ok");
        ASSERT_TRUE(Synchronize(test.device.GetStream()));
        EXPECT_TRUE(test.HoldsProduct({0.5F, 3})) << "seed " << seed;

        const auto ruleWith = [&](const auto& change) {
            Kernel::Arguments changed = arguments;
            change(changed);
            return Kernel::Check(changed, test.device.GetChip()).rule;
        };
        EXPECT_EQ(ruleWith([](Kernel::Arguments& x) { x.team = 4; }), Rule::Teams);
        EXPECT_EQ(ruleWith([](Kernel::Arguments& x) { x.team = 0; }), Rule::Teams);
        EXPECT_EQ(ruleWith([](Kernel::Arguments& x) { x.a.pitch += 2; }), Rule::StreamedStorage);
        EXPECT_EQ(ruleWith([](Kernel::Arguments& x) { x.workspace = nullptr; }), Rule::Workspace);
    }
}

TEST(Weights, APlainViewIsStreamedAndStaysExact) {
    for (const uint32_t strip : {0, 64}) {
        ExactCase test({2, 150, 300}, strip != 0, strip);
        GemmOptions options;
        KernelChoice choice;
        options.choice = &choice;
        options.weights = {0.25F, -1};
        ASSERT_TRUE(Multiply(test.device, test.a.View(), test.q.View(), test.c.View(), options));
        EXPECT_EQ(choice.method, WeightMethod::Dequantise);
        EXPECT_TRUE(test.HoldsProduct(options.weights));
    }
}

TEST(Weights, APlainViewIsWidenedFirstWhereItCannotBeStreamed) {
    const auto methodWith = [](GemmOptions options, uint64_t bytes) {
        ExactCase test({20, 64, 64}, false);
        const Gm<uint8_t> memory(bytes);
        KernelChoice choice;
        options.choice = &choice;
        EXPECT_TRUE(
            Multiply(test.device, test.a.View(), test.q.View(), test.c.View(), options, {memory.Data(), bytes}));
        EXPECT_TRUE(test.HoldsProduct({}));
        return choice.method;
    };
    EXPECT_EQ(methodWith({}, 1 << 20), WeightMethod::Dequantise);
    EXPECT_EQ(methodWith({}, uint64_t{64} * 64 * sizeof(half)), WeightMethod::WidenFirst);
    EXPECT_EQ(methodWith(Nd2Nz::B, 1 << 20), WeightMethod::WidenFirst);
    EXPECT_EQ(methodWith(PlanRequest{{}, Switches{MatmulTemplate::Norm}}, 1 << 20), WeightMethod::WidenFirst);
    EXPECT_EQ(methodWith(By(WeightMethod::WidenFirst), 1 << 20), WeightMethod::WidenFirst);
}

/// Nothing is queued, so the operands need no memory. A given workspace is refused or not before they are missed.
KernelChoice ChoiceFor(GemmCoord shape, WeightMethod method, Workspace* given = nullptr) {
    Workspace query = Workspace::Query();
    const Device device;
    const MatrixView<Int4> q{nullptr, {shape.k, shape.n}, 0, true};
    const MatrixView<float> scales{nullptr, {shape.k / 128, shape.n}};
    GemmOptions options = By(method);
    KernelChoice choice;
    options.choice = &choice;
    choice.status = Gemm(device, MatrixView<half>{nullptr, {shape.m, shape.k}}, Dequantised(q, scales, 128),
                         MatrixView<float>{nullptr, {shape.m, shape.n}}, MatrixView<float>{nullptr, {1, shape.n}},
                         given != nullptr ? *given : query, options);
    return choice;
}

uint64_t WorkspaceFor(GemmCoord shape) {
    Workspace query = Workspace::Query();
    EXPECT_TRUE(ChoiceFor(shape, WeightMethod::Auto, &query).status);
    return query.NeededBytes();
}

TEST(Weights, FewRowsAreSplitUnlessThatIsForbidden) {
    const KernelChoice few = ChoiceFor({1, 8192, 4096}, WeightMethod::Auto);
    EXPECT_EQ(few.method, WeightMethod::SplitActivations);
    EXPECT_THAT(Explain(few, kChips[0]), ::testing::Contains(HasSubstr("each row of A is split into 3 terms")));
    EXPECT_EQ(ChoiceFor({1, 8192, 4096}, WeightMethod::Dequantise).method, WeightMethod::Dequantise);

    const KernelChoice many = ChoiceFor({2048, 8192, 4096}, WeightMethod::Auto);
    EXPECT_EQ(many.method, WeightMethod::Dequantise);
    EXPECT_GT(many.team, 1);
    EXPECT_THAT(Explain(many, kChips[0]), ::testing::Contains(HasSubstr("dequantise B from i4 to f16")));
}

TEST(Weights, TheWorkspaceDoesNotGrowWithB) {
    for (const uint32_t m : {1, 16, 300, 4096}) {
        for (const uint32_t side : {4096, 65536}) {  // The larger B has 2 GiB as it is stored.
            EXPECT_LT(WorkspaceFor({m, side, side}), 32 << 20) << m << " x " << side << " x " << side;
        }
    }
}

TEST(Weights, AWorkspaceForTheLargestBatchServesTheSmallerOnes) {
    const Gm<uint8_t> any(1);
    const auto ruleWith = [&](uint32_t m, uint64_t bytes) {
        Workspace given(any.Data(), bytes);
        return ChoiceFor({m, 4096, 4096}, WeightMethod::Auto, &given).status.rule;
    };
    const uint64_t bytes = WorkspaceFor({4096, 4096, 4096});
    for (const uint32_t m : {1, 16, 48, 64, 128, 700}) {
        EXPECT_EQ(ruleWith(m, bytes), Rule::NullOperand) << m;
    }
    EXPECT_EQ(ruleWith(128, 64 << 10), Rule::Workspace);
}

/// The root mean square of the error, over that of the result, for activations and weights that are normal.
template <class Q>
double RelativeError(WeightMethod method, float outlier) {
    const GemmCoord shape{2, 64, 1024};
    const Device device;
    std::mt19937 random(11);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    const StoredMatrix<half> a({shape.m, shape.k}, false, 0);
    const StoredMatrix<half> scales({shape.k / 128, shape.n}, false, 0);
    const StoredMatrix<float> c({shape.m, shape.n}, false, 0);
    StoredMatrix<Q> q({shape.k, shape.n}, true, 0);
    q.Randomise(random);
    for (uint32_t i = 0; i < shape.m * shape.k; ++i) {
        a.At(i / shape.k, i % shape.k) = std::normal_distribution<float>()(random) * (i % 500 == 7 ? outlier : 1);
    }
    for (uint32_t i = 0; i < shape.k / 128 * shape.n; ++i) {
        scales.At(i / shape.n, i % shape.n) = std::uniform_real_distribution<float>(0.005F, 0.02F)(random);
    }
    EXPECT_TRUE(Multiply(device, a.View(), Dequantised(q.View(), scales.View(), 128), c.View(), By(method)));
    double errors = 0;
    double results = 0;
    for (uint32_t at = 0; at < shape.m * shape.n; ++at) {
        double sum = 0;
        for (uint32_t i = 0; i < shape.k; ++i) {
            sum += a.Value(at / shape.n, i) * q.Value(i, at % shape.n) * scales.Value(i / 128, at % shape.n);
        }
        errors += std::pow(c.Value(at / shape.n, at % shape.n) - sum, 2);
        results += sum * sum;
    }
    return std::sqrt(errors / results);
}

TEST(Weights, TheUsualErrorIsAsStated) {
    EXPECT_LT(RelativeError<Int4>(WeightMethod::Dequantise, 1), 3e-4);
    EXPECT_LT(RelativeError<int8_t>(WeightMethod::SplitActivations, 1), 3e-4);
    EXPECT_LT(RelativeError<int8_t>(WeightMethod::SplitActivations, 1000), 3e-4);
    EXPECT_LT(RelativeError<Int4>(WeightMethod::SplitActivations, 1), 6e-4);
    EXPECT_LT(RelativeError<Int4>(WeightMethod::SplitActivations, 1000), 2.5e-3);
}

TEST(Weights, TheLargestSumsOfASegmentFitHalf) {
    const Device device;
    const auto a = device.Upload<half>(std::vector<float>(2048, 60000), {1, 2048});
    const auto eights = device.Upload<int8_t>(std::vector<int8_t>(size_t{16} * 2048, -128), {16, 2048});
    const auto fours = device.Upload<uint8_t>(std::vector<uint8_t>(size_t{16} * 1024, 0x88), {16, 1024});
    const auto c = device.Allocate<float>({1, 16});
    const GemmOptions splitting = By(WeightMethod::SplitActivations);

    ASSERT_TRUE(Multiply(device, a, Dequantised(Transposed(eights)), c, splitting));
    EXPECT_THAT(device.Download(c), Each(::testing::FloatNear(-128 * 2048 * 6e4F, 1.6e7F)));
    ASSERT_TRUE(Multiply(device, a, Dequantised(Transposed(AsInt4(fours))), c, splitting));
    EXPECT_THAT(device.Download(c), Each(::testing::FloatNear(-8 * 2048 * 6e4F, 1e6F)));
}

TEST(Weights, SplitActivationsStoreANarrowResultWithItsBiasAndRelu) {
    const Device device;
    const auto a = device.Upload<half>(std::vector<float>{1, 2, 3, -3}, {2, 2});
    const auto q = device.Upload<int8_t>(std::vector<int8_t>{4, -1, 0, 2, 1, 0}, {2, 3});
    const auto bias = device.Upload<half>(std::vector<float>{1, 2, -3}, {1, 3});
    const StoredMatrix<bfloat16_t> c({2, 3}, false, 2);
    ASSERT_TRUE(Gemm(device, a, Dequantised(q), Store(c.View(), Relu(Acc{} + PerColumn(bias))),
                     By(WeightMethod::SplitActivations)));
    const double expected[2][3] = {{9, 3, 0}, {7, 0, 0}};
    EXPECT_TRUE(Holds(c, [&](uint32_t row, uint32_t column) { return expected[row][column]; }));
}

TEST(Weights, AnActivationThatIsNotFiniteSpoilsItsRowAndNoOther) {
    for (const float bad : {std::numeric_limits<float>::infinity(), std::numeric_limits<float>::quiet_NaN()}) {
        const Device device;
        std::vector<float> values(size_t{2} * 200, 1);
        values[150] = bad;
        const auto a = device.Upload<half>(values, {2, 200});
        const auto q = device.Upload<int8_t>(std::vector<int8_t>(200, 2), {200, 1});
        const auto c = device.Allocate<float>({2, 1});
        ASSERT_TRUE(Multiply(device, a, Dequantised(q), c, By(WeightMethod::SplitActivations)));
        EXPECT_FALSE(std::isfinite(device.Download(c)[0]));
        EXPECT_NEAR(device.Download(c)[1], 400, 0.4);
    }
}

TEST(Weights, EmptyProductsGiveZerosOrNothing) {
    for (const GemmCoord shape : {GemmCoord{3, 8, 0}, GemmCoord{0, 8, 128}, GemmCoord{3, 0, 128}}) {
        for (const WeightMethod method : {WeightMethod::Auto, WeightMethod::Dequantise}) {
            ExactCase test(shape, false);
            const StoredMatrix<half> scales({shape.k / 128, shape.n}, false, 0);
            EXPECT_EQ(ToString(Multiply(test.device, test.a.View(), Dequantised(test.q.View(), scales.View(), 128),
                                        test.c.View(), By(method))),
                      "ok");
            EXPECT_TRUE(test.HoldsProduct({}));
        }
    }
}

class WeightRules : public ::testing::Test {
protected:
    Rule With(const MatrixView<Scaled<Int4>>& b, const GemmOptions& options = {}) const {
        return Multiply(test.device, test.a.View(), b, test.c.View(), options).rule;
    }

    MatrixView<half> Table(uint32_t rows, uint32_t columns) const { return {memory.Data(), {rows, columns}}; }

    ExactCase test{{4, 48, 200}, false};
    MatrixView<Int4> q = test.q.View();
    Gm<half> memory{1000, half{1}};
};

TEST_F(WeightRules, TablesMustSuitTheWeights) {
    EXPECT_EQ(With(Dequantised(q, Table(2, 48), Table(2, 48), 128)), Rule::Ok);
    EXPECT_EQ(With(Dequantised(q, Table(2, 48), 100)), Rule::GroupSize);
    EXPECT_EQ(With(Dequantised(q, Table(2, 48))), Rule::TableRows);
    EXPECT_EQ(With(Dequantised(q, Table(1, 1), 128)), Rule::TableRows);
    EXPECT_EQ(With(Dequantised(q, Table(2, 47), 128)), Rule::TableColumns);
    EXPECT_EQ(With(Dequantised(q, Transposed(Table(48, 2)), 128)), Rule::TableLayout);
    EXPECT_EQ(With(Dequantised(q, Stacked(Table(4, 48), 2), 128)), Rule::GroupCount);
    EXPECT_EQ(With(Dequantised(q, MatrixView<half>{memory.Data(), {2, 48}, 40}, 128)), Rule::Pitch);
    EXPECT_EQ(With(Dequantised(q, MatrixView<half>{nullptr, {1, 48}})), Rule::NullOperand);
    EXPECT_EQ(With(Dequantised(q, MatrixView<float>{test.c.View().data, {1, 48}})), Rule::Overlap);
    EXPECT_EQ(With({q, {{reinterpret_cast<uint64_t>(memory.Data()), DataType::I8, 1, 48}}}), Rule::TableType);
    EXPECT_EQ(ToString(Multiply(test.device, test.a.View(), Dequantised(q, Table(4, 48), Table(3, 48), 64),
                                test.c.View(), {})),
              "zeros: the table has 3 rows, and K with a group size of 64 needs 4; give a row for each group of K, or "
              "one row and a group size of 0 [TableRows]");
}

TEST_F(WeightRules, AWeightScaleIsGivenOnce) {
    GemmOptions scaling;
    scaling.weights.scale = 2;
    EXPECT_EQ(With(Dequantised(q, Table(1, 48)), scaling), Rule::TwoScales);
    EXPECT_EQ(With(Dequantised(q, WeightScale{3}), scaling), Rule::TwoScales);
    scaling.weightMethod = WeightMethod::Dequantise;
    ASSERT_EQ(With(Dequantised(q), scaling), Rule::Ok);
    EXPECT_TRUE(test.HoldsProduct({2}));
}

TEST_F(WeightRules, AMethodOrAPlanThatCannotWorkIsRefused) {
    const GemmOptions splitting = By(WeightMethod::SplitActivations);
    GemmOptions tuned = splitting;
    tuned.request.tiling.base.n = 32;
    const Gm<int64_t> list(std::vector<int64_t>{200});
    EXPECT_EQ(With(Dequantised(q, Table(7, 48), 32), splitting), Rule::CannotSplit);
    EXPECT_EQ(With(Dequantised(q), tuned), Rule::TunedSplit);
    EXPECT_EQ(With(Dequantised(q), By(WeightMethod::WidenFirst)), Rule::WeightMethod);
    EXPECT_EQ(With(Dequantised(q), Nd2Nz::B), Rule::WeightMethod);
    EXPECT_EQ(With(Dequantised(q), PlanRequest{{}, Switches{MatmulTemplate::Norm}}), Rule::StreamingPlan);
    EXPECT_EQ(With(Dequantised(q), PlanRequest{{0, {16, 32, 0}, {16, 16, 16}}}), Rule::StreamingPlan);
    EXPECT_EQ(With(Dequantised(q), PlanRequest{{}, {}, false, Schedule{KSplit::Stream, true}}), Rule::StreamingPlan);
    EXPECT_EQ(
        With(Dequantised(q, Table(2, 48), 128), PlanRequest{{0, {0, 0, 72}}, {}, false, Schedule{KSplit::Slices}}),
        Rule::WeightCut);
    EXPECT_EQ(With(Dequantised(q, Table(2, 48), 128), GroupedAlongK(MatrixView<int64_t>{list.Data(), {1, 1}})),
              Rule::ScalesAlongK);
    EXPECT_EQ(Multiply(test.device, test.a.View(), q, test.c.View(), splitting).rule, Rule::WeightMethod);
    EXPECT_EQ(Multiply(test.device, test.a.View(), MatrixView<half>{memory.Data(), q.shape}, test.c.View(),
                       By(WeightMethod::Dequantise))
                  .rule,
              Rule::WeightMethod);
    EXPECT_EQ(
        ChooseWeightKernel(CFG_DYNAMIC, {{1, 16, 16}, {DataType::F32}, {DataType::I4}, {DataType::F32}}, {}, kChips[0])
            .status.rule,
        Rule::WeightTypes);
}

}  // namespace
}  // namespace cubekit::test::weights
