// The positions, formats and element types of the cube core's object.
#include <cmath>

#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

TEST(ObjectFormats, NzInAndOutWithTransposesAndChannelSplit) {
    using Nz = InGm<half, CubeFormat::NZ>;
    Bench bench;
    for (uint32_t variant = 0; variant < 4; ++variant) {
        const Operands<> x({48, 32, 80}, 1, variant % 2 == 1, variant >= 2);
        const Dense a = x.a.Transposed(x.isATransposed);
        const Dense b = x.b.Transposed(x.isBTransposed);
        const Gm<half> gmA = Upload<half>(a.InStrips(16, a.rows));
        const Gm<half> gmB = Upload<half>(b.InStrips(16, b.rows));
        Switches switches = variant < 2 ? Norm() : Mdl();
        switches.channelSplit = variant == 1;
        bench.Run([&] {
            MatmulImpl<Nz, Nz, InGm<float, CubeFormat::NZ>, InGm<float>, CFG_DYNAMIC> mm;
            mm.Init(&x.tiling);
            mm.SetSwitches(switches);
            mm.SetTensorA(gmA.Tensor(), x.isATransposed);
            mm.SetTensorB(gmB.Tensor(), x.isBTransposed);
            mm.IterateAll(x.gmC.Tensor());
        });
        bench.Expect(Download(x.gmC), (x.a * x.b).InStrips(switches.channelSplit ? 8 : 16, 48));
        EXPECT_EQ(bench.Count("DataCopy (ND to NZ)"), 0U);
    }
}

