// Older forms, helpers and internal names that shipped kernels use.
#include "lib/matmul_intf.h"
#include "tests/support/vector_test.hpp"

namespace cubekit::test {

namespace {

using AscendC::LocalTensor;
using AscendC::RoundMode;
using AscendC::TPosition;
using FloatTensor = const LocalTensor<float>&;

template <void (*kCall)(FloatTensor, FloatTensor, FloatTensor, uint64_t, uint8_t, const AscendC::BinaryRepeatParams&)>
void WithMask(FloatTensor y, FloatTensor x) {
    kCall(y, x, x, 4, 1, {});
}

TEST(ShippedNames, TheAddressOfACallHasItsDocumentedParameters) {
    InUb([](UbArena& ub) {
        const auto x = ub.In<float>(Ramp(8, 1));
        const auto y = ub.Out<float>(8);
        WithMask<AscendC::Add>(y, x);
        EXPECT_EQ(Take(y), ThenKept({2, 4, 6, 8}, 8));
        AscendC::SetVectorMask<float>(2);
        WithMask<AscendC::Mul<float, false>>(y, x);
        EXPECT_EQ(Take(y), ThenKept({1, 4}, 8));
        void (*const scale)(FloatTensor, FloatTensor, const float&, const int32_t&) = AscendC::Muls<float>;
        scale(y, x, 3, 2);
        EXPECT_EQ(Take(y), ThenKept({3, 6}, 8));
        AscendC::Adds<float, float>(y, x, 10, 1);
        EXPECT_EQ(Take(y), ThenKept({11}, 8));
    });
}

TEST(ShippedNames, TheOlderFixpipeParametersCountStripsAndGaps) {
    const Factors<half> factors(16, 32, 16);
    const Gm<float> nd(16 * 32, 0);
    const Gm<half> nz(2 * 256 + 16, 99);
    EXPECT_THAT(RunOnCube([&] {
                    const auto c = factors.Multiply();
                    AscendC::FixpipeParams<float> rows(2, 32, 0, 32);
                    rows.nz2ndParams = {true, 1, 0, 0, 20};
                    AscendC::Fixpipe(nd.Tensor(), c, rows);
                    AscendC::FixpipeParams<float> strips(2, 32, 0, 1);
                    strips.quantParams = {F322F16};
                    AscendC::Fixpipe(nz.Tensor(), c, strips);
                }),
                IsEmpty());
    const auto at = [&](uint32_t r, uint32_t c) { return factors.product[r * 32 + c]; };
    EXPECT_EQ(nd.Values<double>(), Tabulate(16, 32, [&](uint32_t r, uint32_t c) { return c < 20 ? at(r, c) : 0; }));
    EXPECT_EQ(nz.Values<double>(), Tabulate(33, 16, [&](uint32_t r, uint32_t c) {
                  return r < 16 ? at(r, c) : r == 16 ? 99 : at(r - 17, 16 + c);
              }));
}

TEST(ShippedNames, A3dLoadWrapsAtTheBoundary) {
    const Numbers image = Draw(512, 3);  // Two fractals, of which the second is the load's first.
    const Source<half> l1(image);
    const Source<half> identity(Zn<half>(Identity(16), 16, 16));
    const Numbers got = L0cAfter<half>(32, 16, [&](const auto& c) {
        const auto b = identity.To(TPosition::B2);
        const LocalTensor<half> a(TPosition::A2, 0, 512);
        AscendC::LoadData3DParamsV2<half> load;
        load.l1H = load.mExtension = 32;
        load.l1W = 1;
        load.channelSize = load.kExtension = 16;
        AscendC::SetLoadDataBoundary(1024);
        AscendC::LoadData(a, l1.ToL1()[256], load);
        Fence();
        AscendC::Mmad(c, a, b, Extents(32, 16, 16));
    });
    EXPECT_EQ(got, Series(512, [&](uint32_t i) { return image[(i + 256) % 512]; }));
}

TEST(ShippedNames, PaddedRowsGoFromUbToL1AsNz) {
    EXPECT_THAT(
        RunOnCoupled([] {
            UbArena ub;
            const auto rows = ub.In<half>(Ramp(2 * 48));  // Two rows of 32, with a block between them.
            const auto back = ub.Out<half>(64);
            const LocalTensor<half> l1(TPosition::A1, 0, 64);
            AscendC::DataCopyPad(l1, rows, AscendC::DataCopyExtParams(2, 64, 1, 0, 0), {1, 2, 32, 0, 32, 2, 1, 0});
            Fence();
            AscendC::DataCopy(back, l1, 64);
            constexpr uint32_t kStarts[] = {0, 48, 16, 64};
            EXPECT_EQ(Peek(back), Series(64, [&](uint32_t i) { return kStarts[i / 16] + i % 16; }));
        }),
        IsEmpty());
}

TEST(ShippedNames, ScalarsRoundAsTheirModeSays) {
    InUb([](UbArena& /*ub*/) {
        EXPECT_EQ((AscendC::ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(2.5F)), 3);
        EXPECT_EQ((AscendC::Cast<float, int32_t, RoundMode::CAST_RINT>(2.5F)), 2);
        EXPECT_EQ((AscendC::Cast<float, int32_t, RoundMode::CAST_FLOOR>(-0.5F)), -1);
        EXPECT_EQ((AscendC::Cast<float, int32_t, RoundMode::CAST_CEIL>(1e20F)), INT32_MAX);
        EXPECT_EQ(static_cast<float>(AscendC::Cast<float, half, RoundMode::CAST_ODD>(2048.5F)), 2050);
    });
    EXPECT_EQ(AscendC::Cast(AscendC::Cast(257.0F)), 256);
    EXPECT_EQ(AscendC::ScalarCountLeadingZero(1) - clz(2), 1);
    EXPECT_EQ(AscendC::Std::sqrt(int64_t{99}), 9);
    static_assert(AscendC::Align(33, 32) == 64 && AscendC::Align(33, 0) == 0);
    static_assert(AscendC::CeilAlign(33, 32) == 64 && AscendC::AlignDown(33U, 32U) == 32);
    static_assert(AscendC::Std::max(2, 3U) == 3 && AscendC::Std::abs(-4) == 4 &&
                  AscendC::Std::is_floating_point_v<half>);
    static_assert(AscendC::SupportType<AscendC::Tuple<half, float>, AscendC::Tuple<half, float>>() &&
                  AscendC::TrueType::value);
    static_assert(AscendC::ToMatmulConfig(CFG_MDL).doMultiDataLoad);
}

TEST(ShippedNames, ATensorTraitGivesThePositionAndTheSize) {
    using AscendC::Std::Int;
    using Rows = AscendC::Layout<AscendC::Shape<Int<2>, Int<8>>, AscendC::Stride<Int<16>, Int<1>>>;
    using Trait = AscendC::TensorTrait<float, TPosition::VECCALC, Rows>;
    InUb([](UbArena& /*ub*/) {
        AscendC::LocalMemAllocator<> allocator;
        const auto x = allocator.Alloc<Trait>();
        const LocalTensor<Trait> y(allocator.GetCurAddr());
        AscendC::Duplicate(x, 3.0F, 24);
        AscendC::Add(y, x, x, 24);
        EXPECT_EQ(y.address_.bufferAddr, 96U);
        EXPECT_EQ(Peek(y), Numbers(24, 6));
    });
}

TEST(ShippedNames, ATensorKeepsItsLayoutAndCanBePlacedByHand) {
    InUb([](UbArena& /*ub*/) {
        const auto layout = AscendC::MakeLayout(AscendC::MakeShape(2, 8), AscendC::MakeStride(8, 1));
        using Trait = AscendC::TensorTrait<float, TPosition::VECCALC, std::decay_t<decltype(layout)>>;
        const LocalTensor<Trait> rows(64, layout);
        EXPECT_EQ(rows.GetShape(), std::tuple(2, 8));
        AscendC::Duplicate(rows, 5.0F, 16);

        LocalTensor<float> row;
        row.InitBuffer(96, 8);
        row.address_.logicPos = static_cast<uint8_t>(TPosition::VECIN);
        EXPECT_EQ(Take(row), Numbers(8, 5));
    });
}

TEST(ShippedNames, ComparingTensorsGivesBits) {
    InUb([](UbArena& ub) {
        const auto ramp = ub.In<float>(Ramp(64));
        const auto ten = ub.In<float>(Numbers(64, 10));
        auto bits = ub.Out<uint8_t>(8);
        bits = ramp < ten;
        EXPECT_THAT(Take(bits), ElementsAre(255, 3, 0, 0, 0, 0, 0, 0));
        bits = ramp == ten;
        EXPECT_THAT(Take(bits), ElementsAre(0, 4, 0, 0, 0, 0, 0, 0));
    });
}

TEST(ShippedNames, BilinearInterpolationSumsWeightedBlocks) {
    for (const bool perBlock : {false, true}) {
        InUb([perBlock](UbArena& ub) {
            const Numbers table = Draw(512, 1);
            const Numbers weights = Draw(32, 2);
            const auto dst = ub.Out<half>(256);
            const auto offsets = ub.In<uint32_t>(Series(32, [](uint32_t i) { return 32 * (31 - i); }));
            AscendC::BilinearInterpolation(dst, ub.In<half>(table), offsets, ub.In<half>(weights), 128, 2, perBlock, 1,
                                           128, 2, ub.Out<uint8_t>(1024));
            const auto term = [&](uint32_t repeat, uint32_t lane) {
                const uint32_t block = 8 * repeat + lane / 16;
                return table[16 * (31 - block) + lane % 16] * weights[perBlock ? block : repeat];
            };
            EXPECT_EQ(Peek(dst), Tabulate(2, 128, [&](uint32_t v, uint32_t lane) {
                          return term(2 * v, lane) + term(2 * v + 1, lane);
                      }));
        });
    }
}

TEST(ShippedNames, APipeSpillsToGmAndPlacesBlocksWhereItIsTold) {
    const Gm<float> workspace(32, 0);
    InUb([&](UbArena& ub) {
        AscendC::TPipe pipe;
        pipe.InitSpmBuffer(workspace.Tensor(), 128);
        pipe.WriteSpmBuffer(ub.In<float>(Ramp(16)), 16, 32);
        const auto back = ub.Out<float>(8);
        pipe.ReadSpmBuffer(back, 8, 64);
        EXPECT_EQ(Peek(back), Ramp(8, 8));

        AscendC::TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, std::make_tuple(4096, 64), std::make_tuple(1024, 32));
        EXPECT_EQ(queue.AllocTensor<float>().address_.bufferAddr, 4096U);
        const auto second = queue.AllocTensor<float>();
        EXPECT_EQ(queue.GetBufferAddr(second.GetBufferHandle()).dataLen, 32U);
        EXPECT_EQ(second.GetPhyAddr(),
                  reinterpret_cast<uint64_t>(pipe.GetBaseAddr(static_cast<int8_t>(TPosition::VECIN))) + 1024);
    });
    EXPECT_EQ(workspace[9], 1);
}

TEST(ShippedNames, BytesBecomeAConstantStruct) {
    struct Sizes {
        uint16_t rows[2];
        float scale;
    };
    static constexpr uint8_t kBytes[] = {1, 0, 2, 1, 0, 0, 0xc0, 0x3f};
    constexpr auto kSizes = convert_from_bytes<Sizes>(kBytes);
    static_assert(kSizes.rows[0] == 1 && kSizes.rows[1] == 258);
    EXPECT_EQ(kSizes.scale, 1.5F);
}

TEST(ShippedNames, InternalStepsTakePointers) {
    const Gm<float> in(As<float>(Ramp(3, 1)));
    const Gm<float> out(2);
    InUb([&](UbArena& ub) {
        const auto x = ub.Out<float>(8);
        auto* pointer = reinterpret_cast<float*>(x.GetPhyAddr());
        AscendC::DataCopyPadGm2UBImpl(pointer, in.Data(), AscendC::DataCopyExtParams(1, 12, 0, 0, 0),
                                      {true, 1, 4, 7.0F});
        Fence();
        AscendC::AscendCUtils::SetMask<float>(1);
        AscendC::DuplicateIntrinsicsImpl(pointer, 5.0F, 1, 1, 8);
        EXPECT_THAT(Peek(x), ElementsAre(5, 1, 2, 3, 7, 7, 7, 7));
        AscendC::DataCopyPadUB2GMImpl(out.Data(), pointer, AscendC::DataCopyParams(1, 8, 0, 0));
    });
    EXPECT_THAT(out.Values(), ElementsAre(5, 1));
}

}  // namespace
}  // namespace cubekit::test
