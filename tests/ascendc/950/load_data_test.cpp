// The 950's loads into L0. Each is judged by the product that Mmad then makes.
#include "tests/support/cube_950_test.hpp"

namespace cubekit::test::cube950 {
namespace {
namespace loads {

using AscendC::LoadData;
using AscendC::LoadData2DParams;
using AscendC::LoadData2DParamsV2;
using AscendC::LoadData3DParamsV2;
using detail::emu::kBitsOf;
using detail::emu::TypeOf;

template <class T>
using Sum = std::conditional_t<std::is_same_v<T, int8_t>, int32_t, float>;

/// A is m x k. B is kept as n x k, whose NZ is the Zn of L0B. Every type holds their values.
struct Operands {
    Operands(DataType type, uint32_t rows, uint32_t columns, uint32_t depth)
        : m(rows),
          n(columns),
          k(depth),
          left(Draw(m * k, m, 4)),
          right(Draw(k * n, n + 1, 4)),
          a(CodesOf(left, m, k, type)),
          b(CodesOf(right, k, n, type).Transposed()),
          inL0A(a.InNz()),
          inL0B(b.InNz()),
          ones(std::vector<uint8_t>(4096, 127)) {}

    /// One operand is loaded by `load`, and the other is put in place as it is.
    template <class T>
    void Expect(TPosition loaded, const Body& load, const ::testing::Matcher<Findings>& findings = IsEmpty()) const {
        const Body compute = [&] {
            if constexpr (kBitsOf<T> == 4) {
                for (const TPosition position : {TPosition::A2, TPosition::B2}) {
                    LoadData(At<T>(position), At<T>(TPosition::A1), ones.ToL1<fp8_e8m0_t>(), {}, {0, 0, 1, 128, 0, 0});
                }
            }
            loaded == TPosition::A2 ? inL0B.To<T>(TPosition::B2) : inL0A.To<T>(TPosition::A2);
            load();
            Fence();
            AscendC::Mmad(At<Sum<T>>(TPosition::CO1), At<T>(TPosition::A2), At<T>(TPosition::B2), Extents(m, n, k));
        };
        EXPECT_EQ(ResultOf<Sum<T>>(m, n, compute, findings), PlainProduct(left, right, m, n, k))
            << m << 'x' << n << 'x' << k;
    }

    const Codes& Of(TPosition position) const { return position == TPosition::A2 ? a : b; }

