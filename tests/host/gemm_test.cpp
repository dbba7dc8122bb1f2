#include "tests/support/product_case.hpp"

namespace cubekit::test {
namespace {

class GemmTest : public ::testing::Test {
protected:
    testing::Emulation emulation{WithoutAutoSync()};
    Device device;
    Matrix<half> a = device.Upload<half>(std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
    Matrix<half> b = device.Upload<half>(std::vector<float>{7, 8, 9, 10, 11, 12}, {3, 2});
    Matrix<float> c = device.Allocate<float>({2, 2});
};

TEST_F(GemmTest, MultipliesTransposedViews) {
    ASSERT_TRUE(Gemm(device, Transposed(b), Transposed(a), c));
    EXPECT_THAT(device.Download(c), ElementsAre(58, 139, 64, 154));
}

TEST_F(GemmTest, QueuesOnTheCallersStream) {
    const auto bias = device.Upload<float>(std::vector<float>{0.5F, -100}, {1, 2});
    ASSERT_TRUE(Gemm(device.GetStream(), a, b, c, bias));
    ASSERT_TRUE(Synchronize(device.GetStream()));
    EXPECT_THAT(device.Download(c), ElementsAre(58.5, -36, 139.5, 54));
}

TEST_F(GemmTest, RefusesMismatchedShapesAndLeavesTheOutputAlone) {
    EXPECT_EQ(fmt::format("{}", Gemm(device, a, a, c)),
              "A has 3 columns but B has 2 rows; check the shapes and the transposes [InnerExtents]");
    EXPECT_EQ(Gemm(device, b, a, c).rule, Rule::OutputRows);
    EXPECT_EQ(Gemm(device, a, b, device.Allocate<float>({2, 5})).rule, Rule::OutputColumns);
    EXPECT_EQ(Gemm(device, a, b, c, device.Allocate<float>({2, 1})).rule, Rule::BiasExtent);
    EXPECT_THAT(device.Download(c), Each(0));
}

TEST_F(GemmTest, ReportsAViewThatIsLargerThanItsAllocation) {
    const MatrixView<half> wide{a.data, a.shape, 10000};
    EXPECT_EQ(Gemm(device, wide, b, c).rule, Rule::LaunchFailed);
    EXPECT_THAT(emulation.Findings(),
                Reports(FindingKind::Bounds, "bytes 0 to 20006 of its GM allocation, which has 12"));
    EXPECT_TRUE(Gemm(device, a, b, c)) << "the failure is reported once";
}

TEST_F(GemmTest, DeviceThrowsOnBadBuffers) {
    using ::testing::ThrowsMessage;
    EXPECT_THAT(
        [&] {
            device.Upload<float>(std::vector<float>(5), {2, 3});
        },
        ThrowsMessage<DeviceError>(HasSubstr("5 values for a matrix of 2 x 3")));
    EXPECT_THAT(
        [&] {
            device.Allocate<float>({1 << 20, 1 << 20});
        },
        ThrowsMessage<DeviceError>(HasSubstr("Ascend910B1 has")));
    EXPECT_THAT([] { Device other(1); }, ThrowsMessage<DeviceError>(HasSubstr("the only device is 0")));
}

}  // namespace
}  // namespace cubekit::test
