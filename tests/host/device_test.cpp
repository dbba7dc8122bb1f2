#include "cubekit/host/device.hpp"
#include "tests/support/kernel_test.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "cubekit/host/gemm.hpp"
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

TEST(CurrentChip, KnowsEachGradeOfThe950ByItsFamily) {
    EXPECT_EQ(detail::NearestChip("Ascend950PR_957bx"), FindChip("950PR_957b"));
    EXPECT_EQ(detail::NearestChip("Ascend950DT_9586"), FindChip("950DT_9581"));
    EXPECT_EQ(detail::NearestChip("Ascend950DT_95A2"), FindChip("950DT_9591"));
    EXPECT_EQ(detail::NearestChip("Ascend960PR_9589"), nullptr);
    const Chip& largest = *detail::NearestChip("Ascend950PR_950z");
    EXPECT_EQ(&detail::WithCores(largest, 36, 72), FindChip("950PR_9599"));
    EXPECT_EQ(detail::WithCores(largest, 4, 8).vectorCores, 8U);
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
    const testing::Emulation emulation(test::UsualSettings(), [&](const testing::Instruction& each) {
        seen.push_back(std::string(each.name) + " " + each.pipe);
    });
    const Device device;
    LaunchBody<KernelType::MixAic1To2>(device.GetStream(), 1, EmptyBody{});
    EXPECT_EQ(seen, std::vector<std::string>(3, "PipeBarrier ALL"));
}

TEST(LaunchBody, IsNamedByTheCallersLine) {
    const testing::Emulation emulation(test::UsualSettings());
    const Device device;
    const uint32_t line = __LINE__ + 1;
    LaunchBody<KernelType::AicOnly>(device.GetStream(), 0, EmptyBody{});
    ASSERT_EQ(emulation.Findings().size(), 1U);
    EXPECT_THAT(ToString(emulation.Findings()[0]), ::testing::HasSubstr("device_test.cpp:" + std::to_string(line)));
}

/// The event is never set, so the launch fails.
struct FailingBody {
    CUBEKIT_DEVICE void operator()() const { AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(0); }
};

/// Two cards, of which the second is current.
class TwoCards : public ::testing::Test {
protected:
    static testing::Settings Settings() {
        testing::Settings settings = test::UsualSettings();
        settings.devices = 2;
        return settings;
    }

    static int32_t CurrentCard() {
        int32_t id = -1;
        aclrtGetDevice(&id);
        return id;
    }

    static void Fail(const Stream& stream) { LaunchBody<KernelType::AivOnly>(stream, 1, FailingBody{}); }

    /// A is converted first, so this product allocates a workspace too.
    static void ExpectRightProduct(const Device& device, Workspace& workspace) {
        const auto a = device.Upload<half>(std::vector<float>(16 * 33, 2), {16, 33});
        const auto b = device.Upload<half>(std::vector<float>(33 * 16, 3), {33, 16});
        const auto c = device.Allocate<float>({16, 16});
        GemmOptions options;
        options.nd2nz = Nd2Nz::A;
        EXPECT_TRUE(Gemm(device.GetStream(), a, b, Store(c, Acc{}), workspace, options));
        EXPECT_GT(workspace.NeededBytes(), 0U);
        EXPECT_THAT(device.Download(c), ::testing::Each(2 * 3 * 33));
    }

    const testing::Emulation emulation_{Settings()};
    const Device first_{0};
    const Device second_{1};
};

