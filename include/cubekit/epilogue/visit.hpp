// What a graph's nodes share while they work on one piece of the output, and what they cost in UB.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/gate.hpp"
#include "cubekit/config/overlap.hpp"
#include "cubekit/epilogue/vector_ops.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/core_resources.hpp"

// The types that a graph loads and stores. It takes the last three only in registers.
#define CUBEKIT_GRAPH_TYPES(ROW) ROW(F32) ROW(F16) ROW(BF16) ROW(I32) ROW(I8) ROW(U8) ROW(E4M3) ROW(E5M2) ROW(HIF8)

namespace cubekit {

/// The base of all nodes. A node keeps no state but its operands, so a graph is its own arguments.
struct Expression {};

template <class T>
inline constexpr bool kIsExpression = std::is_base_of_v<Expression, T>;

namespace detail {

template <class... Types>
inline constexpr bool kAreExpressions = (kIsExpression<Types> && ...);

template <class... Types>
using IfExpressions = std::enable_if_t<kAreExpressions<Types...>, int>;

/// Rows of a piece are padded to whole repeats of the vector unit.
inline constexpr uint32_t kRepeatFloats = 64;
inline constexpr uint32_t kBlockFloats = kBlockBytes / sizeof(float);
/// Strides and repeat counts have 8 bits.
inline constexpr uint32_t kMaxPieceColumns = 1024;
inline constexpr uint32_t kMaxPieceRows = 248;
inline constexpr uint32_t kLeastPieceElements = 512;
inline constexpr uint32_t kMaxVariables = 8;
inline constexpr uint32_t kMaxValueSlots = 64;

constexpr bool IsGraphType(DataType type) {
#define CUBEKIT_ROW(name) , DataType::name
    return TypeSet::Of(DataType::None CUBEKIT_GRAPH_TYPES(CUBEKIT_ROW)).Has(type);
#undef CUBEKIT_ROW
}

/// Bytes of a staging buffer: so many for each element of a piece, and so many more.
struct StagingCost {
    uint32_t perElement = 0;
    uint32_t fixed = 0;

    CUBEKIT_HOST_DEVICE constexpr uint32_t For(uint32_t elements) const { return perElement * elements + fixed; }
    CUBEKIT_HOST_DEVICE constexpr StagingCost operator+(StagingCost other) const {
        return {perElement + other.perElement, fixed + other.fixed};
    }
};

struct GraphCost {
    StagingCost input{};
    StagingCost output{};
    uint32_t values = 0;         ///< The most pieces of float that are alive at once.
    uint32_t freeVariables = 0;  ///< A bit for each that is used and not bound.
    bool reduces = false;
    uint32_t sections = 1;                ///< Of the product.
    bool readsWholeProduct = false;       ///< It has an Acc that names no section.
    DataType forwarded = DataType::None;  ///< The type of its Forward, if it has one.
    uint32_t columnBlock = 1;             ///< A piece starts at a multiple of so many columns.

    /// This cost, with one field changed.
    template <class T>
    [[nodiscard]] CUBEKIT_HOST_DEVICE constexpr GraphCost With(T GraphCost::*field, Same<T> value) const {
        GraphCost cost = *this;
        cost.*field = value;
        return cost;
    }
};

/// The cost of evaluating `next` while `alive` values of `first` are kept.
CUBEKIT_HOST_DEVICE constexpr GraphCost Then(const GraphCost& first, uint32_t alive, const GraphCost& next) {
    return {first.input + next.input,
            first.output + next.output,
            Max(first.values, alive + next.values),
            first.freeVariables | next.freeVariables,
            first.reduces || next.reduces,
            Max(first.sections, next.sections),
            first.readsWholeProduct || next.readsWholeProduct,
            Max(first.forwarded, next.forwarded),
            Max(first.columnBlock, next.columnBlock)};
}

/// A "piece" is the part of a tile that a vector core holds in UB at once. Its position is in the result.
struct Piece {
    uint32_t row;
    uint32_t column;
    uint32_t rows;
    uint32_t columns;
    uint32_t group = 0;

    CUBEKIT_DEVICE uint32_t Pitch() const { return AlignUp(columns, kRepeatFloats); }
    CUBEKIT_DEVICE uint32_t Count() const { return rows * Pitch(); }
};

/// A node's result. It owns a slot, unless it only lends what something else holds.
struct Value {
    Values data;
    uint64_t slot = 0;  ///< A bit, or 0.
};

/// One pass over a graph. Every pass meets the nodes in the same order, so each finds its buffers by taking the next.
class Visit {
public:
    CUBEKIT_DEVICE Visit(const Piece& part, GemmCoord problem, uint32_t pieceElements, const Values& slots,
                         GM_ADDR workspace)
        : piece(part), shape(problem), capacity(pieceElements), slots_(slots), workspace_(workspace) {}

