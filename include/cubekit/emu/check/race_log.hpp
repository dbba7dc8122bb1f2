// Turns conflicts into findings: one per source line, the same whichever core met it first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "cubekit/emu/check/record.hpp"
#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/isa/topology.hpp"

namespace cubekit::detail::emu {

enum class Hazard : uint8_t {
    Unordered,
    Uncleaned,   ///< The earlier access is a scalar store that is still in its core's cache.
    Stale,       ///< The later access is a scalar load from a line that was cached before the earlier access.
    SharedLine,  ///< Scalar stores of two cores to different bytes of one cache line.
    SameValues,  ///< Unordered, but the bytes hold the same values whichever core comes first.
};

/// A set or a wait that stands where the missing one should, but on other pipes.
struct NearMiss {
    Location site;  ///< Its line is 0 if there is none.
    Sync sync;
};

struct Conflict {
    Hazard hazard;
    Record later;
    Record earlier;
    Space space;
    uint64_t byte;
    uint64_t base = 0;  ///< Of the allocation, in GM.
    NearMiss nearMiss{};
    bool isMendedByAutoSync = false;  ///< The flags leave that off, although none says so in words.
};

using SiteKey = std::pair<std::string_view, uint32_t>;

inline SiteKey KeyOf(Site site) { return {site.file, site.line}; }

class RaceLog {
public:
    void Add(Conflict conflict) {
        // Between cores, which access came first is chance. The read is blamed, or else the later line.
        const auto rank = [](const Record& r) { return std::tuple(r.use == Use::Read, KeyOf(r.site), r.stamp.core); };
        const bool isSymmetric = conflict.hazard != Hazard::Uncleaned && conflict.hazard != Hazard::Stale;
        const bool isSettled = conflict.nearMiss.site.line != 0;  // A flag has held the later core back.
        if (isSymmetric && !isSettled && conflict.later.stamp.core != conflict.earlier.stamp.core &&
            rank(conflict.later) < rank(conflict.earlier)) {
            std::swap(conflict.later, conflict.earlier);
        }
        const bool mayBePoll = conflict.later.use == Use::Read && conflict.later.isBrief &&
                               conflict.later.stamp.core != conflict.earlier.stamp.core &&
                               conflict.hazard != Hazard::Stale;
        const bool meetsRewrite = conflict.hazard == Hazard::Unordered && conflict.later.use == Use::Read &&
                                  conflict.earlier.isRewrite &&
                                  conflict.later.stamp.core != conflict.earlier.stamp.core;
        const Location& site = conflict.later.site;
        const Key key{KeyOf(site), mayBePoll, KeyOf(site.caller),
                      KeyOf(meetsRewrite ? conflict.earlier.site : Location())};
        const std::lock_guard<std::mutex> lock(mutex_);
        const auto [at, isNew] = conflicts_.try_emplace(key, conflict);
        if (!isNew && RankOf(conflict) < RankOf(at->second)) {
            at->second = conflict;
        }
    }

    /// The line reads a flag again until it changes, so it is meant to meet other cores' writes.
    void NotePoll(Site site) { Insert(polls_, site); }
    void NoteCleaned(Site store) { Insert(cleanedStores_, store); }

    /// A rewrite at that line has changed a byte. If none does, a read that meets one gets the same values anyway.
    void NoteChange(Site rewrite) { Insert(changingRewrites_, rewrite); }

    bool HasChanged(Site rewrite) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return changingRewrites_.count(KeyOf(rewrite)) != 0;
    }