    uint32_t m, n, k;
    Numbers left, right;
    Codes a, b;
    Staged inL0A, inL0B, ones;
};

/// `matrix` in NZ, one fractal down and two blocks along in a larger matrix.
Staged Embedded(const Codes& matrix, uint32_t rowFractals, uint32_t blocks) {
    std::vector<uint8_t> bytes = matrix.InNz(rowFractals, blocks);
    bytes.insert(bytes.begin(), size_t{2 * rowFractals + 1} * 512, 0x44);
    return Staged(bytes);
}

template <class T>
void ExpectGridLoads() {
    constexpr uint32_t kSide = kBitsOf<T> == 32 ? 16 : 256 / kBitsOf<T>;  // Of a square.
    std::mt19937 random(kBitsOf<T>);
    for (int round = 0; round < 4; ++round) {
        const auto extent = [&] { return static_cast<uint32_t>(1 + random() % 3) * kSide - (round % 2 == 0 ? 0 : 3); };
        const Operands operands(TypeOf<T>(), extent(), extent(), Up(extent(), kBitsOf<T> == 4 ? 64 : 1));
        for (const TPosition position : {TPosition::A2, TPosition::B2}) {
            for (const bool transposes : {false, true}) {
                const Codes source = transposes ? operands.Of(position).Transposed() : operands.Of(position);
                const uint16_t rows = source.RowFractals(transposes ? kSide : 16);
                const uint16_t blocks = source.Blocks(transposes && kBitsOf<T> == 32 ? 2 : 1);
                const Staged staged = Embedded(source, rows + 2U, blocks);
                const LoadData2DParamsV2 params(1, 2, rows, blocks, rows + 2, operands.Of(position).RowFractals(),
                                                transposes, 0);
                operands.Expect<T>(position, [&] { LoadData(At<T>(position), staged.ToL1<T>(), params); });
            }
        }
    }
}

TEST(Load950, AGridOfHalves) { ExpectGridLoads<half>(); }
TEST(Load950, AGridOfFloats) { ExpectGridLoads<float>(); }
TEST(Load950, AGridOfBytes) { ExpectGridLoads<int8_t>(); }
TEST(Load950, AGridOfNibbles) { ExpectGridLoads<fp4x2_e2m1_t>(); }

TEST(Load950, ALoadMayOverwriteThePaddingOfTheOneBefore) {
    const Operands operands(DataType::I8, 48, 16, 64);  // Each square of A gives 4 fractals of rows, of which 3 count.
    const Staged staged(operands.a.Transposed().InNz());
    operands.Expect<int8_t>(TPosition::A2, [&] {
        const LocalTensor<int8_t> l1 = staged.ToL1<int8_t>();
        for (uint32_t i = 0; i < 2; ++i) {
            LoadData(At<int8_t>(TPosition::A2, i * 3 * 512), l1, LoadData2DParamsV2(2 * i, 0, 2, 2, 4, 3, true, 0));
        }
    });
}

TEST(Load950, AGridFromGmWalksDownwardsWithANegativeStride) {
    std::vector<uint8_t> fractals;
    for (uint8_t i = 0; i < 12; ++i) {
        fractals.insert(fractals.end(), 512, i);
    }
    const Staged staged(fractals);
    const auto l1 = L1After(5 * 512, [&] {
        LoadData(At<half>(TPosition::A1), staged.InGm<half>(), LoadData2DParamsV2(1, 2, 2, 2, -4, 3, false, 0));
    });
    EXPECT_THAT((std::vector{l1[0], l1[512], l1[1024], l1[1536], l1[2559]}), ElementsAre(9, 10, 0x11, 5, 6));
}

TEST(Load950, BuiltinsAndPackedParametersLoadAGridToo) {
    const Operands operands(DataType::F16, 32, 16, 48);
    const Staged staged = Embedded(operands.a.Transposed(), 4, 2);
    operands.Expect<half>(TPosition::A2, [&] {
        load_cbuf_to_ca(PointerTo(At<half>(TPosition::A2)), PointerTo(staged.ToL1<half>()), 1, 2, 3, 2, 4, 2, 1);
    });
    const AscendC::Load2DBitModeParam packed(LoadData2DParamsV2(1, 2, 3, 2, 4, 2, true, 0));
    EXPECT_EQ(packed.GetConfig0(), 0x020300020001U);
    EXPECT_EQ(packed.GetConfig1(), 0x00020004U);
    operands.Expect<half>(TPosition::A2, [&] {
        LoadData<TPosition::A2, TPosition::A1>(At<half>(TPosition::A2), staged.ToL1<half>(), packed);
    });
}

TEST(Load950, TheOlderParametersMoveFractalsAndWarnWhereTheSourcesDisagree) {
    const Operands operands(DataType::F16, 32, 16, 48);
    operands.Expect<half>(TPosition::A2, [&] {
        LoadData(At<half>(TPosition::A2), operands.inL0A.ToL1<half>(), LoadData2DParams(0, 6, 1, 0, 0, false, 0));
    });
    const Body byRows = [&] {
        const auto l1 = operands.inL0A.ToL1<half>();
        for (const uint32_t first : {0U, 256U}) {
            LoadData(At<half>(TPosition::A2)[first], l1[first], LoadData2DParams(0, 3, 2, 0, 1, false, 0));
        }
    };
    operands.Expect<half>(TPosition::A2, byRows, Reports(FindingKind::Parameter, "takes no notice of dstGap"));
}

template <class T>
void ExpectSquaresWithGaps() {
    const Operands operands(TypeOf<T>(), 16, 64, 64);
    const Staged staged(operands.b.Transposed().InNz());
    operands.Expect<T>(TPosition::B2, [&] {
        const LocalTensor<T> l1 = staged.ToL1<T>();
        constexpr uint16_t kSteps = sizeof(T) == 4 ? 4 : 2;
        for (uint16_t i = 0; i < kSteps; ++i) {  // Along K.
            using Params = AscendC::LoadData2dTransposeParamsV2;
            const Params params = sizeof(T) == 4 ? Params(i, 4, 8, 0, 3, 3) : Params(U16(2U * i), 2, 4, 1, 0, 0);
            AscendC::LoadDataWithTranspose(At<T>(TPosition::B2, i * (sizeof(T) == 4 ? 4096U : 2048U)), l1, params);
        }
    });
}

TEST(Load950, TransposesSquaresWhoseFractalsLieApart) {
    ExpectSquaresWithGaps<float>();
    ExpectSquaresWithGaps<int8_t>();
}

template <class T>
LoadData3DParamsV2<T> WholeImage(const Codes& source, bool transposes) {
    LoadData3DParamsV2<T> params;
    params.l1H = 1;
    params.l1W = params.mExtension = U16(source.rows);
    params.channelSize = params.kExtension = U16(source.columns);
    params.enTranspose = transposes;
    return params;
}

template <class T>
void ExpectImageLoads() {
    const Operands operands(TypeOf<T>(), 96, 32, 64);
    for (const int form : {0, 1, 2}) {
        const TPosition position = form == 2 ? TPosition::B2 : TPosition::A2;
        const Codes source = form == 0 ? operands.a : operands.Of(position).Transposed();
        const Staged staged(source.InNz());
        auto params = WholeImage<T>(source, form != 0);
        operands.Expect<T>(position, [&] { LoadData(At<T>(position), staged.ToL1<T>(), params); });
        // The same in two repeats along the image's rows.
        params.mExtension /= 2;
        operands.Expect<T>(position, [&] {
            AscendC::SetLoadDataRepeatWithStride(
                {U16(params.mExtension / 16U), 2, 0, operands.Of(position).RowFractals()});
            AscendC::LoadDataWithStride(At<T>(position), staged.ToL1<T>(), params);
        });
    }
}

TEST(Load950, AnImageArrivesInNz) {
    ExpectImageLoads<half>();
    ExpectImageLoads<float>();
    ExpectImageLoads<int8_t>();
}

TEST(Load950, AnImagesStrideLeavesRoomForOtherLoads) {
    const Operands operands(DataType::F16, 48, 16, 32);
    auto params = WholeImage<half>(operands.a, false);
    params.mExtension = 16;
    const auto byRows = [&](bool setsStride) {
        const auto l1 = operands.inL0A.ToL1<half>();
        AscendC::SetFmatrix(params, AscendC::FmatrixMode::FMATRIX_LEFT);
        AscendC::SetLoadDataRepeatWithStride({0, 1, 0, U16(setsStride ? 3 : 0)});
        AscendC::Load3DBitModeParam packed(params);
        for (uint16_t row = 0; row < 48; row += 16) {
            packed.SetMStartPt(row);
            LoadData<TPosition::A2, TPosition::A1>(At<half>(TPosition::A2, row * 32U), l1, packed);
            Fence();
        }
    };
    operands.Expect<half>(TPosition::A2, [&] { byRows(true); });
    EXPECT_THAT(OnCube([&] { byRows(false); }), Reports(FindingKind::Parameter, "SetLoadDataRepeatWithStride"));
}

TEST(Load950, WhatTheChipLacksIsRefusedWithItsReplacement) {
    const Gm<half> gm(256);
    const auto l1 = [] { return At<half>(TPosition::A1); };
    const auto a = [] { return At<half>(TPosition::A2); };
    const auto nibbles = [](TPosition position) { return At<int4b_t>(position); };
    const LoadData2DParams one(0, 1, 1, 0, 0, false, 0);
    const LoadData2DParamsV2 grid(0, 0, 1, 1, 1, 1, false, 0);
    const std::pair<Body, const char*> cases[] = {
        {[&] { LoadData(a(), gm.Tensor(), one); }, "no path from GM to L0A: copy the operand into L1"},
        {[&] { LoadData(At<half>(TPosition::B2), gm.Tensor(), grid); }, "no path from GM to L0B: copy the operand"},
        {[&] { AscendC::DataCopy(gm.Tensor(), l1(), 256); }, "no path from L1 to GM: copy into UB with DataCopyL1ToUB"},
        {[&] {
             AscendC::Fill(a(), {1, 1, 0, half(0)});
         },
         "fill L1, and load from there"},
        {[&] { AscendC::LoadDataWithTranspose(a(), l1(), AscendC::LoadData2dTransposeParams(0, 1, 1, 0, 0)); },
         "into L0A use LoadData with LoadData2DParamsV2"},
        {[&] { AscendC::SetLoadDataBoundary(1024); }, "split the load in two"},
        {[&] { LoadData(nibbles(TPosition::A2), nibbles(TPosition::A1), one); }, "widened to int8"},
        {[&] { LoadData(nibbles(TPosition::A2), nibbles(TPosition::A1), grid); }, "widened to int8"},
        {[&] {
             AscendC::Mmad(At<int32_t>(TPosition::CO1), nibbles(TPosition::A2), nibbles(TPosition::B2),
                           Extents(16, 16, 64));
         },
         "widen int4 to int8"},
        {[&] {
             AscendC::LoadDataWithSparse(At<int8_t>(TPosition::B2), At<int8_t>(TPosition::A1),
                                         At<uint8_t>(TPosition::A1), one);
         },
         "expand the weights"},
        {[&] {
             AscendC::MmadWithSparse(At<int32_t>(TPosition::CO1), At<int8_t>(TPosition::A2), At<int8_t>(TPosition::B2),
                                     Extents(16, 16, 64));
         },
         "expand the weights"},
        {[&] {
             AscendC::DataCopy(At<float>(TPosition::VECCALC), At<float>(TPosition::CO1), {1, 1, 0, 0},
                               AscendC::DataCopyEnhancedParams());
         },
         "use Fixpipe, with isToUB"},
    };
    for (const auto& [body, advice] : cases) {
        EXPECT_THAT(OnCube(body), Reports(FindingKind::Unsupported, advice));
    }
    EXPECT_THAT(OnCube([] { AscendC::SetLoadDataBoundary(0); }), IsEmpty());
}

TEST(Load950, ATransposeNeedsWholeSquares) {
    const LoadData2DParamsV2 odd(0, 0, 3, 3, 3, 3, true, 0);
    EXPECT_THAT(OnCube([&] { LoadData(At<int8_t>(TPosition::A2), At<int8_t>(TPosition::A1), odd); }),
                Reports(FindingKind::Parameter, "mStep, for a transpose, is 3"));
    EXPECT_THAT(OnCube([&] { LoadData(At<float>(TPosition::A2), At<float>(TPosition::A1), odd); }),
                Reports(FindingKind::Parameter, "kStep, for a transpose, is 3"));
}

}  // namespace loads
}  // namespace
}  // namespace cubekit::test::cube950
