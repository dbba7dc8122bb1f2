#include <set>

#include "tests/support/checker_test.hpp"

namespace cubekit::test::checker {
namespace {
namespace mutex {

using AscendC::Mutex;

template <pipe_t kPipe>
void Locked(AscendC::MutexID id, const Code& work) {
    Mutex::Lock<kPipe>(id);
    work();
    Mutex::Unlock<kPipe>(id);
}

TEST(Mutex, OneIdOrdersEachBufferOfAPipelineBothWays) {
    constexpr uint32_t kRounds = 6;
    const Gm<float> in(size_t{kRounds} * kTile, -3);
    const Gm<float> out(size_t{kRounds} * kTile);
    EXPECT_THAT(
        OnAiv(
            [&] {
                AscendC::InitSocState();
                for (size_t round = 0; round < kRounds; ++round) {
                    const auto id = static_cast<uint8_t>(round % 2);
                    Locked<PIPE_MTE2>(id, [&] { AscendC::DataCopy(UbTile(id), in.Tensor()[round * kTile], kTile); });
                    Locked<PIPE_V>(id, [&] { AscendC::Abs(UbTile(id), UbTile(id), kTile); });
                    Locked<PIPE_MTE3>(id, [&] { AscendC::DataCopy(out.Tensor()[round * kTile], UbTile(id), kTile); });
                }
                Fence();
            },
            Strict(Manual())),
        Silent());
    EXPECT_THAT(out.Values(), Each(3));
}

TEST(Mutex, AnotherIdOrdersNothing) {
    const Gm<float> in(kTile);
    ExpectUntilMended(OnlyRace({"Abs reads"}), [&](bool isMended) {
        return OnAiv([&] {
            Locked<PIPE_MTE2>(0, [&] { AscendC::DataCopy(UbTile(), in.Tensor(), kTile, kOther); });
            Locked<PIPE_V>(isMended ? 0 : 1, [] { AscendC::Abs(UbTile(1), UbTile(), kTile, kBlamed); });
        });
    });
}

TEST(Mutex, TwoSectionsOnOnePipeAreNotOrdered) {
    const Gm<float> in(size_t{2} * kTile);
    ExpectUntilMended(OnlyRace({"PipeBarrier<PIPE_MTE2>"}), [&](bool isMended) {
        return OnAiv([&] {
            Locked<PIPE_MTE2>(0, [&] { AscendC::DataCopy(UbTile(), in.Tensor(), kTile, kOther); });
            if (isMended) {
                AscendC::PipeBarrier<PIPE_MTE2>();
            }
            Locked<PIPE_MTE2>(0, [&] { AscendC::DataCopy(UbTile(), in.Tensor()[kTile], kTile, kBlamed); });
        });
    });
}

TEST(Mutex, ALockWaitsForAnUnlockThatIsStillQueued) {
    const Gm<float> in(kTile, -5);
    const Gm<float> out(kTile);
    EXPECT_THAT(OnAiv([&] {
                    AscendC::WaitFlag<HardEvent::S_MTE2>(0);
                    Locked<PIPE_MTE2>(0, [&] { AscendC::DataCopy(UbTile(), in.Tensor(), kTile); });
                    Locked<PIPE_MTE3>(0, [&] { AscendC::DataCopy(out.Tensor(), UbTile(), kTile); });
                    AscendC::SetFlag<HardEvent::S_MTE2>(0);
                }),
                Silent());
    EXPECT_THAT(out.Values(), Each(-5));
}

TEST(Mutex, LocksAndUnlocksAlternateOnOnePipe) {
    EXPECT_THAT(OnAiv([] { Mutex::Unlock<PIPE_V>(0, kBlamed); }), OnlyError(FindingKind::Unpaired, {"has no Lock"}));
    EXPECT_THAT(OnAiv([] { Mutex::Lock<PIPE_V>(0, kBlamed); }), OnlyError(FindingKind::Unpaired, {"still locked"}));
    EXPECT_THAT(OnAiv([] {
                    Mutex::Lock<PIPE_V>(0, kOther);
                    Mutex::Lock<PIPE_MTE3>(0, kBlamed);
                }),
                OnlyError(FindingKind::Unpaired, {"at line 1 with no Unlock"}));
    EXPECT_THAT(OnAiv([] {
                    Mutex::Lock<PIPE_V>(0);
                    Mutex::Unlock<PIPE_MTE3>(0, kBlamed);
                }),
                OnlyError(FindingKind::Unpaired, {"the same pipe"}));
    EXPECT_THAT(OnAiv([] { Mutex::Lock<PIPE_V>(32, kBlamed); }),
                OnlyError(FindingKind::Parameter, {"outside 0 to 31"}));
}

TEST(Mutex, ThereAre28IdsAndAReleasedOneIsGivenAgain) {
    std::set<int> ids;
    int again = 0;
    EXPECT_THAT(OnAiv([&] {
                    for (int i = 0; i < 28; ++i) {
                        ids.insert(AscendC::AllocMutexID());
                    }
                    AscendC::ReleaseMutexID(9);
                    again = AscendC::AllocMutexID();
                    AscendC::AllocMutexID(kBlamed);
                }),
                OnlyError(FindingKind::Capacity, {"all 28 ids are taken"}));
    EXPECT_EQ(ids.size(), 28U);
    EXPECT_EQ(*ids.rbegin(), 27);
    EXPECT_EQ(again, 9);
}

TEST(Mutex, TheStrictLevelWantsAllocatedIdsBesideATPipe) {
    ExpectUntilMended(Reports(FindingKind::Parameter, "take one from AllocMutexID"), [](bool isMended) {
        return OnAiv(
            [&] {
                const AscendC::TPipe pipe;
                Locked<PIPE_V>(isMended ? AscendC::AllocMutexID() : 0, [] {});
            },
            Strict());
    });
}

}  // namespace mutex
}  // namespace
}  // namespace cubekit::test::checker
