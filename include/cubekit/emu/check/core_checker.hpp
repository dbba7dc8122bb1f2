// Judges each instruction of one core against all earlier ones, by what orders them and not by when they ran.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "cubekit/emu/check/copy_cache_watch.hpp"
#include "cubekit/emu/check/global_view.hpp"
#include "cubekit/emu/check/local_history.hpp"
#include "cubekit/emu/check/non_finite.hpp"
#include "cubekit/emu/check/overlap.hpp"
#include "cubekit/emu/check/pointer_extents.hpp"
#include "cubekit/emu/check/scratch_watch.hpp"
#include "cubekit/emu/check/snapshot.hpp"
#include "cubekit/emu/check/state_audit.hpp"
#include "cubekit/emu/check/sync_audit.hpp"
#include "cubekit/emu/check/unwritten.hpp"
#include "cubekit/emu/memory/poll_watch.hpp"

namespace cubekit::detail::emu {

class CoreChecker {
public:
    /// Holds a flag still while an instruction reads or writes it.
    struct Hold {
        std::unique_lock<std::mutex> lock;
        uint64_t globalShift = 0;  ///< To add to the GM address that the instruction reads.
    };

    /// `letOthersRun` returns when no other core can go on.
    CoreChecker(LaunchChecker& launch, Datapath& datapath, std::function<void(Site)> letOthersRun)
        : scratch(launch.findings, datapath.state.identity,
                  datapath.state.instructions->capacity.ub + datapath.state.instructions->reservedUbBytes),
          launch_(launch),
          datapath_(datapath),
          core_(datapath.state.identity),
          autoSync_(core_.kind != CoreKind::Cube ? launch.autoSync : AutoSync::Off),
          letOthersRun_(std::move(letOthersRun)),
          order_(launch.newsroom, Topology::NumberOf(core_)),
          global_(launch, order_),
          audit_(launch.findings, core_),
          state_(launch.findings, datapath.state, datapath.settings.strict),
          copyCache_(launch.findings, core_),
          shadow_(datapath.Memory()) {
        Connect(*this);
    }

    /// As Datapath::Connect. A group's cores run on one thread, so they share their records without a lock.
    void Connect(CoreChecker& other) {
        histories_[other.core_.Member()] = &other.history_;
        shadows_[other.core_.Member()] = &other.shadow_;
    }

    /// In program order.
    void Issue(const Description& instruction, bool isDeferred) {
        audit_.Issue(instruction, order_, isDeferred);
        state_.Issue(instruction);
        scratch.Follow(instruction);
        if (instruction.pipe == Pipe::V && !datapath_.state.isInHighLevelCall && instruction.rate != Rate::Cycles) {
            OverlapCheck(launch_.findings, core_, datapath_.settings.strict).Judge(instruction);
        }
        if (isDeferred) {
            order_.Defer(instruction.pipe);
        }
    }

    /// Just before the instruction takes effect.
    Hold Begin(const Description& instruction) {
        const Pipe pipe = instruction.pipe;
        if (pipe == Pipe::All) {
            order_.OrderAll();
            return {};
        }
        order_.Start(pipe);
        if (instruction.sync.kind == Sync::Kind::SetEvent) {
            audit_.BeginSet(instruction, order_);
        }
        if (instruction.sync.kind != Sync::Kind::None) {
            Synchronise(instruction);
            return {};
        }
        const bool ordersVectors = autoSync_ == AutoSync::On || datapath_.state.instructions->vectorInOrder;
        if ((ordersVectors && pipe == Pipe::V) || instruction.awaitsPipe) {
            order_.Order(pipe, pipe);
        }
        if (instruction.unitFlag != UnitFlag::Off) {
            order_.AwaitUnitFlags(pipe, UnitsOf(instruction));
        }
        if (!instruction.accesses.empty() && instruction.accesses.front().operand.space == Space::SsBuffer &&
            PassesSignal(instruction)) {
            return {};
        }
        Hold hold = CheckAccesses(instruction);
        if (instruction.usesCopyCache) {
            copyCache_.Read(instruction);
        }
        workSinceEvent_ |= 1U << TrackOf(pipe);
        return hold;
    }

    /// Call after Begin. `spread` does to the shadow what the instruction does to memory.
    template <class Spreader>
    void FollowUnwritten(const Description& instruction, const Spreader& spread) {
        if (instruction.accesses.empty()) {
            return;
        }
        if (TracesValuesOf(instruction)) {
            NonFiniteTrace(launch_, datapath_, shadows_, instruction).MarkSources();
        }
        if (ShadowStep step(launch_, datapath_, shadows_, instruction); !step.PassClean()) {
            step.Pass(spread);
            write_.isJunk = step.HasStoredUnwritten();
        }
    }

