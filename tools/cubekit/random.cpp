#include "tools/cubekit/random.hpp"

#include <random>
#include <vector>

#include "cubekit/base/small_floats.hpp"
#include "kernel_operator.h"

namespace cubekit::tool {
namespace {

/// Calls `put(index, draw)` with 16 bits of the generator for each element.
template <class Put>
void ForEachDraw(uint64_t count, uint64_t seed, const detail::StridedMatrix& stored, const Put& put) {
    const auto inFractals = [&](uint64_t i) {
        const uint64_t row = i / stored.StoredColumns();
        return row / stored.StoredRows() * stored.Elements() +
               stored.StoredOffset(row % stored.StoredRows(), i % stored.StoredColumns());
    };
    std::mt19937_64 random(seed);
    uint64_t bits = 0;
    for (uint64_t i = 0; i < count; ++i, bits >>= 16) {
        bits = i % 4 == 0 ? random() : bits;
        put(stored.stripColumns == 0 ? i : inFractals(i), static_cast<int16_t>(bits));
    }
}

template <class T>
void FillRandomAs(uint8_t* data, uint64_t count, uint64_t seed, const detail::StridedMatrix& stored) {
    auto* values = reinterpret_cast<T*>(data);
    ForEachDraw(count, seed, stored, [&](uint64_t at, int16_t draw) {
        if constexpr (std::is_same_v<T, AscendC::int4b_t>) {
            data[at / 2] |= static_cast<uint8_t>((draw & 15) << (at % 2 * 4));
        } else if constexpr (std::is_integral_v<T>) {
            values[at] = static_cast<T>(draw);
        } else {
            values[at] = static_cast<float>(draw) / 32767.0F;
        }
    });
}

void FillRandomBytes(DataType type, uint8_t* data, uint64_t count, uint64_t seed, const detail::StridedMatrix& stored) {
    constexpr int kUnitScale = 127;
    std::vector<uint8_t> bitsOfDraw(size_t{1} << 16);
    for (int draw = INT16_MIN; draw <= INT16_MAX; ++draw) {
        bitsOfDraw[static_cast<uint16_t>(draw)] = type == DataType::E8M0
                                                      ? static_cast<uint8_t>(kUnitScale - (draw & 3))
                                                      : detail::FloatToSmall(static_cast<float>(draw) / 32767.0F, type);
    }
    ForEachDraw(count, seed, stored,
                [&](uint64_t at, int16_t draw) { data[at] = bitsOfDraw[static_cast<uint16_t>(draw)]; });
}

}  // namespace

uint64_t SeedOf(Draw draw, uint64_t seed) {
    const auto index = static_cast<uint64_t>(draw);
    if (draw <= Draw::Bias) {
        return 3 * seed + index;
    }
    return draw == Draw::Residual ? ~seed : (index << 48) + seed;
}

void FillRandom(DataType type, uint8_t* data, uint64_t count, uint64_t seed, const detail::StridedMatrix& stored) {
    switch (type) {
        case DataType::F16: return FillRandomAs<half>(data, count, seed, stored);
        case DataType::BF16: return FillRandomAs<bfloat16_t>(data, count, seed, stored);
        case DataType::F32: return FillRandomAs<float>(data, count, seed, stored);
        case DataType::I8: return FillRandomAs<int8_t>(data, count, seed, stored);
        case DataType::E4M3:
        case DataType::E5M2:
        case DataType::HIF8:
        case DataType::E8M0: return FillRandomBytes(type, data, count, seed, stored);
        case DataType::E2M1:  // Each pattern of four bits is a number.
        case DataType::E1M2:
        case DataType::I4: return FillRandomAs<AscendC::int4b_t>(data, count, seed, stored);
        default: return FillRandomAs<int32_t>(data, count, seed, stored);
    }
}

void FillRandomScales(DataType type, uint8_t* data, uint64_t count, uint64_t seed, double typical) {
    std::mt19937_64 random(seed);
    for (uint64_t i = 0; i < count; ++i) {
        StoreFloating(type, data, i, typical * (0.5 + static_cast<uint16_t>(random()) / 65536.0));
    }
}

void FillRandomWholes(DataType type, uint8_t* data, uint64_t count, uint64_t seed, uint32_t most) {
    std::mt19937_64 random(seed);
    for (uint64_t i = 0; i < count; ++i) {
        StoreFloating(type, data, i, static_cast<double>(random() % (2 * most + 1)) - most);
    }
}

double UnitScaleOf(DataType type) { return IsFloating(type) ? 1 : 1.0 / (1U << (BitsOf(type) - 1)); }

void StoreFloating(DataType type, uint8_t* data, uint64_t index, double value) {
    const auto single = static_cast<float>(value);
    switch (type) {
        case DataType::F16: reinterpret_cast<half*>(data)[index] = single; return;
        case DataType::BF16: reinterpret_cast<bfloat16_t*>(data)[index] = single; return;
        default: reinterpret_cast<float*>(data)[index] = single;
    }
}

}  // namespace cubekit::tool
