#include <algorithm>

#include "tests/support/cube_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

template <class T>
class AtomicOf : public ::testing::Test {
protected:
    /// Eight cores on four threads each send a row to the same 32 elements, which start as a ninth row.
    template <class Combine>
    void Check(void (*enable)(), const Combine& combine) {
        const Numbers x = Draw(9 * 32, 1);
        const Source<T> in(x);
        Numbers expected(x.end() - 32, x.end());
        const Gm<T> out(As<T>(expected));
        const auto body = [&] {
            const LocalTensor<T> ub(TPosition::VECCALC, 0, 32);
            enable();
            DataCopy(ub, in.InGm()[GetBlockIdx() * 32], 32);
            Fence();
            DataCopy(out.Tensor(), ub, 32);
            DisableDmaAtomic();
        };
        testing::Settings settings;
        settings.threads = 4;
        EXPECT_THAT(RunKernel(KernelType::AivOnly, 8, body, settings), IsEmpty());
        for (uint32_t i = 0; i < 8 * 32; ++i) {
            expected[i % 32] = combine(expected[i % 32], x[i]);
        }
        EXPECT_EQ(out.template Values<double>(), expected);
    }
};
using AtomicTypes = ::testing::Types<float, half, bfloat16_t, int32_t, int16_t, int8_t>;
TYPED_TEST_SUITE(AtomicOf, AtomicTypes, );

TYPED_TEST(AtomicOf, CombinesTheRowsOfSeveralCores) {
    this->Check([] { SetAtomicAdd<TypeParam>(); }, [](double a, double b) { return a + b; });
    this->Check([] { SetAtomicMax<TypeParam>(); }, [](double a, double b) { return std::max(a, b); });
    this->Check([] { SetAtomicMin<TypeParam>(); }, [](double a, double b) { return std::min(a, b); });
}

TEST(Atomic, CoversFixpipeAndL1UntilItIsTurnedOff) {
    const Factors<half> f(16, 16, 16);
    const Source<float> ones(Numbers(256, 1));
    const Gm<float> sum(256, 5);
    const Gm<float> plain(3 * 256, 5);
    const auto findings = RunKernel(KernelType::AicOnly, 3, [&] {
        const auto c = f.Multiply();
        SetAtomicAdd<float>();
        Fixpipe(sum.Tensor(), c, {16, 16, 16, 16, false});
        DataCopy(sum.Tensor(), ones.ToL1(), 256);
        DisableDmaAtomic();
        Fixpipe(plain.Tensor()[GetBlockIdx() * 256], c, {16, 16, 16, 16, false});
    });
    EXPECT_THAT(findings, IsEmpty());
    EXPECT_EQ(sum.Values<double>(), Tabulate(1, 256, [&](uint32_t, uint32_t i) { return 8 + 3 * f.product[i]; }));
    EXPECT_EQ(plain.Values<double>(), Tabulate(3, 256, [&](uint32_t, uint32_t i) { return f.product[i]; }));
}

}  // namespace
}  // namespace cubekit::test
