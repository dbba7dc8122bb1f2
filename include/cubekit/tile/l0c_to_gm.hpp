// The accumulator's buffer, and its way out to global memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/mmad.hpp"
#include "cubekit/tile/staged_buffer.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// Fixpipe drains L0C on a separated chip, and the vector unit on a coupled one.
template <class ArchTag, class T>
using AccumulatorBuffer =
    StagedBuffer<T, AscendC::TPosition::CO1,
                 ArchTag::kValue.isSeparated ? AscendC::HardEvent::M_FIX : AscendC::HardEvent::M_V,
                 ArchTag::kValue.isSeparated ? AscendC::HardEvent::FIX_M : AscendC::HardEvent::V_M>;

template <class ArchTag, class Output>
class AccumulatorStore;

/// Fixpipe, converting NZ to ND and the type on the way.
template <class Output>
class AccumulatorStore<AtlasA2, Output> {
public:
    /// Fixpipe needs no buffer; the arguments are those that the coupled form needs.
    CUBEKIT_DEVICE AccumulatorStore(CoreResources& /*resources*/, GemmCoord /*base*/) {}

    template <class Accumulator>
    CUBEKIT_DEVICE void operator()(const GlobalMatrix<Output>& destination, const AccumulatorTile<Accumulator>& tile) {
        AscendC::FixpipeParamsV220 params;
        params.mSize = static_cast<uint16_t>(tile.rows);
        params.nSize = static_cast<uint16_t>(tile.columns);
        params.srcStride = static_cast<uint16_t>(tile.PaddedRows());
        params.dstStride = static_cast<uint32_t>(destination.Pitch());
        params.unitFlag = tile.usesUnitFlag ? kUnitFlagFlip : kUnitFlagOff;
        params.quantPre = std::is_same_v<Output, half>         ? QuantMode_t::F322F16
                          : std::is_same_v<Output, bfloat16_t> ? QuantMode_t::F322BF16
                                                               : QuantMode_t::NoQuant;
        AscendC::Fixpipe(destination.Data(), tile.data, params);
    }
};

}  // namespace cubekit::detail
