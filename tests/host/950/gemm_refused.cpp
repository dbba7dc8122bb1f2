// What the library cannot do on the 950 does not compile.
#include "cubekit/host/gemm.hpp"
#include "cubekit/object/matmul.hpp"

using namespace cubekit;

[[maybe_unused]] Status Run([[maybe_unused]] const Device& device, [[maybe_unused]] const MatrixView<half>& x) {
#ifdef CASE_GRAPH  // error: on the Ascend 950 a graph may only add a bias and apply ReLU
    return Gemm(device, x, x, Store(x, Acc{} * 2.0F));
#endif
#ifdef CASE_MIXED_KERNEL  // error: kernels for vector cores do not run on the Ascend 950 yet
    static_assert(sizeof(DefaultMixedMatmul<CFG_MDL, MatrixType<half>, MatrixType<half>, float, void, Ascend950>) != 0);
#endif
#ifdef CASE_INT4  // error: this chip multiplies no int4; widen both operands to int8_t first
    using In = MatmulType<AscendC::TPosition::GM, CubeFormat::ND, AscendC::int4b_t>;
    static_assert(sizeof(MatmulImpl<In, In, MatmulType<AscendC::TPosition::GM, CubeFormat::ND, int32_t>>) != 0);
#endif
    return {};
}
