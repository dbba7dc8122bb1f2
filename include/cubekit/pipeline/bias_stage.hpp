// The bias on its way into the accumulator.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/tile/310p/accumulator.hpp"
#include "cubekit/tile/a2/loads.hpp"

namespace cubekit::detail {

/// From GM through L1 to the bias table, from which the first Mmad of a tile starts. On a chip with no table it goes to
/// UB, from which the vector unit spreads it over the accumulator.
template <class ArchTag, class Bias>
class BiasStage {
    using HardEvent = AscendC::HardEvent;
    static constexpr bool kHasTable = ArchTag::kValue.abilities.biasTable;

public:
    /// With 0 elements it takes no room.
    CUBEKIT_DEVICE void Open(CoreResources& resources, uint64_t elements) {
        buffer_.Open(resources, elements != 0 ? 1 : 0, elements * sizeof(Bias));
        toCube_.Open(resources, kHasTable ? 0 : 1);  // The table's event is that of L0Stage.
    }

    CUBEKIT_DEVICE void Close() {
        buffer_.Close();
        toCube_.Close();
    }

    /// Starts to fetch one row of values.
    CUBEKIT_DEVICE void Fetch(const GlobalMatrix<Bias>& bias) {
        CUBEKIT_WORKS_ON("bias");
        buffer_.Claim(0);
        if constexpr (kHasTable) {
            CopyRowToL1(buffer_[0], bias.Data(), bias.Columns());
        } else {
            AscendC::DataCopy(buffer_[0], bias.Data(), bias.Columns());
        }
        buffer_.Publish(0);
        Use(buffer_[0]);
    }

    /// In place of Fetch, for a row that is already in L1 or UB.
    CUBEKIT_DEVICE void Use(const AscendC::LocalTensor<Bias>& row) { row_ = row; }

    /// With a table: call with the loads of the tile's first Mmad.
    template <class Accumulator>
    CUBEKIT_DEVICE void LoadInto(const AscendC::LocalTensor<Accumulator>& table, uint32_t columns) {
        CUBEKIT_WORKS_ON("bias");
        buffer_.Await(0);
        LoadBiasTable<ArchTag>(table, row_, columns);
        buffer_.Release(0);
    }

    /// Without one: call just before the tile's first Mmad.
    CUBEKIT_DEVICE void SpreadOver(const AccumulatorTile<Bias>& tile) {
        CUBEKIT_WORKS_ON("bias");
        buffer_.Await(0);
        AscendC::PipeBarrier<PIPE_V>();  // The same pipe has just read the last tile out.
        SpreadBias(tile.data, row_, tile.rows, AlignUp(tile.columns, kFractalRows));
        buffer_.Release(0);
        toCube_.Pass();
    }

private:
    StagedBuffer<Bias, kHasTable ? AscendC::TPosition::C1 : AscendC::TPosition::VECIN,
                 kHasTable ? HardEvent::MTE2_MTE1 : HardEvent::MTE2_V,
                 kHasTable ? HardEvent::MTE1_MTE2 : HardEvent::V_MTE2>
        buffer_;
    EventSlots<kHasTable ? HardEvent::MTE1_M : HardEvent::V_M> toCube_;
    AscendC::LocalTensor<Bias> row_;
};

}  // namespace cubekit::detail
