// The automatic choice's modelled times on the 950, for the products that docs/performance.md compares with the
// vendor's samples and with CATLASS. Each has the types and the order of B that its peer has. It also times block
// scales, and a graph in registers and on tensors.
#include <exception>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "cubekit/cubekit.hpp"
#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "cubekit/testing/emulation.hpp"

namespace cubekit::benchmarks {
namespace {

struct Layer {
    const char* name;
    GemmCoord shape;
};

// The widths are those of each model's published configuration.
constexpr Layer kTunedOn[] = {
    {"Llama-2-7B down", {1, 4096, 11008}},   {"Llama-3-8B out", {16, 4096, 4096}},
    {"Qwen3-32B down", {64, 5120, 25600}},   {"Qwen2.5-7B gate", {128, 18944, 3584}},
    {"Llama-3-8B down", {512, 4096, 14336}}, {"Llama-3-8B gate+up", {1024, 28672, 4096}},
    {"Llama-3-8B qkv", {2048, 6144, 4096}},  {"Llama-3-70B out", {4096, 8192, 8192}},
};
constexpr Layer kOthers[] = {
    {"Phi-3-medium qkv", {1, 7680, 5120}},      {"Mistral-Small-3 down", {4, 5120, 32768}},
    {"Qwen2.5-72B/4 gate", {24, 7392, 8192}},   {"Gemma-7B gate", {80, 24576, 3072}},
    {"InternLM2-20B down", {300, 6144, 16384}}, {"Falcon-40B qkv", {640, 9216, 8192}},
    {"OLMo-2-13B gate", {1800, 13824, 5120}},   {"Qwen3-4B down", {2500, 2560, 9728}},
};

/// CUBEKIT_SOC may name another 950.
testing::Settings SettingsFor950() {
    testing::Settings settings = testing::EnvironmentSettings();
    const bool isOther = settings.chip->architecture.npuArch != DefaultArch::kValue.npuArch;
    settings.chip = isOther ? &testing::ChipNamed("950PR_9589") : settings.chip;
    return settings;
}

/// With a warm L2. `output(c)` gives Gemm's last argument. B is stored [N, K], except in float.
template <class In, class Out, class Output>
double Microseconds(GemmCoord shape, const Output& output) {
    detail::emu::DryRun run(SettingsFor950());
    const Device device;
    const auto rowBytes = static_cast<uint32_t>(BytesOf(kDataTypeOf<In>, shape.k));
    const Matrix<uint8_t> bytesA({shape.m, rowBytes});
    const Matrix<uint8_t> bytesB({shape.n, rowBytes});
    const Matrix<Out> c({shape.m, shape.n});
    const MatrixView<In> a{reinterpret_cast<In*>(bytesA.data), {shape.m, shape.k}};
    const MatrixView<In> b{reinterpret_cast<In*>(bytesB.data), {shape.k, shape.n}, 0, !std::is_same_v<In, float>};
    Status status;
    if constexpr (IsSmallFloat(kDataTypeOf<In>)) {
        const Matrix<uint8_t> scalesA({shape.m, shape.k / kMxBlock});
        const Matrix<uint8_t> scalesB({shape.n, shape.k / kMxBlock});
        status = Gemm(device, MxScaled(a, scalesA), MxScaled(b, Transposed(scalesB)), output(c));
    } else {
        status = Gemm(device, a, b, output(c));
    }
    if (!status) {
        throw std::runtime_error(ToString(status));
    }
    return ProfileOf(run.recordings.at(0)).microseconds;
}

template <class In, class Out>
double Plain(GemmCoord shape) {
    return Microseconds<In, Out>(shape, [](const MatrixView<Out>& c) { return c; });
}

void PrintLayers(const char* title, const Layer (&layers)[8]) {
    fmt::print("\n{:22}{:>18}{:>10}{:>10}{:>10}{:>10}\n", title, "M x N x K", "half", "float", "MXFP8", "MXFP4");
    for (const auto& [name, shape] : layers) {
        fmt::print("{:22}{:>18}{:10.1f}{:10.1f}{:10.1f}{:10.1f}\n", name, shape, Plain<half, float>(shape),
                   Plain<float, float>(shape), Plain<float8_e4m3_t, float>(shape),
                   Plain<float4_e2m1x2_t, float>(shape));
    }
}

/// Without them and with them. Experts share the rows equally.
void PrintBlockScales(GemmCoord shape, uint32_t experts = 1) {
    constexpr uint32_t kBlock = 128;
    detail::emu::DryRun run(SettingsFor950());
    const Device device;
    const Matrix<float8_e4m3_t> x({shape.m, shape.k});
    const Matrix<float8_e4m3_t> w({experts * shape.n, shape.k});
    const Matrix<float> scalesX({shape.m, shape.k / kBlock});
    const Matrix<float> scalesW({experts * shape.n / kBlock, shape.k / kBlock});
    const Matrix<bfloat16_t> y({shape.m, shape.n});
    const auto sizes = device.Upload<int64_t>(std::vector<int64_t>(experts, shape.m / experts), {1, experts});
    const auto time = [&](const auto& a, const auto& b) {
        const Status status =
            experts == 1 ? Gemm(device, a, b, y) : Gemm(device, a, Stacked(b, experts), y, GroupedAlongM(sizes));
        if (!status) {
            throw std::runtime_error(ToString(status));
        }
        return ProfileOf(run.recordings.back()).microseconds;
    };
    const double plain = time(x, Transposed(w));
    const double scaled = time(BlockScaled(x, scalesX), Transposed(BlockScaled(w, scalesW)));
    fmt::print("{:>18}{:9}{:10.1f}{:10.1f}{:7.2f}\n", shape, experts, plain, scaled, scaled / plain);
}

/// An operator with these parameters cannot run in registers.
struct GeluOnTensors {
    static constexpr uint32_t kTemps = op::Gelu::kTemps;

