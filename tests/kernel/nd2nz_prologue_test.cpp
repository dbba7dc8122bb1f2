// ND to NZ on the vector cores, before a kernel and in one of the user's own.
#include <set>

#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

template <class In>
class Prologue : public ::testing::Test {};
using Inputs = ::testing::Types<int8_t, half, float>;
TYPED_TEST_SUITE(Prologue, Inputs, );

TYPED_TEST(Prologue, ConvertsEitherOperandInEitherOrder) {
    std::mt19937 random(3);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    for (uint32_t round = 0; round < 24; ++round) {
        const auto extent = [&] { return static_cast<uint32_t>(1 + random() % (random() % 3 == 0 ? 300 : 24)); };
        GraphCase<TypeParam> test({extent(), extent(), extent()}, {}, (round & 1) != 0, (round & 2) != 0);
        SCOPED_TRACE(fmt::format("round {}: {} x {} x {}", round, test.shape.m, test.shape.n, test.shape.k));
        test.options.nd2nz = static_cast<Nd2Nz>(1 + round % 3);
        const auto out = test.template Output<AccumulatorType<TypeParam>>();
        ASSERT_TRUE(test.Runs(Store(out.View(), Acc{})));
        ASSERT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return test.Product(r, c); }));
        ASSERT_NE(test.stores, 0);
    }
}

TEST(Nd2NzPrologue, TakesNoInnerExtentAndRowsOfAnyLength) {
    for (const GemmCoord shape : {GemmCoord{5, 7, 0}, GemmCoord{2, 70001, 2}}) {
        GraphCase<> test(shape);
        test.options.nd2nz = Nd2Nz::Both;
        const auto out = test.Output<float>();
        ASSERT_TRUE(test.Runs(Store(out.View(), Acc{})));
        EXPECT_TRUE(Holds(out, [&](uint32_t r, uint32_t c) { return test.Product(r, c); }));
    }
}

TEST(Nd2NzPrologue, RefusesAPlanForOtherOperandsAndAMissingWorkspace) {
    using Kernel = Nd2NzPrologue<DefaultMatmul<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>, float>>;
    const Problem stored{{16, 16, 16}, {DataType::F16}, {DataType::F16}, {DataType::F32}};
    const Plan plan = MakePlan(CFG_DYNAMIC, WithNzInputs(stored, false, true), kChips[0]).plan;
    uint8_t any = 0;
    Kernel::Arguments arguments{{plan, &any, &any, &any, nullptr}, stored.a, stored.b, nullptr};
    EXPECT_EQ(Kernel::Check(arguments, kChips[0]).rule, Rule::Workspace);
    arguments.workspace = &any;
    EXPECT_TRUE(Kernel::Check(arguments, kChips[0]));
    arguments.b.transposed = true;
    EXPECT_EQ(Kernel::Check(arguments, kChips[0]).rule, Rule::PrologueStorage);
}

TEST(ConvertNdToNz, LaysOutStripsAndPadsWithZeros) {
    constexpr uint32_t kRows = 150;
    constexpr uint32_t kColumns = 531;
    constexpr uint32_t kPitch = 540;
    const Gm<uint16_t> nd((kRows - 1) * kPitch + kColumns, 0xffff);
    const Gm<uint16_t> nz(160 * 544, 0xffff);
    std::vector<uint16_t> expected(size_t{160} * 544);
    for (uint32_t i = 0; i < kRows * kColumns; ++i) {
        const uint32_t row = i / kColumns;
        const uint32_t column = i % kColumns;
        expected[(column / 16 * 160 + row) * 16 + column % 16] = nd[row * kPitch + column] =
            static_cast<uint16_t>(i | 1);
    }
    const auto kernel = [&] {
        AscendC::TPipe pipe;
        AscendC::TBuf<> buffer;
        pipe.InitBuffer(buffer, Nd2NzConverter::kUbBytes);
        ConvertNdToNz(nz.Tensor(), nd.Tensor(), kRows, kColumns, kPitch, buffer.Get<uint8_t>());
    };
    EXPECT_THAT(RunKernel(KernelType::AivOnly, 2, kernel, WithoutAutoSync()), IsEmpty());
    EXPECT_EQ(nz.Values(), expected);
    EXPECT_EQ(NzBytes(kRows, kColumns * 2), 2 * expected.size());
}

}  // namespace
}  // namespace cubekit::test
