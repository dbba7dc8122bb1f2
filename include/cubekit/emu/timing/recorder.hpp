// The reader that makes a Recording.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cubekit/emu/memory/global_memory.hpp"
#include "cubekit/emu/timing/dataflow.hpp"

namespace cubekit::detail::emu {

class Recorder {
public:
    /// With more than Nothing, the launch must run on one thread.
    enum class Follows : uint8_t {
        Nothing,
        Polls,  ///< Which core's write each poll of GM sees.
        Data,   ///< That, and which steps depend on which.
    };

    Recorder(const Topology& topology, const Settings& settings, const GlobalMemory& memory, Site site, Follows follows)
        : memory_(memory), timing_(TimingOf(*settings.chip)), follows_(follows) {
        recording_.chip = settings.chip;
        recording_.board = settings.board;
        recording_.site = site;
        recording_.groupCores = static_cast<uint32_t>(topology.CoresOf(0).size());
        recording_.topology = topology;
        recording_.hasNeeds = follows == Follows::Data;
        for (uint32_t group = 0; group < topology.Groups(); ++group) {
            for (const CoreIdentity& core : topology.CoresOf(group)) {
                recording_.cores.emplace_back().identity = core;
            }
        }
        notes_.resize(recording_.cores.size());
    }

    void Read(const CoreIdentity& core, const Description& instruction) {
        if (steps_.load(std::memory_order_relaxed) > Recording::kMaxSteps) {
            return;
        }
        const bool followsCube = core.kind == CoreKind::Vector && recording_.groupCores > 1;
        const uint32_t index = core.group * recording_.groupCores + (followsCube ? 1 + core.subBlock : 0);
        const auto global = std::find_if(instruction.accesses.begin(), instruction.accesses.end(),
                                         [](const Access& access) { return access.operand.space == Space::Gm; });
        Step step = StepOf(instruction);
        if (timing_.fusesCalls && step.pipe == Pipe::V && step.kind != Step::Kind::Sync) {
            Fuse(notes_[index], instruction, step);
        }
        if (global != instruction.accesses.end()) {
            step.global = global->pattern;
            step.alignment = AlignmentInGm(*global, step.convertsLayout);
            if (follows_ != Follows::Nothing && !FollowWords(index, *global, step)) {
                return;
            }
        } else if (step.kind != Step::Kind::Sync && step.kind != Step::Kind::Scalar) {
            notes_[index].lastRead = {};
        }
        if (follows_ == Follows::Data && steps_ <= Recording::kMaxExplainedSteps) {
            FollowData(index, instruction);
        }
        Append(index, step);
        if (step.kind == Step::Kind::GlobalCopy) {
            CoreRecording& stream = recording_.cores[index];
            const GlobalMemory::Range range = memory_.Find(global->operand.address);
            const auto mebibytes = static_cast<uint32_t>(CeilDiv(range.bytes, uint64_t{1} << 20));
            stream.copies.push_back(
                {{range.serial, mebibytes}, global->operand.address - range.begin, stream.steps.back()});
        }
    }

    Recording Take() {
        for (const CoreRecording& core : recording_.cores) {
            recording_.steps += core.steps.size();
        }
        return std::move(recording_);
    }

private:
    static constexpr uint64_t kWordBytes = 32;
    static constexpr uint64_t kMaxPublishedBytes = 512;
    static constexpr uint64_t kMaxPolledBytes = 4096;

    struct Notes {
        std::unordered_map<uint64_t, uint32_t> kindOfHash;
        std::unordered_map<uint32_t, uint32_t> seen;  ///< How many of each other core's words.
        uint32_t published = 0;
        std::pair<uint64_t, uint64_t> lastRead;  ///< Its address and span, until the core does other work.
        Site call;                               ///< Of the last vector step, if that was part of a high-level call.
    };

    /// The steps of one high-level call share a start-up, and do not meet in UB.
    static void Fuse(Notes& notes, const Description& instruction, Step& step) {
        const Site last = std::exchange(notes.call, instruction.isPartOfCall ? step.site : Site());
        if (instruction.isPartOfCall) {
            step.continuesFunction = last == step.site;
            step.conflicts = {};
        }
    }