    CUBEKIT_DEVICE void operator()(const VectorOps& v, const Values& out, const Values& x) const {
        op::Gelu{}(v, out, x);
    }
};

template <class Operation>
double WithBiasAnd(GemmCoord shape) {
    const Matrix<float> bias({1, shape.n});
    return Microseconds<half, half>(
        shape, [&](const MatrixView<half>& c) { return Store(c, Apply(Operation{}, Acc{} + PerColumn(bias))); });
}

void Print() {
    constexpr GemmCoord kCube{8192, 8192, 8192};
    const auto gelu = [](const MatrixView<float>& c) { return Store(c, GeluTanh(Acc{})); };
    fmt::print("{}, modelled us\n{}: half {:.1f}, MXFP4 {:.1f}, half with GELU {:.1f}\n", SettingsFor950().chip->name,
               kCube, Plain<half, half>(kCube), Plain<float4_e2m1x2_t, bfloat16_t>(kCube),
               Microseconds<half, float>(kCube, gelu));
    PrintLayers("Layers tuned on", kTunedOn);
    PrintLayers("Other layers", kOthers);
    fmt::print("\n{:>18}{:>9}{:>10}{:>10}{:>7}\n", "M x N x K", "experts", "fp8", "scaled", "ratio");
    for (const GemmCoord shape :
         {GemmCoord{2048, 4096, 7168}, {2048, 7168, 2048}, {512, 1536, 7168}, {1024, 7168, 512}, {16, 7168, 2048}}) {
        PrintBlockScales(shape);
    }
    PrintBlockScales({128, 4096, 7168}, 16);
    constexpr GemmCoord kFlat{4096, 4096, 256};
    fmt::print("\n{} with bias and GELU: in registers {:.1f}, on tensors {:.1f}\n", kFlat, WithBiasAnd<op::Gelu>(kFlat),
               WithBiasAnd<GeluOnTensors>(kFlat));
}

}  // namespace
}  // namespace cubekit::benchmarks

int main() {
    try {
        cubekit::benchmarks::Print();
    } catch (const std::exception& error) {
        fmt::print(stderr, "cubekit_products950: {}\n", error.what());
        return 1;
    }
    return 0;
}
