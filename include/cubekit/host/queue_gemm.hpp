// Behind the front door: from views to a problem, to a chosen kernel, to its launch.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/host/fixpipe_form.hpp"
#include "cubekit/host/gemm_options.hpp"
#include "cubekit/host/launch.hpp"
#include "cubekit/host/workspace.hpp"
#include "cubekit/kernel/mixed_matmul.hpp"
#include "cubekit/kernel/nd2nz_prologue.hpp"
#include "cubekit/kernel/visitor_matmul.hpp"

namespace cubekit::detail {

template <class T>
Storage StorageOf(const MatrixView<T>& view) {
    return {kDataTypeOf<std::remove_const_t<T>>, view.transposed, view.pitch, view.format, GroupStrideOf(view)};
}

template <class T>
using InputType = MatrixType<std::remove_const_t<T>, Order::Dynamic>;

/// B as the cube cores see it.
template <class A, class B, class ArchTag>
using WeightType =
    InputType<std::conditional_t<ArchTag::kValue.isSeparated && IsWidened(kDataTypeOf<std::remove_const_t<B>>,
                                                                          kDataTypeOf<std::remove_const_t<A>>),
                                 A, B>>;

/// Without groups in the options, inputs of several matrices make a batch.
inline Groups GroupsOf(const GemmOptions& options, uint32_t matricesOfA, uint32_t matricesOfB) {
    const uint32_t count = matricesOfA != 1 ? matricesOfA : matricesOfB;
    return options.groups.kind == Grouping::None && count != 1 ? Groups{Grouping::Batch, count} : options.groups;
}

template <class A, class B>
Status CheckInputs(const MatrixView<A>& a, const MatrixView<B>& b, const Groups& groups) {
    return FirstRefusal(
        {a.shape.columns != b.shape.rows ? Status{Rule::InnerExtents, {a.shape.columns, b.shape.rows}} : Status{},
         CheckMatrixCount(a.matrices, groups, Field::a), CheckMatrixCount(b.matrices, groups, Field::b)});
}

/// `bytesFor(plan)` is the workspace that the kernel itself needs, and `bind(plan, workspace)` gives its parameters.
template <class Kernel, class BytesFor, class Bind>
Status Queue(const Stream& stream, const Problem& stored, bool hasGraph, const GemmOptions& options,
             Workspace& workspace, const BytesFor& bytesFor, const Bind& bind) {
    KernelChoice choice;
    uint64_t offset = 0;
    Status status;
    // If the caller's workspace is too small for the best kernel, it may do for a plainer one.
    for (const bool hasRoom : {true, false}) {
        choice = ChooseKernel(Kernel::BlockMmad::kConfig, stored, stream.chip,
                              {options.request, options.nd2nz, hasGraph, hasRoom});
        status = choice.status;
        if (status) {
            const uint64_t converted = Nd2NzBytes(stored.a, stored.b, choice.plan.problem);
            offset = AlignUp(bytesFor(choice.plan), kFractalBytes);
            status = workspace.Provide(converted != 0 ? offset + converted : bytesFor(choice.plan), stream.context);
        }
        if (status.rule != Rule::Workspace) {
            break;
        }
    }
    if (options.choice != nullptr) {
        *options.choice = choice;
    }
    if (!status || workspace.IsQuery()) {
        return status;
    }
    const typename Kernel::Params params = bind(choice.plan, workspace.At(0));
    if constexpr (Kernel::ArchTag::kValue.isSeparated) {
        return Launch<Nd2NzPrologue<Kernel>>(stream,
                                             {params, stored.a, stored.b, workspace.At(offset), options.weights});
    } else {
        return options.weights.IsIdentity() ? Launch<Kernel>(stream, params)
                                            : Status{Rule::StrayWeightScale, {}, Field::b};
    }
}

template <class C, class Bias>
Status CheckOutputs(GemmCoord shape, const MatrixView<C>& c, const MatrixView<Bias>& bias, const Groups& groups) {
    const bool isBiasRow =
        bias.shape.rows == 1 && bias.shape.columns == shape.n && (!bias.transposed || bias.pitch <= 1);
    return FirstRefusal({FirstBreach({{c.shape.rows != shape.m, {Rule::OutputRows, {shape.m, c.shape.rows}}},
                                      {c.shape.columns != shape.n, {Rule::OutputColumns, {shape.n, c.shape.columns}}},
                                      {!std::is_void_v<Bias> && !isBiasRow,
                                       {Rule::BiasExtent, {shape.n, bias.shape.rows, bias.shape.columns}}}}),
                         CheckMatrixCount(c.matrices, groups, Field::c),
                         CheckMatrixCount(bias.matrices, groups, Field::bias)});
}

/// A `Bias` of void means none.
template <const MatmulConfig& Config, class ArchTag, class A, class B, class C, class Bias>
Status QueueGemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
                 const MatrixView<Bias>& bias, bool relu, const GemmOptions& options, Workspace& workspace) {
    using TypeB = WeightType<A, B, ArchTag>;
    using ElementBias = std::remove_const_t<Bias>;
    static_assert(std::is_void_v<Bias> || kDataTypeOf<ElementBias> != DataType::None,
                  "cubekit: a bias is float, half or int32_t");
    static_assert(!NeedsScale(kDataTypeOf<std::remove_const_t<A>>, kDataTypeOf<C>),
                  "cubekit: this output needs a scale; use a graph, such as Store(c, Acc{} * scale)");
    const GemmCoord shape{a.shape.rows, b.shape.columns, a.shape.columns};
    Problem problem{shape, StorageOf(a), StorageOf(b), StorageOf(c), StorageOf(bias).type};
    problem.groups = GroupsOf(options, a.matrices, b.matrices);
    problem.groups.biasStride = GroupStrideOf(bias);
    if (const Status status =
            FirstRefusal({CheckInputs(a, b, problem.groups), CheckOutputs(shape, c, bias, problem.groups)});
        !status) {
        return status;
    }
    if constexpr (ArchTag::kValue.isSeparated) {
        using Kernel = DefaultMixedMatmul<Config, InputType<A>, TypeB, C, ElementBias>;
        return Queue<Kernel>(stream, problem, false, options, workspace, Kernel::GetWorkspaceSize,
                             [&](const Plan& plan, GM_ADDR memory) {
                                 return typename Kernel::Params{
                                     plan, AddressOf(a), AddressOf(b), AddressOf(c), AddressOf(bias), {relu}, memory};
                             });
    } else {
        using Kernel = DefaultMatmul<Config, InputType<A>, TypeB, C, ElementBias, ArchTag>;
        return Queue<Kernel>(
            stream, problem, false, options, workspace, PartBytes, [&](const Plan& plan, GM_ADDR /*memory*/) {
                return typename Kernel::Params{plan, AddressOf(a), AddressOf(b), AddressOf(c), AddressOf(bias), {relu}};
            });
    }
}

