// The steps of the nodes that load and store.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/lowering.hpp"
#include "cubekit/epilogue/quantise_node.hpp"
#include "cubekit/epilogue/routing_nodes.hpp"

namespace cubekit::detail {

template <class S>
CUBEKIT_DEVICE auto Lower(const VisitorAccLoad& /*node*/, PieceSources& sources) {
    return LoadStep<S::kProduct, S::kFirst>{
        {PointerTo(sources.product[S::kSection]), sources.productPitch[S::kSection]}};
}

template <class S>
CUBEKIT_DEVICE auto Lower(const VisitorScalar& node, PieceSources& /*sources*/) {
    return NumberStep<S::kFirst>{node.number};
}

/// The node's staging buffer, as rows that are `pitch` elements apart.
template <DataType kType, class AnyNode>
CUBEKIT_DEVICE UbRows<kType> StagedInput(const AnyNode& node, Visit& visit, uint32_t pitch) {
    return {PointerTo(visit.TakeInput(StagingCost{AnyNode::kCost.input})), pitch, node.Type()};
}

template <class S, DataType kType>
CUBEKIT_DEVICE auto Lower(const VisitorAuxLoad<kType>& node, PieceSources& sources) {
    const LoadStep<kType, S::kFirst> load{StagedInput<kType>(node, sources.visit, sources.visit.piece.Pitch())};
    return InTurn(OnlyIf(node.isAbsent, NumberStep<S::kFirst>{node.fallback}), OnlyIf(!node.isAbsent, load));
}

template <class S, DataType kType, Along kAlong>
CUBEKIT_DEVICE auto Lower(const VisitorBroadcast<kType, kAlong>& node, PieceSources& sources) {
    return LoadStep<kType, S::kFirst, kAlong == Along::Rows, kAlong == Along::Columns>{
        StagedInput<kType>(node, sources.visit, 1)};
}

template <class S, DataType kType>
CUBEKIT_DEVICE auto Lower(const VisitorGatheredRows<kType>& node, PieceSources& sources) {
    return LoadStep<kType, S::kFirst, true, false>{StagedInput<kType>(node, sources.visit, BlockElements(kType))};
}

/// The child's steps, and one that stores its value in the node's staging buffer.
template <class S, DataType kType, class AnyNode>
CUBEKIT_DEVICE auto LowerAndStage(const AnyNode& node, DataType type, PieceSources& sources) {
    const auto child = Lower<S>(node.child, sources);
    Visit& visit = sources.visit;
    const UbRows<kType> staged{PointerTo(visit.TakeOutput(StagingCost{AnyNode::kStaging})), visit.piece.Pitch(), type};
    return InTurn(child, StoreStep<kType, decltype(child)::kUse.value>{staged});
}

template <class S, DataType kType, class Child>
CUBEKIT_DEVICE auto Lower(const VisitorAuxStore<kType, Child>& node, PieceSources& sources) {
    return LowerAndStage<S, kType>(node, node.Type(), sources);
}

template <class S, DataType kType, class Child>
CUBEKIT_DEVICE auto Lower(const VisitorForward<kType, Child>& node, PieceSources& sources) {
    return LowerAndStage<S, kType>(node, kType, sources);
}

template <class S, DataType kType, class Child>
CUBEKIT_DEVICE auto LowerWholeRows(const WholeRowsNode<kType, Child>& node, PieceSources& sources) {
    using End = IdleStep<0, WholeRowsNode<kType, Child>::kValuesInEnd>;
    return InTurn(End{}, LowerAndStage<S, DataType::F32>(node, DataType::F32, sources));
}

template <class S, DataType kType, class Child>
CUBEKIT_DEVICE auto Lower(const VisitorScatterAdd<kType, Child>& node, PieceSources& sources) {
    return LowerWholeRows<S>(node, sources);
}

template <class S, class Child, DataType kType>
CUBEKIT_DEVICE auto Lower(const VisitorQuantizeRows<Child, kType>& node, PieceSources& sources) {
    return LowerWholeRows<S>(node, sources);
}

}  // namespace cubekit::detail
