// Which bytes of a core's buffers are unwritten, or were computed from such bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/check/footprint.hpp"
#include "cubekit/emu/memory/local_memory.hpp"
#include "cubekit/emu/memory/origin.hpp"

namespace cubekit::detail::emu {

/// Most granules are wholly clean or wholly unwritten, and say so in one byte. Only a mixed one has shadow bytes.
class LocalShadow {
public:
    explicit LocalShadow(const LocalMemory& memory) : memory_(memory) { std::memset(states_, kFresh, sizeof states_); }

    bool IsClean(Space space, const Footprint& bytes) const {
        if (AreClean(space, bytes.begin, bytes.end)) {
            return true;
        }
        bool isClean = true;
        ForEachPiece(bytes, [&](uint64_t at, uint64_t count) {
            const uint8_t state = StatesOf(space)[at / kGranuleBytes];
            isClean = isClean && (state == kClean || (state == kMixed && IsZero(memory_.Shadow(space) + at, count)));
        });
        return isClean;
    }

    void MarkWritten(Space space, const Footprint& bytes) {
        if (AreClean(space, bytes.begin, bytes.end)) {
            return;
        }
        ForEachPiece(bytes, [&](uint64_t at, uint64_t count) {
            uint8_t& state = StatesOf(space)[at / kGranuleBytes];
            if (count == kGranuleBytes) {
                state = kClean;
            } else if (state != kClean) {
                SpellOut(space, at / kGranuleBytes);
                std::memset(memory_.Shadow(space) + at, 0, count);
            }
        });
        Summarise(space, bytes);
    }

    /// Makes the shadow bytes valid, until Summarise.
    void SpellOut(Space space, const Footprint& bytes) {
        ForEachPiece(bytes, [&](uint64_t at, uint64_t /*count*/) { SpellOut(space, at / kGranuleBytes); });
    }

    void Summarise(Space space, const Footprint& bytes) {
        for (uint64_t granule = bytes.begin / kGranuleBytes; granule * kGranuleBytes < bytes.end; ++granule) {
            uint8_t& state = StatesOf(space)[granule];
            state = state == kMixed && IsZero(memory_.Shadow(space) + granule * kGranuleBytes, kGranuleBytes) ? kClean
                                                                                                              : state;
        }
    }

    /// For one run of UB. Junk from a register need not be poison, so its values are kept to tell it from a raw write.
    void StoreJunk(const Footprint& run, const uint8_t* ids, const uint8_t* values) {
        SpellOut(Space::Ub, run);
        std::memcpy(memory_.Shadow(Space::Ub) + run.begin, ids, run.end - run.begin);
        Summarise(Space::Ub, run);
        junkValues_.resize(
            memory_.Capacity(Space::Ub) + isa::LargestOfAny([](const Isa& set) { return set.reservedUbBytes; }),
            kPoisonByte);
        std::memcpy(junkValues_.data() + run.begin, values, run.end - run.begin);
    }

    /// Where the kernel holds a raw pointer, a block whose poison is gone was written through it. Needs SpellOut.
    void AllowForRawWrites(Space space, const Footprint& bytes) {
        uint8_t* shadow = memory_.Shadow(space);
        const uint8_t* values = memory_.Values(space);
        const uint8_t* junk = space == Space::Ub && !junkValues_.empty() ? junkValues_.data() : nullptr;
        bytes.ForEachRun([&](uint64_t at, uint64_t count) {
            for (uint64_t i = at / kBlockBytes * kBlockBytes; i < AlignUp(at + count, kBlockBytes); ++i) {
                if (shadow[i] != 0 && values[i] != kPoisonByte && (junk == nullptr || values[i] != junk[i])) {
                    std::memset(shadow + i / kBlockBytes * kBlockBytes, 0, kBlockBytes);
                }
            }
        });
    }

private:
    static constexpr uint64_t kGranuleBytes = 512;
    static constexpr uint64_t kGranules = LocalMemory::kSlotBytes / kGranuleBytes;
    static constexpr uint8_t kClean = 0;
    static constexpr uint8_t kFresh = 1;
    static constexpr uint8_t kMixed = 2;

    template <class Visit>
    static void ForEachPiece(const Footprint& bytes, Visit&& visit) {
        bytes.ForEachRun([&](uint64_t at, uint64_t count) {
            for (const uint64_t end = at + count; at < end;) {
                const uint64_t next = std::min(end, (at | (kGranuleBytes - 1)) + 1);
                visit(at, next - at);
                at = next;
            }
        });
    }

    uint8_t* StatesOf(Space space) { return states_[static_cast<uint8_t>(space)]; }
    const uint8_t* StatesOf(Space space) const { return states_[static_cast<uint8_t>(space)]; }

    bool AreClean(Space space, uint64_t begin, uint64_t end) const {
        return IsZero(StatesOf(space) + begin / kGranuleBytes, (end - 1) / kGranuleBytes + 1 - begin / kGranuleBytes);
    }

    void SpellOut(Space space, uint64_t granule) {
        uint8_t& state = StatesOf(space)[granule];
        if (state != kMixed) {
            std::memset(memory_.Shadow(space) + granule * kGranuleBytes, state == kClean ? 0 : kUnwritten,
                        kGranuleBytes);
            state = kMixed;
        }
    }

    const LocalMemory& memory_;
    uint8_t states_[kSpaceCount][kGranules];
    std::vector<uint8_t> junkValues_;  ///< Empty until a register stores junk.
};

/// Those of a group's cores, in their places. One that a core cannot reach is null.
using GroupShadows = std::array<LocalShadow*, kMaxGroupCores>;

}  // namespace cubekit::detail::emu
