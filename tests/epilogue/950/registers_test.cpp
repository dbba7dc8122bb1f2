// What is particular to graphs in registers. The tests of nodes, operations and routing run on this chip too.
#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {
namespace graphs_in_registers {

struct SquarePlus {
    static constexpr uint32_t kTemps = 1;

    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x, const V& y) const {
        v.Mul(v.Temp(0), x, x);
        v.Add(out, v.Temp(0), y);
    }
};

struct TensorSquarePlus {
    static constexpr uint32_t kTemps = 1;

    CUBEKIT_DEVICE void operator()(const VectorOps& v, const Values& out, const Values& x, const Values& y) const {
        SquarePlus{}(v, out, x, y);
    }
};

/// A node of the user's own, which doubles its child's value.
template <class Child>
struct Doubled : VisitorCompute<op::Muls, Child> {
    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        return VisitorCompute<op::Muls, Child>{{}, {2}, this->arguments}.Evaluate(visit);
    }
};

template <class Child>
Doubled<Child> Double(const Child& child) {
    return {child * 0};
}

/// Whole tiles from UB, in several pieces; and the sums of a split K, from GM.
std::vector<PlanRequest> Requests() {
    PlanRequest sliced{{3, {32, 80, 16}, {32, 80, 16}}, Switches{}, false, Schedule{KSplit::Slices}};
    PlanRequest atomic = sliced;
    atomic.schedule->isAtomic = true;
    return {TilesOf(96, 272, 1), sliced, atomic};
}

TEST(GraphsInRegisters, MixWithOperationsOnTensors) {
    for (const PlanRequest& request : Requests()) {
        GraphCase<> test({71, 275, 40}, request);
        const auto bias = test.Input<half>({1, 275});
        const auto first = test.Output<float>();
        const auto second = test.Output<float>();
        constexpr Var<0> x;
        constexpr Var<1> y;
        // The inner x hides the outer one, and only the outer one and y have to reach UB.
        const auto nested = Apply(TensorSquarePlus{}, y, Apply(TensorSquarePlus{}, PerColumn(bias.View()), x));
        ASSERT_TRUE(test.Runs(Let(x, Acc{} + 1,
                                  Let(y, Store(first.View(), Let(x, x * 0.5, Apply(SquarePlus{}, x, 3))) * 0 + Acc{},
                                      Store(second.View(), nested - x + y)))));
        EXPECT_TRUE(Holds(first, [&](uint32_t r, uint32_t c) { return std::pow(test.Product(r, c) + 1, 2) / 4 + 3; }));
        EXPECT_TRUE(Holds(second, [&](uint32_t r, uint32_t c) {
            return std::pow(test.Product(r, c), 2) + std::pow(bias.Value(0, c), 2) + test.Product(r, c);
        }));
    }
}

TEST(GraphsInRegisters, TakeTheUsersOwnNodesInEachHalfOfAGate) {
    for (const PlanRequest& request : Requests()) {
        GraphCase<> test({37, 2 * 279, 40}, request);
        const StoredMatrix<float> out({37, 279}, false, 1);
        ASSERT_TRUE(test.Runs(Store(out.View(), FirstHalf(Double(Acc{} + 1) + Acc{}) - SecondHalf(Double(Acc{})))));
        EXPECT_TRUE(Holds(
            out, [&](uint32_t r, uint32_t c) { return 3 * test.Product(r, c) + 2 - 2 * test.Product(r, 279 + c); }));
    }
}

TEST(GraphsInRegisters, KeepSubnormalsAsOnA2) {
    GraphCase<> test({1, 2, 1});
    const auto tiny = test.Output<float>();
    const auto low = test.Output<float>();
    tiny.At(0, 0) = 0x1p-140F;
    tiny.At(0, 1) = 0x1.8p-127F;
    low.At(0, 0) = -87.5F;
    low.At(0, 1) = -88.7F;
    const StoredMatrix<float> outs[] = {test.Output<float>(), test.Output<float>(), test.Output<float>(),
                                        test.Output<float>(), test.Output<float>()};
    const auto x = Load(tiny.View());
    const auto y = Load(low.View());
    ASSERT_TRUE(
        test.Runs(All(Store(outs[0].View(), Ln(x)), Store(outs[1].View(), Sqrt(x)), Store(outs[2].View(), x * 3 / x),
                      Store(outs[3].View(), Exp(y)), Store(outs[4].View(), Sigmoid(y)))));
    const auto expect = [](const StoredMatrix<float>& out, const StoredMatrix<float>& in, double (*function)(double)) {
        EXPECT_TRUE(Holds(
            out, [&](uint32_t r, uint32_t c) { return function(in.Value(r, c)); }, 1e-6));
    };
    expect(outs[0], tiny, [](double p) { return std::log(p); });
    expect(outs[1], tiny, [](double p) { return std::sqrt(p); });
    expect(outs[2], tiny, [](double) { return 3.0; });
    expect(outs[3], low, [](double p) { return std::exp(p); });
    expect(outs[4], low, [](double p) { return 1 / (1 + std::exp(-p)); });
}

