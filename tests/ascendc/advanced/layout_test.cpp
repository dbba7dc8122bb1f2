#include "tests/support/advanced_test.hpp"

namespace cubekit::test::layouts {
namespace {

using namespace AscendC;

TEST(AdvancedLayout, PadAndUnPadGoBetweenDenseAndAlignedRows) {
    RunInUb([](UbArena& ub) {
        const auto padded = ub.Out<half>(3 * 16);
        PadTiling tiling;
        PadTilingFunc(ShapeOf(3, 13), ShapeOf(3, 13), 1024, 2, tiling);
        Pad(padded, ub.In<half>(Ramp(39)), {1, 2, -7}, tiling);
        const auto element = [](uint32_t r, uint32_t c) { return c == 0 || c > 13 ? -7.0 : r * 13 + c - 1; };
        EXPECT_EQ(Peek(padded), Tabulate(3, 16, element));
        const auto dst = ub.Out<half>(3 * 16);
        PadTilingFunc(ShapeOf(3, 16), ShapeOf(3, 10), 1024, 2, tiling);
        Pad(dst, padded, {0, 6, 5}, tiling);
        EXPECT_EQ(Take(dst), Tabulate(3, 16, [&](uint32_t r, uint32_t c) { return c < 10 ? element(r, c) : 5; }));
        UnPadTiling dense;
        UnPadTilingFunc(ShapeOf(3, 16), 0, 2, dense);
        UnPad(dst, padded, {0, 5}, dense);
        EXPECT_EQ(Take(dst), ThenKept(Tabulate(3, 11, element), 48));
    });
}

/// Matrices of `rows` by `columns`, one after another. The columns are padded to a multiple of 16.
Numbers Matrices(uint32_t count, uint32_t rows, uint32_t columns, bool isNz, double padding,
                 const std::function<double(uint32_t, uint32_t, uint32_t)>& element) {
    const uint32_t pitch = Up(columns, 16);
    return Tabulate(count, rows * pitch, [&](uint32_t matrix, uint32_t i) {
        const uint32_t r = isNz ? i / 16 % rows : i / pitch;
        const uint32_t c = isNz ? i / 16 / rows * 16 + i % 16 : i % pitch;
        return c < columns ? element(matrix, r, c) : padding;
    });
}

TEST(AdvancedLayout, TransposeSplitsMergesAndSwapsHeads) {
    constexpr uint32_t kBatches = 2;
    constexpr uint32_t kLength = 32;
    for (uint32_t kind = 1; kind <= 6; ++kind) {
        for (const uint32_t width : {32, 21}) {
            RunInUb([&](UbArena& ub) {
                const uint32_t heads = kind == 2 ? 16 : 3;
                const uint32_t length = kind == 2 ? 16 : kLength;
                const auto value = [&](uint32_t b, uint32_t n, uint32_t s, uint32_t d) {
                    return ((b * heads + n) * length + s) * width + d;
                };
                const auto byHead = [&](bool isNz, double padding) {
                    return Matrices(
                        kBatches * heads, length, width, isNz, padding,
                        [&](uint32_t i, uint32_t s, uint32_t d) { return value(i / heads, i % heads, s, d); });
                };
                const auto merged = [&](bool isNz, double padding) {
                    return Matrices(
                        kBatches, length, heads * width, isNz, padding,
                        [&](uint32_t b, uint32_t s, uint32_t h) { return value(b, h / width, s, h % width); });
                };
                const Numbers expected = kind <= 2   ? Matrices(kBatches * length, heads, width, kind == 2, kAny,
                                                                [&](uint32_t i, uint32_t n, uint32_t d) {
                                                                  return value(i / length, n, i % length, d);
                                                              })
                                         : kind <= 4 ? byHead(kind == 3, kAny)
                                                     : merged(kind == 6, kAny);
                const ge::Shape shape = ShapeOf(kBatches, heads, length, width);
                TmpSize size;
                ConfusionTransposeTiling tiling;
                GetTransposeMaxMinTmpSize(shape, 2, kind, size.most, size.least);
                GetTransposeTilingInfo(shape, size.least, 2, kind, tiling);
                const auto dst = ub.Out<int16_t>(static_cast<uint32_t>(expected.size()));
                Transpose(dst, ub.In<int16_t>(kind == 3 || kind == 4 ? merged(true, 0) : byHead(true, 0)),
                          size.Take(ub, false), static_cast<TransposeType>(kind), tiling);
                EXPECT_TRUE(IsClose(Peek(dst), expected, 0)) << "kind " << kind << ", width " << width;
            });
        }
    }
}

TEST(AdvancedLayout, APlainTransposeTakesAHandMadeTiling) {
    RunInUb([](UbArena& ub) {
        const auto dst = ub.Out<float>(16 * 48);
        ConfusionTranspose(dst, ub.In<float>(Ramp(16 * 48)), TransposeType::TRANSPOSE_ND2ND_ONLY, {8, 16, 48});
        EXPECT_EQ(Peek(dst), Tabulate(48, 16, [](uint32_t r, uint32_t c) { return c * 48 + r; }));
    });
}

template <DataFormat kPacked>
void CheckTransData() {
    const platform_ascendc::PlatformAscendC platform(nullptr);
    RunInUb([&](UbArena& ub) {
        static constexpr TransDataConfig kThere = {DataFormat::NCDHW, kPacked};
        static constexpr TransDataConfig kBack = {kPacked, DataFormat::NCDHW};
        constexpr bool kIsFractal = kPacked == DataFormat::FRACTAL_Z_3D;
        const auto plain = MakeLayout(MakeShape(3, 18, 2, 1, 5), MakeStride());
        const auto packed = MakeLayout(MakeShape(), MakeStride());
        const auto value = [](uint32_t n, uint32_t c, uint32_t d, uint32_t pixel) {
            return n < 3 && c < 18 ? 1 + ((n * 18 + c) * 2 + d) * 16 + pixel : 0;
        };
        const Numbers expected = Tabulate((kIsFractal ? 16 : 3) * 2 * 2 * 5, 16, [&](uint32_t i, uint32_t c0) {
            const uint32_t rest = kIsFractal ? i / 16 : i % 20;
            return value(kIsFractal ? i % 16 : i / 20, rest / 5 % 2 * 16 + c0, rest / 10, rest % 5);
        });
        const auto x = ub.In<half>(Ramp(3 * 18 * 2 * 16, 1));
        const auto y = ub.Out<half>(static_cast<uint32_t>(expected.size()));
        TmpSize size;
        ASSERT_TRUE(GetTransDataMaxMinTmpSize(platform, {}, ShapeOf(3, 18, 2, 1, 5), ge::DT_FLOAT16, kBack, size.most,
                                              size.least));
        const auto tmp = size.Take(ub, false);
        TransData<kThere>(y, x, ub.Out<uint8_t>(40000),
                          TransDataParams<decltype(plain), decltype(packed)>{plain, packed});
        EXPECT_EQ(Peek(y), expected);
        Take(x);
        TransData<kBack>(x, y, tmp, TransDataParams<decltype(packed), decltype(plain)>{packed, plain});
        EXPECT_TRUE(IsClose(Peek(x), Series(x.GetSize(), [](uint32_t i) { return i % 16 < 5 ? i + 1 : kAny; }), 0));
    });
}

TEST(AdvancedLayout, TransDataPacksChannelsAndUnpacksThem) {
    CheckTransData<DataFormat::NDC1HWC0>();
    CheckTransData<DataFormat::FRACTAL_Z_3D>();
}

}  // namespace
}  // namespace cubekit::test::layouts
