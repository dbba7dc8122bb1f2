// The bias on its way into the accumulator.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/tile/310p/accumulator.hpp"
#include "cubekit/tile/a2/loads.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// GM to L1 to the bias table, from which the first Mmad of a tile starts.
template <class Bias>
class TableBias {
    using HardEvent = AscendC::HardEvent;

public:
    /// With 0 elements it takes nothing.
    CUBEKIT_DEVICE void Open(CoreResources& resources, uint64_t elements) {
        l1_.Open(resources, elements != 0 ? 1 : 0, elements * sizeof(Bias));
    }

    CUBEKIT_DEVICE void Close() { l1_.Close(); }

    /// Starts to fetch one row of values.
    CUBEKIT_DEVICE void Fetch(const GlobalMatrix<Bias>& bias) {
        l1_.Claim(0);
        CopyRowToL1(l1_[0], bias.Data(), bias.Columns());
        l1_.Publish(0);
        Use(l1_[0]);
    }

    /// In place of Fetch, for a row that is already in L1.
    CUBEKIT_DEVICE void Use(const AscendC::LocalTensor<Bias>& row) { row_ = row; }

    /// Call with the loads of the tile's first Mmad.
    template <class Accumulator>
    CUBEKIT_DEVICE void LoadInto(const AscendC::LocalTensor<Accumulator>& table, uint32_t columns) {
        l1_.Await(0);
        LoadBiasTable(table, row_, columns);
        l1_.Release(0);
    }

private:
    StagedBuffer<Bias, AscendC::TPosition::C1, HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2> l1_;
    AscendC::LocalTensor<Bias> row_;
};

/// GM to UB, from which the vector unit spreads it over the accumulator.
template <class T>
class VectorBias {
    using HardEvent = AscendC::HardEvent;

public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, uint64_t elements) {
        ub_.Open(resources, elements != 0 ? 1 : 0, elements * sizeof(T));
        spread_.Open(resources, 1);
    }

    CUBEKIT_DEVICE void Close() {
        ub_.Close();
        spread_.Close();
    }

    CUBEKIT_DEVICE void Fetch(const GlobalMatrix<T>& bias) {
        ub_.Claim(0);
        AscendC::DataCopy(ub_[0], bias.Data(), bias.Columns());
        ub_.Publish(0);
        Use(ub_[0]);
    }

    /// In place of Fetch, for a row that is already in UB.
    CUBEKIT_DEVICE void Use(const AscendC::LocalTensor<T>& row) { row_ = row; }

    /// Call just before the tile's first Mmad.
    CUBEKIT_DEVICE void SpreadOver(const AccumulatorTile<T>& tile) {
        ub_.Await(0);
        AscendC::PipeBarrier<PIPE_V>();  // The same pipe has just read the last tile out.
        SpreadBias(tile.data, row_, tile.rows, AlignUp(tile.columns, kFractalRows));
        ub_.Release(0);
        spread_.Pass();
    }

private:
    StagedBuffer<T, AscendC::TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> ub_;
    EventSlots<HardEvent::V_M> spread_;
    AscendC::LocalTensor<T> row_;
};

template <class ArchTag, class Bias>
using BiasStage = std::conditional_t<ArchTag::kValue.abilities.biasTable, TableBias<Bias>, VectorBias<Bias>>;

}  // namespace cubekit::detail
