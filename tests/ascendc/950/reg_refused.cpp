// Calls on registers that the chip does not have.
#include "kernel_operator.h"

using namespace AscendC::Reg;  // NOLINT(google-build-using-namespace)

void Kernel([[maybe_unused]] RegTensor<float>& floats, [[maybe_unused]] RegTensor<int8_t>& bytes,
            [[maybe_unused]] float* pointer, [[maybe_unused]] const MaskReg& mask) {
#ifdef CASE_TYPE  // error: Exp of registers does not take this type
    Exp(bytes, bytes, mask);
#endif

#ifdef CASE_BARRIER  // error: LocalMemBar has no such pair
    LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>();
#endif

#ifdef CASE_DISTRIBUTION  // error: this distribution is not emulated
    LoadAlign<float, LoadDist::DIST_SPLT2CHN_B16>(floats, pointer);
#endif
}

static_assert([] {
    int pairs = 0;
    for (int both = 0; both < 36; ++both) {
        pairs += AscendC::emu::IsBarrier(static_cast<MemType>(both / 6), static_cast<MemType>(both % 6)) ? 1 : 0;
    }
    return pairs == 12;
}());
