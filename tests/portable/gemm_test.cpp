// Tests for both backends: they use the public headers alone, so they run on an NPU too.
#include <gtest/gtest.h>

#include <cubekit/cubekit.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace cubekit::test::portable {
namespace {

using Numbers = std::vector<float>;

/// Every type holds these, and float their sums, so results are exact in any order.
Numbers SmallIntegers(size_t count, uint32_t seed) {
    std::mt19937 random(seed);
    Numbers values(count);
    std::generate(values.begin(), values.end(), [&] { return static_cast<float>(random() % 7) - 3; });
    return values;
}

template <class A, class B = A>
struct Product {
    explicit Product(GemmCoord shape)
        : hostA(SmallIntegers(size_t{shape.m} * shape.k, 1)),
          hostB(SmallIntegers(size_t{shape.k} * shape.n, 2)),
          expected(size_t{shape.m} * shape.n),
          a(device.Upload<A>(hostA, {shape.m, shape.k})),
          b(device.Upload<B>(hostB, {shape.k, shape.n})),
          c(device.Allocate<AccumulatorType<A>>({shape.m, shape.n})) {
        for (size_t i = 0; i < expected.size(); ++i) {
            for (size_t k = 0; k < shape.k; ++k) {
                expected[i] += hostA[i / shape.n * shape.k + k] * hostB[k * shape.n + i % shape.n];
            }
        }
    }

    void ExpectRight(const Status& status) const {
        ASSERT_TRUE(status.Ok()) << fmt::format("{}", status);
        EXPECT_EQ(device.DownloadAs<float>(c), expected);
    }

    Device device;
    Numbers hostA;
    Numbers hostB;
    Numbers expected;
    Matrix<A> a;
    Matrix<B> b;
    Matrix<AccumulatorType<A>> c;
};

TEST(Portable, HalfOnAlignedShapes) {
    for (const GemmCoord shape : {GemmCoord{1, 512, 256}, GemmCoord{272, 304, 144}}) {
        const Product<half> x(shape);
        x.ExpectRight(Gemm(x.device, x.a, x.b, x.c));
    }
}

#if CUBEKIT_NPU_ARCH != 2002

template <class A, class B = A>
void ExpectRaggedProduct() {
    const Product<A, B> x({131, 259, 77});
    x.ExpectRight(Gemm(x.device, x.a, x.b, x.c));
}

TEST(Portable, Bfloat16) { ExpectRaggedProduct<bfloat16_t>(); }
TEST(Portable, Float) { ExpectRaggedProduct<float>(); }
TEST(Portable, Int8) { ExpectRaggedProduct<int8_t>(); }
TEST(Portable, WidenedWeights) { ExpectRaggedProduct<half, int8_t>(); }

TEST(Portable, EachScheduleAndConversion) {
    for (const Schedule& schedule : {Schedule{KSplit::Slices}, Schedule{KSplit::Stream, true},
                                     Schedule{KSplit::None, false, Resident::A, true, true}}) {
        for (const Nd2Nz converted : {Nd2Nz::None, Nd2Nz::Both}) {
            const Product<half> x({33, 150, 1100});
            PlanRequest request;
            request.schedule = schedule;
            x.ExpectRight(Gemm(x.device, x.a, x.b, Store(x.c, Acc{}), {request, converted}));
        }
    }
}

TEST(Portable, GroupsWithAGraph) {
    constexpr uint32_t kColumns = 100;
    Product<half> x({70, kColumns, 90});
    const auto sizes = x.device.Upload<int64_t>(std::vector<int64_t>{25, 0, 45}, {1, 3});
    const auto scales = x.device.Upload<bfloat16_t>(Numbers{2, 4, -0.5F}, {3, 1});
    const auto sum = x.device.Allocate<float>({1, 1});
    double total = 0;
    for (size_t i = 0; i < x.expected.size(); ++i) {
        x.expected[i] = std::max(x.expected[i], 0.0F) * (i / kColumns < 25 ? 2 : -0.5F);
        total += x.expected[i];
    }
    const auto graph = ReduceAll(Reduction::Sum, sum, Store(x.c, Relu(Acc{}) * PerTensor(Stacked(scales, 3))));
    x.ExpectRight(Gemm(x.device, x.a, x.b, graph, GroupedAlongM(sizes)));
    EXPECT_EQ(x.device.Download(sum)[0], total);
}

TEST(Portable, Bfloat16IsRoundedOnceToEven) {
    const Device device;
    const double tie = 1 + 1.0 / 256;
    const auto matrix =
        device.Upload<bfloat16_t>(std::vector<double>{tie, tie + 1e-12, -tie - 1.0 / 128, 1e300, NAN}, {1, 5});
    const Numbers got = device.DownloadAs<float>(matrix);
    EXPECT_EQ(Numbers(got.begin(), got.end() - 1), (Numbers{1, 1 + 1.0F / 128, -1 - 1.0F / 64, INFINITY}));
    EXPECT_TRUE(std::isnan(got.back()));
}

#endif

}  // namespace
}  // namespace cubekit::test::portable