    CUBEKIT_DEVICE UbBytes TakeInput(StagingCost cost) { return Take(input, cost); }
    CUBEKIT_DEVICE UbBytes TakeOutput(StagingCost cost) { return Take(output, cost); }

    CUBEKIT_DEVICE GM_ADDR TakeWorkspace(uint64_t bytes) {
        workspace_ += bytes;
        return workspace_ - bytes;
    }

    CUBEKIT_DEVICE Value NewValue() {
        uint32_t index = 0;
        while ((taken_ >> index & 1) != 0) {
            ++index;
        }
        taken_ |= uint64_t{1} << index;
        return {slots_[index * capacity], uint64_t{1} << index};
    }

    CUBEKIT_DEVICE void Free(const Value& value) { taken_ &= ~value.slot; }
    CUBEKIT_DEVICE uint64_t TakenSlots() const { return taken_; }

    /// The loaded elements as floats.
    CUBEKIT_DEVICE Value Widened(const UbBytes& loaded, DataType type, uint32_t count) {
        if (type == DataType::F32) {
            return {loaded.ReinterpretCast<float>()};
        }
        const Value value = NewValue();
        const Value spare = BitsOf(type) == 8 ? NewValue() : Value{};
        VectorOps(count).Widen(value.data, loaded, type, spare.data);
        Free(spare);
        return value;
    }

    Piece piece;
    const GemmCoord shape;
    const uint32_t capacity;  ///< The elements that a piece may have.
    UbBytes input;
    UbBytes output;
    UbBytes product;  ///< As it crossed.
    Values accumulator;
    Values sections[kMaxSections];
    GlobalMatrix<uint8_t> destination;  ///< Where Forward writes the piece. It counts bytes.
    Values variables[kMaxVariables];
    CoreResources* resources = nullptr;  ///< In End, for a node that needs events of its own.

private:
    CUBEKIT_DEVICE UbBytes Take(UbBytes& rest, StagingCost cost) const {
        const UbBytes taken = rest;
        rest = rest[cost.For(capacity)];
        return taken;
    }

    Values slots_;
    GM_ADDR workspace_;
    uint64_t taken_ = 0;
};

/// The steps that most nodes have no part in.
struct Node : Expression {
    CUBEKIT_DEVICE void Begin(Visit& /*visit*/) const {}  ///< Before the first piece.
    CUBEKIT_DEVICE void Fetch(Visit& /*visit*/) const {}  ///< From GM, before Evaluate.
    CUBEKIT_DEVICE void Flush(Visit& /*visit*/) const {}  ///< To GM, after it.
    CUBEKIT_DEVICE void End(Visit& /*visit*/) const {
    }  ///< When all cores are done. The piece is all that was computed.
    CUBEKIT_HOST_DEVICE uint64_t WorkspaceBytes(GemmCoord /*shape*/) const { return 0; }
    Status Check(GemmCoord /*shape*/) const { return {}; }
    Status CheckGroups(const Groups& /*groups*/) const { return {}; }

    /// Calls `use(access, followsColumns)`. The second says that the operand has a column for each of the product's.
    template <class Use>
    void ListAccesses(const Use& /*use*/) const {}

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& /*visitor*/) const {}
};

/// Children first.
template <class Graph, class Visitor>
CUBEKIT_HOST_DEVICE void ForEachNode(const Graph& graph, const Visitor& visitor) {
    graph.ForEachChild([&](const auto& child) { ForEachNode(child, visitor); });
    visitor(graph);
}

/// In the order of evaluation. Host code.
template <class Graph, class Use>
void ForEachAccess(const Graph& graph, const Use& use) {
    ForEachNode(graph, [&](const auto& node) {
        node.ListAccesses([&](const Access& access, bool /*followsColumns*/) { use(access); });
    });
}

template <class Graph>
Status CheckGraph(const Graph& graph, GemmCoord shape) {
    Status first;
    ForEachNode(graph, [&](const auto& node) { first = first ? node.Check(shape) : first; });
    return first;
}

template <class Graph>
Status CheckGraphGroups(const Graph& graph, const Groups& groups) {
    Status first;
    ForEachNode(graph, [&](const auto& node) { first = first ? node.CheckGroups(groups) : first; });
    return first;
}

}  // namespace detail
}  // namespace cubekit
