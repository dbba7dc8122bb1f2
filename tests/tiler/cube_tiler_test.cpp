// MakeCubeTiling, and the vendor's tiling classes over it.
#include "cubekit/tiler/cube_tiler.hpp"

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

#include "tiling/tiling_api.h"

namespace cubekit {
namespace {

namespace mt = matmul_tiling;

std::string TextOf(const Status& status) { return detail::StatusText(status).Get(); }

CubeTilingRequest HalfRequest(GemmCoord shape, uint32_t cores) {
    CubeTilingRequest request{{shape, {DataType::F16}, {DataType::F16}, {DataType::F32}}};
    request.cores = cores;
    return request;
}

class CubeRequestSource {
public:
    /// With `isHostile`, any number may be at the edge of its type.
    CubeRequestSource(uint32_t seed, bool isHostile) : random_(seed), isHostile_(isHostile) {}

    CubeTilingRequest Next() {
        CubeTilingRequest r;
        const bool isCoupled = OneIn(5);
        const DataType type = isCoupled
                                  ? DataType::F16
                                  : Pick({DataType::F16, DataType::BF16, DataType::F32, DataType::I8, DataType::I4});
        const uint32_t unit = isCoupled || OneIn(2) ? 16 : type == DataType::I4 ? 2 : 1;
        const auto format = [&] { return OneIn(4) ? Format::Nz : Format::Nd; };
        r.architecture = isCoupled ? Atlas310P::kValue : AtlasA2::kValue;
        r.problem = {{Size(unit, 3000), Size(unit, 3000), Size(unit, 3000)},
                     {type, type != DataType::I4 && OneIn(2), 0, format()},
                     {type, OneIn(2), 0, format()},
                     {AccumulatorOf(type), false, 0, format()},
                     OneIn(3) ? AccumulatorOf(type) : DataType::None};
        r.switches.kind = OneIn(2) ? MatmulTemplate::Mdl : MatmulTemplate::Norm;
        r.switches.outerProduct = OneIn(10);
        r.cores = Size(1, 48);
        r.splitsK = OneIn(5);
        r.keepsNineBlocks = OneIn(12);
        r.outputsToUb = OneIn(5);
        r.iterateOrder = Pick({IterateOrder::ORDER_M, IterateOrder::ORDER_N, IterateOrder::UNDEF});
        r.base = Sometimes(16, 256);
        r.single = Sometimes(unit, 600);
        r.multiple = Sometimes(OneIn(2) ? 16 : 1, 100);
        r.least = Sometimes(1, 300);
        r.most = Sometimes(1, 2000);
        r.residentA = r.residentB = OneIn(12) ? Size(1, 4) : 0;
        for (uint64_t* room :
             {&r.architecture.capacity.l1, &r.architecture.capacity.l0c, &r.architecture.capacity.ub}) {
            *room = OneIn(10) ? random_() % *room : *room;
        }
        return r;
    }

    bool OneIn(uint32_t count) { return random_() % count == 0; }

    template <class T>
    T Pick(std::initializer_list<T> values) {
        return values.begin()[random_() % values.size()];
    }

    uint32_t Size(uint32_t unit, uint32_t most) {
        return isHostile_ && OneIn(4)
                   ? Pick({0U, 1U, 4080U, 65535U, 1U << 30, kMaxExtent - 15, kMaxExtent, 1U << 31, ~15U, ~1U, ~0U})
                   : unit * static_cast<uint32_t>(1 + random_() % (most / unit));
    }

private:
    GemmCoord Sometimes(uint32_t unit, uint32_t most) {
        const auto size = [&] { return OneIn(3) ? 0 : Size(unit, most); };
        return OneIn(4) ? GemmCoord{size(), size(), size()} : GemmCoord{};
    }

