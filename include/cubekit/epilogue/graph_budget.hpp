// How a graph runs on an architecture, and how it uses UB there.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/validator.hpp"
#include "cubekit/epilogue/lower_blocks.hpp"
#include "cubekit/epilogue/lower_compute.hpp"
#include "cubekit/epilogue/lower_memory.hpp"
#include "cubekit/epilogue/lower_reduction.hpp"
#include "cubekit/pipeline/direct_channel.hpp"

namespace cubekit {

/// How a graph uses UB.
struct UbBudget {
    uint32_t pieceElements = 0;
    uint32_t stages = 0;  ///< With 2, the next piece loads and the last is stored while this one is computed.
    uint32_t bytes = 0;
};

namespace detail {

/// A piece holds a row of the base tile if that fits, and need not hold more than a vector core's half of the tile.
CUBEKIT_HOST_DEVICE constexpr UbBudget BudgetFor(const GraphCost& cost, const MatmulConfig& config, uint32_t room) {
    const uint32_t row = AlignUp(config.basicN, kRepeatFloats);
    const uint32_t least = Max(kLeastPieceElements, Min(row, kMaxPieceColumns));
    const uint32_t most = config.basicM != 0 && row != 0 ? Max(config.basicM / 2 * row, least) : 0xffffffff;
    const StagingCost staged = cost.input + cost.output;
    UbBudget budget;
    for (uint32_t stages = 2; stages != 0; --stages) {
        const StagingCost all{stages * staged.perElement + cost.values * 4, stages * staged.fixed};
        const uint32_t fitting =
            (room - Min(all.fixed, room)) / all.perElement / kLeastPieceElements * kLeastPieceElements;
        const uint32_t elements = Min(Max(fitting, least), most);
        budget = {elements, stages, all.For(elements)};
        if (budget.bytes <= room) {
            break;
        }
    }
    return budget;
}

/// The graph's cost with that of the product, which crosses as `type`.
CUBEKIT_HOST_DEVICE constexpr GraphCost WithProduct(const GraphCost& graph, DataType type) {
    const uint32_t inputs = graph.sections;
    return Then({{inputs * BitsOf(type) / 8}, {}, inputs}, type == DataType::F32 ? 0 : inputs, graph);
}

/// On tensors, every value takes a slot in UB.
template <class Graph, class ElementC, class ArchTag, bool kHasRegisters = ArchTag::kValue.abilities.registers>
struct GraphForm {
    static constexpr bool kIsInRegisters = false;
    static constexpr bool kHasTensorProduct = true;  ///< Nodes read the product as floats, at the piece's pitch.
    static constexpr GraphCost kCost = WithProduct(Graph::kCost, kDataTypeOf<ElementC>);
};

/// In registers, a value takes a slot only on its way to or from a node that needs tensors. One more for each section
/// holds the sum of a split K.
template <class Graph, class ElementC, class ArchTag>
struct GraphForm<Graph, ElementC, ArchTag, true> {
    using Root = Scope<RegisterOpsOf<ArchTag>, kDataTypeOf<ElementC>>;
    static constexpr StepsUse kUse = StepsOf<Root, Graph>::kUse;
    /// A function's inputs all wait in UB together, so a sum of dozens of operations on tensors stays on tensors.
    static constexpr bool kIsInRegisters = kUse.slots <= Graph::kCost.values + kMaxVariables;
    static constexpr bool kHasTensorProduct = !kIsInRegisters || kUse.hasOwnNodes;
    static constexpr GraphCost kWithProduct =
        WithProduct(Graph::kCost.With(&GraphCost::values, kIsInRegisters ? kUse.slots : Graph::kCost.values),
                    kDataTypeOf<ElementC>);
    static constexpr GraphCost kCost =
        kHasTensorProduct ? kWithProduct
                          : kWithProduct.With(&GraphCost::values, Max(kUse.slots, kWithProduct.sections));
};

constexpr Status ValidateGraph(const GraphCost& cost, const MatmulConfig& config, uint32_t room) {
    const UbBudget budget = BudgetFor(cost, config, room);
    return budget.bytes <= room ? Status{} : Status{Rule::GraphCapacity, {budget.bytes, room, budget.pieceElements}};
}

/// The UB that is kept for tiles of the product. Half of L0C's bytes hold a vector core's share of any tile.
template <class ElementC, class ArchTag>
CUBEKIT_HOST_DEVICE constexpr uint32_t ProductUbBytes(const MatmulConfig& config, uint32_t slots) {
    using Channel = TileChannel<Direction::CubeToVector, ElementC, 1, DirectPath<ArchTag>>;
    constexpr auto kMost = static_cast<uint32_t>(ArchTag::kValue.capacity.l0c / 2 + Channel::kSpareBytes);
    const bool isFixed = config.basicM != 0 && config.basicN != 0;
    return isFixed ? Min(Channel::UbBytes(config.basicM, config.basicN, slots), kMost) : kMost;
}

inline constexpr uint32_t kUsualRingTiles = 4;

/// Whether the product can go straight to UB, and leave the graph enough room there.
template <const MatmulConfig& Config, class ElementC, class Graph, class ArchTag>
constexpr bool FitsBesideProduct() {
    if constexpr (ArchTag::kValue.abilities.groupPaths) {
        const uint64_t product = ProductUbBytes<ElementC, ArchTag>(Config, kUsualRingTiles);
        const uint64_t all = ArchTag::kValue.capacity.ub;
        return product < all &&
               ValidateGraph(GraphForm<Graph, ElementC, ArchTag>::kCost, Config, static_cast<uint32_t>(all - product))
                   .Ok();
    }
    return false;
}

}  // namespace detail

}  // namespace cubekit
