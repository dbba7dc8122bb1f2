// The nodes of a graph that compute, and those that give it shape.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/epilogue/operations.hpp"
#include "cubekit/epilogue/visit.hpp"

namespace cubekit {
namespace detail {

/// A node's children, in order.
template <class... Nodes>
struct Children {
    static constexpr GraphCost kCost{};

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEach(const Visitor& /*visitor*/) const {}

    template <class Use, class... Done>
    CUBEKIT_DEVICE Value Evaluate(Visit& /*visit*/, const Use& use, const Done&... done) const {
        return use(done...);
    }
};

template <class First, class... Rest>
struct Children<First, Rest...> {
    static constexpr GraphCost kCost = Then(First::kCost, 1, Children<Rest...>::kCost);

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEach(const Visitor& visitor) const {
        visitor(first);
        rest.ForEach(visitor);
    }

    /// Returns `use(values...)`, and frees the values.
    template <class Use, class... Done>
    CUBEKIT_DEVICE Value Evaluate(Visit& visit, const Use& use, const Done&... done) const {
        const Value value = first.Evaluate(visit);
        const Value result = rest.Evaluate(visit, use, done..., value.data);
        visit.Free(value);
        return result;
    }

    First first;
    Children<Rest...> rest;
};

inline Children<> ChildrenOf() { return {}; }

template <class First, class... Rest>
Children<First, Rest...> ChildrenOf(const First& first, const Rest&... rest) {
    return {first, ChildrenOf(rest...)};
}

}  // namespace detail

template <class Operation, class... Arguments>
struct VisitorCompute : detail::Node {
    static_assert(Operation::kTemps <= VectorOps::kMaxTemps, "cubekit: an operation has at most 4 scratch values");
    static constexpr detail::GraphCost kCost =
        detail::Then(detail::Children<Arguments...>::kCost, sizeof...(Arguments), {{}, {}, 1 + Operation::kTemps});

    Status Check(GemmCoord /*shape*/) const {
        if constexpr (std::is_same_v<Operation, op::Activate>) {
            if (operation.activation > Activation::Tanh) {
                return {Rule::GraphActivation, {static_cast<uint64_t>(operation.activation)}};
            }
        } else if constexpr (std::is_same_v<Operation, op::RoundTo>) {
            if (!detail::IsGraphType(operation.type) || IsSmallFloat(operation.type)) {
                return {Rule::GraphOperand, {static_cast<uint64_t>(operation.type)}};
            }
        }
        return {};
    }

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        arguments.ForEach(visitor);
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        return arguments.Evaluate(visit, [&](const auto&... values) { return this->Call(visit, values...); });
    }

    /// On the arguments' values.
    template <class... Evaluated>
    CUBEKIT_DEVICE detail::Value Call(detail::Visit& visit, const Evaluated&... values) const {
        const detail::Value result = visit.NewValue();
        VectorOps v(visit.piece.Count());
        detail::Value temps;
        for (uint32_t i = 0; i != Operation::kTemps; ++i) {
            const detail::Value temp = visit.NewValue();
            v.temps[i] = temp.data;
            temps.slot |= temp.slot;
        }
        operation(v, result.data, values...);
        visit.Free(temps);
        return result;
    }

    Operation operation;
    detail::Children<Arguments...> arguments;
};

/// A name for a value that several nodes use. Let binds it.
template <uint32_t kIndex>
struct Var : detail::Node {
    static_assert(kIndex < detail::kMaxVariables, "cubekit: variables are numbered from 0 to 7");
    static constexpr detail::GraphCost kCost{{}, {}, 0, 1U << kIndex};
    CUBEKIT_DEVICE static detail::Value Evaluate(detail::Visit& visit) { return {visit.variables[kIndex]}; }
};

/// Evaluates `bound` once, and then `body`, in which the variable stands for it.
template <uint32_t kIndex, class Bound, class Body>
struct VisitorLet : detail::Node {
    static constexpr detail::GraphCost kCost =
        detail::Then(Bound::kCost, 1,
                     Body::kCost.With(&detail::GraphCost::freeVariables, Body::kCost.freeVariables & ~(1U << kIndex)));

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        visitor(bound);
        visitor(body);
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        const detail::Value value = bound.Evaluate(visit);
        const Values outer = visit.variables[kIndex];
        visit.variables[kIndex] = value.data;
        const detail::Value result = body.Evaluate(visit);
        visit.variables[kIndex] = outer;
        if (result.data.address_.bufferAddr == value.data.address_.bufferAddr) {
            return value;  // The body has passed the variable on, so its slot lives on too.
        }
        visit.Free(value);
        return result;
    }

    Bound bound;
    Body body;
};

/// Evaluates both for their outputs. Its value is the second's.
template <class First, class Second>
struct VisitorSequence : detail::Node {
    static constexpr detail::GraphCost kCost = detail::Then(First::kCost, 0, Second::kCost);

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        visitor(first);
        visitor(second);
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        visit.Free(first.Evaluate(visit));
        return second.Evaluate(visit);
    }

    First first;
    Second second;
};

}  // namespace cubekit
