// From a graph to the steps of a vector function. Each kind of node has an overload of Lower, which takes the node's
// buffers in the order in which Evaluate would. A node that needs tensors is evaluated there and then, and the function
// loads its value from UB. Its own arguments get functions of their own.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "cubekit/epilogue/register_steps.hpp"

namespace cubekit::detail {

inline constexpr uint32_t kNoRegister = 0xffffffff;

/// The register of each variable that is bound within the function.
struct NoBindings {
    template <uint32_t kVariable>
    static constexpr uint32_t kRegisterOf = kNoRegister;
};

template <class Outer, uint32_t kBound, uint32_t kRegister>
struct Binding {
    template <uint32_t kVariable>
    static constexpr uint32_t kRegisterOf = kVariable == kBound ? kRegister : Outer::template kRegisterOf<kVariable>;
};

/// What is known at compile time of a node's place in its function. `kFirst` is the first free register.
template <class Ops_, DataType kProduct_, uint32_t kSection_ = 0, uint32_t kFirst_ = 0, class Bindings_ = NoBindings>
struct Scope {
    using Ops = Ops_;
    using Bindings = Bindings_;
    static constexpr DataType kProduct = kProduct_;
    static constexpr uint32_t kSection = kSection_;
    static constexpr uint32_t kFirst = kFirst_;

    using NewFunction = Scope<Ops, kProduct, kSection>;

    template <uint32_t kOther>
    using InSection = Scope<Ops, kProduct, kOther, kFirst, Bindings>;

    template <class Steps>
    using After = Scope<Ops, kProduct, kSection, Max(kFirst, Steps::kUse.end), Bindings>;

    /// After those steps, with the variable standing for their value.
    template <uint32_t kVariable, class Steps>
    using Naming =
        Scope<Ops, kProduct, kSection, Max(kFirst, Steps::kUse.end), Binding<Bindings, kVariable, Steps::kUse.value>>;
};

/// A piece, and where each section of its product lies.
struct PieceSources {
    Visit& visit;
    UbBytes product[kMaxSections]{};
    uint32_t productPitch[kMaxSections]{};
};

/// Loads a value that is in UB already. `kSlots` went into making it, and it still holds one of them.
template <uint32_t kOut, uint32_t kSlots, uint32_t kVariables, bool kHasOwnNodes>
struct UbValueStep : LoadStep<DataType::F32, kOut> {
    static constexpr StepsUse kUse{kOut, kOut + 1, false, kSlots, Min(kSlots, 1), kVariables, kHasOwnNodes};

    CUBEKIT_DEVICE UbValueStep(const Value& evaluated, const Piece& piece)
        : LoadStep<DataType::F32, kOut>{{PointerTo(evaluated.data.ReinterpretCast<uint8_t>()), piece.Pitch()}},
          value(evaluated) {}

    Value value;
};

template <class Steps>
inline constexpr bool kIsInUb = false;
template <uint32_t kOut, uint32_t kSlots, uint32_t kVariables, bool kHasOwnNodes>
inline constexpr bool kIsInUb<UbValueStep<kOut, kSlots, kVariables, kHasOwnNodes>> = true;

/// A user's node, even one that derives from one of ours. It evaluates its children on tensors too.
template <class S, class AnyNode>
CUBEKIT_DEVICE auto Lower(const AnyNode& node, PieceSources& sources) {
    Visit& visit = sources.visit;
    visit.accumulator = visit.sections[S::kSection];
    return UbValueStep<S::kFirst, AnyNode::kCost.values, AnyNode::kCost.freeVariables, true>(node.Evaluate(visit),
                                                                                             visit.piece);
}

template <class S, class AnyNode>
using StepsOf = decltype(Lower<S>(std::declval<const AnyNode&>(), std::declval<PieceSources&>()));

/// Evaluates a node at once, and leaves its value in UB.
template <class S, class AnyNode>
CUBEKIT_DEVICE auto Spill(const AnyNode& node, PieceSources& sources) {
    Visit& visit = sources.visit;
    [[maybe_unused]] const uint64_t earlier = visit.TakenSlots();
    using Steps = StepsOf<typename S::NewFunction, AnyNode>;
    constexpr StepsUse kUse = Steps::kUse;
    constexpr uint32_t kSlots = kIsInUb<Steps> ? kUse.slots : Max(kUse.slots, kUse.heldSlots + 1);
    using Result = UbValueStep<S::kFirst, kSlots, AnyNode::kCost.freeVariables, kUse.hasOwnNodes>;
    const Steps steps = Lower<typename S::NewFunction>(node, sources);
    if constexpr (kIsInUb<Steps>) {
        return Result(steps.value, visit.piece);
    } else {
        const Value held{{}, visit.TakenSlots() & ~earlier};
        const Result result(visit.NewValue(), visit.piece);
        RunSteps<typename S::Ops>(InTurn(steps, StoreStep<DataType::F32, kUse.value>{result.from}), visit.piece);
        visit.Free(held);
        return result;
    }
}

/// Evaluates a whole graph, for its outputs.
template <class S, class Graph>
CUBEKIT_DEVICE void RunInRegisters(const Graph& graph, PieceSources& sources) {
    [[maybe_unused]] const auto steps = Lower<S>(graph, sources);
    if constexpr (!kIsInUb<StepsOf<S, Graph>>) {
        RunSteps<typename S::Ops>(steps, sources.visit.piece);
    }
}

}  // namespace cubekit::detail
