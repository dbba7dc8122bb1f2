// Tables of modelled times for quantised products.
#pragma once

#include <cstdint>
#include <string>

namespace cubekit::benchmarks {

struct Layer {
    const char* name;
    uint32_t n;
    uint32_t k;
};

// The widths are those of each model's published configuration.
inline constexpr Layer kLayers[] = {
    {"Llama-3-8B qkv", 6144, 4096},   {"Llama-3-8B out", 4096, 4096},   {"Llama-3-8B gate+up", 28672, 4096},
    {"Llama-3-8B down", 4096, 14336}, {"Llama-2-7B down", 4096, 11008}, {"Qwen2.5-7B gate", 18944, 3584},
    {"Qwen3-32B down", 5120, 25600},  {"Llama-3-70B out", 8192, 8192},
};

/// W4A16 and W8A16 beside the half product, on the layers whose name holds `filter`.
void PrintWeightTable(const std::string& filter);

/// A W8A8 mixture-of-experts layer.
void PrintExpertTable();

}  // namespace cubekit::benchmarks
