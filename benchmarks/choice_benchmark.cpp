// The automatic choice against the roofline and against `cubekit tune`'s best, on shapes from public language models.
// All times on the chip are modelled.
#include <chrono>
#include <cmath>
#include <exception>
#include <random>
#include <string>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/host/device.hpp"
#include "tools/cubekit/tuner.hpp"

namespace cubekit::tool {
namespace {

struct Shape {
    const char* name;
    GemmCoord extent;
    DataType type = DataType::F16;
    uint32_t experts = 0;
    bool isTransposed = true;  ///< Weights are stored [N, K], as PyTorch's Linear has them.
};

// The widths are those of each model's published configuration.
constexpr Shape kShapes[] = {
    {"Llama-3-8B qkv, decode", {1, 6144, 4096}},
    {"Llama-3-8B out, decode", {8, 4096, 4096}},
    {"Llama-3-8B gate+up, decode", {1, 28672, 4096}},
    {"Llama-3-8B down, decode", {16, 4096, 14336}},
    {"Llama-3-8B head, decode", {4, 128256, 4096}},
    {"Llama-3-70B/8 qkv, decode", {32, 1280, 8192}},
    {"Llama-3-70B/8 down, decode", {64, 8192, 3584}},
    {"Llama-2-7B down, decode", {2, 4096, 11008}, DataType::F16, 0, false},
    {"Qwen2-7B qkv, decode", {1, 4608, 3584}, DataType::F16, 0, false},
    {"Qwen2-7B down, decode", {48, 3584, 18944}, DataType::BF16},
    {"Qwen2-0.5B gate+up, decode", {24, 9728, 896}},
    {"DeepSeek-V3 kv_a, decode", {32, 576, 7168}, DataType::I8},
    {"DeepSeek-V3 q_b, decode", {64, 24576, 1536}, DataType::I8},
    {"DeepSeek-V3 router, decode", {16, 256, 7168}, DataType::BF16},
    {"Llama-3-8B qkv, prefill", {2048, 6144, 4096}},
    {"Llama-3-8B gate+up, prefill", {1024, 28672, 4096}},
    {"Llama-3-8B down, prefill", {512, 4096, 14336}},
    {"Llama-3-70B/8 qkv, prefill", {4096, 1280, 8192}, DataType::BF16},
    {"Llama-2-7B out, prefill", {128, 4096, 4096}, DataType::F16, 0, false},
    {"Qwen2-7B down, prefill", {256, 3584, 18944}, DataType::I8},
    {"DeepSeek-V3 kv_b, prefill", {2048, 32768, 512}, DataType::BF16},
    {"DeepSeek-V3 router, prefill", {4096, 256, 7168}, DataType::BF16},
    {"BERT-base up", {384, 3072, 768}, DataType::F16, 0, false},
    {"Mixtral-8x7B down, decode", {32, 4096, 14336}, DataType::F16, 8},
    {"Mixtral-8x7B/4 gate+up, prefill", {2048, 7168, 4096}, DataType::F16, 8},
    {"DeepSeek-V3/16 gate+up, decode", {64, 4096, 7168}, DataType::I8, 16},
    {"DeepSeek-V3/16 down, prefill", {2048, 7168, 2048}, DataType::I8, 16},
    {"Qwen3-30B-A3B gate+up, decode", {128, 1536, 2048}, DataType::BF16, 128},
    {"Qwen3-30B-A3B down, prefill", {8192, 2048, 768}, DataType::BF16, 128},
    {"GPT-2 head, decode", {8, 50257, 768}, DataType::F16, 0, false},
    {"GPT-2 head, prefill", {1000, 50257, 768}},
    {"GPT-2-XL down, prefill", {333, 1600, 6400}, DataType::F16, 0, false},
    {"Falcon-7B qkv, prefill", {777, 4672, 4544}},
    {"Falcon-7B down, decode", {5, 4544, 18176}},
    {"Qwen2.5-VL vision up", {1369, 3420, 1280}, DataType::BF16},
    {"Qwen2.5-VL vision down", {1369, 1280, 3420}, DataType::BF16},
};

/// Each row goes to an expert at random.
std::vector<int64_t> Routed(const Shape& shape) {
    std::mt19937 random(shape.extent.m);
    std::vector<int64_t> sizes(shape.experts);
    for (uint32_t row = 0; row < shape.extent.m && shape.experts != 0; ++row) {
        ++sizes[random() % shape.experts];
    }
    return sizes;
}

/// The cube units at their peak, or each operand moved once through L2, and what L2 cannot hold from HBM.
double Roofline(const Problem& problem, const std::vector<int64_t>& sizes, const Chip& chip) {
    const detail::ChipTiming timing = detail::TimingOf(chip);
    const auto [m, n, k] = problem.shape;
    const auto idle = static_cast<double>(std::count(sizes.begin(), sizes.end(), 0));
    const double element = BitsOf(problem.a.type) / 8.0;
    const double bytes =
        (m + (problem.groups.count - idle) * n) * k * element + 1.0 * m * n * BitsOf(problem.c.type) / 8;
    const double fromHbm = bytes - chip.l2MiB * 1048576.0;
    return std::max({1.0 * m * n * k * element / 2 / timing.halfMacs / chip.cubeCores / chip.megahertz,
                     bytes / timing.l2GigabytesPerSecond / 1000, fromHbm / timing.hbmGigabytesPerSecond / 1000});
}

std::string Sketch(const Job& job) {
    const Tiling& t = job.plan.tiling;
    return fmt::format("{} {} K {}/{} {} {}", Describe(job), t.base, t.stepKa, t.stepKb, t.swizzle, job.plan.schedule);
}

void Compare(const std::string& filter) {
    const testing::Settings settings = testing::EnvironmentSettings();
    const Device device;
    double logRatios = 0;
    double worst = 0;
    double slowestChoice = 0;
    int count = 0;
    fmt::print("{}, modelled us\n{:32}{:>18}{:>6}{:>10}{:>10}{:>10}{:>7}  choice\n", settings.chip->name, "",
               "M x N x K", "", "roofline", "auto", "tuned", "ratio");
    for (const Shape& shape : kShapes) {
        if (std::string(shape.name).find(filter) == std::string::npos) {
            continue;
        }
        const std::vector<int64_t> sizes = Routed(shape);
        const Matrix<int64_t> list = device.Upload<int64_t>(sizes, {1, shape.experts});
        Problem problem{shape.extent,
                        {shape.type},
                        {shape.type, shape.isTransposed},
                        {IsFloating(shape.type) ? shape.type : DataType::F16}};
        if (shape.experts != 0) {
            problem.groups = {Grouping::AlongM, shape.experts, reinterpret_cast<uint64_t>(list.data)};
            problem.b.groupStride = uint64_t{shape.extent.n} * shape.extent.k;
        }
        constexpr int kRepeats = 20;
        Job job;
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kRepeats; ++i) {
            job = PlanJob(problem, {}, {}, *settings.chip);
        }
        slowestChoice = std::max(
            slowestChoice, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / kRepeats);
        const std::optional<Modelled> modelled = Model(job, {}, settings);
        if (!modelled) {
            throw TooManyInstructions();
        }
        const double chosen = modelled->profile.microseconds;
        const Trial best = Search(problem, {}, {}, settings, detail::emu::ThreadCount(settings)).at(0);
        const double ratio = chosen / best.microseconds;
        fmt::print("{:32}{:>18}{:>6}{:10.1f}{:10.1f}{:10.1f}{:7.3f}  {}\n", shape.name, shape.extent,
                   NameOf(shape.type), Roofline(problem, sizes, *settings.chip), chosen, best.microseconds, ratio,
                   Sketch(job));
        if (ratio > 1.03) {
            fmt::print("{:93}  {}\n", "", Sketch(best.job));
        }
        std::fflush(stdout);
        logRatios += std::log(ratio);
        worst = std::max(worst, ratio);
        ++count;
    }
    if (count == 0) {
        throw InputError("no shape's name holds '{}'", filter);
    }
    fmt::print(
        "auto over tuned, {} shapes: {:.3f} in geometric mean, {:.3f} at worst\nthe slowest choice took {:.2f} ms, "
        "measured\n",
        count, std::exp(logRatios / count), worst, slowestChoice * 1000);
}

}  // namespace
}  // namespace cubekit::tool

int main(int argc, char** argv) {
    try {
        cubekit::tool::Compare(argc > 1 ? argv[1] : "");
    } catch (const std::exception& error) {
        fmt::print(stderr, "cubekit_choices: {}\n", error.what());
        return 1;
    }
    return 0;
}
