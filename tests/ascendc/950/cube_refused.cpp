// Programs that must not compile. See BuildTests.cmake for the form.
#include "kernel_operator.h"

namespace cubekit::test::refused {

using AscendC::LocalTensor;

void OnTheCubeUnit([[maybe_unused]] const LocalTensor<float>& c,
                   [[maybe_unused]] const LocalTensor<fp8_e4m3fn_t>& fp8) {
#ifdef CASE_MIXED_WIDTHS  // error: MmadMx multiplies two fp8 or two fp4 types
    AscendC::MmadMx(c, fp8, fp8.ReinterpretCast<fp4x2_e2m1_t>(), AscendC::MmadParams());
#endif
#ifdef CASE_OLDER_FIXPIPE  // error: use FixpipeParamsArch3510
    AscendC::FixpipeParams<float> params;
#endif
#ifdef CASE_CLIP  // error: SetFixPipeClipRelu is not emulated: the 950.s Fixpipe cannot clip
    AscendC::SetFixPipeClipRelu(0);
#endif
}

}  // namespace cubekit::test::refused