    std::mt19937 random_;
    bool isHostile_;
};

void ExpectSoundTiling(const CubeTilingRequest& r, const TCubeTiling& record) {
    Plan block{r.problem, detail::TilingIn(record), r.switches};
    const GemmCoord single = block.problem.shape = block.tiling.single;
    const GemmCoord shape = r.problem.shape;
    block.tiling.swizzle.offset = 1;
    EXPECT_EQ(TextOf(detail::ValidatePlan(CFG_DYNAMIC, block, r.architecture)), "ok");
    EXPECT_TRUE(!r.keepsNineBlocks || (record.stepM <= 3 && record.stepKa <= 3));
    EXPECT_LE(static_cast<uint64_t>(record.shareL1Size), r.architecture.capacity.l1);
    const bool isGiven = r.single.m != 0 || r.single.n != 0 || r.single.k != 0;
    uint64_t blocks = 1;
    for (const auto axis : {&GemmCoord::m, &GemmCoord::n, &GemmCoord::k}) {
        EXPECT_EQ(block.tiling.base.*axis, detail::FirstSet(r.base.*axis, block.tiling.base.*axis));
        if (isGiven) {
            EXPECT_EQ(single.*axis, detail::FirstSet(r.single.*axis, shape.*axis));
        } else if (shape.*axis != 0) {
            blocks *= detail::CeilDiv(shape.*axis, single.*axis);
            EXPECT_EQ(single.*axis % detail::FirstSet(r.multiple.*axis, 1), 0U);
            EXPECT_LE(single.*axis, detail::FirstSet(r.most.*axis, kMaxExtent));
            EXPECT_GE(single.*axis, std::min(r.least.*axis, shape.*axis));
        }
    }
    EXPECT_EQ(block.tiling.cores, isGiven ? r.cores : blocks);
    EXPECT_LE(block.tiling.cores, r.cores);
    EXPECT_TRUE(isGiven || r.splitsK || single.k >= shape.k);
}

TEST(CubeTiler, GivesASoundTilingOrNamesARule) {
    for (const bool isHostile : {false, true}) {
        CubeRequestSource source(5, isHostile);
        int tiled = 0;
        for (int i = 0; i < 3000 && !HasFailure(); ++i) {
            SCOPED_TRACE(i);
            const CubeTilingRequest request = source.Next();
            const CubeTiled result = MakeCubeTiling(request);
            if (result.status) {
                ExpectSoundTiling(request, result.tiling);
                ++tiled;
            } else {
                EXPECT_THAT(TextOf(result.status), ::testing::EndsWith("]"));
                EXPECT_EQ(result.tiling.usedCoreNum, 0);
            }
        }
        EXPECT_GT(tiled, isHostile ? 300 : 1000);
    }
}

TEST(CubeTiler, NeverRefusesALegalProblemWithNoConstraints) {
    CubeRequestSource source(6, false);
    for (int i = 0; i < 1000; ++i) {
        const CubeTilingRequest drawn = source.Next();
        const CubeTilingRequest request{drawn.problem,
                                        {drawn.switches.kind},
                                        drawn.architecture.isSeparated ? AtlasA2::kValue : Atlas310P::kValue,
                                        drawn.cores};
        ASSERT_EQ(TextOf(MakeCubeTiling(request).status), "ok") << i;
    }
}

TEST(CubeTiler, RefusesByRule) {
    using Request = CubeTilingRequest;
    const std::pair<Rule, void (*)(Request&)> cases[] = {
        {Rule::ZeroSize, [](Request& r) { r.cores = 0; }},
        {Rule::ZeroSize, [](Request& r) { r.problem.shape.n = 0; }},
        {Rule::Argument, [](Request& r) { r.cores = kMaxExtent; }},
        {Rule::BaseExtent,
         [](Request& r) {
             r.base = {1U << 31, 1U << 31, 0};
         }},
        {Rule::Extent, [](Request& r) { r.single.k = ~0U; }},
        {Rule::SplitBias, [](Request& r) { r.splitsK = true, r.problem.bias = DataType::F32; }},
        {Rule::OutputFormat, [](Request& r) { r.splitsK = r.outputsToUb = true; }},
        {Rule::SingleRange,
         [](Request& r) {
             r.most = {128, 128, 0};
         }},
        {Rule::NBuffer33, [](Request& r) { r.keepsNineBlocks = true; }},
        {Rule::NBuffer33,
         [](Request& r) {
             r.keepsNineBlocks = true, r.single = {512, 128, 128};
         }},
        {Rule::BatchCapacity, [](Request& r) { r.residentA = 2; }},
        {Rule::BatchCapacity,
         [](Request& r) {
             r.residentA = 4, r.single = {kMaxExtent, 16, kMaxExtent};
         }},
        {Rule::WholeBlocks, [](Request& r) { r.architecture = Atlas310P::kValue, r.single.n = 100; }},
        {Rule::L0CCapacity,
         [](Request& r) {
             r.base = {256, 256, 0};
         }},
        {Rule::OuterK, [](Request& r) { r.switches.outerProduct = true; }},
    };
    for (const auto& [rule, change] : cases) {
        Request request = HalfRequest({1024, 1024, 1024}, 4);
        change(request);
        const Status status = MakeCubeTiling(request).status;
        EXPECT_EQ(status.rule, rule) << TextOf(status);
    }
}

template <class Tiler>
Tiler HalfTiler(int32_t m, int32_t n, int32_t k) {
    Tiler tiler;
    tiler.SetAType(mt::TPosition::GM, CubeFormat::ND, mt::DataType::DT_FLOAT16);
    tiler.SetBType(mt::TPosition::GM, CubeFormat::ND, mt::DataType::DT_FLOAT16);
    tiler.SetShape(m, n, k);
    return tiler;
}

std::vector<int32_t> CutOf(mt::MatmulApiTilingBase& tiler) {
    TCubeTiling t;
    EXPECT_EQ(tiler.GetTiling(t), 0);
    return {t.usedCoreNum, t.singleCoreM, t.singleCoreN, t.singleCoreK, t.baseM, t.baseN, t.baseK};
}

TEST(MatmulTiling, MakesTheCutsThatTheVendorsSamplesRelyOn) {
    const struct {
        int32_t m, n, k, dim;
        std::vector<int32_t> cut;
    } samples[] = {
        {512, 512, 128, 2, {2, 256, 512, 128, 128, 128, 128}},    {512, 128, 128, 1, {1, 512, 128, 128, 128, 128, 128}},
        {640, 1024, 512, 48, {40, 128, 128, 512, 128, 128, 128}}, {64, 7680, 64, 24, {20, 64, 384, 64, 64, 128, 64}},
        {64, 256, 384, 2, {2, 64, 128, 384, 64, 128, 128}},       {16, 16, 1024, 8, {8, 16, 16, 128, 16, 16, 128}},
    };
    for (const auto& sample : samples) {
        auto tiler = HalfTiler<mt::MultiCoreMatmulTiling>(sample.m, sample.n, sample.k);
        tiler.SetDim(sample.dim);
        tiler.EnableMultiCoreSplitK(sample.m == 16);
        EXPECT_EQ(CutOf(tiler), sample.cut);
    }
}

TEST(MatmulTiling, KeepsWhatTheCallerFixes) {
    auto tiler = HalfTiler<mt::MultiCoreMatmulTiling>(-1, 500, -1);
    tiler.SetOrgShape(300, 600, 70, 80);
    tiler.SetDim(7);
    tiler.SetSingleShape(100, 250);
    tiler.SetFixSplit(32, 64, 16);
    tiler.SetTraverse(mt::MatrixTraverse::FIRSTN);
    tiler.EnableBias(true);
    EXPECT_THAT(CutOf(tiler), ::testing::ElementsAre(7, 100, 250, 70, 32, 64, 16));
    optiling::TCubeTiling t;
    ASSERT_EQ(tiler.GetTiling(t), 0);
    int32_t dim = 0;
    int32_t alongM = 0;
    int32_t alongN = 0;
    ASSERT_EQ(tiler.GetCoreNum(dim, alongM, alongN), 0);
    EXPECT_THAT(
        (std::vector{t.get_M(), t.N, t.Ka, t.Kb, t.isBias, t.iterateOrder, dim, alongM, alongN, tiler.GetBaseN()}),
        ::testing::ElementsAre(300, 600, 70, 80, 1, 1, 7, 3, 2, 64));
}

TEST(MatmulTiling, TakesTheCallsThatTheVendorReserves) {
    auto tiler = HalfTiler<mt::MatmulApiTiling>(512, 512, 512);
    const std::vector<int32_t> plain = CutOf(tiler);
    EXPECT_EQ(tiler.SetMadType(mt::MatrixMadType::HF32), 0);
    EXPECT_EQ(tiler.SetSplitRange(64, 64), 0);
    EXPECT_EQ(tiler.SetDoubleBuffer(true, true, false, false), 0);
    EXPECT_EQ(CutOf(tiler), plain);
    EXPECT_FALSE(tiler.EnableL1BankConflictOptimise());
    EXPECT_EQ(tiler.SetMadType(mt::MatrixMadType::MXMODE), -1);
}

TEST(MatmulTiling, CopiesABatchsLayoutAndRaisesScratchSizes) {
    auto tiler = HalfTiler<mt::BatchMatmulTiling>(32, 48, 64);
    tiler.SetBatchInfoForNormal(1, 3, 32, 48, 64);
    tiler.SetBatchNum(3);
    TCubeTiling t;
    ASSERT_EQ(tiler.GetTiling(t), 0);
    EXPECT_THAT((std::vector{t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoD, t.BLayoutInfoB, t.BLayoutInfoS,
                             t.CLayoutInfoB, t.CLayoutInfoS2, t.BatchNum}),
                ::testing::ElementsAre(1, 32, 64, 3, 48, 3, 48, 3));
    mt::SysTilingTempBufSize size{0, 0, 1 << 20};
    t.transLength = 100;
    BatchMatmulGetTmpBufSizeV2(t, size);
    EXPECT_THAT(size, ::testing::FieldsAre(200, t.shareL1Size, 1 << 20));
}

TEST(MatmulTiling, ARefusalSaysWhyAndLeavesNoStaleAnswer) {
    auto tiler = HalfTiler<mt::MultiCoreMatmulTiling>(512, 512, 512);
    TCubeTiling t;
    int32_t unused = 0;
    ASSERT_EQ(tiler.GetTiling(t), 0);
    const auto refusal = [&](int64_t result) { return result == -1 ? tiler.GetStatus().rule : Rule::Ok; };
    ::testing::internal::CaptureStderr();
    EXPECT_EQ(refusal(tiler.SetFixSplit(0)), Rule::BaseAlignment);
    EXPECT_EQ(refusal(tiler.SetFixSplit(16, 24)), Rule::BaseAlignment);
    EXPECT_EQ(refusal(tiler.SetBufferSpace(1 << 20)), Rule::Argument);
    EXPECT_EQ(refusal(tiler.SetAType(mt::TPosition::GM, CubeFormat::ZZ, mt::DataType::DT_FLOAT16)), Rule::InputFormat);
    tiler.SetFixSplit(256, 256);
    EXPECT_EQ(refusal(tiler.GetTiling(t)), Rule::L0CCapacity);
    EXPECT_EQ(refusal(tiler.GetCoreNum(unused, unused, unused)), Rule::MissingCall);
    EXPECT_EQ(refusal(tiler.GetSingleShape(unused, unused, unused)), Rule::MissingCall);
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("GetTiling: the accumulator tile"));
    EXPECT_EQ(t.baseM, 128);
}

TEST(MatmulTiling, SurvivesHostileArguments) {
    CubeRequestSource source(7, true);
    const auto any = [&] { return source.OneIn(3) ? -1 : static_cast<int32_t>(source.Size(16, 256)); };
    const auto type = [&] { return static_cast<mt::DataType>(source.Pick({0, 1, 2, 3, 4, 27, 28, 29, -5})); };
    ::testing::internal::CaptureStderr();
    for (int i = 0; i < 3000; ++i) {
        auto tiler = HalfTiler<mt::MultiCoreMatmulTiling>(any(), any(), any());
        tiler.SetOrgShape(any(), any(), any());
        for (int calls = 0; calls < 3; ++calls) {
            switch (source.Size(1, 12)) {
                case 1: tiler.SetDim(any()); break;
                case 2: tiler.SetSingleShape(any(), any(), any()); break;
                case 3: tiler.SetFixSplit(any(), any(), any()); break;
                case 4: tiler.SetAlignSplit(any(), any(), any()); break;
                case 5: tiler.SetSingleRange(any(), any(), any(), any(), any(), any()); break;
                case 6: tiler.SetBufferSpace(any(), any(), any(), any()); break;
                case 7: tiler.SetBatchNum(any()); break;
                case 8: tiler.SetAType(mt::TPosition::TSCM, CubeFormat::NZ, type(), true); break;
                case 9: tiler.SetCType(mt::TPosition::VECIN, CubeFormat::NZ, type()); break;
                case 10: tiler.EnableBias(true), tiler.SetBiasType(mt::TPosition::GM, CubeFormat::ND, type()); break;
                case 11:
                    tiler.SetMatmulConfigParams(any(), source.OneIn(4), static_cast<mt::ScheduleType>(i % 4));
                    break;
                default: tiler.SetSparse(source.OneIn(4)), tiler.SetSplitK(true);
            }
        }
        TCubeTiling t;
        int32_t dim = 0;
        const bool isTiled = tiler.GetTiling(t) == 0;
        EXPECT_EQ(tiler.GetStatus().Ok(), isTiled);
        EXPECT_EQ(tiler.GetCoreNum(dim, dim, dim) == 0, isTiled);
    }
    ::testing::internal::GetCapturedStderr();
}

}  // namespace
}  // namespace cubekit
