// A graph of one node, which does on a vector core what Fixpipe would. Unlike Store, it keeps an int32 exact.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/memory_nodes.hpp"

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

CUBEKIT_HOST_DEVICE PlainStore PlainStoreOf(GM_ADDR address, const Problem& problem, bool relu) {
    const Storage& c = problem.c;
    return {{{}, {address, problem.shape.m, problem.shape.n, c.pitch, c.type, true, c.groupStride}}, relu};
}

}  // namespace cubekit::detail