TEST_F(TwoCards, TheRuntimeNeedsTheRightCardToBeCurrent) {
    EXPECT_NE(LaunchKernel({KernelType::AivOnly, 1, first_.GetStream().handle}, [] {}), ACL_SUCCESS);
    EXPECT_THAT(emulation_.Findings(), testing::HasOnlyFinding(testing::FindingKind::Launch, "current device"));
    std::thread([] {
        void* address = nullptr;
        EXPECT_EQ(aclrtMalloc(&address, 1, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_CONTEXT_NULL);
    }).join();
    EXPECT_THROW(Device(2), DeviceError);
}

TEST_F(TwoCards, EachCallGoesToItsOwnCardAndLeavesTheCurrentOne) {
    Workspace workspace = Workspace::Owning();
    ExpectRightProduct(first_, workspace);
    EXPECT_EQ(first_.Allocate<float>({1, 1}).Context(), first_.GetStream().context);
    EXPECT_EQ(CurrentCard(), 1);
}

TEST_F(TwoCards, ADeviceWorksFromAnyThread) {
    std::thread([&] {
        Workspace workspace = Workspace::Owning();
        ExpectRightProduct(first_, workspace);
        ExpectRightProduct(second_, workspace);
    }).join();
}

TEST_F(TwoCards, AWorkspaceLivesOnTheCardOfItsLastCall) {
    Workspace workspace = Workspace::Owning();
    ExpectRightProduct(first_, workspace);
    Fail(first_.GetStream());
    ExpectRightProduct(second_, workspace);  // Its old memory is freed, which waits for the first card.
    EXPECT_EQ(aclrtSynchronizeStream(first_.GetStream().handle), ACL_SUCCESS);
    EXPECT_FALSE(Synchronize(first_.GetStream()));
}

TEST_F(TwoCards, DownloadWaitsForEveryStreamOfItsCard) {
    const Device sharer(0);
    const auto mine = first_.Upload<float>(std::vector<float>{1}, {1, 1});
    const auto other = second_.Upload<float>(std::vector<float>{2}, {1, 1});
    Fail(sharer.GetStream());
    EXPECT_EQ(second_.Download(other)[0], 2);
    EXPECT_THROW(second_.DownloadAs<double>(mine), DeviceError);
    EXPECT_EQ(first_.Download(mine)[0], 1);
    EXPECT_EQ(Synchronize(sharer.GetStream()).rule, Rule::LaunchFailed);
    EXPECT_TRUE(Synchronize(sharer.GetStream()));
}

TEST_F(TwoCards, AFreeWaitsAndKeepsTheFailure) {
    {
        const auto matrix = first_.Allocate<float>({1, 1});
        Fail(first_.GetStream());
    }
    // The runtime reports a failure to the first wait alone, so this shows that the free has waited.
    EXPECT_EQ(aclrtSynchronizeStream(first_.GetStream().handle), ACL_SUCCESS);
    EXPECT_TRUE(Synchronize(second_.GetStream()));
    EXPECT_EQ(Synchronize(first_.GetStream()).rule, Rule::LaunchFailed);
    EXPECT_TRUE(Synchronize(first_.GetStream()));
}

TEST_F(TwoCards, AFailureOfTheProgramsOwnLaunchIsKeptToo) {
    LaunchKernel({KernelType::AivOnly, 1}, FailingBody{});
    second_.Allocate<float>({1, 1});
    EXPECT_EQ(Synchronize({nullptr, CurrentChip()}).rule, Rule::LaunchFailed);
}

TEST_F(TwoCards, ANewDeviceDoesNotReportAnEarlierFailure) {
    Fail(first_.GetStream());
    const Device later(0);
    EXPECT_TRUE(Synchronize(later.GetStream()));
    EXPECT_FALSE(Synchronize(first_.GetStream()));
}

TEST_F(TwoCards, AStreamsResourceLimitBoundsItsCores) {
    ASSERT_EQ(aclrtSetStreamResLimit(second_.GetStream().handle, ACL_RT_DEV_RES_CUBE_CORE, 5), ACL_SUCCESS);
    EXPECT_EQ(second_.GetStream().chip.cubeCores, 5U);
    ASSERT_EQ(aclrtSetStreamResLimit(second_.GetStream().handle, ACL_RT_DEV_RES_VECTOR_CORE, 6), ACL_SUCCESS);
    EXPECT_EQ(second_.GetChip().cubeCores, 3U);
    EXPECT_EQ(first_.GetChip().cubeCores, 24U);
}

}  // namespace
}  // namespace cubekit
