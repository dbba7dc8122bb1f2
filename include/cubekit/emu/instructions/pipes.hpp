// The pipes of one core. An instruction takes effect when it is issued, unless its pipe is waiting; it then queues,
// while the scalar unit and the other pipes go on, as on the chip.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "cubekit/emu/instructions/description.hpp"

namespace cubekit::detail::emu {

inline constexpr uint32_t kEventCount = kPipeCount * kPipeCount * (kInternalEvent + 1);

constexpr uint32_t IndexOf(const Sync& event) {
    return (static_cast<uint8_t>(event.from) * kPipeCount + static_cast<uint8_t>(event.to)) * (kInternalEvent + 1) +
           event.id;
}

/// What follows SetFlag or WaitFlag in the source.
inline std::string NameOfEvent(const Sync& event) {
    return std::string("<HardEvent::") + NameOf(event.from) + "_" + NameOf(event.to) + ">(" + std::to_string(event.id) +
           ")";
}

class Pipes {
public:
    struct Queued {
        Description description;
        std::function<void(const Description&)> takeEffect;
        uint64_t serial = 0;  ///< In program order.
    };

    struct EventCounts {
        uint64_t sets = 0;
        uint64_t waits = 0;
    };

    bool CanStart(const Description& instruction) const {
        return (queued_ == 0 || QueueOf(instruction.pipe).empty()) && IsReady(instruction);
    }

    /// Applies what the instruction does to events, flags and mutexes.
    void Retire(const Description& instruction) {
        const Sync& sync = instruction.sync;
        if (sync.kind == Sync::Kind::SetEvent) {
            ++events_[IndexOf(sync)].sets;
        } else if (sync.kind == Sync::Kind::WaitEvent) {
            ++events_[IndexOf(sync)].waits;
        } else if (sync.kind == Sync::Kind::WaitFlag) {
            arrivedFlags_[sync.id] = false;
        } else if (sync.kind == Sync::Kind::Unlock) {
            unlocks_[sync.id] = sync.turn + 1;
        } else if (sync.kind == Sync::Kind::ClearUnitFlags) {
            unitFlags_.reset();
        } else if (instruction.unitFlag == UnitFlag::Flip) {
            unitFlags_ ^= UnitsOf(instruction);
        }
    }

    void Enqueue(Queued queued) {
        queued.serial = ++enqueued_;
        queues_[static_cast<uint8_t>(queued.description.pipe)].push_back(std::move(queued));
        ++queued_;
    }

    /// The scalar unit stops while a queue is too full, and while it has an instruction of its own to do.
    bool HoldsScalarUnit(Pipe pipe) const { return QueueOf(pipe).size() > (pipe == Pipe::S ? 0 : kQueueSlots); }

    /// The core has seen that this cross-core counter is not 0, so one wait for it can end.
    void NoteFlag(uint32_t counter) { arrivedFlags_[counter] = true; }

    /// The waits for cross-core flags that are first in their queues.
    std::vector<const Description*> FlagWaits() const {
        std::vector<const Description*> waits;
        for (const std::list<Queued>& queue : queues_) {
            if (!queue.empty() && queue.front().description.sync.kind == Sync::Kind::WaitFlag) {
                waits.push_back(&queue.front().description);
            }
        }
        return waits;
    }

    /// Runs queued instructions for as long as one can start.
    void Drain() {
        for (bool moved = true; moved && queued_ != 0;) {
            moved = false;
            for (std::list<Queued>& queue : queues_) {
                while (!queue.empty() && IsReady(queue.front().description)) {
                    queue.front().takeEffect(queue.front().description);
                    queue.pop_front();
                    --queued_;
                    moved = true;
                }
            }
        }
    }

    /// Whether this waits for a set or an unlock that was issued before it, and is only held up by another pipe's wait.
    bool IsHeldUpByAnother(const Queued& head) const {
        const Sync& wait = head.description.sync;
        if (wait.kind == Sync::Kind::Lock) {
            return true;
        }
        const std::list<Queued>& source = QueueOf(wait.from);
        return wait.kind == Sync::Kind::WaitEvent && std::any_of(source.begin(), source.end(), [&](const Queued& item) {
                   const Sync& set = item.description.sync;
                   return item.serial < head.serial && set.kind == Sync::Kind::SetEvent &&
                          IndexOf(set) == IndexOf(wait);
               });
    }

    bool IsIdle() const { return queued_ == 0; }
    const std::list<Queued>& QueueOf(Pipe pipe) const { return queues_[static_cast<uint8_t>(pipe)]; }
    const EventCounts& CountsOf(const Sync& event) const { return events_[IndexOf(event)]; }

private:
    /// The chip's queues are shorter, but their lengths are not all published.
    static constexpr size_t kQueueSlots = 1024;
    static constexpr uint64_t kUnitBytes = 512;
    static constexpr uint64_t kMostL0CBytes = isa::LargestOfAny([](const Isa& set) { return set.capacity.l0c; });
    using Units = std::bitset<kMostL0CBytes / kUnitBytes>;

    static Units UnitsOf(const Description& instruction) {
        Units units;
        instruction.unitPattern.ForEachRun([&](int64_t offset) {
            const uint64_t begin = instruction.unitAddress + static_cast<uint64_t>(offset);
            const uint64_t first = begin / kUnitBytes;
            const uint64_t count = (begin + instruction.unitPattern.run - 1) / kUnitBytes + 1 - first;
            units |= ~(~Units{} << count) << first;
        });
        return units;
    }

    bool IsReady(const Description& instruction) const {
        if (instruction.sync.kind == Sync::Kind::WaitEvent) {
            const EventCounts& counts = CountsOf(instruction.sync);
            return counts.sets > counts.waits;
        }
        if (instruction.sync.kind == Sync::Kind::WaitFlag) {
            return arrivedFlags_[instruction.sync.id];
        }
        if (instruction.sync.kind == Sync::Kind::Lock) {
            return unlocks_[instruction.sync.id] >= instruction.sync.turn;
        }
        if (instruction.unitFlag == UnitFlag::Off) {
            return true;
        }
        // Mmad waits for its blocks' flags to be 0, and Fixpipe for them to be 1.
        return ((instruction.pipe == Pipe::M ? unitFlags_ : ~unitFlags_) & UnitsOf(instruction)).none();
    }

    std::list<Queued> queues_[kPipeCount];
    size_t queued_ = 0;
    uint64_t enqueued_ = 0;
    EventCounts events_[kEventCount] = {};
    Units unitFlags_;
    std::bitset<kFlagCounters> arrivedFlags_;
    uint32_t unlocks_[kMutexIds] = {};
};

}  // namespace cubekit::detail::emu