template <class T>
MatrixView<T> ViewOf(const GraphOperand& operand, MatrixShape shape, uint64_t pitch) {
    return {reinterpret_cast<T*>(reinterpret_cast<uint64_t>(operand.data)),
            shape,
            pitch,
            false,
            Format::Nd,
            operand.matrices,
            operand.groupStride};
}

template <const MatmulConfig& Config, class ArchTag, class A, class B, class Graph>
Status QueueGraph(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const Graph& graph,
                  const GemmOptions& options, Workspace& workspace) {
    using Form = FixpipeForm<Config, kDataTypeOf<std::remove_const_t<A>>, Graph, ArchTag>;
    Problem problem{{a.shape.rows, b.shape.columns, a.shape.columns}, StorageOf(a), StorageOf(b), {DataType::F16}};
    problem.groups = GroupsOf(options, a.matrices, b.matrices);
    problem.isGated = Graph::kCost.isGated;
    const GemmCoord shape = ResultShape(problem);
    if (const Status status = FirstRefusal(
            {CheckInputs(a, b, problem.groups), EpilogueGraph<Graph>::Check(shape, graph, problem.groups)});
        !status) {
        return status;
    }
    if constexpr (Form::kMatches) {
        return QueueGemm<Config, ArchTag>(
            stream, a, b, ViewOf<typename Form::Output>(graph.operand, {shape.m, shape.n}, graph.operand.pitch),
            ViewOf<typename Form::Bias>(Form::BiasOf(graph.child), {1, shape.n}, 0), Form::kHasRelu, options,
            workspace);
    } else {
        static_assert(ArchTag::kValue.isSeparated,
                      "cubekit: on a coupled chip a graph may only add a bias and apply ReLU");
        using Kernel = VisitorMatmul<Config, InputType<A>, WeightType<A, B, ArchTag>, Graph>;
        return Queue<Kernel>(
            stream, problem, true, options, workspace,
            [&](const Plan& plan) { return Kernel::GetWorkspaceSize(graph, plan); },
            [&](const Plan& plan, GM_ADDR memory) {
                return typename Kernel::Params{plan, AddressOf(a), AddressOf(b), nullptr, memory, graph};
            });
    }
}

}  // namespace cubekit::detail
