// The front door in a build for the 950.
#include "cubekit/host/gemm.hpp"
#include "tests/object/950/mx_case.hpp"

namespace cubekit::test::object {
namespace {
namespace gemm_950 {

Matrix<half> UploadHalves(Device& device, const Dense& matrix) {
    return device.Upload<half>(std::vector<float>(matrix.values.begin(), matrix.values.end()),
                               {matrix.rows, matrix.columns});
}

TEST(Gemm950, MultipliesAnyShapeInAnyOrder) {
    const testing::Emulation emulation{Strict(WithoutAutoSync())};
    Device device;
    for (uint32_t seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const GemmCoord shape{dice.UpTo(200), dice.UpTo(200), seed == 0 ? 0 : dice.UpTo(200)};
        const bool transposesA = dice.Toss();
        const bool transposesB = dice.Toss();
        const Dense a = Dense::Random(shape.m, shape.k, seed + 1);
        const Dense b = Dense::Random(shape.k, shape.n, seed + 20);
        const Dense bias = Dense::Random(1, shape.n, seed + 40);
        const Matrix<half> storedA = UploadHalves(device, a.Transposed(transposesA));
        const Matrix<half> storedB = UploadHalves(device, b.Transposed(transposesB));
        const Matrix<float> c = device.Allocate<float>({shape.m, shape.n});
        const Status status =
            Gemm(device, transposesA ? Transposed(storedA) : MatrixView<half>(storedA),
                 transposesB ? Transposed(storedB) : MatrixView<half>(storedB), c, UploadHalves(device, bias));
        ASSERT_EQ(status.rule, Rule::Ok);
        const std::vector<float> got = device.Download(c);
        EXPECT_TRUE(Values(got.begin(), got.end()) == (a * b + bias).values);
    }
}

TEST(Gemm950, MultipliesTwoKindsOfFp8WithABiasAndRelu) {
    const testing::Emulation emulation{Strict(WithoutAutoSync())};
    Device device;
    const auto a = device.Upload<fp8_e4m3fn_t>(std::vector<float>{1, 2, 3, -4, -5, 0.5F}, {2, 3});
    const auto b = device.Upload<fp8_e5m2_t>(std::vector<float>{1, 2, 4, 0.25F, 6, -8}, {3, 2});
    const auto bias = device.Upload<bfloat16_t>(std::vector<float>{1, 30}, {1, 2});
    const auto c = device.Allocate<half>({2, 2});
    ASSERT_EQ(Gemm(device, a, b, Store(c, Relu(Acc{} + PerColumn(bias)))).rule, Rule::Ok);
    EXPECT_THAT(device.Download(c), ElementsAre(28, 8.5, 0, 16.75));
}

TEST(Gemm950, UsesAllCubeCores) {
    const testing::Emulation emulation{UsualSettings()};
    const Device device;
    const Chip& chip = device.GetStream().chip;
    const Problem problem{{4096, 4096, 4096}, {DataType::E4M3}, {DataType::E5M2}, {DataType::BF16}};
    const KernelChoice choice = ChooseKernel(CFG_DYNAMIC, problem, chip);
    ASSERT_EQ(choice.status.rule, Rule::Ok);
    EXPECT_EQ(choice.plan.tiling.cores, 32U);
}

}  // namespace gemm_950
}  // namespace
}  // namespace cubekit::test::object
