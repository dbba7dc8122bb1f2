// The words in which a graph is written, such as Store(d, Gelu(Acc{} + PerColumn(bias))). Host code.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/epilogue/block_store_node.hpp"
#include "cubekit/epilogue/compute_nodes.hpp"
#include "cubekit/epilogue/gate_node.hpp"
#include "cubekit/epilogue/memory_nodes.hpp"
#include "cubekit/epilogue/operations.hpp"
#include "cubekit/epilogue/quantise_node.hpp"
#include "cubekit/epilogue/reduction_node.hpp"
#include "cubekit/epilogue/routing_nodes.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit {

using Acc = VisitorAccLoad;

namespace detail {

/// One is an expression, and the other an expression or a number.
template <class X, class Y>
using IfOperands = std::enable_if_t<(kIsExpression<X> && (kIsExpression<Y> || std::is_arithmetic_v<Y>)) ||
                                        (std::is_arithmetic_v<X> && kIsExpression<Y>),
                                    int>;

/// A single matrix serves every group.
template <class View>
uint64_t GroupStrideOf(const View& view) {
    return view.matrices == 1 ? 0 : view.stride;
}

/// A view is a MatrixView, or a GraphOperand, whose type is known only at run time.
template <class View>
struct ViewTraits {
    using Element = std::remove_pointer_t<decltype(View::data)>;
    static constexpr DataType kType = kDataTypeOf<std::remove_const_t<Element>>;
    static_assert(kType != DataType::None, "cubekit: a graph does not take this element type");

    static GraphOperand Of(const View& view) {
        // A dense vector lies the same way when it is transposed.
        const bool isDenseVector = view.shape.columns == 1 || (view.shape.rows == 1 && view.pitch <= 1);
        return {GmAddress(view.data),
                view.shape.rows,
                view.shape.columns,
                view.transposed ? 0 : view.pitch,
                kType,
                (!view.transposed || isDenseVector) && view.format == Format::Nd,
                GroupStrideOf(view),
                view.matrices,
                view.transposed ? Format::Nd : view.format};
    }
};

template <>
struct ViewTraits<GraphOperand> {
    using Element = void;
    static constexpr DataType kType = DataType::None;
    static GraphOperand Of(const GraphOperand& operand) { return operand; }
};

template <class View>
GraphOperand OutputOf(const View& view) {
    static_assert(!std::is_const_v<typename ViewTraits<View>::Element>,
                  "cubekit: a graph cannot write to a view of const");
    return ViewTraits<View>::Of(view);
}

/// `view` is a MatrixView, whose entries choose among `limit` rows.
template <class View>
RowIndex RowIndexOf(const View& view, uint32_t limit) {
    constexpr DataType kType = ViewTraits<View>::kType;
    static_assert(kType == DataType::I32 || kType == DataType::I64, "cubekit: an index of rows is int32_t or int64_t");
    const GraphOperand list = ViewTraits<View>::Of(view);
    const bool isDense = list.isRowMajor && list.matrices == 1 && (list.rows <= 1 || list.Pitch() == 1);
    return {reinterpret_cast<uint64_t>(list.data), kType, list.rows, list.columns, isDense, limit};
}

template <class X>
auto AsExpression(const X& x) {
    if constexpr (kIsExpression<X>) {
        return x;
    } else {
        return VisitorScalar{{}, static_cast<float>(x)};
    }
}

template <Along kAlong, class View, class X>
VisitorReduction<kAlong, X> Reduced(Reduction kind, const View& out, const X& x) {
    static_assert(ViewTraits<View>::kType == DataType::F32, "cubekit: a reduction's result is float");
    return {{{}, OutputOf(out)}, {kind}, x};
}

}  // namespace detail

// Loads.

template <class View>
VisitorAuxLoad<detail::ViewTraits<View>::kType> Load(const View& matrix) {
    return {{{}, detail::ViewTraits<View>::Of(matrix)}};
}

template <class View>
VisitorBroadcast<detail::ViewTraits<View>::kType, Along::Columns> PerColumn(const View& values) {
    return {{{}, detail::ViewTraits<View>::Of(values)}};
}

template <class View>
auto PerRow(const View& values) {
    return VisitorBroadcast<detail::ViewTraits<View>::kType, Along::Rows>{{{}, detail::ViewTraits<View>::Of(values)}};
}

/// One value in GM. A number on the host needs no node.
template <class View>
VisitorBroadcast<detail::ViewTraits<View>::kType, Along::Neither> PerTensor(const View& value) {
    return {{{}, detail::ViewTraits<View>::Of(value)}};
}

// Operations. Apply takes any, the user's own too.

