// A graph of one node, which does on a vector core what Fixpipe would. Unlike Store, it keeps an int32 exact.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/epilogue/lowering.hpp"
#include "cubekit/epilogue/memory_nodes.hpp"
#include "cubekit/epilogue/operations.hpp"

namespace cubekit::detail {

struct PlainStore : OperandNode<DataType::None, Access::Kind::Store> {
    static constexpr GraphCost kCost{{}, {4}, 1};

    CUBEKIT_DEVICE Value Evaluate(Visit& visit) const {
        const UbBytes out = visit.TakeOutput({4});
        const VectorOps v(visit.piece.Count());
        if (Type() == DataType::I32) {
            AscendC::Maxs(out.ReinterpretCast<int32_t>(), visit.product.ReinterpretCast<int32_t>(),
                          relu ? 0 : INT32_MIN, static_cast<int32_t>(visit.piece.Count()));
            VectorOps::Finish();
        } else {
            if (relu) {
                v.Relu(visit.accumulator, visit.accumulator);
            }
            v.Narrow(out, visit.accumulator, Type(), {}, {});
        }
        return {visit.accumulator};
    }

    CUBEKIT_DEVICE void Flush(Visit& visit) const {
        CUBEKIT_WORKS_ON("C");
        StoreRows(At(visit.piece), visit.TakeOutput({4}), RowsOf(visit.piece));
    }

    bool relu;
};

template <uint32_t kValue>
struct WordReluStep {
    static constexpr StepsUse kUse{kValue};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE static void Run([[maybe_unused]] const Place<Ops>& at) {
        if constexpr (kPhase == Phase::Row) {
            at.v.MaxsOfWords(at.registers[kValue], at.registers[kValue], 0);
        }
    }
};

/// A product of int32 is stored only as that. Its words are moved as if they were floats.
template <class S>
CUBEKIT_DEVICE auto Lower(const PlainStore& node, PieceSources& sources) {
    constexpr uint32_t kValue = S::kFirst;
    constexpr bool kIsExact = S::kProduct == DataType::I32;
    const LoadStep<kIsExact ? DataType::F32 : S::kProduct, kValue> load{
        {PointerTo(sources.product[0]), sources.productPitch[0]}};
    const StoreStep<kIsExact ? DataType::F32 : DataType::None, kValue> store{
        {PointerTo(sources.visit.TakeOutput({4})), sources.visit.piece.Pitch(), node.Type()}};
    using Relu = std::conditional_t<kIsExact, WordReluStep<kValue>, OperationStep<cubekit::op::Relu, kValue, kValue>>;
    return InTurn(InTurn(load, OnlyIf(node.relu, Relu{})), store);
}

CUBEKIT_HOST_DEVICE PlainStore PlainStoreOf(GM_ADDR address, const Problem& problem, bool relu) {
    const Storage& c = problem.c;
    return {{{}, {address, problem.shape.m, problem.shape.n, c.pitch, c.type, true, c.groupStride}}, relu};
}

}  // namespace cubekit::detail
