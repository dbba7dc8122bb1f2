// Programs that must not compile. See BuildTests.cmake for the form.
#ifdef CASE_BASIC_ONLY  // error: Sigmoid
#define CUBEKIT_BASIC_API_ONLY
#endif

#include "cubekit/layout/basic_api.hpp"

#ifdef CASE_LIBRARY_ONLY  // error: Sigmoid
#else
#include "kernel_operator.h"
#endif

namespace cubekit::test::refused {

void CallHighLevel(const AscendC::LocalTensor<float>& x, [[maybe_unused]] const AscendC::LocalTensor<int32_t>& n) {
    AscendC::Gelu(x, x, 8);
    AscendC::Sigmoid(x, x);
#ifdef CASE_ONLY_ON_950  // error: Rint is not emulated
    AscendC::Rint(x, x, 8);
#endif
#ifdef CASE_CAST_OF_950  // error: the chip has no Cast between these two types
    AscendC::Cast(n.ReinterpretCast<uint8_t>(), n, AscendC::RoundMode::CAST_NONE, 8);
#endif
#ifdef CASE_TYPE  // error: Tanh takes half or float
    AscendC::Tanh(n, n);
#endif
}

}  // namespace cubekit::test::refused
