// The way from a call record with quantised weights to a launch. runtime/ takes the same way.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "cubekit/host/gemm_call.hpp"
#include "cubekit/kernel/dequantising_matmul.hpp"
#include "cubekit/kernel/split_activation_matmul.hpp"
#include "cubekit/tiler/weight_choice.hpp"

namespace cubekit::detail {

/// For fp4 weights beside activations of 16 bits, whose MX scales the vector cores apply.
inline Status DescribeMxWeights(GemmCall& call, ScaleTable table) {
    Problem checked = call.stored;
    const Status status = DescribePairs(Side::B, checked, table);
    const StridedMatrix& matrix = table.matrix;
    const bool hasPairedRows = table.type == DataType::U16 && !matrix.transposed;
    const uint64_t factor = table.type == DataType::U16 && matrix.transposed ? 2 : 1;
    call.tables.groupSize = kMxBlock;
    call.tables.scales = {table.address,
                          hasPairedRows ? DataType::U16 : DataType::E8M0,
                          CeilDiv(call.stored.shape.k, hasPairedRows ? kMxStep : kMxBlock),
                          matrix.columns,
                          factor * matrix.pitch,
                          table.matrices,
                          factor * table.groupStride,
                          !matrix.transposed};
    return FirstRefusal({status, {matrix.stripColumns != 0, {Rule::InputFormat, {}, Field::scalesB}}});
}

/// The family of kernels for weights that are dequantised to T. `Output` is C's type, or a graph. With `Q` = int8_t or
/// int4b_t there is also the one that splits the activations, and with void there is not. All else is read from the
/// call.
template <const MatmulConfig& Config, class ArchTag, class T, class Q, class Output, class Bias, bool kGathers = false>
struct WeightKernels {
    static constexpr bool kHasGraph = kIsExpression<Output>;
    using Graph = std::conditional_t<kHasGraph, Output, NoGraph>;
    static constexpr bool kSplits = SplitsActivations(kDataTypeOf<Q>, ArchTag::kValue.abilities);

    static KernelChoice Choose(const GemmCall& call, const Graph& graph, const Chip& chip, const GemmOptions& options,
                               std::optional<uint64_t> room) {
        WeightMethod method = options.weightMethod;
        if (std::is_void_v<Q> && method == WeightMethod::SplitActivations) {
            return {{Rule::WeightMethod, {}, Field::weightMethod}};
        }
        method = std::is_void_v<Q> && method == WeightMethod::Auto ? WeightMethod::Dequantise : method;
        const auto choose = [&](const WeightFilter& fits) {
            return ChooseForWeights(Config, call.stored, call.Scales(), kDataTypeOf<T>, chip,
                                    {options.request, options.nd2nz, kHasGraph}, method, fits);
        };
        const KernelChoice best = choose(nullptr);
        if (!room || !best.status) {
            return best;
        }
        // Tiny tiles fit nearly any workspace, but a refusal serves better than a kernel that is many times slower.
        const KernelChoice fitting =
            choose([&](const KernelChoice& choice) { return WorkspaceBytes(call, choice, graph) <= *room; });
        return fitting.status && fitting.estimatedMicroseconds <= 2 * best.estimatedMicroseconds ? fitting : best;
    }

    /// Without the gathered rows, which follow.
    static uint64_t WorkspaceBytes(const GemmCall& call, const KernelChoice& choice, const Graph& graph) {
        if constexpr (kSplits) {
            if (choice.method == WeightMethod::SplitActivations) {
                return Splitting::GetWorkspaceSize(SplittingGraphOf(call, graph), choice.plan);
            }
        }
        return RingStart(choice.plan, graph) + Dequantising::GetWorkspaceSize(choice.plan, call.stored.a, choice.team);
    }

    static Status Queue(const Stream& stream, const GemmCall& call, const KernelChoice& choice, const Graph& graph,
                        GM_ADDR workspace, CallSite site) {
        const Plan& plan = choice.plan;
        const Problem& stored = call.stored;
        if constexpr (kSplits) {
            if (choice.method == WeightMethod::SplitActivations) {
                const WeightTable bias{reinterpret_cast<uint64_t>(call.bias),
                                       stored.bias,
                                       1,
                                       stored.shape.n,
                                       0,
                                       1,
                                       stored.groups.biasStride};
                const Status status = kHasGraph ? Status{} : CheckStoredResult(stored, call.c);
                return status ? LaunchGathering<Splitting, kGathers>(stream, call,
                                                                     {plan, call.a, stored.a, call.b, call.Scales(),
                                                                      bias, SplittingGraphOf(call, graph), workspace},
                                                                     site)
                              : status;
            }
        }
        return LaunchPairing<Dequantising, kGathers, kIsMx>(
            stream, call,
            {ParamsOf<Inner>(call, plan, graph, workspace), stored.a, stored.b, call.Scales(),
             workspace + RingStart(plan, graph), choice.team},
            site);
    }

