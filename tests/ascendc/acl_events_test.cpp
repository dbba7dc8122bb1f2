// ACL's events, its variants of the core calls, and the lower runtime.
#include <chrono>
#include <thread>

#include "runtime/rt_ffts.h"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

TEST(AclEvents, TimeTheHostAndMustBeRecordedFirst) {
    aclrtEvent start = nullptr;
    aclrtEvent end = nullptr;
    float milliseconds = 0;
    ASSERT_EQ(aclrtCreateEvent(&start), ACL_SUCCESS);
    ASSERT_EQ(aclrtCreateEventExWithFlag(&end, ACL_EVENT_TIME_LINE), ACL_SUCCESS);
    EXPECT_EQ(aclrtRecordEvent(start, nullptr), ACL_SUCCESS);
    EXPECT_NE(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    EXPECT_EQ(aclrtRecordEvent(end, nullptr), ACL_SUCCESS);
    EXPECT_EQ(aclrtStreamWaitEvent(nullptr, end), ACL_SUCCESS);
    EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
    EXPECT_GE(milliseconds, 2.9F);
    EXPECT_EQ(aclrtDestroyEvent(start) + aclrtDestroyEvent(end), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeEvent(end), ACL_ERROR_INVALID_PARAM);
}

TEST(AclEvents, AFailedKernelShowsInTheEventAfterItAndInTheLastError) {
    const testing::Emulation emulation(testing::Settings{});
    aclrtEvent event = nullptr;
    aclrtCreateEvent(&event);
    LaunchKernel({KernelType::AivOnly, 1}, [] { trap(); });
    aclrtRecordEvent(event, nullptr);
    EXPECT_EQ(aclrtSynchronizeEvent(event), ACL_ERROR_RT_AICORE_EXCEPTION);
    EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_AICORE_EXCEPTION);
    EXPECT_THAT(aclGetRecentErrMsg(), ::testing::HasSubstr("a kernel failed"));
    EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(nullptr, -1), ACL_ERROR_RT_AICORE_EXCEPTION);
    aclrtDestroyEvent(event);
}

TEST(AclVariants, CopyRowsSetWordsAndCountFreeMemory) {
    size_t before = 0;
    size_t after = 0;
    size_t total = 0;
    aclrtGetMemInfo(ACL_HBM_MEM, &before, &total);
    const Gm<uint32_t> matrix(6);
    aclrtGetMemInfo(ACL_HBM_MEM, &after, &total);
    EXPECT_GE(before - after, 24U);
    EXPECT_EQ(total, size_t{64} << 30);

    const uint32_t rows[] = {1, 2, 3, 4};
    EXPECT_EQ(aclrtMemsetD32(matrix.Data(), 24, 0x10203, 6), ACL_SUCCESS);
    EXPECT_EQ(aclrtMemcpy2d(matrix.Data(), 12, rows, 8, 8, 2, ACL_MEMCPY_DEFAULT), ACL_SUCCESS);
    EXPECT_THAT(matrix.Values(), ElementsAre(1, 2, 0x10203, 3, 4, 0x10203));
    EXPECT_EQ(aclrtMemcpy2d(matrix.Data(), 20, rows, 8, 8, 2, ACL_MEMCPY_DEFAULT), ACL_ERROR_INVALID_PARAM);
    EXPECT_EQ(aclrtMemsetD32(matrix.Data(), 24, 0, 7), ACL_ERROR_INVALID_PARAM);
}

TEST(AclVariants, TheOlderCallGivesTheSameSyncAddress) {
    void* newer = nullptr;
    uint64_t older = 0;
    uint32_t length = 0;
    aclrtGetHardwareSyncAddr(&newer);
    EXPECT_EQ(rtGetC2cCtrlAddr(&older, &length), RT_ERROR_NONE);
    EXPECT_EQ(older, reinterpret_cast<uint64_t>(newer));
    EXPECT_NE(rtGetC2cCtrlAddr(&older, nullptr), RT_ERROR_NONE);
}

}  // namespace
}  // namespace cubekit::test
