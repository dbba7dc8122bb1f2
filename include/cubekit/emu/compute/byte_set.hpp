// Sets of the bytes of one register, and ways to move its lanes about.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/isa/registers.hpp"

namespace cubekit::detail::emu {

/// A mask is such a set too, since it has a bit for each byte.
struct ByteSet {
    static constexpr uint32_t kWords = kRegisterBytes / 64;

    /// Each eight bytes alike.
    static constexpr ByteSet Repeating(uint8_t pattern) {
        const uint64_t word = pattern * uint64_t{0x0101010101010101};
        return {{word, word, word, word}};
    }

    static constexpr ByteSet All() { return Repeating(0xff); }

    /// As a pattern for Repeating: `bytes` bytes from `first` on, in each lane. Widths go up to 8.
    static constexpr uint8_t InLanes(uint32_t width, uint32_t first = 0, uint32_t bytes = 1) {
        const uint32_t lowest = width == 1 ? 0xff : width == 2 ? 0x55 : width == 4 ? 0x11 : 0x01;
        return static_cast<uint8_t>(lowest * ((1U << bytes) - 1) << first);
    }

    static ByteSet Range(uint32_t begin, uint32_t end) {
        const auto below = [](uint32_t limit, uint32_t start) {
            return limit <= start ? 0 : limit - start >= 64 ? ~uint64_t{0} : (uint64_t{1} << (limit - start)) - 1;
        };
        ByteSet set;
        for (uint32_t i = 0; i < kWords; ++i) {
            set.words[i] = below(end, 64 * i) & ~below(begin, 64 * i);
        }
        return set;
    }

    static ByteSet Of(const MaskRegister& mask) {
        return {{mask.words[0], mask.words[1], mask.words[2], mask.words[3]}};
    }

    /// The whole lanes that a mask enables, by the bit of their byte `first`.
    static ByteSet Enabled(const MaskRegister* mask, uint32_t width, uint32_t first = 0) {
        if (mask == nullptr) {
            return All();
        }
        const uint64_t lowest = Repeating(InLanes(width)).words[0];
        ByteSet set;
        for (uint32_t i = 0; i < kWords; ++i) {
            set.words[i] = (mask->words[i] >> first & lowest) * ((1U << width) - 1);
        }
        return set;
    }

    MaskRegister AsMask(uint64_t tag) const { return {{words[0], words[1], words[2], words[3]}, tag}; }

    bool Has(uint32_t byte) const { return (words[byte / 64] >> byte % 64 & 1) != 0; }
    bool IsEmpty() const { return (words[0] | words[1] | words[2] | words[3]) == 0; }
    bool IsAll() const { return ~(words[0] & words[1] & words[2] & words[3]) == 0; }

    /// The members among `count` bytes from `first` on, as bits. `count` is 1 to 32.
    uint32_t Bits(uint32_t first, uint32_t count) const {
        const uint32_t shift = first % 64;
        const uint64_t high = shift + count > 64 ? words[first / 64 + 1] << (64 - shift) : 0;
        return static_cast<uint32_t>((words[first / 64] >> shift | high) & ((uint64_t{1} << count) - 1));
    }

    /// The bits must lie within one word.
    void AddBits(uint32_t first, uint64_t bits) { words[first / 64] |= bits << first % 64; }

    /// The whole lanes that have a member.
    ByteSet Lanes(uint32_t width) const {
        MaskRegister folded = AsMask(0);
        for (uint32_t shift = 1; shift < width; shift *= 2) {
            for (uint64_t& word : folded.words) {
                word |= word >> shift;
            }
        }
        return Enabled(&folded, width);
    }

    /// The first member from `byte` on, or the size of a register.
    uint32_t Next(uint32_t byte) const {
        for (; byte < kRegisterBytes; byte = (byte | 63) + 1) {
            if (const uint64_t rest = words[byte / 64] >> byte % 64; rest != 0) {
                return byte + static_cast<uint32_t>(__builtin_ctzll(rest));
            }
        }
        return kRegisterBytes;
    }

    /// Just past the last member.
    uint32_t End() const {
        for (uint32_t i = kWords; i-- != 0;) {
            if (words[i] != 0) {
                return 64 * i + 64 - static_cast<uint32_t>(__builtin_clzll(words[i]));
            }
        }
        return 0;
    }

