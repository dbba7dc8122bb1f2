// Follows unwritten data through a kernel. It is reported only where it matters: in a scalar load, or on the host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "cubekit/emu/check/launch_checker.hpp"
#include "cubekit/emu/check/local_shadow.hpp"
#include "cubekit/emu/instructions/datapath.hpp"

namespace cubekit::detail::emu {

inline std::string Describe(const Origin& origin) {
    if (origin.isRegister) {
        return fmt::format("{} at {} read a register that nothing had set", origin.name, NameOf(origin.site));
    }
    return fmt::format("{} at {} {} bytes of {} that nothing had written", origin.name, NameOf(origin.site),
                       origin.isAtomic ? "updated, atomically," : "read", NameOf(origin.space));
}

/// For the origin of a NaN or an infinity, at whose line it is reported.
inline std::string DescribeNonFinite(const Junk& junk, uint64_t bytes, uint64_t first) {
    const Origin& origin = junk.origin;
    const Origin::Cause& cause = origin.cause;
    const std::string source =
        origin.isGiven         ? ""
        : cause.site.line == 0 ? " from finite values"
        : cause.isGiven ? fmt::format(" from an infinity that {} at {} was given", cause.name, NameOf(cause.site))
                        : fmt::format(" from an infinity that {} at {} made", cause.name, NameOf(cause.site));
    return fmt::format(
        "{} {} {}{}, and through {} at {} that reaches the host ({} bytes, from byte {} of the allocation)",
        origin.name, origin.isGiven ? "is given" : "makes", origin.kind == Origin::Kind::Nan ? "a NaN" : "an infinity",
        source, junk.storeName, NameOf(junk.store), bytes, first);
}

/// The shadow of one instruction's accesses. Call before it takes effect.
class ShadowStep {
public:
    ShadowStep(LaunchChecker& launch, Datapath& core, const GroupShadows& shadows, const Description& instruction)
        : launch_(launch), core_(core), instruction_(instruction), shadows_(shadows), origins_(launch.origins) {}

    /// The usual case: all that is read is clean, and so is all that is written. False if it is not that case.
    bool PassClean() {
        for (const Access& access : instruction_.accesses) {
            if (access.use != Use::Write && !IsClean(access)) {
                return false;
            }
        }
        for (const Access& access : instruction_.accesses) {
            if (access.use == Use::Write) {
                MarkWritten(access);
            }
        }
        return true;
    }

    /// Lets `spread` work on the shadow as if it were the memory.
    template <class Spreader>
    void Pass(const Spreader& spread) {
        OpenWindow();
        for (const Access& access : instruction_.accesses) {
            access.operand.space == Space::Gm ? LoadGlobal(access) : LoadLocal(access);
        }
        core_.ShowShadow(true);
        core_.globalShift = shift_;
        if (instruction_.yieldsValue) {
            ReportScalarLoad(instruction_.accesses.front());
        }
        spread();
        core_.globalShift = 0;
        core_.ShowShadow(false);
        for (const Access& access : instruction_.accesses) {
            access.operand.space == Space::Gm ? StoreGlobal(access)
                                              : ShadowOf(access).Summarise(access.operand.space, Footprint(access));
        }
    }

    /// Whether Pass has put unwritten data into GM.
    bool HasStoredUnwritten() const { return hasStoredUnwritten_; }

private:
    LocalShadow& ShadowOf(const Access& access) const { return *shadows_[core_.OwnerOf(access.operand)]; }
    GlobalMemory::Range RangeOf(const Access& access) const { return launch_.memory.Find(access.operand.address); }

    /// A scalar value cannot be followed any further, so junk is reported here.
    void ReportScalarLoad(const Access& load) {
        const Operand& at = load.operand;
        const uint8_t id = OriginIn(core_.Bytes(at), load.pattern.run);
        const GlobalMemory::Range range = RangeOf(load);
        const bool isOutOfBounds = at.space == Space::Gm && at.address + load.pattern.run > range.begin + range.bytes;
        if (id == 0 || isOutOfBounds) {  // The latter has been reported.
            return;
        }
        const Origin origin = origins_[id];
        if (origin.kind != Origin::Kind::Unwritten) {
            return;
        }
        const char* name = instruction_.name;
        const bool isOwn = origin == Origin{instruction_.site, name, at.space, false};
        launch_.findings.Add(
            Severity::Warning, FindingKind::Unwritten, instruction_.site, &core_.state.identity,
            isOwn ? fmt::format("{} reads bytes of {} that nothing has written", name, NameOf(origin.space))
                  : fmt::format("{} reads junk: {}", name, Describe(origin)),
            isOwn ? Location{} : origin.site);
    }

