#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// The parameter is the number of host threads.
class GlobalSync : public ::testing::TestWithParam<uint32_t> {
protected:
    template <class Body>
    std::vector<Finding> Launch(KernelType type, uint32_t blocks, const Body& body) const {
        testing::Settings settings = OnChip(type == KernelType::AiCore ? "Ascend310P3" : "Ascend910B1");
        settings.threads = GetParam();
        return RunKernel(type, blocks, body, settings);
    }

    static LocalTensor<int32_t> Scratch() { return {TPosition::VECCALC, 0, 64}; }

    // One cache line each, so that cores do not overwrite their neighbours.
    void Post(int64_t line, int32_t value) const { WriteGmByPassDCache(board.Data() + line * 16, value); }
    int32_t Posted(int64_t line) const { return ReadGmByPassDCache(board.Data() + line * 16); }

    /// Six cores take part, and each must see exactly this round on all the others.
    template <class Barrier>
    void CheckBarrier(KernelType type, uint32_t blocks, const Barrier& barrier) const {
        const auto body = [&] {
            for (int32_t round = 1; round <= 3; ++round) {
                Post(ASCEND_IS_AIC ? 4 + GetBlockIdx() : GetBlockIdx(), round);
                barrier();
                for (int core = 0; core < 6; ++core) {
                    EXPECT_EQ(Posted(core), round);
                }
                barrier();
            }
        };
        EXPECT_THAT(Launch(type, blocks, body), IsEmpty());
    }

    Gm<int32_t> board{6 * 16};
    Gm<int32_t> workspace{512};
};
INSTANTIATE_TEST_SUITE_P(Threads, GlobalSync, ::testing::Values(1U, 3U));

TEST_P(GlobalSync, HardSyncAllJoinsVectorCoresOrAllCores) {
    CheckBarrier(KernelType::MixAiv1To0, 6, [] { SyncAll(); });
    CheckBarrier(KernelType::MixAic1To2, 2, [] { SyncAll<false>(); });
    EXPECT_THAT(RunOnCoupled([] { SyncAll(); }), Reports(FindingKind::Unsupported, "SyncAll"));
}

TEST_P(GlobalSync, SoftSyncAllCountsCallsOnBothArchitectures) {
    CheckBarrier(KernelType::AivOnly, 6, [&] { SyncAll(workspace.Tensor(), Scratch()); });
    CheckBarrier(KernelType::AiCore, 6, [&] { SyncAll<false>(workspace.Tensor(), Scratch(), 6); });
    EXPECT_EQ(workspace[5 * 8], 12);
    EXPECT_THAT(Launch(KernelType::AivOnly, 1, [&] { SyncAll(workspace.Tensor()[64], Scratch(), 2); }),
                Reports(FindingKind::Deadlock, ""));
}

TEST_P(GlobalSync, OneIbSetReleasesOneIbWait) {
    const auto body = [&] {
        for (int32_t round = 1; round <= 3; ++round) {
            if (GetBlockIdx() == 1) {
                Post(round, round * 7);
                IBSet(workspace.Tensor(), Scratch(), 1, 2);
            } else {
                IBWait(workspace.Tensor(), Scratch(), 1, 2);
                EXPECT_EQ(Posted(round), round * 7);
            }
        }
    };
    EXPECT_THAT(Launch(KernelType::AivOnly, 2, body), IsEmpty());
    EXPECT_THAT(workspace.Values(), Each(0));
    const auto post = [&] { IBSet<false>(workspace.Tensor(), Scratch(), static_cast<int32_t>(GetBlockIdx()), 3); };
    EXPECT_THAT(Launch(KernelType::MixAic1To2, 1, post), IsEmpty());
    EXPECT_EQ(workspace[(2 * 3 + 1) * 8], 1);
}

