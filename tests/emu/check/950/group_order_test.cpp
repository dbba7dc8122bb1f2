// What orders the cores of a group on the 950: flags of mode 4, waits that hold one pipe, and each other's buffers.
#include "tests/support/checker_test.hpp"

namespace cubekit::test::checker {
namespace {
namespace group_order {

using AscendC::CrossCoreSetFlag;
using AscendC::CrossCoreWaitFlag;

AscendC::LocalTensor<float> L1Tile(uint32_t index = 0) { return {TPosition::A1, index * kTileBytes, kTile}; }

/// Runs `cube` on the cube core, and `vector` on each vector core with its place in the group.
Findings OnGroup(const Code& cube, const std::function<void(uint32_t)>& vector, uint32_t blocks = 1) {
    return On(
        KernelType::MixAic1To2, blocks,
        [&] {
            if ASCEND_IS_AIC {
                cube();
            } else {
                vector(static_cast<uint32_t>(AscendC::GetSubBlockIdx()));
            }
        },
        Manual(2));
}

/// Fills UB tile 0, and copies it into a tile of L1.
void SendToL1(uint32_t tile, float value, CUBEKIT_CALLER) {
    AscendC::Duplicate(UbTile(), value, kTile);
    Event<HardEvent::V_MTE3>();
    AscendC::DataCopy(L1Tile(tile), UbTile(), kTile, site);
}

/// Copies a tile of L1 into tile 1 of a vector core's UB.
void SendToUb(uint32_t tile, uint8_t vectorCore, CUBEKIT_CALLER) {
    namespace emu = detail::emu;
    emu::Operand dst{emu::Space::Ub, kTileBytes};
    dst.vectorCore = vectorCore;
    emu::Issue(emu::Copy{"DataCopyL1ToUB", dst, {emu::Space::L1, uint64_t{tile} * kTileBytes}, kTileBytes}, site);
}

TEST(GroupOrder, EachVectorCoreGetsItsPartnersTileThroughL1) {
    constexpr uint32_t kBlocks = 3;
    const Gm<float> out(size_t{2} * kBlocks * kTile);
    const auto cube = [] {
        CrossCoreWaitFlag<4, PIPE_MTE1>(3);
        CrossCoreWaitFlag<4, PIPE_MTE1>(16 + 3);
        for (uint8_t to = 0; to < 2; ++to) {
            SendToUb(1U - to, to);
            CrossCoreSetFlag<4, PIPE_MTE1>(static_cast<uint16_t>(16 * to + 5));
        }
    };
    const auto vector = [&](uint32_t place) {
        SendToL1(place, static_cast<float>(AscendC::GetBlockIdx()));
        CrossCoreSetFlag<4, PIPE_MTE3>(3);
        CrossCoreWaitFlag<4, PIPE_MTE3>(5);
        AscendC::DataCopy(out.Tensor()[AscendC::GetBlockIdx() * kTile], UbTile(1), kTile);
    };
    EXPECT_THAT(OnGroup(cube, vector, kBlocks), Silent());
    for (uint32_t core = 0; core < 2 * kBlocks; ++core) {
        EXPECT_EQ(out[core * kTile + kTile - 1], static_cast<float>(core ^ 1));
    }
}

TEST(GroupOrder, ACubeCoreThatReadsL1NeedsTheWritersFlag) {
    ExpectUntilMended(OnlyRace({"L1 bytes", "pipe MTE3 of AIV 1", "order the two cores"}), [](bool isMended) {
        const auto cube = [&] {
            CrossCoreWaitFlag<4>(0);
            if (isMended) {
                CrossCoreWaitFlag<4>(16);
            }
            SendToUb(1, 0, kBlamed);
            if (!isMended) {
                CrossCoreWaitFlag<4>(16);
            }
        };
        return OnGroup(cube, [](uint32_t place) {
            SendToL1(place, 1, kOther);
            CrossCoreSetFlag<4, PIPE_MTE3>(0);
        });
    });
}

TEST(GroupOrder, TwoVectorCoresMustNotWriteTheSameL1) {
    ExpectUntilMended(OnlyRace({"writes", "L1 bytes"}), [](bool isMended) {
        return OnGroup([] {},
                       [&](uint32_t place) {
                           SendToL1(isMended ? place : 0, static_cast<float>(place), place == 0 ? kOther : kBlamed);
                       });
    });
    EXPECT_THAT(OnGroup([] {}, [](uint32_t place) { SendToL1(0, 1, place == 0 ? kOther : kBlamed); }),
                Only(Severity::Warning, FindingKind::Race, {"the values are the same"}, true));
}

TEST(GroupOrder, ACubeCoreMustNotOverwriteUbThatItsOwnerStillReads) {
    const Gm<float> in(kTile, 1);
    ExpectUntilMended(OnlyRace({"Abs reads", "UB bytes", "pipe MTE1 of AIC 0"}), [&](bool isMended) {
        const auto cube = [&] {
            AscendC::DataCopy(L1Tile(), in.Tensor(), kTile);
            Fence();
            SendToUb(0, 1);
            CrossCoreSetFlag<4, PIPE_MTE1>(16);
            Fence();
            if (isMended) {
                CrossCoreWaitFlag<4, PIPE_MTE1>(16);
            }
            SendToUb(0, 1, kOther);
        };
        return OnGroup(cube, [&](uint32_t place) {
            if (place == 1) {
                CrossCoreWaitFlag<4, PIPE_V>(0);
                AscendC::Abs(UbTile(), UbTile(1), kTile, kBlamed);
                if (isMended) {
                    CrossCoreSetFlag<4, PIPE_V>(0);
                }
            }
        });
    });
}

TEST(GroupOrder, AWaitHoldsOnlyThePipeThatItNames) {
    const Gm<float> between(kTile);
    ExpectUntilMended(OnlyRace({"is on the wrong pipe: it holds only PIPE_MTE1, so wait on PIPE_MTE2"}),
                      [&](bool isMended) {
                          const auto cube = [&] {
                              if (isMended) {
                                  CrossCoreWaitFlag<2, PIPE_MTE2>(0);
                              } else {
                                  CrossCoreWaitFlag<2, PIPE_MTE1>(0);
                              }
                              AscendC::DataCopy(L1Tile(), between.Tensor(), kTile, kBlamed);
                          };
                          return OnGroup(cube, [&](uint32_t place) {
                              if (place == 0) {
                                  Produce(between.Tensor(), kTile, kOther);
                              }
                              CrossCoreSetFlag<2, PIPE_MTE3>(0);
                          });
                      });
}

TEST(GroupOrder, TheOtherPipesGoOnWhileOneWaits) {
    // The flag that the cube core waits for comes only after one that it sets later, on another pipe.
    const Gm<float> in(kTile, 7);
    const Gm<float> out(kTile);
    const auto cube = [&] {
        for (int round = 0; round < 3; ++round) {
            CrossCoreWaitFlag<4, PIPE_MTE1>(1);
            AscendC::DataCopy(L1Tile(round), in.Tensor(), kTile);
            Event<HardEvent::MTE2_MTE1>();
            SendToUb(round, 0);
            CrossCoreSetFlag<4, PIPE_MTE1>(2);
            CrossCoreSetFlag<4, PIPE_MTE2>(0);
        }
    };
    const auto vector = [&](uint32_t place) {
        for (int round = 0; place == 0 && round < 3; ++round) {
            CrossCoreWaitFlag<4>(0);
            CrossCoreSetFlag<4, PIPE_MTE3>(1);
            CrossCoreWaitFlag<4>(2);
            AscendC::DataCopy(out.Tensor(), UbTile(1), kTile);
            Fence();
        }
    };
    EXPECT_THAT(OnGroup(cube, vector), Silent());
    EXPECT_THAT(out.Values(), Each(7));
}

TEST(GroupOrder, Mode4HasCountersOfItsOwn) {
    const auto cube = [] { CrossCoreWaitFlag<2, PIPE_FIX>(3, kBlamed); };
    EXPECT_THAT(
        OnGroup(cube, [](uint32_t /*place*/) { CrossCoreSetFlag<4, PIPE_V>(3); }),
        OnlyError(FindingKind::Deadlock, {"flag 3 never ends", "has received flag 3 of mode 4", "flag 19 of mode 4"}));
}

TEST(GroupOrder, AFlagOfMode4ThatIsNeverTakenIsReported) {
    EXPECT_THAT(OnGroup([] { CrossCoreSetFlag<4, PIPE_S>(18, kBlamed); }, [](uint32_t /*place*/) {}),
                Only(Severity::Warning, FindingKind::Unpaired, {"flag 2 of mode 4", "is left at 1"}));
}

TEST(GroupOrder, ACounterOfMode4HoldsOnly15) {
    ExpectUntilMended(OnlyError(FindingKind::Unpaired, {"holds only 15", "follow the wait on PIPE_V"}),
                      [](bool isMended) {
                          const auto cube = [&] {
                              for (int i = 0; i < 20; ++i) {
                                  CrossCoreSetFlag<4, PIPE_FIX>(0, kBlamed);
                                  if (isMended) {
                                      CrossCoreWaitFlag<4, PIPE_FIX>(1);
                                  }
                              }
                          };
                          return OnGroup(cube, [&](uint32_t place) {
                              for (int i = 0; place == 0 && i < 20; ++i) {
                                  CrossCoreWaitFlag<4, PIPE_V>(0);
                                  if (isMended) {
                                      CrossCoreSetFlag<4, PIPE_V>(1);
                                  }
                              }
                          });
                      });
}

TEST(GroupOrder, UnwrittenDataIsFollowedFromCoreToCore) {
    const auto kernel = [](const AscendC::GlobalTensor<float>& out) {
        if ASCEND_IS_AIC {
            SendToUb(0, 0, kOther);
            CrossCoreSetFlag<2, PIPE_MTE1>(0);
        } else {
            CrossCoreWaitFlag<2, PIPE_MTE3>(0);
            AscendC::DataCopy(out, UbTile(1), kTile, kBlamed);
        }
    };
    EXPECT_THAT(WithOutput(kTile, kernel, KernelType::MixAic1To1), OnlyJunk({"bytes of L1 that nothing had written"}));
}

TEST(GroupOrder, APathToACoreThatTheLaunchLacksIsRefused) {
    EXPECT_THAT(OnAiv([] { SendToL1(0, 1, kBlamed); }), OnlyError(FindingKind::WrongCore, {"the L1 of a cube core"}));
    EXPECT_THAT(On(KernelType::MixAic1To1, 1, [] { SendToUb(0, 1, kBlamed); }),
                OnlyError(FindingKind::WrongCore, {"a second vector core", "__mix__(1, 2)"}));
    EXPECT_THAT(OnAic([] { CrossCoreSetFlag<4, PIPE_M>(0, kBlamed); }), OnlyError(FindingKind::WrongCore, {"mode 4"}));
}

constexpr AscendC::SyncAllConfig kStoresThenLoads{PIPE_MTE3, PIPE_MTE2};
constexpr AscendC::SyncAllConfig kLoadsThenLoads{PIPE_MTE2, PIPE_MTE2};

TEST(GroupOrder, ASyncAllWithAConfigJoinsOnlyItsPipes) {
    const Gm<float> parts(size_t{2} * kTile);
    ExpectUntilMended(OnlyRace({"so set it on PIPE_MTE3"}), [&](bool isMended) {
        return On(KernelType::MixAiv1To0, 2, [&] {
            const int64_t own = AscendC::GetBlockIdx();
            Produce(parts.Tensor()[own * kTile], kTile, kOther);
            if (isMended) {
                AscendC::SyncAll<true, kStoresThenLoads>();
            } else {
                AscendC::SyncAll<true, kLoadsThenLoads>();
            }
            AscendC::DataCopy(UbTile(1), parts.Tensor()[(1 - own) * kTile], kTile, kBlamed);
        });
    });
}

TEST(GroupOrder, VectorInstructionsNeedNoBarrierBetweenThem) {
    const auto chain = [] {
        AscendC::Duplicate(UbTile(), 1.0F, kTile, kOther);
        AscendC::Abs(UbTile(1), UbTile(), kTile, kBlamed);
    };
    EXPECT_THAT(OnAiv(chain), Silent());
    EXPECT_THAT(OnAiv(chain, WithoutAutoSync(OnChip("910B1"))), OnlyRace({"PipeBarrier<PIPE_V>"}));
}

}  // namespace group_order
}  // namespace
}  // namespace cubekit::test::checker
