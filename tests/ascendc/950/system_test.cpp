// The 950's control register, scalar atomics and SSBuffer.
#include "tests/support/checker_test.hpp"

namespace cubekit::test::checker {
namespace {
namespace system_950 {

TEST(ControlRegister, FieldsAreSetReadAndResetOneByOne) {
    std::vector<int64_t> read;
    EXPECT_THAT(OnAiv([&] {
                    read.push_back(AscendC::GetCtrlSpr<60, 60>());
                    AscendC::SetCtrlSpr<60, 60>(0);
                    AscendC::SetSaturationFlag<AscendC::SaturationMode::INT>(true);
                    AscendC::SetSaturationFlag<AscendC::SaturationMode::FLOAT8>(false);
                    read.push_back(static_cast<int64_t>(AscendC::GetSaturationStrategy()));
                    read.push_back(AscendC::GetCtrlSpr<50, 53>());
                    AscendC::ResetCtrlSpr<48, 48>();
                    AscendC::ResetCtrlSpr<53, 53>();
                    read.push_back(AscendC::GetCtrlSpr<48, 53>());
                    AscendC::InitSocState();
                    read.push_back(AscendC::GetCtrlSpr<0, 63>());
                }),
                Silent());
    EXPECT_THAT(read, ElementsAre(1, 0, 0b1001, 0b100, 0x1000000000000008));
}

TEST(GlobalTensorOf950, IsReinterpretedFromWhereItStands) {
    const Gm<int16_t> memory(16, 0x0101);
    std::vector<uint64_t> seen;
    EXPECT_THAT(OnAiv([&] {
                    AscendC::GlobalTensor<int16_t> narrow;
                    narrow.SetGlobalBuffer(memory.Tensor().GetPhyAddr(0), 9);
                    const AscendC::GlobalTensor<uint32_t> wide = narrow[2].ReinterpretCast<uint32_t>();
                    seen = {wide.GetSize(), wide.GetValue(2)};
                }),
                Silent());
    EXPECT_THAT(seen, ElementsAre(3, 0x01010101));
}

TEST(ControlRegister, ItsLowBitsAreTheAtomicMode) {
    const Gm<float> out(kTile, 0.5F);
    int64_t afterMin = 0;
    EXPECT_THAT(OnAiv([&] {
                    AscendC::SetCtrlSpr<9, 10>(1);
                    AscendC::SetCtrlSpr<6, 8>(1);
                    Produce(out.Tensor());
                    AscendC::SetAtomicMin<int32_t>();
                    afterMin = AscendC::GetCtrlSpr<6, 10>();
                    AscendC::ResetCtrlSpr<6, 8>();
                }),
                Silent());
    EXPECT_THAT(out.Values(), Each(1));  // The larger of 0.5 and 1, and not their sum.
    EXPECT_EQ(afterMin, 0b10100);
    EXPECT_THAT(OnAiv([] { AscendC::SetCtrlSpr<30, 30>(1, kBlamed); }),
                OnlyError(FindingKind::Unsupported, {"bit 30"}));
}

TEST(ControlRegister, TheScalarCachesHintsAreKept) {
    using AscendC::CacheMode, AscendC::CacheRwMode;
    std::vector<CacheMode> read;
    EXPECT_THAT(OnAiv([&] {
                    read.push_back(AscendC::GetScalarCacheMode<CacheRwMode::READ>());
                    AscendC::SetScalarCacheMode<CacheRwMode::READ, CacheMode::CACHE_MODE_PERSISTENT>();
                    AscendC::SetScalarCacheMode<CacheRwMode::WRITE, CacheMode::CACHE_MODE_DISABLE>();
                    read.push_back(AscendC::GetScalarCacheMode<CacheRwMode::READ>());
                    read.push_back(AscendC::GetScalarCacheMode<CacheRwMode::WRITE>());
                }),
                Silent());
    EXPECT_THAT(read, ElementsAre(CacheMode::CACHE_MODE_NORMAL, CacheMode::CACHE_MODE_PERSISTENT,
                                  CacheMode::CACHE_MODE_DISABLE));
}

TEST(ScalarAtomics, EachReturnsTheValueBefore) {
    const Gm<uint32_t> word(1, 5);
    const Gm<int64_t> wide(1, -7);
    const Gm<float> real(1, 1.5F);
    std::vector<double> before;
    EXPECT_THAT(OnAiv([&] {
                    before = {static_cast<double>(AscendC::AtomicAdd(word.Data(), UINT32_MAX)),
                              static_cast<double>(AscendC::AtomicCas(word.Data(), 5, 100)),
                              static_cast<double>(AscendC::AtomicCas(word.Data(), 4, 200)),
                              static_cast<double>(AscendC::AtomicExch(word.Data(), 9)),
                              static_cast<double>(AscendC::AtomicMax(wide.Data(), 3)),
                              static_cast<double>(AscendC::AtomicMin(wide.Data(), -2)),
                              AscendC::AtomicAdd(real.Data(), 2)};
                }),
                Silent());
    EXPECT_THAT(before, ElementsAre(5, 4, 4, 200, -7, 3, 1.5));
    EXPECT_EQ(word[0], 9U);
    EXPECT_EQ(wide[0], -2);
    EXPECT_EQ(real[0], 3.5F);
}

TEST(ScalarAtomics, TheLastCoreToArriveMayReadWhatTheOthersWrote) {
    constexpr uint32_t kBlocks = 4;
    ExpectUntilMended(OnlyRace({"may also be writing"}), [](bool isMended) {
        const Gm<uint32_t> arrived(1, 0);
        const Gm<float> parts(size_t{kBlocks} * kTile);
        return On(KernelType::AivOnly, kBlocks, [&] {
            Produce(parts.Tensor()[AscendC::GetBlockIdx() * kTile], kTile, kOther);
            if (isMended) {
                Event<HardEvent::MTE3_S>();
            }
            if (AscendC::AtomicAdd(arrived.Data(), 1) == kBlocks - 1) {
                Consume(parts.Tensor(), kTile, kBlamed);
            }
        });
    });
}

TEST(ScalarAtomics, ACoreThatSpinsOnALockLetsItsHolderRun) {
    const Gm<uint32_t> lock(1, 1);
    EXPECT_THAT(On(KernelType::AivOnly, 2,
                   [&] {
                       if (AscendC::GetBlockIdx() == 1) {
                           AscendC::AtomicExch(lock.Data(), 0);
                           return;
                       }
                       while (AscendC::AtomicCas(lock.Data(), 0, 7) != 0) {
                       }
                   }),
                Silent());
    EXPECT_EQ(lock[0], 7U);
}

TEST(SsBuffer, AGroupSharesItAndALoopWithANopCanPollIt) {
    const Gm<uint32_t> out(2);
    EXPECT_THAT(On(KernelType::MixAic1To2, 2,
                   [&] {
                       auto* words = static_cast<volatile uint32_t*>(AscendC::GetSsbufBaseAddr());
                       const auto group = static_cast<uint32_t>(get_block_idx());
                       if ASCEND_IS_AIC {
                           while (words[8] != 1) {
                               AscendC::Nop<4>();
                           }
                           out[group] = words[0];
                       } else if (AscendC::GetSubBlockIdx() == 1) {
                           words[0] = 40 + group;
                           words[8] = 1;
                       }
                   }),
                Silent());
    EXPECT_THAT(out.Values(), ElementsAre(40, 41));
}

/// As `--instrument` issues the accesses through raw pointers.
uint32_t Access(uint64_t address, const uint32_t* store, bool isVolatile, Site site) {
    namespace emu = detail::emu;
    uint32_t value = 0;
    emu::Issue(emu::ScalarAccess{"a raw pointer",
                                 {emu::Space::SsBuffer, address},
                                 sizeof value,
                                 store == nullptr ? &value : nullptr,
                                 store,
                                 false,
                                 true,
                                 true,
                                 isVolatile},
               site);
    return value;
}

TEST(SsBuffer, AMessageNeedsAFlagOrAPollBeforeItIsRead) {
    ExpectUntilMended(OnlyRace({"SSBuffer bytes"}), [](bool isMended) {
        return On(KernelType::MixAic1To1, 1, [&] {
            const uint32_t zero = 0;
            const uint32_t one = 1;
            if ASCEND_IS_AIC {
                Access(0, &zero, false, Site::Here());
                Access(32, &zero, false, Site::Here());
                AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
                while (isMended && Access(32, nullptr, true, Site::Here()) != one) {
                }
                Access(0, nullptr, false, kBlamed);
            } else {
                AscendC::CrossCoreWaitFlag(0);
                Access(0, &one, false, kOther);
                Access(32, &one, false, Site::Here());
            }
        });
    });
}

}  // namespace system_950
}  // namespace
}  // namespace cubekit::test::checker