using Forwarding = decltype(Forward<fp8_e5m2_t>(Acc{} * 2));

struct ForwardingKernel {
    CUBEKIT_DEVICE void operator()() const {
        const KernelScope<> scope;
        CoreResources resources;
        BlockEpilogue<EpilogueVisitor<false>, CFG_DYNAMIC, half, Forwarding> epilogue(resources, {2, 3, 0}, graph,
                                                                                      nullptr);
        epilogue({{GlobalMatrix<half>(in, 2, 3, 3)}}, GlobalMatrix<fp8_e5m2_t>(out, 2, 3, 3));
        epilogue.Finish();
    }

    Forwarding graph;
    GM_ADDR in;
    GM_ADDR out;
};

TEST(GraphsInRegisters, ForwardToADestinationOfTheKernels) {
    const testing::Emulation emulation{WithoutAutoSync()};
    const Device device;
    const auto in = device.Upload<half>(std::vector<float>{1, -3, 4.5F, 5.5F, 0, 60000}, {2, 3});
    const auto out = device.Allocate<fp8_e5m2_t>({2, 3});
    LaunchBody<KernelType::AivOnly>(device.GetStream(), 1,
                                    ForwardingKernel{Forward<fp8_e5m2_t>(Acc{} * 2), AddressOf(in), AddressOf(out)});
    EXPECT_THAT(device.DownloadAs<float>(out), ElementsAre(2, -6, 8, 12, 0, 57344));
    EXPECT_THAT(emulation.Findings(), IsEmpty());
}

using BiasAndGelu = decltype(Store(MatrixView<half>{}, Gelu(Acc{} + PerColumn(MatrixView<float>{}))));

/// The same graph as a node of the user's own, all of which runs on tensors.
struct OnTensors : BiasAndGelu {};

TEST(GraphsInRegisters, NeedNoSlotsForTheirValues) {
    constexpr UbBudget kBudget = BlockEpilogue<EpilogueVisitor<true>, CFG_DYNAMIC, float, BiasAndGelu>::kBudget;
    // Two stages of the halves, of a product from GM and of the bias; and the sum of a split K.
    EXPECT_EQ(kBudget.bytes, kBudget.pieceElements * (2 * (2 + 4) + 4) + 2 * 4096);
    EXPECT_GT(kBudget.pieceElements,
              (2 * BlockEpilogue<EpilogueVisitor<true>, CFG_DYNAMIC, float, OnTensors>::kBudget.pieceElements));
}

TEST(GraphsInRegisters, MakeOneFunctionOfAPiece) {
    GraphCase<> test({16, 200, 16}, TilesOf(16, 208, 1));
    const auto bias = test.Input<float>({1, 200});
    const auto out = test.Output<half>();
    std::atomic<uint32_t> tasks{0};
    std::atomic<uint64_t> bytes{0};
    const testing::Emulation emulation(UsualSettings(), [&](const testing::Instruction& seen) {
        if (std::strcmp(seen.pipe, "V") == 0 && seen.bytesWritten != 0) {
            ++tasks;
            bytes += seen.bytesWritten;
        }
    });
    ASSERT_TRUE(test.Runs(Store(out.View(), Gelu(Acc{} + PerColumn(bias.View())))));
    EXPECT_THAT(emulation.Findings(), IsEmpty());
    EXPECT_EQ(tasks, 2U);  // One on each vector core.
    EXPECT_EQ(bytes, 16 * 200 * sizeof(half));
}

TEST(GraphsInRegisters, AReductionAcrossStripsNeedsItsBarrier) {
    GraphCase<> test({5, 130, 2}, TilesOf(16, 144, 1));
    const StoredMatrix<float> rows({5, 1}, false, 0);
    const StoredMatrix<float> all({1, 1}, false, 0);
    const auto ofRows = ReduceEachRow(Reduction::Sum, rows.View(), Acc{});
    const auto ofAll = ReduceAll(Reduction::Max, all.View(), Acc{});
    ASSERT_TRUE(test.Runs(ofRows) && test.Runs(ofAll));
    test.emulation.DropSync(
        [](const testing::Instruction& seen) { return std::strcmp(seen.name, "LocalMemBar") == 0; });
    EXPECT_THAT(test.Runs(ofRows).message(), HasSubstr("add LocalMemBar"));
    EXPECT_THAT(test.Runs(ofAll).message(), HasSubstr("add LocalMemBar"));
}

}  // namespace graphs_in_registers
}  // namespace
}  // namespace cubekit::test
