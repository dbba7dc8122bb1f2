// The object on the 310P, where operands and results pass through UB.
#include <set>

#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

template <class B, class C>
using CoupledObject =
    MatmulImpl<InGm<half>, InGm<B>, C, InGm<float>, CFG_DYNAMIC, MatmulCallBackFunc<>, MatmulPolicy, Atlas310P>;
using HalfObject = CoupledObject<half, InUb<float>>;
using WideningObject = CoupledObject<int8_t, InGm<float>>;

LocalTensor<uint8_t> CoupledWorkspace(uint32_t kilobytes = 96) {
    return {TPosition::VECCALC, 64 << 10, kilobytes << 10};
}

Switches ViaUb(Switches switches, uint32_t bits) {
    switches.vecNd2Nz = (bits & 1U) != 0;
    switches.ubReuse = (bits & 2U) != 0;
    switches.l1CacheUb = (bits & 4U) != 0;
    return switches;
}

void AntiQuantised(Bench& bench, const Switches& switches, bool isTransposed, GemmCoord shape) {
    Operands<> x(shape, 1, false, isTransposed);
    x.tiling = TilingFor(shape, {16, 160, 64});
    x.tiling.depthBL1CacheUB = 1;
    const Gm<int8_t> b = Upload<int8_t>(x.b.Transposed(isTransposed).values);
    const Dense scales = switches.perTensor ? Dense(1, shape.n, 0.5) : Dense::Random(1, shape.n, 7);
    const Dense offsets = switches.perTensor ? Dense(1, shape.n, 3) : Dense::Random(1, shape.n, 8);
    const Gm<half> gmScales = Upload<half>(scales.values);
    const Gm<half> gmOffsets = Upload<half>(offsets.values);
    bench.Run([&] {
        WideningObject mm;
        mm.Init(&x.tiling);
        mm.SetSwitches(switches);
        mm.SetLocalWorkspace(CoupledWorkspace());
        const LocalTensor<half> factors(TPosition::VECIN, 0, 2 * shape.n);
        AscendC::DataCopy(factors, gmOffsets.Tensor(), shape.n);
        AscendC::DataCopy(factors[shape.n], gmScales.Tensor(), shape.n);
        switches.perTensor ? mm.SetAntiQuantScalar(half(3), half(0.5F))
                           : mm.SetAntiQuantVector(factors, factors[shape.n]);
        mm.SetTensorA(x.gmA.Tensor());
        mm.SetTensorB(b.Tensor(), isTransposed);
        mm.IterateAll(x.gmC.Tensor());
        mm.End();
        AscendC::DataCopy(CoupledWorkspace().ReinterpretCast<float>(), x.gmC.Tensor(), 256);
    });
    const Dense widened = x.b.Map([&](uint32_t k, uint32_t n) {
        return scales(0, n) * (x.b(k, n) + (switches.antiQuantOffset ? offsets(0, n) : 0));
    });
    bench.Expect(Download(x.gmC), (x.a * widened).values);
}

TEST(ObjectCoupled, Int8IsWidenedPerTensorOrPerChannel) {
    Bench bench(KernelType::AiCore);
    for (uint32_t variant = 0; variant < 16; ++variant) {
        SCOPED_TRACE(variant);
        Switches switches = ViaUb(variant < 8 ? Mdl() : Norm(), variant * 5 / 3);
        switches.perTensor = (variant & 1U) != 0;
        switches.antiQuantOffset = (variant & 2U) != 0;
        AntiQuantised(bench, switches, (variant & 4U) != 0, {20, 192, 160});
        EXPECT_EQ(bench.Count("Add") != 0, switches.antiQuantOffset);
    }
}