TEST_P(GlobalSync, WaitPreBlockRunsBlocksInOrder) {
    const auto body = [&] {
        InitDetermineComputeWorkspace(workspace.Tensor(), Scratch());
        for (int round = 0; round < 2; ++round) {
            WaitPreBlock(workspace.Tensor(), Scratch());
            Post(0, Posted(0) * 10 + static_cast<int32_t>(GetBlockIdx()) + 1);
            NotifyNextBlock(workspace.Tensor(), Scratch());
        }
    };
    EXPECT_THAT(Launch(KernelType::AivOnly, 4, body), IsEmpty());
    EXPECT_EQ(board[0], 12341234);
}

TEST_P(GlobalSync, GroupBarrierWaitsForEveryArrival) {
    const auto body = [&] {
        GroupBarrier<PipeMode::MTE3_MODE> barrier(workspace.Address(), 2, 3);
        EXPECT_EQ(barrier.GetWorkspaceLen(), 3U * 512);
        const auto core = static_cast<uint32_t>(GetBlockIdx());
        for (uint32_t round = 0; round < 3; ++round) {
            if (core >= 3) {
                Post(2 * round + core - 3, 1);
                barrier.Arrive(core - 3);
            } else {
                barrier.Wait(core);
                EXPECT_EQ(Posted(2 * round) + Posted(2 * round + 1), 2);
            }
        }
    };
    EXPECT_THAT(Launch(KernelType::AivOnly, 5, body), IsEmpty());
}

TEST_P(GlobalSync, NotifyEventCrossesBetweenCubeAndVectors) {
    const auto body = [&] {
        if ASCEND_IS_AIC {
            WaitEvent(1);
            Post(2, Posted(0) + Posted(1));
            NotifyEvent<PIPE_FIX>(2);
        } else {
            Post(GetBlockIdx(), 21);
            NotifyEvent<PIPE_MTE3>(1);
            WaitEvent(2);
            EXPECT_EQ(Posted(2), 42);
        }
    };
    EXPECT_THAT(Launch(KernelType::MixAic1To2, 1, body), IsEmpty());
}

TEST_P(GlobalSync, PollingThroughARawPointerLetsOthersRun) {
    const auto body = [&] {
        const int64_t own = GetBlockIdx();
        const volatile int32_t* next = board.Data() + (own + 1) * 16;
        while (own != 3 && *next == 0) {
            DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(board.Tensor()[(own + 1) * 16]);
        }
        Post(own, *next + 1);
    };
    EXPECT_THAT(Launch(KernelType::AivOnly, 4, body), IsEmpty());
    EXPECT_EQ(board[0], 4);
}

TEST(GlobalWorkspace, InitOutputFillsExactlyItsCountFromLittleUb) {
    const Gm<int32_t> out(200, -1);
    const auto body = [&] {
        TPipe pipe;
        TBuf<> most;
        pipe.InitBuffer(most, 192 * 1024 - 384);
        InitOutput(out.Tensor(), 197, 9);
    };
    EXPECT_THAT(RunOnCoupled(body), IsEmpty());
    EXPECT_THAT(out.Values(), Each(-1));
    EXPECT_THAT(RunOnVector(body), IsEmpty());
    std::vector<int32_t> expected(197, 9);
    expected.resize(200, -1);
    EXPECT_EQ(out.Values(), expected);
}

TEST(GlobalWorkspace, KeepsTheFirstAddressUnlessForced) {
    const Gm<uint8_t> memory((2 << 20) + 64);
    const auto body = [&] {
        SetSysWorkspace(memory.Address());
        SetSysWorkspace(memory.Address() + 32);
        EXPECT_EQ(GetSysWorkSpacePtr() - memory.Address(), 0);
        EXPECT_EQ(GetUserWorkspace(memory.Address()) - memory.Address(), 2 << 20);
        SetSysWorkspaceForce(memory.Address() + 32);
        EXPECT_EQ(GetSysWorkSpacePtr() - memory.Address(), 32);
    };
    EXPECT_THAT(RunOnCoupled(body), IsEmpty());
}

}  // namespace
}  // namespace cubekit::test
