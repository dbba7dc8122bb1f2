#include "tests/support/cube_test.hpp"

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

TEST(Pipes, ABarrierOnAllPipesCannotPassAWaitWhoseSetComesLater) {
    const auto findings = RunOnVector([] {
        WaitFlag<HardEvent::MTE2_V>(1);
        PipeBarrier<PIPE_ALL>();
        SetFlag<HardEvent::MTE2_V>(1);
    });
    EXPECT_THAT(findings, Reports(FindingKind::Deadlock, "MTE2_V>(1) never ends"));
}

class UnitFlags : public ::testing::Test {
protected:
    /// Runs `body(multiply, drain)`. Each drain fills the next tile of `out`.
    template <class Body>
    std::vector<Finding> Launch(const Body& body) const {
        return RunOnCube([&] {
            const auto a = factors.A();
            const auto b = factors.B();
            const auto c = Accumulator<half>(16, 16);
            uint32_t tiles = 0;
            const auto multiply = [&](uint8_t flag, bool startsFromZero) {
                Mmad(c, a, b, MmadParams(16, 16, 16, flag, false, startsFromZero));
                PipeBarrier<PIPE_M>();
            };
            body(multiply, [&](uint8_t flag) {
                Fixpipe(out.Tensor()[256 * tiles++], c, {16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, flag});
            });
        });
    }

    Numbers Multiples(double first, double second) const {
        return Tabulate(2, 256,
                        [&](uint32_t tile, uint32_t i) { return (tile == 0 ? first : second) * factors.product[i]; });
    }

    const Factors<half> factors{16, 16, 16};
    const Gm<float> out{512};
};

TEST_F(UnitFlags, AFixpipeWaitsForTheLastMmadOfItsTile) {
    const auto findings = Launch([](auto multiply, auto drain) {
        drain(2);
        multiply(2, true);
        multiply(3, false);
        drain(3);
    });
    EXPECT_THAT(findings, IsEmpty());
    EXPECT_EQ(out.Values<double>(), Multiples(2, 2));
}

TEST_F(UnitFlags, AnMmadWaitsUntilTheTileBeforeItHasLeft) {
    const auto findings = Launch([](auto multiply, auto drain) {
        multiply(3, true);
        multiply(2, true);
        multiply(3, false);
        drain(3);
        drain(3);
    });
    EXPECT_THAT(findings, IsEmpty());
    EXPECT_EQ(out.Values<double>(), Multiples(1, 2));
}

TEST_F(UnitFlags, AFlagThatIsNeverHandedOverIsADeadlock) {
    const auto neverSet = [](auto multiply, auto drain) {
        multiply(2, true);
        drain(3);
    };
    const auto neverCleared = [](auto multiply, auto drain) {
        multiply(3, true);
        drain(2);
        multiply(3, true);
    };
    EXPECT_THAT(Launch(neverSet), Reports(FindingKind::Deadlock, "Fixpipe waits for unit flags"));
    EXPECT_THAT(Launch(neverCleared), Reports(FindingKind::Deadlock, "Mmad waits for unit flags"));
}

}  // namespace
}  // namespace cubekit::test
