// The node that makes a graph gated: the product has twice the result's columns, and each half is seen on its own.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/visit.hpp"

namespace cubekit {

/// Its child sees the product at its full width, at the result's column in half `kHalf` of it. So the child's operands
/// are as wide as B.
template <uint32_t kHalf, class Child>
struct VisitorHalf : detail::Node {
    static_assert(!Child::kCost.reduces && Child::kCost.sections == 1 && Child::kCost.columnBlock == 1,
                  "cubekit: a half holds no reduction, no store with scales, and no other half");
    static constexpr detail::GraphCost kCost =
        Child::kCost.With(&detail::GraphCost::sections, 2).With(&detail::GraphCost::readsWholeProduct, false);

    Status Check(GemmCoord shape) const { return detail::CheckGraph(child, GemmCoord{shape.m, 2 * shape.n, shape.k}); }
    Status CheckGroups(const Groups& groups) const { return detail::CheckGraphGroups(child, groups); }

    /// The child touches only this half of each operand that has a column for each of the product's.
    template <class Use>
    void ListAccesses(const Use& use) const {
        const auto useHalf = [&](detail::Access access, bool followsColumns) {
            access.region = followsColumns ? access.region.Section(kHalf, 2) : access.region;
            use(access, false);
        };
        detail::ForEachNode(child, [&](const auto& node) { node.ListAccesses(useHalf); });
    }

    CUBEKIT_DEVICE void Fetch(detail::Visit& visit) const {
        const Shifted shifted(visit);
        detail::ForEachNode(child, [&](const auto& node) { node.Fetch(visit); });
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        visit.accumulator = visit.sections[kHalf];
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

// The words of a gate. B has twice the result's columns, and so has every operand within x.

template <class X, detail::IfExpressions<X> = 0>
VisitorHalf<0, X> FirstHalf(const X& x) {
    return {{}, x};
}

template <class X, detail::IfExpressions<X> = 0>
VisitorHalf<1, X> SecondHalf(const X& x) {
    return {{}, x};
}

template <class X, detail::IfExpressions<X> = 0>
auto SwiGlu(const X& x) {
    return Silu(FirstHalf(x)) * SecondHalf(x);
}

}  // namespace cubekit
