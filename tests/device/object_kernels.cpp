// Kernels that together reach all of the Matmul object's device code. They are only compiled.
#include "cubekit/object/matmul.hpp"

namespace cubekit::test::object {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;

template <class T, CubeFormat kFormat = CubeFormat::ND, LayoutMode kLayout = LayoutMode::NONE>
using InGm = MatmulType<TPosition::GM, kFormat, T, false, kLayout>;
template <class T, LayoutMode kLayout = LayoutMode::NONE>
using InUb = MatmulType<TPosition::VECOUT, CubeFormat::ND, T, false, kLayout>;
template <class T>
using InL1 = MatmulType<TPosition::TSCM, CubeFormat::NZ, T>;
using Batched = InGm<half, CubeFormat::ND, LayoutMode::NORMAL>;

template <class Object, class Use>
CUBEKIT_DEVICE void With(const Use& use) {
    AscendC::TPipe pipe;
    const TCubeTiling tiling;
    Object mm;
    CUBEKIT_REGISTER_MATMUL(&pipe, nullptr, mm, &tiling);
    mm.Init(static_cast<const __gm__ TCubeTiling*>(nullptr));
    use(mm);
    mm.End();
}

template <class A, class B, class C, class Bias, class Object>
CUBEKIT_DEVICE void MultiplyInGm(Object& mm) {
    mm.SetOrgShape(1, 1, 1);
    mm.SetSingleShape(1, 1, 1);
    mm.SetTensorA(GlobalTensor<A>{});
    mm.SetTensorB(GlobalTensor<B>{});
    mm.SetBias(GlobalTensor<Bias>{});
    mm.ClearBias();
    mm.IterateAll(GlobalTensor<C>{});
    while (mm.Iterate()) {
        mm.GetTensorC(GlobalTensor<C>{});
    }
}

#if CUBEKIT_NPU_ARCH == 2002

__global__ void OnTheCoupledChip() {
    With<MatmulImpl<InGm<half>, InGm<int8_t>, InUb<float>, InGm<float>, CFG_DYNAMIC>>([](auto& mm) {
        mm.SetLocalWorkspace({});
        mm.SetAntiQuantScalar(half{}, half{});
        mm.SetAntiQuantVector({}, {});
        mm.GetTensorC(LocalTensor<float>{});
        MultiplyInGm<half, int8_t, float, float>(mm);
    });
    With<MatmulImpl<InGm<half>, InGm<half>, InGm<half>, InUb<float>>>([](auto& mm) {
        mm.SetBias(LocalTensor<float>{});
        MultiplyInGm<half, half, half, float>(mm);
    });
    With<MatmulImpl<Batched, Batched, InUb<half, LayoutMode::NORMAL>, InGm<float>>>(
        [](auto& mm) { mm.IterateBatch(LocalTensor<half>{}, false, 0, false); });
}

#else

CUBEKIT_DEVICE void CopyIn(const LocalTensor<int8_t>& /*l1*/, const __gm__ void* /*gm*/, int /*row*/, int /*column*/,
                           int /*rows*/, int /*columns*/, uint64_t /*info*/, uint64_t /*data*/) {}
CUBEKIT_DEVICE void CopyOut(const __gm__ void* /*gm*/, const LocalTensor<int8_t>& /*l0c*/, const void* /*params*/,
                            uint64_t /*info*/, uint64_t /*data*/) {}

__global__ __cube__ void OnTheCubeCore() {
    With<MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, CFG_DYNAMIC,
                    MatmulCallBackFunc<CopyOut, CopyIn, CopyIn>>>([](auto& mm) {
        mm.SetSwitches({});
        mm.SetUserDefInfo(0);
        mm.SetSelfDefineData(0);
        mm.SetSubBlockIdx(mm.GetSubBlockIdx());
        MultiplyInGm<half, half, float, float>(mm);
    });
    With<MatmulImpl<InGm<float>, InGm<float>, InGm<float>, InGm<float>, CFG_MDL, MatmulCallBackFunc<>,
                    TrianUpperMatmulPolicy>>([](auto& mm) {
        mm.SetHF32(true);
        mm.SetNBatchOutNum(1);
        MultiplyInGm<float, float, float, float>(mm);
    });
    using Sparse = SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>;
    With<MatmulImpl<InGm<int8_t>, Sparse, InGm<half>, InGm<int32_t>, CFG_MDL>>([](auto& mm) {
        mm.SetSparseIndex({});
        mm.SetQuantScalar(0);
        mm.SetQuantVector(GlobalTensor<uint64_t>{});
        mm.SetQuantVector(LocalTensor<uint64_t>{});
        mm.SetWorkspace(GlobalTensor<half>{});
        mm.SetWorkspace(static_cast<__gm__ const half*>(nullptr), 0);
        MultiplyInGm<int8_t, int8_t, half, int32_t>(mm);
    });
    With<MatmulImpl<InL1<half>, InL1<half>, InL1<half>, InGm<float>>>([](auto& mm) {
        mm.SetTensorA(LocalTensor<half>{});
        mm.SetTensorB(LocalTensor<half>{});
        mm.IterateAll(LocalTensor<half>{});
        mm.GetTensorC(LocalTensor<half>{});
    });
    With<MatmulImpl<InGm<half, CubeFormat::SCALAR>, InGm<half, CubeFormat::SCALAR>,
                    MatmulType<TPosition::CO1, CubeFormat::NZ, float>>>([](auto& mm) {
        mm.SetTensorA(half{});
        mm.SetTensorB(half{});
        mm.Iterate(false, LocalTensor<float>{});
    });
    With<MatmulImpl<Batched, Batched, Batched, InGm<float>>>([](auto& mm) {
        mm.SetBatchNum(1, 1);
        mm.IterateBatch(GlobalTensor<half>{}, false, 0, false);
    });
}

__global__ __mix__(1, 2) void WithATilingInGm(const __gm__ TCubeTiling* tiling) {
    AscendC::TPipe pipe;
    MatmulClient<InGm<half>, InGm<half>, InGm<float>> mm;
    CUBEKIT_REGISTER_MATMUL(&pipe, nullptr, mm, tiling);
}

constexpr MatmulConfig kDualMaster = [] {
    MatmulConfig config = CFG_NORM;
    config.enableMixDualMaster = true;
    return config;
}();

__global__ __mix__(1, 2) void FromTheVectorCores() {
    detail::MatmulLink().CopyToL1({}, {}, 0);
    With<MatmulClient<InUb<int8_t>, InUb<int8_t>, InUb<half>, InUb<int32_t>, CFG_DYNAMIC>>([](auto& mm) {
        const LocalTensor<half> c;
        mm.Init(nullptr);
        mm.SetLocalWorkspace({});
        mm.SetTensorA(LocalTensor<int8_t>{});
        mm.SetTensorB(LocalTensor<int8_t>{});
        mm.SetBias(LocalTensor<int32_t>{});
        mm.SetQuantVector(LocalTensor<uint64_t>{});
        mm.SetWorkspace(GlobalTensor<half>{});
        mm.SetWorkspace(static_cast<__gm__ const half*>(nullptr), 0);
        mm.IterateAll(c);
        mm.template Iterate<false>();
        mm.GetTensorC(c);
        mm.GetTensorC(mm.template GetTensorC<false>(), c);
        mm.template GetTensorC<false, true>(c, 0, false, 1, 1);
        mm.AsyncGetTensorC(c);
        mm.WaitGetTensorC();
    });
    With<MatmulClient<InGm<half>, InGm<half>, InGm<float>>>([](auto& mm) {
        MultiplyInGm<half, half, float, float>(mm);
        mm.WaitIterateAll();
    });
    With<MatmulClient<Batched, Batched, InUb<half, LayoutMode::NORMAL>, InGm<float>, CFG_DYNAMIC>>([](auto& mm) {
        const LocalTensor<half> c;
        mm.IterateBatch(c, 1, 1, false);
        mm.IterateNBatch(1, 1, 1, false);
        mm.IterateBatch(mm.GetBatchC(1, 1), 1, 1, false);
        mm.GetBatchC(c, 1, 1);
    });
    With<MatmulClient<InGm<half>, InGm<half>, InGm<float>, InGm<float>, kDualMaster>>(
        [](auto& mm) { mm.IterateAll(GlobalTensor<float>{}); });
}

#endif

}  // namespace cubekit::test::object