    /// The largest power of two, up to a line, that divides the distance between rows; dense rows count as one. A
    /// start inside a block is as bad as any. One that is aligned to just a block slows a copy that keeps its layout.
    static uint16_t AlignmentInGm(const Access& access, bool convertsLayout) {
        const Pattern::Level& rows = access.pattern.levels[0];
        const uint64_t run = access.pattern.run;
        const bool isOneRun = rows.count == 1 || (rows.step == static_cast<int64_t>(run) && run % kBlockBytes == 0);
        const uint64_t start = access.operand.address % (convertsLayout ? kBlockBytes : 2 * kBlockBytes);
        const uint64_t bits = (isOneRun ? 0 : static_cast<uint64_t>(rows.step)) | start | kL2LineBytes;
        return static_cast<uint16_t>(bits & (~bits + 1));
    }

    /// The core whose buffer that is. The first core of a block has its L1, and stands for it in GM.
    uint32_t OwnerOf(uint32_t core, const Operand& operand) const {
        const uint32_t first = core - core % recording_.groupCores;
        if (operand.space != Space::Ub) {
            return first;
        }
        return core == first && recording_.groupCores > 1 ? first + 1 + operand.vectorCore : core;
    }

    void FollowData(uint32_t core, const Description& instruction) {
        CoreRecording& stream = recording_.cores[core];
        const Dataflow::Author author{core, static_cast<uint32_t>(stream.steps.size()), instruction.pipe};
        for (const Access& access : instruction.accesses) {
            // The unit flag orders what it touches in L0C by itself, piece by piece.
            if (access.operand.space != Space::L0C || instruction.unitFlag == UnitFlag::Off) {
                const bool isGlobal = access.operand.space == Space::Gm;
                dataflow_.Follow(author, access, OwnerOf(core, access.operand),
                                 isGlobal ? memory_.Find(access.operand.address).serial : 0, stream.needs);
            }
        }
    }

    static Step::Kind KindOf(const Description& instruction, const Step& step) {
        if (instruction.sync.kind != Sync::Kind::None) {
            return Step::Kind::Sync;
        }
        switch (instruction.pipe) {
            case Pipe::S:
            case Pipe::All: return Step::Kind::Scalar;
            case Pipe::M: return Step::Kind::Mmad;
            case Pipe::V:
                return instruction.rate == Rate::Cycles ? Step::Kind::VectorFunction
                       : instruction.rate == Rate::Slow ? Step::Kind::SlowVector
                                                        : Step::Kind::Vector;
            default:
                return step.from == Space::Gm || step.to == Space::Gm ? Step::Kind::GlobalCopy : Step::Kind::LocalCopy;
        }
    }

    Step StepOf(const Description& instruction) const {
        Step step;
        step.pipe = instruction.pipe;
        step.sync = instruction.sync;
        step.name = instruction.name;
        step.site = instruction.site;
        if (!instruction.accesses.empty()) {
            step.from = instruction.accesses.front().operand.space;
            step.to = instruction.accesses.back().operand.space;
        }
        step.kind = KindOf(instruction, step);
        step.work = instruction.operations;
        for (const Access& access : instruction.accesses) {
            if (step.kind == Step::Kind::LocalCopy && access.operand.space == Space::L0C && access.use == Use::Read) {
                step.work = access.pattern.Bytes() / kAccumulatorBytes;
            } else if (step.kind != Step::Kind::GlobalCopy) {
                step.bytes = std::max(step.bytes, access.pattern.Bytes());
            } else if (access.operand.space == Space::Gm) {
                step.bytes += access.pattern.Bytes();
            }
        }
        if (step.kind == Step::Kind::Mmad) {
            const auto ofFloat =
                instruction.rate == Rate::Double ? 16 : static_cast<uint64_t>(4 * timing_.halfMacs / timing_.floatMacs);
            const uint64_t quarters = BitsOf(instruction.type) == 32 ? ofFloat : BitsOf(instruction.type) / 4;
            step.work = step.work * quarters / (instruction.rate == Rate::Double ? 8 : 4);
        } else if (step.kind == Step::Kind::Vector || step.kind == Step::Kind::SlowVector) {
            step.conflicts = ConflictsOf(instruction, timing_);
        }
        step.convertsLayout = instruction.rearrangement == Rearrangement::BetweenNdAndNz;
        if (instruction.unitFlag != UnitFlag::Off) {
            step.unitFlag = instruction.unitFlag;
            step.unitBegin = static_cast<uint32_t>(instruction.unitAddress);
            step.unitEnd = step.unitBegin + static_cast<uint32_t>(instruction.unitPattern.End());
        }
        return step;
    }

