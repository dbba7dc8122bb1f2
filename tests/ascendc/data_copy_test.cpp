#include "tests/support/cube_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// Runs `in` into a buffer that holds 99s, and returns the whole buffer.
template <class T, class In>
Numbers BufferAfter(TPosition position, uint32_t size, const In& in) {
    const Gm<T> out(size, T(99));
    const auto findings = RunKernel(position == TPosition::A1 ? KernelType::AicOnly : KernelType::AivOnly, 1, [&] {
        const LocalTensor<T> buffer(position, 64, size);
        DataCopy(buffer, out.Tensor(), size);
        Fence();
        in(buffer);
        Fence();
        DataCopy(out.Tensor(), buffer, size);
    });
    EXPECT_THAT(findings, IsEmpty());
    return out.template Values<double>();
}

class DataCopyThrough : public ::testing::TestWithParam<TPosition> {};
INSTANTIATE_TEST_SUITE_P(, DataCopyThrough, ::testing::Values(TPosition::VECCALC, TPosition::A1),
                         [](const auto& row) { return row.param == TPosition::A1 ? "L1" : "Ub"; });

TEST_P(DataCopyThrough, ACountRoundsDownToBlocksAndGmMayStartAtAnyElement) {
    const Numbers x = Draw(64, 1);
    const Source<half> in(x);
    for (const uint32_t count : {0U, 15U, 16U, 47U}) {
        EXPECT_EQ(BufferAfter<half>(GetParam(), 48, [&](auto dst) { DataCopy(dst, in.InGm()[3], count); }),
                  Tabulate(1, 48, [&](uint32_t, uint32_t i) { return i < count / 16 * 16 ? x[3 + i] : 99; }));
    }
}

TEST_P(DataCopyThrough, BurstsSkipTheirGapsInBothDirections) {
    const Numbers x = Draw(64, 2);
    const Source<int32_t> in(x);
    const Gm<int32_t> out(88, 55);
    const Numbers buffer = BufferAfter<int32_t>(GetParam(), 96, [&](auto dst) {
        DataCopy(dst, in.InGm(), DataCopyParams(3, 2, 1, 3));
        DataCopy(dst[16], in.InGm(), DataCopyParams(0, 2, 0, 0));
        DataCopy(dst[16], in.InGm(), DataCopyParams(2, 0, 0, 0));
        Fence();
        DataCopy(out.Tensor(), dst, DataCopyParams(3, 2, 3, 2));
    });
    const auto bursts = [&](uint32_t size, uint32_t pitch, double gap) {
        return Tabulate(1, size,
                        [&](uint32_t, uint32_t i) { return i % pitch < 16 ? x[i / pitch * 24 + i % pitch] : gap; });
    };
    EXPECT_EQ(buffer, bursts(96, 40, 99));
    EXPECT_EQ(out.Values<double>(), bursts(88, 32, 55));
}

template <class T>
void CheckNdToNz(const Nd2NzParams& p) {
    const Numbers x = Draw(1024, 3);
    const Source<T> in(x);
    Numbers expected(4096, 99);
    for (uint32_t i = 0; i < p.ndNum; ++i) {
        for (uint32_t r = 0; r < p.nValue; ++r) {
            for (uint32_t c = 0; c < Up(p.dValue, kC0<T>); ++c) {
                const uint32_t block = c / kC0<T> * p.dstNzC0Stride + r * p.dstNzNStride;
                expected.at(i * p.dstNzMatrixStride + block * kC0<T> + c % kC0<T>) =
                    c < p.dValue ? x.at(i * p.srcNdMatrixStride + r * p.srcDValue + c) : 0;
            }
        }
    }
    EXPECT_EQ(BufferAfter<T>(TPosition::A1, 4096, [&](auto dst) { DataCopy(dst, in.InGm(), p); }), expected)
        << sizeof(T) << "-byte elements, dValue " << p.dValue;
}

TEST(DataCopyNdToNz, FollowsItsStridesAndZeroesOnlyTheRestOfARowsLastBlock) {
    for (const Nd2NzParams& params : {Nd2NzParams(1, 16, 64, 0, 64, 16, 1, 0), Nd2NzParams(1, 5, 37, 0, 41, 13, 2, 0),
                                      Nd2NzParams(3, 7, 35, 301, 39, 8, 1, 640), Nd2NzParams(2, 3, 1, 0, 9, 4, 1, 128),
                                      Nd2NzParams(0, 3, 8, 0, 9, 4, 1, 0)}) {
        CheckNdToNz<int8_t>(params);
        CheckNdToNz<half>(params);
        CheckNdToNz<float>(params);
    }
}

template <class T>
void CheckNzToNd() {
    const Numbers x = Draw(1024, 4);
    const Source<T> in(x);
    const Gm<T> out(2 * 320, T(99));
    BufferAfter<T>(TPosition::VECCALC, 1024, [&](auto ub) {
        DataCopy(ub, in.InGm(), 1024);
        Fence();
        DataCopy(out.Tensor(), ub, Nz2NdParamsFull(2, 5, 48, 2, 7, 64, 320));
    });
    EXPECT_EQ(out.template Values<double>(), Tabulate(10, 64, [&](uint32_t r, uint32_t c) {
                  return c < 48 ? x[r / 5 * 512 + (c / 16 * 7 + r % 5) * 16 + c % 16] : 99;
              }));
}

TEST(DataCopyNzToNd, TakesStripsOfSixteenColumnsForBothWidths) {
    CheckNzToNd<half>();
    CheckNzToNd<float>();
}

TEST(DataCopyToBiasTable, WidensHalves) {
    const Numbers x = Draw(64, 5, 2048);
    const Source<half> bias(x);
    const Factors<half> zero(2, 64, 16, Numbers(32), Numbers(1024));
    const Numbers c = L0cAfter<half>(2, 64, [&](auto dst) {
        const LocalTensor<float> table(TPosition::C2, 64, 64);
        DataCopy(table, bias.ToL1(), DataCopyParams(1, 2, 0, 0));
        Fence();
        Mmad(dst, zero.A(), zero.B(), table, Extents(2, 64, 16, false));
    });
    EXPECT_EQ(c, Tabulate(2, 64, [&](uint32_t, uint32_t column) { return x[column]; }));
}

TEST(DataCopyOnCoupled, JoinsUbAndL1Directly) {
    const Gm<int16_t> in(As<int16_t>(Draw(32, 6)));
    const Gm<int16_t> out(32);
    const auto findings = RunOnCoupled([&] {
        const LocalTensor<int16_t> ub(TPosition::VECCALC, 0, 64);
        const LocalTensor<int16_t> l1(TPosition::A1, 0, 32);
        DataCopy(ub, in.Tensor(), 32);
        Fence();
        DataCopy(l1, ub, 32);
        Fence();
        DataCopy(ub[32], l1, 32);
        Fence();
        DataCopy(out.Tensor(), ub[32], 32);
    });
    EXPECT_THAT(findings, IsEmpty());
    EXPECT_EQ(out.Values(), in.Values());
}

}  // namespace
}  // namespace cubekit::test
