// The lower-case builtins, and what else production libraries lean on.
#include "acl/acl.h"
#include "opdev/fp16_t.h"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using AscendC::LocalTensor;
using AscendC::TPosition;

TEST(Builtins, FlagsAndBarriersOrderPipesAndMasksAndAtomicsTakeEffect) {
    const Gm<float> out(8, 1);
    const auto run = [&](bool isOrdered) {
        return RunOnVector(
            [&] {
                const LocalTensor<float> x(TPosition::VECCALC, 0, 64);
                const auto fill = [&](float value) {
                    AscendC::Duplicate<float, false>(x, value, AscendC::MASK_PLACEHOLDER, 1, 1, 8);
                };
                set_mask_count();
                set_vector_mask(0, 8);
                fill(2);
                pipe_barrier(PIPE_V);
                set_mask_norm();
                set_vector_mask(0, 0b101);
                fill(5);
                isOrdered ? (set_flag(PIPE_V, PIPE_MTE3, EVENT_ID1), wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID1)) : void();
                set_atomic_f32();
                set_atomic_add();
                AscendC::DataCopy(out.Tensor(), x, 8);
                set_atomic_none();
            },
            WithoutAutoSync());
    };
    EXPECT_THAT(run(true), IsEmpty());
    EXPECT_THAT(out.Values(), ElementsAre(6, 3, 6, 3, 3, 3, 3, 3));
    EXPECT_THAT(run(false), ::testing::Contains(testing::IsFinding(FindingKind::Race, "")));
}

