#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// As InUb, with a TPipe whose free UB lies past the arena, and with automatic sync off.
template <class Body>
void InUnsyncedUb(const Body& body, bool isCoupled = false) {
    const auto kernel = [&] {
        TPipe pipe;
        TBuf<TPosition::VECCALC> reserved;
        pipe.InitBuffer(reserved, 64 * 1024);
        UbArena arena;
        body(arena);
    };
    EXPECT_THAT(isCoupled ? RunKernel(KernelType::AiCore, 1, kernel, WithoutAutoSync(OnChip("Ascend310P3")))
                          : RunOnVector(kernel, WithoutAutoSync()),
                IsEmpty());
}

template <class T, bool kIsPrecise, bool kIsFast>
void CheckGeluForms(double tolerance, bool isCoupled = false) {
    Numbers x = Series(500, [](uint32_t i) { return i / 16.0 - 16; });
    x[0] = -60000;
    x[1] = 60000;
    const auto tanhForm = Series(500, [&](uint32_t i) {
        return x[i] / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x[i] + 0.044715 * std::pow(x[i], 3))));
    });
    const auto sigmoidForm = Series(500, [&](uint32_t i) { return x[i] / (1 + std::exp(-1.702 * x[i])); });
    const auto near = [&](const Numbers& values) {
        return ::testing::Pointwise(::testing::DoubleNear(tolerance), ThenKept(values, 512));
    };
    const auto body = [&](UbArena& ub) {
        const auto d = ub.Out<T>(512);
        const auto src = ub.In<T>(x);
        const auto tmp = ub.Out<uint8_t>(1024);
        Gelu<T, kIsPrecise, kIsFast>(d, src, tmp, 500);
        EXPECT_THAT(Take(d), near(tanhForm));
        FasterGelu<T, kIsPrecise, kIsFast>(d, src, 500);
        EXPECT_THAT(Take(d), near(sigmoidForm));
        StoreInUb(d, x);
        Gelu<T, kIsPrecise, kIsFast>(d, d, 500);
        EXPECT_THAT(Take(d), near(tanhForm));
        StoreInUb(d, x);
        FasterGelu<T, kIsPrecise, kIsFast>(d, d, tmp, 500);
        EXPECT_THAT(Take(d), near(sigmoidForm));
        EXPECT_THAT(Peek(tmp[768]), Each(kKept));
    };
    InUnsyncedUb(body, isCoupled);
}

TEST(HighLevel, GeluFollowsItsFormulas) {
    CheckGeluForms<float, false, false>(1e-5);
    CheckGeluForms<float, false, true>(0.04);
    CheckGeluForms<half, false, false>(8e-3);
    CheckGeluForms<half, true, false>(2e-3);
    CheckGeluForms<half, false, false>(8e-3, true);
}

template <class T, class S>
void CheckDequantRows(uint32_t count, bool isCoupled = false) {
    const auto body = [&](UbArena& ub) {
        const uint32_t pitch = Up(24, kC0<T>);
        const auto d = ub.Out<T>(3 * pitch);
        const auto x = ub.In<int32_t>(Ramp(3 * 24, -36));
        const auto tmp = ub.Out<uint8_t>(2 * 24 * 4);
        const auto factor = [](uint32_t c) { return static_cast<float>(c % 7) / 2 - 1; };
        const auto scales = ub.In<S>(Series(
            count, [&](uint32_t c) { return sizeof(S) == 8 ? SameBits<uint32_t>(factor(c)) + 0x1p46 : factor(c); }));
        const auto expected = [&](const auto& scale) {
            return Tabulate(3, pitch,
                            [&](uint32_t r, uint32_t c) { return c < count ? (r * 24.0 + c - 36) * scale(c) : kKept; });
        };
        AscendDequant(d, x, scales, tmp, {3, 24, count});
        EXPECT_EQ(Take(d), expected(factor));
        AscendDequant(d, x, scales, {3, 24, count});
        EXPECT_EQ(Take(d), expected(factor));
        if constexpr (sizeof(S) != 8) {
            AscendDequant(d, x, static_cast<S>(1.5F), tmp, {3, 24, count});
            EXPECT_EQ(Take(d), expected([](uint32_t) { return 1.5; }));
            AscendDequant(d, x, static_cast<S>(-2.0F), {3, 24, count});
            EXPECT_EQ(Take(d), expected([](uint32_t) { return -2; }));
        }
    };
    InUnsyncedUb(body, isCoupled);
}

TEST(HighLevel, DequantScalesTheFirstColumnsOfEachRow) {
    for (const uint32_t count : {13, 24}) {
        CheckDequantRows<float, float>(count);
        CheckDequantRows<float, bfloat16_t>(count);
        CheckDequantRows<bfloat16_t, float>(count);
        CheckDequantRows<bfloat16_t, bfloat16_t>(count);
        CheckDequantRows<half, uint64_t>(count);
        CheckDequantRows<half, uint64_t>(count, true);
    }
}

