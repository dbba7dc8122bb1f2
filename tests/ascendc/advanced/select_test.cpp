// Selection and quantisation.
#include "tests/support/advanced_test.hpp"

namespace cubekit::test::selection {
namespace {

using namespace AscendC;

template <class T, class U>
void CheckSelect(Draws& draws) {
    RunInUb([&](UbArena& ub) {
        const uint32_t m = draws.Between(1, 9);
        const uint32_t n = kC0<T> * draws.Between(1, 40);
        const uint32_t pitch = draws.Flip() ? n : Up(n + 1, 32);
        const Numbers x = draws.Uniform<T>(m * n, -9, 9);
        const Numbers mask = draws.Uniform<int8_t>(m * pitch, -2, 2);
        const auto expected = [&](bool keepsAtZero) {
            return Tabulate(m, n, [&](uint32_t r, uint32_t c) {
                return (mask[r * pitch + c] == 0) == keepsAtZero ? x[r * n + c] : -INFINITY;
            });
        };
        const auto src = ub.In<T>(x);
        const auto bytes = ub.In<U>(mask);
        const auto dst = ub.Out<T>(m * n);
        const uint32_t most =
            GetSelectMaxTmpSize(ShapeOf(m, n), ShapeOf(1), sizeof(T), ShapeOf(m, pitch), sizeof(U), true);
        Select(dst, src, -INFINITY, bytes, ub.Out<uint8_t>(most), {m, n, pitch});
        EXPECT_EQ(Peek(dst), expected(true));
        SelectWithBytesMask(src, -INFINITY, src, bytes, ub.Out<uint8_t>(1024), {m, n, pitch});
        EXPECT_EQ(Peek(src), expected(false));
    });
}

TEST(AdvancedSelect, AMaskOfElementsChoosesBetweenATensorAndAScalar) {
    Draws draws(14);
    for (int i = 0; i < 5; ++i) {
        CheckSelect<float, bool>(draws);
        CheckSelect<half, int8_t>(draws);
        CheckSelect<float, int16_t>(draws);
        CheckSelect<half, int32_t>(draws);
    }
}

TEST(AdvancedSelect, DropOutTellsItsModeFromTheShape) {
    Draws draws(15);
    for (const auto& [columns, maskBytes] : {std::pair(48U, 48U), {48U, 64U}, {48U, 6U}, {80U, 32U}}) {
        RunInUb([&, n = columns, pitch = maskBytes](UbArena& ub) {
            const bool hasBits = pitch < n;
            const Numbers x = draws.Uniform(5 * n, -9, 9);
            const Numbers mask = draws.Uniform<uint8_t>(5 * pitch, 0, hasBits ? 255 : 1.99);
            const auto dst = ub.Out<float>(5 * n);
            DropOut(dst, ub.In<float>(x), ub.In<uint8_t>(mask),
                    ub.Out<uint8_t>(GetDropOutMinTmpSize(ShapeOf(5, n), 4, false)), 0.25F, {5, n, pitch});
            EXPECT_EQ(Peek(dst), Tabulate(5, n, [&](uint32_t r, uint32_t c) {
                          const auto byte = static_cast<uint32_t>(mask[r * pitch + (hasBits ? c / 8 : c)]);
                          return (byte >> (hasBits ? c % 8 : 0) & 1) != 0 ? 4 * x[r * n + c] : 0;
                      }));
        });
    }
}

template <class T>
void CheckQuant() {
    RunInUb([](UbArena& ub) {
        Draws draws(16);
        const Numbers x = draws.Uniform<int16_t>(640, -100, 100);
        const Numbers scales = Series(64, [](uint32_t c) { return c % 5 * 0.5; });
        const Numbers offsets = Series(64, [](uint32_t c) { return c % 3; });
        const auto expected = [&](const std::function<double(double, uint32_t)>& f) {
            return Series(640, [&](uint32_t i) { return std::clamp(std::nearbyint(f(x[i], i % 64)), -128.0, 127.0); });
        };
        const auto src = ub.In<T>(x);
        const auto dst = ub.Out<int8_t>(640);
        const auto tmp = ub.Out<uint8_t>(512);
        AscendQuant(dst, src, tmp, 1.5F, 2.0F);
        EXPECT_EQ(Take(dst), expected([](double v, uint32_t) { return v * 1.5 + 2; }));
        AscendQuant(dst, src, ub.In<T>(scales), 1.0F, 64, 640);
        EXPECT_EQ(Take(dst), expected([&](double v, uint32_t c) { return v * scales[c] + 1; }));
        AscendQuant(dst, src, tmp, ub.In<T>(scales), ub.In<T>(offsets));
        EXPECT_EQ(Take(dst), expected([&](double v, uint32_t c) { return v * scales[c] + offsets[c]; }));
    });
}

TEST(AdvancedQuant, QuantRoundsToEvenAndSaturates) {
    CheckQuant<float>();
    CheckQuant<half>();
}

template <class Input, class T, bool kIsTransposed>
void CheckAntiQuant() {
    RunInUb([](UbArena& ub) {
        constexpr uint32_t kDepth = kIsTransposed ? 128 : 6;
        constexpr uint32_t kChannels = kIsTransposed ? 3 : 64;
        constexpr uint32_t kSize = kDepth * kChannels;
        Draws draws(17);
        const Numbers x = draws.Uniform<int8_t>(kSize, -8, 8);
        const Numbers offsets = draws.Uniform<int8_t>(2 * kChannels, -8, 8);
        const Numbers scales = draws.Uniform<int8_t>(2 * kChannels, -8, 8);
        const auto factorOf = [](uint32_t i) {
            return kIsTransposed ? i / (kDepth / 2) : i / (kSize / 2) * kChannels + i % kChannels;
        };
        const uint32_t height = kIsTransposed ? kChannels : 2;
        const uint32_t width = kIsTransposed ? 2 : kChannels;
        const auto nibble = [&](uint32_t i) { return static_cast<int>(x[i]) & 15; };
        const Numbers pairs = Series(kSize / 2, [&](uint32_t i) { return nibble(2 * i) + 16 * nibble(2 * i + 1); });
        const auto src = std::is_same_v<Input, int8_t> ? ub.In<int8_t>(x).ReinterpretCast<Input>()
                                                       : ub.In<uint8_t>(pairs).ReinterpretCast<Input>();
        const auto dst = ub.Out<T>(kSize);
        const auto tmp = ub.Out<uint8_t>(GetAscendAntiQuantMinTmpSize(
            kIsTransposed ? ShapeOf(kChannels, kDepth) : ShapeOf(kDepth, kChannels), ShapeOf(height, width),
            kIsTransposed, ge::DT_INT8, std::is_same_v<T, half> ? ge::DT_FLOAT16 : ge::DT_BF16));
        AscendAntiQuant<Input, T, kIsTransposed>(dst, src, ub.In<T>(offsets), ub.In<T>(scales), tmp, kDepth,
                                                 {height, width, height, width});
        EXPECT_EQ(Take(dst),
                  Series(kSize, [&](uint32_t i) { return (x[i] + offsets[factorOf(i)]) * scales[factorOf(i)]; }));
        AscendAntiQuant<Input, T, kIsTransposed>(dst, src, ub.In<T>(scales), tmp, kDepth, {0, 0, height, width});
        EXPECT_EQ(Take(dst), Series(kSize, [&](uint32_t i) { return x[i] * scales[factorOf(i)]; }));
        AscendAntiQuant<Input, T, kIsTransposed>(dst, src, 3.0F, 0.5F, kDepth);
        EXPECT_EQ(Take(dst), Series(kSize, [&](uint32_t i) { return (x[i] + 3) / 2; }));
    });
}

TEST(AdvancedQuant, AntiQuantScalesByGroupOrByTensor) {
    CheckAntiQuant<int8_t, half, false>();
    CheckAntiQuant<int4b_t, half, true>();
    CheckAntiQuant<int4b_t, bfloat16_t, false>();
    CheckAntiQuant<int8_t, bfloat16_t, true>();
}

TEST(AdvancedQuant, TheOlderDequantRepeatsItsScales) {
    RunInUb([](UbArena& ub) {
        const auto dst = ub.Out<float>(48);
        const auto src = ub.In<int32_t>(Ramp(48));
        const auto scales = ub.In<float>(Ramp(16));
        const auto product = [](uint32_t i) { return i * (i % 16); };
        AscendDequant(dst, src, scales);
        EXPECT_EQ(Take(dst), Series(48, product));
        AscendDequant(dst, src, scales, 40);
        EXPECT_EQ(Take(dst), ThenKept(Series(40, product), 48));
    });
}

}  // namespace
}  // namespace cubekit::test::selection
