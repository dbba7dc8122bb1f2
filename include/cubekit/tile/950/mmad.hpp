// The Mmad step of an MX product.
#pragma once

#include "cubekit/base/macros.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"

#if CUBEKIT_NPU_ARCH == 3510  // Other builds lack the call, and never instantiate a use of this.

namespace cubekit::detail {

/// `table` is the bias, or null. The scales lie beside the operands, where LoadScaledGrid has put them.
template <class T, class U>
CUBEKIT_DEVICE void MultiplyScaled(const AccumulatorTile<float>& c, const AscendC::LocalTensor<T>& a,
                                   const AscendC::LocalTensor<U>& b, const AscendC::LocalTensor<float>* table,
                                   AscendC::MmadParams params) {
    if (table != nullptr) {
        params.cmatrixSource = true;
        AscendC::MmadMx(c.data, a, b, *table, params);
    } else {
        AscendC::MmadMx(c.data, a, b, params);
    }
}

}  // namespace cubekit::detail

#endif
