// Quantised weights on the 950, beside the half product and beside the same kernels through GM. All times are modelled.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "benchmarks/modelled.hpp"
#include "benchmarks/weight_table.hpp"

namespace cubekit::benchmarks {
namespace {

constexpr Architecture WithoutGroupPaths(Architecture architecture) {
    architecture.abilities.groupPaths = false;
    return architecture;
}

/// The library then takes A2's ways: rings in GM, teams, and split activations beside int8.
struct ThroughGm950 {
    static constexpr Architecture kValue = WithoutGroupPaths(Ascend950::kValue);
};

enum Kind : uint8_t { kHalf, kW4, kW4ThroughGm, kW8, kW8ThroughGm, kFp4, kMxFp8, kFp4BesideMxFp8, kKinds };

constexpr const char* kNames[] = {"half", "W4A16", "via GM", "W8A16", "via GM", "fp4A16", "MXFP8", "fp4A8"};

template <class T>
MatrixView<T> ViewAs(const Matrix<uint8_t>& bytes, MatrixShape shape, bool isTransposed = false) {
    return {reinterpret_cast<T*>(bytes.data), shape, 0, isTransposed};
}

/// A dry run reads nothing, so each allocation can stand for any type.
Status Multiply(const Device& device, Kind kind, GemmCoord shape, bool isTransposed) {
    constexpr uint32_t kGroupSize = 128;
    const auto [m, n, k] = shape;
    const auto ofA = device.Allocate<uint8_t>({m, 2 * k});
    const auto ofB = device.Allocate<uint8_t>({n, 2 * k});
    const auto first = device.Allocate<uint8_t>({n, k / kMxBlock});
    const auto second = device.Allocate<uint8_t>({std::max(m, n), k / kMxBlock});
    const auto c = device.Allocate<half>({m, n});
    const auto a = ViewAs<half>(ofA, {m, k});
    const auto a8 = MxScaled(ViewAs<fp8_e4m3fn_t>(ofA, {m, k}), ViewAs<uint8_t>(second, {m, k / kMxBlock}));
    const MatrixShape groups{k / kGroupSize, n};
    const auto w4 = Dequantised(ViewAs<AscendC::int4b_t>(ofB, {k, n}, isTransposed), ViewAs<half>(first, groups),
                                ViewAs<half>(second, groups), kGroupSize);
    const auto w8 = Dequantised(ViewAs<int8_t>(ofB, {k, n}, isTransposed), ViewAs<half>(first, {1, n}),
                                ViewAs<half>(second, {1, n}));
    const auto pairs = ViewAs<ScalePair>(first, {k / kMxStep, n}, isTransposed);
    const auto fp4 = MxScaled(ViewAs<fp4x2_e2m1_t>(ofB, {k, n}, isTransposed), pairs);
    switch (kind) {
        case kHalf: return Gemm(device, a, ViewAs<half>(ofB, {k, n}, isTransposed), c);
        case kW4: return Gemm(device, a, w4, c);
        case kW4ThroughGm: return Gemm<CFG_DYNAMIC, ThroughGm950>(device, a, w4, c);
        case kW8: return Gemm(device, a, w8, c);
        case kW8ThroughGm: return Gemm<CFG_DYNAMIC, ThroughGm950>(device, a, w8, c);
        case kFp4: return Gemm(device, a, fp4, c);
        case kMxFp8: return Gemm(device, a8, MxScaled(ViewAs<fp8_e4m3fn_t>(ofB, {k, n}, isTransposed), pairs), c);
        default: return Gemm(device, a8, fp4, c);
    }
}

void PrintTable(uint32_t m, bool isTransposed, const testing::Settings& settings) {
    fmt::print("\nM = {}, B stored {}\n{:20}{:>9}\n", m, isTransposed ? "[N, K]" : "[K, N]", "", fmt::join(kNames, ""));
    std::vector<double> means(kKinds, 1);
    for (const Layer& layer : kLayers) {
        fmt::print("{:20}", layer.name);
        for (uint8_t kind = 0; kind < kKinds; ++kind) {
            const auto launch = [&](const Device& device) {
                return Multiply(device, static_cast<Kind>(kind), {m, layer.n, layer.k}, isTransposed);
            };
            const double time = ColdProfiles(launch, settings).at(0).microseconds;
            means[kind] *= std::pow(time, 1.0 / std::size(kLayers));
            fmt::print("{:9.1f}", time);
        }
        fmt::print("\n");
        std::fflush(stdout);
    }
    fmt::print("{:20}{:9.1f}\n", "Geometric mean", fmt::join(means, ""));
}

}  // namespace
}  // namespace cubekit::benchmarks

int main(int argc, char** argv) {
    using namespace cubekit;
    if (argc < 3 || (argv[1] != std::string("nk") && argv[1] != std::string("kn"))) {
        fmt::print(stderr, "usage: cubekit_weights950 nk|kn M...\n");
        return 2;
    }
    try {
        testing::Settings settings = testing::EnvironmentSettings();
        if (settings.chip->architecture.npuArch != Ascend950::kValue.npuArch) {
            settings.chip = &testing::ChipNamed("950PR_9589");
        }
        fmt::print("{}, a cold L2, modelled us.\n", settings.chip->name);
        for (int i = 2; i < argc; ++i) {
            benchmarks::PrintTable(static_cast<uint32_t>(std::stoul(argv[i])), argv[1] == std::string("nk"), settings);
        }
    } catch (const std::exception& error) {
        fmt::print(stderr, "cubekit_weights950: {}\n", error.what());
        return 1;
    }
    return 0;
}
