// Instances of the library's kernels that together reach all of their device code. They are only compiled.
#include <cubekit/cubekit.hpp>

namespace cubekit::test {

template <class T>
constexpr MatrixView<T> kAny{};

constexpr MatmulConfig kFixed = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{128, 256, 0, 128, 256, 64});

struct EmptyBody {
    CUBEKIT_DEVICE void operator()() const {}
};

void LaunchOnEveryChip(const Device& device) {
    LaunchBody<DefaultArch::kValue.isSeparated ? KernelType::MixAic1To0 : KernelType::AiCore>(device.GetStream(), 1,
                                                                                              EmptyBody{});
    static_cast<void>(Gemm(device, kAny<half>, kAny<half>, kAny<half>, kAny<float>));
    static_cast<void>(Gemm<kFixed>(device, kAny<half>, kAny<half>, kAny<float>));
    using Plain = BasicMatmul<BlockMmad<kFixed, MatrixType<half>, MatrixType<half>>,
                              BlockEpilogue<EpilogueStore, kFixed, float>, SwizzleScheduler<kFixed>>;
    static_cast<void>(Launch<Plain>(device.GetStream(), {}));
}

#if CUBEKIT_NPU_ARCH != 2002

void LaunchEveryType(const Device& device) {
    static_cast<void>(Gemm(device, kAny<bfloat16_t>, kAny<bfloat16_t>, kAny<bfloat16_t>, kAny<float>));
    static_cast<void>(Gemm(device, kAny<float>, kAny<float>, kAny<float>, kAny<float>));
    static_cast<void>(Gemm(device, kAny<half>, kAny<int8_t>, kAny<float>, kAny<half>));
    static_cast<void>(Gemm(device, kAny<int8_t>, kAny<int8_t>, kAny<int32_t>, kAny<int32_t>));
    static_cast<void>(Gemm(device, kAny<AscendC::int4b_t>, kAny<AscendC::int4b_t>, kAny<int32_t>));
    static_cast<void>(
        Launch<DefaultMatmul<CFG_DYNAMIC, MatrixType<int8_t>, MatrixType<int8_t>, half>>(device.GetStream(), {}));
    static_cast<void>(
        Launch<DefaultMatmul<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>, int8_t>>(device.GetStream(), {}));
}

void LaunchEveryNode(const Device& device) {
    constexpr Var<0> kX;
    const auto arithmetic =
        Clamp(kX * kX - kX / (kX + 1), 0, kX) + Maximum(Minimum(kX, 1), Maximum(kX, 2)) * 3 - 1 / -kX;
    const auto functions =
        All(Abs(Exp(Ln(Sqrt(Relu(kX))))), Gelu(GeluTanh(Silu(kX))), Sigmoid(Tanh(LeakyRelu(kX, 0.5F))),
            Activate(Activation::Gelu, kX), CastTo<half>(CastTo<bfloat16_t>(kX)), Quantize<int8_t>(kX, 2),
            Apply(op::RoundTo{DataType::F16}, kX));
    const auto loads = Acc{} + Load(kAny<half>) + Load(GraphOperand{}) + PerRow(kAny<bfloat16_t>) +
                       PerColumn(kAny<int8_t>) + PerTensor(kAny<int32_t>);
    static_cast<void>(
        Gemm(device, kAny<half>, kAny<half>,
             Let(kX, loads, functions, Store(kAny<uint8_t>, arithmetic), Store(GraphOperand{}, kX),
                 ReduceEachRow(Reduction::Max, kAny<float>, kX), ReduceEachColumn(Reduction::Sum, kAny<float>, kX),
                 ReduceAll(Reduction::Min, kAny<float>, kX))));
    static_cast<void>(Gemm(device, kAny<int8_t>, kAny<AscendC::int4b_t>,
                           Store(kAny<bfloat16_t>, SwiGlu(Acc{} * PerColumn(kAny<float>)))));
}

struct ByPlace {
    CUBEKIT_DEVICE void operator()(const ScorePiece& piece) const {
        piece.Ops().Add(piece.Scores(), piece.Ops().Spare()[piece.Sequence() + piece.FirstKey() + piece.HeadOf(0)]);
    }
};

void LaunchQuantisedAndRouted(const Device& device) {
    const auto index = kAny<int32_t>;
    const auto rows = Acc{} * PerRow(GatherRows(kAny<half>, index));
    static_cast<void>(Gemm(device, kAny<half>, Dequantised(kAny<int8_t>), kAny<half>));
    static_cast<void>(Gemm(device, GatherRows(kAny<int8_t>, index), Dequantised(kAny<AscendC::int4b_t>),
                           ScatterAdd(kAny<half>, index, QuantizeRows(kAny<int8_t>, kAny<float>, rows))));
}

void LaunchAttention(const Device& device, Workspace& workspace) {
    const HeadsView<half> any;
    static_cast<void>(Attention(device, any, any, any, any));
    static_cast<void>(Attention(device, any, any, any, any, {}, ByPlace{}));
    static_cast<void>(RunAttention(device, {}, workspace, {}, SoftCap{}));
}

using Graph = decltype(Store(kAny<half>, Acc{}));  // Store is host code, which a kernel may not even name.

__global__ __vector__ void ByHand() {
    CoreResources resources;
    BlockEpilogue<EpilogueVisitor<false>, kFixed, float, Graph> epilogue(resources, {}, {}, nullptr);
    epilogue(GlobalMatrix<float>{}, 0, 0);
    epilogue.Finish();

    using Forwarding = VisitorForward<DataType::F16, Acc>;
    BlockEpilogue<EpilogueVisitor<false>, kFixed, float, Forwarding> forwarding(resources, {}, {}, nullptr);
    TileChannel<Direction::VectorToCube, half> channel(resources, nullptr, 16, 16);
    forwarding({}, channel.Claim(16, 16));
    channel.Publish();

    const AscendC::GlobalTensor<half> matrix;
    ConvertNdToNz(matrix, matrix, 16, 16, 16, {});
}

__global__ __cube__ void TwoLoops() {
    const Plan plans[2];
    CoreResources resources;
    CubeBuffers<> buffers(resources, plans);
    BlockMmad<kFixed, MatrixType<half>, MatrixType<half>> loop(resources, plans[0], buffers);
    buffers.Close();
}

#endif

}  // namespace cubekit::test
