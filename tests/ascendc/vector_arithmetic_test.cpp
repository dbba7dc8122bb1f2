#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// Runs the count form and the mask form on 40 lanes. `model` takes both sources and the old destination.
template <class T, class U, class Params, class Call, class Model>
void CheckLanewise(const char* name, const Call& call, const Model& model, bool isPositive = false) {
    SCOPED_TRACE(name);
    const Numbers a = isPositive ? Series(64, [](uint32_t i) { return 1 + i % 7; }) : Draw(64, 1);
    const Numbers b = Series(64, [](uint32_t i) { return 1 << i % 4; });
    const Numbers expected = Series(64, [&](uint32_t i) { return i < 40 ? model(a[i], b[i], kKept) : kKept; });
    InUb([&](UbArena& ub) {
        const auto dst = ub.Out<T>(64);
        const auto x = ub.In<U>(a);
        const auto y = ub.In<U>(b);
        call(dst, x, y, 40);
        EXPECT_THAT(Take(dst), ::testing::Pointwise(::testing::DoubleNear(1e-3), expected));
        call(dst, x, y, 40, uint8_t{1}, Params{});
        EXPECT_THAT(Take(dst), ::testing::Pointwise(::testing::DoubleNear(1e-3), expected));
    });
}

// A function template cannot be passed as an argument.
#define LANE_MODEL(model) \
    [](double a, [[maybe_unused]] double b, [[maybe_unused]] double old) -> double { return model; }
