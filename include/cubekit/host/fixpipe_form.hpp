// Recognises the graphs that Fixpipe can run by itself: one store of the product, perhaps with a bias and ReLU.
#pragma once

#include <type_traits>

#include "cubekit/config/validator.hpp"
#include "cubekit/epilogue/graph.hpp"

namespace cubekit::detail {

template <class Value>
struct FixpipeValue {
    static constexpr bool kMatches = std::is_same_v<Value, Acc>;
    static constexpr bool kHasRelu = false;
    static constexpr DataType kBias = DataType::None;
    static GraphOperand BiasOf(const Value& /*value*/) { return {}; }
};

template <DataType kType>
struct FixpipeValue<VisitorCompute<op::Add, Acc, VisitorBroadcast<kType, Along::Columns>>> {
    static constexpr bool kMatches = kType != DataType::None;
    static constexpr bool kHasRelu = false;
    static constexpr DataType kBias = kType;

    template <class Sum>
    static GraphOperand BiasOf(const Sum& sum) {
        return sum.arguments.rest.first.operand;
    }
};

template <class Inner>
struct FixpipeValue<VisitorCompute<op::Relu, Inner>> : FixpipeValue<Inner> {
    static constexpr bool kHasRelu = true;
    static GraphOperand BiasOf(const VisitorCompute<op::Relu, Inner>& relu) {
        return FixpipeValue<Inner>::BiasOf(relu.arguments.first);
    }
};

template <const MatmulConfig& Config, DataType kInput, class Graph, class ArchTag>
struct FixpipeForm {
    static constexpr bool kMatches = false;
};

template <const MatmulConfig& Config, DataType kInput, DataType kOutput, class Value, class ArchTag>
struct FixpipeForm<Config, kInput, VisitorAuxStore<kOutput, Value>, ArchTag> : FixpipeValue<Value> {
    using Output = ElementOf<kOutput>;
    using Bias = ElementOf<FixpipeValue<Value>::kBias>;
    static constexpr bool kMatches =
        FixpipeValue<Value>::kMatches &&
        (Config.enableSetBias || std::is_void_v<Bias>)&&ValidateTypes(
            {{}, {kInput}, {kInput}, {kOutput}, FixpipeValue<Value>::kBias}, ArchTag::kValue)
            .Ok();
};

}  // namespace cubekit::detail
