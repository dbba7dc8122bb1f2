// The C API, and through it the builtins on plain pointers.
#include "c_api/asc_simd.h"
#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

template <class T>
T* PointerTo(const AscendC::LocalTensor<T>& tensor) {
    return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

TEST(CApi, ElementwiseCallsCoverACountOrTheMask) {
    InUb([](UbArena& ub) {
        const auto y = ub.Out<float>(136);
        float* x = PointerTo(ub.In<float>(Ramp(136, 1)));
        const auto each = [](uint32_t count, auto f) {
            return ThenKept(Series(count, [&](uint32_t i) { return f(i + 1.0); }), 136);
        };
        asc_add(PointerTo(y), x, x, 130);
        EXPECT_EQ(Take(y), each(130, [](double v) { return 2 * v; }));
        asc_sub_scalar(PointerTo(y), x, 3, 70);
        EXPECT_EQ(Take(y), each(70, [](double v) { return v - 3; }));
        asc_fma(PointerTo(y), x, x, 5);
        EXPECT_EQ(Take(y), each(5, [](double v) { return v * v + kKept; }));
        asc_mul_add(PointerTo(y), x, x, 5);
        EXPECT_EQ(Take(y), each(5, [](double v) { return v * kKept + v; }));
        asc_set_vector_mask(0, 3);
        asc_mul_scalar(PointerTo(y), x, 2, 1, 1, 1, 8, 8);
        EXPECT_EQ(Take(y), each(2, [](double v) { return 2 * v; }));
        asc_duplicate(PointerTo(y), 4, 9);
        EXPECT_EQ(Take(y), ThenKept(Numbers(9, 4), 136));
    });
}

TEST(CApi, ConversionsRoundAsTheirNamesSay) {
    InUb([](UbArena& ub) {
        float* x = PointerTo(ub.In<float>({2.5, -2.5, 1.25}));
        const auto y = ub.Out<int32_t>(3);
        asc_float2int32_rn(PointerTo(y), x, 3);
        EXPECT_THAT(Take(y), ElementsAre(2, -2, 1));
        asc_float2int32_rna(PointerTo(y), x, 3);
        EXPECT_THAT(Take(y), ElementsAre(3, -3, 1));
        asc_float2int32_rd(PointerTo(y), x, 3);
        EXPECT_THAT(Take(y), ElementsAre(2, -3, 1));
        asc_float2int32_ru(PointerTo(y), x, 3);
        EXPECT_THAT(Take(y), ElementsAre(3, -2, 2));
        asc_float2int32_rz(PointerTo(y), x, 3);
        EXPECT_THAT(Take(y), ElementsAre(2, -2, 1));
        const auto narrow = ub.Out<half>(200);
        asc_float2half(PointerTo(narrow), PointerTo(ub.In<float>(Ramp(200))), 200);
        EXPECT_EQ(Peek(narrow), Ramp(200));
    });
}

TEST(CApi, ReductionsComparisonsAndGathers) {
    InUb([](UbArena& ub) {
        float* x = PointerTo(ub.In<float>(Ramp(128)));
        const auto y = ub.Out<float>(8);
        asc_repeat_reduce_sum(PointerTo(y), x, 128);
        EXPECT_EQ(Take(y), ThenKept({63 * 32, 191 * 32}, 8));
        asc_datablock_reduce_max(PointerTo(y), x, 64);
        EXPECT_EQ(Take(y), Series(8, [](uint32_t i) { return 8 * i + 7; }));
        asc_gather(PointerTo(y), x, PointerTo(ub.In<uint32_t>({40, 4, 400})), 3);
        EXPECT_EQ(Take(y), ThenKept({10, 1, 100}, 8));

        uint8_t* bits = PointerTo(ub.In<uint8_t>(Numbers(32, 0)));
        asc_lt_scalar_sync(bits, x, 2.0F, 1, 1, 1, 8, 8);
        asc_set_cmp_mask(bits);
        asc_select(PointerTo(y), x, x + 64, 4);
        EXPECT_EQ(Take(y), ThenKept({0, 1, 66, 67}, 8));
    });
}

TEST(CApi, AddressRegistersFeedTheBlockTranspose) {
    InUb([](UbArena& ub) {
        half* x = PointerTo(ub.In<half>(Ramp(256)));
        const auto y = ub.Out<half>(256);
        for (int part = 0; part < 4; ++part) {
            half* rows[8];
            for (int i = 0; i < 8; ++i) {
                rows[i] = (part < 2 ? PointerTo(y) : x) + 16 * (8 * (part % 2) + i);
            }
            asc_set_va_reg(static_cast<ub_addr8_t>(part), rows);
        }
        asc_transto5hd_b16(VA0, VA2, 1, 0, 0);
        EXPECT_EQ(Peek(y), Transposed(Ramp(256), 16, 16));
    });
}

TEST(CApi, OnlyTheSyncFormsOrderTheirPipes) {
    const Gm<float> in(As<float>(Ramp(5)));
    const Gm<float> out(5);
    const auto run = [&](bool syncs) {
        return RunOnVector([&] {
            auto* x = reinterpret_cast<float*>(asc_get_phy_buf_addr(64));
            syncs ? asc_copy_gm2ub_align_sync(x, in.Data(), 20) : asc_copy_gm2ub_align(x, in.Data(), 20);
            asc_copy_ub2gm_align(out.Data(), x, 20);
        });
    };
    EXPECT_THAT(run(false), testing::HasFinding(FindingKind::Race));
    EXPECT_THAT(run(true), IsEmpty());
    EXPECT_EQ(out.Values<double>(), Ramp(5));
}

TEST(CApi, AProductRunsFromGmToGm) {
    const Numbers a = Draw(16 * 32, 1);
    const Numbers b = Draw(32 * 16, 2);
    const Gm<half> gmA(As<half>(a));
    const Gm<half> gmB(As<half>(b));
    const Gm<float> gmC(256);
    EXPECT_THAT(RunOnCube([&] {
                    half* const start = nullptr;  // Of each buffer.
                    auto* const second = reinterpret_cast<half*>(1024);
                    float* const c = nullptr;
                    asc_copy_gm2l1_nd2nz(start, gmA.Data(), 1, 16, 32, 0, 32, 16, 1, 0);
                    asc_copy_gm2l1_sync(static_cast<void*>(second), gmB.Data(), 1024);
                    asc_copy_l12l0a(start, start, 0, 2, 1, 0);
                    asc_copy_l12l0b_trans_sync(start, second, 0, 2, 1, 0, false, 0);
                    asc_mmad_sync(c, start, start, 16, 32, 16, 0, false, false, true);
                    asc_set_l0c_copy_params(1, 0, 0);
                    asc_copy_l0c2gm(gmC.Data(), c, 16, 16, 16, 16, 0, NoQuant, 0, false, true);
                }),
                IsEmpty());
    EXPECT_EQ(gmC.Values<double>(), PlainProduct(a, b, 16, 16, 32));
}

TEST(CApi, FillsReadTheirRegisterWord) {
    const Gm<half> out(64, 0);
    EXPECT_THAT(RunOnCube([&] {
                    half* const l1 = nullptr;
                    asc_copy_gm2l1_sync(static_cast<void*>(l1), out.Data(), 128);
                    asc_fill_value_config extents;
                    extents.repeat = 2;
                    extents.blk_num = extents.dst_gap = 1;
                    asc_fill_l1_sync(l1, half(3), extents);
                    asc_copy_l12gm(out.Data(), l1, 1, 4, 0, 0);
                }),
                IsEmpty());
    EXPECT_EQ(out.Values<double>(), Series(64, [](uint32_t i) { return i / 16 % 2 == 0 ? 3 : 0; }));
}

TEST(CApi, TheControlRegisterHoldsTheModes) {
    const auto findings = RunOnVector([] {
        asc_set_mask_count();
        EXPECT_EQ(asc_get_ctrl() >> 56 & 1, 1);
        asc_set_ctrl(asc_clear_nthbit(asc_get_ctrl(), 48));
        EXPECT_TRUE(AscendC::GetSaturationFlag<AscendC::SaturationMode::FLOAT>());
        asc_set_ctrl(asc_set_nthbit(asc_get_ctrl(), 53));
    });
    EXPECT_THAT(findings, Reports(FindingKind::Unsupported, "bit 53"));
}

}  // namespace
}  // namespace cubekit::test
