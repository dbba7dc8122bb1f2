// Every form of Gemm has the same powers, and equal requests get equal plans.
#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

/// The plan and the workspace that a call would use.
template <class Call>
std::string Outcome(const Call& call) {
    KernelChoice choice;
    GemmOptions options;
    options.choice = &choice;
    Workspace query = Workspace::Query();
    const Status status = call(query, options);
    return fmt::format("{}: {}, {} bytes", status, choice.plan, query.NeededBytes());
}

TEST(FrontDoor, SpellingDoesNotPickThePlan) {
    const Device device;
    for (const GemmCoord shape : {GemmCoord{512, 512, 512}, {16, 256, 8192}, {1024, 4095, 1024}}) {
        const auto a = device.Allocate<half>({shape.m, shape.k});
        const auto b = device.Allocate<half>({shape.k, shape.n});
        const auto c = device.Allocate<half>({shape.m, shape.n});
        const auto bias = device.Allocate<float>({1, shape.n});
        const auto with = [&](const auto&... output) {
            return Outcome([&](Workspace& query, const GemmOptions& options) {
                return Gemm(device.GetStream(), a, b, output..., query, options);
            });
        };
        EXPECT_THAT(with(c, bias), ::testing::StartsWith("ok"));
        EXPECT_EQ(with(Store(c, Acc{} + PerColumn(bias))), with(c, bias));
        EXPECT_EQ(with(Store(c, PerColumn(bias) + Acc{})), with(c, bias));
        EXPECT_EQ(with(Store(c, Relu(PerColumn(bias) + Acc{}))), with(c, bias));
        EXPECT_EQ(with(Store(c, Acc{})), with(c));
    }
}

TEST(FrontDoor, ARememberedChoiceIsTheOneThatWouldBeMade) {
    for (const char* soc : {"910B1", "910B4", "910B1"}) {
        const testing::Emulation emulation(OnChip(soc));
        const Device device;
        const auto a = device.Allocate<half>({48, 2048});
        const auto b = device.Allocate<half>({2048, 2048});
        const auto c = device.Allocate<float>({48, 2048});
        for (const MatrixView<half>& view : {MatrixView<half>(b), Transposed(b), MatrixView<half>(b)}) {
            KernelChoice choice;
            GemmOptions options;
            options.choice = &choice;
            Workspace query = Workspace::Query();
            ASSERT_TRUE(Gemm(device.GetStream(), a, view, c, query, options));
            EXPECT_EQ(choice.stored.b.transposed, view.transposed);
            EXPECT_EQ(ToString(choice.plan), ToString(ChooseKernel(CFG_DYNAMIC, choice.stored, device.GetChip()).plan));
        }
    }
}

TEST(FrontDoor, APlainProductTakesGroupsConversionsAndAWorkspace) {
    GraphCase<> test({40, 48, 32});
    const auto sizes = test.device.Upload<int64_t>(std::vector<int64_t>{15, 25}, {1, 2});
    const auto product = [&](uint32_t row, uint32_t column) { return test.Product(row, column); };
    const auto grouped = test.Output<float>();
    ASSERT_TRUE(test.IsClean(Gemm(test.device, test.a.View(), test.b.View(), grouped.View(), GroupedAlongM(sizes))));
    EXPECT_TRUE(Holds(grouped, product));

    const auto converted = test.Output<float>();
    const Stream stream = test.device.GetStream();
    EXPECT_EQ(Gemm(stream, test.a.View(), test.b.View(), converted.View(), Nd2Nz::Both).rule, Rule::Workspace);
    Workspace workspace = Workspace::Owning();
    ASSERT_TRUE(Gemm(stream, test.a.View(), test.b.View(), converted.View(), workspace, Nd2Nz::Both));
    ASSERT_TRUE(test.IsClean(Synchronize(stream)));
    EXPECT_TRUE(Holds(converted, product));
}

