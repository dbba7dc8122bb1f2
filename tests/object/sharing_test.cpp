// Two vector cores that share operands, and the dual-master form, which needs no mailbox.
#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

using SharedHalf = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
using SharingB = MatmulClient<InGm<half>, SharedHalf, InGm<float>, InGm<float>, CFG_DYNAMIC>;
using SharingBoth = MatmulClient<SharedHalf, SharedHalf, InGm<float>>;

constexpr GemmCoord kSharedShape{16, 48, 64};
constexpr uint64_t kBytesOfA = 16 * 64 * 2;
constexpr uint64_t kBytesOfB = 64 * 48 * 2;

TEST(ObjectSharing, BIsLoadedOnceForBothCoresInEachRound) {
    for (uint32_t variant = 0; variant < 8; ++variant) {
        SCOPED_TRACE(variant);
        const bool hasTwoCaches = variant % 4 >= 2;
        const uint32_t idleTurn = variant >= 4 ? 2 : 6;
        std::vector<Operands<>> turns;  // Two to a round.
        for (uint32_t turn = 0; turn < 6; ++turn) {
            turns.emplace_back(kSharedShape, turn + 1);
        }
        Bench bench(KernelType::MixAic1To2, 1 + variant % 2);
        bench.Run([&] {
            AscendC::TPipe pipe;
            SharingB mm;
            CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &turns[0].tiling);
            mm.SetSwitches(Under(MatmulTemplate::IbShare, hasTwoCaches ? &Switches::doubleCache : nullptr));
            for (auto turn = static_cast<uint32_t>(AscendC::GetSubBlockIdx()); turn < 6; turn += 2) {
                mm.SetTensorA(turns[turn].gmA.Tensor());
                mm.SetTensorB(turns[turn / 2].gmB.Tensor());
                mm.IterateAll(turns[turn].gmC.Tensor(), 0, false, false, turn == idleTurn);
            }
        });
        for (uint32_t turn = 0; turn < 6; ++turn) {
            bench.Expect(Download(turns[turn].gmC),
                         (turn == idleTurn ? Dense(16, 48, kUntouched) : turns[turn].a * turns[turn / 2].b).values);
        }
        EXPECT_EQ(bench.BytesLoaded(), 3 * kBytesOfB + (idleTurn < 6 ? 5 : 6) * kBytesOfA);
    }
}

TEST(ObjectSharing, WithOneOperandSharedResultsComeTileByTileOrToUb) {
    using Client = MatmulClient<InGm<half>, SharedHalf, InUb<float>, InGm<float>, CFG_IBSHARE_NORM>;
    for (const uint32_t threads : {1, 2}) {
        std::vector<Operands<>> turns;  // Two to a round.
        for (uint32_t turn = 0; turn < 6; ++turn) {
            turns.emplace_back(kSharedShape, turn + 1);
        }
        Bench bench(KernelType::MixAic1To2, threads);
        bench.Run([&] {
            AscendC::TPipe pipe;
            Client mm;
            CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &turns[0].tiling);
            const LocalTensor<float> ub(TPosition::VECIN, 0, 768);
            for (uint32_t turn = mm.GetSubBlockIdx(); turn < 6; turn += 2) {
                mm.SetTensorA(turns[turn].gmA.Tensor());
                mm.SetTensorB(turns[turn / 2].gmB.Tensor());
                if (turn == 0 || turn == 3) {  // These finish long before the other core's.
                    mm.IterateAll(ub);
                }
                while (mm.Iterate()) {
                    mm.GetTensorC<true, false>(ub, 0, false, 0, 0, 0, 0);
                }
                Fence();
                AscendC::DataCopy(turns[turn].gmC.Tensor(), ub, 768);
                Fence();
            }
        });
        for (uint32_t turn = 0; turn < 6; ++turn) {
            bench.Expect(Download(turns[turn].gmC), (turns[turn].a * turns[turn / 2].b).values);
        }
        EXPECT_EQ(bench.BytesLoaded(), 3 * kBytesOfB + 6 * kBytesOfA);
    }
}

