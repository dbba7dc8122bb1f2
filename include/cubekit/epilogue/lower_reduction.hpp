// The step of a reduction.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/lowering.hpp"
#include "cubekit/epilogue/reduction_node.hpp"

namespace cubekit::detail {

/// A strip's rows are combined in the register `kOwn`. A result that spans strips grows in UB, where it starts as the
/// identity.
template <Along kAlong, uint32_t kValue, uint32_t kOwn>
struct ReductionStep {
    static constexpr StepsUse kUse{kValue, kOwn + 1, true};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run(const Place<Ops>& at) const {
        [[maybe_unused]] const auto& own = at.registers[kOwn];
        if constexpr (kAlong == Along::Rows) {
            if constexpr (kPhase == Phase::BeginStrip) {
                at.v.AwaitStores();
            } else if constexpr (kPhase == Phase::Row) {
                AddToResult(at.v, results + at.row, at.registers[kValue], own);
            }
        } else if constexpr (kPhase == Phase::BeginStrip) {
            at.v.Duplicate(own, identity);
        } else if constexpr (kPhase == Phase::Row) {
            Combine(at.v, own, at.registers[kValue]);
        } else if constexpr (kAlong == Along::Columns) {
            at.v.Store(results + at.column, own);
        } else {
            at.v.AwaitStores();
            AddToResult(at.v, results, own, own);
        }
    }

    UbPointer<float> results;
    Reduction kind;
    float identity;

private:
    template <class Ops, class V>
    CUBEKIT_DEVICE void Combine(const Ops& v, const V& into, const V& x) const {
        for (uint16_t i = 0; i < TimesIf(kind == Reduction::Sum); ++i) {
            v.Add(into, into, x);
        }
        for (uint16_t i = 0; i < TimesIf(kind == Reduction::Max); ++i) {
            v.Max(into, into, x);
        }
        for (uint16_t i = 0; i < TimesIf(kind == Reduction::Min); ++i) {
            v.Min(into, into, x);
        }
    }

    template <class Ops, class V>
    CUBEKIT_DEVICE void AddToResult(const Ops& v, UbPointer<float> result, const V& x, const V& folded) const {
        for (uint16_t i = 0; i < TimesIf(kind == Reduction::Sum); ++i) {
            v.SumOfLanes(folded, x);
        }
        for (uint16_t i = 0; i < TimesIf(kind == Reduction::Max); ++i) {
            v.MaxOfLanes(folded, x);
        }
        for (uint16_t i = 0; i < TimesIf(kind == Reduction::Min); ++i) {
            v.MinOfLanes(folded, x);
        }
        v.LoadOne(v.Temp(0), result);
        Combine(v, folded, v.Temp(0));
        v.StoreOne(result, folded);
    }
};

template <class S, Along kAlong, class Child>
CUBEKIT_DEVICE auto Lower(const VisitorReduction<kAlong, Child>& node, PieceSources& sources) {
    using Reducing = VisitorReduction<kAlong, Child>;
    using Steps = StepsOf<S, Child>;
    using Step = ReductionStep<kAlong, Steps::kUse.value, S::template After<Steps>::kFirst>;
    const Steps child = Lower<S>(node.child, sources);
    Visit& visit = sources.visit;
    const Values results = visit.TakeOutput(StagingCost{Reducing::kStaging}).template ReinterpretCast<float>();
    const float identity = node.reducer.Identity();
    if constexpr (kAlong != Along::Columns) {
        VectorOps(kAlong == Along::Rows ? visit.piece.rows : 1).Duplicate(results, identity);
    }
    return InTurn(IdleStep<0, Reducing::kValuesInEnd>{},
                  InTurn(child, Step{PointerTo(results), node.reducer.kind, identity}));
}

}  // namespace cubekit::detail
