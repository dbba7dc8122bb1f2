// The record to which every Gemm lowers, and the way from it to a launch. runtime/ takes the same way.
#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <type_traits>

#include "cubekit/host/gemm_options.hpp"
#include "cubekit/host/launch.hpp"
#include "cubekit/host/recent_choices.hpp"
#include "cubekit/host/scale_call.hpp"
#include "cubekit/host/workspace.hpp"
#include "cubekit/kernel/gather_prologue.hpp"
#include "cubekit/kernel/mixed_matmul.hpp"
#include "cubekit/kernel/nd2nz_prologue.hpp"
#include "cubekit/kernel/visitor_matmul.hpp"

namespace cubekit::detail {

/// One product, with its element types as values. A graph, if there is one, goes beside it and stands for c.
struct GemmCall {
    Problem stored;  ///< As the operands lie in memory.
    GM_ADDR a = nullptr;
    GM_ADDR b = nullptr;
    GM_ADDR c = nullptr;
    GM_ADDR bias = nullptr;
    bool relu = false;
    WeightScale weights{};
    WeightScales tables{};  ///< Of a Dequantised B.
    RowGather gather{};     ///< If it has an index, `stored.a` describes the gathered rows, and `a` is where they go.
    MxScales mx{};          ///< DescribeMxScales fills in `stored` from them.
    BlockScales blocks{};   ///< Checked by DescribeBlockScales.

    WeightScales Scales() const {
        WeightScales scales = tables;
        scales.uniform = weights.IsIdentity() ? scales.uniform : weights;
        return scales;
    }

    uint64_t GatheredBytes() const { return gather.index.IsGiven() ? stored.shape.m * gather.pitch : 0; }

    /// What the prologues need whatever the plan: the pairs of MX scales, and then the gathered rows.
    uint64_t StagedBytes() const { return mx.Bytes(stored) + GatheredBytes(); }
};

/// In place of a graph: the cube cores store C.
struct NoGraph : Node {};

/// The kernels of an architecture that read everything but the types from the plan.
template <const MatmulConfig& Config, class ArchTag, class A, class StoredB, bool kIsMx = false>
struct KernelsFor {
    static constexpr bool kHasVectorCores = ArchTag::kValue.abilities.mixedKernels;
    using B = std::conditional_t<kHasVectorCores && IsWidened(kDataTypeOf<StoredB>, kDataTypeOf<A>), A, StoredB>;
    template <class T>
    using TypeOf = std::conditional_t<kIsMx, MxMatrixType<T, Order::Dynamic>, MatrixType<T, Order::Dynamic>>;
    using TypeA = TypeOf<A>;
    using TypeB = TypeOf<B>;

    template <class C, class Bias>
    using Storing = std::conditional_t<kHasVectorCores, DefaultMixedMatmul<Config, TypeA, TypeB, C, Bias, ArchTag>,
                                       DefaultMatmul<Config, TypeA, TypeB, C, Bias, ArchTag>>;

    template <class Graph, class Bias = void>
    using Visiting = VisitorMatmul<Config, TypeA, TypeB, Graph, Bias, 4, ArchTag>;