TEST(ObjectSharing, EndReleasesTheOtherCoreFromAnUnfinishedProduct) {
    const Operands<> x(kSharedShape, 1);
    const Operands<> y(kSharedShape, 2);
    Bench bench(KernelType::MixAic1To2);
    bench.Run([&] {
        AscendC::TPipe pipe;
        SharingB mm;
        CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &x.tiling);
        mm.SetSwitches(Under(MatmulTemplate::IbShare));
        x.Give(mm);
        mm.Iterate();
        mm.GetTensorC(x.gmC.Tensor()[mm.GetSubBlockIdx() * 16]);
        mm.End();
        if (mm.GetSubBlockIdx() == 0) {
            y.Give(mm);
            mm.IterateAll(y.gmC.Tensor());
        }
        AscendC::CrossCoreSetFlag<1, PIPE_MTE3>(8);
        AscendC::CrossCoreWaitFlag(8);
    });
    bench.Expect(Download(y.gmC), (y.a * y.b).values);
}

TEST(ObjectSharing, ACoreThatHoldsAPartialSumNeedNotWaitForTheOther) {
    const Operands<> x[2] = {Operands<>({16, 16, 32}, 1), Operands<>({16, 16, 32}, 2)};
    Bench bench(KernelType::MixAic1To2);
    bench.Run([&] {
        AscendC::TPipe pipe;
        SharingB mm;
        CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &x[0].tiling);
        mm.SetSwitches(Under(MatmulTemplate::IbShare));
        for (uint32_t slice = 0; slice < 2; ++slice) {
            x[slice].Give(mm);
            mm.Iterate(slice != 0);
        }
        mm.GetTensorC(x[mm.GetSubBlockIdx()].gmC.Tensor());
    });
    for (const Operands<>& core : x) {
        bench.Expect(Download(core.gmC), (x[0].a * x[0].b + x[1].a * x[1].b).values);
    }
}

TEST(ObjectSharing, ASecondCacheLetsOneCoreLeadByTwoCalls) {
    const Operands<> x[2] = {Operands<>(kSharedShape, 1), Operands<>(kSharedShape, 2)};
    const auto kernel = [&](bool Switches::*on) {
        return [&, on] {
            AscendC::TPipe pipe;
            SharingB mm;
            CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &x[0].tiling);
            mm.SetSwitches(Under(MatmulTemplate::IbShare, on));
            const auto meet = [] {
                AscendC::CrossCoreSetFlag<1, PIPE_MTE3>(8);
                AscendC::CrossCoreWaitFlag(8);
            };
            AscendC::GetSubBlockIdx() == 1 ? meet() : void();
            for (const Operands<>& round : x) {
                round.Give(mm);
                mm.IterateAll(round.gmC.Tensor());
            }
            AscendC::GetSubBlockIdx() == 0 ? meet() : void();
        };
    };
    Bench bench(KernelType::MixAic1To2);
    bench.Run(kernel(&Switches::doubleCache));
    bench.Expect(Download(x[1].gmC), (x[1].a * x[1].b).values);
    EXPECT_EQ(bench.BytesLoaded(), 2 * kBytesOfB + 4 * kBytesOfA);
    EXPECT_THAT(bench.Findings(kernel(nullptr)), testing::HasFinding(FindingKind::Deadlock));
}

TEST(ObjectSharing, WithBothSharedOneProductServesBothCores) {
    for (int64_t idleCore = 0; idleCore < 3; ++idleCore) {
        const Operands<> x(kSharedShape);
        Bench bench(KernelType::MixAic1To2, 2);
        bench.Run([&] {
            AscendC::TPipe pipe;
            SharingBoth mm;
            CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &x.tiling);
            x.Give(mm);
            mm.IterateAll(x.gmC.Tensor(), 1, false, false, AscendC::GetSubBlockIdx() == idleCore);
            AscendC::DataCopy(LocalTensor<float>(TPosition::VECIN, 0, 768), x.gmC.Tensor(), 768);
        });
        bench.Expect(Download(x.gmC), (x.a * x.b + Dense(1, 48, kUntouched)).values);
        EXPECT_EQ(bench.BytesLoaded(), kBytesOfA + kBytesOfB);
    }
}

