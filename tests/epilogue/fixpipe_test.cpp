// What stays in Fixpipe, with no vector pass.
#include <algorithm>

#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

TEST(FixpipeEpilogue, TakesAGraphOfBiasAndReluWithNoWorkspace) {
    GraphCase<> test({37, 51, 20});
    const auto bias = test.Input<float>({1, 51});
    const auto out = test.Output<half>();
    Workspace none;
    const Status status = Gemm(test.device.GetStream(), test.a.View(), test.b.View(),
                               Store(out.View(), Relu(Acc{} + PerColumn(bias.View()))), none);
    ASSERT_TRUE(test.IsClean(status ? Synchronize(test.device.GetStream()) : status));
    EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return std::max(test.Product(r, c) + bias.At(0, c), 0.0); }));
    EXPECT_EQ(test.stores, 0);
}

TEST(FixpipeEpilogue, ScalesByTensorAndByColumn) {
    using Input = MatrixType<int8_t>;
    using Kernel = DefaultMatmul<CFG_DYNAMIC, Input, Input, half>;
    GraphCase<int8_t> test({37, 151, 20});
    const StoredMatrix<uint64_t> words({1, 151}, false, 0);
    for (const Quantisation quantisation : {Quantisation::Scalar, Quantisation::Vector}) {
        const auto scale = [&](uint32_t c) {
            return quantisation == Quantisation::Scalar ? 0.125F : static_cast<float>(c + 1) / 1024;
        };
        for (uint32_t c = 0; c < 151; ++c) {
            words.At(0, c) = QuantWord(scale(c));
        }
        const auto out = test.Output<half>();
        Problem problem{test.shape, detail::StorageOf(test.a.View()), detail::StorageOf(test.b.View()),
                        detail::StorageOf(out.View())};
        problem.quantisation = quantisation;
        const Plan plan = MakePlan(CFG_DYNAMIC, problem, test.device.GetChip(), TilesOf(32, 64)).plan;
        const StoreOptions options = quantisation == Quantisation::Scalar
                                         ? StoreOptions{true, words.At(0, 0)}
                                         : StoreOptions{true, 0, AddressOf(words.View())};
        const Status status = Launch<Kernel>(
            test.device.GetStream(),
            {plan, AddressOf(test.a.View()), AddressOf(test.b.View()), AddressOf(out.View()), nullptr, options});
        ASSERT_TRUE(test.IsClean(status ? Synchronize(test.device.GetStream()) : status));
        EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return std::max(test.Product(r, c) * scale(c), 0.0); }));
    }
}

}  // namespace
}  // namespace cubekit::test
