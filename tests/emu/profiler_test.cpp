// Profiles of a user's own kernels: the lines, their losses, the timeline, and L2 between launches.
#include "cubekit/testing/profiler.hpp"

#include <cstdlib>
#include <numeric>
#include <random>

#include "tests/support/checker_test.hpp"
#include "tests/support/process.hpp"

namespace cubekit::test::checker {
namespace profiling {

using ::testing::HasSubstr;
using testing::L2State;
using testing::LineProfile;
using testing::Loss;
using testing::Profile;
using testing::Profiler;

constexpr Site kLaunch("main.asc", 7);

/// y = exp(x) * x over rows of a matrix, with one fault or none. The faulty call gets kBlamed as its line.
struct Stream {
    static constexpr uint32_t kRows = 8;
    static constexpr uint32_t kColumns = 512;
    static constexpr uint32_t kCount = kRows * kColumns;

    Site SiteOf(Loss loss) const {
        return planted == loss ? kBlamed : Site("kernel.asc", 10 + static_cast<uint32_t>(loss));
    }

    void operator()() const {
        AscendC::TPipe pipe;
        AscendC::TQue<TPosition::VECIN, 1> in;
        AscendC::TQue<TPosition::VECOUT, 1> out;
        pipe.InitBuffer(in, planted == Loss::SingleBuffer ? 1 : 2, 4 * kCount);
        pipe.InitBuffer(out, 2, 4 * kCount);
        const uint32_t pitch = kColumns + (planted == Loss::Unaligned ? 1 : 128);
        for (uint32_t tile = 0; tile < tiles; ++tile) {
            auto x = in.AllocTensor<float>(SiteOf(Loss::SingleBuffer));
            const uint32_t pieces = planted == Loss::ShortCopies ? 128 : 1;
            for (uint32_t piece = 0; piece < pieces && pieces > 1; ++piece) {
                AscendC::DataCopy(x[piece * 32], from.Tensor()[piece * 64], 32, kBlamed);
            }
            if (pieces == 1) {
                AscendC::DataCopyPad(x, from.Tensor(), {kRows, 4 * kColumns, 4 * (pitch - kColumns), 0, 0}, {},
                                     SiteOf(Loss::Unaligned));
            }
            in.EnQue(x);
            x = in.DeQue<float>();
            auto y = out.AllocTensor<float>();
            Compute(y, x);
            in.FreeTensor(x);
            out.EnQue(y);
            y = out.DeQue<float>();
            AscendC::DataCopy(to.Tensor()[AscendC::GetBlockIdx() * kCount], y, kCount / 2);
            out.FreeTensor(y);
            if (planted == Loss::NeedlessWait) {
                AscendC::PipeBarrier<PIPE_ALL>(kBlamed);
            }
        }
    }

    void Compute(const AscendC::LocalTensor<float>& y, const AscendC::LocalTensor<float>& x) const {
        AscendC::Exp(y, x, kCount);
        AscendC::PipeBarrier<PIPE_V>();
        // With a stride of 16, all eight blocks of a repeat lie in one group of banks.
        const uint16_t stride = planted == Loss::BankConflict ? 16 : 1;
        for (int pass = 0; pass < 4; ++pass) {
            AscendC::Muls(y, x, 2.0F, uint64_t{64}, 15, {stride, 1, 1, 8}, SiteOf(Loss::BankConflict));
        }
        for (uint32_t i = 0; i < 64 && planted == Loss::ScalarAccess; ++i) {
            static_cast<void>(from.Tensor().GetValue(i, kBlamed));
        }
    }

