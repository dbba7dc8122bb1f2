// What the library cannot do on the 950 does not compile.
#include "cubekit/host/gemm.hpp"
#include "cubekit/object/matmul.hpp"

using namespace cubekit;

[[maybe_unused]] Status Run([[maybe_unused]] const Device& device, [[maybe_unused]] const MatrixView<half>& x) {
#ifdef CASE_ONE_SIDE  // error: an MxScaled A needs an MxScaled B
    const MatrixView<fp8_e4m3fn_t> values;
    return Gemm(device, MxScaled(values, MatrixView<uint8_t>{}), values, x);
#endif
#ifdef CASE_BYTES_AS_VALUES  // error: view their bytes with AsFp8 or AsFp4
    static_cast<void>(MxScaled(MatrixView<uint8_t>{}, MatrixView<uint8_t>{}));
#endif
#ifdef CASE_INT4  // error: this chip multiplies no int4; widen both operands to int8_t first
    using In = MatmulType<AscendC::TPosition::GM, CubeFormat::ND, AscendC::int4b_t>;
    static_assert(sizeof(MatmulImpl<In, In, MatmulType<AscendC::TPosition::GM, CubeFormat::ND, int32_t>>) != 0);
#endif
#ifdef CASE_FP8_RESULT_ON_A2  // error: takes small floats only in the Ascend 950's registers
    return Gemm<CFG_DYNAMIC, AtlasA2>(device, x, x, Store(MatrixView<fp8_e4m3fn_t>{}, Acc{} * 2));
#endif
    return {};
}
