// The front door: C = A B + bias, or a graph over A B, in one call.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/device.hpp"
#include "cubekit/host/fixpipe_form.hpp"
#include "cubekit/host/launch.hpp"
#include "cubekit/host/workspace.hpp"
#include "cubekit/kernel/basic_matmul.hpp"
#include "cubekit/kernel/nd2nz_prologue.hpp"
#include "cubekit/kernel/visitor_matmul.hpp"
#include "cubekit/tiler/tiler.hpp"

namespace cubekit {

/// The operands that the vector cores convert to NZ first. That pays where large rows are not multiples of 256 bytes.
enum class Nd2Nz : uint8_t { None, A, B, Both };

struct GemmOptions {
    GemmOptions() = default;
    // NOLINTBEGIN(google-explicit-constructor)
    GemmOptions(const PlanRequest& plan, Nd2Nz converted = Nd2Nz::None) : request(plan), nd2nz(converted) {}
    GemmOptions(Nd2Nz converted) : nd2nz(converted) {}
    // NOLINTEND(google-explicit-constructor)

    PlanRequest request;
    Nd2Nz nd2nz = Nd2Nz::None;
};

namespace detail {

template <class T>
Storage StorageOf(const MatrixView<T>& view) {
    return {kDataTypeOf<std::remove_const_t<T>>, view.transposed, view.pitch, view.format};
}

template <class T>
using InputType = MatrixType<std::remove_const_t<T>, Order::Dynamic>;

template <class Inner>
Status QueueBehindPrologue(const Stream& stream, const typename Inner::Params& params, const Problem& stored,
                           Workspace& workspace, uint64_t offset) {
    if constexpr (Inner::ArchTag::kValue.isSeparated) {
        return Launch<Nd2NzPrologue<Inner>>(stream, {params, stored.a, stored.b, workspace.At(offset)});
    } else {
        return {Rule::NotOnChip, {}, Field::nd2nz};
    }
}

/// `bind(plan, workspace)` gives the kernel's parameters, and `bytes` is the workspace that the kernel itself needs.
template <class Kernel, class Bind>
Status Queue(const Stream& stream, const Problem& stored, const GemmOptions& options, Workspace& workspace,
             uint64_t bytes, const Bind& bind) {
    const bool convertsA = (options.nd2nz == Nd2Nz::A || options.nd2nz == Nd2Nz::Both) && stored.a.format == Format::Nd;
    const bool convertsB = (options.nd2nz == Nd2Nz::B || options.nd2nz == Nd2Nz::Both) && stored.b.format == Format::Nd;
    const Planned planned =
        MakePlan(Kernel::BlockMmad::kConfig, WithNzInputs(stored, convertsA, convertsB), stream.chip, options.request);
    if (!planned.status) {
        return planned.status;
    }
    const uint64_t offset = AlignUp(bytes, kFractalBytes);
    const uint64_t converted = Nd2NzBytes(stored.a, stored.b, planned.plan.problem);
    if (const Status status = workspace.Provide(converted != 0 ? offset + converted : bytes);
        !status || workspace.IsQuery()) {
        return status;
    }
    const typename Kernel::Params params = bind(planned.plan, workspace.At(0));
    return convertsA || convertsB ? QueueBehindPrologue<Kernel>(stream, params, stored, workspace, offset)
                                  : Launch<Kernel>(stream, params);
}

inline Status CheckShapes(MatrixShape a, MatrixShape b, MatrixShape c) {
    if (a.columns != b.rows) {
        return {Rule::InnerExtents, {a.columns, b.rows}};
    }
    if (c.rows != a.rows) {
        return {Rule::OutputRows, {a.rows, c.rows}};
    }
    return c.columns != b.columns ? Status{Rule::OutputColumns, {b.columns, c.columns}} : Status{};
}

/// A `Bias` of void means none.
template <const MatmulConfig& Config, class ArchTag, class A, class B, class C, class Bias>
Status QueueGemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
                 const MatrixView<Bias>& bias, bool relu, const GemmOptions& options, Workspace& workspace) {
    using Kernel = DefaultMatmul<Config, InputType<A>, InputType<B>, C, std::remove_const_t<Bias>, ArchTag>;
    static_assert(std::is_void_v<Bias> || kDataTypeOf<std::remove_const_t<Bias>> != DataType::None,
                  "cubekit: a bias is float, half or int32_t");
    static_assert(!NeedsScale(kDataTypeOf<std::remove_const_t<A>>, kDataTypeOf<C>),
                  "cubekit: this output needs a scale; use a graph, such as Store(c, Acc{} * scale)");
    if (const Status status = CheckShapes(a.shape, b.shape, c.shape); !status) {
        return status;
    }
    const bool isBiasRow =
        bias.shape.rows == 1 && bias.shape.columns == c.shape.columns && (!bias.transposed || bias.pitch <= 1);
    if (!std::is_void_v<Bias> && !isBiasRow) {
        return {Rule::BiasExtent, {c.shape.columns, bias.shape.rows, bias.shape.columns}};
    }
    const Problem problem{{a.shape.rows, b.shape.columns, a.shape.columns},
                          StorageOf(a),
                          StorageOf(b),
                          StorageOf(c),
                          StorageOf(bias).type};
    return Queue<Kernel>(stream, problem, options, workspace, 0, [&](const Plan& plan, uint8_t* /*workspace*/) {
        return typename Kernel::Params{plan, AddressOf(a), AddressOf(b), AddressOf(c), AddressOf(bias), {relu}};
    });
}

template <const MatmulConfig& Config, class ArchTag, class A, class B, class Graph>
Status QueueGraph(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const Graph& graph,
                  const GemmOptions& options, Workspace& workspace) {
    using Form = FixpipeForm<Config, kDataTypeOf<std::remove_const_t<A>>, Graph, ArchTag>;
    const GemmCoord shape{a.shape.rows, b.shape.columns, a.shape.columns};
    if (const Status status = FirstRefusal(
            {CheckShapes(a.shape, b.shape, {shape.m, shape.n}), EpilogueGraph<Graph>::Check(shape, graph)});
        !status) {
        return status;
    }
    if constexpr (Form::kMatches) {
        const MatrixView<typename Form::Output> c{
            reinterpret_cast<typename Form::Output*>(graph.operand.data), {shape.m, shape.n}, graph.operand.pitch};
        const MatrixView<typename Form::Bias> bias{
            reinterpret_cast<typename Form::Bias*>(Form::BiasOf(graph.child).data), {1, shape.n}};
        return QueueGemm<Config, ArchTag>(stream, a, b, c, bias, Form::kHasRelu, options, workspace);
    } else {
        static_assert(ArchTag::kValue.isSeparated,
                      "cubekit: on a coupled chip a graph may only add a bias and apply ReLU");
        using Kernel = VisitorMatmul<Config, InputType<A>, InputType<B>, Graph>;
        const typename Kernel::Arguments arguments{shape,
                                                   AddressOf(a),
                                                   {a.pitch, a.transposed, a.format},
                                                   AddressOf(b),
                                                   {b.pitch, b.transposed, b.format},
                                                   nullptr,
                                                   {},
                                                   nullptr,
                                                   graph};
        return Queue<Kernel>(
            stream, Kernel::ProblemOf(arguments), options, workspace, Kernel::GetWorkspaceSize(arguments),
            [&](const Plan& plan, uint8_t* memory) { return Kernel::ToUnderlyingArguments(arguments, memory, plan); });
    }
}

/// Runs `queue(stream, workspace)` with a workspace of its own, and waits for it.
template <class Queuer>
Status RunToEnd(const Device& device, const Queuer& queue) {
    Workspace workspace = Workspace::Owning();
    const Status queued = queue(device.GetStream(), workspace);
    return queued ? Synchronize(device.GetStream()) : queued;
}

}  // namespace detail

