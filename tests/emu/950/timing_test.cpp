// The 950's instructions in the timing model, against times worked out on paper from the vendor's nominal rates.
#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "cubekit/testing/profiler.hpp"
#include "tests/support/checker_test.hpp"

namespace cubekit::test::checker {
namespace {
namespace timing_950 {

/// With no overheads, and 64 bytes a cycle to and from GM. A tile then takes 128 cycles to copy, and 32 to double.
detail::ChipTiming Plain() {
    detail::ChipTiming timing = detail::TimingOf(*UsualSettings().chip);
    timing.launchMicroseconds = timing.issue = timing.hitLatency = timing.missLatency = timing.localLatency = 0;
    timing.copyHead = timing.mmadHead = timing.hitRequest = timing.missRequest = timing.sameLineDelay = 0;
    timing.dispatchMicroseconds = timing.copyIssue = timing.startMicroseconds = 0;
    timing.readLatency = timing.mmadLatency = timing.vectorHead = 0;
    timing.unalignedShare = 1;
    timing.readRate = timing.vectorWriteRate = 64;
    return timing;
}

double CyclesOf(KernelType type, const Code& code, const detail::ChipTiming& timing = Plain()) {
    const testing::Settings settings = UsualSettings();
    detail::emu::DryRun run(settings);
    LaunchKernel({type, 1}, code);
    const auto& recording = run.recordings.at(0);
    const auto profile = detail::emu::Replay(recording, LocalitiesOf(recording, testing::L2State::Warm), timing).Run();
    EXPECT_TRUE(profile.isCalibrated);
    return profile.microseconds * settings.chip->megahertz;
}

TEST(Timing950, AMutexOrdersItsPipesAndANopIdles) {
    const Gm<float> gm(kTile);
    const auto withId = [&](uint8_t id) {
        return CyclesOf(KernelType::AivOnly, [&] {
            AscendC::Nop<10>();
            AscendC::Mutex::Lock<PIPE_MTE2>(0);
            AscendC::DataCopy(UbTile(), gm.Tensor(), kTile);
            AscendC::Mutex::Unlock<PIPE_MTE2>(0);
            AscendC::Mutex::Lock<PIPE_V>(id);
            AscendC::Add(UbTile(1), UbTile(2), UbTile(3), kTile);
            AscendC::Mutex::Unlock<PIPE_V>(id);
        });
    };
    EXPECT_NEAR(withId(0), 10 + 128 + 64, 0.5) << "two reads and a write take two turns";
    EXPECT_NEAR(withId(1), 10 + 128, 0.5);
}

template <pipe_t kPipe>
double CyclesOfAWaitOn(const Gm<float>& gm) {
    return CyclesOf(KernelType::MixAic1To2, [&] {
        const AscendC::LocalTensor<float> l1(TPosition::A1, 0, kTile);
        if ASCEND_IS_AIC {
            AscendC::CrossCoreWaitFlag<4, kPipe>(0);
            AscendC::DataCopy(l1, gm.Tensor(), kTile);
        } else if (AscendC::GetSubBlockIdx() == 0) {
            AscendC::DataCopy(l1, UbTile(), kTile);
            AscendC::CrossCoreSetFlag<4, PIPE_MTE3>(0);
        }
    });
}

TEST(Timing950, AWaitDelaysOnlyItsOwnPipe) {
    const Gm<float> gm(kTile);
    EXPECT_NEAR(CyclesOfAWaitOn<PIPE_MTE2>(gm), 64 + 128, 0.5);  // UB to L1 moves 128 bytes a cycle.
    EXPECT_NEAR(CyclesOfAWaitOn<PIPE_MTE1>(gm), 128, 0.5);
}

TEST(Timing950, NdDmaPaysForEachElementThatItGathers) {
    const Gm<float> gm(kTile);
    const auto with = [&](uint64_t inner, uint64_t outer) {
        return CyclesOf(KernelType::AivOnly, [&] {
            AscendC::DataCopy(UbTile(), gm.Tensor(),
                              AscendC::NdDmaParams<float, 2>{{{inner, outer}, {1, 32}, {32, 32}, {}, {}}, 0});
        });
    };
    EXPECT_NEAR(with(1, 32), 64, 0.5);
    EXPECT_NEAR(with(32, 1), 1024, 0.5);
}

TEST(Timing950, AReadMovesWholeSectors) {
    const Gm<float> gm(4 * kTile);
    const auto with = [&](uint32_t first, uint32_t rowBytes) {
        return CyclesOf(KernelType::AivOnly, [&] {
            AscendC::DataCopyPad(UbTile(), gm.Tensor()[first], {16, rowBytes, 1024 - rowBytes, 0, 0}, {});
        });
    };
    EXPECT_NEAR(with(0, 128), 16 * 2, 0.5);
    EXPECT_NEAR(with(0, 16), 16 * 2, 0.5);
    EXPECT_NEAR(with(1, 128), 16 * 4, 0.5);
}

TEST(Timing950, EachVectorCallStartsUpOnceHoweverManyStepsItHas) {
    const auto startUpsOf = [](const Code& code) {
        detail::ChipTiming timing = Plain();
        timing.vectorHead = 100;
        return (CyclesOf(KernelType::AivOnly, code, timing) - CyclesOf(KernelType::AivOnly, code)) / 100;
    };
    const auto twoCalls = [] {
        AscendC::Muls(UbTile(1), UbTile(), 2.0F, kTile);
        AscendC::Exp(UbTile(1), UbTile(1), kTile);
    };
    const auto oneCall = [] { AscendC::Gelu(UbTile(1), UbTile(), UbTile(2).ReinterpretCast<uint8_t>(), kTile); };
    EXPECT_NEAR(startUpsOf(twoCalls), 2, 0.01);
    EXPECT_NEAR(startUpsOf(oneCall), 1, 0.01);
}

TEST(Timing950, FixpipeFillsBothUbsAtOnce) {
    const auto with = [](uint8_t dualMode) {
        return CyclesOf(KernelType::MixAic1To2, [&] {
            static constexpr AscendC::FixpipeConfig kToUb{AscendC::CO2Layout::ROW_MAJOR, true};
            AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::ROW_MAJOR> params;
            params.mSize = params.srcStride = 32;
            params.nSize = 64;
            params.dstStride = 64;
            params.dualDstCtl = dualMode;
            if ASCEND_IS_AIC {
                AscendC::Fixpipe<float, float, kToUb>(UbTile(), AscendC::LocalTensor<float>(TPosition::CO1, 0, kTile),
                                                      params);
            }
        });
    };
    EXPECT_NEAR(with(0), 64, 0.5);
    EXPECT_NEAR(with(1), 32, 0.5);
}

template <class T>
double CyclesOfACube(bool usesHf32 = false) {
    return CyclesOf(KernelType::AicOnly, [&] {
        AscendC::SetHF32Mode(usesHf32);
        AscendC::Mmad(AscendC::LocalTensor<float>(TPosition::CO1, 0, 4096),
                      AscendC::LocalTensor<T>(TPosition::A2, 0, 4096), AscendC::LocalTensor<T>(TPosition::B2, 0, 4096),
                      AscendC::MmadParams(64, 64, 64, 0, false, true));
    });
}

TEST(Timing950, EachTypeMultipliesAtItsOwnRate) {
    constexpr double kMacs = 64 * 64 * 64;
    EXPECT_NEAR(CyclesOfACube<half>(), kMacs / 4096, 0.5);
    EXPECT_NEAR(CyclesOfACube<fp8_e5m2_t>(), kMacs / 8192, 0.5);
    EXPECT_NEAR(CyclesOfACube<float>(), kMacs / 256, 0.5);
    EXPECT_NEAR(CyclesOfACube<float>(true), kMacs / 2048, 0.5);
}

template <class T>
void FillRegister() {
    __VEC_SCOPE__ {
        AscendC::Reg::RegTensor<T> value;
        AscendC::Reg::Duplicate(value, T{1});
    }
}

TEST(Timing950, AProfileNamesAVectorFunctionWithoutItsTemplateArguments) {
    const testing::Profiler profiler(UsualSettings());
    LaunchKernel({KernelType::AivOnly, 1}, [] { FillRegister<float>(); });
    ASSERT_EQ(profiler.Profiles().at(0).lines.size(), 1U);
    EXPECT_EQ(profiler.Profiles()[0].lines[0].instruction, "FillRegister");
}

}  // namespace timing_950
}  // namespace
}  // namespace cubekit::test::checker
