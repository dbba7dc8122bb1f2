// A result's bits do not depend on the host's vector width, its thread count or the checks.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "cubekit/cubekit.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using testing::HostIsa;

std::vector<testing::Settings> EveryHost() {
    std::vector<testing::Settings> hosts;
    for (const HostIsa isa : {HostIsa::Portable, HostIsa::Avx2, HostIsa::Avx512, HostIsa::Neon}) {
        for (const uint32_t threads : {1U, 3U}) {
            if (testing::NameOf(isa) != nullptr) {
                testing::Settings& settings = hosts.emplace_back();
                settings.hostIsa = isa;
                settings.threads = threads;
                settings.checks = threads != 1;
            }
        }
    }
    return hosts;
}

template <class T>
std::vector<T> Fractions(size_t count, uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) {
        value = static_cast<T>((static_cast<float>(random() % 25600) - 12800) / 100.3F);
    }
    return values;
}

template <class T>
std::vector<uint32_t> BitsIn(const std::vector<T>& values) {
    std::vector<uint32_t> bits(values.size());
    std::memcpy(bits.data(), values.data(), values.size() * sizeof(T));
    return bits;
}

/// K is longer than one of the host's panels, and the rows leave every remainder of its register tiles.
template <class T>
void ExpectSumsInOrderOfK() {
    using Sum = AccumulatorType<T>;
    const GemmCoord shape{71, 37, 601};
    const std::vector<T> a = Fractions<T>(size_t{shape.m} * shape.k, 1);
    const std::vector<T> b = Fractions<T>(size_t{shape.k} * shape.n, 2);
    const std::vector<Sum> bias = Fractions<Sum>(shape.n, 3);
    std::vector<Sum> expected(size_t{shape.m} * shape.n);
    for (size_t i = 0; i < expected.size(); ++i) {
        expected[i] = bias[i % shape.n];
        for (size_t k = 0; k < shape.k; ++k) {
            expected[i] = static_cast<Sum>(std::fma(static_cast<Sum>(a[i / shape.n * shape.k + k]),
                                                    static_cast<Sum>(b[k * shape.n + i % shape.n]), expected[i]));
        }
    }
    for (const testing::Settings& host : EveryHost()) {
        const testing::Emulation emulation(host);
        const Device device;
        const auto c = device.Allocate<Sum>({shape.m, shape.n});
        const PlanRequest inOrder{{0, {}, {48, 32, 64}}, Switches{}};
        ASSERT_TRUE(Gemm(device, device.Upload<T>(a, {shape.m, shape.k}), device.Upload<T>(b, {shape.k, shape.n}), c,
                         device.Upload<Sum>(bias, {1, shape.n}), inOrder));
        EXPECT_EQ(BitsIn(device.Download(c)), BitsIn(expected)) << testing::NameOf(host.hostIsa);
    }
}

TEST(HostIndependence, Half) { ExpectSumsInOrderOfK<half>(); }
TEST(HostIndependence, Bfloat16) { ExpectSumsInOrderOfK<bfloat16_t>(); }
TEST(HostIndependence, Float) { ExpectSumsInOrderOfK<float>(); }
TEST(HostIndependence, Int8) { ExpectSumsInOrderOfK<int8_t>(); }

/// Tiles of odd and even widths, with loads from GM among the Mmads of several panels.
template <class T>
void ExpectRightProductsOfAnyTile() {
    std::mt19937 random(7);
    const auto draw = [&](uint32_t most) { return static_cast<uint32_t>(random() % most) + 1; };
    for (int turn = 0; turn < 4; ++turn) {
        const GemmCoord tile{16 * draw(5), 32 * draw(3), 32 * draw(2)};
        const GemmCoord shape{tile.m + draw(31), tile.n + draw(63), 1050 + draw(99)};
        std::vector<float> a(size_t{shape.m} * shape.k);
        std::vector<float> b(size_t{shape.k} * shape.n);
        for (std::vector<float>* operand : {&a, &b}) {
            std::generate(operand->begin(), operand->end(), [&] { return static_cast<float>(draw(15)) - 8; });
        }
        std::vector<float> expected(size_t{shape.m} * shape.n);
        for (size_t i = 0; i < expected.size(); ++i) {
            for (size_t k = 0; k < shape.k; ++k) {
                expected[i] += a[i / shape.n * shape.k + k] * b[k * shape.n + i % shape.n];
            }
        }
        for (const testing::Settings& host : EveryHost()) {
            const testing::Emulation emulation(host);
            const Device device;
            const auto c = device.Allocate<AccumulatorType<T>>({shape.m, shape.n});
            ASSERT_TRUE(Gemm(device, device.Upload<T>(a, {shape.m, shape.k}), device.Upload<T>(b, {shape.k, shape.n}),
                             c, PlanRequest{{0, {}, tile}, Switches{}}));
            EXPECT_EQ(device.DownloadAs<float>(c), expected) << testing::NameOf(host.hostIsa) << ", turn " << turn;
        }
    }
}

TEST(HostIndependence, AnyTileOfHalf) { ExpectRightProductsOfAnyTile<half>(); }
TEST(HostIndependence, AnyTileOfFloat) { ExpectRightProductsOfAnyTile<float>(); }
TEST(HostIndependence, AnyTileOfInt8) { ExpectRightProductsOfAnyTile<int8_t>(); }

