// Code that is written for the vendor's CPU mode.
#define ASCENDC_CPU_DEBUG 1
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

// No other file has tensors of this type, so the linker cannot pick a copy that was built without the macro.
enum class CpuModeElement : int16_t {};

TEST(CpuDebug, TheScalarUnitReachesEveryBufferWithAWarning) {
    const auto findings = RunOnCube([] {
        const AscendC::LocalTensor<CpuModeElement> a(AscendC::TPosition::A2, 0, 256);
        a.SetValue(3, CpuModeElement{9});
        EXPECT_EQ(a.GetValue(3), CpuModeElement{9});
    });
    EXPECT_THAT(findings, AllOf(testing::HasFinding(FindingKind::Unsupported, "not L0A"), testing::HasNoErrors()));
}

}  // namespace
}  // namespace cubekit::test
