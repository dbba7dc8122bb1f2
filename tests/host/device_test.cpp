#include "cubekit/host/device.hpp"

#include <gmock/gmock.h>

#include "cubekit/host/workspace.hpp"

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

}  // namespace
}  // namespace cubekit
