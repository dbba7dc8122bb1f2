// The automatic choice against `cubekit tune`'s best. All times on the chip are modelled.
//
//   cubekit_choices [PART OF A NAME]           shapes from public language models, with their roofline
//   cubekit_choices --draw SEED [COUNT [CHIP...]]   drawn shapes, on which it also follows each piece of advice
#include <chrono>
#include <cmath>
#include <exception>
#include <random>
#include <string>

#include "benchmarks/drawn_shapes.hpp"
#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/host/device.hpp"
#include "tools/cubekit/inputs.hpp"
#include "tools/cubekit/product_advice.hpp"
#include "tools/cubekit/run_flags.hpp"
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
    const double fromHbm = bytes - detail::kUsableShareOfL2 * chip.l2MiB * 1048576.0;
    return std::max({1.0 * m * n * k * element / 2 / timing.halfMacs / chip.cubeCores / timing.megahertz,
                     bytes / timing.l2GigabytesPerSecond / 1000, fromHbm / timing.hbmGigabytesPerSecond / 1000});
}

std::string Sketch(const Job& job) {
    const Tiling& t = job.plan.tiling;
    return fmt::format("{} {} K {}/{} {} {}", Describe(job), t.base, t.stepKa, t.stepKb, t.swizzle, job.plan.schedule);
}

/// The choice and the search on one product after another.
class Comparison {
public:
    /// Prints the rest of a row, and returns the automatic job with its profile.
    std::pair<Job, Profile> Add(const Problem& problem, const Fusion& fusion, const Options& options,
                                const testing::Settings& settings) {
        constexpr int kRepeats = 5;
        Job job;
        double fastest = HUGE_VAL;
        for (int i = 0; i < kRepeats; ++i) {
            const auto start = std::chrono::steady_clock::now();
            job = PlanJob(problem, fusion, options, *settings.chip);
            fastest =
                std::min(fastest, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
        const std::optional<Modelled> modelled = Model(job, options, settings);
        if (!modelled) {
            throw TooManyInstructions();
        }
        const double chosen = modelled->profile.microseconds;
        const Trial best = Search(problem, fusion, options, settings, detail::emu::ThreadCount(settings)).at(0);
        const double ratio = chosen / best.microseconds;
        fmt::print("{:10.1f}{:10.1f}{:10.1f}{:7.3f}  {}\n", job.estimatedMicroseconds, chosen, best.microseconds, ratio,
                   Sketch(job));
        if (ratio > 1.03) {
            fmt::print("    tuned: {}\n", Sketch(best.job));
        }
        std::fflush(stdout);
        logRatios_ += std::log(ratio);
        worst_ = std::max(worst_, ratio);
        errors_ += std::abs(job.estimatedMicroseconds / chosen - 1);
        slowestChoice_ = std::max(slowestChoice_, fastest);
        ++count_;
        return {job, modelled->profile};
    }

    void PrintSummary() const {
        if (count_ == 0) {
            throw InputError("there is no such shape");
        }
        fmt::print(
            "auto over tuned, {} shapes: {:.3f} in geometric mean, {:.3f} at worst\n"
            "the choice's estimate is {:.1f}% off its modelled time on average\n"
            "the slowest choice took {:.2f} ms, measured\n",
            count_, std::exp(logRatios_ / count_), worst_, 100 * errors_ / count_, slowestChoice_ * 1000);
    }

private:
    double logRatios_ = 0;
    double worst_ = 0;
    double errors_ = 0;
    double slowestChoice_ = 0;
    int count_ = 0;
};

constexpr const char* kColumns = "  estimate      auto     tuned  ratio  choice";

void CompareLayers(const std::string& filter, const testing::Settings& settings) {
    const testing::Emulation emulation(settings);
    const Device device;
    Comparison comparison;
    fmt::print("{}, modelled us\n{:32}{:>18}{:>6}{:>10}{}\n", settings.chip->name, "", "M x N x K", "", "roofline",
               kColumns);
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
        fmt::print("{:32}{:>18}{:>6}{:10.1f}", shape.name, shape.extent, NameOf(shape.type),
                   Roofline(problem, sizes, *settings.chip));
        comparison.Add(problem, {}, {}, settings);
    }
    comparison.PrintSummary();
}

/// The tool's own reading of those flags, and the time that they give.
double TimeUnder(const std::string& flags, const testing::Settings& settings) {
    Options options;
    CLI::App command;
    AddRunFlags(command, Command::Profile, options);
    command.parse(flags);
    const Inputs inputs(options, *settings.chip);
    const Job job = PlanJob(inputs.GetProblem(), inputs.GetFusion(), options, *settings.chip);
    return ModelledTime(job, options, settings).value_or(HUGE_VAL);
}

/// False if some advice slows its plan.
bool CompareDrawn(uint32_t seed, uint32_t count, const std::vector<const Chip*>& chips, testing::Settings settings) {
    Comparison comparison;
    int advised = 0;
    int slowed = 0;
    fmt::print("seed {}, modelled us\n{:100}{}\n", seed, "", kColumns);
    for (const Options& options : DrawnShapes(seed, count, chips)) {
        settings.chip = FindChip(options.soc.c_str());
        const testing::Emulation emulation(settings);
        const Inputs inputs(options, *settings.chip);
        fmt::print("{:100}", FlagsOfDrawn(options));
        const auto [job, profile] = comparison.Add(inputs.GetProblem(), inputs.GetFusion(), options, settings);
        const Advice advice = Advise(job, profile, options, settings);
        for (const Suggestion& suggestion : advice.Suggestions()) {
            const std::string flags = fmt::format("{}", fmt::join(suggestion.add, " "));
            const double followed = TimeUnder(FlagsOfDrawn(options) + ' ' + flags, settings);
            fmt::print("    advice: {} promises {:.1f}, and gives {:.1f}\n", flags, suggestion.microseconds, followed);
            ++advised;
            slowed += followed >= profile.microseconds ? 1 : 0;
        }
    }
    comparison.PrintSummary();
    fmt::print("of {} pieces of advice, {} slowed their plan\n", advised, slowed);
    return slowed == 0;
}

bool Compare(const std::vector<std::string>& arguments) {
    testing::Settings settings = SettingsWith({});
    settings.autoSync = false;  // As in the tool.
    if (arguments.empty() || arguments[0] != "--draw") {
        CompareLayers(arguments.empty() ? "" : arguments[0], settings);
        return true;
    }
    const auto number = [&](size_t i, const char* usual) {
        return ParseNumbers<1>("--draw", i < arguments.size() ? arguments[i] : usual, "a seed, and then a count")[0];
    };
    std::vector<const Chip*> chips;
    for (const std::string& name : arguments.size() > 3
                                       ? std::vector(arguments.begin() + 3, arguments.end())
                                       : std::vector<std::string>{"910B1", "910B3", "910B4", "950PR_9589"}) {
        chips.push_back(&testing::ChipNamed(name));
    }
    return CompareDrawn(number(1, ""), number(2, "100"), chips, settings);
}

}  // namespace
}  // namespace cubekit::tool

int main(int argc, char** argv) {
    try {
        return cubekit::tool::Compare({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "cubekit_choices: {}\n", error.what());
        return 1;
    }
}
