// Behind the front door: from views and a graph to the one call record.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/host/block_scale_call.hpp"
#include "cubekit/host/fixpipe_form.hpp"
#include "cubekit/host/gemm_call.hpp"
#include "cubekit/host/scaled_views.hpp"
#include "cubekit/host/weight_call.hpp"

namespace cubekit {

/// Where a Gemm runs. On a stream it only queues the work. On a Device it returns when the results are complete, and
/// allocates a workspace if it is given none.
struct GemmTarget {
    // NOLINTBEGIN(google-explicit-constructor)
    template <class T, std::enable_if_t<std::is_convertible_v<const T&, const Device&>, int> = 0>
    GemmTarget(const T& device, CallSite caller = CallSite::Here())
        : stream(static_cast<const Device&>(device).GetStream()), site(caller), waits(true) {}

    template <class T, std::enable_if_t<std::is_convertible_v<const T&, Stream>, int> = 0>
    GemmTarget(const T& queue, CallSite caller = CallSite::Here()) : stream(static_cast<Stream>(queue)), site(caller) {}
    // NOLINTEND(google-explicit-constructor)

    GemmTarget(aclrtStream handle, const Chip& chip, CallSite caller = CallSite::Here())
        : stream{handle, chip}, site(caller) {}

    Stream stream;
    CallSite site;
    bool waits = false;
};

namespace detail {

template <class T>
Storage StorageOf(const MatrixView<T>& view) {
    return {kDataTypeOf<std::remove_const_t<T>>, view.transposed, view.pitch, view.format, GroupStrideOf(view)};
}

/// Makes the call's A the gathered rows, which lie in the workspace and start at lines of L2.
inline Status DescribeGather(GemmCall& call, const RowIndex& index, uint32_t matrices) {
    Problem& problem = call.stored;
    const Storage source = problem.a;
    const uint32_t k = problem.shape.k;
    const uint64_t pitch = PitchOf(source, index.limit, k);
    const uint64_t rowBytes = BytesOf(source.type, k);
    const uint32_t packed = ElementsPerByte(source.type);
    call.gather = {index, call.a, BytesOf(source.type, pitch), rowBytes,
                   BytesOf(source.type, LinedPitch(source.type, k))};
    problem.shape.m = index.Length();
    problem.a = {source.type, false, call.gather.pitch * 8 / BitsOf(source.type)};
    return FirstRefusal({
        {source.transposed || source.format != Format::Nd || matrices != 1, {Rule::GatheredLayout, {}, Field::a}},
        {pitch < k || pitch > kMaxPitch, {Rule::Pitch, {pitch, k, kMaxPitch}, Field::a}},
        {pitch % packed != 0, {Rule::WholeBytes, {pitch, packed}, Field::a}},
        {call.a == nullptr && index.limit != 0 && k != 0, {Rule::NullOperand, {}, Field::a}},
        index.Check(index.Length()),
    });
}

/// Fills in all but the output and the bias. Without groups in the options, inputs of several matrices make a batch.
template <class A, class B>
Status DescribeInputs(GemmCall& call, const MatrixView<A>& inputA, const MatrixView<B>& inputB,
                      const GemmOptions& options) {
    const auto& a = InputTraits<A>::Plain(inputA);
    const auto& b = InputTraits<B>::Plain(inputB);
    call = {{{a.shape.rows, b.shape.columns, a.shape.columns}, StorageOf(a), StorageOf(b)}, AddressOf(a), AddressOf(b)};
    call.weights = options.weights;
    const uint32_t count = a.matrices != 1 ? a.matrices : b.matrices;
    const bool isBatch = options.groups.kind == Grouping::None && count != 1;
    const Groups& groups = call.stored.groups = isBatch ? Groups{Grouping::Batch, count} : options.groups;
    Status gathering;
    if constexpr (InputTraits<A>::kIsGathered) {
        gathering = DescribeGather(call, InputTraits<A>::Inner(inputA).index, a.matrices);
    }
    if constexpr (InputTraits<B>::kIsScaled) {
        call.tables = inputB.scales;
    }
    Status scaling;
    if constexpr (InputTraits<A>::kIsMx && InputTraits<B>::kIsMx) {
        call.mx = {AlongK(Side::A, inputA.scales), AlongK(Side::B, inputB.scales)};
        scaling = DescribeMxScales(call.stored, call.mx);
    } else if constexpr (InputTraits<A>::kHasBlockScales && InputTraits<B>::kHasBlockScales) {
        call.blocks = {AlongK(Side::A, inputA.scales), AlongK(Side::B, inputB.scales)};
        scaling = DescribeBlockScales(call.stored, call.blocks);
    } else if constexpr (InputTraits<B>::kIsMx && kElementBits<typename InputTraits<A>::Element> == 16) {
        scaling = DescribeMxWeights(call, AlongK(Side::B, inputB.scales));
    } else if constexpr (InputTraits<B>::kIsMx) {
        call.stored.scalesA = {DataType::E8M0};
        call.stored.hasUnitScalesA = true;
        call.mx.b = AlongK(Side::B, inputB.scales);
        scaling = DescribePairs(Side::B, call.stored, call.mx.b);
    }
    return FirstRefusal({{a.shape.columns != b.shape.rows, {Rule::InnerExtents, {a.shape.columns, b.shape.rows}}},
                         gathering,
                         CheckMatrixCount(a.matrices, groups, Field::a),
                         CheckMatrixCount(b.matrices, groups, Field::b),
                         scaling,
                         {!call.weights.IsIdentity() && !call.tables.uniform.IsIdentity(), {Rule::TwoScales}}});
}

template <class C, class Bias>
Status CheckOutputs(GemmCoord shape, const MatrixView<C>& c, const MatrixView<Bias>& bias, const Groups& groups) {
    const bool isBiasRow =
        bias.shape.rows == 1 && bias.shape.columns == shape.n && (!bias.transposed || bias.pitch <= 1);
    return FirstRefusal(
        {{c.shape.rows != shape.m, {Rule::OutputRows, {shape.m, c.shape.rows}}},
         {c.shape.columns != shape.n, {Rule::OutputColumns, {shape.n, c.shape.columns}}},
         {!std::is_void_v<Bias> && !isBiasRow, {Rule::BiasExtent, {shape.n, bias.shape.rows, bias.shape.columns}}},
         {bias.format != Format::Nd, {Rule::InputFormat, {}, Field::bias}},
         CheckMatrixCount(c.matrices, groups, Field::c),
         CheckMatrixCount(bias.matrices, groups, Field::bias)});
}

/// The two forms of a Gemm. Each takes the other's way where that suits the request, so spelling never picks the
/// kernel. A `Bias` of void means none, and a null workspace is the target's own.
template <const MatmulConfig& Config, class ArchTag, class A, class B>
struct Lowering {
    using StoredA = typename InputTraits<A>::Element;
    using StoredB = typename InputTraits<B>::Element;
    static constexpr bool kIsScaled = InputTraits<B>::kIsScaled;
    static constexpr bool kGathers = InputTraits<A>::kIsGathered;
    static constexpr bool kHasBlockScales = InputTraits<A>::kHasBlockScales;
    static_assert(kHasBlockScales == InputTraits<B>::kHasBlockScales,
                  "cubekit: a product with block scales needs BlockScaled views of both A and B");
    static_assert(!kHasBlockScales || Config.isDynamic || Config.doMultiDataLoad,
                  "cubekit: block scales need the MDL template; use CONFIG_MDL, or leave the config out");
    static constexpr DataType kStoredA = kDataTypeOf<StoredA>;
    static constexpr DataType kStoredB = kDataTypeOf<StoredB>;
    /// The cube unit applies MX scales. Those of a plain fp8 A are ones.
    static constexpr bool kIsMx = InputTraits<A>::kIsMx || (InputTraits<B>::kIsMx && IsFp8(kStoredA));
    static constexpr bool kWidensFp4 =
        InputTraits<B>::kIsMx && IsFp4(kStoredB) && IsStreamed(kStoredB, kStoredA, ArchTag::kValue);
    static_assert(InputTraits<B>::kIsMx || !kIsMx, "cubekit: an MxScaled A needs an MxScaled B");
    static_assert(
        !InputTraits<B>::kIsMx || kIsMx || kWidensFp4,
        "cubekit: an MxScaled B needs an A that is MxScaled or fp8; one of fp4 also takes half or bfloat16_t");
    static_assert(
        !kWidensFp4 || Config.isDynamic || Config.doMultiDataLoad,
        "cubekit: fp4 weights beside a wider A need the MDL template; use CONFIG_MDL, or leave the config out");
    static_assert(!InputTraits<A>::kIsScaled && !InputTraits<B>::kIsGathered,
                  "cubekit: only B can be Dequantised, and only A can be gathered");
    static_assert(
        !kIsScaled || IsWidened(kDataTypeOf<StoredB>, kDataTypeOf<StoredA>),
        "cubekit: Dequantised weights are int8_t or int4b_t beside half or bfloat16_t, or int4b_t beside int8_t");

