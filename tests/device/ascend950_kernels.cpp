// Kernels that together reach the device code that only a build for the Ascend 950 has or uses. They are only compiled.
#include "cubekit/host/matrix.hpp"
#include "cubekit/kernel/basic_matmul.hpp"
#include "cubekit/kernel/block_scaled_matmul.hpp"
#include "cubekit/kernel/dequantising_matmul.hpp"
#include "cubekit/kernel/flash_attention.hpp"
#include "cubekit/kernel/mixed_matmul.hpp"
#include "cubekit/kernel/scale_prologue.hpp"
#include "cubekit/object/matmul.hpp"

namespace cubekit::test::ascend950 {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;

template <class T, CubeFormat kFormat = CubeFormat::ND, bool kIsShared = false>
using InGm = MatmulType<TPosition::GM, kFormat, T, false, LayoutMode::NONE, kIsShared>;
template <class T>
using InUb = MatmulType<TPosition::VECIN, CubeFormat::ND, T>;
template <class T, TPosition kScales>
using Scaled = MatmulTypeWithScale<TPosition::GM, kScales, CubeFormat::ND, T>;

template <class Object, class Use>
CUBEKIT_DEVICE void With(const Use& use) {
    AscendC::TPipe pipe;
    const TCubeTiling tiling;
    Object mm;
    CUBEKIT_REGISTER_MATMUL(&pipe, nullptr, mm, &tiling);
    use(mm);
    mm.SetTensorA(GlobalTensor<typename Object::AType::T>{});
    mm.SetTensorB(GlobalTensor<typename Object::BType::T>{});
    mm.IterateAll(GlobalTensor<typename Object::CType::T>{});
    mm.End();
}

CUBEKIT_DEVICE void CopyOut(const __gm__ void* /*gm*/, const LocalTensor<int8_t>& /*l0c*/, const void* /*params*/,
                            uint64_t /*info*/, uint64_t /*data*/) {}

__global__ __cube__ void OnTheCubeCore() {
    using Fp4 = Scaled<fp4x2_e2m1_t, TPosition::TSCM>;
    With<MatmulImpl<Fp4, Fp4, InUb<bfloat16_t>>>([](auto& mm) {
        mm.SetTensorScaleA(LocalTensor<fp8_e8m0_t>{});
        mm.SetTensorScaleB(LocalTensor<fp8_e8m0_t>{});
        mm.IterateAll(LocalTensor<bfloat16_t>{});
    });
    With<MatmulImpl<InGm<hifloat8_t>, InGm<hifloat8_t>, InGm<hifloat8_t, CubeFormat::COLUMN_MAJOR>, InGm<float>,
                    CFG_MDL, MatmulCallBackFunc<CopyOut>>>([](auto& mm) { mm.SetQuantScalar(0); });
}

__global__ __mix__(1, 2) void OnTheVectorCores() {
    With<MatmulClient<Scaled<fp8_e4m3fn_t, TPosition::VECOUT>, Scaled<fp8_e5m2_t, TPosition::GM>, InGm<float>>>(
        [](auto& mm) {
            mm.SetTensorScaleA(LocalTensor<fp8_e8m0_t>{});
            mm.SetTensorScaleB(LocalTensor<fp8_e8m0_t>{});
            mm.SetTensorScaleA(GlobalTensor<fp8_e8m0_t>{});
            mm.SetTensorScaleB(GlobalTensor<fp8_e8m0_t>{});
        });
    using Shared = InGm<float, CubeFormat::ND, true>;
    With<MatmulClient<Shared, Shared, InUb<float>, InGm<float>, CFG_NORM, MatmulCallBackFunc<>, SplitNMatmulPolicy>>(
        [](auto& mm) {
            mm.GetTensorC(LocalTensor<float>{});
            mm.IterateAll(LocalTensor<float>{});
        });
}

__global__ __mix__(1, 2) void AnMxProduct() {
    using Fp4 = MxMatrixType<fp4x2_e2m1_t, Order::Dynamic>;
    detail::ScalePrologue<DefaultMatmul<CFG_DYNAMIC, Fp4, Fp4, float>>{}({});
}

template <class Type>
using Streaming = DequantisingMatmul<MixedMatmul<
    BlockMmad<CFG_DYNAMIC, Type, Type, void, Ascend950, StreamedWeights<typename Type::Element>>,
    BlockEpilogue<EpilogueStore, CFG_DYNAMIC, AccumulatorType<typename Type::Element>>, WorkScheduler<CFG_DYNAMIC>>>;

__global__ __mix__(1, 2) void QuantisedWeights() {
    Streaming<MatrixType<bfloat16_t, Order::Dynamic>>{}({});
    Streaming<MatrixType<half, Order::Dynamic>>{}({});
    Streaming<MxMatrixType<fp8_e4m3fn_t, Order::Dynamic>>{}({});
}

__global__ __mix__(1, 2) void AProductWithBlockScales() {
    using Graph = VisitorAuxStore<DataType::BF16, Acc>;
    detail::BlockScaledMatmul<fp8_e4m3fn_t, fp8_e4m3fn_t, Graph, Ascend950>{}({});
}
__global__ __mix__(1, 2) void DirectAttention() { detail::FlashAttention<bfloat16_t, SoftCap, Ascend950>{}(); }

__global__ __cube__ void TheBasicKernel() {
    DefaultMatmul<CFG_DYNAMIC, MatrixType<int8_t>, MatrixType<int8_t>, int32_t, int32_t>{}({});
}

struct OnlyOnTensors {
    static constexpr uint32_t kTemps = 0;
    CUBEKIT_DEVICE void operator()(const VectorOps& v, const Values& out, const Values& x) const { v.Rint(out, x); }
};

struct OnEither {
    static constexpr uint32_t kTemps = 0;
    template <class Ops, class V>
    CUBEKIT_DEVICE void operator()(const Ops& v, const V& out, const V& x) const {
        v.Rint(out, x);
    }
};

struct OwnNode : Acc {};

template <class T>
constexpr MatrixView<T> kAny{};

/// Host code, which only gives its type.
inline auto EveryNode() {
    constexpr Var<0> kX;
    constexpr Var<1> kY;
    const VisitorGatheredRows<DataType::F16> gathered{};
    const auto loads = FirstHalf(Acc{} + Load(GraphOperand{}) + PerColumn(kAny<int8_t>)) * PerRow(kAny<hifloat8_t>) +
                       SecondHalf(Acc{}) / PerTensor(kAny<int32_t>) - gathered;
    const auto functions = Exp(Ln(Sqrt(LeakyRelu(Clamp(Activate(Activation::Gelu, kY), kY, kY), 0.5F)))) / 3;
    return Let(kX, loads, Store(GraphOperand{}, Let(kY, Apply(OnEither{}, kX), CastTo<fp8_e5m2_t>(functions))),
               StoreMx(kAny<fp4x2_e2m1_t>, kAny<uint8_t>, Apply(OnlyOnTensors{}, -kX)),
               StoreBlockScaled(kAny<fp8_e4m3fn_t>, kAny<float>, kX), QuantizeRows(kAny<hifloat8_t>, kAny<float>, kX),
               ScatterAdd(kAny<half>, kAny<int32_t>, kX), ReduceEachRow(Reduction::Max, kAny<float>, kX),
               ReduceEachColumn(Reduction::Sum, kAny<float>, kX), ReduceAll(Reduction::Min, kAny<float>, kX));
}

template <class Graph>
using EpilogueOf = BlockEpilogue<EpilogueVisitor<true>, CFG_DYNAMIC, float, Graph>;
using OfEveryNode = EpilogueOf<decltype(EveryNode())>;

__global__ __vector__ void GraphsInRegisters() {
    CoreResources resources;
    OfEveryNode epilogue(resources, {}, {}, nullptr);
    epilogue(OfEveryNode::Input{});
    epilogue.Finish();
    EpilogueOf<VisitorAuxStore<DataType::F16, OwnNode>> own(resources, {}, {}, nullptr);
    own(LocalMatrix<float>{}, 0, 0);
    BlockEpilogue<EpilogueVisitor<>, CFG_DYNAMIC, int32_t, detail::PlainStore> exact(resources, {}, {}, nullptr);
    exact(GlobalMatrix<int32_t>{}, 0, 0);
    EpilogueOf<VisitorForward<DataType::F16, Acc>> forwarding(resources, {}, {}, nullptr);
    forwarding({}, GlobalMatrix<half>{});
}

__global__ __cube__ void OfAnyFormat() {
    using Plain = detail::OfAnyFormat<MatrixType<fp8_e4m3fn_t>>;
    using Mx = detail::OfAnyFormat<MxMatrixType<fp4x2_e2m1_t>>;
    detail::MultiplyAsPlanned<Plain, Ascend950>({}, {}, LocalTensor<fp8_e4m3fn_t>{}, {}, nullptr, {});
    detail::MultiplyAsPlanned<Mx, Ascend950>({}, {}, LocalTensor<fp4x2_e2m1_t>{}, {}, nullptr, {});
}

}  // namespace cubekit::test::ascend950
