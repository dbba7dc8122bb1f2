// NumericLimits: a type's extreme values, each as a scalar and as a fill of a tensor.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/vector_move.hpp"

namespace AscendC {

template <class T>
struct NumericLimits {
private:
    static constexpr cubekit::DataType kType = emu::TypeOf<T>();
    static constexpr bool kIsFloating = IsFloating(kType);
    static constexpr uint32_t kAll = ~0U >> (32 - 8 * sizeof(T));
    static constexpr uint32_t kSign = KindOf(kType) == cubekit::NumberKind::Unsigned ? 0 : kAll / 2 + 1;
    static constexpr uint32_t kSmallestNormal = kType == cubekit::DataType::F32 ? 1U << 23 : kType == cubekit::DataType::F16 ? 1U << 10 : 1U << 7;
    static constexpr uint32_t kInfinity = kSign - kSmallestNormal;

    template <bool kNeedsFloating>
    static constexpr T FromBits(uint32_t bits) {
        static_assert(sizeof(T) <= 4 && kType != cubekit::DataType::None && emu::kBitsOf<T> >= 8 && !IsSmallFloat(kType),
                      "NumericLimits takes half, bfloat16_t, float, or an integer of 8 to 32 bits");
        static_assert(kIsFloating || !kNeedsFloating, "only a floating type has this value");
        using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;
        return emu::BitCast<T>(static_cast<Bits>(bits));
    }

public:
#define CUBEKIT_LIMIT(Name, needsFloating, bits) \
    static constexpr T Name() { return FromBits<needsFloating>(bits); } \
    static void Name(const LocalTensor<T>& dst, uint32_t count, CUBEKIT_CALLER) { \
        Duplicate(dst, Name(), static_cast<int32_t>(count), site); \
    }
    CUBEKIT_LIMIT(Max, false, kIsFloating ? kInfinity - 1 : kAll - kSign)
    CUBEKIT_LIMIT(Lowest, false, kIsFloating ? kSign | (kInfinity - 1) : kSign)
    CUBEKIT_LIMIT(Min, false, kIsFloating ? kSmallestNormal : kSign)
    CUBEKIT_LIMIT(Infinity, true, kInfinity)
    CUBEKIT_LIMIT(NegativeInfinity, true, kSign | kInfinity)
    CUBEKIT_LIMIT(QuietNaN, true, kInfinity | kSmallestNormal / 2)
    CUBEKIT_LIMIT(SignalingNaN, true, kInfinity | kSmallestNormal / 4)
    CUBEKIT_LIMIT(DeNormMin, true, 1)
#undef CUBEKIT_LIMIT
};

}  // namespace AscendC