    static_assert(!kIsScaled || Config.isDynamic || Config.doMultiDataLoad,
                  "cubekit: Dequantised weights need the MDL template; use CONFIG_MDL, or leave the config out");

    using Input =
        std::conditional_t<kIsScaled, ElementOf<ScaledInputOf(kStoredA)>,
                           std::conditional_t<WidensBoth(kStoredA, kStoredB, ArchTag::kValue), int8_t, StoredA>>;
    using Kernels = KernelsFor<Config, ArchTag, Input, std::conditional_t<kWidensFp4, Input, StoredB>, kIsMx>;
    static constexpr DataType kInput = kDataTypeOf<Input>;
    static constexpr bool kIsQuantised = !std::is_same_v<typename Kernels::B, StoredB>;
    static_assert(Kernels::kHasVectorCores || !(kIsScaled || kGathers),
                  "cubekit: a coupled chip has no vector cores to gather rows or to dequantise weights");

    template <class C, class Bias, class Graph = NoGraph>
    static constexpr Status kStatus = Kernels::template Validate<C, std::remove_const_t<Bias>, Graph>();

    template <class C, class Bias>
    static Status ToMatrix(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b,
                           const MatrixView<C>& c, const MatrixView<Bias>& bias, const GemmOptions& options,
                           Workspace* workspace, bool relu = false) {
        constexpr DataType kBias = kDataTypeOf<std::remove_const_t<Bias>>;
        static_assert(std::is_void_v<Bias> || kBias != DataType::None,
                      "cubekit: a bias is float, half, bfloat16_t or int32_t");
        static_assert(!NeedsScale(kInput, kDataTypeOf<C>),
                      "cubekit: this output needs a scale; use a graph, such as Store(c, Acc{} * scale)");
        GemmCall call;
        Status status = DescribeInputs(call, a, b, options);
        if (status = status ? CheckOutputs(call.stored.shape, c, bias, call.stored.groups) : status; !status) {
            return status;
        }
        constexpr bool kWidensByVector = Kernels::kHasVectorCores && IsFloating(kInput) && kBias == DataType::BF16 &&
                                         !ArchTag::kValue.abilities.widensBfloatBias && Config.enableSetBias;
        if constexpr (kWidensByVector || (kHasBlockScales && kStatus<C, Bias>.Ok())) {
            auto graph = Store(c, Biased(bias));
            CUBEKIT_ON_HOST_BACKEND(graph.operand.name = "C");
            return ToGraph(target, a, b, graph, options, workspace);
        } else if constexpr (kRequire<kStatus<C, Bias>>) {
            call.stored.c = StorageOf(c);
            call.stored.bias = kBias;
            call.stored.groups.biasStride = GroupStrideOf(bias);
            call.c = AddressOf(c);
            call.bias = AddressOf(bias);
            call.relu = relu;
            using Kernel = typename Kernels::template Storing<C, std::remove_const_t<Bias>>;
            return Run<Kernel, C, std::remove_const_t<Bias>>(target, call, NoGraph{}, options, workspace);
        }
    }

