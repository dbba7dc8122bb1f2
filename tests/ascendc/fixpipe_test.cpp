#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/support/cube_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// Runs `drain(gm, c)` on the product, and returns GM, which held 99s.
template <class Out, class T, class Drain>
Numbers GmAfter(const Factors<T>& f, uint32_t size, const Drain& drain) {
    const Gm<Out> out(size, Out(99));
    EXPECT_THAT(RunOnCube([&] { drain(out.Tensor(), f.Multiply()); }), IsEmpty());
    return out.template Values<double>();
}

/// Strips of `width` columns, `pitch` elements apart. A last, narrower strip is dense.
Numbers Strips(const Numbers& x, uint32_t m, uint32_t n, uint32_t width, uint32_t pitch) {
    Numbers strips(Up(n, width) / width * pitch, 99);
    for (uint32_t i = 0; i < m * n; ++i) {
        const uint32_t c = i % n;
        strips[c / width * pitch + i / n * std::min(width, n - c / width * width) + c % width] = x[i];
    }
    return strips;
}

struct QuantWord {
    float scale;
    uint32_t shift;  // 0: none.
    int32_t offset;
    bool isSigned;

    uint64_t Bits() const {
        return SameBits<uint32_t>(scale) | (shift != 0 ? uint64_t{16 + shift - 1} << 32 : 0) |
               static_cast<uint64_t>(offset & 511) << 37 | uint64_t{isSigned} << 46;
    }

    template <class Out, class T>
    double Apply(double x, bool relu) const {
        x = relu ? std::max(x, 0.0) : x;
        if (std::is_integral_v<T> && shift != 0) {
            x = std::clamp(std::floor(x / (1 << shift)), -32768.0, 32767.0);
        }
        const float y = static_cast<float>(x) * SameBits<float>(SameBits<uint32_t>(scale) & 0xffffe000);
        if (std::is_same_v<Out, half>) {
            return half(y);
        }
        const double rounded = std::nearbyint(std::clamp<double>(y, -256, 255));
        return std::clamp<double>(rounded + offset, isSigned ? -128 : 0, isSigned ? 127 : 255);
    }
};

TEST(FixpipeLayout, NdWritesOnlyItsRowsAndColumns) {
    const Factors<half> f(21, 48, 16);
    for (const bool relu : {false, true}) {
        EXPECT_EQ(GmAfter<float>(f, 22 * 53,
                                 [&](auto gm, auto c) {
                                     Fixpipe(gm[1], c, {48, 21, 32, 53, relu});
                                 }),
                  Tabulate(22, 53, [&](uint32_t r, uint32_t c) {
                      return r < 21 && c - 1 < 48 ? std::max(f.product[r * 48 + c - 1], relu ? 0 : -HUGE_VAL) : 99;
                  }));
    }
}

TEST(FixpipeLayout, SeveralMatricesStepInFractalsInBothForms) {
    const Factors<int8_t> f(10, 96, 32);
    const Numbers expected = Tabulate(
        22, 32, [&](uint32_t r, uint32_t c) { return r % 11 < 10 ? f.product[r % 11 * 96 + r / 11 * 48 + c] : 99; });
    const auto byFixpipe = [](auto gm, auto c) { Fixpipe(gm, c, {32, 10, 16, 32, false, NoQuant, 0, 2, 3, 352, 0}); };
    const auto byDataCopy = [](auto gm, auto c) {
        SetFixpipeNz2ndFlag(2, 3, 352);
        DataCopy(gm, c, DataCopyCO12DstParams(32, 10, 32, 16, NoQuant, 0, false, true));
    };
    EXPECT_EQ(GmAfter<int32_t>(f, 704, byFixpipe), expected);
    EXPECT_EQ(GmAfter<int32_t>(f, 704, byDataCopy), expected);
}

/// The same NZ transfer in both forms, and for narrow types also into L1, where the layout is never ND.
template <class Out>
void CheckNz(QuantMode_t mode, uint16_t n, uint32_t width) {
    const Factors<half> f(21, n, 1);
    const uint64_t word = QuantWord{1, 0, 0, true}.Bits();
    const bool splits = width == 8;
    const Numbers expected = Strips(f.product, 21, n, width, 45 * kC0<Out>);
    const auto size = static_cast<uint32_t>(expected.size());
    const FixpipeParamsV220 params(n, 21, 32, 45, false, mode, static_cast<int64_t>(word), 1, 0, 0, 0, splits);
    EXPECT_EQ(GmAfter<Out>(f, size, [&](auto gm, auto c) { Fixpipe<Out, float, CFG_NZ>(gm, c, params); }), expected);
    const auto byDataCopy = [&](auto gm, auto c) {
        SetFixpipePreQuantFlag(word);
        DataCopy(gm, c, DataCopyCO12DstParams(n, 21, 45, 32, mode, 0, splits, false));
    };
    EXPECT_EQ(GmAfter<Out>(f, size, byDataCopy), expected);
    const auto throughL1 = [&](auto gm, auto c) {
        const LocalTensor<Out> l1(TPosition::A1, 0, size);
        DataCopy(l1, gm, size);
        Fence();
        Fixpipe(l1, c, params);
        Fence();
        DataCopy(gm, l1, size);
    };
    if (mode != NoQuant) {
        EXPECT_EQ(GmAfter<Out>(f, size, throughL1), expected);
    }
}

TEST(FixpipeLayout, NzKeepsStripsOfSixteen) {
    CheckNz<float>(NoQuant, 48, 16);
    CheckNz<half>(F322F16, 48, 16);
    CheckNz<bfloat16_t>(F322BF16, 48, 16);
}

