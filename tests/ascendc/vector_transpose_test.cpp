#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(VectorTranspose, SquaresAndChannelOrders) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<uint16_t>(Ramp(256));
        const auto d = ub.Out<uint16_t>(256);
        const auto work = ub.Out<uint8_t>(9 * 512);
        Transpose(d, x, work, TransposeParamsExt(2, 4, 2, 16, TransposeType::TRANSPOSE_NCHW2NHWC));
        EXPECT_EQ(Take(d), Tabulate(64, 4, [](uint32_t p, uint32_t c) { return p / 32 * 128 + c * 32 + p % 32; }));
        Transpose(d, x, work, {2, 4, 2, 16, TransposeType::TRANSPOSE_NHWC2NCHW});
        EXPECT_EQ(Take(d), Tabulate(8, 32, [](uint32_t c, uint32_t p) { return c / 4 * 128 + p * 4 + c % 4; }));
        Transpose(d, x, work, {1, 1, 16, 16, TransposeType::TRANSPOSE_ND2ND_B16});
        EXPECT_EQ(Take(d), Transposed(Ramp(256), 16, 16));
        Transpose(x, x);
        EXPECT_EQ(Peek(x), Transposed(Ramp(256), 16, 16));
    });
}

/// Runs the three kinds of list, each naming the first 16 blocks of a tensor of 32.
template <class T, class Model>
void CheckBlockLists(const TransDataTo5HDParams& params, const Model& model) {
    InUb([&](UbArena& ub) {
        constexpr uint32_t kBlock = 32 / sizeof(T);
        const Numbers a = Draw(32 * kBlock, 1, 90);
        const Numbers expected = Tabulate(32, kBlock, [&](uint32_t b, uint32_t i) { return model(a, b, i); });
        const LocalTensor<T> sides[] = {ub.Out<T>(32 * kBlock), ub.In<T>(a)};
        const auto stored = ub.Out<uint64_t>(32);
        LocalTensor<T> tensors[2][16];
        uint64_t addresses[2][16];
        for (uint32_t i = 0; i < 32; ++i) {
            tensors[i / 16][i % 16] = sides[i / 16][i % 16 * kBlock];
            addresses[i / 16][i % 16] = tensors[i / 16][i % 16].GetPhyAddr();
            stored.SetValue(i, addresses[i / 16][i % 16]);
        }
        TransDataTo5HD(tensors[0], tensors[1], params);
        EXPECT_EQ(Take(sides[0]), expected);
        TransDataTo5HD<T>(addresses[0], addresses[1], params);
        EXPECT_EQ(Take(sides[0]), expected);
        TransDataTo5HD<T>(stored, stored[16], params);
        EXPECT_EQ(Take(sides[0]), expected);
    });
}

TEST(VectorTranspose, BlockListsOfEachWidth) {
    CheckBlockLists<half>({false, false, 2, 16, 16},
                          [](const Numbers& a, uint32_t b, uint32_t i) { return a[b / 16 * 256 + i * 16 + b % 16]; });
    // A single repeat starts one stride in.
    CheckBlockLists<float>({false, false, 1, 0, 16}, [](const Numbers& a, uint32_t b, uint32_t i) {
        return b < 16 ? a[128 + (b % 2 * 8 + i) * 8 + b / 2] : kKept;
    });
    CheckBlockLists<int8_t>({true, false, 1, 0, 0}, [](const Numbers& a, uint32_t b, uint32_t i) {
        return b < 16 && i >= 16 ? a[(i - 16) * 32 + b] : kKept;
    });
    CheckBlockLists<int8_t>({false, true, 1, 0, 0}, [](const Numbers& a, uint32_t b, uint32_t i) {
        return b < 16 && i < 16 ? a[i * 32 + 16 + b] : kKept;
    });
}

}  // namespace
}  // namespace cubekit::test