    template <class Graph>
    static Status ToGraph(const GemmTarget& target, const MatrixView<A>& a, const MatrixView<B>& b, const Graph& graph,
                          const GemmOptions& options, Workspace* workspace) {
        // With block scales, Fixpipe never sees the whole product.
        using Form = FixpipeForm<Config, kHasBlockScales ? DataType::None : kInput, Graph, ArchTag>;
        static_assert(Form::kMatches || Kernels::kHasVectorCores,
                      "cubekit: on a coupled chip a graph may only add a bias and apply ReLU");
        GemmCall call;
        Status status = DescribeInputs(call, a, b, options);
        call.stored = InSections(call.stored, Graph::kCost.sections);
        call.stored.columnBlock = Graph::kCost.columnBlock;
        const GemmCoord shape = ResultShape(call.stored);
        using Checked = EpilogueGraph<Graph, !GraphForm<Graph, AccumulatorType<Input>, ArchTag>::kHasTensorProduct>;
        if (status = status ? Checked::Check(shape, Form::InRows(graph), call.stored.groups) : status; !status) {
            return status;
        }
        if constexpr (Form::kMatches) {
            return ToMatrix(target, a, b,
                            ViewOf<typename Form::Output>(graph.operand, {shape.m, shape.n}, graph.operand.pitch),
                            ViewOf<typename Form::Bias>(Form::BiasOf(graph.child), {1, shape.n}, 0), options, workspace,
                            Form::kHasRelu);
        } else if constexpr (kRequire<kStatus<AccumulatorType<Input>, void, Graph>>) {
            call.stored.c = {DataType::F16};  // For the estimate, it stands for the graph's outputs.
            return Run<typename Kernels::template Visiting<Graph>, Graph, void>(target, call, graph, options,
                                                                                workspace);
        }
    }

private:
    template <class Bias>
    static auto Biased([[maybe_unused]] const MatrixView<Bias>& bias) {
        if constexpr (std::is_void_v<Bias>) {
            return Acc{};
        } else {
            auto row = PerColumn(bias);
            CUBEKIT_ON_HOST_BACKEND(row.operand.name = "bias");
            return Acc{} + row;
        }
    }

