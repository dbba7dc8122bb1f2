#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

template <class T, class U>
void CheckVectorCast(RoundMode mode, const Numbers& from, const Numbers& to) {
    SCOPED_TRACE(static_cast<int>(mode));
    InUb([&](UbArena& ub) {
        const auto count = static_cast<uint32_t>(from.size());
        const auto dst = ub.Out<T>(count);
        const auto src = ub.In<U>(from);
        Cast(dst, src, mode, count);
        EXPECT_EQ(Take(dst), to);
        Cast(dst, src, mode, count, 1, {});
        EXPECT_EQ(Take(dst), to);
    });
}

TEST(VectorCast, RoundingModes) {
    const Numbers x = {0.5, 1.5, 2.5, -0.5, -2.5, 1.25, -1.75, 2};
    const std::pair<RoundMode, Numbers> rows[] = {
        {RoundMode::CAST_RINT, {0, 2, 2, 0, -2, 1, -2, 2}},   {RoundMode::CAST_NONE, {0, 2, 2, 0, -2, 1, -2, 2}},
        {RoundMode::CAST_FLOOR, {0, 1, 2, -1, -3, 1, -2, 2}}, {RoundMode::CAST_CEIL, {1, 2, 3, 0, -2, 2, -1, 2}},
        {RoundMode::CAST_ROUND, {1, 2, 3, -1, -3, 1, -2, 2}}, {RoundMode::CAST_TRUNC, {0, 1, 2, 0, -2, 1, -1, 2}},
        {RoundMode::CAST_ODD, {1, 1, 3, -1, -3, 1, -1, 2}}};
    for (const auto& [mode, whole] : rows) {
        // Moves the cases to where the last place of the floating type is worth `unit`.
        const auto moved = [&](const Numbers& v, double base, double unit) {
            return Series(8, [&](uint32_t i) { return (v[i] + std::copysign(base, x[i])) * unit; });
        };
        CheckVectorCast<half, float>(mode, moved(x, 1024, 1), moved(whole, 1024, 1));
        CheckVectorCast<half, float>(mode, moved(x, 0, 0x1p-24), moved(whole, 0, 0x1p-24));
        if (mode != RoundMode::CAST_ODD) {
            CheckVectorCast<int8_t, half>(mode, x, whole);
            CheckVectorCast<half, int16_t>(mode, moved(x, 1024, 4), moved(whole, 1024, 4));
            CheckVectorCast<float, int32_t>(mode, moved(x, 0x1p23, 4), moved(whole, 0x1p23, 4));
        }
        if (mode != RoundMode::CAST_ODD && mode != RoundMode::CAST_NONE) {
            CheckVectorCast<int32_t, bfloat16_t>(mode, x, whole);
            CheckVectorCast<int64_t, float>(mode, x, whole);
            CheckVectorCast<float, float>(mode, x, whole);
            CheckVectorCast<bfloat16_t, float>(mode, moved(x, 128, 1), moved(whole, 128, 1));
            CheckVectorCast<float, int64_t>(mode, moved(x, 0x1p23, 0x1p20), moved(whole, 0x1p23, 0x1p20));
        }
    }
}

TEST(VectorCast, IntegersClampAndFloatsOverflow) {
    constexpr RoundMode kNone = RoundMode::CAST_NONE;
    CheckVectorCast<uint8_t, half>(kNone, {-3, 300, NAN, INFINITY}, {0, 255, 0, 255});
    CheckVectorCast<int16_t, int32_t>(kNone, {40000, -40000}, {32767, -32768});
    CheckVectorCast<int32_t, int64_t>(kNone, {1e12, -5}, {INT32_MAX, -5});
    CheckVectorCast<half, float>(kNone, {65519, 65520}, {65504, INFINITY});
    CheckVectorCast<half, uint8_t>(kNone, {0, 255}, {0, 255});
    EXPECT_THAT(FindingsOfCall<float>([](auto x) { Cast(x, x, kNone, 8); }),
                Reports(FindingKind::Unsupported, "CAST_NONE"));
}

TEST(VectorCast, NarrowOperandsArePackedAcrossRepeats) {
    InUb([](UbArena& ub) {
        const Numbers x = Draw(300, 1, 10);
        const auto bytes = ub.Out<uint8_t>(150);
        const auto back = ub.Out<half>(300);
        const auto clamped = [&](uint32_t i) { return std::clamp(static_cast<int>(x[i]), -8, 7); };
        Cast(bytes.ReinterpretCast<int4b_t>(), ub.In<half>(x), RoundMode::CAST_NONE, 300);
        EXPECT_EQ(Peek(bytes),
                  Series(150, [&](uint32_t i) { return (clamped(2 * i) & 15) + 16 * (clamped(2 * i + 1) & 15); }));
        Cast(back, bytes.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 128, 2, {1, 1, 8, 2});
        EXPECT_EQ(Peek(back), ThenKept(Series(256, clamped), 300));
    });
}

TEST(VectorCast, Int32BecomesHalfThroughTheScale) {
    InUb([](UbArena& ub) {
        const auto d = ub.Out<half>(2);
        const auto x = ub.In<int32_t>({80000, -8});
        SetDeqScale(half(0.25));
        Cast(d, x, RoundMode::CAST_NONE, 2);
        EXPECT_THAT(Take(d), ElementsAre(20000, -2));
        CastDequant(d, x, 2);
        EXPECT_THAT(Take(d), ElementsAre(20000, -2));
        AddDeqRelu(d, x, x, 2);
        EXPECT_THAT(Take(d), ElementsAre(40000, 0));
        AddDeqRelu(d, x, x, 1, 1, {});
        EXPECT_THAT(Take(d), ElementsAre(40000, kKept));
        AddDeqRelu<false>(d, x, x, MASK_PLACEHOLDER, 1, {});
        EXPECT_THAT(Take(d), ElementsAre(40000, kKept));
    });
}

TEST(VectorCast, DequantFillsHalfOfEachBlock) {
    InUb([](UbArena& ub) {
        const auto d = ub.Out<int8_t>(64);
        const auto x = ub.In<int16_t>(Ramp(32));
        const Numbers lower = Series(
            64, [](uint32_t i) { return i % 32 < 16 ? std::min(5.0 * (i - (i & ~31U) * 0.5) - 7, 127.0) : kKept; });
        SetDeqScale(5.0F, -7, true);
        CastDequant<int8_t, int16_t, false, false>(d, x, 32);
        EXPECT_EQ(Take(d), lower);
        CastDeq<int8_t, int16_t, true, false, false>(d, x, 32, 1, {});
        EXPECT_EQ(Take(d), lower);
        float scales[16];
        int16_t offsets[16];
        bool signs[16];
        for (int16_t i = 0; i < 16; ++i) {
            scales[i] = 2;
            offsets[i] = i;
            signs[i] = true;
        }
        SetDeqScale(ub.Out<uint64_t>(16), VdeqInfo(scales, offsets, signs));
        Fence();
        const Numbers upper = Series(64, [](uint32_t i) { return i % 32 < 16 ? kKept : (i & ~31U) + i % 16 * 3; });
        CastDeq(d, x, 32);
        EXPECT_EQ(Take(d), upper);
        CastDequant(d, x, 32, 1, {});
        EXPECT_EQ(Take(d), upper);
    });
}

}  // namespace
}  // namespace cubekit::test