    /// What the kernel would say when it is instantiated, so that a call can say it first.
    template <class C, class Bias, class Graph = NoGraph>
    static constexpr Status Validate() {
        Problem types{{}, {kDataTypeOf<A>}, {kDataTypeOf<B>, true}, {kDataTypeOf<C>}, kDataTypeOf<Bias>};
        types.scalesA.type = types.scalesB.type = kIsMx ? DataType::E8M0 : DataType::None;
        const Status status = ValidateKernel(Config, types, ArchTag::kValue);
        if constexpr (std::is_same_v<Graph, NoGraph>) {
            return status;
        } else {
            return status ? ValidateGraph(GraphForm<Graph, C, ArchTag>::kCost, Config, ArchTag::kValue.capacity.ub)
                          : status;
        }
    }
};

/// Such a kernel takes no workspace and no prologue.
template <class Kernel>
inline constexpr bool kIsCubeOnly =
    Kernel::kKernelType == KernelType::AiCore || Kernel::kKernelType == KernelType::AicOnly;

/// Without the prologue's part, which follows it.
template <class Kernel, class Graph>
uint64_t KernelWorkspaceBytes([[maybe_unused]] const Plan& plan, [[maybe_unused]] const Graph& graph) {
    if constexpr (!std::is_same_v<Graph, NoGraph>) {
        return Kernel::GetWorkspaceSize(graph, plan);
    } else if constexpr (!kIsCubeOnly<Kernel>) {
        return Kernel::GetWorkspaceSize(plan);
    }
    return 0;
}

template <class Kernel, class Graph>
uint64_t WorkspaceBytes(const Problem& stored, const Plan& plan, const Graph& graph) {
    const uint64_t own = KernelWorkspaceBytes<Kernel>(plan, graph);
    const uint64_t converted = Nd2NzBytes(stored.a, stored.b, plan.problem);
    return converted != 0 ? AlignUp(own, kFractalBytes) + converted : own;
}

template <class Kernel, class Graph>
typename Kernel::Params ParamsOf(const GemmCall& call, const Plan& plan, [[maybe_unused]] const Graph& graph,
                                 [[maybe_unused]] GM_ADDR workspace) {
    GM_ADDR scalesA = call.mx.Pairs(Side::A, call.stored);
    GM_ADDR scalesB = call.mx.Pairs(Side::B, call.stored);
    if constexpr (!std::is_same_v<Graph, NoGraph>) {
        return {plan, call.a, call.b, call.bias, workspace, graph, scalesA, scalesB};
    } else if constexpr (kIsCubeOnly<Kernel>) {
        return {plan, call.a, call.b, call.c, call.bias, {call.relu}, scalesA, scalesB};
    } else {
        return {plan, call.a, call.b, call.c, call.bias, {call.relu}, workspace, scalesA, scalesB};
    }
}

template <class Kernel, bool kGathers>
Status LaunchGathering(const Stream& stream, [[maybe_unused]] const GemmCall& call,
                       const typename Kernel::Params& params, CallSite site) {
    if constexpr (kGathers) {
        return Launch<GatherPrologue<Kernel>>(stream, {params, call.stored, call.gather}, site);
    } else {
        return Launch<Kernel>(stream, params, site);
    }
}

template <class Kernel, bool kGathers, bool kIsMx>
Status LaunchPairing(const Stream& stream, const GemmCall& call, const typename Kernel::Params& params, CallSite site) {
    if constexpr (kIsMx) {
        return LaunchGathering<ScalePrologue<Kernel>, kGathers>(stream, call, {params, call.stored, call.mx}, site);
    } else {
        return LaunchGathering<Kernel, kGathers>(stream, call, params, site);
    }
}

/// `plan` is ChooseKernel's for the call, and `workspace` has WorkspaceBytes.
template <class Kernel, bool kGathers = false, class Graph>
Status LaunchCall(const Stream& stream, const GemmCall& call, const Plan& plan, const Graph& graph, GM_ADDR workspace,
                  CallSite site) {
    const typename Kernel::Params params = ParamsOf<Kernel>(call, plan, graph, workspace);
    constexpr bool kIsMx = Kernel::BlockMmad::kTypes.IsScaled();
    if constexpr (kIsCubeOnly<Kernel>) {
        return call.weights.IsIdentity() ? LaunchPairing<Kernel, false, kIsMx>(stream, call, params, site)
                                         : Status{Rule::StrayWeightScale, {}, Field::b};
    } else {
        const bool converts = Nd2NzBytes(call.stored.a, call.stored.b, plan.problem) != 0;
        GM_ADDR converted =
            converts ? workspace + AlignUp(KernelWorkspaceBytes<Kernel>(plan, graph), kFractalBytes) : nullptr;
        return LaunchPairing<Nd2NzPrologue<Kernel>, kGathers, kIsMx>(
            stream, call, {params, call.stored.a, call.stored.b, converted, call.weights}, site);
    }
}

/// Whether an output or the workspace shares bytes with anything else. The graph has been checked against itself.
template <class Graph>
Status CheckOverlaps(const GemmCall& call, const Plan& plan, const Graph& graph, GM_ADDR workspace, uint64_t bytes) {
    using Kind = Access::Kind;
    const Problem& p = call.stored;
    const auto regionOf = [&](GM_ADDR address, const Storage& storage, const StridedMatrix& matrix) {
        return Region(reinterpret_cast<uint64_t>(address), storage.type, matrix, p.groups.count, storage.groupStride);
    };
    StridedMatrix c{p.shape.m, p.shape.n, PitchOf(p.c, p.shape.m, p.shape.n)};
    c.stripColumns = p.c.format == Format::Nz ? OutputStripColumns(p.c.type, plan.switches) : 0;
    Region scratch = regionOf(bytes != 0 ? workspace : nullptr, {DataType::U8}, {1, 1});
    scratch.length *= bytes;
    const auto regionOfTable = [](const WeightTable& table) {
        return Region(table.address, table.type, {table.rows, table.columns, table.Pitch(), !table.isRowMajor},
                      table.matrices, table.groupStride);
    };
    const RowGather& gather = call.gather;
    const StridedMatrix source{gather.index.limit, p.shape.k, gather.sourcePitch * 8 / Max(BitsOf(p.a.type), 1)};
    const ScaleTable& scalesA = call.mx.a.IsGiven() ? call.mx.a : call.blocks.a;
    const Access accesses[] = {
        {Kind::Scratch, scratch},
        {Kind::Multiply, gather.index.IsGiven() ? regionOf(gather.source, p.a, source)
                                                : regionOf(call.a, p.a, MatrixOf(Side::A, p.shape, p.a))},
        {Kind::Multiply, Region(gather.index.address, gather.index.type, {1, gather.index.Length()})},
        {Kind::Multiply, regionOfTable(call.tables.scales)},
        {Kind::Multiply, regionOfTable(call.tables.zeros)},
        {Kind::Multiply, RegionOf(scalesA)},
        {Kind::Multiply, RegionOf(call.mx.b.IsGiven() ? call.mx.b : call.blocks.b)},
        {Kind::Multiply, Region(scalesA.index.address, scalesA.index.type, {1, scalesA.index.Length()})},
        {Kind::Multiply, regionOf(call.b, p.b, MatrixOf(Side::B, p.shape, p.b))},
        {Kind::Multiply, regionOf(call.bias, {p.bias, false, 0, Format::Nd, p.groups.biasStride}, {1, p.shape.n})},
        {Kind::Multiply, Region(p.groups.HasSizes() ? p.groups.sizes : 0, DataType::I64, {1, p.groups.count})},
        {Kind::Store, regionOf(call.c, p.c, c)}};
    Status status;
    const auto check = [&](const Access& later, const Access* end) {
        status = status ? CheckAlone(later) : status;
        for (const Access* earlier = accesses; status && earlier != end; ++earlier) {
            status = CheckOrder(*earlier, later);
        }
    };
    for (const Access& access : accesses) {
        check(access, &access);
    }
    ForEachAccess(graph, [&](const Access& access) { check(access, std::end(accesses)); });
    return status;
}

/// A "family" of kernels can choose among its members, and size and queue the one that it chose. This one multiplies
/// equal types, after converting or widening its operands as a whole.
template <class Kernel, class Graph, bool kGathers>
struct ConvertingKernels {
    /// `room` is given if the caller's workspace is too small for the best kernel. It may do for a plainer one.
    static KernelChoice Choose(const GemmCall& call, const Graph& /*graph*/, const Chip& chip,
                               const GemmOptions& options, std::optional<uint64_t> room) {
        const Storage& b = call.stored.b;
        const bool widens = IsWidened(b.type, call.stored.a.type);
        const bool widensBoth = WidensBoth(call.stored.a.type, b.type, chip.architecture);
        const WeightMethod method = options.weightMethod;
        const Status status = FirstRefusal({
            {widens && b.format != Format::Nd, RefuseTypes(Rule::NzWeights, b.type, call.stored.a.type)},
            {method != WeightMethod::Auto && (method != WeightMethod::WidenFirst || !(widens || widensBoth)),
             {Rule::WeightMethod, {}, Field::weightMethod}},
        });
        static char identity;  // Its address is this kernel's alone.
        return status ? ChooseOrRecall(&identity, Kernel::BlockMmad::kConfig, call.stored, chip,
                                       {options.request, options.nd2nz, !std::is_same_v<Graph, NoGraph>, !room})
                      : KernelChoice{status};
    }