template <class Operation, class... Arguments>
auto Apply(const Operation& operation, const Arguments&... arguments) {
    return VisitorCompute<Operation, decltype(detail::AsExpression(arguments))...>{
        {}, operation, detail::ChildrenOf(detail::AsExpression(arguments)...)};
}

#define CUBEKIT_GRAPH_FUNCTION(Name)                 \
    template <class X, detail::IfExpressions<X> = 0> \
    auto Name(const X& x) {                          \
        return Apply(op::Name{}, x);                 \
    }
CUBEKIT_GRAPH_FUNCTION(Abs)
CUBEKIT_GRAPH_FUNCTION(Exp)
CUBEKIT_GRAPH_FUNCTION(Ln)
CUBEKIT_GRAPH_FUNCTION(Sqrt)
CUBEKIT_GRAPH_FUNCTION(Relu)
CUBEKIT_GRAPH_FUNCTION(Gelu)
CUBEKIT_GRAPH_FUNCTION(GeluTanh)
CUBEKIT_GRAPH_FUNCTION(Silu)
CUBEKIT_GRAPH_FUNCTION(Sigmoid)
CUBEKIT_GRAPH_FUNCTION(Tanh)
#undef CUBEKIT_GRAPH_FUNCTION

/// With a number on either side, one instruction does it.
#define CUBEKIT_GRAPH_COMMUTATIVE(Name, Both, WithNumber)           \
    template <class X, class Y, detail::IfOperands<X, Y> = 0>       \
    auto Name(const X& x, const Y& y) {                             \
        if constexpr (!kIsExpression<Y>) {                          \
            return Apply(op::WithNumber{static_cast<float>(y)}, x); \
        } else if constexpr (!kIsExpression<X>) {                   \
            return Apply(op::WithNumber{static_cast<float>(x)}, y); \
        } else {                                                    \
            return Apply(op::Both{}, x, y);                         \
        }                                                           \
    }
CUBEKIT_GRAPH_COMMUTATIVE(operator+, Add, Adds)
CUBEKIT_GRAPH_COMMUTATIVE(operator*, Mul, Muls)
CUBEKIT_GRAPH_COMMUTATIVE(Maximum, Max, Maxs)
CUBEKIT_GRAPH_COMMUTATIVE(Minimum, Min, Mins)
#undef CUBEKIT_GRAPH_COMMUTATIVE

template <class X, class Y, detail::IfOperands<X, Y> = 0>
auto operator-(const X& x, const Y& y) {
    if constexpr (kIsExpression<Y>) {
        return Apply(op::Sub{}, x, y);
    } else {
        return x + -static_cast<float>(y);
    }
}

template <class X, class Y, detail::IfOperands<X, Y> = 0>
auto operator/(const X& x, const Y& y) {
    return Apply(op::Div{}, x, y);
}

template <class X, detail::IfExpressions<X> = 0>
auto operator-(const X& x) {
    return x * -1;
}

template <class X, class Low, class High, detail::IfExpressions<X> = 0>
auto Clamp(const X& x, const Low& low, const High& high) {
    return Minimum(Maximum(x, low), high);
}

template <class X, detail::IfExpressions<X> = 0>
auto LeakyRelu(const X& x, float slope) {
    return Apply(op::LeakyRelu{slope}, x);
}

template <class X, detail::IfExpressions<X> = 0>
auto Activate(Activation activation, const X& x) {
    return Apply(op::Activate{activation}, x);
}

/// The nearest value of T, ties to even, or for hifloat8_t away from zero. Integers and 8-bit floats saturate.
template <class T, class X, detail::IfExpressions<X> = 0>
auto CastTo(const X& x) {
    static_assert(detail::IsGraphType(kDataTypeOf<T>), "cubekit: a graph does not take this element type");
    return Apply(op::RoundAs<T>{}, x);
}

/// x times `scale`, plus `offset`, as a value of T. Both may be numbers or expressions.
template <class T, class X, class Scale, class Offset = float, detail::IfExpressions<X> = 0>
auto Quantize(const X& x, const Scale& scale, const Offset& offset = 0) {
    return CastTo<T>(x * scale + offset);
}

// Outputs. Each passes its value on.

template <class View, class X, detail::IfExpressions<X> = 0>
VisitorAuxStore<detail::ViewTraits<View>::kType, X> Store(const View& matrix, const X& x) {
    return {{{}, detail::OutputOf(matrix)}, x};
}

/// For a kernel of your own: stores x as T, in the matrix that each call of the epilogue names.
template <class T, class X, detail::IfExpressions<X> = 0>
VisitorForward<kDataTypeOf<T>, X> Forward(const X& x) {
    static_assert(X::kCost.forwarded == DataType::None, "cubekit: a graph has one Forward");
    return {{{}, x}};
}