    /// What a vector core uses at most. The parts take turns in it.
    static constexpr uint64_t kUbBytes = ArchTag::kValue.capacity.ub;

private:
    /// Weights are widened to fp8 only for an MX product.
    static constexpr bool kIsMx = IsFp8(kDataTypeOf<T>);
    using Type = std::conditional_t<kIsMx, MxMatrixType<T, Order::Dynamic>, MatrixType<T, Order::Dynamic>>;
    using Loop = BlockMmad<Config, Type, Type, Bias, ArchTag, StreamedWeights<T, ArchTag>>;
    using VectorGraph = std::conditional_t<kHasGraph, Output, PlainStore>;
    static constexpr bool kUsesUb = FitsBesideProduct<Config, AccumulatorType<T>, VectorGraph, ArchTag>();
    using Inner = std::conditional_t<
        kHasGraph,
        BasicMatmulTlaVisitor<Loop,
                              BlockEpilogue<EpilogueVisitor<kUsesUb, 4, ArchTag>, Config, AccumulatorType<T>, Graph>,
                              WorkScheduler<Config>>,
        MixedMatmul<Loop, BlockEpilogue<EpilogueStore, Config, Output, ArchTag>, WorkScheduler<Config>>>;
    using Dequantising = DequantisingMatmul<Inner>;
    using Splitting = SplitActivationMatmul<Q, VectorGraph, ArchTag>;

    static uint64_t RingStart(const Plan& plan, const Graph& graph) {
        return AlignUp(KernelWorkspaceBytes<Inner>(plan, graph), kFractalBytes);
    }

    static auto SplittingGraphOf([[maybe_unused]] const GemmCall& call, [[maybe_unused]] const Graph& graph) {
        if constexpr (kHasGraph) {
            return graph;
        } else {
            return PlainStoreOf(call.c, call.stored, call.relu);
        }
    }

    static Status CheckStoredResult(const Problem& stored, GM_ADDR c) {
        const bool hasResult = stored.shape.m != 0 && stored.shape.n != 0 && stored.groups.count != 0;
        return hasResult && c == nullptr ? Status{Rule::NullOperand, {}, Field::c} : Status{};
    }
};

/// For a plain view of integers as B. Its weights are streamed, unless the request has been tuned for widening all of
/// them, or names a conversion, or its workspace has room only for that.
template <class Streaming, class Widening>
struct PlainWeightKernels {
    using Graph = typename Streaming::Graph;

    static KernelChoice Choose(const GemmCall& call, const Graph& graph, const Chip& chip, const GemmOptions& options,
                               std::optional<uint64_t> room) {
        if (options.weightMethod != WeightMethod::WidenFirst) {
            const KernelChoice choice = Streaming::Choose(call, graph, chip, options, room);
            const Storage& b = call.stored.b;
            const bool mayWiden =
                options.weightMethod == WeightMethod::Auto && (b.format == Format::Nd || b.type == call.stored.a.type);
            if (!mayWiden || (choice.status && (!room || Streaming::WorkspaceBytes(call, choice, graph) <= *room))) {
                return choice;
            }
        }
        return Widening::Choose(call, graph, chip, options, room);
    }

    static uint64_t WorkspaceBytes(const GemmCall& call, const KernelChoice& choice, const Graph& graph) {
        return choice.method == WeightMethod::WidenFirst ? Widening::WorkspaceBytes(call, choice, graph)
                                                         : Streaming::WorkspaceBytes(call, choice, graph);
    }

    static Status Queue(const Stream& stream, const GemmCall& call, const KernelChoice& choice, const Graph& graph,
                        GM_ADDR workspace, CallSite site) {
        return choice.method == WeightMethod::WidenFirst
                   ? Widening::Queue(stream, call, choice, graph, workspace, site)
                   : Streaming::Queue(stream, call, choice, graph, workspace, site);
    }
};

}  // namespace cubekit::detail