/// The first Mmad of 64 saturates, and the second brings the sum down from there.
TEST(HostIndependence, IntegersSaturateAfterEachMmad) {
    for (const testing::Settings& host : EveryHost()) {
        const testing::Emulation emulation(host);
        const Device device;
        std::vector<int8_t> b(size_t{64} * 32, 10);
        b.resize(2 * b.size(), -10);
        const auto c = device.Allocate<int32_t>({48, 32});
        ASSERT_TRUE(Gemm(device, device.Upload<int8_t>(std::vector<int8_t>(size_t{48} * 128, 1), {48, 128}),
                         device.Upload<int8_t>(b, {128, 32}), c,
                         device.Upload<int32_t>(std::vector<int32_t>(32, INT32_MAX - 1), {1, 32}),
                         PlanRequest{{0, {}, {48, 32, 64}}, Switches{}}));
        EXPECT_THAT(device.Download(c), Each(INT32_MAX - 640));
    }
}

TEST(HostIndependence, AFewRowsDoNotSaturateWithinAnMmad) {
    const Device device;
    std::vector<int8_t> b(size_t{64} * 32, 10);
    b.resize(2 * b.size(), -10);
    const auto c = device.Allocate<int32_t>({1, 32});
    ASSERT_TRUE(Gemm(device, device.Upload<int8_t>(std::vector<int8_t>(128, 1), {1, 128}),
                     device.Upload<int8_t>(b, {128, 32}), c,
                     device.Upload<int32_t>(std::vector<int32_t>(32, INT32_MAX), {1, 32}),
                     PlanRequest{{0, {}, {16, 32, 128}}, Switches{}}));
    EXPECT_THAT(device.Download(c), Each(INT32_MAX));
}

TEST(HostIndependence, SplitConvertedAndFused) {
    std::vector<uint32_t> first;
    for (const testing::Settings& host : EveryHost()) {
        const testing::Emulation emulation(host);
        const Device device;
        const auto a = device.Upload<half>(Fractions<half>(size_t{40} * 700, 1), {40, 700});
        const auto b = device.Upload<half>(Fractions<half>(size_t{700} * 135, 2), {700, 135});
        const auto d = device.Allocate<bfloat16_t>({40, 135});
        const auto sums = device.Allocate<float>({1, 135});
        GemmOptions options(Nd2Nz::Both);
        options.request.schedule = Schedule{KSplit::Stream};
        ASSERT_TRUE(Gemm(device, a, b, ReduceEachColumn(Reduction::Sum, sums, Store(d, Gelu(Acc{} * 1e-5F))), options));
        std::vector<float> got = device.DownloadAs<float>(d);
        for (const float sum : device.Download(sums)) {
            got.push_back(sum);
        }
        first = first.empty() ? BitsIn(got) : first;
        EXPECT_EQ(BitsIn(got), first) << testing::NameOf(host.hostIsa);
    }
}

/// Whole repeats take the host's vectors, and the last few lanes do not.
TEST(HostIndependence, NanWinsAndMinusZeroIsBelowZeroInEveryLane) {
    constexpr uint32_t kCount = 72;
    const float given[][2] = {{NAN, 1}, {1, NAN}, {-0.0F, 0.0F}, {0.0F, -0.0F}, {-2, 3}, {INFINITY, -INFINITY}};
    const float larger[] = {NAN, NAN, 0.0F, 0.0F, 3, INFINITY};
    const float smaller[] = {NAN, NAN, -0.0F, -0.0F, -2, -INFINITY};
    for (const testing::Settings& host : EveryHost()) {
        const testing::Emulation emulation(host);
        std::vector<float> got;
        std::vector<float> expected;
        LaunchKernel({KernelType::AivOnly, 1}, [&] {
            const AscendC::LocalTensor<float> x(AscendC::TPosition::VECCALC, 0, 4 * kCount);
            for (uint32_t i = 0; i < 2 * kCount; ++i) {
                x.SetValue(i, given[i % 6][i / kCount]);
            }
            AscendC::Max(x[2 * kCount], x, x[kCount], kCount);
            AscendC::Min(x[3 * kCount], x, x[kCount], kCount);
            for (uint32_t i = 0; i < 2 * kCount; ++i) {
                got.push_back(x.GetValue(2 * kCount + i));
                expected.push_back((i < kCount ? larger : smaller)[i % 6]);
            }
        });
        EXPECT_EQ(BitsIn(got), BitsIn(expected)) << testing::NameOf(host.hostIsa);
    }
}

TEST(HostIndependence, ExpReachesInfinityAndZeroWhereTheStandardLibraryDoes) {
    std::vector<float> given{NAN, INFINITY, -INFINITY, 0.0F, -0.0F, 1, 1e30F, -1e30F};
    for (int i = 0; i < 64; ++i) {
        given.push_back(88.5F + static_cast<float>(i) / 64);
        given.push_back(-103.5F - static_cast<float>(i) / 64);
    }
    std::vector<float> expected(given.size());
    std::transform(given.begin(), given.end(), expected.begin(), [](float x) { return std::exp(x); });
    const auto count = static_cast<uint32_t>(given.size());
    for (const testing::Settings& host : EveryHost()) {
        const testing::Emulation emulation(host);
        std::vector<float> got(count);
        LaunchKernel({KernelType::AivOnly, 1}, [&] {
            const AscendC::LocalTensor<float> x(AscendC::TPosition::VECCALC, 0, count);
            for (uint32_t i = 0; i < count; ++i) {
                x.SetValue(i, given[i]);
            }
            AscendC::Exp(x, x, count);
            for (uint32_t i = 0; i < count; ++i) {
                got[i] = x.GetValue(i);
            }
        });
        EXPECT_EQ(BitsIn(got), BitsIn(expected)) << testing::NameOf(host.hostIsa);
    }
}

}  // namespace
}  // namespace cubekit::test