TEST(FrontDoor, ABiasThatTheCubeCannotWidenGoesToTheVectorCores) {
    GraphCase<bfloat16_t> test({20, 40, 24});
    const auto bias = test.Input<bfloat16_t>({1, 40});
    const auto out = test.Output<float>();
    ASSERT_TRUE(test.IsClean(Gemm(test.device, test.a.View(), test.b.View(), out.View(), bias.View())));
    EXPECT_TRUE(
        Holds(out, [&](uint32_t row, uint32_t column) { return test.Product(row, column) + bias.Value(0, column); }));
}

TEST(FrontDoor, AGraphThatOnlyStoresMayStoreNz) {
    GraphCase<> test({20, 48, 24});
    const StoredMatrix<float> out({20, 48}, false, 0, 16);
    ASSERT_TRUE(test.Runs(Store(out.View(), Acc{})));
    EXPECT_TRUE(Holds(out, [&](uint32_t row, uint32_t column) { return test.Product(row, column); }));
}

TEST(FrontDoor, WidenedWeightsInNzAreRefusedAsSuch) {
    const Device device;
    const auto w = device.Allocate<int8_t>({256, 64});
    const MatrixView<int8_t> nz{w.data, w.shape, 0, false, Format::Nz};
    GemmOptions widening;
    widening.weightMethod = WeightMethod::WidenFirst;
    EXPECT_EQ(
        fmt::format("{}",
                    Gemm(device, device.Allocate<half>({16, 256}), nz, device.Allocate<half>({16, 64}), widening)),
        "weights of i8 that are widened to f16 as a whole must be ND; store them in rows, or stream them [NzWeights]");
}

TEST(FrontDoor, ABiasInNzIsRefused) {
    const Device device;
    const auto a = device.Allocate<half>({32, 32});
    const auto c = device.Allocate<float>({32, 32});
    const auto strips = device.Allocate<float>({16, 32});
    const MatrixView<float> bias{strips.data, {1, 32}, 0, false, Format::Nz};
    EXPECT_EQ(Gemm(device, a, a, c, bias).rule, Rule::InputFormat);
}

struct SmallL1 {
    static constexpr Architecture kValue{2201, true, {64 << 10, 64 << 10, 64 << 10, 128 << 10, 192 << 10, 1024, 2048}};
};

struct Unknown {
    static constexpr Architecture kValue{9999, true, AtlasA2::kValue.capacity, AtlasA2::kValue.abilities};
};

TEST(FrontDoor, KeepsTheArchitectureTag) {
    GraphCase<> test({256, 256, 512});
    const auto out = test.Output<float>();
    KernelChoice choice;
    test.options.choice = &choice;
    ASSERT_TRUE(
        test.IsClean(Gemm<CFG_DYNAMIC, SmallL1>(test.device, test.a.View(), test.b.View(), out.View(), test.options)));
    EXPECT_LE(BufferUse(choice.plan, SmallL1::kValue).l1, 64U << 10);
    EXPECT_EQ((Gemm<CFG_DYNAMIC, Unknown>(test.device, test.a.View(), test.b.View(), out.View()).rule),
              Rule::WrongArchitecture);
}

TEST(FrontDoor, KernelsNeitherInheritNorLeaveModesAndEndWithABarrier) {
    testing::Settings settings = WithoutAutoSync();
    settings.startsWithHf32 = true;
    const testing::Emulation emulation(settings);
    const Device device;
    constexpr float kFine = 1 + 0x1p-16F;  // HF32 rounds it to 1.
    const auto a = device.Upload<float>(std::vector<float>{kFine}, {1, 1});
    const auto b = device.Upload<float>(std::vector<float>{1}, {1, 1});
    const auto c = device.Allocate<float>({1, 1});
    const auto check = [&](const Status& status) {
        ASSERT_TRUE(status) << ToString(status);
        EXPECT_THAT(device.Download(c), ElementsAre(kFine));
        ASSERT_FALSE(emulation.CoreEnds().empty());
        for (const testing::CoreEnd& end : emulation.CoreEnds()) {
            EXPECT_TRUE(end.endsWithBarrier && !end.usesHf32 && !end.usesAtomics && !end.isMmadRowMajor) << end.core;
        }
    };
    check(Gemm<CFG_NORM>(device, a, b, c));
    check(Gemm(device, a, b, c, Nd2Nz::A));
    check(Gemm(device, a, b, Store(c, Acc{} * 1)));
}

