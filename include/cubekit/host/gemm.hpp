// The front door: C = A B + bias, or a graph over A B, in one call.
//
// Every form runs on a Device or a Stream, may be given a workspace, and takes GemmOptions or anything that makes them,
// such as a PlanRequest or GroupedAlongM(sizes). A workspace must stay until the stream is done; with
// Workspace::Query() nothing is queued. ChooseKernel settles whatever the config and the options leave open.
#pragma once

#include <type_traits>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/queue_gemm.hpp"

namespace cubekit {
namespace detail {

/// The options' type is a parameter so that a braced list, which has no type, means a PlanRequest after a matrix.
template <class Options>
using IfOptions = std::enable_if_t<std::is_constructible_v<GemmOptions, const Options&>, int>;

}  // namespace detail

/// C = A B.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C,
          class Options = PlanRequest, detail::IfOptions<Options> = 0>
Status Gemm(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const Options& options = {}) {
    return detail::Lowering<Config, ArchTag, A, B>::ToMatrix(target, a, b, c, MatrixView<void>{}, GemmOptions(options),
                                                             nullptr);
}

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C>
Status Gemm(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            Workspace& workspace, const GemmOptions& options = {}) {
    return detail::Lowering<Config, ArchTag, A, B>::ToMatrix(target, a, b, c, MatrixView<void>{}, options, &workspace);
}

/// C = A B + bias. The bias is one row, and is added to every row.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C, class Bias,
          class Options = PlanRequest, detail::IfOptions<Options> = 0>
Status Gemm(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const MatrixView<Bias>& bias, const Options& options = {}) {
    return detail::Lowering<Config, ArchTag, A, B>::ToMatrix(target, a, b, c, bias, GemmOptions(options), nullptr);
}

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C, class Bias>
Status Gemm(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const MatrixView<Bias>& bias, Workspace& workspace, const GemmOptions& options = {}) {
    return detail::Lowering<Config, ArchTag, A, B>::ToMatrix(target, a, b, c, bias, options, &workspace);
}

/// Runs a graph over A B.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class Graph,
          detail::IfExpressions<Graph> = 0>
Status Gemm(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b, const Graph& graph,
            const GemmOptions& options = {}) {
    return detail::Lowering<Config, ArchTag, A, B>::ToGraph(target, a, b, graph, options, nullptr);
}

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class Graph,
          detail::IfExpressions<Graph> = 0>
Status Gemm(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b, const Graph& graph,
            Workspace& workspace, const GemmOptions& options = {}) {
    return detail::Lowering<Config, ArchTag, A, B>::ToGraph(target, a, b, graph, options, &workspace);
}

/// The graph of C = alpha A B + beta C. With a beta of 0, C is not read.
template <class C>
auto Axpby(float alpha, float beta, const MatrixView<C>& c) {
    MatrixView<C> old = c;
    old.data = beta != 0 ? c.data : nullptr;
    return Store(c, Acc{} * alpha + Load(old).Or(0) * beta);
}

}  // namespace cubekit