TEST(FixpipeLayout, ChannelSplitHalvesFloatStrips) { CheckNz<float>(NoQuant, 40, 8); }

TEST(FixpipeLayout, ChannelMergeJoinsByteStripsAndLeavesAnOddOne) {
    for (const int n : {16, 64, 80}) {
        CheckNz<int8_t>(QF322B8_PRE, static_cast<uint16_t>(n), 32);
    }
}

/// Every word in the scalar mode, then all of them side by side in both forms of the per-column mode.
template <class Out, class T>
void CheckQuantisation(QuantMode_t scalar, QuantMode_t perColumn) {
    constexpr bool kSigned = !std::is_same_v<Out, uint8_t>;
    const QuantWord words[] = {{0x1p-9F, 0, 0, kSigned},   {0.0123F, 0, 37, kSigned}, {-0.01F, 0, -256, kSigned},
                               {0.005F, 1, 255, kSigned},  {0.5F, 8, -3, kSigned},    {3, 16, 1, kSigned},
                               {0x1p-8F, 0, -200, kSigned}};
    const Factors<T> f(16, 32, 32, Draw(512, 1, 128), Draw(1024, 2, 128));
    const Source<uint64_t> table(Tabulate(1, 32, [&](uint32_t, uint32_t c) { return words[c % 7].Bits(); }));
    for (const bool relu : {false, true}) {
        const auto expected = [&](const QuantWord* only) {
            return Tabulate(16, 32, [&](uint32_t r, uint32_t c) {
                return (only != nullptr ? *only : words[c % 7]).Apply<Out, T>(f.product[r * 32 + c], relu);
            });
        };
        FixpipeParamsV220 params(32, 16, 16, 32, relu);
        params.quantPre = scalar;
        for (const QuantWord& word : words) {
            params.deqScalar = word.Bits();
            EXPECT_EQ(GmAfter<Out>(f, 512, [&](auto gm, auto c) { Fixpipe(gm, c, params); }), expected(&word))
                << "scale " << word.scale << ", ReLU " << relu;
        }
        params.quantPre = perColumn;
        EXPECT_EQ(GmAfter<Out>(f, 512, [&](auto gm, auto c) { Fixpipe(gm, c, table.ToL1(), params); }),
                  expected(nullptr));
        const auto byDataCopy = [&](auto gm, auto c) {
            const LocalTensor<uint64_t> scales(TPosition::C2PIPE2GM, 128, 32);
            DataCopy(scales, table.ToL1(), DataCopyParams(1, 2, 0, 0));
            Fence();
            SetFixPipeConfig(scales);
            SetFixpipeNz2ndFlag(1, 1, 1);
            DataCopy(gm, c, DataCopyCO12DstParams(32, 16, 32, 16, perColumn, relu, false, true));
        };
        EXPECT_EQ(GmAfter<Out>(f, 512, byDataCopy), expected(nullptr));
    }
}

TEST(FixpipeQuantisation, Int32ToHalf) { CheckQuantisation<half, int8_t>(DEQF16, VDEQF16); }

TEST(FixpipeQuantisation, Int32ToBytes) {
    CheckQuantisation<int8_t, int8_t>(REQ8, VREQ8);
    CheckQuantisation<uint8_t, int8_t>(REQ8, VREQ8);
}

TEST(FixpipeQuantisation, FloatToBytes) {
    CheckQuantisation<int8_t, half>(QF322B8_PRE, VQF322B8_PRE);
    CheckQuantisation<uint8_t, half>(QF322B8_PRE, VQF322B8_PRE);
}

/// Sends up to 16 floats through a conversion. Only the conversion sees the saturation mode.
template <class Out>
Numbers Converted(Numbers x, QuantMode_t mode, bool saturates = false, QuantWord word = {}) {
    const size_t size = x.size();
    x.resize(16);
    Numbers result = GmAfter<Out>(Factors<float>(2, 16, 1, {1, 1}, x), 16, [&](auto gm, auto c) {
        SetSaturationFlag<SaturationMode::FLOAT>(saturates);
        Fixpipe(gm, c, {16, 1, 16, 16, false, mode, static_cast<int64_t>(word.Bits()), 1, 0, 0, 0});
    });
    result.resize(size);
    return result;
}

TEST(FixpipeQuantisation, TiesGoToEvenBeforeTheOffset) {
    EXPECT_THAT(Converted<half>({2049, 2051, -2049.5}, F322F16), ElementsAre(2048, 2052, -2050));
    EXPECT_THAT(Converted<bfloat16_t>({257, 259, -257.5}, F322BF16), ElementsAre(256, 260, -258));
    EXPECT_THAT(Converted<int8_t>({0.5, 1.5, 2.5, -1.5}, QF322B8_PRE, false, {1, 0, 1, true}),
                ElementsAre(1, 3, 3, -1));
}

TEST(FixpipeQuantisation, TheSaturationModeDecidesWhatOverflows) {
    const Numbers x = {1e5, -1e5, std::numeric_limits<double>::quiet_NaN()};
    EXPECT_THAT(Converted<half>(x, F322F16, true), ElementsAre(65504, -65504, 0));
    EXPECT_THAT(Converted<half>(x, F322F16, false), ElementsAre(HUGE_VAL, -HUGE_VAL, ::testing::IsNan()));
    EXPECT_THAT(Converted<bfloat16_t>({0x1.fffp127}, F322BF16, true), ElementsAre(0x1.fep127));
}

}  // namespace
}  // namespace cubekit::test