TEST(Builtins, PointersIntoUbAreOffsetsOrComeFromATensorAndTheCheckerSeesBoth) {
    const Gm<float> in(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
    const Gm<float> out(8);
    const auto run = [&](bool isOrdered) {
        return RunOnVector(
            [&] {
                auto* byTensor = reinterpret_cast<float*>(LocalTensor<float>(TPosition::VECCALC, 64, 8).GetPhyAddr());
                auto* byOffset = reinterpret_cast<float*>(uint64_t{64});
                copy_gm_to_ubuf(byTensor, in.Data(), 0, 1, 1, 0, 0);
                pipe_barrier(isOrdered ? PIPE_ALL : PIPE_V);
                set_vector_mask(0, 0b1111);
                vmul(byOffset, byOffset, byTensor, 1, 1, 1, 1, 8, 8, 8);
                pipe_barrier(PIPE_ALL);
                copy_ubuf_to_gm(out.Data(), byOffset, 0, 1, 1, 0, 0);
            },
            WithoutAutoSync());
    };
    EXPECT_THAT(run(true), IsEmpty());
    EXPECT_THAT(out.Values(), ElementsAre(1, 4, 9, 16, 5, 6, 7, 8));
    EXPECT_THAT(run(false), Reports(FindingKind::Race, "MTE2_V"));
}

TEST(Builtins, ACrossCoreMessageNamesItsModeAndId) {
    static_assert(AscendC::GetffstMsg(2, 5) == 0x521);
    const Gm<int32_t> seen(size_t{4} * 16);
    const auto run = [&](int64_t awaited) {
        return RunKernel(KernelType::MixAic1To2, 2, [&] {
            set_ffts_base_addr(64);
            if ASCEND_IS_AIC {
                ffts_cross_core_sync(PIPE_FIX, AscendC::GetffstMsg(2, 5));
            } else {
                wait_flag_dev(awaited);
                seen[16 * (get_block_idx() * get_subblockdim() + get_subblockid())] =
                    static_cast<int32_t>(get_block_num() + get_ffts_base_addr());
            }
        });
    };
    EXPECT_THAT(run(5), IsEmpty());
    EXPECT_THAT((std::vector{seen[0], seen[16], seen[32], seen[48]}), Each(66));
    EXPECT_THAT(run(4), ::testing::Contains(testing::IsFinding(FindingKind::Deadlock, "")));
}

TEST(Builtins, RefuseWhatTheirTemplatesWouldNotCompile) {
    EXPECT_THAT(RunOnVector([] { pipe_barrier(PIPE_S); }), Reports(FindingKind::Parameter, "scalar pipe"));
    EXPECT_THAT(RunOnVector([] { set_flag(PIPE_ALL, PIPE_V, 0); }), Reports(FindingKind::Parameter, "PIPE_ALL"));
    EXPECT_THAT(RunOnVector([] { ffts_cross_core_sync(PIPE_V, 0x31); }), Reports(FindingKind::Parameter, "mode"));
}

TEST(Builtins, APipeHandsOutAllFixpipeBuffersAndMayBeCopied) {
    const auto take = [](uint32_t bytes) {
        return RunOnCube([&] {
            AscendC::TPipe pipe;
            AscendC::TBuf<TPosition::C2PIPE2GM> buffer;
            static_cast<void>(AscendC::TPipe(pipe));
            GetTPipePtr()->InitBuffer(buffer, bytes);
        });
    };
    EXPECT_THAT(take(7168), IsEmpty());
    EXPECT_THAT(take(7169), Reports(FindingKind::Capacity, "7168"));
}

TEST(Builtins, FixpipeWithNoScalesOfItsOwnUsesThoseInPlace) {
    const Gm<int8_t> ones(512, 1);
    const Gm<uint64_t> words(16, 0x3f000000);  // 0.5
    const Gm<half> out(256);
    EXPECT_THAT(RunOnCube([&] {
                    const LocalTensor<int8_t> l1(TPosition::A1, 0, 512);
                    const LocalTensor<uint64_t> staged(TPosition::C1, 512, 16);
                    const LocalTensor<uint64_t> scales(TPosition::C2PIPE2GM, 0, 16);
                    const LocalTensor<int8_t> a(TPosition::A2, 0, 512);
                    const LocalTensor<int8_t> b(TPosition::B2, 0, 512);
                    const LocalTensor<int32_t> c(TPosition::CO1, 0, 256);
                    AscendC::DataCopy(l1, ones.Tensor(), 512);
                    AscendC::DataCopy(staged, words.Tensor(), 16);
                    Fence();
                    AscendC::LoadData(a, l1, AscendC::LoadData2DParams(0, 1, 1, 0, 0, false, 0));
                    AscendC::LoadData(b, l1, AscendC::LoadData2DParams(0, 1, 1, 0, 0, false, 0));
                    AscendC::DataCopy(scales, staged, AscendC::DataCopyParams(1, 1, 0, 0));
                    Fence();
                    AscendC::Mmad(c, a, b, AscendC::MmadParams(16, 16, 32, 0, false, true));
                    Fence();
                    AscendC::SetFixPipeConfig(scales);
                    AscendC::FixpipeParamsV220 params(16, 16, 16, 16, false);
                    params.quantPre = VDEQF16;
                    AscendC::Fixpipe(out.Tensor(), c, params);
                }),
                IsEmpty());
    EXPECT_THAT(out.Values<float>(), Each(16));
}

#if defined(__x86_64__)
__attribute__((no_sanitize("undefined"))) int64_t Remainders(const volatile int64_t* divisors) {
    return static_cast<uint32_t>(divisors[1]) % static_cast<uint32_t>(divisors[0]) + divisors[1] / divisors[0];
}

TEST(ScalarUnit, ADivisionByZeroIsAWarningAndTheKernelGoesOn) {
    const Gm<int64_t> values(std::vector<int64_t>{0, 5, 0});
    const std::vector<Finding> findings = RunOnVector([&] {
        Remainders(values.Data());
        values[2] = 1;
    });
    EXPECT_THAT(findings, Reports(FindingKind::Parameter, "divides an integer by zero"));
    EXPECT_EQ(values[2], 1);
}
#endif

TEST(ScalarUnit, ALoadJustPastAnAllocationIsReportedAndDoesNotStopTheCore) {
    const Gm<int32_t> values(4);
    for (const auto& [index, goesOn] : {std::pair{5, 0}, {4, 1}}) {
        EXPECT_THAT(RunOnVector([&, at = index] {
                        values.Tensor().GetValue(at);
                        values[0] = 1;
                    }),
                    Reports(FindingKind::Bounds, "GetValue"));
        EXPECT_EQ(values[0], goesOn);
    }
}

TEST(HostTypes, AnIntegerSaturatesAndAUint16IsBits) {
    EXPECT_EQ(op::fp16_t(1 << 30), 65504.0F);
    EXPECT_EQ(op::fp16_t(1e9F).val, 0x7c00);
    EXPECT_EQ(op::fp16_t(uint16_t{0x3e00}), 1.5F);
    EXPECT_EQ((op::fp16_t(2048) + op::fp16_t(1)) * op::fp16_t(3), 6144.0F);
    void* address = nullptr;
    EXPECT_EQ(aclrtGetHardwareSyncAddr(&address), ACL_SUCCESS);
    EXPECT_NE(address, nullptr);
}

}  // namespace
}  // namespace cubekit::test
