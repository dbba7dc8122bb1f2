#include "benchmarks/weight_table.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>

#include "benchmarks/modelled.hpp"

namespace cubekit::benchmarks {
namespace {

constexpr uint32_t kGroupSize = 128;

struct Timed {
    double microseconds;
    WeightMethod method;
};

/// `quantise(device, weights)` gives Gemm's B.
template <class Q, class Quantise>
Timed TimeOf(GemmCoord shape, bool isTransposed, const Quantise& quantise) {
    KernelChoice choice;
    const auto profiles = ColdProfiles([&](const Device& device) {
        const auto a = device.Allocate<half>({shape.m, shape.k});
        const auto bytes = device.Allocate<uint8_t>({shape.n, static_cast<uint32_t>(BytesOf(kDataTypeOf<Q>, shape.k))});
        const auto tables = device.Allocate<half>({2 * shape.k / kGroupSize, shape.n});
        const auto c = device.Allocate<half>({shape.m, shape.n});
        const MatrixView<Q> b{reinterpret_cast<Q*>(bytes.data), {shape.k, shape.n}, 0, isTransposed};
        GemmOptions options;
        options.choice = &choice;
        return Gemm(device, a, quantise(b, tables.data), c, options);
    });
    return {profiles.at(0).microseconds, choice.method};
}

void PrintProduct(const char* name, GemmCoord shape, bool isTransposed) {
    const MatrixShape groups{shape.k / kGroupSize, shape.n};
    const Timed plain = TimeOf<half>(shape, isTransposed, [](const auto& b, half* /*tables*/) { return b; });
    const Timed four = TimeOf<AscendC::int4b_t>(shape, isTransposed, [&](const auto& b, half* tables) {
        return Dequantised(b, MatrixView<half>{tables, groups}, MatrixView<half>{tables + groups.Elements(), groups},
                           kGroupSize);
    });
    const Timed eight = TimeOf<int8_t>(shape, isTransposed, [&](const auto& b, half* tables) {
        return Dequantised(b, MatrixView<half>{tables, {1, shape.n}}, MatrixView<half>{tables + shape.n, {1, shape.n}});
    });
    const Chip& chip = *testing::EnvironmentSettings().chip;
    const double weights = 1.0 * shape.n * shape.k;
    const double peak = shape.m * weights / detail::TimingOf(chip).halfMacs / chip.cubeCores / chip.megahertz;
    const auto describe = [&](const Timed& timed, double bytes) {
        return fmt::format("{:9.1f}{:9.1f}{:6.2f} {}", std::max(peak, MicrosecondsFromHbm(bytes)), timed.microseconds,
                           plain.microseconds / timed.microseconds,
                           timed.method == WeightMethod::SplitActivations ? 's' : 'd');
    };
    fmt::print("{:20}{:>18}{:>7}{:9.1f} |{} |{}\n", name, shape, isTransposed ? "[N,K]" : "[K,N]", plain.microseconds,
               describe(four, weights * (0.5 + 4.0 / kGroupSize)), describe(eight, weights));
    std::fflush(stdout);
}

constexpr uint32_t kExperts = 16;
constexpr uint32_t kTop = 2;
constexpr uint32_t kHidden = 2048;
constexpr uint32_t kInner = 704;

/// For each expert, the tokens that chose it. Each chooses two at random.
std::vector<std::vector<int32_t>> Route(uint32_t tokens) {
    std::mt19937 random(tokens);
    std::vector<std::vector<int32_t>> chosen(kExperts);
    for (uint32_t token = 0; token < tokens; ++token) {
        const size_t first = random() % kExperts;
        chosen[first].push_back(static_cast<int32_t>(token));
        chosen[(first + 1 + random() % (kExperts - 1)) % kExperts].push_back(static_cast<int32_t>(token));
    }
    return chosen;
}

void PrintExpertLayer(uint32_t tokens, bool isTransposed, Format format) {
    const uint32_t rows = tokens * kTop;
    std::vector<int64_t> counts;
    std::vector<int32_t> tokenOf;
    for (const std::vector<int32_t>& chosen : Route(tokens)) {
        counts.push_back(static_cast<int64_t>(chosen.size()));
        tokenOf.insert(tokenOf.end(), chosen.begin(), chosen.end());
    }
    const auto profiles = ColdProfiles([&](const Device& device) {
        const auto sizes = device.Upload<int64_t>(counts, {1, kExperts});
        const auto index = device.Upload<int32_t>(tokenOf, {1, rows});
        const auto x = device.Allocate<int8_t>({tokens, kHidden});
        const auto xScales = device.Allocate<float>({tokens, 1});
        const auto w = device.Allocate<int8_t>({kExperts * 2 * kInner, kHidden});
        const auto wScales = device.Allocate<float>({kExperts, kHidden});
        const auto h = device.Allocate<int8_t>({rows, kInner});
        const auto hScales = device.Allocate<float>({rows, 1});
        const auto router = device.Allocate<float>({rows, 1});
        const auto y = device.Allocate<half>({tokens, kHidden});
        // The launches are timed apart, so one allocation can stand for the weights of both.
        const auto weights = [&](uint32_t k, uint32_t n) {
            return Strided(MatrixView<int8_t>{w.data, {k, n}, 0, isTransposed, format}, kExperts, uint64_t{k} * n);
        };
        const auto channels = [&](uint32_t n) {
            return PerColumn(Strided(MatrixView<float>{wScales.data, {1, n}}, kExperts, n));
        };
        const auto gated = SwiGlu(Acc{} * PerRow(GatherRows(xScales, index)) * channels(2 * kInner));
        const Status up = Gemm(device, GatherRows(x, index), weights(kHidden, 2 * kInner),
                               QuantizeRows(h, hScales, gated), GroupedAlongM(sizes));
        const auto weighted = Acc{} * PerRow(hScales) * channels(kHidden) * PerRow(router);
        return up ? Gemm(device, h, weights(kInner, kHidden), ScatterAdd(y, index, weighted), GroupedAlongM(sizes))
                  : up;
    });
    const auto active = static_cast<uint32_t>(kExperts - std::count(counts.begin(), counts.end(), 0));
    const double reading = MicrosecondsFromHbm(3.0 * active * kHidden * kInner);
    const auto running = [&](size_t launch) {
        return profiles.at(launch).microseconds - profiles.at(launch).launchMicroseconds;
    };
    fmt::print("{:7}{:>8}{:8}{:10}{:10.1f}{:10.1f}{:10.1f}{:8.2f}\n", tokens,
               format == Format::Nz ? "NZ"
               : isTransposed       ? "[N,K]"
                                    : "[K,N]",
               active, profiles.size(), reading, running(0), running(1), (running(0) + running(1)) / reading);
}

}  // namespace

void PrintWeightTable(const std::string& filter) {
    fmt::print(
        "Half activations, a cold L2, modelled us. W4A16 has groups of {}, and W8A16 a row of scales; both have zero "
        "points.\nThe gain is over the half product. s: split activations; d: dequantised.\n",
        kGroupSize);
    const std::string columns = fmt::format("{:>9}{:>9}{:>6}  ", "roofline", "time", "gain");
    fmt::print("{:20}{:>18}{:>7}{:>9} |{:^26} |{:^26}\n{:54} |{} |{}\n", "", "M x N x K", "B", "half", "W4A16", "W8A16",
               "", columns, columns);
    for (const Layer& layer : kLayers) {
        if (std::string(layer.name).find(filter) == std::string::npos) {
            continue;
        }
        for (const bool isTransposed : {true, false}) {
            for (const uint32_t m : {1U, 16U, 64U, 128U, 256U, 512U, 1024U, 2048U}) {
                PrintProduct(layer.name, {m, layer.n, layer.k}, isTransposed);
            }
        }
    }
}

void PrintExpertTable() {
    fmt::print(
        "W8A8 experts: {}, top {}, hidden {}, inner {}. A cold L2, modelled us without the launches' own time.\n",
        kExperts, kTop, kHidden, kInner);
    fmt::print("{:>7}{:>8}{:>8}{:>10}{:>10}{:>10}{:>10}{:>8}\n", "tokens", "B", "active", "launches", "reading",
               "gate+up", "down", "ratio");
    for (const uint32_t tokens : {4U, 64U, 1024U}) {
        PrintExpertLayer(tokens, true, Format::Nd);
        PrintExpertLayer(tokens, false, Format::Nz);
        PrintExpertLayer(tokens, false, Format::Nd);
    }
}

}  // namespace cubekit::benchmarks