TEST(ObjectFormats, AResultInL1IsTheNextProductsOperand) {
    using Object = MatmulImpl<InL1, InL1, InL1, InGm<float>>;
    const Operands<half, half> x({32, 32, 32});
    const auto slot = [](uint32_t index) { return LocalTensor<half>(TPosition::TSCM, (200 + 2 * index) << 10, 1024); };
    Bench bench;
    bench.Run([&] {
        AscendC::DataCopy(slot(0), x.gmA.Tensor(), AscendC::Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
        AscendC::DataCopy(slot(1), x.gmB.Tensor(), AscendC::Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
        Fence();
        Object mm;
        mm.Init(&x.tiling);
        mm.SetTensorA(slot(0));
        mm.SetTensorB(slot(1));
        mm.IterateAll(slot(2));
        Fence();
        mm.SetTensorA(slot(2), true);
        mm.SetTensorB(slot(1), true);
        mm.IterateAll(slot(3));
        Fence();
        AscendC::DataCopy(x.gmC.Tensor(), slot(3), 1024);
    });
    bench.Expect(Download(x.gmC), ((x.a * x.b).Transposed() * x.b.Transposed()).InStrips(16, 32));
    EXPECT_EQ(bench.BytesLoaded(), 2 * 2048U);

    const auto refuses = [&](Rule rule, Field field, const std::function<void(Object&)>& calls) {
        bench.Refuses(rule, field, [&] {
            Object mm;
            mm.Init(&x.tiling);
            mm.SetTensorA(slot(0));
            mm.SetTensorB(slot(1));
            calls(mm);
        });
    };
    refuses(Rule::InputFormat, Field::a, [&](Object& mm) { mm.SetTensorA(x.gmA.Tensor()); });
    refuses(Rule::InputFormat, Field::b, [&](Object& mm) { mm.SetTensorB(x.gmB.Tensor()); });
    refuses(Rule::Argument, Field::enAtomic, [&](Object& mm) { mm.IterateAll(slot(2), 1); });
    refuses(Rule::OutputTensor, Field::c, [&](Object& mm) { mm.IterateAll(slot(2)[16]); });
    refuses(Rule::L1Capacity, Field::None, [&](Object& mm) {
        mm.SetBias(x.gmBias.Tensor());  // It passes through the start of L1.
        mm.SetTensorA(LocalTensor<half>(TPosition::TSCM, 0, 1024));
        mm.IterateAll(slot(2));
    });
}

TEST(ObjectFormats, AVectorIsOneRowAndNdAlignPadsRows) {
    const Operands<half, half> x({1, 21, 70});
    const Gm<half> c(32, half(kUntouched));
    const auto product = [&](int rows) {
        MatmulImpl<InGm<half, CubeFormat::VECTOR>, InGm<half>, InGm<half, CubeFormat::ND_ALIGN>> mm;
        mm.Init(&x.tiling);
        x.Give(mm);
        mm.SetTail(rows);
        mm.IterateAll(c.Tensor());
    };
    Bench bench;
    bench.Run([&] { product(1); });
    bench.Expect(Download(c), (x.a * x.b).Padded(1, 32, 0).values);
    bench.Refuses(Rule::InputFormat, Field::a, [&] { product(2); });
}

TEST(ObjectFormats, AScalarIsNotLoadedAndATileCanStayInL0C) {
    using Object =
        MatmulImpl<InGm<half, CubeFormat::SCALAR>, InGm<half>, MatmulType<TPosition::CO1, CubeFormat::NZ, float>>;
    const Operands<> x({1, 32, 40});
    const auto own = [](uint32_t elements) { return LocalTensor<float>(TPosition::CO1, 4096, elements); };
    const auto with = [&](const std::function<void(Object&)>& calls) {
        return [&, calls] {
            Object mm;
            mm.Init(&x.tiling);
            mm.SetTensorA(half(2));
            mm.SetTensorB(x.gmB.Tensor());
            calls(mm);
        };
    };
    Bench bench;
    for (const bool isStepwise : {false, true}) {
        bench.Run(with([&](Object& mm) {
            isStepwise ? void() : mm.IterateAll(own(512));
            for (uint32_t tile = 0; mm.Iterate(false, own(512)[tile % 2 * 256]); ++tile) {
                mm.GetTensorC(own(512));
            }
            Fence();
            AscendC::Fixpipe(x.gmC.Tensor(), own(512), AscendC::FixpipeParamsV220(32, 1, 16, 32, false));
        }));
        bench.Expect(Download(x.gmC), (Dense(1, 40, 2) * x.b).values);
        EXPECT_EQ(bench.BytesLoaded(), 40 * 32 * 2U);
        EXPECT_EQ(bench.Count("Fixpipe"), 1U);
    }
    bench.Refuses(Rule::InputFormat, Field::a, with([&](Object& mm) { mm.SetTensorA(x.gmA.Tensor()); }));
    bench.Refuses(Rule::OutputTensor, Field::c, with([&](Object& mm) { mm.IterateAll(own(256)); }));
    bench.Refuses(Rule::MissingCall, Field::Iterate, with([&](Object& mm) {
                      mm.Iterate();
                      mm.GetTensorC(own(512));
                  }));
}

uint64_t QuantisationWord(float scale) {
    uint32_t bits = 0;
    std::memcpy(&bits, &scale, sizeof bits);
    return bits;
}

TEST(ObjectFormats, AScalarBSumsTheRowsOfA) {
    const Operands<> x({20, 1, 70});
    Bench bench;
    bench.Run([&] {
        MatmulImpl<InGm<half>, InGm<half, CubeFormat::SCALAR>, InGm<float>> mm;
        mm.Init(&x.tiling);
        mm.SetWorkspace(x.gmC.Tensor());
        mm.SetTensorA(x.gmA.Tensor());
        mm.SetTensorB(half(2));
        mm.IterateAll(x.gmC.Tensor());
    });
    bench.Expect(Download(x.gmC), (x.a * Dense(70, 1, 2)).values);
    EXPECT_EQ(bench.BytesLoaded(), 20 * 70 * 2U);
}

TEST(ObjectFormats, ABiasAndScalesInL1AreReadWhereTheyLie) {
    using BiasInL1 = MatmulType<TPosition::TSCM, CubeFormat::ND, int32_t>;
    using Object = MatmulImpl<InGm<int8_t>, InGm<int8_t>, InGm<half>, BiasInL1>;
    Operands<int8_t, half> x({16, 72, 32}, 1, false, true);
    x.tiling.baseN = 32;
    const Gm<uint64_t> words(72);
    for (uint32_t n = 0; n < 72; ++n) {
        words[n] = QuantisationWord(static_cast<float>(1 + n % 3));
    }
    const auto product = [&](uint32_t biasAt, uint32_t scalesAt, TPosition position = TPosition::TSCM) {
        return [&, biasAt, scalesAt, position] {
            const LocalTensor<int32_t> bias(TPosition::TSCM, biasAt << 10, 72);
            AscendC::DataCopy(bias, x.gmBias.Tensor(), 72);
            AscendC::DataCopy(LocalTensor<uint64_t>(TPosition::TSCM, scalesAt << 10, 72), words.Tensor(), 72);
            Fence();
            Object mm;
            mm.Init(&x.tiling);
            x.Give(mm);
            mm.SetBias(bias);
            mm.SetQuantVector(LocalTensor<uint64_t>(position, scalesAt << 10, 72));
            mm.IterateAll(x.gmC.Tensor());
        };
    };
    Bench bench;
    bench.Run(product(200, 202));
    const Dense c = x.a * x.b + x.bias;
    bench.Expect(Download(x.gmC), c.Map([&](uint32_t i, uint32_t j) { return c(i, j) * (1 + j % 3); }).values);
    EXPECT_EQ(bench.BytesLoaded(), (16 + 72) * 32 + 72 * (4 + 8U));
    bench.Refuses(Rule::L1Capacity, Field::None, product(0, 202));
    bench.Refuses(Rule::L1Capacity, Field::None, product(200, 0));
    bench.Refuses(Rule::InputFormat, Field::SetQuantVector, product(200, 2, TPosition::B2));
    bench.Refuses(Rule::InputFormat, Field::bias, [] { PlainObject().SetBias(LocalTensor<float>()); });
}

TEST(ObjectFormats, ASparseBIsHalfAsLargeAndSumsAreScaledToHalf) {
    constexpr uint32_t kN = 32;
    constexpr uint32_t kK = 256;
    Operands<int8_t, half> x({20, kN, kK});
    x.tiling.baseK = 128;
    const Dense kept = Dense::Random(kN, kK / 2, 9);
    Dense b(kK, kN);
    const Gm<uint8_t> index(kN * kK / 8);
    const Gm<uint64_t> words(kN);
    std::minstd_rand random(1);
    for (uint32_t n = 0; n < kN; ++n) {
        words[n] = QuantisationWord(n % 3 == 0 ? 0.25F : 2.0F);
        for (uint32_t i = 0; i < kK / 2; ++i) {
            const auto place = static_cast<uint32_t>(random() % 2) + i % 2;
            const uint32_t byte = i / 4;
            b.values[(i / 2 * 4 + i % 2 + place) * kN + n] = kept(n, i);
            index[(byte / 8 * kN + n) * 8 + byte % 8] |= static_cast<uint8_t>(place << i % 4 * 2);
        }
    }
    const Gm<int8_t> gmB = Upload<int8_t>(kept.values);
    const auto product = [&](bool isPerColumn, bool hasIndex) {
        MatmulImpl<InGm<int8_t>, SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>,
                   InGm<half>, InGm<int32_t>, CFG_MDL>
            mm;
        mm.Init(&x.tiling);
        mm.SetTensorA(x.gmA.Tensor());
        mm.SetTensorB(gmB.Tensor(), true);
        mm.SetBias(x.gmBias.Tensor());
        hasIndex ? mm.SetSparseIndex(index.Tensor()) : void();
        isPerColumn ? mm.SetQuantVector(words.Tensor()) : mm.SetQuantScalar(QuantisationWord(0.5F));
        mm.IterateAll(x.gmC.Tensor());
    };
    const Dense c = x.a * b + x.bias;
    Bench bench;
    bench.Run([&] { product(false, true); });
    bench.Expect(Download(x.gmC), c.Map([&](uint32_t i, uint32_t j) { return c(i, j) / 2; }).values);
    EXPECT_EQ(bench.Count("MmadWithSparse"), 8U);
    bench.Run([&] { product(true, true); });
    bench.Expect(Download(x.gmC),
                 c.Map([&](uint32_t i, uint32_t j) { return c(i, j) * (j % 3 == 0 ? 0.25 : 2); }).values);
    bench.Refuses(Rule::MissingCall, Field::SetSparseIndex, [&] { product(false, false); });
}

TEST(ObjectFormats, FloatSumsSaturateInUint8AndHf32RoundsTheInputs) {
    // 1 + 2^-12 lies half way between two values of HF32. Less 1, and scaled by 2^14, it is 4.
    const Gm<float> a(std::vector<float>{1 + 0x1p-12F, -1});
    const Gm<float> b(std::vector<float>{1, 1, 1, 0});
    const Gm<uint8_t> c(2);
    const TCubeTiling tiling = TilingFor({1, 2, 2});
    const auto product = [&](bool usesHf32, int32_t mode, uint8_t atomic) {
        MatmulImpl<InGm<float>, InGm<float>, InGm<uint8_t>> mm;
        mm.Init(&tiling);
        mm.SetTensorA(a.Tensor());
        mm.SetTensorB(b.Tensor());
        mm.SetQuantScalar(QuantisationWord(0x1p14F));
        mm.SetHF32(usesHf32, mode);
        mm.IterateAll(c.Tensor(), atomic);
    };
    Bench bench;
    bench.Run([&] { product(false, 0, 0); });
    bench.Expect(Download(c), {4, 255});
    bench.Run([&] { product(true, 0, 0); });
    bench.Expect(Download(c), {0, 255});
    bench.Run([&] { product(true, 1, 0); });
    bench.Expect(Download(c), {8, 255});
    bench.Refuses(Rule::Argument, Field::enAtomic, [&] { product(false, 0, 1); });
}

}  // namespace
}  // namespace cubekit::test::object
