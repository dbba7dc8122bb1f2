// The chips, as data. Host code only. The figures are those of CANN 9.1's platform_config files.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"

namespace cubekit {

struct Chip {
    const char* name;
    Architecture architecture;
    uint32_t cubeCores;
    uint32_t vectorCores;  ///< On a coupled chip: those beside the AI cores, which have a vector unit of their own.
    uint32_t megahertz;
    uint32_t l2MiB;
    uint32_t memoryGiB;  ///< Rounded down.
    uint64_t memoryBytes = uint64_t{memoryGiB} << 30;
};

/// Boards with the same chip differ in these two, and tools/npu-report measures them. A 0 stands for the usual value.
struct Board {
    static constexpr uint32_t kLeastMegahertz = 100;
    static constexpr uint32_t kMostMegahertz = 10000;
    static constexpr uint32_t kLeastHbm = 10;
    static constexpr uint32_t kMostHbm = 100000;

    uint32_t megahertz = 0;
    uint32_t hbmGigabytesPerSecond = 0;  ///< As a long read reaches it, which is less than the data sheet's peak.
};

/// The first chip of an architecture is its default.
inline constexpr Chip kChips[] = {
    {"Ascend910B1", AtlasA2::kValue, 24, 48, 1850, 192, 64},
    {"Ascend910B2", AtlasA2::kValue, 24, 48, 1800, 192, 64},
    {"Ascend910B3", AtlasA2::kValue, 20, 40, 1800, 192, 64},
    {"Ascend910B4", AtlasA2::kValue, 20, 40, 1500, 96, 32},
    {"Ascend910B4-1", AtlasA2::kValue, 20, 40, 1500, 168, 32},
    {"Ascend910_9391", AtlasA2::kValue, 24, 48, 1850, 192, 64},
    {"Ascend910_9392", AtlasA2::kValue, 24, 48, 1850, 192, 64},
    {"Ascend910_9381", AtlasA2::kValue, 24, 48, 1800, 192, 64},
    {"Ascend910_9382", AtlasA2::kValue, 24, 48, 1800, 192, 64},
    {"Ascend910_9372", AtlasA2::kValue, 20, 40, 1800, 192, 64},
    {"Ascend910_9362", AtlasA2::kValue, 20, 40, 1500, 168, 64},
    {"Ascend310P3", Atlas310P::kValue, 8, 7, 1060, 16, 22, 24'000'000'000},
    {"Ascend310P1", Atlas310P::kValue, 10, 8, 1060, 16, 22, 24'000'000'000},
    {"Ascend310P5", Atlas310P::kValue, 8, 7, 800, 16, 22, 24'000'000'000},
    {"Ascend310P7", Atlas310P::kValue, 8, 7, 550, 16, 22, 24'000'000'000},
    {"Ascend910_9363", AtlasA2::kValue, 20, 40, 1500, 168, 32},
    {"Ascend950PR_9589", Ascend950::kValue, 32, 64, 1650, 128, 128},
    {"Ascend950PR_9579", Ascend950::kValue, 28, 56, 1650, 128, 128},
    {"Ascend950PR_957b", Ascend950::kValue, 28, 56, 1650, 112, 112},
    {"Ascend950PR_957c", Ascend950::kValue, 28, 56, 1650, 112, 84},
    {"Ascend950PR_957d", Ascend950::kValue, 28, 56, 1650, 96, 96},
    {"Ascend950PR_958b", Ascend950::kValue, 32, 64, 1650, 112, 112},
    {"Ascend950PR_9599", Ascend950::kValue, 36, 72, 1800, 128, 128},
    {"Ascend950DT_9571", Ascend950::kValue, 28, 56, 1650, 128, 144},
    {"Ascend950DT_9572", Ascend950::kValue, 28, 56, 1650, 128, 96},
    {"Ascend950DT_9581", Ascend950::kValue, 32, 64, 1650, 128, 144},
    {"Ascend950DT_9582", Ascend950::kValue, 32, 64, 1650, 128, 96},
    {"Ascend950DT_9591", Ascend950::kValue, 36, 72, 1800, 128, 144},
    {"Ascend950DT_9592", Ascend950::kValue, 36, 72, 1800, 128, 96},
};

/// The most that any chip has.
inline constexpr uint32_t kMaxCubeCores = 36;
inline constexpr uint32_t kMaxVectorCores = 72;

namespace detail {

constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

constexpr bool EqualIgnoringCase(const char* a, const char* b) {
    while (*a != '\0' && Lower(*a) == Lower(*b)) {
        ++a;
        ++b;
    }
    return *a == *b;
}

}  // namespace detail

/// The chip of that name, in any letter case and with or without "Ascend"; null if there is none.
constexpr const Chip* FindChip(const char* name) {
    constexpr uint32_t kPrefixLength = sizeof("Ascend") - 1;
    for (const Chip& chip : kChips) {
        if (detail::EqualIgnoringCase(chip.name, name) || detail::EqualIgnoringCase(chip.name + kPrefixLength, name)) {
            return &chip;
        }
    }
    return nullptr;
}

}  // namespace cubekit
