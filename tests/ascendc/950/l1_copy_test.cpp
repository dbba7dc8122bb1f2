// The 950's copies into and out of L1.
#include "tests/support/cube_950_test.hpp"

namespace cubekit::test::cube950 {
namespace {
namespace l1_copies {

using AscendC::DataCopy;

template <class T>
std::vector<T> Counting(size_t count) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) {
        values[i] = static_cast<T>(i % 251 + 1 + i / 251 * 256);
    }
    return values;
}

template <class T>
std::vector<T> ElementsOf(const std::vector<uint8_t>& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

template <class T>
void ExpectDnToNz() {
    constexpr uint32_t kBlock = 32 / sizeof(T);
    std::mt19937 random(sizeof(T));
    for (int round = 0; round < 8; ++round) {
        const auto draw = [&](uint32_t most) { return U16(static_cast<uint32_t>(1 + random() % most)); };
        const uint32_t n = draw(70), d = draw(70), pitch = n + draw(5) - 1, rowStride = draw(2);
        const uint32_t stripStride = n * rowStride + draw(3), matrixStride = Up(d, kBlock) * stripStride;
        const Gm<T> source(Counting<T>(2 * d * pitch + 3));
        std::vector<T> expected(2 * matrixStride, static_cast<T>(0x11111111));
        for (uint32_t i = 0; i < 2 * n * Up(d, kBlock); ++i) {
            const uint32_t matrix = i % 2, row = i / 2 % n, column = i / 2 / n;
            expected[matrix * matrixStride + (column / kBlock * stripStride + row * rowStride) * kBlock +
                     column % kBlock] = column < d ? source[matrix * (d * pitch + 3) + column * pitch + row] : 0;
        }
        const AscendC::Dn2NzParams params(2, U16(n), d, d * pitch + 3, pitch, U16(stripStride), U16(rowStride),
                                          matrixStride);
        EXPECT_EQ(ElementsOf<T>(L1After(2 * matrixStride * sizeof(T),
                                        [&] { DataCopy(At<T>(TPosition::A1), source.Tensor(), params); })),
                  expected);
    }
}

TEST(L1Copy950, AColumnMajorMatrixBecomesNz) {
    ExpectDnToNz<uint8_t>();
    ExpectDnToNz<uint16_t>();
    ExpectDnToNz<uint32_t>();
}

TEST(L1Copy950, SmallC0PadsRowsToFourElements) {
    const Gm<uint16_t> source(Counting<uint16_t>(15));
    const auto l1 = [] { return At<uint16_t>(TPosition::A1); };
    std::vector<uint16_t> expected{1, 2, 3, 0, 6, 7, 8, 0, 11, 12, 13, 0, 0, 0, 0, 0};
    expected.resize(32, 0x1111);
    EXPECT_EQ(
        ElementsOf<uint16_t>(L1After(
            64,
            [&] { DataCopy<uint16_t, true>(l1(), source.Tensor(), AscendC::Nd2NzParams(1, 3, 3, 0, 5, 0, 0, 0)); })),
        expected);
    expected = {1, 6, 11, 0, 2, 7, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    EXPECT_EQ(
        ElementsOf<uint16_t>(L1After(
            32,
            [&] { DataCopy<uint16_t, true>(l1(), source.Tensor(), AscendC::Dn2NzParams(1, 2, 3, 0, 5, 0, 0, 0)); })),
        expected);
    EXPECT_THAT(
        OnCube([&] { DataCopy<uint16_t, true>(l1(), source.Tensor(), AscendC::Nd2NzParams(1, 3, 5, 0, 5, 0, 0, 0)); }),
        Reports(FindingKind::Parameter, "enableSmallC0"));
}

TEST(L1Copy950, PitchesPassSixteenBitsAndFp4CountsBytes) {
    constexpr uint32_t kPitch = 70001;
    const Gm<uint8_t> source(Counting<uint8_t>(kPitch + 3));
    const auto l1 = L1After(64, [&] {
        DataCopy(At<fp4x2_e2m1_t>(TPosition::A1), source.Tensor<fp4x2_e2m1_t>(),
                 AscendC::Nd2NzParams(1, 2, 3, 0, kPitch, 2, 1, 0));
    });
    EXPECT_THAT((std::vector{l1[2], l1[3], l1[32], l1[34]}), ElementsAre(3, 0, source[kPitch], source[kPitch + 2]));
}

TEST(L1Copy950, AVectorCoreWritesL1) {
    const Gm<uint16_t> source(Counting<uint16_t>(96));
    const auto afterCopy = [&](const Body& copy) {
        const Gm<uint16_t> out(96);
        const auto ub = [] { return At<uint16_t>(TPosition::VECCALC); };
        const Body body = [&] {
            if ASCEND_IS_AIC {
                AscendC::CrossCoreWaitFlag<4>(16);
                AscendC::DataCopyL1ToUB(ub(), At<uint16_t>(TPosition::A1), {3, 2, 0, 0});
                AscendC::CrossCoreSetFlag<4, PIPE_MTE1>(1);
            } else if (AscendC::GetSubBlockIdx() == 1) {
                DataCopy(ub(), source.Tensor(), 96);
                Fence();
                copy();
                AscendC::CrossCoreSetFlag<4, PIPE_MTE3>(0);
            } else {
                AscendC::CrossCoreWaitFlag<4>(1);
                DataCopy(out.Tensor(), ub(), 96);
            }
        };
        EXPECT_THAT(RunKernel(KernelType::MixAic1To2, 1, body), IsEmpty());
        return Tabulate(1, 6, [&](uint32_t, uint32_t block) { return out[16 * block] / 16; });
    };
    const auto l1 = [] { return At<uint16_t>(TPosition::A1); };
    const auto ub = [] { return At<uint16_t>(TPosition::VECCALC); };
    EXPECT_THAT(afterCopy([&] { DataCopy(l1(), ub(), 96); }), ElementsAre(0, 1, 2, 3, 4, 5));
    const Body byBlocks = [&] {
        DataCopy(l1(), ub(), {3, 1, 0, 1});
        DataCopy(l1()[16], ub()[48], {3, 1, 0, 1});
    };
    EXPECT_THAT(afterCopy(byBlocks), ElementsAre(0, 3, 1, 4, 2, 5));
    EXPECT_THAT(afterCopy([&] { DataCopy(l1(), ub(), AscendC::Nd2NzParams(1, 3, 32, 0, 32, 3, 1, 0)); }),
                ElementsAre(0, 2, 4, 1, 3, 5));
}

TEST(L1Copy950, TwoVectorCoresMayWriteTheSameValuesWithOnlyAWarning) {
    for (const bool differ : {false, true}) {
        const auto send = [&](uint32_t place) {
            AscendC::Duplicate(At<float>(TPosition::VECCALC), differ ? static_cast<float>(place) : 7.0F, 64);
            Fence();
            DataCopy(At<float>(TPosition::A1), At<float>(TPosition::VECCALC), 64);
        };
        const Findings findings = InTurn([] {}, send);
        ASSERT_THAT(findings, Reports(FindingKind::Race, "L1 bytes"));
        EXPECT_EQ(findings[0].severity, differ ? testing::Severity::Error : testing::Severity::Warning);
    }
}

/// A main loop with one stage sets the event of its next copy before it waits for that of the last.
TEST(L1Copy950, ASecondSetIsLegalWhileItsPipeWaitsForTheFirstToBeTaken) {
    using AscendC::HardEvent, AscendC::SetFlag, AscendC::WaitFlag;
    const auto findingsOf = [](bool freesTooEarly) {
        return OnCube([=] {
            SetFlag<HardEvent::MTE2_MTE1>(0);
            WaitFlag<HardEvent::MTE1_MTE2>(0);
            SetFlag<HardEvent::MTE2_MTE1>(0);
            if (freesTooEarly) {
                SetFlag<HardEvent::MTE1_MTE2>(0);
            }
            WaitFlag<HardEvent::MTE2_MTE1>(0);
            if (!freesTooEarly) {
                SetFlag<HardEvent::MTE1_MTE2>(0);
            }
            WaitFlag<HardEvent::MTE2_MTE1>(0);
        });
    };
    EXPECT_THAT(findingsOf(false), IsEmpty());
    EXPECT_THAT(findingsOf(true), Reports(FindingKind::Unpaired, "with no WaitFlag between them"));
}

TEST(L1Copy950, ATensorMayBePlacedAtAnotherOnesAddress) {
    const Gm<uint8_t> source(Counting<uint8_t>(32));
    const auto l1 = L1After(96, [&] {
        const uint64_t address = At<uint8_t>(TPosition::A1, 32).GetPhyAddr();
        DataCopy(LocalTensor<uint8_t>(TPosition::A1, static_cast<uint32_t>(address + 32), 32), source.Tensor(), 32);
    });
    EXPECT_THAT((std::vector{l1[63], l1[64], l1[95]}), ElementsAre(0x11, 1, 32));
}

TEST(L1Copy950, ACopyReachesTheReservedTopOfUbAndNoFurther) {
    const auto sendTo = [](uint32_t address) {
        const Body send = [=] {
            copy_cbuf_to_ubuf(reinterpret_cast<void*>(uintptr_t{address}), nullptr, true, 1, 1, 0, 0);
        };
        return InTurn(send, [](uint32_t) {});
    };
    EXPECT_THAT(sendTo((256 << 10) - 32), IsEmpty());
    EXPECT_THAT(sendTo(256 << 10), Reports(FindingKind::Bounds, "of UB"));
}

TEST(L1Copy950, DumpsShowTheCubeCoresBuffersAfterTheirCopies) {
    const Staged codes(std::vector<uint8_t>{0x08, 0x10});
    const Staged words(std::vector<uint64_t>(16, ~uint64_t{0}));
    const Body body = [&] {
        DataCopy(At<hifloat8_t>(TPosition::A1), codes.InGm<hifloat8_t>(), 32);
        AscendC::DumpTensor(At<hifloat8_t>(TPosition::A1), 1, 2);
        DataCopy(At<uint64_t>(TPosition::A1), words.InGm<uint64_t>(), 16);
        AscendC::DumpTensor(At<uint64_t>(TPosition::A1), 2, 1);
        const LocalTensor<uint64_t> scales(TPosition::C2PIPE2GM, 0, 16);
        DataCopy(scales, At<uint64_t>(TPosition::A1), 16);
        AscendC::DumpTensor(scales, 3, 1);
    };
    ::testing::internal::CaptureStdout();
    EXPECT_THAT(OnCube(body), IsEmpty());
    EXPECT_THAT(::testing::internal::GetCapturedStdout(),
                AllOf(HasSubstr("data_type=hifloat8, position=L1, dump_size=2\n[1.000000, 2.000000]"),
                      HasSubstr("position=FIXBUF, dump_size=1\n[140604344361215]")));
}

}  // namespace l1_copies
}  // namespace
}  // namespace cubekit::test::cube950
