// The emulated matmul beside OpenBLAS sgemm, and beside itself.
#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>
#include <vector>

#include "benchmarks/speed_table.hpp"
#include "cubekit/cubekit.hpp"
#include "cubekit/testing/emulation.hpp"

namespace cubekit::speed {
namespace {

std::vector<float> SmallIntegers(size_t count, uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return static_cast<float>(random() % 15) - 7; });
    return values;
}

testing::Settings SettingsFor(int64_t threads, bool checks) {
    testing::Settings settings;
    settings.threads = static_cast<uint32_t>(threads);
    settings.checks = checks;
    settings.autoSync = false;
    openblas_set_num_threads(static_cast<int>(threads));
    return settings;
}

/// The inputs make both results exact, so they can be compared.
template <class T>
struct Product {
    explicit Product(GemmCoord extents) : shape(extents) {}

    void Emulate() { isRight = Gemm(device, a, b, c).Ok() && isRight; }

    void Sgemm() {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, shape.m, shape.n, shape.k, 1, hostA.data(), shape.k,
                    hostB.data(), shape.n, 0, hostC.data(), shape.n);
    }

    void Verify(benchmark::State& state) {
        Sgemm();
        if (!isRight || device.DownloadAs<float>(c) != hostC) {
            state.SkipWithError("the checker has an error, or cubekit and sgemm disagree");
        }
    }

    GemmCoord shape;
    std::vector<float> hostA = SmallIntegers(size_t{shape.m} * shape.k, 1);
    std::vector<float> hostB = SmallIntegers(size_t{shape.k} * shape.n, 2);
    std::vector<float> hostC = std::vector<float>(size_t{shape.m} * shape.n);
    Device device;
    Matrix<T> a = device.Upload<T>(hostA, {shape.m, shape.k});
    Matrix<T> b = device.Upload<T>(hostB, {shape.k, shape.n});
    Matrix<AccumulatorType<T>> c = device.Allocate<AccumulatorType<T>>({shape.m, shape.n});
    bool isRight = true;
};

template <class T>
void GemmAgainstSgemm(benchmark::State& state) {
    const auto extent = [&](int i) { return static_cast<uint32_t>(state.range(i)); };
    const bool checks = state.range(4) != 0;
    const testing::Emulation emulation(SettingsFor(state.range(3), checks));
    Product<T> x({extent(0), extent(1), extent(2)});
    const Target target = extent(0) != extent(1) ? TimeOf(3)
                                                 : SpeedOf(std::is_same_v<T, int8_t> ? 1.3
                                                           : checks                  ? 0.65
                                                                                     : 0.8);
    Compare(
        state,
        fmt::format("{} x {} x {} {}, {}, checks {}", extent(0), extent(1), extent(2), NameOf(kDataTypeOf<T>),
                    state.range(3) == 1 ? "1 thread" : "2 threads", checks ? "on" : "off"),
        "sgemm", target, [&] { x.Emulate(); }, [&] { x.Sgemm(); });
    x.Verify(state);
}

void Cube(benchmark::internal::Benchmark* benchmark) {
    benchmark->ArgNames({"m", "n", "k", "threads", "checks"})->ArgsProduct({{3072}, {3072}, {3072}, {1, 2}, {0, 1}});
    InTurns<7>(benchmark);
}

BENCHMARK_TEMPLATE(GemmAgainstSgemm, half)->Apply(Cube);
BENCHMARK_TEMPLATE(GemmAgainstSgemm, bfloat16_t)->Apply(Cube);
BENCHMARK_TEMPLATE(GemmAgainstSgemm, float)->Apply(Cube);
BENCHMARK_TEMPLATE(GemmAgainstSgemm, int8_t)->Apply(Cube);
BENCHMARK_TEMPLATE(GemmAgainstSgemm, half)->ArgsProduct({{16}, {4096}, {4096}, {1, 2}, {1}})->Apply(InTurns<15>);

void FusedAgainstPlain(benchmark::State& state) {
    const testing::Emulation emulation(SettingsFor(2, true));
    Product<half> plain({1024, 4096, 1024});
    Product<half> ragged({1024, 4095, 1024});
    const auto bias = ragged.device.Upload<float>(SmallIntegers(4095, 3), {1, 4095});
    Compare(
        state, "1024 x 4095 x 1024 with ND2NZ on the vector cores, bias and GELU", "the plain aligned product",
        TimeOf(2),
        [&] {
            const auto graph = Store(ragged.c, Gelu(Acc{} + PerColumn(bias)));
            plain.isRight = Gemm(ragged.device, ragged.a, ragged.b, graph, Nd2Nz::B).Ok() && plain.isRight;
        },
        [&] { plain.Emulate(); });
    plain.Verify(state);
}

BENCHMARK(FusedAgainstPlain)->Apply(InTurns<15>);

/// Of a fresh process.
double MiBBeyondOperands(GemmCoord shape) {
    const std::string command = fmt::format("'{}' {} {} {}", CUBEKIT_PEAK_MEMORY, shape.m, shape.n, shape.k);
    const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "r"), pclose);
    double mebibytes = 0;
    return output != nullptr && std::fscanf(output.get(), "%lf", &mebibytes) == 1 ? mebibytes : NAN;
}

void TenTimesTheWork(benchmark::State& state) {
    const testing::Emulation emulation(SettingsFor(2, true));
    const GemmCoord small{1024, 2048, 2048};
    const GemmCoord large = state.range(0) == 0 ? GemmCoord{10240, 2048, 2048} : GemmCoord{1024, 2048, 20480};
    const std::string work = fmt::format("ten times the {} of 1024 x 2048 x 2048", state.range(0) == 0 ? "M" : "K");
    const double smallPeak = MiBBeyondOperands(small);
    const double largePeak = MiBBeyondOperands(large);
    Product<half> once(small);
    Product<half> tenfold(large);
    Compare(
        state, work, "that product", TimeOf(12), [&] { tenfold.Emulate(); }, [&] { once.Emulate(); });
    AddRow(work + ": memory beyond the operands", "that product", largePeak, smallPeak, "MiB", largePeak / smallPeak,
           TimeOf(1.1));
    tenfold.Verify(state);
}

BENCHMARK(TenTimesTheWork)->DenseRange(0, 1)->Apply(InTurns<7>);

}  // namespace
}  // namespace cubekit::speed
