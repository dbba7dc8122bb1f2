// Seeded products of every kind that the tool runs, as its flags.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

namespace cubekit::test {

/// The i-th has the i-th of its chip's kinds, so that a short run meets them all. `most` bounds each extent.
inline std::string DrawnProduct(std::mt19937& random, uint32_t i, uint32_t most) {
    const std::vector<std::string> onA2{"--trans-b --out-dtype f16",
                                        "--dtype i8 --random-bias",
                                        "--dtype f32 --trans-a",
                                        "--b-dtype i4 --group-size 128",
                                        "--dtype bf16 --b-format nz --activation gelu",
                                        "--dtype i4 --trans-b",
                                        "--batch 3 --shared b",
                                        "--dtype i8 --b-dtype i4 --trans-b --swiglu"};
    const std::vector<std::string> on950{"--dtype e4m3 --mx --trans-b", "--dtype i4", "--b-dtype e2m1 --mx",
                                         "--dtype e4m3 --b-dtype e2m1 --mx", "--b-dtype i8 --random-residual"};
    const std::vector<std::string> on310P{"", "--trans-b --random-bias"};
    i %= static_cast<uint32_t>(onA2.size() + on950.size() + on310P.size());
    const bool isA2 = i < onA2.size();
    const bool is950 = !isA2 && i < onA2.size() + on950.size();
    const std::string& kind = isA2 ? onA2[i] : is950 ? on950[i - onA2.size()] : on310P[i - onA2.size() - on950.size()];
    const uint32_t multiple = isA2 || is950 ? 4 : 16;
    const auto extent = [&](uint32_t step) {
        return step * static_cast<uint32_t>(
                          std::ceil(std::pow(most, 0.4 + static_cast<double>(random() % 600) / 1000) / step));
    };
    const uint32_t m = extent(1) / 4 + 1;
    const uint32_t n = extent(multiple);
    const uint32_t k = extent(multiple);
    const char* soc = is950 ? "950PR_9589" : !isA2 ? "310P3" : random() % 2 == 0 ? "910B1" : "910B4";
    return fmt::format("--soc {} --shape {}x{}x{} {}", soc, m, n, k, kind);
}

inline constexpr uint32_t kDrawnKinds = 15;

}  // namespace cubekit::test