#define CHECK_UNARY(Name, T, model, isPositive) \
    CheckLanewise<T, T, UnaryRepeatParams>(     \
        #Name, [](auto d, auto x, auto, auto... rest) { Name(d, x, rest...); }, LANE_MODEL(model), isPositive)
#define CHECK_WITH_THREE(Name, T, U, model) \
    CheckLanewise<T, U, UnaryRepeatParams>( \
        #Name, [](auto d, auto x, auto, auto... rest) { Name(d, x, 3, rest...); }, LANE_MODEL(model))
#define CHECK_BINARY(Name, T, U, model)      \
    CheckLanewise<T, U, BinaryRepeatParams>( \
        #Name, [](auto... all) { Name(all...); }, LANE_MODEL(model))

TEST(VectorArithmetic, OneSource) {
    CHECK_UNARY(Exp, float, std::exp(a), false);
    CHECK_UNARY(Ln, float, std::log(a), true);
    CHECK_UNARY(Abs, half, std::abs(a), false);
    CHECK_UNARY(Reciprocal, half, 1 / a, true);
    CHECK_UNARY(Sqrt, float, std::sqrt(a), true);
    CHECK_UNARY(Rsqrt, float, 1 / std::sqrt(a), true);
    CHECK_UNARY(Relu, int32_t, std::max(a, 0.0), false);
    CHECK_UNARY(Not, int16_t, -a - 1, false);
}

TEST(VectorArithmetic, ASourceAndAScalar) {
    CHECK_WITH_THREE(Adds, half, half, a + 3);
    CHECK_WITH_THREE(Muls, int16_t, int16_t, a * 3);
    CHECK_WITH_THREE(Maxs, float, float, std::max(a, 3.0));
    CHECK_WITH_THREE(Mins, int32_t, int32_t, std::min(a, 3.0));
    CHECK_WITH_THREE(LeakyRelu, half, half, a < 0 ? a * 3 : a);
    CHECK_WITH_THREE(Axpy, float, half, old + a * 3);
    CHECK_WITH_THREE(ShiftLeft, int32_t, int32_t, a * 8);
    CHECK_WITH_THREE(ShiftRight, int16_t, int16_t, std::floor(a / 8));
}

TEST(VectorArithmetic, TwoSources) {
    CHECK_BINARY(Add, half, half, a + b);
    CHECK_BINARY(Sub, int16_t, int16_t, a - b);
    CHECK_BINARY(Mul, int32_t, int32_t, (a * b));
    CHECK_BINARY(Div, float, float, a / b);
    CHECK_BINARY(Max, half, half, std::max(a, b));
    CHECK_BINARY(Min, int32_t, int32_t, std::min(a, b));
    CHECK_BINARY(And, int16_t, int16_t, static_cast<int>(a) & static_cast<int>(b));
    CHECK_BINARY(Or, int16_t, int16_t, static_cast<int>(a) | static_cast<int>(b));
    CHECK_BINARY(AddRelu, int16_t, int16_t, std::max(a + b, 0.0));
    CHECK_BINARY(SubRelu, float, float, std::max(a - b, 0.0));
    CHECK_BINARY(FusedMulAdd, half, half, (a * old + b));
    CHECK_BINARY(MulAddRelu, float, float, std::max(a * old + b, 0.0));
    CHECK_BINARY(FusedMulAddRelu, half, half, std::max(a * old + b, 0.0));
    CHECK_BINARY(MulAddDst, float, half, old + a * b);
    CHECK_BINARY(AddReluCast, half, float, std::max(a + b, 0.0));
    CHECK_BINARY(SubReluCast, int8_t, int16_t, std::max(a - b, 0.0));
    CHECK_BINARY(MulCast, uint8_t, half, std::max(a * b, 0.0));
}
#undef LANE_MODEL
#undef CHECK_UNARY
#undef CHECK_WITH_THREE
#undef CHECK_BINARY

TEST(VectorArithmetic, OperatorsCoverTheDestinationButWideLogicCountsHalves) {
    InUb([](UbArena& ub) {
        auto f = ub.Out<float>(2);
        const auto x = ub.In<float>({6, 1});
        const auto y = ub.In<float>({2, 4});
        EXPECT_THAT(Take(f = x + y), ElementsAre(8, 5));
        EXPECT_THAT(Take(f = x - y), ElementsAre(4, -3));
        EXPECT_THAT(Take(f = x * y), ElementsAre(12, 4));
        EXPECT_THAT(Take(f = x / y), ElementsAre(3, 0.25));
        const auto checkLogic = [&](auto d) {
            using T = typename decltype(d)::PrimType;
            const auto a = ub.In<T>({0x30003, 6});
            const auto b = ub.In<T>({0x50005, 3});
            EXPECT_THAT(Take(d = a & b), ElementsAre(0x10001, 2));
            EXPECT_THAT(Take(d = a | b), ElementsAre(0x70007, 7));
            And(d, a, b, 2);
            EXPECT_THAT(Take(d), ElementsAre(0x10001, kKept));
            Or(d, a, b, 2);
            EXPECT_THAT(Take(d), ElementsAre(0x70007, kKept));
        };
        checkLogic(ub.Out<int32_t>(2));
        checkLogic(ub.Out<uint32_t>(2));
    });
}

TEST(VectorArithmetic, EdgesOfTheNumberRanges) {
    InUb([](UbArena& ub) {
        const auto d = ub.Out<int16_t>(2);
        const auto x = ub.In<int16_t>({32767, -0x5556});
        Adds(d, x, 1, 2);
        EXPECT_THAT(Take(d), ElementsAre(-32768, -0x5555));
        ShiftLeft(d, x, 1, 2);
        EXPECT_THAT(Take(d), ElementsAre(32766, 0xd554 - 0x10000));
        ShiftRight(d, x, 16, 2);
        EXPECT_THAT(Take(d), ElementsAre(0, -1));
        ShiftRight(d, ub.In<int16_t>({48, 47}), 5, 2, 1, {}, true);
        EXPECT_THAT(Take(d), ElementsAre(2, 1));
        const auto h = ub.Out<half>(2);
        const auto y = ub.In<half>({60000, NAN});
        Maxs(h, y, 1, 2);
        EXPECT_THAT(Take(h), ElementsAre(60000, ::testing::IsNan()));
        Add(h, y, y, 2);
        EXPECT_THAT(Take(h), ElementsAre(INFINITY, ::testing::IsNan()));
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        Add(h, y, y, 2);
        EXPECT_THAT(Take(h), ElementsAre(65504, 0));
    });
}

}  // namespace
}  // namespace cubekit::test