    /// Just after the instruction has taken effect, while its Hold lasts. Judges a write to GM by what it changed.
    /// Unwritten data is equal here, but not on the chip.
    void AfterEffect(const Description& instruction) {
        if (TracesValuesOf(instruction)) {
            NonFiniteTrace(launch_, datapath_, shadows_, instruction).MarkResults();
        }
        if (write_.underWay != nullptr) {
            write_.underWay->fetch_sub(1, std::memory_order_release);
        }
        if (write_.rewrite.line != 0 && (write_.isJunk || before_.HasChanged())) {
            launch_.races.NoteChange(write_.rewrite);
        }
        for (Conflict& conflict : write_.rivals) {
            if (!write_.isJunk && !before_.HasChangedIn(conflict.earlier.bytes)) {
                conflict.hazard = Hazard::SameValues;
            }
            launch_.races.Add(conflict);
        }
        write_ = {};
    }

    /// Just after the instruction has taken effect.
    void End(const Description& instruction) {
        if (instruction.sync.kind == Sync::Kind::WaitFlag) {
            const FlagLedger::Rise rise = launch_.flags.Take(core_, instruction.sync.id);
            const Pipe pipe = instruction.pipe;
            order_.Import(pipe, rise.news);
            global_.NoteFlag();
            audit_.NoteWait(instruction, rise, pipe == Pipe::S ? order_.FinishNow() : order_.Now(TrackOf(pipe)));
            if (pipe != Pipe::S) {
                pipeWaits_[instruction.sync.id] = {{instruction.site, instruction.sync}, rise.news};
            }
        }
        if (instruction.unitFlag == UnitFlag::Flip) {
            order_.FlipUnitFlags(instruction.pipe, UnitsOf(instruction));
        }
        if (instruction.holdsBackPipe) {
            order_.Order(instruction.pipe, instruction.pipe);
        }
    }

    void CleanCache(uint64_t address, bool isWholeCache, Site site) {
        global_.ReceiveRawPolls(Pipe::S);
        global_.Clean(address, isWholeCache, site);
    }

    /// When the kernel returns.
    void Finish(Site launch) {
        audit_.ReportLeftovers(order_);
        state_.Finish(launch);
        global_.CondenseAll();
    }

    /// For a vector function, which follows junk through its registers by itself.
    LocalShadow& OwnShadow() { return shadow_; }

    ScratchWatch scratch;
    PointerExtents pointerExtents;

private:
    /// What remains to be judged of the current instruction's write to GM.
    struct PendingWrite {
        std::vector<Conflict> rivals;  ///< With plain writes of other cores.
        Site rewrite;                  ///< Its line is 0 unless it is a rewrite whose line has changed nothing so far.
        std::atomic<uint32_t>* underWay = nullptr;
        bool isJunk = false;
    };

    bool TracesValuesOf(const Description& instruction) const {
        return datapath_.settings.tracesNonFinite && instruction.resultType != DataType::None;
    }

    static Footprint UnitsOf(const Description& instruction) {
        return Footprint(Access{"", Use::Read, {Space::L0C, instruction.unitAddress}, instruction.unitPattern, 1});
    }

    void Synchronise(const Description& instruction) {
        const Sync& sync = instruction.sync;
        if (sync.kind == Sync::Kind::SetEvent) {
            order_.SetEvent(sync, instruction.site);
            lastEvent_ = {instruction.site, sync};
            workSinceEvent_ = 0;
        } else if (sync.kind == Sync::Kind::WaitEvent) {
            order_.WaitEvent(sync);
        } else if (sync.kind == Sync::Kind::Barrier) {
            order_.Order(sync.from, sync.from);
        } else if (sync.kind == Sync::Kind::Lock) {
            order_.Lock(sync.from, sync.id);
        } else if (sync.kind == Sync::Kind::Unlock) {
            order_.Unlock(sync.from, sync.id);
        } else if (sync.kind == Sync::Kind::SetFlag) {
            global_.ReceiveRawPolls(sync.from);
            if (datapath_.settings.strict) {  // By default, a loop that sets flags may still count as polling.
                global_.NoteFlag();
            }
            const Epochs issued = order_.EndEpochs();
            launch_.flags.NoteSending({instruction.site, sync.from, issued, order_.Now(TrackOf(sync.from))});
            launch_.flags.Set(core_, sync, order_.Export(sync.from), instruction.site);
        }
    }