    bool IsClean(const Access& access) const {
        const Footprint bytes(access);
        if (access.operand.space != Space::Gm) {
            return ShadowOf(access).IsClean(access.operand.space, bytes);
        }
        const GlobalMemory::Range range = RangeOf(access);
        bool isClean = true;
        if (!range.shadow->IsWhollyClean(bytes.end - range.begin)) {
            bytes.ForEachRun([&](uint64_t at, uint64_t count) {
                isClean = isClean && range.shadow->IsClean(at - range.begin, count);
            });
        }
        return isClean;
    }

    void MarkWritten(const Access& access) {
        const Footprint bytes(access);
        if (access.operand.space != Space::Gm) {
            ShadowOf(access).MarkWritten(access.operand.space, bytes);
        } else if (const GlobalMemory::Range range = RangeOf(access); !range.shadow->IsWhollyClean(0)) {
            bytes.ForEachRun([&](uint64_t at, uint64_t count) { range.shadow->MarkWritten(at - range.begin, count); });
        }
    }

    /// A stand-in for the part of GM that the instruction spans. Only the pages that it touches cost anything.
    void OpenWindow() {
        constexpr uint64_t kSmallBytes = uint64_t{1} << 16;
        uint64_t begin = kNoByte;
        uint64_t end = 0;
        for (const Access& access : instruction_.accesses) {
            if (const Footprint bytes(access); access.operand.space == Space::Gm) {
                begin = std::min(begin, bytes.begin);
                end = std::max(end, bytes.end);
            }
        }
        if (begin < end && end - begin > kSmallBytes) {
            largeWindow_ = Mapping(end - begin);
        }
        if (begin < end && largeWindow_.Data() == nullptr) {
            smallWindow_.resize(end - begin);
        }
        shift_ = reinterpret_cast<uint64_t>(smallWindow_.empty() ? largeWindow_.Data() : smallWindow_.data()) - begin;
    }

    uint8_t* Window(uint64_t address) const { return reinterpret_cast<uint8_t*>(address + shift_); }

    uint8_t OwnOrigin(const Access& access) {
        return origins_.IdOf(
            {instruction_.site, instruction_.name, access.operand.space, access.use == Use::AtomicUpdate});
    }

    /// Replaces each id but 0. `known` keeps the answers.
    template <class Rename>
    static void RenameAll(uint8_t* ids, uint64_t count, uint8_t (&known)[256], const Rename& rename) {
        for (uint8_t* id = ids; id != ids + count; ++id) {
            if (*id != 0) {
                *id = known[*id] = known[*id] != 0 ? known[*id] : rename(*id);
            }
        }
    }

    void LoadLocal(const Access& access) {
        const Space space = access.operand.space;
        const Footprint bytes(access);
        const bool isSuspect = access.use != Use::Write && !ShadowOf(access).IsClean(space, bytes);
        ShadowOf(access).SpellOut(space, bytes);
        if (isSuspect && core_.MemoryOf(access.operand).IsExposed(space)) {
            ShadowOf(access).AllowForRawWrites(space, bytes);
        }
        uint8_t own = 0;
        bytes.ForEachRun([&](uint64_t at, uint64_t count) {
            uint8_t* ids = core_.MemoryOf(access.operand).Shadow(space) + at;
            if (isSuspect && std::memchr(ids, kUnwritten, count) != nullptr) {
                own = own != 0 ? own : OwnOrigin(access);
                std::replace(ids, ids + count, kUnwritten, own);
            }
        });
    }

    void ReadGlobal(const Access& access, uint64_t at, uint64_t count, uint8_t* ids) {
        const GlobalMemory::Range range = RangeOf(access);
        range.shadow->Read(at - range.begin, count, ids);
        RenameAll(ids, count, originOfJunk_, [&](uint8_t id) {
            return id == kUnwritten ? OwnOrigin(access) : origins_.IdOf(range.shadow->junk[id].origin);
        });
    }

