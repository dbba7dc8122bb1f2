// The Matmul object's plain products on the 950: its loads for each width, its new types and formats, and ReLU.
#include "cubekit/epilogue/block_epilogue.hpp"
#include "tests/object/950/mx_case.hpp"

namespace cubekit::test::object {
namespace {
namespace products {

template <class T>
using EitherWay = MatmulType<TPosition::GM, CubeFormat::ND, T, true>;
template <class T>
using InColumns = MatmulType<TPosition::GM, CubeFormat::COLUMN_MAJOR, T, true>;

template <class T>
Gm<T> UploadFloats(const Values& values) {
    std::vector<T> elements(values.size());
    std::transform(values.begin(), values.end(), elements.begin(), [](double x) { return T(static_cast<float>(x)); });
    return Gm<T>(elements);
}

struct Drawn {
    GemmCoord shape;
    TCubeTiling tiling;
    Switches switches;
    bool transposesA;
    bool transposesB;
    bool hasBias;
};

/// The first has K = 0.
Drawn Draw(uint32_t seed) {
    Dice dice(seed);
    const GemmCoord shape{dice.UpTo(100), dice.UpTo(100), seed == 0 ? 0 : dice.UpTo(150)};
    Drawn run{shape,
              TilingFor(shape, {32 * dice.UpTo(2), 32 * dice.UpTo(2), 32 * dice.UpTo(2)}),
              dice.Toss() ? Mdl() : Norm(),
              dice.Toss(),
              dice.Toss(),
              dice.Toss()};
    run.switches.unitFlag = dice.Toss();
    PickPanels(dice, run.tiling, run.switches.LoadsPanels());
    return run;
}

/// `finish` gives what C should hold, from the product with its bias.
template <class Object>
void ExpectProducts(uint32_t count, const std::function<void(Object&, const Drawn&)>& prepare,
                    const std::function<Dense(const Dense&)>& finish) {
    constexpr bool kIsInColumns = Object::CType::format == CubeFormat::COLUMN_MAJOR;
    for (uint32_t seed = 0; seed < count; ++seed) {
        SCOPED_TRACE(seed);
        const Drawn run = Draw(seed);
        const Dense a = Dense::Random(run.shape.m, run.shape.k, seed + 1);
        const Dense b = Dense::Random(run.shape.k, run.shape.n, seed + 50);
        const Dense bias = Dense::Random(1, run.shape.n, seed + 99);
        const auto gmA = UploadFloats<typename Object::AType::T>(a.Transposed(run.transposesA != kIsInColumns).values);
        const auto gmB = UploadFloats<typename Object::BType::T>(b.Transposed(run.transposesB != kIsInColumns).values);
        const auto gmBias = UploadFloats<typename Object::BiasType::T>(bias.values);
        const auto gmC = UploadFloats<typename Object::CType::T>(Dense(run.shape.m, run.shape.n, kUntouched).values);
        Bench bench;
        bench.Run([&] {
            Object mm;
            mm.Init(&run.tiling);
            mm.SetSwitches(run.switches);
            mm.SetTensorA(gmA.Tensor(), run.transposesA);
            mm.SetTensorB(gmB.Tensor(), run.transposesB);
            if (run.hasBias) {
                mm.SetBias(gmBias.Tensor());
            }
            prepare(mm, run);
            mm.IterateAll(gmC.Tensor());
            mm.End();
        });
        const std::vector<float> got = gmC.template Values<float>();
        bench.Expect({got.begin(), got.end()},
                     finish(run.hasBias ? a * b + bias : a * b).Transposed(kIsInColumns).values);
    }
}

Dense Each(const Dense& c, const std::function<double(double, uint32_t)>& of) {
    return c.Map([&](uint32_t row, uint32_t column) { return of(c(row, column), column); });
}

TEST(Object950, MultipliesFloatsWithABfloatBias) {
    using Object = MatmulImpl<EitherWay<float>, EitherWay<float>, InGm<float>, InGm<bfloat16_t>, CFG_DYNAMIC>;
    ExpectProducts<Object>(
        16, [](Object&, const Drawn&) {}, [](const Dense& c) { return c; });
}

constexpr MatmulConfig WithRelu(MatmulConfig config) {
    config.enableRelu = true;
    return config;
}
constexpr MatmulConfig kRelu = WithRelu(CFG_DYNAMIC);

TEST(Object950, MultipliesMatricesInColumnsAndAppliesRelu) {
    using Object = MatmulImpl<InColumns<half>, InColumns<half>, InColumns<float>, InGm<half>, kRelu>;
    ExpectProducts<Object>(
        16, [](Object&, const Drawn&) {},
        [](const Dense& c) { return Each(c, [](double x, uint32_t) { return std::max(x, 0.0); }); });
}

TEST(Object950, MultipliesTwoKindsOfFp8AndScalesEachColumn) {
    using Object = MatmulImpl<EitherWay<fp8_e4m3fn_t>, EitherWay<fp8_e5m2_t>, InGm<float>, InGm<float>, CFG_DYNAMIC>;
    std::vector<uint64_t> words;
    for (uint32_t column = 0; column < 100; ++column) {
        words.push_back(QuantWord(static_cast<float>(column % 5 + 1)));
    }
    const Gm<uint64_t> gmWords(words);
    ExpectProducts<Object>(
        24, [&](Object& mm, const Drawn&) { mm.SetQuantVector(gmWords.Tensor()); },
        [](const Dense& c) { return Each(c, [](double x, uint32_t column) { return x * (column % 5 + 1); }); });
}

TEST(Object950, QuantisesAProductOfHifloat8ToThatType) {
    using Object = MatmulImpl<EitherWay<hifloat8_t>, EitherWay<hifloat8_t>, InGm<hifloat8_t>, InGm<float>, CFG_DYNAMIC>;
    const auto quantise = [](double x, uint32_t) { return static_cast<float>(hifloat8_t(x / 4)); };
    ExpectProducts<Object>(
        4, [](Object& mm, const Drawn&) { mm.SetQuantScalar(QuantWord(0.25F)); },
        [&](const Dense& c) { return Each(c, quantise); });
}

TEST(Object950, DequantisesIntegersToBfloat) {
    using Object = MatmulImpl<EitherWay<int8_t>, EitherWay<int8_t>, InGm<bfloat16_t>, InGm<int32_t>, CFG_DYNAMIC>;
    const auto round = [](double x, uint32_t) { return static_cast<float>(bfloat16_t(static_cast<float>(x / 2))); };
    ExpectProducts<Object>(
        6, [](Object& mm, const Drawn&) { mm.SetQuantScalar(QuantWord(0.5F)); },
        [&](const Dense& c) { return Each(c, round); });
}

TEST(Object950, FillsAScalarOperandInL1AndTakesAnyPitch) {
    constexpr uint32_t kPitch = 70000;
    const Dense b = Dense::Random(3, 40, 1);
    const Gm<half> gmB = Upload<half>(b.Padded(3, kPitch, 5).values);
    const Gm<float> gmC(size_t{2} * 40);
    const TCubeTiling tiling = TilingFor({1, 40, 3});
    Bench bench;
    bench.Run([&] {
        MatmulImpl<InGm<half, CubeFormat::SCALAR>, InGm<half>, InGm<float>> mm;
        mm.Init(&tiling);
        mm.SetOrgShape(1, kPitch, 3, 3, 40);
        mm.SetTensorB(gmB.Tensor());
        for (uint32_t i = 0; i < 2; ++i) {
            mm.SetTensorA(half(static_cast<float>(i + 2)));
            mm.IterateAll(gmC.Tensor()[40 * i]);
        }
        mm.End();
    });
    bench.Expect(Download(gmC), (Dense(2, 3).Map([](uint32_t r, uint32_t) { return r + 2; }) * b).values);
}

TEST(Object950, TakesABatchThatIsInL1) {
    using Batched = InGm<half, CubeFormat::ND, LayoutMode::NORMAL>;
    using Resident = MatmulType<TPosition::TSCM, CubeFormat::NZ, half, false, LayoutMode::NORMAL>;
    const Dense a = Dense::Random(3 * 20, 48, 1);
    const Dense b = Dense::Random(48, 24, 2);
    Values strips;
    for (uint32_t i = 0; i < 3; ++i) {
        const Values one = a.Part(20 * i, 0, 20, 48).InStrips(16, 32);
        strips.insert(strips.end(), one.begin(), one.end());
    }
    const Gm<half> gmA = Upload<half>(strips);
    const Gm<half> gmB = Upload<half>(b.values);
    const Gm<float> gmC(size_t{3} * 20 * 24);
    const TCubeTiling tiling = TilingFor({20, 24, 48});
    Bench bench;
    bench.Run([&] {
        const LocalTensor<half> l1(TPosition::TSCM, 400 << 10, static_cast<uint32_t>(strips.size()));
        AscendC::DataCopy(l1, gmA.Tensor(), l1.GetSize());
        AscendC::PipeBarrier<PIPE_ALL>();
        MatmulImpl<Resident, Batched, InGm<float, CubeFormat::ND, LayoutMode::NORMAL>, InGm<float>> mm;
        mm.Init(&tiling);
        mm.SetBatchNum(3, 1);
        mm.SetTensorA(l1);
        mm.SetTensorB(gmB.Tensor());
        mm.IterateBatch(gmC.Tensor(), false, 0, false);
        mm.End();
    });
    bench.Expect(Download(gmC), (a * b).values);
}

}  // namespace products
}  // namespace
}  // namespace cubekit::test::object