    /// False for a poll that found nothing new: how often that happens on the host says nothing about the chip.
    bool FollowWords(uint32_t core, const Access& access, Step& step) {
        Notes& notes = notes_[core];
        const uint64_t address = access.operand.address;
        const auto span = static_cast<uint64_t>(access.pattern.End());
        const bool isRead = access.use == Use::Read;
        const std::pair<uint64_t, uint64_t> read{isRead ? address : 0, span};
        const bool isRepeat = std::exchange(notes.lastRead, read) == read && isRead;
        if (span > (isRead ? kMaxPolledBytes : kMaxPublishedBytes)) {
            return true;
        }
        bool isNew = false;
        for (uint64_t word = address / kWordBytes; word * kWordBytes < address + span; ++word) {
            if (!isRead) {
                words_[word] = {core, notes.published};
            } else if (const auto found = words_.find(word); found != words_.end() && found->second.core != core &&
                                                             notes.seen[found->second.core] <= found->second.serial) {
                notes.seen[found->second.core] = found->second.serial + 1;
                recording_.cores[core].awaited.push_back(found->second);
                Step wait;
                wait.kind = Step::Kind::AwaitWord;
                wait.pipe = step.pipe;
                wait.name = "Poll of GM";
                wait.site = step.site;
                Append(core, wait);
                isNew = true;
            }
        }
        step.publishes = !isRead;
        notes.published += isRead ? 0 : 1;
        return isNew || !isRepeat;
    }

    static uint64_t HashOf(const Step& step) {
        uint64_t hash = 0;
        const auto add = [&hash](auto... parts) {
            ((hash = ((hash >> 29 ^ hash) + static_cast<uint64_t>(parts) + 1) * 0x9e3779b97f4a7c15), ...);
        };
        const Sync& sync = step.sync;
        add(reinterpret_cast<uint64_t>(step.name), reinterpret_cast<uint64_t>(step.site.file), step.site.line,
            step.kind, step.pipe);
        add(reinterpret_cast<uint64_t>(step.site.caller.file), step.site.caller.line,
            reinterpret_cast<uint64_t>(step.site.operand));
        if (step.kind == Step::Kind::Sync) {
            add(sync.from, sync.to, sync.id, sync.mode);
            return hash;
        }
        add(step.from, step.to, step.publishes, step.unitFlag, step.unitBegin, step.unitEnd, step.bytes, step.work);
        add(step.convertsLayout, step.alignment, step.conflicts.deepest, step.conflicts.readMeetsWrite,
            step.continuesFunction);
        for (const Pattern::Level& level : step.global.levels) {
            add(level.count, level.step);
        }
        return hash;
    }

    void Append(uint32_t core, const Step& step) {
        constexpr uint64_t kBatch = 1024;
        CoreRecording& stream = recording_.cores[core];
        const auto [entry, isNew] =
            notes_[core].kindOfHash.try_emplace(HashOf(step), static_cast<uint32_t>(stream.kinds.size()));
        if (isNew) {
            stream.kinds.push_back(step);
        }
        stream.steps.push_back(entry->second);
        if (stream.steps.size() % kBatch == 0) {
            steps_ += kBatch;
        }
    }

    const GlobalMemory& memory_;
    ChipTiming timing_;
    Follows follows_;
    Dataflow dataflow_;
    Recording recording_;
    std::vector<Notes> notes_;
    std::unordered_map<uint64_t, Word> words_;
    std::atomic<uint64_t> steps_{0};
};

}  // namespace cubekit::detail::emu