    void LoadGlobal(const Access& access) {
        if (access.use == Use::Read) {
            Footprint(access).ForEachRun(
                [&](uint64_t at, uint64_t count) { ReadGlobal(access, at, count, Window(at)); });
        }
    }

    void StoreGlobal(const Access& access) {
        if (access.use == Use::Read) {
            return;
        }
        const GlobalMemory::Range range = RangeOf(access);
        std::vector<uint8_t> ids;
        uint8_t junkOfOrigin[256] = {};
        Footprint(access).ForEachRun([&](uint64_t at, uint64_t count) {
            ids.assign(count, 0);
            std::unique_lock<std::mutex> lock(core_.atomicsMutex, std::defer_lock);
            if (access.use == Use::AtomicUpdate) {
                lock.lock();
                ReadGlobal(access, at, count, ids.data());
            }
            std::transform(ids.begin(), ids.end(), Window(at), ids.begin(),
                           [](uint8_t a, uint8_t b) { return a != 0 ? a : b; });
            RenameAll(ids.data(), count, junkOfOrigin, [&](uint8_t id) {
                hasStoredUnwritten_ = hasStoredUnwritten_ || origins_[id].kind == Origin::Kind::Unwritten;
                return range.shadow->junk.IdOf({origins_[id], instruction_.site, instruction_.name});
            });
            range.shadow->Write(at - range.begin, count, ids.data());
        });
    }

    LaunchChecker& launch_;
    Datapath& core_;
    const Description& instruction_;
    const GroupShadows& shadows_;
    ShadowNames<Origin>& origins_;
    std::vector<uint8_t> smallWindow_;
    Mapping largeWindow_;
    uint64_t shift_ = 0;
    bool hasStoredUnwritten_ = false;
    uint8_t originOfJunk_[256] = {};
};

/// Reports the junk among bytes that the host is about to see, and with a `copy` also those never written.
inline void ReportReachingHost(const GlobalMemory::Range& range, uint64_t offset, uint64_t bytes, const Site* copy,
                               FindingLog& findings) {
    struct Tally {
        uint64_t first = kNoByte;
        uint64_t count = 0;
    };
    std::vector<Tally> tallies(kUnwritten + 1);
    const auto note = [&](uint8_t id, uint64_t at, uint64_t count) {
        tallies[id] = {std::min(tallies[id].first, at), tallies[id].count + count};
    };
    range.shadow->ForEachJunkPage(offset, bytes, [&](uint64_t at, const uint8_t* ids, uint64_t count) {
        for (uint64_t i = 0; i < count; ++i) {
            note(ids[i], at + i, 1);
        }
    });
    range.shadow->ForEachUnwritten(offset, copy != nullptr ? bytes : 0, [&](uint64_t group, uint64_t mask) {
        note(kUnwritten, group + __builtin_ctzll(mask), __builtin_popcountll(mask));
    });
    for (uint8_t id = 1; id < kUnwritten; ++id) {
        if (const Tally& tally = tallies[id]; tally.count != 0) {
            const Junk junk = range.shadow->junk[id];
            if (junk.origin.kind != Origin::Kind::Unwritten) {
                findings.Add(Severity::Warning, FindingKind::NonFinite, junk.origin.site, nullptr,
                             DescribeNonFinite(junk, tally.count, tally.first), junk.origin.cause.site);
                continue;
            }
            findings.Add(
                Severity::Warning, FindingKind::Unwritten, junk.store, nullptr,
                fmt::format("{} stores junk that reaches the host ({} bytes, from byte {} of the allocation): {}",
                            junk.storeName, tally.count, tally.first, Describe(junk.origin)),
                junk.origin.site);
        }
    }
    if (const Tally& tally = tallies[kUnwritten]; tally.count != 0) {
        findings.Add(Severity::Warning, FindingKind::Unwritten, *copy, nullptr,
                     fmt::format("aclrtMemcpy brings the host {} bytes that were never written, from byte {} of the "
                                 "allocation",
                                 tally.count, tally.first));
    }
}

}  // namespace cubekit::detail::emu
