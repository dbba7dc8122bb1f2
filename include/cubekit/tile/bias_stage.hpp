// The bias on its way into the accumulator.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "cubekit/tile/gm_to_l1.hpp"
#include "cubekit/tile/staged_buffer.hpp"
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
    CUBEKIT_DEVICE BiasStage(CoreResources& resources, uint64_t elements)
        : l1_(resources, elements != 0 ? 1 : 0, elements * sizeof(Bias)),
          table_(resources, elements != 0 ? 1 : 0, elements * sizeof(Accumulator)) {}

    /// Starts to fetch one row of values.
    CUBEKIT_DEVICE void Fetch(const GlobalMatrix<Bias>& bias) {
        columns_ = bias.Columns();
        // ND2NZ of one row reads exactly its bytes, where a block copy would read past the end of the bias.
        AscendC::Nd2NzParams row(1, 1, static_cast<uint16_t>(columns_), 0, static_cast<uint16_t>(columns_), 1, 1, 0);
        l1_.Claim(0);
        AscendC::DataCopy(l1_[0], bias.Data(), row);
        l1_.Publish(0);
    }

    /// The tile's first Mmad.
    template <class T>
    CUBEKIT_DEVICE void Multiply(const AscendC::LocalTensor<Accumulator>& c, const AscendC::LocalTensor<T>& a,
                                 const AscendC::LocalTensor<T>& b, const AscendC::MmadParams& params) {
        const auto bursts = static_cast<uint16_t>(CeilDiv(columns_ * sizeof(Bias), kBiasBurstBytes));
        l1_.Await(0);
        table_.Claim(0);
        AscendC::DataCopy(table_[0], l1_[0], AscendC::DataCopyParams(1, bursts, 0, 0));
        l1_.Release(0);
        table_.HandOver(0);
        AscendC::Mmad(c, a, b, table_[0], params);
        table_.Release(0);
    }

private:
    StagedBuffer<Bias, AscendC::TPosition::C1, HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2> l1_;
    StagedBuffer<Accumulator, AscendC::TPosition::C2, HardEvent::MTE1_M, HardEvent::M_MTE1> table_;
    uint32_t columns_ = 0;
};

}  // namespace cubekit::detail
