// Recognises the graphs that Fixpipe can run by itself: one store of the product, perhaps with a bias and ReLU.
#pragma once

#include <type_traits>

#include "cubekit/config/validator.hpp"
#include "cubekit/epilogue/graph.hpp"

namespace cubekit::detail {

/// Whether the cube core can store a product of `input`, with that bias, as `output` by itself and with no scale.
constexpr bool CubeStores(DataType input, DataType output, DataType bias, const Architecture& architecture) {
    Problem types{{}, {input}, {input}, {output}, bias};
    types.scalesA.type = types.scalesB.type = IsFp4(input) ? DataType::E8M0 : DataType::None;
    return ValidateTypes(types, architecture).Ok();
}

template <class Value>
struct FixpipeValue {
    static constexpr bool kMatches = std::is_same_v<Value, Acc>;
    static constexpr bool kHasRelu = false;
    static constexpr DataType kBias = DataType::None;
    static GraphOperand BiasOf(const Value& /*value*/) { return {}; }
};

/// The bias may stand on either side of the sum.
template <DataType kType>
struct FixpipeBias {
    using Bias = VisitorBroadcast<kType, Along::Columns>;
    static constexpr bool kMatches = kType != DataType::None;
    static constexpr bool kHasRelu = false;
    static constexpr DataType kBias = kType;
    static GraphOperand BiasOf(const VisitorCompute<cubekit::op::Add, Acc, Bias>& sum) {
        return sum.arguments.rest.first.operand;
    }
    static GraphOperand BiasOf(const VisitorCompute<cubekit::op::Add, Bias, Acc>& sum) {
        return sum.arguments.first.operand;
    }
};

template <DataType kType>
struct FixpipeValue<VisitorCompute<cubekit::op::Add, Acc, VisitorBroadcast<kType, Along::Columns>>>
    : FixpipeBias<kType> {};

template <DataType kType>
struct FixpipeValue<VisitorCompute<cubekit::op::Add, VisitorBroadcast<kType, Along::Columns>, Acc>>
    : FixpipeBias<kType> {};

template <class Inner>
struct FixpipeValue<VisitorCompute<cubekit::op::Relu, Inner>> : FixpipeValue<Inner> {
    static constexpr bool kHasRelu = true;
    static GraphOperand BiasOf(const VisitorCompute<cubekit::op::Relu, Inner>& relu) {
        return FixpipeValue<Inner>::BiasOf(relu.arguments.first);
    }
};

template <const MatmulConfig& Config, DataType kInput, class Graph, class ArchTag>
struct FixpipeForm {
    static constexpr bool kMatches = false;
    static const Graph& InRows(const Graph& graph) { return graph; }
};

template <const MatmulConfig& Config, DataType kInput, DataType kOutput, class Value, class ArchTag>
struct FixpipeForm<Config, kInput, VisitorAuxStore<kOutput, Value>, ArchTag> : FixpipeValue<Value> {
    using Output = ElementOf<kOutput>;
    using Bias = ElementOf<FixpipeValue<Value>::kBias>;
    static constexpr bool kMatches =
        FixpipeValue<Value>::kMatches && (Config.enableSetBias || std::is_void_v<Bias>)&&CubeStores(
                                             kInput, kOutput, FixpipeValue<Value>::kBias, ArchTag::kValue);

    /// For the graph's own checks, which know only rows. Fixpipe also stores NZ.
    static auto InRows(VisitorAuxStore<kOutput, Value> graph) {
        if (kMatches && graph.operand.format == Format::Nz) {
            graph.operand.isRowMajor = true;
            graph.operand.pitch = 0;
        }
        return graph;
    }
};

}  // namespace cubekit::detail
