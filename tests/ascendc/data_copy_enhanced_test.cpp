#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// Element `e` of six fractals of L0C. Each is one row, repeated.
int AccumulatedAt(int e) { return (e / 256 * 16 + e % 16 - 40) * 4; }

/// Copies out of those fractals into a UB of ones, and expects `at(i)` for each of its first `size` elements.
template <class T, class U, class At, class Scale = uint64_t>
void CheckEnhancedCopy(const DataCopyParams& bursts, DataCopyEnhancedParams params, int size, const At& at,
                       const std::vector<Scale>& scales = std::vector<Scale>(16)) {
    std::vector<U> rows(6 * 16);
    for (int i = 0; i < 6 * 16; ++i) {
        rows[i] = static_cast<U>(AccumulatedAt(i / 16 * 256 + i % 16));
    }
    const Gm<U> in(rows);
    const Gm<Scale> table(scales);
    const Gm<T> out(size, T(1));
    const auto body = [&] {
        const LocalTensor<U> ubRows(TPosition::VECIN, 0, 6 * 16), l0c(TPosition::CO1, 0, 6 * 256);
        const LocalTensor<Scale> ubTable(TPosition::VECIN, 512, static_cast<uint32_t>(scales.size()));
        const LocalTensor<T> ub(TPosition::CO2, 1024, size);
        DataCopy(ubRows, in.Tensor(), 6 * 16);
        DataCopy(ubTable, table.Tensor(), ubTable.GetSize());
        // Outside L0C the extra parameters have no effect.
        const DataCopyParams whole(1, static_cast<uint16_t>(size * sizeof(T) / 32), 0, 0);
        DataCopy(ub, out.Tensor(), whole, params);
        Fence();
        BroadCastVecToMM(l0c, ubRows, 1, 6, 0, 0);
        Fence();
        params.deqTensorAddr = ubTable.GetPhyAddr();
        DataCopy(ub, l0c, bursts, params);
        Fence();
        DataCopy(out.Tensor(), ub, whole, params);
    };
    EXPECT_THAT(RunOnCoupled(body), IsEmpty());
    for (int i = 0; i < size; ++i) {
        ASSERT_EQ(static_cast<double>(out[i]), at(i))
            << "element " << i << " of mode " << static_cast<int>(params.deqScale);
    }
}

DataCopyEnhancedParams InMatrixMode(DeqScale scale, uint64_t word = 0, uint8_t storeMode = 2, bool relu = false) {
    return {BlockMode::BLOCK_MODE_MATRIX, scale, word, storeMode, relu, PAD_NONE, 0};
}

TEST(EnhancedCopy, StepsByFractalsOrRows) {
    DataCopyEnhancedParams params = InMatrixMode(DeqScale::DEQ_NONE);
    CheckEnhancedCopy<float, float>({2, 2, 1, 1}, params, 1032,
                                    [](int i) { return i % 520 >= 512 ? 1 : AccumulatedAt(i / 520 * 768 + i % 520); });
    params.blockMode = BlockMode::BLOCK_MODE_VECTOR;
    CheckEnhancedCopy<int32_t, int32_t>({1, 3, 0, 0}, params, 48,
                                        [](int i) { return AccumulatedAt(i / 16 * 256 + i % 16); });
}

TEST(EnhancedCopy, ConvertsOnTheWay) {
    using D = DeqScale;
    constexpr uint64_t kHalfAsFloat = 0x3F000000;
    const DataCopyParams four(2, 2, 0, 0);
    const auto x = AccumulatedAt;
    CheckEnhancedCopy<half, float>(four, InMatrixMode(D::DEQ_NONE, 0, 0, true), 1024,
                                   [&](int i) { return std::max(x(i), 0); });
    CheckEnhancedCopy<half, int32_t>(four, InMatrixMode(D::DEQ, 0x3400), 1024, [&](int i) { return x(i) / 4; });
    CheckEnhancedCopy<half, int32_t>(four, InMatrixMode(D::DEQ16, kHalfAsFloat), 1024, [&](int i) { return x(i) / 2; });
    CheckEnhancedCopy<int16_t, int32_t>(four, InMatrixMode(D::DEQ16, uint64_t{1} << 32), 1024,
                                        [&](int i) { return x(i) / 4; });
    CheckEnhancedCopy<uint8_t, int32_t>(four, InMatrixMode(D::DEQ8, kHalfAsFloat | uint64_t{9} << 37), 1024,
                                        [&](int i) { return std::max(x(i) / 2 + 9, 0); });
    CheckEnhancedCopy<int8_t, int32_t>({1, 1, 0, 0}, InMatrixMode(D::DEQ8, kHalfAsFloat, 1), 512,
                                       [&](int i) { return i % 32 < 16 ? 1 : x(i % 16) / 2; });
}

TEST(EnhancedCopy, ScalesEachColumn) {
    std::vector<uint64_t> words(32, 0x3F800000);
    words[16 + 3] = 0x40000000;
    CheckEnhancedCopy<half, int32_t>(
        {2, 1, 0, 0}, InMatrixMode(DeqScale::VDEQ16), 512,
        [](int i) { return AccumulatedAt(i) * (i >= 256 && i % 16 == 3 ? 2 : 1); }, words);
    std::vector<half> halves(16, half(1));
    halves[5] = half(2);
    CheckEnhancedCopy<half, int32_t>(
        {1, 2, 0, 0}, InMatrixMode(DeqScale::VDEQ), 512, [](int i) { return AccumulatedAt(i) * (i % 16 == 5 ? 2 : 1); },
        halves);
}

TEST(EnhancedCopy, RefusesModesThatDoNotFit) {
    const auto run = [](const DataCopyEnhancedParams& params) {
        return RunOnCoupled([&] {
            DataCopy(LocalTensor<half>(TPosition::CO2, 0, 256), LocalTensor<float>(TPosition::CO1, 0, 256),
                     {1, 1, 0, 0}, params);
        });
    };
    EXPECT_THAT(run({}), Reports(FindingKind::Parameter, "blockMode"));
    EXPECT_THAT(run(InMatrixMode(DeqScale::DEQ16)), Reports(FindingKind::Parameter, "deqScale"));
}

}  // namespace
}  // namespace cubekit::test
