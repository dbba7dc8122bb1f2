// What a kernel's author can put into the object: callbacks, policies and constant tilings.
#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

/// The callbacks find it through SetUserDefInfo.
struct CallbackLog {
    uint32_t k;
    uint32_t n;
    std::vector<int> widthsOfA{};
    std::vector<int> tiles{};
};

void CopyBlockIn(const LocalTensor<int8_t>& l1, const void* gm, uint32_t offset, int rows, int columns,
                 uint32_t pitch) {
    AscendC::GlobalTensor<half> from;
    from.SetGlobalBuffer(static_cast<half*>(const_cast<void*>(gm)) + offset);
    AscendC::DataCopy(
        l1.ReinterpretCast<half>(), from,
        AscendC::Nd2NzParams(1, static_cast<uint16_t>(rows), static_cast<uint16_t>(columns), 0,
                             static_cast<uint16_t>(pitch), static_cast<uint16_t>(detail::AlignUp(rows, 16)), 1, 0));
}

void CopyAIn(const LocalTensor<int8_t>& l1, const void* gm, int row, int column, int rows, int columns, uint64_t info,
             uint64_t /*data*/) {
    auto& log = *reinterpret_cast<CallbackLog*>(info);
    log.widthsOfA.push_back(columns);
    CopyBlockIn(l1, gm, row * 16 * log.k + column * 32, rows, columns, log.k);
}

/// It takes B from the address given to SetSelfDefineData.
void CopyBIn(const LocalTensor<int8_t>& l1, const void* /*gm*/, int row, int column, int rows, int columns,
             uint64_t info, uint64_t data) {
    const uint32_t n = reinterpret_cast<CallbackLog*>(info)->n;
    CopyBlockIn(l1, reinterpret_cast<const void*>(data), row * 32 * n + column * 16, rows, columns, n);
}

/// It adds a ReLU.
void CopyCOut(const void* gm, const LocalTensor<int8_t>& co1, const void* given, uint64_t info, uint64_t /*data*/) {
    const auto& tile = *static_cast<const DataCopyOutParams*>(given);
    reinterpret_cast<CallbackLog*>(info)->tiles.push_back(10 * tile.curM + tile.curN);
    AscendC::GlobalTensor<float> to;
    to.SetGlobalBuffer(static_cast<float*>(const_cast<void*>(gm)));
    const auto rows = static_cast<uint16_t>(tile.burstLen / 2);
    AscendC::FixpipeParamsV220 params(tile.oriNSize, rows, static_cast<uint16_t>(detail::AlignUp(rows, 16)),
                                      tile.dstStride, true);
    params.unitFlag = tile.enUnitFlag ? 3 : 0;
    AscendC::Fixpipe(to, co1.ReinterpretCast<float>(), params);
}

TEST(ObjectCallbacks, CopyBlocksUnderNormAndPanelsUnderMdl) {
    Bench bench;
    for (const Switches& switches : {Norm(&Switches::unitFlag), Mdl()}) {
        Operands<> x({24, 20, 80});
        const Operands<> other({24, 20, 80}, 2);
        x.tiling.stepKa = x.tiling.stepKb = 2;
        CallbackLog log{80, 20};
        bench.Run([&] {
            MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, CFG_DYNAMIC,
                       MatmulCallBackFunc<CopyCOut, CopyAIn, CopyBIn>>
                mm;
            x.Start(mm, switches);
            mm.SetUserDefInfo(reinterpret_cast<uint64_t>(&log));
            mm.SetSelfDefineData(reinterpret_cast<uint64_t>(other.gmB.Data()));
            mm.IterateAll(x.gmC.Tensor());
        });
        const Dense c = x.a * other.b;
        bench.Expect(Download(x.gmC), c.Map([&](uint32_t i, uint32_t j) { return std::max(c(i, j), 0.0); }).values);
        EXPECT_THAT(log.tiles, ElementsAre(0, 10, 1, 11));
        EXPECT_THAT(log.widthsOfA, Each(::testing::AnyOf(switches.LoadsPanels() ? 64 : 32, 16)));
    }
}

