#include <cmath>
#include <new>
#include <string>

#include "tests/support/checker_test.hpp"
#include "tests/support/register_test.hpp"

namespace cubekit::test::registers {
namespace {

using namespace checker;  // NOLINT(google-build-using-namespace)

using Floats = RegTensor<float>;

MaskReg FirstLanes(uint32_t count) { return UpdateMask<float>(count); }

AscendC::LocalTensor<float> TensorAt(uint32_t first, uint32_t count) {
    return {TPosition::VECCALC, first * uint32_t{sizeof(float)}, count};
}

float* FloatsAt(uint32_t first) { return UbAt<float>(0) + first; }

/// The first 1024 floats of UB are written and at rest.
Findings AfterFilling(const Code& code, const testing::Settings& settings = Manual()) {
    return OnAiv(
        [&] {
            AscendC::Duplicate(TensorAt(0, 1024), 1.0F, 1024);
            Fence();
            code();
        },
        settings);
}

Verdict NeedsBarrier(const std::string& pair) {
    return Only(Severity::Warning, FindingKind::Race, {"add LocalMemBar<" + pair + ">()"}, true);
}

/// Doubles `count` floats, loading whole registers.
__simd_vf__ void DoubleFloats(float* to, float* from, uint32_t count, Site load, Site store) {
    Floats x;
    while (count != 0) {
        const MaskReg mask = UpdateMask<float>(count);
        LoadAlign<float, PostLiteral::POST_MODE_UPDATE>(x, from, 64, load);
        Add(x, x, x, CreateMask<float>());
        StoreAlign<float, PostLiteral::POST_MODE_UPDATE>(to, x, 64, mask, store);
    }
}

TEST(VectorFunction, RacesWithTheCopiesAroundIt) {
    const Gm<float> gm(256);
    ExpectUntilMended(OnlyRace({"LoadAlign reads srcAddr", "MTE2_V"}), [&](bool isMended) {
        return OnAiv([&] {
            AscendC::DataCopy(TensorAt(0, 256), gm.Tensor(), 256, kOther);
            if (isMended) {
                Event<HardEvent::MTE2_V>();
            }
            asc_vf_call<DoubleFloats>(FloatsAt(512), FloatsAt(0), 256, kBlamed, Site::Here());
        });
    });
    ExpectUntilMended(OnlyRace({"which StoreAlign at", "V_MTE3"}), [&](bool isMended) {
        return AfterFilling([&] {
            DoubleFloats(FloatsAt(512), FloatsAt(0), 256, Site::Here(), kOther);  // The copy ends this one.
            if (isMended) {
                Event<HardEvent::V_MTE3>();
            }
            AscendC::DataCopy(gm.Tensor(), TensorAt(512, 256), 256, kBlamed);
        });
    });
}

TEST(VectorFunction, OnlyTheLanesThatAreUsedRaceWithANeighbour) {
    const Gm<float> gm(64);
    for (const bool copiesFirst : {false, true}) {
        for (const uint32_t count : {1U, 72U, 73U, 128U}) {
            const Findings findings = AfterFilling([&] {
                for (const bool isFirst : {true, false}) {
                    if (isFirst == copiesFirst) {
                        AscendC::DataCopy(TensorAt(72, 64), gm.Tensor(), 64, isFirst ? kOther : kBlamed);
                    } else {
                        asc_vf_call<DoubleFloats>(FloatsAt(512), FloatsAt(0), count, isFirst ? kOther : kBlamed,
                                                  Site::Here());
                    }
                }
            });
            EXPECT_THAT(findings, count <= 72 ? Silent() : OnlyRace({})) << count;
        }
    }
}

/// Uses some lanes of a load from float 64 on.
using LaneUse = std::function<void(Floats& loaded, float* out)>;

/// Whether a copy into the block of that lane races with the use.
bool IsUsed(const LaneUse& use, uint32_t lane) {
    const Gm<float> gm(8);
    return !AfterFilling([&] {
                AscendC::DataCopy(TensorAt(64 + lane, 8), gm.Tensor(), 8);
                __VEC_SCOPE__ {
                    Floats x;
                    LoadAlign(x, FloatsAt(64));
                    use(x, FloatsAt(512));
                }
            }).empty();
}

TEST(VectorFunction, FollowsLanesThroughEveryKindOfOperation) {
    static constexpr CastTrait kToHalf{RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING};
    // Each uses lanes 0 to 15, and not those from 16 on.
    const LaneUse uses[] = {
        [](Floats& x, float* out) {
            Reduce(x, x, FirstLanes(16));
            Duplicate(x, x, FirstLanes(64));
            StoreAlign(out, x, FirstLanes(64));
        },
        [](Floats& x, float* out) {
            ReduceDataBlock(x, x, FirstLanes(64));
            Store(out, x, 2);
        },
        [](Floats& x, float* out) {
            Floats zeros;
            Duplicate(zeros, 0);
            Select(x, x, zeros, FirstLanes(16));
            StoreAlign(out, x, FirstLanes(64));
        },
        [](Floats& x, float* out) {
            Floats unset;
            Interleave(x, unset, x, x);
            StoreAlign(out, x, FirstLanes(32));
        },
        [](Floats& x, float* out) {
            RegTensor<half> halves;
            Cast<half, float, kToHalf>(halves, x, FirstLanes(64));
            StoreAlign<half, StoreDist::DIST_PACK_B32>(reinterpret_cast<half*>(out), halves, FirstLanes(16));
        },
        [](Floats& x, float* out) {
            MaskReg positive;
            MaskReg wanted = FirstLanes(16);
            Compares<float, AscendC::CMPMODE::GT>(positive, x, 0, FirstLanes(64));
            And(positive, positive, wanted, FirstLanes(64));
            Duplicate(x, 1);
            StoreAlign(out, x, positive);
        },
        [](Floats& x, float* out) {
            Floats sum;
            Duplicate(sum, 0);
            Add<float, MaskMergeMode::MERGING>(sum, sum, x, FirstLanes(16));
            Store(out + 1, sum);
        },
    };
    for (const LaneUse& use : uses) {
        EXPECT_TRUE(IsUsed(use, 8)) << &use - uses;
        EXPECT_FALSE(IsUsed(use, 16)) << &use - uses;
    }
}

TEST(VectorFunction, JunkCountsOnlyInActiveLanes) {
    static constexpr CastTrait kToInteger{RegLayout::UNKNOWN, SatMode::SAT, MaskMergeMode::ZEROING};
    ExpectUntilMended(OnlyJunk({"LoadAlign at kernel.asc:1 read bytes of UB"}), [](bool isMended) {
        return WithOutput(64, [&](const AscendC::GlobalTensor<float>& out) {
            AscendC::Duplicate(TensorAt(0, 64), 1.0F, 40);
            __VEC_SCOPE__ {
                Floats x;
                RegTensor<int32_t> whole;  // Its junk looks like any other zero.
                LoadAlign(x, FloatsAt(0), kOther);
                Cast<int32_t, float, kToInteger>(whole, x, FirstLanes(isMended ? 40 : 41));
                StoreAlign(UbAt<int32_t>(1024), whole, FirstLanes(64));
            }
            Fence();
            AscendC::DataCopy(out, TensorAt(256, 64), 64, kBlamed);
        });
    });
}

TEST(VectorFunction, ARegisterThatWasNeverSetIsJunk) {
    ExpectUntilMended(OnlyJunk({"Adds at kernel.asc:1 read a register that nothing had set"}), [](bool isMended) {
        return WithOutput(64, [&](const AscendC::GlobalTensor<float>& out) {
            Floats sum;
            if (isMended) {
                Duplicate(sum, 0);
            }
            Adds(sum, sum, 1, FirstLanes(64), kOther);
            StoreAlign(FloatsAt(0), sum, FirstLanes(64));
            Fence();
            AscendC::DataCopy(out, TensorAt(0, 64), 64, kBlamed);
        });
    });
}

TEST(VectorFunction, NamesTheCallThatMadeANan) {
    testing::Settings settings = Manual();
    settings.tracesNonFinite = true;
    ExpectUntilMended(Only(Severity::Warning, FindingKind::NonFinite, {"Sqrt makes a NaN"}), [&](bool isMended) {
        testing::Emulation emulation(settings);
        const Gm<float> gm(64);
        LaunchKernel({KernelType::AivOnly, 1}, Code([&] {
                         Floats x;
                         Arange(x, -1);
                         Sqrt(x, x, FirstLanes(64), kBlamed);
                         Adds(x, x, 1, FirstLanes(64));
                         if (isMended) {
                             Duplicate<float, MaskMergeMode::MERGING>(x, 0, FirstLanes(1));
                         }
                         StoreAlign(FloatsAt(0), x, FirstLanes(64));
                         Fence();
                         AscendC::DataCopy(gm.Tensor(), TensorAt(0, 64), 64);
                     }));
        aclrtSynchronizeStream(nullptr);
        float host[64];
        aclrtMemcpy(host, sizeof host, gm.Data(), sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
        return emulation.TakeFindings();
    });
}

enum class Barrier : uint8_t { None, StoreLoad, LoadStore, StoreStore, All };

/// Runs two accesses to the same bytes, through different registers, with that barrier between them.
Findings AcrossBarrier(bool storesFirst, bool storesSecond, Barrier barrier) {
    return AfterFilling([&] {
        Floats registers[2];
        for (const int i : {0, 1}) {
            Duplicate(registers[i], i);
            const Site site = i == 0 ? kOther : kBlamed;
            (i == 0 ? storesFirst : storesSecond) ? StoreAlign(FloatsAt(0), registers[i], FirstLanes(9), site)
                                                  : LoadAlign(registers[i], FloatsAt(8), site);
            switch (barrier) {
                case Barrier::StoreLoad: mem_bar(VST_VLD); break;
                case Barrier::LoadStore: LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>(); break;
                case Barrier::StoreStore: LocalMemBar<MemType::VEC_STORE, MemType::VEC_STORE>(); break;
                case Barrier::All: LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>(); break;
                default: break;
            }
        }
        Add(registers[0], registers[0], registers[1], FirstLanes(64));
        StoreAlign(FloatsAt(512), registers[0], FirstLanes(64));
    });
}

TEST(VectorFunction, EachHazardNeedsItsOwnBarrier) {
    for (const Barrier barrier :
         {Barrier::None, Barrier::StoreLoad, Barrier::LoadStore, Barrier::StoreStore, Barrier::All}) {
        const auto unless = [&](Barrier needed, const char* pair) {
            return barrier == needed || barrier == Barrier::All ? Silent() : NeedsBarrier(pair);
        };
        EXPECT_THAT(AcrossBarrier(true, false, barrier),
                    unless(Barrier::StoreLoad, "MemType::VEC_STORE, MemType::VEC_LOAD"));
        EXPECT_THAT(AcrossBarrier(false, true, barrier),
                    unless(Barrier::LoadStore, "MemType::VEC_LOAD, MemType::VEC_STORE"));
        EXPECT_THAT(AcrossBarrier(true, true, barrier),
                    unless(Barrier::StoreStore, "MemType::VEC_STORE, MemType::VEC_STORE"));
        EXPECT_THAT(AcrossBarrier(false, false, barrier), Silent());
    }
}

TEST(VectorFunction, TwoVariablesAtOneAddressAreTwoRegisters) {
    ExpectUntilMended(NeedsBarrier("MemType::VEC_STORE, MemType::VEC_LOAD"), [](bool isMended) {
        return AfterFilling([&] {
            alignas(Floats) uint8_t slot[sizeof(Floats)];  // As the frames of two callees share the host's stack.
            Floats& stored = *new (slot) Floats;
            Duplicate(stored, 2);
            StoreAlign(FloatsAt(0), stored, FirstLanes(64), kOther);
            if (isMended) {
                LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
            }
            Floats& loaded = *new (slot) Floats;
            Load(loaded, FloatsAt(0), kBlamed);
            StoreAlign(FloatsAt(0), loaded, FirstLanes(64));
        });
    });
}

TEST(VectorFunction, SomeAccessesNeedNoBarrier) {
    EXPECT_THAT(AfterFilling([] {
                    const MaskReg all = FirstLanes(64);
                    Floats x;
                    Floats y;
                    for (int i = 0; i < 3; ++i) {  // One register orders all three hazards.
                        LoadAlign(x, FloatsAt(0));
                        Adds(x, x, 1, all);
                        StoreAlign(FloatsAt(0), x, all);
                    }
                    for (uint32_t at = 64; at < 128;
                         at += 16) {  // In place: each load's unused lanes are stored later.
                        LoadAlign(x, FloatsAt(at));
                        Adds(y, x, 1, all);
                        StoreAlign(FloatsAt(at), y, FirstLanes(16));
                    }
                    __VEC_SCOPE__ { StoreAlign(FloatsAt(256), x, all); }
                    __VEC_SCOPE__ {  // A function's accesses end with it.
                        LoadAlign(y, FloatsAt(256));
                        StoreAlign(FloatsAt(512), y, all);
                    }
                }),
                Silent());
}

TEST(VectorFunction, AScalarAccessWithinItNeedsABarrierAndNoEvent) {
    ExpectUntilMended(NeedsBarrier("MemType::VEC_STORE, MemType::SCALAR_LOAD"), [](bool isMended) {
        return OnAiv([&] {
            __VEC_SCOPE__ {
                Floats x;
                Duplicate(x, 5);
                __VEC_SCOPE__ { StoreAlign(FloatsAt(0), x, FirstLanes(8), kOther); }
                if (isMended) {
                    LocalMemBar<MemType::VEC_STORE, MemType::SCALAR_LOAD>();
                }
                EXPECT_EQ(TensorAt(0, 8).GetValue(3, kBlamed), 5);
            }
        });
    });
}

TEST(VectorFunction, TheLastBytesOfAnUnalignedStoreNeedItsPost) {
    ExpectUntilMended(
        OnlyError(FindingKind::Unpaired, {"the last 12 bytes", "add StoreUnAlignPost"}), [](bool isMended) {
            return AfterFilling([&] {
                Floats x;
                UnalignReg tail;
                float* to = FloatsAt(1);
                Duplicate(x, 5);
                StoreUnAlign(to, x, tail, 10, kBlamed);
                if (isMended) {
                    StoreUnAlignPost(to, tail, 0);
                }
                EXPECT_THAT(Values(to - 4, to + 1), isMended ? ElementsAre(5, 5, 5, 5, 1) : ElementsAre(5, 1, 1, 1, 1));
            });
        });
    const Findings findings = AfterFilling([] {
        Floats x;
        UnalignReg tail;
        float* rows[] = {FloatsAt(0), FloatsAt(100)};
        Duplicate(x, 5);
        StoreUnAlign(rows[0], x, tail, 3, kOther);
        StoreUnAlign(rows[1], x, tail, 3, kBlamed);
        StoreUnAlignPost(rows[1], tail, 0);
    });
    EXPECT_THAT(findings, Only(Severity::Error, FindingKind::Unpaired, {"land in the wrong one"}, true));
}

TEST(VectorFunction, ALoadOfAnUnalignedStoresBytesComesAfterItsPost) {
    const auto run = [](bool isPostFirst, uint32_t used) {
        return AfterFilling([&] {
            Floats x;
            Floats y;
            UnalignReg tail;
            float* to = FloatsAt(0);
            Duplicate(x, 5);
            StoreUnAlign(to, x, tail, 10, kOther);
            if (isPostFirst) {
                StoreUnAlignPost(to, tail, 0);
            }
            LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
            LoadAlign(y, FloatsAt(0), kBlamed);
            StoreAlign(FloatsAt(512), y, FirstLanes(used));
            StoreUnAlignPost(to, tail, 0);
        });
    };
    EXPECT_THAT(run(false, 9), OnlyError(FindingKind::Unpaired, {"old value of UB byte 32", "kernel.asc:1"}));
    EXPECT_THAT(run(false, 8), Silent());
    EXPECT_THAT(run(true, 10), Silent());
}

TEST(VectorFunction, AnUnalignedLoadNeedsItsPre) {
    for (const bool hasOtherPre : {false, true}) {
        const char* holds = hasOtherPre ? "holds the block at byte 0" : "holds nothing";
        ExpectUntilMended(OnlyError(FindingKind::Unpaired, {holds, "add LoadUnAlignPre"}), [&](bool isMended) {
            return AfterFilling([&] {
                Floats x;
                UnalignReg head;
                if (isMended || hasOtherPre) {
                    LoadUnAlignPre(head, FloatsAt(isMended ? 21 : 5));
                }
                LoadUnAlign(x, head, FloatsAt(21), kBlamed);
                EXPECT_EQ(std::isnan(LanesOf(x)[2]), !isMended && !hasOtherPre);
                StoreAlign(FloatsAt(512), x, FirstLanes(64));
            });
        });
    }
}

TEST(VectorFunction, AddressesAreCheckedOnTheirOwnLines) {
    constexpr uint32_t kEnd = (248 << 10) / sizeof(float);
    const auto doubling = [](uint32_t to, uint32_t from, uint32_t count) {
        return OnAiv([=] { asc_vf_call<DoubleFloats>(FloatsAt(to), FloatsAt(from), count, kBlamed, kBlamed); });
    };
    constexpr uint32_t kVeryEnd = (256 << 10) / sizeof(float);
    EXPECT_THAT(doubling(kEnd - 8, kEnd - 8, 8), Silent());
    EXPECT_THAT(doubling(0, kEnd - 8, 9), Only(Severity::Warning, FindingKind::Bounds, {"may spill registers there"}));
    EXPECT_THAT(doubling(0, kVeryEnd - 8, 9),
                ::testing::Contains(testing::IsFinding(FindingKind::Bounds, "beyond its end are used")));
    EXPECT_THAT(doubling(kVeryEnd - 8, 0, 9),
                OnlyError(FindingKind::Bounds, {"StoreAlign writes bytes 262112 to 262148"}));
    EXPECT_THAT(doubling(0, 4, 8), OnlyError(FindingKind::Alignment, {"byte 16 of UB"}));
    const Gm<float> gm(64);
    EXPECT_THAT(OnAiv([&] { DoubleFloats(FloatsAt(0), gm.Data(), 8, kBlamed, kOther); }),
                OnlyError(FindingKind::Bounds, {"not into UB"}));
}

TEST(VectorFunction, AStoreMustKeepToTheTensorThatGaveItsPointer) {
    const auto doubling = [](uint32_t room, uint32_t count) {
        return AfterFilling([=] {
            asc_vf_call<DoubleFloats>(reinterpret_cast<float*>(TensorAt(512, room).GetPhyAddr()),
                                      reinterpret_cast<float*>(TensorAt(0, 256).GetPhyAddr()), count, kOther, kBlamed);
        });
    };
    EXPECT_THAT(doubling(100, 104), Silent()) << "the rest of the last block is its own";
    EXPECT_THAT(doubling(100, 105), Only(Severity::Warning, FindingKind::Bounds, {"that tensor ends at byte 2464"}));
    EXPECT_THAT(doubling(128, 129), Only(Severity::Warning, FindingKind::Bounds, {"that tensor ends at byte 2560"}));
}

TEST(VectorFunction, AScatterNeedsDistinctIndices) {
    ExpectUntilMended(Only(Severity::Warning, FindingKind::Race, {"different values to byte 20"}), [](bool isMended) {
        return OnAiv([&] {
            Floats x = Holding<float>({1, 2, 3});
            RegTensor<uint32_t> indices = Holding<uint32_t>({5, 0, isMended ? 6.0 : 5.0});
            Scatter(FloatsAt(0), x, indices, FirstLanes(3), kBlamed);
        });
    });
}

TEST(VectorFunction, HoldsOnlyWorkOnRegisters) {
    EXPECT_THAT(OnAiv([] {
                    __VEC_SCOPE__ { AscendC::Duplicate(TensorAt(0, 64), 1.0F, 64, kBlamed); }
                }),
                OnlyError(FindingKind::Unsupported, {"Duplicate stands inside a vector function"}));
}

TEST(VectorFunction, RunsOnlyOnVectorCoresAndWaitsForItsPipe) {
    const Gm<float> gm(64);
    const auto kernel = [&] {
        if (AscendC::emu::State().identity.kind == AscendC::emu::CoreKind::Cube) {
            AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
        } else {
            AscendC::CrossCoreWaitFlag<2, PIPE_V>(0);
            AscendC::Duplicate(TensorAt(0, 64), 3.0F, 64);
        }
        DoubleFloats(FloatsAt(0), FloatsAt(0), 64, kOther, kOther);
        Fence();
        AscendC::DataCopy(gm.Tensor(), TensorAt(0, 64), 64);
    };
    EXPECT_THAT(On(KernelType::MixAic1To1, 1, kernel), Silent());
    EXPECT_THAT(gm.Values(), Each(6));
    EXPECT_THAT(OnAic([] { CreateMask<float>(kBlamed); }), OnlyError(FindingKind::WrongCore, {"needs a vector unit"}));
}

/// The cycles of a function that does `work` a hundred times.
uint64_t CyclesOf(const std::function<void(Floats& x, const MaskReg& all)>& work) {
    uint64_t cycles = 0;
    const testing::Emulation emulation(UsualSettings(),
                                       [&](const testing::Instruction& seen) { cycles += seen.operations; });
    LaunchKernel({KernelType::AivOnly, 1}, Code([&] {
                     Floats x;
                     const MaskReg all = MaskOf({1, 1, 1, 1, 1, 1, 1, 1});
                     for (int i = 0; i < 100; ++i) {
                         work(x, all);
                     }
                 }));
    aclrtSynchronizeStream(nullptr);
    return cycles / 100;
}

TEST(VectorFunction, TakesAsLongAsItsBusiestPort) {
    EXPECT_EQ(CyclesOf([](Floats& x, const MaskReg& all) {
                  LoadAlign(x, FloatsAt(0));
                  Exp(x, x, all);  // Four cycles, on either of two units.
                  Add(x, x, x, all);
                  Mul(x, x, x, all);
                  StoreAlign(FloatsAt(0), x, all);
              }),
              3U);
    const auto storingBlocks = [](uint32_t stride) {
        return CyclesOf([=](Floats& x, const MaskReg& all) {
            StoreAlign<float, DataCopyMode::DATA_BLOCK_COPY>(FloatsAt(0), x, stride, all);
        });
    };
    EXPECT_EQ(storingBlocks(145), 2U);
    EXPECT_EQ(storingBlocks(144), 8U) << "all blocks lie in one group of banks";
}

TEST(VectorFunction, IsOneInstructionWithTheBytesThatItUses) {
    std::vector<testing::Instruction> seen;
    const testing::Emulation emulation(UsualSettings(),
                                       [&](const testing::Instruction& each) { seen.push_back(each); });
    LaunchKernel({KernelType::AivOnly, 1},
                 Code([] { asc_vf_call<DoubleFloats>(FloatsAt(2048), FloatsAt(0), 1000, kOther, kBlamed); }));
    aclrtSynchronizeStream(nullptr);
    ASSERT_EQ(seen.size(), 1U);
    EXPECT_EQ(seen[0].bytesRead, 4000U);
    EXPECT_EQ(seen[0].bytesWritten, 4000U);
}

}  // namespace
}  // namespace cubekit::test::registers
