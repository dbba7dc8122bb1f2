// How long an instruction takes, and the bandwidth that all cores share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/emu/timing/l2_cache.hpp"

namespace cubekit::detail::emu {

/// In cycles. The pipe takes its next instruction after `busy`, and the result is there `latency` later.
struct Cost {
    double busy = 0;
    double latency = 0;
};

/// The part of a launch's overhead that a profiler counts in a core's own time.
inline double StartMicroseconds(L2State l2, const ChipTiming& timing) {
    return timing.startMicroseconds + (l2 == L2State::Profiler ? timing.coldCodeMicroseconds : 0);
}

inline double Slowdown(BankConflicts conflicts, const ChipTiming& timing) {
    return std::max(1 + (conflicts.deepest - 1) * timing.sameGroupDelay,
                    conflicts.readMeetsWrite ? 1 + timing.sameBankDelay : 1);
}

inline Cost VectorCost(const Step& step, double cycles, const ChipTiming& timing) {
    return {(step.continuesFunction ? 0 : timing.vectorHead) + cycles,
            std::max(timing.localLatency - timing.vectorHead, 0.0)};
}

/// Of a step that does not copy to or from GM.
inline Cost LocalCost(const Step& step, const ChipTiming& timing) {
    const auto bytes = static_cast<double>(step.bytes);
    const auto work = static_cast<double>(step.work);
    switch (step.kind) {
        case Step::Kind::Scalar: return {step.work != 0 ? timing.hitLatency : timing.scalarAccess};
        case Step::Kind::Vector: {
            // A step that finds its operands in registers can issue together with another.
            const double slowdown = step.continuesFunction ? 0.5 : Slowdown(step.conflicts, timing);
            return VectorCost(step, bytes / timing.vectorRate * slowdown, timing);
        }
        case Step::Kind::SlowVector: return VectorCost(step, work / timing.slowVectorLanes, timing);
        case Step::Kind::VectorFunction: return VectorCost(step, work, timing);
        case Step::Kind::Mmad: return {timing.mmadHead + work / timing.halfMacs, timing.mmadLatency};
        case Step::Kind::LocalCopy: {
            const bool isTable = step.to == Space::BiasTable || step.to == Space::FixpipeBuffer ||
                                 step.to == Space::ScalesA || step.to == Space::ScalesB;
            const double rate = step.to == Space::L0A   ? timing.toL0ARate
                                : step.to == Space::L0B ? timing.toL0BRate
                                : isTable               ? timing.toTableRate
                                                        : timing.localRate;
            return {std::max(bytes / rate, step.from == Space::L0C ? work / timing.drainLanes : 0),
                    timing.localLatency};
        }
        default: return {};
    }
}

/// What passes between L2 and the core. A copy that gathers has a cache of its own for the rest of each sector.
inline double CarriedBytes(const Step& step, const Locality& locality) {
    return static_cast<double>(step.bytes + (step.from == Space::Gm && step.work == 0 ? locality.spareBytes : 0));
}

/// The bytes of a read that would keep HBM busy as long as the copy does.
inline double HbmLoad(const Locality& locality, const ChipTiming& timing) {
    return (locality.misses + locality.writeBacks * timing.writeBackWeight) * kL2LineBytes;
}

inline double GlobalRate(const Step& step, const ChipTiming& timing) {
    if (step.from == Space::L0C) {
        return FixpipeRate(step.convertsLayout ? step.alignment : kL2LineBytes, timing);
    }
    const bool reads = step.from == Space::Gm;
    // A plain read realigns rows that start inside a block as slowly as ND2NZ does.
    const bool realignsRows = reads && step.alignment < kBlockBytes && step.global.levels[0].count > 1;
    if (step.convertsLayout || (realignsRows && timing.sectorBytes == 1)) {
        return Nd2NzRate(step.alignment, timing);
    }
    return PlainRate(reads ? timing.readRate : timing.vectorWriteRate, step.alignment, timing);
}

/// Of a copy to or from GM, while no other core competes for bandwidth.
inline Cost GlobalCost(const Step& step, const Locality& locality, const ChipTiming& timing) {
    const bool reads = step.from == Space::Gm;
    const double requests = locality.requests;
    // A line that another core has asked HBM for is, on average, half way there.
    const double misses = locality.misses + locality.late / 2.0;
    const double carrying = std::max(CarriedBytes(step, locality) / GlobalRate(step, timing),
                                     static_cast<double>(step.work) * timing.gatheredPiece);
    const double asking = requests * timing.hitRequest + misses * timing.missRequest;
    // A write does not wait for the line that it replaces, and its rate has its requests in it.
    const double moving = reads ? carrying + asking : std::max(carrying, asking);
    return {timing.copyHead + moving * (1 + timing.sameLineDelay * locality.shared / requests),
            timing.hitLatency + (reads ? timing.readLatency : 0) + (misses != 0 ? timing.missLatency : 0)};
}

/// What is left of a bandwidth in each stretch of time. Whoever asks first is served first.
class SharedBandwidth {
public:
    explicit SharedBandwidth(double bytesPerCycle) : capacity_(bytesPerCycle * kStretch) {}

    /// When the bytes are through, if they would take `cycles` alone.
    double Take(double start, double bytes, double cycles) {
        if (bytes == 0) {
            return start;
        }
        const double rate = bytes / cycles;
        for (auto index = static_cast<size_t>(start / kStretch);; ++index) {
            if (index >= used_.size()) {
                used_.resize(index + 1);
            }
            const double end = static_cast<double>(index + 1) * kStretch;
            const double room = std::max(capacity_ - used_[index], 0.0);
            const double taken = std::min({bytes, room, rate * (end - start)});
            used_[index] += static_cast<float>(taken);
            if (taken == bytes) {
                return std::max(start + taken / rate, end - kStretch * (room - taken) / capacity_);
            }
            bytes -= taken;
            start = end;
        }
    }

private:
    static constexpr double kStretch = 256;

    double capacity_;
    std::vector<float> used_;
};

}  // namespace cubekit::detail::emu