template <class View, class X, detail::IfExpressions<X> = 0>
auto ReduceEachRow(Reduction kind, const View& out, const X& x) {
    return detail::Reduced<Along::Rows>(kind, out, x);
}

template <class View, class X, detail::IfExpressions<X> = 0>
auto ReduceEachColumn(Reduction kind, const View& out, const X& x) {
    return detail::Reduced<Along::Columns>(kind, out, x);
}

template <class View, class X, detail::IfExpressions<X> = 0>
auto ReduceAll(Reduction kind, const View& out, const X& x) {
    return detail::Reduced<Along::Neither>(kind, out, x);
}

/// Row t of `matrix` becomes the sum of the rows i of x with index[i] = t, or zeros if there is none.
template <class View, class Index, class X, detail::IfExpressions<X> = 0>
VisitorScatterAdd<detail::ViewTraits<View>::kType, X> ScatterAdd(const View& matrix, const Index& index, const X& x) {
    return {{{{}, detail::OutputOf(matrix)}, x}, detail::RowIndexOf(index, matrix.shape.rows)};
}

/// Stores each row of x in int8_t or an 8-bit float with a scale of its own, so that x is about `matrix` times
/// `scales`.
template <class View, class Scales, class X, detail::IfExpressions<X> = 0>
VisitorQuantizeRows<X, detail::ViewTraits<View>::kType> QuantizeRows(const View& matrix, const Scales& scales,
                                                                     const X& x) {
    constexpr DataType kType = detail::ViewTraits<View>::kType;
    static_assert((kType == DataType::I8 || IsSmallFloat(kType)) && detail::ViewTraits<Scales>::kType == DataType::F32,
                  "cubekit: QuantizeRows stores int8_t or the Ascend 950's 8-bit floats, and its scales as float");
    return {{{{}, detail::OutputOf(matrix)}, x}, {{{}, detail::OutputOf(scales)}}};
}

/// Stores x in MXFP8 or MXFP4, so that MxScaled(matrix, scales) is the A of another Gemm. `scales` is M by ceil(N /
/// 32), and may have one more column to complete a pair.
template <class View, class Scales, class X, detail::IfExpressions<X> = 0>
auto StoreMx(const View& matrix, const Scales& scales, const X& x, MxScaleRule rule = MxScaleRule::Ocp) {
    constexpr DataType kType = detail::ViewTraits<View>::kType;
    constexpr DataType kScale = detail::ViewTraits<Scales>::kType;
    static_assert(TypeSet::Of(DataType::E4M3, DataType::E5M2, DataType::E2M1, DataType::E1M2).Has(kType),
                  "cubekit: StoreMx stores e4m3, e5m2, e2m1 or e1m2, which only the Ascend 950 has; view bytes with "
                  "AsFp8 or AsFp4");
    static_assert(kScale == DataType::E8M0 || kScale == DataType::U8,
                  "cubekit: StoreMx's scales are fp8_e8m0_t or uint8_t");
    return VisitorBlockStore<kType, DataType::E8M0, X>{{}, detail::OutputOf(matrix), detail::OutputOf(scales), rule, x};
}

/// Stores x in an 8-bit float with a float scale for each 128 along a row, as BlockScaled takes its A.
template <class View, class Scales, class X, detail::IfExpressions<X> = 0>
auto StoreBlockScaled(const View& matrix, const Scales& scales, const X& x) {
    constexpr DataType kType = detail::ViewTraits<View>::kType;
    static_assert(IsSmallFloat(kType) && detail::IsGraphType(kType),
                  "cubekit: StoreBlockScaled stores e4m3, e5m2 or hifloat8_t, which only the Ascend 950 has");
    static_assert(detail::ViewTraits<Scales>::kType == DataType::F32, "cubekit: StoreBlockScaled's scales are float");
    return VisitorBlockStore<kType, DataType::F32, X>{{}, detail::OutputOf(matrix), detail::OutputOf(scales), {}, x};
}

// Shape.

/// Evaluates each in turn. The value is the last one's.
template <class First, class... Rest, detail::IfExpressions<First, Rest...> = 0>
auto All(const First& first, const Rest&... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return first;
    } else {
        return VisitorSequence<First, decltype(All(rest...))>{{}, first, All(rest...)};
    }
}

/// Within `body`, the variable stands for `bound`, which is evaluated once.
template <uint32_t kIndex, class Bound, class... Body, detail::IfExpressions<Bound, Body...> = 0>
auto Let(Var<kIndex> /*variable*/, const Bound& bound, const Body&... body) {
    return VisitorLet<kIndex, Bound, decltype(All(body...))>{{}, bound, All(body...)};
}

}  // namespace cubekit
