// The way from a call record with block scales to a launch.
#pragma once

#include <cstdint>
#include <optional>

#include "cubekit/host/gemm_call.hpp"
#include "cubekit/kernel/block_scaled_matmul.hpp"
#include "cubekit/tiler/block_scale_choice.hpp"

namespace cubekit::detail {

/// The family of kernels for fp8 with float scales. It always has a graph.
template <const MatmulConfig& Config, class ArchTag, class A, class B, class Graph, bool kGathers = false>
struct BlockScaleKernels {
    using Kernel = BlockScaledMatmul<A, B, Graph, ArchTag>;

    static KernelChoice Choose(const GemmCall& call, const Graph& /*graph*/, const Chip& chip,
                               const GemmOptions& options, std::optional<uint64_t> room) {
        if (options.weightMethod != WeightMethod::Auto) {
            return {{Rule::WeightMethod, {}, Field::weightMethod}};
        }
        return ChooseForBlockScales(Config, call.stored, chip, {options.request, options.nd2nz, true, !room});
    }

    static uint64_t WorkspaceBytes(const GemmCall& call, const KernelChoice& choice, const Graph& graph) {
        const uint64_t own = Kernel::GetWorkspaceSize(choice.plan, call.blocks, graph);
        const uint64_t converted = Nd2NzBytes(call.stored.a, call.stored.b, choice.plan.problem);
        return converted != 0 ? AlignUp(own, kFractalBytes) + converted : own;
    }

    static Status Queue(const Stream& stream, const GemmCall& call, const KernelChoice& choice, const Graph& graph,
                        GM_ADDR workspace, CallSite site) {
        const uint64_t bytes = Nd2NzBytes(call.stored.a, call.stored.b, choice.plan.problem);
        GM_ADDR converted = bytes != 0 ? workspace + WorkspaceBytes(call, choice, graph) - bytes : nullptr;
        const typename Kernel::Params params{choice.plan, call.a, call.b, nullptr, call.blocks, graph, workspace};
        return LaunchGathering<Nd2NzPrologue<Kernel>, kGathers>(
            stream, call, {params, call.stored.a, call.stored.b, converted, call.weights}, site);
    }
};

}  // namespace cubekit::detail
