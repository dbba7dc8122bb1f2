// The timing model, against times worked out on paper from its parameters.
#include <cmath>
#include <cstdlib>

#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/picture.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "tests/support/checker_test.hpp"
#include "tests/support/process.hpp"

namespace cubekit::test::checker {
namespace {

using detail::emu::Column;
using detail::emu::Level;
using detail::emu::Profile;
using ::testing::HasSubstr;
using testing::L2State;

constexpr double kMegahertz = 1850;

/// Round numbers, and nothing but the cost that a test is about.
detail::ChipTiming Plain() {
    detail::ChipTiming timing;
    timing.launchMicroseconds = timing.issue = timing.hitLatency = timing.missLatency = timing.localLatency = 0;
    timing.copyHead = timing.mmadHead = timing.hitRequest = timing.missRequest = timing.sameLineDelay = 0;
    timing.dispatchMicroseconds = timing.copyIssue = timing.startMicroseconds = timing.coldCodeMicroseconds = 0;
    timing.sameGroupDelay = timing.sameBankDelay = 0;
    timing.writeBackWeight = 1;
    timing.readRate = timing.fixpipeRate = timing.vectorWriteRate = 64;
    timing.l2GigabytesPerSecond = timing.hbmGigabytesPerSecond = 1e9;
    return timing;
}

Profile Timed(KernelType type, uint32_t blocks, const Code& code, const detail::ChipTiming& timing = Plain(),
              L2State l2 = L2State::Warm, size_t slices = 0) {
    detail::emu::DryRun run({});
    LaunchKernel({type, blocks}, code);
    const auto& recording = run.recordings.at(0);
    return ProfileOf(recording, LocalitiesOf(recording, l2), timing, {true, testing::ProfileDepth::Totals, slices != 0},
                     slices);
}

auto Cycles(double cycles, double slack = 0.5) {
    return ::testing::Field(&Profile::microseconds, ::testing::DoubleNear(cycles / kMegahertz, slack / kMegahertz));
}

/// A tile takes 128 cycles to copy, 32 to double, and 64 in Exp.
class Timing : public ::testing::Test {
protected:
    void Fetch(uint32_t tile = 0) const { AscendC::DataCopy(UbTile(), gm.Tensor()[tile * kTile], kTile); }
    static void Double() { AscendC::Muls(UbTile(1), UbTile(2), 2.0F, kTile); }

