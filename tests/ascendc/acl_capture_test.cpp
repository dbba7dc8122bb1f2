// ACL's stream capture.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

class AclCapture : public ::testing::Test {
protected:
    AclCapture() {
        aclrtCreateStream(&stream);
        aclrtCreateStream(&side);
        aclrtCreateEvent(&event);
    }

    ~AclCapture() override {
        EXPECT_EQ(aclrtDestroyStream(stream) + aclrtDestroyStream(side) + aclrtDestroyEvent(event), ACL_SUCCESS);
        EXPECT_TRUE(model == nullptr || aclmdlRIDestroy(model) == ACL_SUCCESS);
    }

    aclError Begin(aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL) {
        return aclmdlRICaptureBegin(stream, mode);
    }
    aclError End() { return aclmdlRICaptureEnd(stream, &model); }
    aclError Order(aclrtStream first, aclrtStream then) {
        return aclrtRecordEvent(event, first) + aclrtStreamWaitEvent(then, event);
    }

    /// Appends a decimal digit to the number, so that the result shows the order of the launches.
    int32_t Append(aclrtStream on, int32_t digit) {
        const auto kernel = [](int32_t* to, int32_t last) { *to = *to * 10 + last; };
        return LaunchKernel({KernelType::AivOnly, 1, on}, kernel, number.Data(), digit);
    }

    const testing::Emulation emulation{testing::Settings{}};
    const Gm<int32_t> number{1};
    aclrtStream stream = nullptr;
    aclrtStream side = nullptr;
    aclrtEvent event = nullptr;
    aclmdlRI model = nullptr;
};

TEST_F(AclCapture, LaunchesRunAtEachExecutionWithTheArgumentsTheyHad) {
    ASSERT_EQ(Begin(), ACL_SUCCESS);
    EXPECT_EQ(Append(stream, 1) + Append(stream, 2) + Append(side, 9), ACL_SUCCESS);
    ASSERT_EQ(End(), ACL_SUCCESS);
    EXPECT_EQ(number[0], 9);
    EXPECT_EQ(aclmdlRIExecuteAsync(model, side) + aclmdlRIExecute(model, -1) + Append(stream, 3), ACL_SUCCESS);
    EXPECT_EQ(number[0], 912123);
}

TEST_F(AclCapture, CopiesReadTheirSourceWhenTheyRun) {
    int32_t* host = nullptr;
    ASSERT_EQ(aclrtMallocHost(reinterpret_cast<void**>(&host), 16), ACL_SUCCESS);
    Begin();
    aclrtMemcpyAsync(number.Data(), 4, host, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream);
    Append(stream, 7);
    aclrtMemcpy2dAsync(host + 1, 4, number.Data(), 4, 4, 1, ACL_MEMCPY_DEVICE_TO_HOST, stream);
    aclrtMemsetAsync(number.Data(), 4, 0xff, 4, stream);
    aclrtMemsetD32Async(host + 2, 4, 5, 1, stream);
    aclrtLaunchHostFunc(
        stream, [](void* calls) { ++*static_cast<int32_t*>(calls); }, host + 3);
    ASSERT_EQ(End(), ACL_SUCCESS);
    EXPECT_THAT(std::vector<int32_t>(host, host + 4), ::testing::Each(0));
    for (const int32_t input : {1, 2}) {
        host[0] = input;
        EXPECT_EQ(aclmdlRIExecute(model, -1), ACL_SUCCESS);
        EXPECT_THAT(std::vector<int32_t>(host, host + 4), ::testing::ElementsAre(input, input * 10 + 7, 5, input));
    }
    EXPECT_EQ(number[0], -1);
    aclrtFreeHost(host);
}

