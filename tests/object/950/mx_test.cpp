// The Matmul object's MX products, with operands and scales in each layout and position.
#include "lib/matmul_intf.h"
#include "tests/object/950/mx_case.hpp"

namespace cubekit::test::object {
namespace {
namespace mx {

template <class T, CubeFormat kFormat = CubeFormat::ND, TPosition kPosition = TPosition::GM,
          TPosition kScales = kPosition>
using Scaled = MatmulTypeWithScale<kPosition, kScales, kFormat, T, true>;

template <class A, class B>
using Object = MatmulImpl<A, B, InGm<float>, InGm<float>, CFG_DYNAMIC, MatmulCallBackFunc<>, MatmulWithScalePolicy>;
using Fp8Object = Object<Scaled<fp8_e4m3fn_t>, Scaled<fp8_e5m2_t, CubeFormat::NZ>>;

template <class Matmul>
void Give(Matmul& mm, const MxCase& x, const MxLayout& a, const MxLayout& b) {
    mm.SetTensorA(x.gmA.Tensor<typename Matmul::AType::T>(), !a.isKInner);
    mm.SetTensorB(x.gmB.Tensor<typename Matmul::BType::T>(), b.isKInner);
    mm.SetTensorScaleA(x.gmScalesA.Tensor<fp8_e8m0_t>(), !a.areScalesKInner);
    mm.SetTensorScaleB(x.gmScalesB.Tensor<fp8_e8m0_t>(), b.areScalesKInner);
}

/// Each launch makes two products, so that the second must not take the scales of the first.
template <class Matmul>
void ExpectProducts(uint32_t count) {
    constexpr DataType kA = kDataTypeOf<typename Matmul::AType::T>;
    constexpr bool kIsNzA = Matmul::AType::format == CubeFormat::NZ;
    constexpr bool kIsNzB = Matmul::BType::format == CubeFormat::NZ;
    for (uint32_t seed = 0; seed < count; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const GemmCoord shape{2 * dice.UpTo(70), 2 * dice.UpTo(70), seed == 0 ? 0 : 2 * dice.UpTo(200)};
        const MxLayout a{dice.Toss(), kIsNzA, dice.Toss(), kIsNzA};
        const MxLayout b{dice.Toss(), kIsNzB, dice.Toss(), kIsNzB};
        const auto base = [&](const MxLayout& layout) {
            return (layout.isKInner ? 16 : BlockElements(kA)) * dice.UpTo(2);
        };
        TCubeTiling tiling = TilingFor(shape, {base(a), base(b), 64 * dice.UpTo(2)});
        Switches switches = dice.UpTo(3) == 1 ? Norm() : Mdl();
        switches.unitFlag = dice.Toss();
        PickPanels(dice, tiling, switches.LoadsPanels());
        tiling.mxTypePara =
            static_cast<int32_t>(dice.UpTo(3) | dice.UpTo(3) << 8 | dice.UpTo(2) << 16 | dice.UpTo(2) << 24);
        constexpr DataType kB = kDataTypeOf<typename Matmul::BType::T>;
        const MxCase cases[] = {{shape, kA, kB, a, b, seed + 1}, {shape, kA, kB, a, b, seed + 40}};
        const Dense bias = Dense::Random(1, shape.n, seed);
        const Gm<float> gmBias = Upload<float>(bias.values);
        Bench bench;
        bench.Run([&] {
            Matmul mm;
            mm.Init(&tiling);
            mm.SetSwitches(switches);
            Give(mm, cases[0], a, b);
            mm.IterateAll(cases[0].gmC.Tensor());
            Give(mm, cases[1], a, b);
            mm.SetBias(gmBias.Tensor());
            while (mm.Iterate()) {
                mm.GetTensorC(cases[1].gmC.Tensor());
            }
            mm.End();
        });
        bench.Expect(Download(cases[0].gmC), cases[0].Product().values);
        bench.Expect(Download(cases[1].gmC), (cases[1].Product() + bias).values);
    }
}

TEST(MxObject, MultipliesFp8) { ExpectProducts<Fp8Object>(16); }

TEST(MxObject, MultipliesFp4) {
    ExpectProducts<Object<Scaled<fp4x2_e2m1_t, CubeFormat::NZ>, Scaled<fp4x2_e1m2_t>>>(16);
}

TEST(MxObject, FetchesScalesAsSeldomAsMxTypeParaSays) {
    const MxLayout nz{true, true, true, true};
    const MxCase x({16, 16, 512}, DataType::E4M3, DataType::E5M2, {}, nz);
    TCubeTiling tiling = TilingFor({16, 16, 512}, {16, 16, 64});
    tiling.stepKa = tiling.stepKb = 1;
    Bench bench;
    for (const int32_t span : {1, 4, 127}) {
        tiling.mxTypePara = 0x01010100 | span;
        bench.Run([&] {
            Fp8Object mm;
            mm.Init(&tiling);
            mm.SetSwitches(Mdl());
            Give(mm, x, {}, nz);
            mm.IterateAll(x.gmC.Tensor());
            mm.End();
        });
        bench.Expect(Download(x.gmC), x.Product().values);
        EXPECT_EQ(bench.Count("DataCopy", "MTE2"), 3U * 8 + static_cast<size_t>(detail::CeilDiv(8, span)));
    }
    bench.Refuses(Rule::MissingCall, Field::SetTensorScaleA, [&] {
        Fp8Object mm;
        mm.Init(&tiling);
        mm.SetTensorA(x.gmA.Tensor<fp8_e4m3fn_t>());
        mm.SetTensorB(x.gmB.Tensor<fp8_e5m2_t>());
        mm.IterateAll(x.gmC.Tensor());
    });
}

template <class T>
LocalTensor<T> Brought(TPosition position, uint32_t kilobytes, const Gm<uint8_t>& from, size_t bytes) {
    const LocalTensor<uint8_t> to(position, kilobytes << 10, static_cast<uint32_t>(bytes / 32 * 32));
    AscendC::DataCopy(to, from.Tensor(), to.GetSize());
    return to.ReinterpretCast<T>();
}

TEST(MxObject, TakesOperandsAndScalesFromUbAndL1) {
    using TypeA = Scaled<fp8_e4m3fn_t, CubeFormat::ND, TPosition::VECOUT>;
    using TypeB = MatmulTypeWithScale<TPosition::TSCM, TPosition::GM, CubeFormat::NZ, fp8_e4m3fn_t, true, TPosition::GM,
                                      CubeFormat::ND>;
    using TypeC = MatmulTypeWithScale<TPosition::GM, TPosition::TSCM, CubeFormat::ND, fp8_e4m3fn_t, true, TPosition::GM,
                                      CubeFormat::NZ>;
    const GemmCoord shape{40, 48, 192};
    const TCubeTiling tiling = TilingFor(shape, {32, 32, 64});
    for (const bool isKInner : {true, false}) {
        const MxLayout a{isKInner, false, isKInner};
        const MxLayout b{isKInner, true, !isKInner};
        const MxCase x(shape, DataType::E4M3, DataType::E4M3, a, b);
        const MxCase y(shape, DataType::E4M3, DataType::E4M3, {true, false, true, true}, b);
        const Bytes rows = x.a.Packed(DataType::E4M3, a, 32);
        const Bytes scales = x.a.Scales(a, 16);
        const Gm<uint8_t> gmRows(rows);
        const Gm<uint8_t> gmScales(scales);
        Bench bench(KernelType::MixAic1To1);
        bench.Run([&] {
            AscendC::TPipe pipe;
            MatmulClient<TypeA, TypeB, InGm<float>, InGm<float>, CFG_MDL> first;
            MatmulClient<TypeC, TypeB, InGm<float>> second;
            REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), first, &tiling, second, &tiling);
            const auto l1 = Brought<fp8_e4m3fn_t>(TPosition::TSCM, 400, x.gmB, x.b.Packed(DataType::E4M3, b).size());
            first.SetTensorA(Brought<fp8_e4m3fn_t>(TPosition::VECOUT, 0, gmRows, rows.size()), !isKInner);
            first.SetTensorScaleA(Brought<fp8_e8m0_t>(TPosition::VECOUT, 64, gmScales, scales.size()), !isKInner);
            first.SetTensorB(l1, isKInner);
            first.SetTensorScaleB(x.gmScalesB.Tensor<fp8_e8m0_t>(), !isKInner);
            first.IterateAll(x.gmC.Tensor());
            second.SetTensorA(y.gmA.Tensor<fp8_e4m3fn_t>());
            second.SetTensorScaleA(Brought<fp8_e8m0_t>(TPosition::TSCM, 500, y.gmScalesA, size_t{48} * 6));
            second.SetTensorB(l1, isKInner);
            second.SetTensorScaleB(y.gmScalesB.Tensor<fp8_e8m0_t>(), !isKInner);
            second.IterateAll(y.gmC.Tensor());
        });
        bench.Expect(Download(x.gmC), x.Product().values);
        bench.Expect(Download(y.gmC), y.Product().values);
    }
}

}  // namespace mx
}  // namespace
}  // namespace cubekit::test::object