    Record RecordOf(const Description& instruction, const Access& access) const {
        const AccessSource* source = access.source;
        return {Footprint(access),
                order_.Now(TrackOf(instruction.pipe)),
                source != nullptr ? source->site : instruction.site,
                source != nullptr ? source->name : instruction.name,
                access.role,
                access.use,
                instruction.pipe,
                instruction.unitFlag != UnitFlag::Off};
    }

    static uint64_t ProvenanceOf(const Description& instruction) {
        const Access& source = instruction.accesses.front();
        if ((instruction.pipe != Pipe::Mte1 && instruction.pipe != Pipe::Mte2) || source.use != Use::Read) {
            return 0;
        }
        uint64_t digest =
            (source.operand.address * 31 + source.pattern.run) * 31 + static_cast<uint8_t>(instruction.rearrangement);
        for (const Pattern::Level& level : source.pattern.levels) {
            digest = (digest * 0x100000001b3 + level.count) * 0x100000001b3 + static_cast<uint64_t>(level.step);
        }
        return digest;
    }

    bool IsHarmless(Space space, const Record& earlier, const Record& later) const {
        if (earlier.pipe != later.pipe) {
            return space == Space::L0C && earlier.usesUnitFlag && later.usesUnitFlag;
        }
        if ((space == Space::L0A || space == Space::L0B) && datapath_.state.instructions->loadsInOrder) {
            return true;
        }
        return later.provenance != 0 && later.provenance == earlier.provenance &&
               later.bytes.begin == earlier.bytes.begin && later.bytes.HasShapeOf(earlier.bytes);
    }

    /// A volatile load from SSBuffer is a poll: it races with nothing, and learns what the last writer of its word
    /// knew.
    bool PassesSignal(const Description& instruction) {
        const Access& access = instruction.accesses.front();
        SharedNews& word = HistoryOf(access.operand).signals[access.operand.address];
        if (access.use != Use::Read) {
            CheckAccesses(instruction);
            word = order_.Export(Pipe::S);
        } else if (instruction.mayPoll && word != nullptr) {
            order_.Import(Pipe::S, word);
        }
        return access.use != Use::Read || instruction.mayPoll;
    }

    LocalHistory& HistoryOf(const Operand& operand) const { return *histories_[datapath_.OwnerOf(operand)]; }

    /// All accesses are judged before any is remembered: an instruction does not race with itself.
    Hold CheckAccesses(const Description& instruction) {
        local_.clear();
        inGlobal_.clear();
        for (const Access& access : instruction.accesses) {
            const Space space = access.operand.space;
            if (space == Space::Gm) {
                inGlobal_.push_back(RecordOf(instruction, access));
            } else {
                Record& record = local_.emplace_back(&access.operand, RecordOf(instruction, access)).second;
                record.provenance = access.use == Use::Write ? ProvenanceOf(instruction) : 0;
                HistoryOf(access.operand)
                    .ForEachConflict(space, record, order_, [&](const Record& earlier, uint64_t byte) {
                        // Both vector cores often send the same data to L1, so such writes are judged by what they
                        // change.
                        if (space == Space::L1 && instruction.unit == Unit::Vector && access.use == Use::Write &&
                            earlier.use == Use::Write && earlier.stamp.core != order_.Self()) {
                            write_.rivals.push_back({Hazard::Unordered, record, earlier, space, byte});
                            before_.Take(record.bytes,
                                         reinterpret_cast<uint64_t>(datapath_.MemoryOf(access.operand).Values(space)));
                        } else if (!IsHarmless(space, earlier, record)) {
                            Judge({Hazard::Unordered, record, earlier, space, byte});
                        }
                    });
            }
        }
        for (auto& [operand, record] : local_) {
            record.stamp = operand->space == Space::SsBuffer ? order_.FinishNow() : order_.Now(record.stamp.track);
            HistoryOf(*operand).Add(operand->space, record, order_);
        }
        return inGlobal_.empty() ? Hold{} : CheckGlobal(instruction);
    }

