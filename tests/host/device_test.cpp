#include "cubekit/host/device.hpp"

#include <gmock/gmock.h>

#include "cubekit/host/launch.hpp"
#include "cubekit/host/workspace.hpp"
#include "cubekit/testing/matchers.hpp"

namespace cubekit {
namespace {

TEST(CurrentChip, TakesItsCoresFromThePlatform) {
    const Chip& whole = *FindChip("910B3");
    EXPECT_EQ(&detail::WithCores(whole, 20, 40), &whole);
    EXPECT_EQ(detail::WithCores(whole, 10, 20).cubeCores, 10U);
    EXPECT_EQ(detail::WithCores(whole, 10, 12).cubeCores, 6U);
    EXPECT_EQ(detail::WithCores(whole, 10, 12).vectorCores, 12U);
    EXPECT_THROW(detail::WithCores(whole, 1, 1), DeviceError);
    EXPECT_EQ(detail::NearestChip("Ascend910B2C"), FindChip("910B2"));
    EXPECT_EQ(detail::NearestChip("Ascend950"), nullptr);
}

TEST(OwningWorkspace, KeepsWhatAQueuedKernelMayUse) {
    const Device device;
    Workspace workspace = Workspace::Owning();
    ASSERT_TRUE(workspace.Provide(1));
    uint8_t* first = workspace.At(0);
    ASSERT_TRUE(workspace.Provide(1 << 20));
    EXPECT_NE(workspace.At(0), first);
    const uint8_t byte = 0;
    EXPECT_EQ(aclrtMemcpy(first, 1, &byte, 1, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
}

struct EmptyBody {
    CUBEKIT_DEVICE void operator()() const {}
};

TEST(LaunchBody, EndsEachCoreWithABarrierOnAllPipes) {
    std::vector<std::string> seen;
    const testing::Emulation emulation(
        {}, [&](const testing::Instruction& each) { seen.push_back(std::string(each.name) + " " + each.pipe); });
    const Device device;
    LaunchBody<KernelType::MixAic1To2>(device.GetStream(), 1, EmptyBody{});
    EXPECT_EQ(seen, std::vector<std::string>(3, "PipeBarrier ALL"));
}

TEST(LaunchBody, IsNamedByTheCallersLine) {
    const testing::Emulation emulation;
    const Device device;
    const uint32_t line = __LINE__ + 1;
    LaunchBody<KernelType::AicOnly>(device.GetStream(), 0, EmptyBody{});
    ASSERT_EQ(emulation.Findings().size(), 1U);
    EXPECT_THAT(ToString(emulation.Findings()[0]), ::testing::HasSubstr("device_test.cpp:" + std::to_string(line)));
}

}  // namespace
}  // namespace cubekit
