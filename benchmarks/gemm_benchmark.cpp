// The emulated matmul beside OpenBLAS sgemm. `ratio` is sgemm's time over cubekit's: 1 is native speed.
#include <benchmark/benchmark.h>
#include <cblas.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>
#include <vector>

#include "cubekit/cubekit.hpp"
#include "cubekit/testing/emulation.hpp"

namespace cubekit {
namespace {

template <class Work>
double Seconds(const Work& work) {
    // OpenBLAS's threads spin for a while after a call, and would take a core from whatever came next.
    std::this_thread::sleep_for(std::chrono::milliseconds(150));
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double Median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

std::vector<float> SmallIntegers(size_t count, uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return static_cast<float>(random() % 15) - 7; });
    return values;
}

/// The two take turns, so that both meet the same noise. The inputs make both results exact, and they are compared.
template <class T>
void GemmAgainstSgemm(benchmark::State& state) {
    const auto m = static_cast<uint32_t>(state.range(0));
    const auto n = static_cast<uint32_t>(state.range(1));
    const auto k = static_cast<uint32_t>(state.range(2));
    testing::Settings settings;
    settings.threads = static_cast<uint32_t>(state.range(3));
    settings.checks = state.range(4) != 0;
    settings.autoSync = false;
    openblas_set_num_threads(static_cast<int>(settings.threads));
    const testing::Emulation emulation(settings);

    const std::vector<float> hostA = SmallIntegers(size_t{m} * k, 1);
    const std::vector<float> hostB = SmallIntegers(size_t{k} * n, 2);
    std::vector<float> hostC(size_t{m} * n);
    const Device device;
    const auto a = device.Upload<T>(hostA, {m, k});
    const auto b = device.Upload<T>(hostB, {k, n});
    const auto c = device.Allocate<AccumulatorType<T>>({m, n});

    std::vector<double> ours;
    std::vector<double> peer;
    Status status;
    for ([[maybe_unused]] const auto iteration : state) {
        peer.push_back(Seconds([&] {
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, hostA.data(), k, hostB.data(), n, 0,
                        hostC.data(), n);
        }));
        ours.push_back(Seconds([&] { status = Gemm(device, a, b, c); }));
        state.SetIterationTime(ours.back());
    }
    const auto result = device.Download(c);
    if (!status || !std::equal(result.begin(), result.end(), hostC.begin(),
                               [](auto got, float expected) { return static_cast<float>(got) == expected; })) {
        state.SkipWithError("cubekit and sgemm disagree");
    }
    if (!emulation.Findings().empty()) {
        state.SkipWithError("the checker has a finding");
    }
    state.counters["sgemm_ms"] = 1e3 * Median(peer);
    state.counters["cubekit_ms"] = 1e3 * Median(ours);
    state.counters["ratio"] = Median(peer) / Median(ours);
}

void Cube(benchmark::internal::Benchmark* benchmark) {
    benchmark->ArgNames({"m", "n", "k", "threads", "checks"})->ArgsProduct({{3072}, {3072}, {3072}, {1, 2}, {0, 1}});
    benchmark->Iterations(7)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_TEMPLATE(GemmAgainstSgemm, half)->Apply(Cube);
BENCHMARK_TEMPLATE(GemmAgainstSgemm, bfloat16_t)->Apply(Cube);
BENCHMARK_TEMPLATE(GemmAgainstSgemm, float)->Apply(Cube);
BENCHMARK_TEMPLATE(GemmAgainstSgemm, int8_t)->Apply(Cube);

}  // namespace
}  // namespace cubekit

int main(int argc, char** argv) {
    benchmark::AddCustomContext("OpenBLAS", openblas_get_config());
    benchmark::AddCustomContext("cubekit host kernels", NameOf(cubekit::testing::HostIsa::Best));
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
        return 2;
    }
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