    /// Within a core the missing order is then supplied, as the device compiler would or as the author will, so that
    /// one fault is one report.
    void Judge(Conflict conflict) {
        const Pipe first = conflict.earlier.pipe;
        const Pipe then = conflict.later.pipe;
        const bool isOneCore = conflict.earlier.stamp.core == order_.Self();
        const auto isScalarPair = [](Pipe scalar, Pipe other) {
            return scalar == Pipe::S && (other == Pipe::V || other == Pipe::Mte2 || other == Pipe::Mte3);
        };
        const bool isMendable = isOneCore && (isScalarPair(first, then) || isScalarPair(then, first) ||
                                              (first == Pipe::V && then == Pipe::V));
        if (!isMendable || autoSync_ != AutoSync::On) {
            conflict.isMendedByAutoSync = isMendable && autoSync_ == AutoSync::OffByDefault;
            conflict.nearMiss = NearMissOf(conflict);
            launch_.races.Add(conflict);
        }
        if (isOneCore) {
            order_.Order(first, then);
        }
    }

    /// The author may have meant a set that lies between the two accesses to order them.
    NearMiss NearMissOf(const Conflict& conflict) const {
        const Pipe first = conflict.earlier.pipe;
        const Pipe then = conflict.later.pipe;
        if (conflict.earlier.stamp.core != order_.Self()) {
            const auto flag =
                launch_.flags.FindOnWrongPipe(conflict.earlier.stamp, first, order_.Known(then), order_.Self());
            return flag ? NearMiss{flag->site, {Sync::Kind::SetFlag, flag->pipe}}
                        : WaitThatCovers(conflict.earlier.stamp);
        }
        const Sync& event = lastEvent_.sync;
        const bool isBetween = first != then && (workSinceEvent_ >> TrackOf(first) & 1) == 0;
        const bool isAlike = (event.from == first) != (event.to == then) || (event.from == then && event.to == first);
        return lastEvent_.site.line != 0 && isBetween && isAlike ? lastEvent_ : NearMiss{};
    }

    /// A wait that would have ordered another core's work before this one's, had it held the right pipe.
    NearMiss WaitThatCovers(const Stamp& work) const {
        for (const auto& [id, wait] : pipeWaits_) {
            if (wait.second->Covers(work)) {
                return wait.first;
            }
        }
        return {};
    }

    Hold CheckGlobal(const Description& instruction) {
        Record& first = inGlobal_.front();
        const Pipe pipe = instruction.pipe;
        const bool reads = first.use == Use::Read;
        first.isCached = pipe == Pipe::S && !instruction.bypassesCache;
        first.isBrief = inGlobal_.size() == 1 && first.bytes.rank == 1 && instruction.unit != Unit::Cube &&
                        first.bytes.levels[0].count <= (reads ? PollWatch::kMaxBytes : Signal::kMaxBytes);
        if (reads) {
            global_.NoteSeenLoad(first.bytes.begin);
        }
        if (instruction.bypassesCache && reads) {
            launch_.races.NotePoll(instruction.site);
        }
        GlobalHistory& history = global_.HistoryAt(first.bytes.begin);
        if (global_.MayAwaitRaw()) {
            SettleRawPolls(history, first);
        }
        Hold hold{std::unique_lock<std::mutex>(history.mutex)};
        const Clock* cachedSince = first.isCached ? global_.CachedSince(first.bytes.begin) : nullptr;
        const GlobalView::Glimpse glimpse =
            first.isBrief && reads ? global_.Probe(history, first) : GlobalView::Glimpse{};
        hold.globalShift = glimpse.bytes != nullptr ? reinterpret_cast<uint64_t>(glimpse.bytes) - first.bytes.begin : 0;
        first.isRewrite = IsOnePlainWrite() && history.HasWritten(first);
        for (const Record& access : inGlobal_) {
            if (!glimpse.isInconclusive) {
                FindGlobalConflicts(history, access, cachedSince);
            }
        }
        for (Record& access : inGlobal_) {
            access.stamp = pipe == Pipe::S && reads ? order_.FinishNow() : order_.Now(TrackOf(pipe));
            global_.Remember(history, access);
        }
        if (!reads) {
            WatchWrite(history, first);
        }
        if (!first.isBrief) {
            if (write_.rivals.empty()) {
                hold.lock.unlock();
            }
        } else if (reads) {
            global_.Receive(history, first.bytes, pipe, first.site);
            global_.NoteUnsettledRead(first.bytes);
        } else {
            if (instruction.yieldsValue) {  // An atomic that returns the old value learns from those before it.
                global_.Receive(history, first.bytes, pipe, first.site);
            }
            global_.Send(history, first, true);
        }
        if (first.isCached) {
            global_.Fetch(first.bytes.begin);
        }
        if (first.isCached && !reads) {
            global_.StoreInCache(history, first);
        }
        global_.NoteAccess(first, cachedSince != nullptr);
        return hold;
    }