    template <class T>
    static MatrixView<T> ViewOf(const GraphOperand& operand, MatrixShape shape, uint64_t pitch) {
        return {reinterpret_cast<T*>(reinterpret_cast<uint64_t>(operand.data)),
                shape,
                pitch,
                false,
                operand.format,
                operand.matrices,
                operand.groupStride};
    }

    /// `Kernel` serves a B that needs no streaming. `Output` is C's type, or the graph.
    template <class Kernel, class Output, class Bias, class Graph>
    static Status Run(const GemmTarget& target, const GemmCall& call, const Graph& graph, const GemmOptions& options,
                      Workspace* given) {
        using Converting =
            std::conditional_t<kHasBlockScales, BlockScaleKernels<Config, ArchTag, StoredA, StoredB, Graph, kGathers>,
                               ConvertingKernels<Kernel, Graph, kGathers>>;
        using Streaming =
            WeightKernels<Config, ArchTag, Input, std::conditional_t<kIsScaled, StoredB, void>, Output, Bias, kGathers>;
        using Family =
            std::conditional_t<kIsScaled || kWidensFp4, Streaming,
                               std::conditional_t<kIsQuantised, PlainWeightKernels<Streaming, Converting>, Converting>>;
        Workspace own = target.waits ? Workspace::Owning() : Workspace{};
        const Status queued = QueueCall<Family>(target.stream, Config, ArchTag::kValue, call, graph, options,
                                                given != nullptr ? *given : own, target.site);
        return queued && target.waits ? Synchronize(target.stream) : queued;
    }
};

}  // namespace detail
}  // namespace cubekit