TEST(HighLevel, DequantFoldsASingleRowOnlyInItsDefaultMode) {
    InUnsyncedUb([](UbArena& ub) {
        const auto d = ub.Out<float>(16);
        const auto x = ub.In<int32_t>(Numbers(16, 1));
        const auto scales = ub.In<float>(Ramp(8));
        AscendDequant(d, x, scales, {1, 16, 8});
        EXPECT_EQ(Take(d), Series(16, [](uint32_t i) { return i % 8; }));
        AscendDequant<float, float, DeQuantMode::DEQUANT_WITH_MULTI_ROW>(d, x, scales, {1, 16, 8});
        EXPECT_EQ(Take(d), ThenKept(Ramp(8), 16));
    });
}

template <class T>
void CheckBroadcastShapes() {
    InUnsyncedUb([](UbArena& ub) {
        const auto d = ub.Out<T>(400);
        const auto x = ub.In<T>(Ramp(64, 1));
        LocalTensor<uint8_t> tmp;
        for (const uint32_t n : {1, 13, 32, 64}) {
            const uint32_t shape[] = {5, n};
            const uint32_t column[] = {5, 1};
            const uint32_t row[] = {1, n};
            BroadCast<T, 2, 1>(d, x, shape, column, tmp);
            EXPECT_EQ(Take(d), ThenKept(Tabulate(5, n, [](uint32_t r, uint32_t) { return r + 1; }), 400));
            BroadCast<T, 1, 0>(d, x, &n, row);
            EXPECT_EQ(Take(d), ThenKept(Numbers(n, 1), 400));
            if (n != 13) {
                Broadcast<T, 2, 0>(d, x, shape, row);
                EXPECT_EQ(Take(d), ThenKept(Tabulate(5, n, [](uint32_t, uint32_t c) { return c + 1; }), 400));
            }
        }
    });
}

TEST(HighLevel, BroadcastRepeatsAColumnARowOrAnElement) {
    CheckBroadcastShapes<float>();
    CheckBroadcastShapes<half>();
    CheckBroadcastShapes<int8_t>();
}

TEST(HighLevel, CallsChainWithVectorBarriersAlone) {
    InUnsyncedUb([](UbArena& ub) {
        auto d = ub.Out<float>(32);
        const auto perRow = ub.Out<float>(32);
        const auto x = ub.In<int32_t>(Ramp(32));
        const auto column = ub.In<float>({10, 20});
        const uint32_t shapes[][2] = {{2, 16}, {2, 1}};
        Broadcast<float, 2, 1>(perRow, column, shapes[0], shapes[1]);
        AscendDequant(d, x, 2.0F, {2, 16, 16});
        PipeBarrier<PIPE_V>();
        d = d + perRow;
        EXPECT_EQ(Take(d), Series(32, [](uint32_t i) { return 2 * i + (i < 16 ? 10 : 20); }));
    });
}

TEST(HighLevel, RefusalsNameTheCall) {
    const auto refuses = [](const char* text, const auto& call, FindingKind kind = FindingKind::Parameter) {
        EXPECT_THAT(FindingsOfCall<float>(call), Reports(kind, text));
    };
    using Floats = const LocalTensor<float>&;
    const auto tmp = [](uint32_t address, uint32_t size) {
        return LocalTensor<uint8_t>(TPosition::VECCALC, address, size);
    };
    refuses(
        "Gelu: the temporary space has 16", [&](Floats x) { Gelu(x, x, tmp(0, 16), 64); }, FindingKind::Capacity);
    refuses("must not overlap dst", [&](Floats x) { Gelu(x, x, tmp(0, 768), 64); });
    refuses("FasterGelu: dst at", [&](Floats x) { FasterGelu(x[8], x, tmp(0, 64), 64); });
    refuses("AscendDequant: n is 12", [&](Floats x) {
        AscendDequant(x, x[128].ReinterpretCast<int32_t>(), 1.0F, tmp(0, 64), {1, 12, 4});
    });
    const uint32_t shapes[][2] = {{4, 5}, {1, 5}};
    refuses("Broadcast: the row", [&](Floats x) { Broadcast<float, 2, 0>(x, x[128], shapes[0], shapes[1]); });
    refuses("Broadcast: axis 0", [&](Floats x) { Broadcast<float, 2, 1>(x, x[128], shapes[0], shapes[1]); });
}

TEST(HighLevel, FillWritesGmExceptFromAnAic) {
    constexpr uint32_t kSize = 70001;  // More than UB holds, and no whole number of blocks.
    const Gm<float> out(kSize + 1, 1.0F);
    float value = 2;
    const auto fill = [&] {
        TPipe pipe;
        auto tensor = out.Tensor();
        InitGlobalMemory(tensor, kSize, value);
    };
    const auto holds = [&](float expected) {
        return std::count(out.Data(), out.Data() + kSize, expected) == kSize && out[kSize] == 1;
    };
    EXPECT_THAT(RunOnCube(fill), IsEmpty());
    EXPECT_TRUE(holds(1));
    EXPECT_THAT(RunOnVector(fill, WithoutAutoSync()), IsEmpty());
    EXPECT_TRUE(holds(2));
    value = 3;
    EXPECT_THAT(RunOnCoupled(fill), IsEmpty());
    EXPECT_TRUE(holds(3));
}

}  // namespace
}  // namespace cubekit::test
