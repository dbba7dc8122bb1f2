// The Matmul object in a kernel of one's own: each vector core takes tiles from its cube core and applies a ReLU.
#include <cubekit/cubekit.hpp>

#include <algorithm>
#include <vector>

using namespace cubekit;
using AscendC::TPosition;

constexpr uint32_t kM = 256;
constexpr uint32_t kN = 64;
constexpr uint32_t kK = 200;
constexpr uint32_t kBlocks = 2;
constexpr uint32_t kRows = kM / (2 * kBlocks);  // Of each vector core.
constexpr uint32_t kTileRows = 32;
constexpr uint32_t kTile = kTileRows * kN;

using Input = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Output = MatmulType<TPosition::VECIN, CubeFormat::ND, float>;

// The whole tiling is a constant, so the host passes none.
constexpr MatmulApiStaticTiling kTiling = GetMatmulApiTiling<Input, Input, Output, Output>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{kRows, kN, kK, kTileRows, kN, 64}));

template <class T>
CUBEKIT_DEVICE AscendC::GlobalTensor<T> TensorAt(GM_ADDR address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

CUBEKIT_DEVICE void MatmulRelu(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace) {
    AscendC::TPipe pipe;
    MatmulClient<Input, Input, Output, Output, kTiling> mm;
    CUBEKIT_REGISTER_MATMUL(&pipe, workspace, mm);  // Only the vector cores go on from here.

    AscendC::TBuf<TPosition::VECIN> product;
    AscendC::TQue<TPosition::VECOUT, 1> results;
    pipe.InitBuffer(product, kTile * sizeof(float));
    pipe.InitBuffer(results, 2, kTile * sizeof(float));

    const uint64_t firstRow = static_cast<uint64_t>(AscendC::GetBlockIdx()) * kRows;
    mm.SetTensorA(TensorAt<half>(a)[firstRow * kK]);
    mm.SetTensorB(TensorAt<half>(b));
    for (uint64_t row = firstRow; mm.Iterate(); row += kTileRows) {
        mm.GetTensorC(product.Get<float>(), 0, true);
        AscendC::LocalTensor<float> result = results.AllocTensor<float>();
        AscendC::Relu(result, product.Get<float>(), kTile);
        results.EnQue(result);
        result = results.DeQue<float>();
        AscendC::DataCopy(TensorAt<float>(c)[row * kN], result, kTile);
        results.FreeTensor(result);
    }
    mm.End();
}

struct Arguments {
    GM_ADDR a;
    GM_ADDR b;
    GM_ADDR c;
    GM_ADDR workspace;

    CUBEKIT_DEVICE void operator()() const { MatmulRelu(a, b, c, workspace); }
};

int main() {
    std::vector<float> hostA(size_t{kM} * kK);
    std::vector<float> hostB(size_t{kK} * kN);
    int count = 0;
    const auto next = [&] { return static_cast<float>(count++ % 7 - 3); };
    std::generate(hostA.begin(), hostA.end(), next);
    std::generate(hostB.begin(), hostB.end(), next);

    Device device;
    auto a = device.Upload<half>(hostA, {kM, kK});
    auto b = device.Upload<half>(hostB, {kK, kN});
    auto c = device.Allocate<float>({kM, kN});
    auto workspace = device.Allocate<uint8_t>({16, 1 << 20});  // The two kinds of core talk through these 16 MB.
    LaunchBody<cubekit::KernelType::MixAic1To2>(
        device.GetStream(), kBlocks, Arguments{AddressOf(a), AddressOf(b), AddressOf(c), AddressOf(workspace)});
    const Status status = Synchronize(device.GetStream());

    std::vector<float> expected(size_t{kM} * kN);
    for (size_t i = 0; i < expected.size(); ++i) {
        for (size_t k = 0; k < kK; ++k) {
            expected[i] += hostA[i / kN * kK + k] * hostB[k * kN + i % kN];
        }
        expected[i] = std::max(expected[i], 0.0F);
    }
    const bool isRight = device.Download(c) == expected;
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
