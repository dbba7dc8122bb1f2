#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(Pipes, AWaitIssuedBeforeItsSetHoldsOnlyItsOwnPipe) {
    const Gm<int32_t> in(8, 7);
    const Gm<int32_t> out(8);
    const auto findings = RunOnVector([&] {
        const LocalTensor<int32_t> ub(TPosition::VECCALC, 0, 8);
        WaitFlag<HardEvent::MTE2_MTE3>(0);
        DataCopy(out.Tensor(), ub, 8);
        DataCopy(ub, in.Tensor(), 8);
        SetFlag<HardEvent::MTE2_MTE3>(0);
    });
    EXPECT_THAT(findings, IsEmpty());
    EXPECT_THAT(out.Values(), Each(7));
}

TEST(Pipes, AWaitWithNoSetIsADeadlockAtItsLine) {
    uint32_t line = 0;
    const auto findings = RunOnCube([&] {
        SetFlag<HardEvent::MTE1_M>(3);
        WaitFlag<HardEvent::MTE1_M>(3);
        line = __LINE__ + 1;
        WaitFlag<HardEvent::MTE1_M>(3);
    });
    ASSERT_THAT(findings, Reports(FindingKind::Deadlock, "MTE1_M>(3) never ends: this is wait 2, after 1 sets"));
    EXPECT_EQ(findings[0].line, line);
    EXPECT_THAT(findings[0].file, ::testing::EndsWith("pipes_test.cpp"));
}

}  // namespace
}  // namespace cubekit::test
