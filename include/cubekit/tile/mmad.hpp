// One Mmad step.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/plan.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/tile/950/mmad.hpp"

namespace cubekit::detail {

template <class T>
CUBEKIT_DEVICE AscendC::MmadParams MmadStep(GemmCoord extent, bool startsFromZero, uint8_t unitFlag,
                                            bool isKPaddedTo16) {
    AscendC::MmadParams params;
    // With m = 1 the chip would read A as a plain vector. The second row is padding, and is never stored.
    params.m = static_cast<uint16_t>(Max(extent.m, 2));
    params.n = static_cast<uint16_t>(AlignUp(extent.n, kFractalRows));  // ND_ALIGN stores some padding.
    // int4 needs an even k. Only an A in NZ can have an odd one, and its padding holds zeros.
    params.k = static_cast<uint16_t>(AlignUp(extent.k, std::is_same_v<T, AscendC::int4b_t> ? 2 : 1));
    params.cmatrixInitVal = startsFromZero;
    params.unitFlag = unitFlag;
    params.kDirectionAlign = isKPaddedTo16;
    return params;
}

template <class ArchTag, class C, class T, class U>
CUBEKIT_DEVICE void Multiply(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<T>& a,
                             const AscendC::LocalTensor<U>& b, const AscendC::MmadParams& params,
                             [[maybe_unused]] bool isSparse) {
    if constexpr (ArchTag::kValue.abilities.sparseMmad && std::is_same_v<T, int8_t>) {
        if (isSparse) {
            AscendC::MmadWithSparse(c, a, b, params);
            return;
        }
    }
    AscendC::Mmad(c, a, b, params);
}

/// Starts from a bias table. The short form of Mmad reads the table from its start, and only it has a sparse twin.
template <class ArchTag, class C, class T, class U>
CUBEKIT_DEVICE void MultiplyFromTable(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<T>& a,
                                      const AscendC::LocalTensor<U>& b, const AscendC::LocalTensor<C>& table,
                                      AscendC::MmadParams params, bool isSparse) {
    params.cmatrixSource = true;
    if (table.address_.bufferAddr == 0) {
        Multiply<ArchTag>(c, a, b, params, isSparse);
    } else {
        AscendC::Mmad(c, a, b, table, params);
    }
}

/// Call between two Mmads that add to the same accumulator.
CUBEKIT_DEVICE void OrderAccumulation(GemmCoord extent) {
    if (extent.m / kFractalRows * (extent.n / kFractalRows) < kSelfOrderingFractals) {
        AscendC::PipeBarrier<PIPE_M>();
    }
}

}  // namespace cubekit::detail