    bool IsPoll(Site site) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return polls_.count(KeyOf(site)) != 0;
    }

    /// A read, perhaps a poll, has taken another core's word from a write that has a flaw as a flag.
    void NoteDoubtfulFlag(const Location& write, Site read, Pipe pipe, bool isCached) {
        const std::lock_guard<std::mutex> lock(mutex_);
        doubtfulFlags_.try_emplace({KeyOf(write), KeyOf(read)}, DoubtfulFlag{write, read, pipe, isCached});
    }

    /// Call when all cores have ended: only then is it known which lines poll.
    void Conclude(const Topology& topology, FindingLog& findings) const {
        std::map<std::pair<SiteKey, SiteKey>, Conflict> gravest;  // By line and caller.
        for (const auto& [key, found] : conflicts_) {
            const auto& [line, mayBePoll, caller, rewrite] = key;
            if (mayBePoll && polls_.count(line) != 0) {
                continue;
            }
            Conflict conflict = found;
            if (rewrite.second != 0 && changingRewrites_.count(rewrite) == 0) {
                conflict.hazard = Hazard::SameValues;
            }
            Conflict& kept = gravest.try_emplace({line, caller}, conflict).first->second;
            kept = RankOf(conflict) < RankOf(kept) ? conflict : kept;
        }
        for (const auto& [key, conflict] : gravest) {
            const CoreIdentity core = topology.CoreNumbered(conflict.later.stamp.core);
            findings.Add(SeverityOf(conflict), FindingKind::Race, conflict.later.site, &core,
                         Describe(conflict, topology), conflict.earlier.site);
        }
        for (const auto& [key, flag] : doubtfulFlags_) {
            if (polls_.count(key.second) != 0 && (!flag.isCached || cleanedStores_.count(key.first) == 0)) {
                findings.Add(Severity::Warning, FindingKind::Race, flag.write, nullptr, Describe(flag), flag.read);
            }
        }
    }

