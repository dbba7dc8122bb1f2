// The steps of the stores that give each block of a row a scale.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/block_store_node.hpp"
#include "cubekit/epilogue/lowering.hpp"
#include "cubekit/tile/950/register_blocks.hpp"

namespace cubekit::detail {

/// A register holds two whole MX blocks. The pitches count bytes.
template <DataType kType, uint32_t kValue>
struct MxStoreStep {
    static constexpr StepsUse kUse{kValue};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run([[maybe_unused]] const Place<Ops>& at) const {
        if constexpr (kPhase == Phase::Row) {
            constexpr uint32_t kPerByte = ElementsPerByte(kType);
            const UbPointer<uint8_t> first = elements + at.row * pitch + at.column / kPerByte;
            const UbPointer<uint8_t> pair = scales + at.row * scalePitch + at.column / kMxBlock;
            StoreMxLanes(at.v, reinterpret_cast<UbPointer<ElementOf<kType>>>(first),
                         reinterpret_cast<UbPointer<ScalePair>>(pair), at.registers[kValue], roundsUp);
        }
    }

    UbPointer<uint8_t> elements;
    uint32_t pitch;
    UbPointer<uint8_t> scales;
    uint32_t scalePitch;
    bool roundsUp;
};

template <class S, DataType kType, class Child>
CUBEKIT_DEVICE auto Lower(const VisitorBlockStore<kType, DataType::E8M0, Child>& node, PieceSources& sources) {
    using Store = VisitorBlockStore<kType, DataType::E8M0, Child>;
    const auto child = Lower<S>(node.child, sources);
    Visit& visit = sources.visit;
    const Piece& piece = visit.piece;
    const UbBytes elements = visit.TakeOutput(StagingCost{Store::kElementStaging});
    const UbBytes scales = visit.TakeOutput(StagingCost{Store::kScaleStaging});
    if (node.ScaleCount(visit) > piece.Pitch() / kMxBlock) {  // No strip has the scale that completes the last pair.
        VectorOps(piece.rows * Store::kScalePitch / uint32_t{sizeof(float)})
            .Duplicate(scales.ReinterpretCast<float>(), 0.0F);
    }
    return InTurn(child, MxStoreStep<kType, decltype(child)::kUse.value>{
                             PointerTo(elements), piece.Pitch() / ElementsPerByte(kType), PointerTo(scales),
                             Store::kScalePitch, node.rule == MxScaleRule::RoundUp});
}

/// A block spans two strips, so the value passes through UB to a function that takes both at once.
template <class S, DataType kType, class Child>
CUBEKIT_DEVICE auto Lower(const VisitorBlockStore<kType, DataType::F32, Child>& node, PieceSources& sources) {
    using Store = VisitorBlockStore<kType, DataType::F32, Child>;
    using Ops = typename S::Ops;
    constexpr uint32_t kBlock = Store::kBlock;
    constexpr uint32_t kScalePitch = Store::kScalePitch / sizeof(float);
    const auto child = Spill<S>(node.child, sources);
    Visit& visit = sources.visit;
    const UbPointer<float> values = PointerTo(child.value.data);
    const auto elements =
        reinterpret_cast<UbPointer<ElementOf<kType>>>(PointerTo(visit.TakeOutput(StagingCost{Store::kElementStaging})));
    const auto scales =
        reinterpret_cast<UbPointer<float>>(PointerTo(visit.TakeOutput(StagingCost{Store::kScaleStaging})));
    const auto blocks = static_cast<uint16_t>(CeilDiv(visit.piece.columns, kBlock));
    const auto rows = static_cast<uint16_t>(visit.piece.rows);
    const uint32_t pitch = visit.piece.Pitch();
    uint32_t columnsLeft = visit.piece.columns;
    CUBEKIT_VECTOR_FUNCTION {
        Ops first;
        Ops second;
        for (uint16_t block = 0; block < blocks; ++block) {
            first.TakeLanes(columnsLeft);
            second.TakeLanes(columnsLeft);
            for (uint16_t row = 0; row < rows; ++row) {
                const uint32_t at = row * pitch + block * kBlock;
                StoreScaledBlock(first, second, elements + at, scales + row * kScalePitch + block, values + at);
            }
        }
    }
    return child;
}

}  // namespace cubekit::detail