    /// Calls `visit(begin, end)`.
    template <class Visit>
    void ForEachRun(const Visit& visit) const {
        const ByteSet gaps = ~*this;
        for (uint32_t begin = Next(0); begin != kRegisterBytes;) {
            const uint32_t end = gaps.Next(begin);
            visit(begin, end);
            begin = Next(end);
        }
    }

    ByteSet operator~() const { return {{~words[0], ~words[1], ~words[2], ~words[3]}}; }

    ByteSet operator&(const ByteSet& other) const {
        return {{words[0] & other.words[0], words[1] & other.words[1], words[2] & other.words[2],
                 words[3] & other.words[3]}};
    }

    ByteSet operator|(const ByteSet& other) const {
        return {{words[0] | other.words[0], words[1] | other.words[1], words[2] | other.words[2],
                 words[3] | other.words[3]}};
    }

    bool operator==(const ByteSet& other) const { return std::equal(words, words + kWords, other.words); }

    uint64_t words[kWords] = {};
};

/// Calls `visit` with a value of the unsigned type that has `width` bytes.
template <class Visit>
void WithWidth(uint32_t width, const Visit& visit) {
    switch (width) {
        case 1: return visit(uint8_t{});
        case 2: return visit(uint16_t{});
        case 4: return visit(uint32_t{});
        default: return visit(uint64_t{});
    }
}

/// Copies `count` lanes. Steps count bytes.
inline void CopyLanes(uint8_t* dst, size_t dstStep, const uint8_t* src, size_t srcStep, size_t count, uint32_t width) {
    WithWidth(width, [=](auto lane) {
        for (size_t i = 0; i < count; ++i) {
            std::memcpy(dst + i * dstStep, src + i * srcStep, sizeof lane);
        }
    });
}

/// Where each lane of a result comes from. The lanes of a second source are numbered after those of the first.
struct LaneMap {
    static constexpr int kZero = -1;

    /// `sourceOf(lane)` is such a number, or kZero.
    template <class SourceOf>
    LaneMap(uint32_t laneBytes, const SourceOf& sourceOf) : width(laneBytes), count(kRegisterBytes / laneBytes) {
        for (uint32_t lane = 0; lane < count; ++lane) {
            from[lane] = static_cast<int16_t>(sourceOf(static_cast<int>(lane)));
        }
    }

    /// `dst` may be a source. `second` may be null if no lane comes from it.
    void Apply(uint8_t* dst, const uint8_t* first, const uint8_t* second) const {
        uint8_t sources[sizeof(uint64_t) + size_t{2} * kRegisterBytes];
        uint8_t* const start = sources + sizeof(uint64_t);
        std::memset(sources, 0, sizeof(uint64_t));
        std::memcpy(start, first, kRegisterBytes);
        if (second != nullptr) {
            std::memcpy(start + kRegisterBytes, second, kRegisterBytes);
        }
        WithWidth(width, [&](auto lane) {
            for (size_t i = 0; i < kRegisterBytes / sizeof lane; ++i) {
                std::memcpy(dst + i * sizeof lane, start + from[i] * static_cast<ptrdiff_t>(sizeof lane), sizeof lane);
            }
        });
    }

    uint32_t width;
    uint32_t count;
    int16_t from[kRegisterBytes];
};

/// Half `half` of two registers' lanes taken in turn.
inline LaneMap Interleaving(uint32_t width, int half) {
    const auto count = static_cast<int>(kRegisterBytes / width);
    return {width, [=](int lane) { return lane % 2 * count + (half * count + lane) / 2; }};
}

/// The even or the odd lanes of two registers.
inline LaneMap Deinterleaving(uint32_t width, int parity) {
    return {width, [=](int lane) { return 2 * lane + parity; }};
}

/// Every `factor`-th lane, in part `part` of the result.
inline LaneMap Packing(uint32_t width, int factor, int part) {
    const int count = static_cast<int>(kRegisterBytes / width) / factor;
    const int first = part * count;
    return {width,
            [=](int lane) { return lane >= first && lane < first + count ? (lane - first) * factor : LaneMap::kZero; }};
}

/// The reverse of Packing. Factors are powers of two.
inline LaneMap Unpacking(uint32_t width, int factor, int part) {
    const int shift = __builtin_ctz(static_cast<uint32_t>(factor));
    const int first = part * static_cast<int>(kRegisterBytes / width) / factor;
    return {width, [=](int lane) { return (lane & (factor - 1)) == 0 ? first + (lane >> shift) : LaneMap::kZero; }};
}

}  // namespace cubekit::detail::emu
