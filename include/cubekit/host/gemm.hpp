// The front door: C = A B + bias, or a graph over A B, in one call.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/queue_gemm.hpp"

namespace cubekit {
namespace detail {

/// Runs `queue(stream, workspace)` with a workspace of its own, and waits for it.
template <class Queuer>
Status RunToEnd(const Device& device, const Queuer& queue) {
    Workspace workspace = Workspace::Owning();
    const Status queued = queue(device.GetStream(), workspace);
    return queued ? Synchronize(device.GetStream()) : queued;
}

}  // namespace detail

// On the caller's stream these only queue the work. ChooseKernel settles whatever the config and the options leave
// open.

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

/// The graph of C = alpha A B + beta C. With a beta of 0, C is not read.
template <class C>
auto Axpby(float alpha, float beta, const MatrixView<C>& c) {
    MatrixView<C> old = c;
    old.data = beta != 0 ? c.data : nullptr;
    return Store(c, Acc{} * alpha + Load(old).Or(0) * beta);
}

// With a Device they return when the results are complete, and own their workspace.

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C>
Status Gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const PlanRequest& request = {}) {
    return detail::RunToEnd(device, [&](const Stream& stream, Workspace& workspace) {
        return detail::QueueGemm<Config, ArchTag>(stream, a, b, c, MatrixView<void>{}, false, request, workspace);
    });
}

template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C, class Bias>
Status Gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const MatrixView<Bias>& bias, const PlanRequest& request = {}) {
    return detail::RunToEnd(device, [&](const Stream& stream, Workspace& workspace) {
        return detail::QueueGemm<Config, ArchTag>(stream, a, b, c, bias, false, request, workspace);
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
