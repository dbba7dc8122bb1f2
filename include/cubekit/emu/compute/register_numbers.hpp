// The contents of a register as host numbers, and the way back with each rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/byte_set.hpp"
#include "cubekit/emu/compute/element.hpp"
#include "cubekit/emu/compute/host_kernels.hpp"

namespace cubekit::detail::emu {

/// The elements of a register or a pair, one after the other.
struct Elements {
    /// Returns the register's own bytes where they already lie so.
    const uint8_t* Of(const Register* source, LaneType type) {
        if (type.planes == 1) {
            return source->bytes;
        }
        const size_t width = type.Width();
        for (size_t plane = 0; plane < type.planes; ++plane) {
            CopyLanes(bytes + plane * width, 2 * width, source[plane].bytes, width, type.Count(), type.Width());
        }
        return bytes;
    }

    const uint8_t* Repeat(uint64_t element, LaneType type) {
        uint64_t word = element;
        for (uint32_t bits = 8 * type.ElementBytes(); bits < 64; bits *= 2) {
            word = (word & ((uint64_t{1} << bits) - 1)) | word << bits;
        }
        for (size_t plane = 0; plane < type.planes; ++plane) {
            for (size_t at = 0; at < kRegisterBytes; at += sizeof word) {
                StoreBits(bytes + plane * kRegisterBytes + at, word);
            }
        }
        return bytes;
    }

    /// The reverse of Of, for one plane. `room` has the size of a register.
    const uint8_t* Plane(size_t plane, LaneType type, uint8_t* room) const {
        if (type.planes == 1) {
            return bytes;
        }
        const size_t width = type.Width();
        CopyLanes(room, width, bytes + plane * width, 2 * width, type.Count(), type.Width());
        return room;
    }

    alignas(64) uint8_t bytes[2 * kRegisterBytes];
};

/// Calls `visit(i)` for each i below `count`, which is a multiple of 32. -O2 vectorises only a loop of fixed length.
template <class Visit>
void ForEachLane(size_t count, const Visit& visit) {
    constexpr size_t kFewest = 32;
    for (size_t first = 0; first < count; first += kFewest) {
        for (size_t i = 0; i < kFewest; ++i) {
            visit(first + i);
        }
    }
}

/// Floats that are subnormal in `type` become zeros of the same sign.
inline void FlushSubnormals(uint8_t* floats, DataType type, uint32_t count) {
    const auto smallest = BitCast<int32_t>(type == DataType::F16 ? 0x1p-14F : 0x1p-126F);
    ForEachLane(count, [=](size_t i) {
        const auto bits = LoadBits<int32_t>(floats + i * sizeof(float));
        StoreBits<int32_t>(floats + i * sizeof(float), (bits & INT32_MAX) < smallest ? bits & INT32_MIN : bits);
    });
}

/// Numbers of type half, bfloat16 or float. Counts are multiples of 32.
struct FloatLanes {
    uint8_t* Bytes() { return reinterpret_cast<uint8_t*>(values); }

    void Decode(const HostKernels& kernels, DataType type, const uint8_t* src, uint32_t count) {
        if (type == DataType::F32) {
            std::memcpy(values, src, count * sizeof(float));
        } else {
            kernels.widen(type, Bytes(), kStripRowBytes, src, count / kFractalRows);
        }
    }

    /// Rounds to nearest even. Only the 16-bit types saturate.
    void Encode(const HostKernels& kernels, DataType type, uint8_t* dst, uint32_t count, bool saturates) {
        if (saturates && type != DataType::F32) {
            std::transform(values, values + count, values, [type](float value) { return Saturate(value, type); });
        }
        kernels.gatherRow(dst, type, Bytes(), kStripRowBytes, count);
    }

    void Flush(DataType type, uint32_t count) { FlushSubnormals(Bytes(), type, count); }

    float& operator[](size_t i) { return values[i]; }
    float operator[](size_t i) const { return values[i]; }

    alignas(64) float values[kRegisterBytes];
};

/// Integers of any width, extended to 64 bits by their sign.
struct IntegerLanes {
    void Decode(DataType type, const uint8_t* src, uint32_t count) {
        const bool isSigned = KindOf(type) == NumberKind::Signed;
        WithWidth(BitsOf(type) / 8, [&](auto lane) {
            const uint64_t sign = isSigned ? uint64_t{1} << (8 * sizeof lane - 1) : 0;
            for (size_t i = 0; i < count; ++i) {
                values[i] = (LoadBits<decltype(lane)>(src + i * sizeof lane) ^ sign) - sign;
            }
        });
    }

    /// Keeps the low bits.
    void Encode(DataType type, uint8_t* dst, uint32_t count) const {
        WithWidth(BitsOf(type) / 8, [&](auto lane) {
            for (size_t i = 0; i < count; ++i) {
                StoreBits(dst + i * sizeof lane, static_cast<decltype(lane)>(values[i]));
            }
        });
    }

    /// After an exclusive or with this, values of the type compare as unsigned ones.
    static uint64_t OrderBias(DataType type) { return KindOf(type) == NumberKind::Signed ? uint64_t{1} << 63 : 0; }

    uint64_t& operator[](size_t i) { return values[i]; }
    uint64_t operator[](size_t i) const { return values[i]; }

    uint64_t values[kRegisterBytes];
};

/// As RoundToInteger, without the cost of long double.
inline float RoundToWhole(float value, Rounding rounding) {
    switch (rounding) {
        case Rounding::Floor: return std::floor(value);
        case Rounding::Ceil: return std::ceil(value);
        case Rounding::Away: return std::round(value);
        case Rounding::Truncate: return std::trunc(value);
        default: return std::rint(value);
    }
}

/// As RoundToFloating for a 16-bit type, likewise. It chooses between the two neighbours of the value.
inline float RoundToShort(float value, DataType type, Rounding rounding) {
    const auto valueOf = [type](uint32_t code) {
        const auto bits = static_cast<uint16_t>(code);
        return type == DataType::F16 ? HalfToFloat(bits) : BfloatToFloat(bits);
    };
    const float size = std::abs(value);
    const uint32_t nearest = type == DataType::F16 ? FloatToHalf(size) : FloatToBfloat(size);
    if (std::isnan(value) || valueOf(nearest) == size) {
        return value;
    }
    const uint32_t below = valueOf(nearest) > size ? nearest - 1 : nearest;
    bool goesUp = below != nearest;
    switch (rounding) {
        case Rounding::Floor: goesUp = value < 0; break;
        case Rounding::Ceil: goesUp = value > 0; break;
        case Rounding::Away: goesUp = goesUp || size - valueOf(below) == valueOf(below + 1) - size; break;
        case Rounding::Truncate: goesUp = false; break;
        case Rounding::Odd: goesUp = below % 2 == 0; break;
        default: break;
    }
    return std::copysign(valueOf(goesUp ? below + 1 : below), value);
}

}  // namespace cubekit::detail::emu