    static uint64_t WorkspaceBytes(const GemmCall& call, const KernelChoice& choice, const Graph& graph) {
        return detail::WorkspaceBytes<Kernel>(call.stored, choice.plan, graph);
    }

    static Status Queue(const Stream& stream, const GemmCall& call, const KernelChoice& choice, const Graph& graph,
                        GM_ADDR workspace, CallSite site) {
        return LaunchCall<Kernel, kGathers>(stream, call, choice.plan, graph, workspace, site);
    }
};

/// If the table's entry is to be used, `options` then ask for its kernel.
inline TableOutcome ConsultTable(const MatmulConfig& config, const GemmCall& call, bool hasGraph,
                                 GemmOptions& options) {
    if (options.table == nullptr || call.blocks.b.IsGiven()) {  // Nothing tunes a product with block scales.
        return {options.table == nullptr ? TableUse::NoTable : TableUse::NotListed};
    }
    KernelRequest request{options.request, options.nd2nz, hasGraph};
    const TableOutcome outcome =
        Consult(*options.table, config, call.stored, call.tables, request, options.weightMethod);
    options.request = request.plan;
    options.nd2nz = request.nd2nz;
    return outcome;
}

/// Chooses the plan, gets the workspace, and queues the kernel.
template <class Family, class Graph>
Status QueueCall(const Stream& stream, const MatmulConfig& config, const Architecture& built, GemmCall call,
                 const Graph& graph, const GemmOptions& options, Workspace& workspace, CallSite site) {
    if (built.npuArch != stream.chip.architecture.npuArch) {
        return {Rule::WrongArchitecture, {built.npuArch, stream.chip.architecture.npuArch}};
    }
    if (options.table != nullptr && options.table->Soc() != stream.chip.name) {
        return {Rule::TableChip};
    }
    Chip chip = stream.chip;
    chip.architecture = built;  // A tag may leave part of a buffer unused.
    KernelChoice choice;
    Status status;
    uint64_t ownBytes = 0;
    const auto choose = [&](const GemmOptions& asked, std::optional<uint64_t> room) {
        choice = Family::Choose(call, graph, chip, asked, room);
        if (status = choice.status; status) {
            ownBytes = Family::WorkspaceBytes(call, choice, graph);
            ownBytes = call.StagedBytes() != 0 ? AlignUp(ownBytes, kFractalBytes) : ownBytes;
            status = workspace.Provide(ownBytes + call.StagedBytes(), stream.context);
        }
    };
    GemmOptions tuned = options;
    TableOutcome table = ConsultTable(config, call, !std::is_same_v<Graph, NoGraph>, tuned);
    choose(tuned, std::nullopt);
    if (table.use == TableUse::Used && !status) {
        table = {TableUse::Refused, table.entry, status};
        choose(options, std::nullopt);
    }
    if (status.rule == Rule::Workspace) {
        const uint64_t given = status.values[1];
        choose(options, given - Min(given, call.StagedBytes() != 0 ? call.StagedBytes() + kFractalBytes : 0));
    }
    choice.table = table;
    if (options.choice != nullptr) {
        *options.choice = choice;
    }
    if (!status || workspace.IsQuery()) {
        return status;
    }
    call.mx.workspace = call.mx.Bytes(call.stored) != 0 ? workspace.At(ownBytes) : nullptr;
    if (call.gather.index.IsGiven()) {
        call.a = call.gather.gathered = workspace.At(ownBytes + call.mx.Bytes(call.stored));
    }
    status = CheckOverlaps(call, choice.plan, graph, workspace.At(0), workspace.NeededBytes());
    return status ? Family::Queue(stream, call, choice, graph, workspace.At(0), site) : status;
}

}  // namespace cubekit::detail