TEST(ObjectCoupled, EachSwitchChangesTheWayToL1AndTheResultStaysInUb) {
    Bench bench(KernelType::AiCore);
    for (const uint32_t bits : {0U, 1U, 3U, 5U, 7U}) {
        SCOPED_TRACE(bits);
        const Switches switches = ViaUb(Norm(), bits);
        Operands<> x({32, 32, 80}, 1, bits == 3, bits == 5);
        x.tiling.depthAL1CacheUB = 1;
        bench.Run([&] {
            AscendC::TPipe pipe;  // What it has not handed out is the workspace.
            AscendC::TBuf<TPosition::VECCALC> c;
            pipe.InitBuffer(c, 4096);
            HalfObject mm;
            x.Start(mm, switches, &pipe);
            mm.SetBias(x.gmBias.Tensor());
            mm.IterateAll(c.Get<float>());
            mm.End();
            AscendC::DataCopy(x.gmC.Tensor(), c.Get<float>(), 1024);
        });
        bench.Expect(Download(x.gmC), (x.a * x.b + x.bias).values);
        EXPECT_EQ(bench.Count("DataCopy", "MTE3") > 1, switches.vecNd2Nz);
        EXPECT_EQ(bench.Count("DataCopy", "MTE1") > 0, switches.l1CacheUb);
        std::set<uint32_t> regions;
        for (const testing::Instruction& i : bench.seen) {
            if (i.event == "MTE3_V") {
                regions.insert(i.id);
            }
        }
        EXPECT_EQ(regions.size(), switches.ubReuse ? 2U : switches.vecNd2Nz ? 1U : 0U);
    }
}

TEST(ObjectCoupled, ABiasInUbIsReadWhereItLies) {
    const Operands<> x({32, 48, 32});
    Bench bench(KernelType::AiCore);
    bench.Run([&] {
        const LocalTensor<float> bias(TPosition::VECOUT, 0, 48);
        AscendC::DataCopy(bias, x.gmBias.Tensor(), 48);
        Fence();
        MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InUb<float>, CFG_NORM, MatmulCallBackFunc<>, MatmulPolicy,
                   Atlas310P>
            mm;
        mm.Init(&x.tiling);
        mm.SetLocalWorkspace(CoupledWorkspace());
        x.Give(mm);
        mm.SetBias(bias);
        mm.IterateAll(x.gmC.Tensor());
    });
    bench.Expect(Download(x.gmC), (x.a * x.b + x.bias).values);
}

TEST(ObjectCoupled, TheWayThroughUbNeedsAllOfItsSynchronisation) {
    std::vector<std::function<void(Bench&)>> scenarios;
    for (const uint32_t bits : {2U, 3U, 6U}) {
        scenarios.emplace_back([bits](Bench& bench) {
            AntiQuantised(bench, ViaUb(Mdl(&Switches::antiQuantOffset), bits), bits == 3, {32, 32, 192});
        });
    }
    Bench(KernelType::AiCore).ExpectEachSyncIsNeeded(scenarios, 19, [](const testing::Instruction& i) {
        const bool isOnVectorUnit = i.event.find('V') != std::string::npos && i.event != "M_V" && i.event != "V_M";
        return isOnVectorUnit || IsFrom(i, "vector_to_l1.hpp") || IsFrom(i, "matmul_impl.hpp") ||
               (IsFrom(i, "engine.hpp") && std::strcmp(i.pipe, "MTE3") != 0);
    });
}

TEST(ObjectCoupled, Refusals) {
    const Operands<> x({16, 32, 32});
    const Gm<int8_t> b(1024);
    const auto product = [&](const Switches& switches, uint32_t workspace, bool hasScalars) {
        return [&, switches, workspace, hasScalars] {
            TCubeTiling tiling = x.tiling;
            tiling.baseN = 32;
            WideningObject mm;
            mm.Init(&tiling);
            mm.SetSwitches(switches);
            workspace != 0 ? mm.SetLocalWorkspace(CoupledWorkspace(workspace)) : void();
            hasScalars ? mm.SetAntiQuantScalar(half(0), half(1)) : void();
            mm.SetTensorA(x.gmA.Tensor());
            mm.SetTensorB(b.Tensor());
            mm.IterateAll(x.gmC.Tensor());
        };
    };
    const Switches perTensor = Mdl(&Switches::perTensor);
    Bench bench(KernelType::AiCore);
    bench.Refuses(Rule::MissingCall, Field::SetAntiQuantScalar, product(perTensor, 96, false));
    bench.Refuses(Rule::MissingCall, Field::SetAntiQuantVector, product(Mdl(), 96, true));
    bench.Refuses(Rule::MissingCall, Field::SetLocalWorkspace, product(perTensor, 0, true));
    bench.Refuses(Rule::Workspace, Field::SetLocalWorkspace, product(perTensor, 8, true));
    bench.Refuses(Rule::Disabled, Field::depthAL1CacheUB, product(ViaUb(perTensor, 4), 96, true));
}

}  // namespace
}  // namespace cubekit::test::object