private:
    /// The line, whether a poll would excuse it, the caller, and the line of the rewrite that it meets, if any.
    using Key = std::tuple<SiteKey, bool, SiteKey, SiteKey>;

    struct DoubtfulFlag {
        Location write;
        Site read;
        Pipe pipe;
        bool isCached;
    };

    void Insert(std::set<SiteKey>& sites, Site site) {
        const std::lock_guard<std::mutex> lock(mutex_);
        sites.insert(KeyOf(site));
    }

    using Rank = std::tuple<bool, Hazard, bool, uint32_t, uint32_t, SiteKey, uint64_t, std::string_view,
                            std::string_view, SiteKey>;

    static Rank RankOf(const Conflict& c) {
        return {SeverityOf(c) == Severity::Warning,
                c.hazard,
                c.nearMiss.site.line == 0,
                c.later.stamp.core,
                c.earlier.stamp.core,
                KeyOf(c.earlier.site),
                c.byte - c.base,
                c.later.role,
                c.earlier.role,
                KeyOf(c.earlier.site.caller)};
    }

    /// The reference puts a barrier between loading the Fixpipe buffer and using it, and the vendor's programs do not.
    /// Nor do they put an event between a scalar load and the same core's next write there, which is issued after it.
    static Severity SeverityOf(const Conflict& conflict) {
        const Record& earlier = conflict.earlier;
        const bool followsLoad = earlier.pipe == Pipe::S && earlier.use == Use::Read && conflict.space == Space::Ub;
        const bool isMild = conflict.hazard == Hazard::SharedLine || conflict.hazard == Hazard::SameValues ||
                            conflict.space == Space::FixpipeBuffer || followsLoad || conflict.isMendedByAutoSync;
        return isMild ? Severity::Warning : Severity::Error;
    }

    /// Whether HardEvent has that pair.
    static bool HasEvent(Pipe from, Pipe to) {
        const auto isCubeOnly = [](Pipe pipe) { return pipe == Pipe::M || pipe == Pipe::Mte1 || pipe == Pipe::Fix; };
        return from == Pipe::S      ? !isCubeOnly(to)
               : from == Pipe::Mte3 ? to != Pipe::M && to != Pipe::Fix
                                    : !(from == Pipe::M && to == Pipe::Mte3) && !(from == Pipe::Mte1 && to == Pipe::S);
    }

    static std::string Remedy(const Conflict& conflict) {
        const Pipe from = conflict.earlier.pipe;
        const auto& [site, sync] = conflict.nearMiss;
        if (sync.kind == Sync::Kind::SetFlag) {
            return fmt::format(
                "the CrossCoreSetFlag at {} is set on the wrong pipe: PIPE_{} does not wait for that "
                "work, so set it on PIPE_{}",
                NameOf(site), NameOf(sync.from), NameOf(from));
        }
        if (sync.kind == Sync::Kind::WaitFlag) {
            return fmt::format(
                "the CrossCoreWaitFlag at {} is on the wrong pipe: it holds only PIPE_{}, so wait on PIPE_{}",
                NameOf(site), NameOf(sync.from), NameOf(conflict.later.pipe));
        }
        const std::string wrongEvent =
            site.line != 0 ? fmt::format("the event {}_{} at {} is set on the wrong pipes for this, so ",
                                         NameOf(sync.from), NameOf(sync.to), NameOf(site))
                           : "";
        return wrongEvent + MissingOrder(conflict) +
               (conflict.isMendedByAutoSync ? ", or build with --cce-auto-sync, which these flags leave off" : "");
    }

    static std::string MissingOrder(const Conflict& conflict) {
        const Pipe from = conflict.earlier.pipe;
        const Pipe to = conflict.later.pipe;
        if (conflict.earlier.stamp.core != conflict.later.stamp.core) {
            if (conflict.space != Space::Gm) {
                return "order the two cores with CrossCoreSetFlag after one access and CrossCoreWaitFlag before the "
                       "other, each on the pipe of its access";
            }
            return conflict.later.use == Use::Read
                       ? "order the two cores with CrossCoreSetFlag and CrossCoreWaitFlag, or with SyncAll"
                       : "give each core its own bytes, use an atomic mode, or order the two cores";
        }
        return from != to && HasEvent(from, to)
                   ? fmt::format("add SetFlag/WaitFlag<HardEvent::{}_{}> between these", NameOf(from), NameOf(to))
                   : fmt::format("add PipeBarrier<PIPE_{}> between these", NameOf(from == to ? to : Pipe::All));
    }

    static std::string Describe(const Conflict& conflict, const Topology& topology) {
        const Record& later = conflict.later;
        const Record& earlier = conflict.earlier;
        const bool isOneCore = later.stamp.core == earlier.stamp.core;
        // A record in GM may have grown by joining others, and how far depends on the schedule.
        const std::string place =
            conflict.space == Space::Gm
                ? fmt::format("byte {} of its GM allocation", conflict.byte - conflict.base)
                : fmt::format("{} bytes {} to {}", NameOf(conflict.space), conflict.byte,
                              std::min(later.bytes.end, std::max(earlier.bytes.end, conflict.byte + 1)));
        const std::string access =
            fmt::format("{} {} {} (pipe {}, {})", later.name, later.use == Use::Read ? "reads" : "writes", later.role,
                        NameOf(later.pipe), place);
        const std::string other =
            fmt::format("{} at {} (pipe {}{})", earlier.name, NameOf(earlier.site), NameOf(earlier.pipe),
                        isOneCore ? "" : " of " + NameOf(topology.CoreNumbered(earlier.stamp.core)));
        switch (conflict.hazard) {
            case Hazard::Uncleaned:
                return fmt::format(
                    "{}, but the value from {} may still be in that core's data cache; add "
                    "DataCacheCleanAndInvalid after the store",
                    access, other);
            case Hazard::Stale:
                return fmt::format(
                    "{} from a line that this core cached before {} wrote it; add "
                    "DataCacheCleanAndInvalid before the load",
                    access, other);
            case Hazard::SharedLine:
                return fmt::format(
                    "{} in the same 64-byte cache line as {}, so either core may undo the other's "
                    "store; give each core a line of its own",
                    access, other);
            case Hazard::SameValues:
                return fmt::format(
                    "{}, which {} may also be writing. In this run the values are the same in either order; if they "
                    "can differ, {}",
                    access, other, Remedy(conflict));
            default:
                return fmt::format("{}, which {} may {} be {}; {}", access, other, isOneCore ? "still" : "also",
                                   earlier.use == Use::Read ? "reading" : "writing", Remedy(conflict));
        }
    }

    static std::string Describe(const DoubtfulFlag& flag) {
        const std::string start = fmt::format("this flag, which is polled at {},", LineText(flag.read));
        if (flag.isCached) {
            return start + " may stay in the data cache; add DataCacheCleanAndInvalid after it";
        }
        return fmt::format("{} may arrive before the pipe's earlier writes; add {} before it", start,
                           flag.pipe == Pipe::S ? "DataSyncBarrier" : "PipeBarrier<PIPE_MTE3>");
    }

    std::mutex mutex_;
    std::map<Key, Conflict> conflicts_;
    std::set<SiteKey> changingRewrites_;
    std::set<SiteKey> polls_;
    std::set<SiteKey> cleanedStores_;
    std::map<std::pair<SiteKey, SiteKey>, DoubtfulFlag> doubtfulFlags_;
};

}  // namespace cubekit::detail::emu
