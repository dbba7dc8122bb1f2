// The steps of the nodes that compute, and of those that give a graph its shape.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/epilogue/compute_nodes.hpp"
#include "cubekit/epilogue/gate_node.hpp"
#include "cubekit/epilogue/lowering.hpp"

namespace cubekit::detail {

template <class Ops, class Argument>
using RegisterFor = const typename Ops::Value&;

/// Otherwise the operation takes only VectorOps and Values.
template <class Operation, class Ops, class... Arguments>
inline constexpr bool kTakesRegisters =
    std::is_invocable_v<const Operation&, const Ops&, RegisterFor<Ops, void>, RegisterFor<Ops, Arguments>...>;

/// `kDone` are the registers of the arguments before those that are left.
template <class S, uint32_t... kDone, class Operation>
CUBEKIT_DEVICE auto CallOnRegisters(const Operation& operation, const Children<>& /*left*/, PieceSources& /*sources*/) {
    return OperationStep<Operation, S::kFirst, kDone...>{operation};
}

template <class S, uint32_t... kDone, class Operation, class First, class... Rest>
CUBEKIT_DEVICE auto CallOnRegisters(const Operation& operation, const Children<First, Rest...>& left,
                                    PieceSources& sources) {
    using Steps = StepsOf<S, First>;
    const Steps first = Lower<S>(left.first, sources);
    return InTurn(first, CallOnRegisters<typename S::template After<Steps>, kDone..., Steps::kUse.value>(
                             operation, left.rest, sources));
}

/// `done` are the spilled arguments before those that are left.
template <class S, class Compute, class... Done>
CUBEKIT_DEVICE auto CallOnTensors(const Compute& node, const Children<>& /*left*/, PieceSources& sources,
                                  const Done&... done) {
    using Call = IdleStep<0, 1 + decltype(Compute::operation)::kTemps>;
    constexpr StepsUse kUse = (Done::kUse + ... + Call::kUse);
    Visit& visit = sources.visit;
    const Value result = node.Call(visit, done.value.data...);
    (visit.Free(done.value), ...);
    return UbValueStep<S::kFirst, kUse.slots, Compute::kCost.freeVariables, kUse.hasOwnNodes>(result, visit.piece);
}

template <class S, class Compute, class First, class... Rest, class... Done>
CUBEKIT_DEVICE auto CallOnTensors(const Compute& node, const Children<First, Rest...>& left, PieceSources& sources,
                                  const Done&... done) {
    return CallOnTensors<S>(node, left.rest, sources, done..., Spill<S>(left.first, sources));
}

template <class S, class Operation, class... Arguments>
CUBEKIT_DEVICE auto Lower(const VisitorCompute<Operation, Arguments...>& node, PieceSources& sources) {
    if constexpr (kTakesRegisters<Operation, typename S::Ops, Arguments...>) {
        return CallOnRegisters<S>(node.operation, node.arguments, sources);
    } else {
        return CallOnTensors<S>(node, node.arguments, sources);
    }
}

template <class S, uint32_t kIndex>
CUBEKIT_DEVICE auto Lower(const Var<kIndex>& /*node*/, [[maybe_unused]] PieceSources& sources) {
    constexpr uint32_t kRegister = S::Bindings::template kRegisterOf<kIndex>;
    if constexpr (kRegister != kNoRegister) {
        return IdleStep<kRegister>{};
    } else {
        const Visit& visit = sources.visit;
        return UbValueStep<S::kFirst, 0, 1U << kIndex, false>({visit.variables[kIndex]}, visit.piece);
    }
}

/// The variable lies in UB too if a node that needs tensors reads it.
template <class S, uint32_t kIndex, class Bound, class Body>
CUBEKIT_DEVICE auto Lower(const VisitorLet<kIndex, Bound, Body>& node, PieceSources& sources) {
    using Inner = typename S::template Naming<kIndex, StepsOf<S, Bound>>;
    if constexpr ((StepsOf<Inner, Body>::kUse.ubVariables >> kIndex & 1) == 0) {
        const auto bound = Lower<S>(node.bound, sources);
        return InTurn(bound, Lower<Inner>(node.body, sources));
    } else {
        const auto bound = Spill<S>(node.bound, sources);
        Values& variable = sources.visit.variables[kIndex];
        const Values outer = variable;
        variable = bound.value.data;
        const auto body = Lower<typename S::template Naming<kIndex, decltype(bound)>>(node.body, sources);
        variable = outer;
        return InTurn(bound, body);
    }
}

template <class S, class First, class Second>
CUBEKIT_DEVICE auto Lower(const VisitorSequence<First, Second>& node, PieceSources& sources) {
    const auto first = Lower<S>(node.first, sources);
    return InTurn(first, Lower<typename S::template After<decltype(first)>>(node.second, sources));
}

template <class S, uint32_t kHalf, class Child>
CUBEKIT_DEVICE auto Lower(const VisitorHalf<kHalf, Child>& node, PieceSources& sources) {
    return Lower<typename S::template InSection<kHalf>>(node.child, sources);
}

}  // namespace cubekit::detail
