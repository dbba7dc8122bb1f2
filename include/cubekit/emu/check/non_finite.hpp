// Traces NaNs and infinities to the instruction that made them. They travel through the shadow as junk does, and this
// corrects the shadow by the values: a finite result has no origin, and one that is not finite always has.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/check/launch_checker.hpp"
#include "cubekit/emu/check/local_shadow.hpp"
#include "cubekit/emu/compute/small_floats.hpp"
#include "cubekit/emu/instructions/datapath.hpp"

namespace cubekit::detail::emu {

class NonFiniteTrace {
public:
    NonFiniteTrace(LaunchChecker& launch, Datapath& core, const GroupShadows& shadows, const Description& instruction)
        : launch_(launch), core_(core), shadows_(shadows), instruction_(instruction) {}

    /// Call before the shadow is spread. Values that nothing in the kernel made are marked as given.
    void MarkSources() {
        for (const Access& access : instruction_.accesses) {
            const Space space = access.operand.space;
            if (access.use == Use::Read && (space == Space::Ub || space == Space::L0A || space == Space::L0B)) {
                Rename(access, instruction_.type, [&](Origin::Kind kind, uint8_t id) {
                    return id != 0 || kind == kFinite ? id : IdOf(kind, space, true, 0);
                });
            }
        }
    }

    /// Call once the instruction has taken effect.
    void MarkResults() {
        for (const Access& access : instruction_.accesses) {
            if (access.use != Use::Read) {
                Rename(access, instruction_.resultType, [&](Origin::Kind kind, uint8_t id) -> uint8_t {
                    const Origin::Kind before = id != 0 ? launch_.origins[id].kind : kFinite;
                    if (id != 0 && before == Origin::Kind::Unwritten) {
                        return id;
                    }
                    const bool isNew = id == 0 || (kind == Origin::Kind::Nan && before != kind);
                    return kind == kFinite ? 0 : isNew ? IdOf(kind, access.operand.space, false, id) : id;
                });
            }
        }
    }

    /// What KindAt gives for a finite value.
    static constexpr Origin::Kind kFinite = Origin::Kind::Unwritten;

    static Origin::Kind KindAt(const uint8_t* element, DataType type) {
        uint32_t bits = 0;
        std::memcpy(&bits, element, BytesOf(type));
        const auto narrow = static_cast<uint16_t>(bits);
        const float value = type == DataType::F32   ? BitCast<float>(bits)
                            : IsSmallFloat(type)    ? SmallToFloat(*element, type)
                            : type == DataType::F16 ? HalfToFloat(narrow)
                                                    : BfloatToFloat(narrow);
        return std::isnan(value) ? Origin::Kind::Nan : std::isinf(value) ? Origin::Kind::Infinity : kFinite;
    }

private:
    uint8_t IdOf(Origin::Kind kind, Space space, bool isGiven, uint8_t cause) {
        Origin origin{instruction_.site, instruction_.name, space, false, kind, isGiven};
        if (cause != 0) {
            const Origin infinity = launch_.origins[cause];
            origin.cause = {infinity.site, infinity.name, infinity.isGiven};
        }
        return launch_.origins.IdOf(origin);
    }

    /// Gives each element the origin `choose(kind of its value, its origin)`. An integer has none but junk.
    template <class Choose>
    void Rename(const Access& access, DataType type, const Choose& choose) {
        if (type == DataType::None) {
            return;
        }
        const Space space = access.operand.space;
        const Footprint bytes(access);
        LocalShadow& shadow = *shadows_[core_.OwnerOf(access.operand)];
        const uint64_t size = IsFloating(type) ? BytesOf(type) : 1;
        if (space != Space::Gm) {
            shadow.SpellOut(space, bytes);
        }
        bytes.ForEachRun([&](uint64_t begin, uint64_t count) {
            const uint8_t* values = core_.Bytes(access.operand) + (begin - access.operand.address);
            for (uint64_t at = 0; at + size <= count; at += size) {
                const Origin::Kind kind = IsFloating(type) ? KindAt(values + at, type) : kFinite;
                if (space == Space::Gm) {
                    RenameInGlobal(begin + at, size, kind, choose);
                } else if (uint8_t* ids = core_.MemoryOf(access.operand).Shadow(space) + begin + at;
                           *ids != kUnwritten) {
                    if (const uint8_t id = choose(kind, *ids); id != *ids) {
                        std::memset(ids, id, size);
                    }
                }
            }
        });
        if (space != Space::Gm) {
            shadow.Summarise(space, bytes);
        }
    }

    template <class Choose>
    void RenameInGlobal(uint64_t address, uint64_t size, Origin::Kind kind, const Choose& choose) {
        const GlobalMemory::Range range = launch_.memory.Find(address);
        uint8_t ids[sizeof(float)] = {};
        if (range.shadow->HasJunk()) {
            range.shadow->Read(address - range.begin, size, ids);
        }
        if (ids[0] == kUnwritten || (ids[0] == 0 && kind == kFinite)) {
            return;
        }
        const uint8_t before = ids[0] != 0 ? launch_.origins.IdOf(range.shadow->junk[ids[0]].origin) : 0;
        if (const uint8_t id = choose(kind, before); id != before) {
            const uint8_t stored =
                id != 0 ? range.shadow->junk.IdOf({launch_.origins[id], instruction_.site, instruction_.name}) : 0;
            std::memset(ids, stored, size);
            range.shadow->Write(address - range.begin, size, ids);
        }
    }

    LaunchChecker& launch_;
    Datapath& core_;
    const GroupShadows& shadows_;
    const Description& instruction_;
};

}  // namespace cubekit::detail::emu