TEST(ObjectSharing, TheCubeCoresOwnObjectKeepsBUntilItsAddressChanges) {
    const Operands<> x(kSharedShape, 1);
    const Operands<> y(kSharedShape, 2);
    Bench bench;
    bench.Run([&] {
        MatmulImpl<InGm<half>, SharedHalf, InGm<float>, InGm<float>, CFG_IBSHARE_NORM> mm;
        mm.Init(&x.tiling);
        x.Give(mm);
        mm.IterateAll(x.gmC.Tensor());
        mm.SetTensorA(y.gmA.Tensor());
        mm.IterateAll(x.gmC.Tensor());
        y.Give(mm);
        mm.IterateAll(y.gmC.Tensor());
    });
    bench.Expect(Download(x.gmC), (y.a * x.b).values);
    bench.Expect(Download(y.gmC), (y.a * y.b).values);
    EXPECT_EQ(bench.BytesLoaded(), 3 * kBytesOfA + 2 * kBytesOfB);
}

TEST(ObjectSharing, Refusals) {
    const Operands<> x(kSharedShape);
    const auto calling = [&](const std::function<void(SharingBoth&)>& calls) {
        return [&, calls] {
            AscendC::TPipe pipe;
            SharingBoth mm[2];
            CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm[0], &x.tiling, mm[1], &x.tiling);
            x.Give(mm[AscendC::GetSubBlockIdx()]);
            calls(mm[AscendC::GetSubBlockIdx()]);
        };
    };
    Bench bench(KernelType::MixAic1To2);
    bench.Refuses(Rule::SharedCalls, Field::None, calling([&](SharingBoth& mm) { mm.IterateAll(x.gmC.Tensor()); }));
    bench.Refuses(Rule::NeedsIterateAll, Field::doIBShareNorm, calling([](SharingBoth& mm) { mm.Iterate(); }));
    bench.Refuses(Rule::NeedsIterateAll, Field::c,
                  calling([](SharingBoth& mm) { mm.IterateAll(LocalTensor<float>(TPosition::VECIN, 0, 768)); }));
}

constexpr MatmulConfig kDualMaster = CFG_NORM.WithMixDualMaster();

/// More rounds than a cross-core flag can count.
template <class In>
Body DualMasterKernel(const Operands<>& x, const Gm<float>& rounds, bool isStepwise = false) {
    return [&, isStepwise] {
        AscendC::TPipe pipe;
        MatmulClient<In, In, InGm<float>, InGm<float>, kDualMaster> mm;
        CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &x.tiling);
        x.Give(mm);
        EXPECT_FALSE(isStepwise && mm.Iterate());
        const LocalTensor<float> ub(TPosition::VECIN, 0, 256);
        for (uint32_t round = 0; round < 20; ++round) {
            mm.IterateAll(rounds.Tensor()[round * 256]);
            if ASCEND_IS_AIV {
                AscendC::DataCopy(ub, rounds.Tensor()[round * 256], 256);
                Fence();
            }
        }
        if ASCEND_IS_AIV {
            AscendC::GetSubBlockIdx() == 0 ? AscendC::DataCopy(x.gmC.Tensor(), ub, 256) : void();
        }
        mm.End();
    };
}

TEST(ObjectDualMaster, TheCubeCoreRunsTheSameCallsAndSignals) {
    for (uint32_t variant = 0; variant < 4; ++variant) {
        const Operands<> x({16, 16, 32});
        const Gm<float> rounds(20 * 256);
        Bench bench(variant < 2 ? KernelType::MixAic1To1 : KernelType::MixAic1To2, 1 + variant % 2);
        bench.Run((variant < 2 ? DualMasterKernel<InGm<half>> : DualMasterKernel<SharedHalf>)(x, rounds, false));
        bench.Expect(Download(x.gmC), (x.a * x.b).values);
        EXPECT_EQ(bench.Count("Mmad"), 20U);
        EXPECT_TRUE(std::none_of(bench.seen.begin(), bench.seen.end(),
                                 [](const testing::Instruction& i) { return IsFrom(i, "mailbox.hpp"); }));
    }
}

TEST(ObjectDualMaster, Refusals) {
    const Operands<> x({16, 16, 32});
    const Gm<float> rounds(20 * 256);
    Bench(KernelType::MixAic1To2).Refuses(Rule::DualMaster, Field::None, DualMasterKernel<InGm<half>>(x, rounds));
    Bench(KernelType::MixAic1To1)
        .Refuses(Rule::NeedsIterateAll, Field::enableMixDualMaster, DualMasterKernel<InGm<half>>(x, rounds, true));
}

}  // namespace
}  // namespace cubekit::test::object
