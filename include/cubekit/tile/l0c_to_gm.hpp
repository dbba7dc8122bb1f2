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

/// CO1 to CO2, converting the type, and then to GM a strip at a time.
template <class Output>
class AccumulatorStore<Atlas310P, Output> {
public:
    CUBEKIT_DEVICE AccumulatorStore(CoreResources& resources, GemmCoord base)
        : ub_(resources, 1, uint64_t{base.m} * base.n * sizeof(Output)) {}

    template <class Accumulator>
    CUBEKIT_DEVICE void operator()(const GlobalMatrix<Output>& destination, const AccumulatorTile<Accumulator>& tile) {
        constexpr uint16_t kStripBlocks = kFractalRows * sizeof(Output) / kBlockBytes;
        const AscendC::DataCopyParams fractals(static_cast<uint16_t>(tile.columns / kFractalRows),
                                               static_cast<uint16_t>(tile.PaddedRows() / kFractalRows), 0, 0);
        AscendC::DataCopyEnhancedParams asMatrix;
        asMatrix.blockMode = AscendC::BlockMode::BLOCK_MODE_MATRIX;
        ub_.Claim(0);
        AscendC::DataCopy(ub_[0], tile.data, fractals, asMatrix);
        ub_.HandOver(0);
        const AscendC::DataCopyParams rows(
            static_cast<uint16_t>(tile.rows), kStripBlocks, 0,
            static_cast<uint16_t>(destination.Pitch() / kBlockElements<Output> - kStripBlocks));
        for (uint32_t column = 0; column < tile.columns; column += kFractalRows) {
            AscendC::DataCopy(destination.Data()[column], ub_[0][column * tile.PaddedRows()], rows);
        }
        ub_.Release(0);
    }

private:
    StagedBuffer<Output, AscendC::TPosition::CO2, AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> ub_;
};

}  // namespace cubekit::detail
