// The bias on its way into the accumulator.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/tile/gm_to_l1.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

template <class ArchTag, class Bias, class Accumulator>
class BiasStage;

/// GM to L1 to the bias table, from which the first Mmad of a tile starts.
template <class Bias, class Accumulator>
class BiasStage<AtlasA2, Bias, Accumulator> {
    using HardEvent = AscendC::HardEvent;

public:
    /// With 0 elements it takes nothing.
    CUBEKIT_DEVICE void Open(CoreResources& resources, uint64_t elements) {
        l1_.Open(resources, elements != 0 ? 1 : 0, elements * sizeof(Bias));
        table_.Open(resources, elements != 0 ? 1 : 0, elements * sizeof(Accumulator));
    }

    CUBEKIT_DEVICE void Close() { l1_.Close(); }

    /// Starts to fetch one row of values.
    CUBEKIT_DEVICE void Fetch(const GlobalMatrix<Bias>& bias) {
        l1_.Claim(0);
        CopyRowToL1(l1_[0], bias.Data(), bias.Columns());
        l1_.Publish(0);
        Use(l1_[0], bias.Columns());
    }

    /// In place of Fetch, for a row that is already in L1.
    CUBEKIT_DEVICE void Use(const AscendC::LocalTensor<Bias>& row, uint32_t columns) {
        row_ = row;
        columns_ = columns;
    }

    /// Call with the loads of the tile's first Mmad.
    CUBEKIT_DEVICE void Stage() {
        const auto bursts = static_cast<uint16_t>(CeilDiv(columns_ * sizeof(Bias), kBiasBurstBytes));
        l1_.Await(0);
        AscendC::DataCopy(table_[0], row_, AscendC::DataCopyParams(1, bursts, 0, 0));
        l1_.Release(0);
    }

    template <class Multiplier>
    CUBEKIT_DEVICE void Start(const AscendC::LocalTensor<Accumulator>& /*c*/, AscendC::MmadParams params,
                              const Multiplier& multiply) {
        params.cmatrixSource = true;  // The table is read from its start, which is where it was allocated.
        multiply(params);
    }

private:
    StagedBuffer<Bias, AscendC::TPosition::C1, HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2> l1_;
    SlotBuffer<Accumulator, AscendC::TPosition::C2> table_;
    AscendC::LocalTensor<Bias> row_;
    uint32_t columns_ = 0;
};

/// GM to UB, from which the vector unit spreads it over the accumulator.
template <class T>
class BiasStage<Atlas310P, T, T> {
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
        row_ = ub_[0];
    }

    /// In place of Fetch, for a row that is already in UB.
    CUBEKIT_DEVICE void Use(const AscendC::LocalTensor<T>& row, uint32_t /*columns*/) { row_ = row; }

    CUBEKIT_DEVICE void Stage() {}

    template <class Multiplier>
    CUBEKIT_DEVICE void Start(const AscendC::LocalTensor<T>& c, const AscendC::MmadParams& params,
                              const Multiplier& multiply) {
        const uint32_t rowFractals = CeilDiv(uint32_t{params.m}, kFractalRows);
        ub_.Await(0);
        AscendC::PipeBarrier<PIPE_V>();  // The same pipe has just read the last tile out.
        for (uint32_t row = 0; row < rowFractals; ++row) {
            AscendC::BroadCastVecToMM(c[row * kFractalRows * kFractalRows], row_,
                                      static_cast<int32_t>(params.n / kFractalRows), 1, 0,
                                      static_cast<uint8_t>(rowFractals - 1));
        }
        ub_.Release(0);
        spread_.Pass();
        multiply(params);
    }

private:
    StagedBuffer<T, AscendC::TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> ub_;
    AscendC::LocalTensor<T> row_;
    EventSlots<HardEvent::V_M> spread_;
};

}  // namespace cubekit::detail