    Gm<float> gm{48 * kTile};
};

TEST_F(Timing, PipesOverlapUnlessAnEventOrBarrierOrdersThem) {
    const auto with = [&](const Code& between) {
        return Timed(KernelType::AivOnly, 1, [&] {
            Fetch();
            between();
            Double();
            AscendC::Exp(UbTile(3), UbTile(2), kTile);
        });
    };
    EXPECT_THAT(with([] {}), Cycles(128));
    EXPECT_THAT(with([] { Event<HardEvent::MTE2_V>(); }), Cycles(128 + 32 + 64));
    EXPECT_THAT(with([] { AscendC::PipeBarrier<PIPE_ALL>(); }), Cycles(128 + 32 + 64));
    EXPECT_NEAR(with([] {}).PipeMicroseconds(Column::Vector) * kMegahertz, 96, 0.01);
}

TEST_F(Timing, LatencyIsPaidOnceByCopiesInARowAndIssueByEach) {
    detail::ChipTiming timing = Plain();
    timing.hitLatency = 100;
    const Code twice = [&] { Fetch(0), Fetch(1); };
    EXPECT_THAT(Timed(KernelType::AivOnly, 1, twice, timing), Cycles(2 * 128 + 100));
    timing.issue = 1000;
    EXPECT_THAT(Timed(KernelType::AivOnly, 1, twice, timing), Cycles(2 * 1000 + 128 + 100));
}

TEST_F(Timing, CoresShareTheBandwidthOfHbmWhenL2IsCold) {
    detail::ChipTiming timing = Plain();
    timing.hbmGigabytesPerSecond = 128 * kMegahertz / 1000;
    const Code own = [&] { Fetch(static_cast<uint32_t>(AscendC::GetBlockIdx())); };
    EXPECT_THAT(Timed(KernelType::AivOnly, 48, own, timing), Cycles(128));
    const Profile cold = Timed(KernelType::AivOnly, 48, own, timing, L2State::Cold);
    EXPECT_THAT(cold, Cycles(48 * 64));
    EXPECT_EQ(cold.Bytes(Level::Hbm), 48 * kTileBytes);
}

TEST_F(Timing, CoresThatReadTheSameLinesDelayEachOther) {
    detail::ChipTiming timing = Plain();
    timing.sameLineDelay = 0.5;
    EXPECT_THAT(Timed(
                    KernelType::AivOnly, 2, [&] { Fetch(); }, timing),
                Cycles(192));
}

/// The share of an allocation's bytes that pass to or from HBM when one core reads or writes all of it.
double ShareThroughHbm(uint32_t mebibytes, bool writes, L2State l2) {
    const Matrix<float> large({mebibytes, 1 << 18});
    const Code loop = [&] {
        AscendC::GlobalTensor<float> tensor;
        tensor.SetGlobalBuffer(large.data);
        const AscendC::LocalTensor<float> ub(TPosition::VECIN, 0, 32768);
        for (uint64_t at = 0; at < large.shape.Elements(); at += 32768) {
            if (writes) {
                AscendC::DataCopy(tensor[at], ub, 32768);
            } else {
                AscendC::DataCopy(ub, tensor[at], 32768);
            }
        }
    };
    return static_cast<double>(Timed(KernelType::AivOnly, 1, loop, Plain(), l2).Bytes(Level::Hbm)) /
           static_cast<double>(large.Bytes());
}

TEST_F(Timing, ALoopMissesAsOftenAsItsSetsOverflow) {
    for (const uint32_t mebibytes : {40, 120, 160, 300}) {
        // A line misses if at least 16 others share its set. Their number follows Poisson's distribution.
        const double others = 16 * mebibytes / (0.8 * 192);
        double hits = 0;
        for (int count = 0; count < 16; ++count) {
            hits += std::exp(count * std::log(others) - others - std::lgamma(count + 1));
        }
        EXPECT_NEAR(ShareThroughHbm(mebibytes, false, L2State::Warm), 1 - hits, 0.03) << mebibytes;
    }
}

TEST_F(Timing, WritesStayInL2UntilTheyArePushedOut) {
    EXPECT_EQ(ShareThroughHbm(8, true, L2State::Profiler), 0);
    EXPECT_EQ(ShareThroughHbm(8, true, L2State::Warm), 0);
    EXPECT_EQ(ShareThroughHbm(8, true, L2State::Cold), 1);
    EXPECT_NEAR(ShareThroughHbm(384, true, L2State::Profiler), 1 - 0.8 * 192 / 384, 0.01);
}

TEST_F(Timing, ACoreThatAsksForALineOnItsWayFromHbmWaitsHalfAsLong) {
    detail::ChipTiming timing = Plain();
    timing.missRequest = 10;
    const Profile profile = Timed(
        KernelType::AivOnly, 2, [&] { Fetch(); }, timing, L2State::Cold);
    EXPECT_EQ(profile.Bytes(Level::Hbm), kTileBytes);
    EXPECT_NEAR(profile.PipeMicroseconds(Column::AivMte2) * kMegahertz, 128 + (160 + 80) / 2.0, 0.5);
}

TEST_F(Timing, BlocksPastTheChipsCoresTakeTurns) {
    EXPECT_THAT(Timed(KernelType::AivOnly, 48, Double), Cycles(32));
    EXPECT_THAT(Timed(KernelType::AivOnly, 97, Double), Cycles(3 * 32));
}

TEST_F(Timing, ACoreWaitsForTheLastSenderOfAFlag) {
    const Profile profile = Timed(KernelType::MixAic1To2, 1, [&] {
        if ASCEND_IS_AIV {
            for (int64_t i = 0; i <= AscendC::GetSubBlockIdx(); ++i) {
                Fetch();
            }
            AscendC::CrossCoreSetFlag<2, PIPE_MTE2>(3);
        } else {
            AscendC::CrossCoreWaitFlag(3);
            AscendC::DataCopy(AscendC::LocalTensor<float>(TPosition::A1, 0, kTile), gm.Tensor(), kTile);
        }
    });
    EXPECT_THAT(profile, Cycles(3 * 128));
}

TEST_F(Timing, TheUnitFlagLetsFixpipeFollowMmad) {
    // 16 x 256 x 16 takes the cube unit 16 cycles, and its 16 KiB take 256 to store.
    const auto with = [&](uint8_t unitFlag) {
        return Timed(KernelType::AicOnly, 1, [&] {
            const AscendC::LocalTensor<float> c(TPosition::CO1, 0, 4096);
            AscendC::Mmad(c, AscendC::LocalTensor<half>(TPosition::A2, 0, 256),
                          AscendC::LocalTensor<half>(TPosition::B2, 0, 4096),
                          AscendC::MmadParams(16, 256, 16, unitFlag, false, true));
            unitFlag == 0 ? Event<HardEvent::M_FIX>() : void();
            AscendC::FixpipeParamsV220 params(256, 16, 16, 256, false);
            params.unitFlag = unitFlag;
            AscendC::Fixpipe(gm.Tensor(), c, params);
        });
    };
    EXPECT_THAT(with(0), Cycles(16 + 256));
    EXPECT_THAT(with(3), Cycles(256));
}

TEST_F(Timing, Nd2NzIsSlowOnUnalignedRows) {
    detail::ChipTiming timing = Plain();
    timing.unalignedNd2NzRate = 16;
    const auto withPitch = [&](uint16_t pitch) {
        return Timed(
            KernelType::AicOnly, 1,
            [&] {
                AscendC::DataCopy(AscendC::LocalTensor<float>(TPosition::A1, 0, kTile), gm.Tensor(),
                                  AscendC::Nd2NzParams(1, 16, 128, 0, pitch, 16, 1, 0));
            },
            timing);
    };
    EXPECT_THAT(withPitch(256), Cycles(128));
    EXPECT_THAT(withPitch(255), Cycles(512));
}

TEST_F(Timing, FixpipeIsSlowOnRowsThatStartInsideABlock) {
    detail::ChipTiming timing = Plain();
    timing.unalignedFixpipeRate = 8;
    const auto with = [&](uint32_t offset, uint32_t pitch) {
        const Code store = [&] {
            AscendC::Fixpipe(gm.Tensor()[offset], AscendC::LocalTensor<float>(TPosition::CO1, 0, 1024),
                             AscendC::FixpipeParamsV220(64, 16, 16, pitch, false));
        };
        return Timed(KernelType::AicOnly, 1, store, timing);
    };
    EXPECT_THAT(with(0, 128), Cycles(64));
    EXPECT_THAT(with(0, 127), Cycles(512));
    EXPECT_THAT(with(1, 128), Cycles(512));
}

TEST_F(Timing, APlainReadIsSlowFromAnUnalignedStartAndSlowerOnUnalignedRows) {
    detail::ChipTiming timing = Plain();
    timing.unalignedShare = 0.5;
    timing.unalignedNd2NzRate = 16;
    const auto with = [&](uint32_t first, uint32_t gapBytes) {
        const Code read = [&] { AscendC::DataCopyPad(UbTile(), gm.Tensor()[first], {16, 512, gapBytes, 0, 0}, {}); };
        return Timed(KernelType::AivOnly, 1, read, timing);
    };
    EXPECT_THAT(with(0, 512), Cycles(128));
    EXPECT_THAT(with(8, 512), Cycles(256));
    EXPECT_THAT(with(0, 4), Cycles(512));
}

TEST_F(Timing, OperandsCollideInTheBanksOfUb) {
    detail::ChipTiming timing = Plain();
    timing.sameGroupDelay = 1;
    timing.sameBankDelay = 0.5;
    const auto add = [&](uint32_t sum, uint32_t second) {
        const auto at = [](uint32_t byte) { return AscendC::LocalTensor<float>(TPosition::VECIN, byte, kTile); };
        const Code code = [&] { AscendC::Add(at(sum), at(0), at(second), kTile); };
        return Timed(KernelType::AivOnly, 1, code, timing);
    };
    EXPECT_THAT(add(0x10000, 0x4100), Cycles(32));
    EXPECT_THAT(add(0x10000, 0x4000), Cycles(64));
    EXPECT_THAT(add(0x8000, 0x4100), Cycles(48));
}

TEST_F(Timing, AFullQueueHoldsBackTheOtherPipes) {
    const auto after = [&](int count) {
        return Timed(KernelType::AivOnly, 1, [&] {
            for (int i = 0; i < count; ++i) {
                Double();
            }
            for (uint32_t i = 0; i < 16; ++i) {
                Fetch(i);
            }
        });
    };
    EXPECT_THAT(after(33), Cycles(16 * 128));
    EXPECT_THAT(after(43), Cycles(10 * 32 + 16 * 128));
}

TEST_F(Timing, Hf32DoublesTheRateOfFloat) {
    for (const bool usesHf32 : {false, true}) {
        const Profile profile = Timed(KernelType::AicOnly, 1, [&] {
            const auto in = [](TPosition position) { return AscendC::LocalTensor<float>(position, 0, 4096); };
            AscendC::SetHF32Mode(usesHf32);
            AscendC::Mmad(in(TPosition::CO1), in(TPosition::A2), in(TPosition::B2),
                          AscendC::MmadParams(64, 64, 64, 0, false, true));
        });
        EXPECT_THAT(profile, Cycles(usesHf32 ? 128 : 256));
    }
}

TEST_F(Timing, ATraceThatIsCutSaysSo) {
    const Code thrice = [] { Double(), Double(), Double(); };
    EXPECT_THAT(ToChromeTrace(Timed(KernelType::AivOnly, 1, thrice, Plain(), L2State::Warm, 2)),
                HasSubstr("only the first"));
    EXPECT_THAT(ToChromeTrace(Timed(KernelType::AivOnly, 1, thrice, Plain(), L2State::Warm, 3)),
                ::testing::AllOf(::testing::Not(HasSubstr("only the first")), HasSubstr("timing_test.cpp:")));
}

TEST_F(Timing, ARepeatedCopyIsNoPollAndAFileThatCannotBeWrittenIsAnError) {
    const TemporaryFolder folder;
    const auto profiledTo = [&](const char* name) {
        setenv("CUBEKIT_PROFILE", (folder.Path() / name).c_str(), 1);
        Findings findings = OnAiv([&] {
            for (int i = 0; i < 5; ++i) {
                AscendC::DataCopy(UbTile(), gm.Tensor(), 8);
                Double();
                Fence();
            }
        });
        unsetenv("CUBEKIT_PROFILE");
        return findings;
    };
    EXPECT_THAT(profiledTo("profile.json"), Silent());
    EXPECT_THAT(folder.Read("profile.json"), HasSubstr("\"l2_read\":160,"));
    EXPECT_THAT(profiledTo("none/profile.json"), ElementsAre(testing::IsFinding(FindingKind::Launch, "cannot write")));
}

TEST_F(Timing, TheEnvironmentProfilesAKernelThatPolls) {
    const TemporaryFolder folder;
    const Gm<int32_t> flag(16);
    setenv("CUBEKIT_PROFILE", (folder.Path() / "profile.json").c_str(), 1);
    testing::Settings settings;
    settings.checks = false;
    // The second core does 10 us of work and then lets the first do as much.
    On(
        KernelType::AivOnly, 2,
        [&] {
            AscendC::GlobalTensor<int32_t> word = flag.Tensor();
            while (AscendC::GetBlockIdx() == 0 && word.GetValue(0) == 0) {
                AscendC::DataCacheCleanAndInvalid<int32_t, AscendC::CacheLine::SINGLE_CACHE_LINE>(word);
            }
            for (int i = 0; i < 18500 / 64; ++i) {
                AscendC::Exp(UbTile(1), UbTile(2), kTile);
            }
            Fence();
            word.SetValue(0, 1);
        },
        settings);
    unsetenv("CUBEKIT_PROFILE");
    const std::string json = folder.Read("profile.json");
    const auto valueOf = [&](const std::string& key) {
        return std::stod(json.substr(json.rfind(key) + key.size() + 2));
    };
    EXPECT_NEAR(valueOf("modelled_us") - valueOf("launch_us"), 20, 0.5);
    EXPECT_EQ(flag[0], 1);
}

}  // namespace
}  // namespace cubekit::test::checker
