#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

template <class Predicate>
Numbers BytesOfBits(uint32_t bytes, const Predicate& holds) {
    Numbers packed(bytes);
    for (uint32_t k = 0; k < 8 * bytes; ++k) {
        packed[k / 8] += holds(k) ? 1 << k % 8 : 0;
    }
    return packed;
}

TEST(VectorCompare, EveryModeAndFormFillsWholeRepeats) {
    InUb([](UbArena& ub) {
        Numbers a = Draw(160, 1, 3);
        a[5] = NAN;
        const auto x = ub.In<float>(a);
        const auto y = ub.In<float>(Numbers(160, 1));
        const auto d = ub.Out<uint8_t>(32);
        for (const CMPMODE mode : {CMPMODE::LT, CMPMODE::GT, CMPMODE::EQ, CMPMODE::LE, CMPMODE::GE, CMPMODE::NE}) {
            const Numbers bits = ThenKept(BytesOfBits(16,
                                                      [&](uint32_t k) {
                                                          const bool byMode[] = {(a[k] < 1), (a[k] > 1), a[k] == 1,
                                                                                 a[k] <= 1,  a[k] >= 1,  a[k] != 1};
                                                          return k != 5 && byMode[static_cast<int>(mode)];
                                                      }),
                                          32);
            Compare(d, x, y, mode, 160);
            EXPECT_EQ(Take(d), bits);
            Compare(d, x, y, mode, 3, 2, {});
            EXPECT_EQ(Take(d), bits);
            Compares(d, x, 1, mode, 128);
            EXPECT_EQ(Take(d), bits);
            Compares(d, x, 1, mode, 64, 2, {});
            EXPECT_EQ(Take(d), bits);
            CompareScalar(d, x, 1, mode, 128);
            EXPECT_EQ(Take(d), bits);
            CompareScalar(d, x, 1, mode, 64, 2, {});
            EXPECT_EQ(Take(d), bits);
            Compare(x, y, mode, 64, {});
            Fence();
            GetCmpMask(d);
            EXPECT_EQ(ThenKept(Take(d), 8), ThenKept(bits, 8));
        }
    });
}

TEST(VectorSelect, EveryModeAndForm) {
    InUb([](UbArena& ub) {
        const auto holds = [](uint32_t k) { return k % 5 < 2; };
        const auto bits = ub.In<uint8_t>(BytesOfBits(16, holds));
        const auto x = ub.In<float>(Ramp(128));
        const auto y = ub.In<float>(Numbers(128, -1));
        const auto d = ub.Out<float>(128);
        const Numbers running = Series(128, [&](uint32_t k) { return holds(k) ? k : -1.0; });
        const Numbers reused = Series(128, [&](uint32_t k) { return holds(k % 64) ? k : -1.0; });
        Select(d, bits, x, y, SELMODE::VSEL_CMPMASK_SPR, 128);
        EXPECT_EQ(Take(d), reused);
        Select(d, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64, 2, {});
        EXPECT_EQ(Take(d), running);
        Select(d, bits, x, -1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 100);
        EXPECT_EQ(Take(d), ThenKept(ThenKept(running, 100), 128));
        Select(d, bits, x, -1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64, 2, {});
        EXPECT_EQ(Take(d), running);
        SetCmpMask(bits);
        Fence();
        Select<float, SELMODE::VSEL_CMPMASK_SPR>(d, x, y, 2, {});
        EXPECT_EQ(Take(d), reused);
        SetCmpMask(y);
        Fence();
        Select(d, bits, x, 2, {});
        EXPECT_EQ(Take(d), running);
        SetCmpMask(ub.In<uint32_t>(Numbers(4, static_cast<uint32_t>(bits.GetPhyAddr()))));
        Fence();
        Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, x, y, 2, {});
        EXPECT_EQ(Take(d), running);
    });
}

TEST(VectorGatherMask, PacksTheChosenLanes) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<float>(Ramp(128));
        const auto d = ub.Out<float>(128);
        uint64_t count = 0;
        const uint32_t rows[][3] = {{1, 2, 0}, {2, 2, 1}, {3, 4, 0}, {4, 4, 1}, {5, 4, 2}, {6, 4, 3}, {7, 1, 0}};
        for (const auto& row : rows) {
            GatherMask(d, x, static_cast<uint8_t>(row[0]), false, 0, {1, 2, 8, 0}, count);
            EXPECT_EQ(count, 128 / row[1]);
            EXPECT_EQ(Take(d), ThenKept(Series(128 / row[1], [&](uint32_t i) { return i * row[1] + row[2]; }), 128));
        }
        // Bit 70 is set too, but lies beyond the mask.
        GatherMask(d, x, ub.In<uint32_t>({2, 0, 0x60}), true, 70, {1, 2, 4, 0}, count);
        EXPECT_EQ(Take(d), ThenKept({1, 69, 33, 101}, 128));
        EXPECT_EQ(GetGatherMaskRemainCount(), 4);
    });
}

}  // namespace
}  // namespace cubekit::test