TEST_F(AclCapture, AnEventBringsInAnotherStream) {
    Begin();
    EXPECT_EQ(Append(stream, 1) + Order(stream, side) + Append(side, 2), ACL_SUCCESS);
    aclmdlRICaptureStatus status{};
    aclmdlRI growing = nullptr;
    EXPECT_EQ(aclmdlRICaptureGetInfo(side, &status, &growing), ACL_SUCCESS);
    EXPECT_EQ(status, ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
    EXPECT_EQ(aclmdlRIExecute(growing, -1), ACL_ERROR_RT_MODEL_CAPTURED);
    EXPECT_EQ(aclmdlRICaptureEnd(side, &model), ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED);
    EXPECT_EQ(Order(side, stream) + Append(stream, 3), ACL_SUCCESS);
    ASSERT_EQ(End(), ACL_SUCCESS);
    EXPECT_EQ(model, growing);
    EXPECT_EQ(number[0], 0);
    EXPECT_EQ(aclmdlRIExecute(model, -1), ACL_SUCCESS);
    EXPECT_EQ(number[0], 123);
}

TEST_F(AclCapture, AStreamThatIsBroughtInMustBeWaitedFor) {
    Begin();
    EXPECT_EQ(Order(stream, side) + Order(side, stream) + Append(side, 1), ACL_SUCCESS);
    EXPECT_EQ(End(), ACL_ERROR_RT_STREAM_UNJOINED);
    EXPECT_EQ(model, nullptr);
    EXPECT_EQ(End(), ACL_ERROR_RT_STREAM_NOT_CAPTURED);
}

TEST_F(AclCapture, NobodyMayWaitForCapturedWork) {
    EXPECT_EQ(aclmdlRICaptureBegin(nullptr, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), ACL_ERROR_INVALID_PARAM);
    Begin();
    EXPECT_EQ(Begin(), ACL_ERROR_RT_STREAM_CAPTURED);
    EXPECT_EQ(Order(stream, nullptr), ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CAPTURED);
    EXPECT_EQ(aclrtSynchronizeDevice(), ACL_ERROR_RT_STREAM_CAPTURED);
    EXPECT_EQ(aclrtSynchronizeEvent(event), ACL_ERROR_RT_EVENT_CAPTURED);
    EXPECT_EQ(aclrtSynchronizeStream(side), ACL_SUCCESS);
    EXPECT_EQ(End() + aclrtSynchronizeDevice(), ACL_SUCCESS);
}

TEST_F(AclCapture, TheModeSaysWhoMayMakeAnUnsafeCall) {
    const auto fill = [&] { return aclrtMemset(number.Data(), 4, 0, 4); };
    Begin(ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL);
    std::thread([&] {
        EXPECT_EQ(fill(), ACL_SUCCESS);
        EXPECT_EQ(End(), ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD);
    }).join();
    aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
    aclmdlRICaptureThreadExchangeMode(&mode);
    EXPECT_EQ(fill(), ACL_SUCCESS);
    aclmdlRICaptureThreadExchangeMode(&mode);
    const int32_t onStack = 1;
    EXPECT_EQ(aclrtMemcpyAsync(number.Data(), 4, &onStack, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream),
              ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
    EXPECT_EQ(fill(), ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
    EXPECT_EQ(End(), ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED);

    Begin();
    std::thread([&] { EXPECT_EQ(fill(), ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT); }).join();
    EXPECT_EQ(End(), ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED);
}

TEST_F(AclCapture, AFailedKernelEndsTheExecutionAndFailsItsStream) {
    Begin();
    LaunchKernel({KernelType::AivOnly, 1, stream}, [] { trap(); });
    Append(stream, 1);
    End();
    EXPECT_EQ(aclmdlRIExecuteAsync(model, side) + aclrtSynchronizeStream(stream), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeStream(side), ACL_ERROR_RT_AICORE_EXCEPTION);
    EXPECT_EQ(aclmdlRIExecute(model, -1), ACL_ERROR_RT_AICORE_EXCEPTION);
    EXPECT_EQ(number[0], 0);
}

TEST_F(AclCapture, WritesItsTasksAsATrace) {
    Begin();
    Append(stream, 1);
    aclrtRecordEvent(event, stream);
    End();
    const std::string path = ::testing::TempDir() + "cubekit_captured_model.json";
    ASSERT_EQ(aclmdlRIDebugJsonPrint(model, path.c_str(), ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE), ACL_SUCCESS);
    std::ifstream file(path);
    EXPECT_THAT(std::string(std::istreambuf_iterator<char>(file), {}),
                ::testing::ContainsRegex("the kernel.*acl_capture_test.cpp:.*aclrtRecordEvent"));
    EXPECT_NE(aclmdlRIDebugJsonPrint(model, (path + "/x").c_str(), 0), ACL_SUCCESS);
    std::remove(path.c_str());
}

}  // namespace
}  // namespace cubekit::test