    Loss planted = Loss::None;
    uint32_t tiles = 40;
    Gm<float> from{8 * 1024};
    Gm<float> to{4 * kCount};
};

testing::Settings Unchecked(L2State l2 = L2State::Warm) {
    testing::Settings settings;
    settings.checks = false;
    settings.l2 = l2;
    return settings;
}

Profile ProfileOfKernel(KernelType type, uint32_t blocks, const Code& code,
                        const testing::ProfileOptions& options = {}) {
    Profiler profiler(Unchecked(), options);
    LaunchShape shape(type, blocks);
    shape.launchSite = kLaunch;
    LaunchKernel(shape, code);
    EXPECT_THAT(profiler.Findings(), Silent());
    return profiler.Profiles().at(0);
}

Profile ProfileOfStream(Loss planted, const testing::ProfileOptions& options = {}) {
    const Stream stream{planted};
    return ProfileOfKernel(KernelType::AivOnly, 4, std::cref(stream), options);
}

TEST(Profiler, TheFirstLineIsThePlantedOneAndMendingItGainsAboutWhatIsStated) {
    const Profile clean = ProfileOfStream(Loss::None);
    for (const Loss loss : {Loss::SingleBuffer, Loss::NeedlessWait, Loss::Unaligned, Loss::ShortCopies,
                            Loss::BankConflict, Loss::ScalarAccess}) {
        const Profile profile = ProfileOfStream(loss);
        SCOPED_TRACE(ToString(profile));
        EXPECT_EQ(profile.lines.at(0).line, kBlamed.line);
        EXPECT_EQ(profile.lines[0].loss, loss);
        EXPECT_NEAR(profile.lines[0].gainMicroseconds / (profile.microseconds - clean.microseconds), 1, 0.3);
    }
}

enum class Handover : uint8_t { Prompt, SetLate, AwaitedEarly };

/// The cube core stores tiles side by side in one matrix, and a vector core works on each.
Profile ProfileOfHandover(Handover how) {
    constexpr uint32_t kTiles = 6;
    const Gm<float> sums(64 * 64 * kTiles);
    return ProfileOfKernel(KernelType::MixAic1To1, 1, [&] {
        for (uint32_t tile = 0; tile < kTiles; ++tile) {
            if ASCEND_IS_AIC {
                const AscendC::LocalTensor<float> c(TPosition::CO1, tile * 64 * 64 * 4, 64 * 64);
                for (int step = 0; step < 8; ++step) {
                    AscendC::Mmad(c, AscendC::LocalTensor<half>(TPosition::A2, 0, 64 * 256),
                                  AscendC::LocalTensor<half>(TPosition::B2, 0, 64 * 256),
                                  AscendC::MmadParams(64, 64, 256, 0, false, step == 0));
                }
                Event<HardEvent::M_FIX>();
                AscendC::Fixpipe(sums.Tensor()[tile * 64], c,
                                 AscendC::FixpipeParamsV220(64, 64, 64, 64 * kTiles, false));
                const uint32_t due = how != Handover::SetLate ? 1 : tile + 1 == kTiles ? kTiles : 0;
                for (uint32_t i = 0; i < due; ++i) {
                    AscendC::CrossCoreSetFlag<2, PIPE_FIX>(3, how == Handover::SetLate ? kBlamed : kOther);
                }
                continue;
            }
            const uint32_t due = how != Handover::AwaitedEarly ? 1 : tile == 0 ? kTiles : 0;
            for (uint32_t i = 0; i < due; ++i) {
                AscendC::CrossCoreWaitFlag(3, Site("kernel.asc", 3));
            }
            const AscendC::LocalTensor<float> x(TPosition::VECIN, tile * 64 * 64 * 4, 64 * 64);
            AscendC::DataCopy(x, sums.Tensor()[tile * 64], {64, 8, 8 * (kTiles - 1), 0});
            Event<HardEvent::MTE2_V>();
            for (int step = 0; step < 10; ++step) {
                AscendC::Exp(AscendC::LocalTensor<float>(TPosition::VECOUT, 0x20000, 64 * 64), x, 64 * 64);
            }
        }
    });
}

TEST(Profiler, ALateFlagIsBlamedWhereItIsSet) {
    const Profile prompt = ProfileOfHandover(Handover::Prompt);
    const Profile late = ProfileOfHandover(Handover::SetLate);
    SCOPED_TRACE(ToString(late));
    EXPECT_EQ(late.lines.at(0).line, kBlamed.line);
    EXPECT_EQ(late.lines[0].loss, Loss::LateFlag);
    EXPECT_NEAR(late.lines[0].gainMicroseconds, late.microseconds - prompt.microseconds, 0.2);
    const auto wait =
        std::find_if(late.lines.begin(), late.lines.end(), [](const LineProfile& line) { return line.line == 3; });
    ASSERT_NE(wait, late.lines.end());
    EXPECT_EQ(wait->awaited, 0U);
    EXPECT_EQ(prompt.lines.at(0).loss, Loss::None) << ToString(prompt);
}

TEST(Profiler, AFlagThatIsOnlyAwaitedTooEarlyIsBlamedWhereItIsAwaited) {
    const Profile profile = ProfileOfHandover(Handover::AwaitedEarly);
    SCOPED_TRACE(ToString(profile));
    EXPECT_EQ(profile.lines.at(0).line, 3U);
    EXPECT_EQ(profile.lines[0].loss, Loss::NeedlessWait);
    EXPECT_EQ(profile.lines.at(1).loss, Loss::None);
}

TEST(Profiler, ABarrierThatTheDataNeedIsNoLoss) {
    const Gm<float> gm(kTile);
    const Profile profile = ProfileOfKernel(KernelType::AivOnly, 1, [&] {
        AscendC::DataCopy(UbTile(), gm.Tensor(), kTile);
        AscendC::PipeBarrier<PIPE_ALL>();
        for (int i = 0; i < 20; ++i) {
            AscendC::Exp(UbTile(8 * (1 - i % 2)), UbTile(8 * (i % 2)), kTile);
            AscendC::PipeBarrier<PIPE_V>();
        }
    });
    EXPECT_EQ(profile.lines.at(0).instruction, "Exp") << ToString(profile);
    EXPECT_EQ(profile.lines[0].loss, Loss::None);
    EXPECT_EQ(profile.lines[0].count, 20U);
    // 2048 elements at 32 a cycle.
    EXPECT_NEAR(profile.lines[0].busyMicroseconds, 20 * 64 / 1850.0, 1e-4);
}

TEST(Profiler, EventsThatShareAHelpersLineHaveRowsOfTheirOwn) {
    const Gm<float> gm(8 * kTile);
    const Profile profile = ProfileOfKernel(KernelType::AivOnly, 1, [&] {
        for (uint32_t i = 0; i < 8; ++i) {
            AscendC::DataCopy(UbTile(i), gm.Tensor()[i * kTile], kTile);
            Event<HardEvent::MTE2_V>(kBlamed);
            Event<HardEvent::MTE3_V>(kBlamed);
            AscendC::Exp(UbTile(8 + i), UbTile(i), kTile);
            Event<HardEvent::V_MTE3>(kBlamed);
            AscendC::DataCopy(gm.Tensor()[i * kTile], UbTile(8 + i), kTile);
        }
    });
    EXPECT_EQ(profile.lines.at(0).instruction, "WaitFlag<MTE3_V>") << ToString(profile);
    EXPECT_EQ(profile.lines[0].loss, Loss::NeedlessWait);
}

TEST(Profiler, TheCriticalPathHasNoGapAndEachWaitEndsWithItsCause) {
    std::mt19937 random(5);
    for (int round = 0; round < 8; ++round) {
        const Stream stream{static_cast<Loss>(random() % 8), static_cast<uint32_t>(1 + random() % 9)};
        const Profile profile = ProfileOfKernel(KernelType::AivOnly, 1 + random() % 4, std::cref(stream),
                                                {true, testing::ProfileDepth::Lines, true});
        const double running = profile.microseconds - profile.launchMicroseconds;
        double end = 0;
        for (const testing::PathStep& step : profile.criticalPath) {
            EXPECT_NEAR(step.start, std::exchange(end, step.end), 1e-9);
        }
        EXPECT_NEAR(end, running, 1e-9);
        const auto add = [](double sum, const LineProfile& line) { return sum + line.criticalMicroseconds; };
        EXPECT_NEAR(std::accumulate(profile.lines.begin(), profile.lines.end(), 0.0, add), running, 1e-9);
        for (const testing::Slice& slice : profile.slices) {
            ASSERT_EQ(slice.isWait, slice.cause.has_value());
            EXPECT_LE(profile.slices[slice.cause.value_or(0)].start, slice.end);
        }
    }
}

TEST(Profiler, SkippingTheArithmeticKeepsTheTimesAndWhatTheKernelReadsOfItsTiling) {
    const Gm<int32_t> tiling(8);
    tiling[0] = 7;
    const Gm<float> result(kTile);
    const Code code = [&] {
        const AscendC::LocalTensor<int32_t> counts(TPosition::VECIN, 0x10000, 8);
        AscendC::DataCopy(counts, tiling.Tensor(), 8);
        Fence();
        for (int32_t i = 0; i < counts.GetValue(0); ++i) {
            AscendC::Duplicate(UbTile(), 2.0F, kTile);
            AscendC::Adds(UbTile(), UbTile(), 1.0F, kTile);
        }
        Fence();
        AscendC::DataCopy(result.Tensor(), UbTile(), kTile);
    };
    const Profile skipped = ProfileOfKernel(KernelType::AivOnly, 1, code, {false});
    EXPECT_NE(result[0], 3.0F);
    EXPECT_EQ(ToJson(skipped), ToJson(ProfileOfKernel(KernelType::AivOnly, 1, code)));
    EXPECT_EQ(result[0], 3.0F);
    EXPECT_THAT(ToJson(skipped),
                ::testing::AllOf(HasSubstr(R"({"file":"main.asc","line":7,)"), HasSubstr(R"("count":7,)")));
}

TEST(Profiler, L2IsCarriedFromLaunchToLaunchButNotToANewAllocation) {
    const auto hbmBytes = [](L2State l2) {
        Profiler profiler(Unchecked(l2));
        for (int allocation = 0; allocation < 2; ++allocation) {
            const Gm<float> gm(kTile);
            for (int launch = 0; launch < 2; ++launch) {
                LaunchKernel({KernelType::AivOnly, 1}, [&] { AscendC::DataCopy(UbTile(), gm.Tensor(), kTile); });
            }
        }
        std::vector<uint64_t> tiles;
        for (const Profile& profile : profiler.Profiles()) {
            tiles.push_back(profile.Bytes(testing::Level::Hbm) / kTileBytes);
        }
        return tiles;
    };
    EXPECT_THAT(hbmBytes(L2State::Carried), ElementsAre(1, 0, 1, 0));
    EXPECT_THAT(hbmBytes(L2State::Warm), ElementsAre(0, 0, 0, 0));
    EXPECT_THAT(hbmBytes(L2State::Cold), ElementsAre(1, 1, 1, 1));
    EXPECT_THAT(hbmBytes(L2State::Profiler), ElementsAre(1, 1, 1, 1));
}

TEST(Profiler, ABoardsClockAndHbmRateChangeTheTime) {
    const Matrix<float> large({48 * 8, 32768});
    const auto running = [&](Board board, const Code& code) {
        testing::Settings settings = Unchecked(L2State::Cold);
        settings.board = board;
        const Profiler profiler(settings, {false});
        LaunchKernel({KernelType::AivOnly, 48}, code);
        return profiler.Microseconds() - profiler.Profiles().at(0).launchMicroseconds;
    };
    const Code compute = [] { AscendC::Exp(UbTile(8), UbTile(), kTile); };
    EXPECT_NEAR(running({925, 0}, compute) / running({}, compute), 2, 1e-9);
    const Code read = [&] {
        AscendC::GlobalTensor<float> tensor;
        tensor.SetGlobalBuffer(large.data + AscendC::GetBlockIdx() * 8 * 32768);
        for (uint64_t row = 0; row < 8; ++row) {
            AscendC::DataCopy(AscendC::LocalTensor<float>(TPosition::VECIN, 0, 32768), tensor[row * 32768], 32768);
        }
    };
    EXPECT_NEAR(running({0, 500}, read), static_cast<double>(large.Bytes()) / 500e3, 1);
}

TEST(Profiler, RankPutsTheFastestFirstAndFailuresLast) {
    const Gm<float> gm(kTile);
    const auto reading = [&](int times) {
        LaunchKernel({KernelType::AivOnly, 1}, [&] {
            for (int i = 0; i < times; ++i) {
                Consume(gm.Tensor());
            }
            Fence();
        });
    };
    const auto ranking = testing::Rank({
        {"hangs",
         [] {
             LaunchKernel({KernelType::AivOnly, 1}, [] { AscendC::WaitFlag<HardEvent::MTE2_V>(0); });
         }},
        {"races",
         [&] {
             LaunchKernel({KernelType::AivOnly, 1}, [&] {
                 AscendC::DataCopy(UbTile(), gm.Tensor(), kTile);
                 AscendC::Exp(UbTile(1), UbTile(), kTile);
                 Fence();
             });
         }},
        {"slow", [&] { reading(3); }},
        {"fast", [&] { reading(2); }},
    });
    aclrtSynchronizeDevice();
    const auto is = [](const char* name, bool ok) {
        return ::testing::AllOf(::testing::Field(&testing::RankedVariant::name, name),
                                ::testing::Field(&testing::RankedVariant::ok, ok));
    };
    EXPECT_THAT(ranking, ElementsAre(is("fast", true), is("slow", true), is("hangs", false), is("races", false)));
    EXPECT_THAT(ranking[2].findings, ElementsAre(testing::IsFinding(FindingKind::Deadlock, "never ends")));
}

TEST(Profiler, TimelinesShowWaitsWithTheirCausesAndKeepAFilesNameAsText) {
    const Gm<float> gm(kTile);
    const Profile profile = ProfileOfKernel(KernelType::AivOnly, 1,
                                            [&] {
                                                AscendC::DataCopy(UbTile(), gm.Tensor(), kTile, Site("a<\"&>.asc", 5));
                                                Event<HardEvent::MTE2_V>();
                                                AscendC::Exp(UbTile(8), UbTile(), kTile);
                                            },
                                            {true, testing::ProfileDepth::Totals, true});
    EXPECT_THAT(ToChromeTrace(profile),
                ::testing::AllOf(HasSubstr(R"("waits_for":"DataCopy at a<\u0022&>.asc:5 on AIV 0")"),
                                 HasSubstr(R"({"ph":"s","name":"wait","cat":"wait","id":1,)"),
                                 HasSubstr(R"({"ph":"f","bp":"e")")));
    EXPECT_THAT(ToSvg(profile), HasSubstr("longest for DataCopy at a&lt;\"&amp;&gt;.asc:5 on AIV 0</title>"));
}

TEST(Profiler, TheProfileFileGrowsByAnEntryAndAlsoListsLaunchesWithErrors) {
    const TemporaryFolder folder;
    const Gm<float> gm(kTile);
    setenv("CUBEKIT_PROFILE", (folder.Path() / "profile.json").c_str(), 1);
    const Findings race = OnAiv([&] {
        AscendC::DataCopy(UbTile(), gm.Tensor(), kTile);
        AscendC::Exp(UbTile(1), UbTile(), kTile);
        Fence();
    });
    const std::string first = folder.Read("profile.json");
    ::testing::internal::CaptureStderr();
    OnAiv([] { AscendC::WaitFlag<HardEvent::MTE2_V>(0); });
    const std::string note = ::testing::internal::GetCapturedStderr();
    unsetenv("CUBEKIT_PROFILE");
    EXPECT_THAT(race, ElementsAre(testing::IsFinding(FindingKind::Race, "")));
    EXPECT_THAT(first, ::testing::AllOf(HasSubstr(R"("instruction":"Exp")"), ::testing::EndsWith("}]\n")));
    EXPECT_THAT(
        folder.Read("profile.json"),
        ::testing::AllOf(::testing::StartsWith(first.substr(0, first.size() - 2) + ",\n{"),
                         ::testing::EndsWith(R"("modelled_us":null,"error":"a core stopped before the kernel's end"}])"
                                             "\n")));
    EXPECT_THAT(note, HasSubstr("this launch has no profile: a core stopped"));
}

TEST(Profiler, BadValuesOfTheModelsVariablesAreNamed) {
    for (const auto& [variable, value] :
         {std::pair("CUBEKIT_L2", "hot"), {"CUBEKIT_MHZ", "1.8"}, {"CUBEKIT_HBM", "0"}}) {
        setenv(variable, value, 1);
        EXPECT_THAT(testing::EnvironmentSettings, ::testing::ThrowsMessage<std::invalid_argument>(HasSubstr(variable)));
        unsetenv(variable);
    }
}

}  // namespace profiling
}  // namespace cubekit::test::checker
