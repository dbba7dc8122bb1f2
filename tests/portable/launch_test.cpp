// Each kernel type that LaunchBody takes starts the cores that it names.
#include <gtest/gtest.h>

#include <cubekit/host/launch.hpp>

#include <algorithm>
#include <vector>

#if CUBEKIT_NPU_ARCH != 2002

namespace cubekit::test::portable {
namespace {

constexpr uint32_t kBlocks = 2;
constexpr uint32_t kLineElements = 16;  // Each core writes a cache line of its own.

/// Cube cores mark the first row, and vector cores the second.
struct MarkCore {
    GM_ADDR marks;

    CUBEKIT_DEVICE void operator()() const {
        auto line = static_cast<uint32_t>(AscendC::GetBlockIdx());
        if ASCEND_IS_AIV {
            line += 2 * kBlocks;
        }
        AscendC::GlobalTensor<int32_t> mark;
        mark.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(marks) + size_t{line} * kLineElements);
        mark.SetValue(0, 1);
        AscendC::DataCacheCleanAndInvalid<int32_t, AscendC::CacheLine::SINGLE_CACHE_LINE>(mark);
    }
};

template <KernelType kType>
void ExpectCores(int cubeCores, int vectorCores) {
    constexpr MatrixShape kShape{2, 2 * kBlocks * kLineElements};
    const Device device;
    const auto marks = device.Upload<int32_t>(std::vector<int32_t>(kShape.Elements()), kShape);
    LaunchBody<kType>(device.GetStream(), kBlocks, MarkCore{AddressOf(marks)});
    const std::vector<int32_t> got = device.Download(marks);
    EXPECT_EQ(std::count(got.begin(), got.begin() + kShape.columns, 1), cubeCores);
    EXPECT_EQ(std::count(got.begin() + kShape.columns, got.end(), 1), vectorCores);
}

TEST(PortableLaunch, EachTypeStartsItsCores) {
    ExpectCores<KernelType::AicOnly>(2, 0);
    ExpectCores<KernelType::AivOnly>(0, 2);
    ExpectCores<KernelType::MixAic1To0>(2, 0);
    ExpectCores<KernelType::MixAiv1To0>(0, 2);
    ExpectCores<KernelType::MixAic1To1>(2, 2);
    ExpectCores<KernelType::MixAic1To2>(2, 4);
}

}  // namespace
}  // namespace cubekit::test::portable

#endif
