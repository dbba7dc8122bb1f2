// Programs that must not compile. See BuildTests.cmake for the form.
#define CUBEKIT_BASIC_API_ONLY
#include "kernel_operator.h"

namespace cubekit::test::refused {

void AddLongs(const AscendC::LocalTensor<int64_t>& x) {
    AscendC::Add(x, x, x, 8);
#ifdef CASE_ONLY_WITH_A_COUNT  // error: Add does not take this element type on the 950, or only with a count
    AscendC::Add(x, x, x, 8, 1, {});
#endif
}

}  // namespace cubekit::test::refused