class Overlap : public ::testing::Test {
protected:
    /// Columns `first` to `first + 32` of a 32 x 96 matrix.
    MatrixView<half> Columns(uint32_t first) const { return {wide.data + first, {32, 32}, 96}; }

    testing::Emulation emulation{WithoutAutoSync()};
    Device device;
    Matrix<half> a = device.Upload<half>(std::vector<float>(1024, 1), {32, 32});
    Matrix<half> wide = device.Upload<half>(std::vector<float>(3072, 1), {32, 96});
    Matrix<float> sums = device.Upload<float>(std::vector<float>(32, 1), {1, 32});
};

TEST_F(Overlap, ViewsThatInterleaveAndAnUpdateInPlaceAreRight) {
    ASSERT_TRUE(Gemm(device, Columns(0), a, Store(Columns(32), Acc{} + Load(Columns(32)) + Load(Columns(64)))));
    const std::vector<float> result = device.DownloadAs<float>(wide);
    EXPECT_THAT((std::vector{result[31], result[32], result[63], result[64]}), ElementsAre(1, 34, 34, 1));
    EXPECT_THAT(emulation.Findings(), IsEmpty());
}

TEST_F(Overlap, WhatWouldDependOnTheOrderOfTilesIsRefused) {
    constexpr Var<0> kX;
    EXPECT_EQ(Gemm(device, Columns(0), a, Columns(16)).rule, Rule::Overlap);
    EXPECT_EQ(Gemm(device, a, a, Store(Columns(0), Acc{} + Load(Columns(16)))).rule, Rule::Overlap);
    EXPECT_EQ(Gemm(device, a, a,
                   Let(kX, Acc{}, ReduceEachRow(Reduction::Max, sums, kX), Store(Columns(0), kX / PerRow(sums))))
                  .rule,
              Rule::ReadAfterWrite);
    EXPECT_EQ(Gemm(device, Strided<half>(a, 2, 0), a, Strided(Columns(0), 2, 16)).rule, Rule::SelfOverlap);
    Workspace onInput(wide.data, 1 << 30);
    EXPECT_EQ(Gemm(device, Columns(0), a, device.Allocate<half>({32, 32}), onInput, Nd2Nz::A).rule, Rule::Overlap);
    EXPECT_THAT(device.DownloadAs<float>(wide), Each(1));
}

TEST_F(Overlap, TheListOfGroupsIsAnInput) {
    const MatrixView<int64_t> sizes{reinterpret_cast<int64_t*>(wide.data), {1, 2}};
    EXPECT_EQ(Gemm(device, a, a, Columns(0), GroupedAlongM(sizes)).rule, Rule::Overlap);
}

TEST(Regions, OverlapExactlyWhereTheirBytesDo) {
    std::mt19937 random(3);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    const auto draw = [&](uint32_t most) { return static_cast<uint32_t>(1 + random() % most); };
    for (int round = 0; round < 3000; ++round) {
        std::vector<uint8_t> users(2000);
        const auto region = [&](uint8_t user) {
            const uint32_t start = draw(100);
            const uint32_t matrices = draw(3);
            const uint32_t stride = draw(90);
            detail::StridedMatrix matrix{draw(6), draw(6)};
            matrix.pitch = matrix.columns + draw(20) - 1;
            for (uint32_t i = 0; i < matrices * matrix.rows * matrix.columns; ++i) {
                users[start + i % matrices * stride + i / matrices / matrix.columns * matrix.pitch +
                      i / matrices % matrix.columns] |= user;
            }
            return detail::Region(start, DataType::U8, matrix, matrices, stride);
        };
        const detail::Region x = region(1);
        const detail::Region y = region(2);
        ASSERT_EQ(detail::Overlaps(x, y), std::count(users.begin(), users.end(), 3) != 0) << round;
    }
}

}  // namespace
}  // namespace cubekit::test