template <template <const auto&, class...> class Policy>
void RunPolicy(const Operands<>& x, bool isStepwise) {
    MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, CFG_MDL, MatmulCallBackFunc<>, Policy> mm;
    mm.Init(&x.tiling);
    x.Give(mm);
    isStepwise ? void() : mm.IterateAll(x.gmC.Tensor());
    while (mm.Iterate()) {
        mm.GetTensorC(x.gmC.Tensor());
    }
}

TEST(ObjectPolicies, TriangularOnesSkipTheOtherTiles) {
    Bench bench;
    for (uint32_t variant = 0; variant < 4; ++variant) {
        const bool isUpper = variant < 2;
        const Operands<> x({40, 48, 32});
        bench.Run([&] {
            (isUpper ? RunPolicy<TrianUpperMatmulPolicy> : RunPolicy<TrianLowerMatmulPolicy>)(x, variant % 2 == 0);
        });
        const Dense c = x.a * x.b;
        bench.Expect(Download(x.gmC), c.Map([&](uint32_t i, uint32_t j) {
                                           return i / 16 == j / 16 || (i < j) == isUpper ? c(i, j) : kUntouched;
                                       }).values);
        EXPECT_EQ(bench.Count("Mmad"), 6U);
    }
}

TEST(ObjectPolicies, NBuffer33ReadsEachOperandOnce) {
    Operands<> x({48, 80, 96});
    x.tiling.stepM = x.tiling.stepKa = x.tiling.stepKb = 3;
    x.tiling.depthA1 = 9;
    Bench bench;
    const auto ofA = [&] { RunPolicy<NBuffer33MatmulPolicy>(x, false); };
    bench.Run(ofA);
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
    EXPECT_EQ(bench.BytesLoaded(), (48 + 80) * 96 * 2U);
    bench.Refuses(Rule::NeedsIterateAll, Field::policy, [&] { RunPolicy<NBuffer33MatmulPolicy>(x, true); });
    x.tiling.stepM = 4;
    x.tiling.depthA1 = 12;
    bench.Refuses(Rule::NBuffer33, Field::None, ofA);
}

template <size_t... kExtents>
using ShapeOf = AscendC::Std::tuple<AscendC::Std::Int<kExtents>...>;

constexpr MatmulApiStaticTiling kWhollyStatic =
    GetMatmulApiTiling<InGm<half>, InGm<half>, InGm<float>, InGm<float>, ShapeOf<64, 32, 128>, ShapeOf<32, 16, 64, 32>,
                       ShapeOf<32, 16, 32>>(CFG_MDL);
constexpr MatmulApiStaticTiling kPartlyStatic =
    GetMatmulApiTiling<InGm<half>, InGm<half>, InGm<float>, InGm<float>>(CFG_NORM.WithBase(32, 32, 64));

static_assert(kWhollyStatic.M == 64 && kWhollyStatic.stepKa == 2 && kWhollyStatic.stepKb == 1 &&
              kWhollyStatic.depthA1 == 4 && kWhollyStatic.usedCoreNum == -1);
static_assert(kPartlyStatic.baseK == 64 && kPartlyStatic.singleCoreM == -1 && kPartlyStatic.stepKa == -1);

template <const MatmulApiStaticTiling& kTiling>
void RunStatic(const Operands<>& x, const TCubeTiling* tiling) {
    MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, kTiling> mm;
    mm.Init(tiling);
    x.Give(mm);
    mm.SetBias(x.gmBias.Tensor());
    mm.IterateAll(x.gmC.Tensor());
}

TEST(ObjectStaticTiling, ConstantsTakeThePlaceOfTheRunTimeTilings) {
    Bench bench;
    for (uint32_t variant = 0; variant < 3; ++variant) {
        const Operands<> x({64, 32, 128});
        bench.Run([&] {
            (variant < 2 ? RunStatic<kWhollyStatic> : RunStatic<kPartlyStatic>)(x, variant == 0 ? nullptr : &x.tiling);
        });
        bench.Expect(Download(x.gmC), (x.a * x.b + x.bias).values);
        EXPECT_EQ(bench.Count("Mmad"), variant < 2 ? 2 * 2 * 4U : 2 * 1 * 2U);
    }
}

}  // namespace
}  // namespace cubekit::test::object