    bool IsOnePlainWrite() const { return inGlobal_.size() == 1 && inGlobal_.front().use == Use::Write; }

    /// Needs the history's mutex. A write that has rivals keeps it, so that no other core changes the bytes meanwhile.
    void WatchWrite(GlobalHistory& history, const Record& write) {
        while (!write_.rivals.empty() && history.writesUnderWay.load(std::memory_order_acquire) != 0) {
            std::this_thread::yield();
        }
        write_.rewrite = write.isRewrite && !launch_.races.HasChanged(write.site) ? write.site : Location();
        if (!write_.rivals.empty() || write_.rewrite.line != 0) {
            before_.Take(write.bytes);
        }
        write_.underWay = &history.writesUnderWay;
        history.writesUnderWay.fetch_add(1, std::memory_order_relaxed);
    }

    void FindGlobalConflicts(const GlobalHistory& history, const Record& access, const Clock* cachedSince) {
        const auto report = [&](Hazard hazard, const Record& earlier, uint64_t byte) {
            launch_.races.Add({hazard, access, earlier, Space::Gm, byte, history.begin});
        };
        const Clock& known = order_.Known(access.pipe);
        history.ForEachConflict(access, known, [&](const Record& earlier, uint64_t byte) {
            const Conflict conflict{Hazard::Unordered, access, earlier, Space::Gm, byte, history.begin};
            if (IsOnePlainWrite() && earlier.use == Use::Write && earlier.stamp.core != order_.Self()) {
                write_.rivals.emplace_back(conflict).nearMiss = NearMissOf(conflict);
            } else {
                Judge(conflict);
            }
        });
        history.ForEachHiddenStore(access, [&](const Record& store, uint64_t byte) {
            if (known.Covers(store.stamp, order_.Self())) {
                report(Hazard::Uncleaned, store, byte);
            }
        });
        if (cachedSince != nullptr && access.use == Use::Read) {
            history.ForEachConflict(access, *cachedSince, [&](const Record& earlier, uint64_t byte) {
                if (known.Covers(earlier.stamp, order_.Self())) {
                    report(Hazard::Stale, earlier, byte);
                }
            });
        }
        if (access.isCached && access.use != Use::Read) {
            Record line = access;
            line.bytes = {GlobalView::LineOf(access.bytes.begin), kCacheLineBytes};
            history.ForEachConflict(line, known, [&](const Record& earlier, uint64_t byte) {
                if (earlier.isCached && earlier.use != Use::Read) {
                    report(Hazard::SharedLine, earlier, GlobalView::LineOf(byte));
                }
            });
        }
    }

    bool IsPoll(const Record& access) const {
        return access.isBrief && access.use == Use::Read && launch_.races.IsPoll(access.site);
    }

    /// A raw store is seen before its writer has cleaned the line, and so before it has said what it knows.
    void SettleRawPolls(GlobalHistory& history, const Record& access) {
        global_.ReceiveRawPolls(access.pipe);
        bool racesAnotherCore = false;
        {
            const std::lock_guard<std::mutex> lock(history.mutex);
            history.ForEachConflict(access, order_.Known(access.pipe), [&](const Record& earlier, uint64_t /*byte*/) {
                racesAnotherCore = racesAnotherCore || (earlier.stamp.core != order_.Self() && !IsPoll(earlier));
            });
        }
        if (racesAnotherCore && !IsPoll(access)) {
            letOthersRun_(access.site);
            global_.SettleReads(access.pipe);
            global_.ReceiveRawPolls(access.pipe);
        }
    }

    LaunchChecker& launch_;
    Datapath& datapath_;
    CoreIdentity core_;
    AutoSync autoSync_;
    std::function<void(Site)> letOthersRun_;
    CoreOrder order_;
    LocalHistory history_;
    GlobalView global_;
    SyncAudit audit_;
    StateAudit state_;
    CopyCacheWatch copyCache_;
    LocalShadow shadow_;
    std::array<LocalHistory*, kMaxGroupCores> histories_{};
    GroupShadows shadows_{};
    std::map<uint32_t, std::pair<NearMiss, SharedNews>>
        pipeWaits_;  ///< The last wait for each flag that held one pipe, and what it learnt.
    std::vector<std::pair<const Operand*, Record>> local_;  ///< The current instruction's accesses.
    std::vector<Record> inGlobal_;
    NearMiss lastEvent_;
    uint32_t workSinceEvent_ = 0;  ///< A bit for each pipe that has worked since then.
    PendingWrite write_;
    Snapshot before_;
};

}  // namespace cubekit::detail::emu
