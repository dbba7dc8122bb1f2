// The steps by which the cores of one group write each other's buffers: from L0C to UB, and from UB to L1.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/950/fixpipe.hpp"

namespace cubekit {

/// On a vector core. Both are NZ, of one extent: `from` in its UB, and `to` in its cube core's L1. The last strip is
/// copied whole. A template of T, so that a build for another chip can name it.
template <class T>
CUBEKIT_DEVICE void CopyStripsToL1(const LocalMatrix<T>& to, const LocalMatrix<T>& from) {
    const uint32_t rows = from.StoredRows();
    const uint32_t strips = detail::CeilDiv(from.StoredColumns(), detail::kBlockElements<T>);
    if (rows != 0 && strips != 0) {  // A row of a strip is one block.
        AscendC::DataCopy(to.Data(), from.Data(),
                          AscendC::DataCopyParams(static_cast<uint16_t>(strips), static_cast<uint16_t>(rows),
                                                  static_cast<uint16_t>(from.Pitch() - rows),
                                                  static_cast<uint16_t>(to.Pitch() - rows)));
    }
}

namespace detail {

/// How many of a tile's rows go to the first vector core. One Fixpipe can halve a tile only if it does not convert it.
/// Otherwise each core has a Fixpipe of its own, and the second must start at a fractal.
template <class Output>
CUBEKIT_HOST_DEVICE constexpr uint32_t FirstShareInUb(uint32_t rows) {
    const uint32_t half = CeilDiv(rows, 2);
    return sizeof(Output) == kAccumulatorBytes ? half : Min(AlignUp(half, kFractalRows), rows);
}

#if CUBEKIT_NPU_ARCH == 3510  // Other builds lack these calls, and never instantiate a use of this.

/// Gives each vector core its share of the tile's rows, at the same address and with that pitch.
template <class Output, class Accumulator>
CUBEKIT_DEVICE void ShareOutInUb(const AccumulatorTile<Accumulator>& tile, const AscendC::LocalTensor<Output>& to,
                                 uint32_t pitch) {
    constexpr AscendC::CO2Layout kRows = AscendC::CO2Layout::ROW_MAJOR;
    const uint32_t first = FirstShareInUb<Output>(tile.rows);
    const LocalMatrix<Output> share(to, first, AlignUp(tile.columns, kBlockElements<Output>), pitch);
    FixpipeModes modes;
    if constexpr (sizeof(Output) == kAccumulatorBytes) {
        modes.ub = UbTarget::SplitM;
        StoreInLayout<kRows, true>(share, tile, nullptr, modes);
    } else {
        for (uint32_t row = 0; row < tile.rows; row += first) {
            modes.ub = row == 0 ? UbTarget::First : UbTarget::Second;
            auto params = GeneralParamsIn<kRows>(share, tile, modes);
            params.mSize = static_cast<uint16_t>(Min(first, tile.rows - row));
            AscendC::Fixpipe<Output, Accumulator, kFixpipeConfig<kRows, true>>(to, tile.data[row * kFractalRows],
                                                                               params);
        }
    }
}

#endif

}  // namespace detail
}  // namespace cubekit
