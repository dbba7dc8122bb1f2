// The node that makes a graph gated: the product has twice the result's columns, and each half is seen on its own.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/visit.hpp"

namespace cubekit {

/// Its child sees the product at its full width, at the result's column in half `kHalf` of it. So the child's operands
/// are as wide as B.
template <uint32_t kHalf, class Child>
struct VisitorHalf : detail::Node {
    static_assert(!Child::kCost.reduces && !Child::kCost.isGated,
                  "cubekit: a half holds no reduction, and no other half");
    static constexpr detail::GraphCost kCost{
        Child::kCost.input, Child::kCost.output, Child::kCost.values, Child::kCost.freeVariables, false, true, false};

    Status Check(GemmCoord shape) const { return detail::CheckGraph(child, GemmCoord{shape.m, 2 * shape.n, shape.k}); }
    Status CheckGroups(const Groups& groups) const { return detail::CheckGraphGroups(child, groups); }

    CUBEKIT_DEVICE void Fetch(detail::Visit& visit) const {
        const Shifted shifted(visit);
        detail::ForEachNode(child, [&](const auto& node) { node.Fetch(visit); });
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        visit.accumulator = visit.halves[kHalf];
        return child.Evaluate(visit);
    }

    CUBEKIT_DEVICE void Flush(detail::Visit& visit) const {
        const Shifted shifted(visit);
        detail::ForEachNode(child, [&](const auto& node) { node.Flush(visit); });
    }

    Child child;

private:
    struct Shifted {
        CUBEKIT_DEVICE explicit Shifted(detail::Visit& shifted) : visit(shifted) {
            visit.piece.column += kHalf * visit.shape.n;
        }
        CUBEKIT_DEVICE ~Shifted() { visit.piece.column -= kHalf * visit.shape.n; }

        detail::Visit& visit;
    };
};

}  // namespace cubekit