// On the caller's stream these only queue the work. The tiler chooses whatever the config and the options leave open.

/// C = A B.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C>
Status Gemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const PlanRequest& request = {}) {
    Workspace none;
    return detail::QueueGemm<Config, ArchTag>(stream, a, b, c, MatrixView<void>{}, false, request, none);
}

/// C = A B + bias. The bias is one row, and is added to every row.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C, class Bias>
Status Gemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const MatrixView<Bias>& bias, const PlanRequest& request = {}) {
    Workspace none;
    return detail::QueueGemm<Config, ArchTag>(stream, a, b, c, bias, false, request, none);
}

/// Runs a graph over A B. The workspace must stay until the stream is done. With Workspace::Query() nothing is queued.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class Graph,
          detail::IfExpressions<Graph> = 0>
Status Gemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const Graph& graph,
            Workspace& workspace, const GemmOptions& options = {}) {
    return detail::QueueGraph<Config, ArchTag>(stream, a, b, graph, options, workspace);
}

// With a Device they return when the results are complete, and own their workspace.

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C>
Status Gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const PlanRequest& request = {}) {
    return detail::RunToEnd(
        device, [&](const Stream& stream, Workspace&) { return Gemm<Config, ArchTag>(stream, a, b, c, request); });
}

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C, class Bias>
Status Gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const MatrixView<Bias>& bias, const PlanRequest& request = {}) {
    return detail::RunToEnd(device, [&](const Stream& stream, Workspace&) {
        return Gemm<Config, ArchTag>(stream, a, b, c, bias, request);
    });
}

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class Graph,
          detail::IfExpressions<Graph> = 0>
Status Gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const Graph& graph,
            const GemmOptions& options = {}) {
    return detail::RunToEnd(device, [&](const Stream& stream, Workspace& workspace) {
        return Gemm<Config, ArchTag>(stream, a, b, graph, workspace, options);
    });
}

}  // namespace cubekit
