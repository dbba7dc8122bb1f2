// Finds what each line could gain, by replaying the launch as if that line were mended.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "cubekit/emu/timing/line_tally.hpp"
#include "cubekit/emu/timing/replay.hpp"

namespace cubekit::detail::emu {

class LossFinder {
public:
    /// `profile` is that of the replay that the tally sums up.
    LossFinder(const Recording& recording, const Localities& localities, const ChipTiming& timing,
               const Profile& profile, LineTally& tally)
        : recording_(recording),
          localities_(localities),
          timing_(timing),
          tally_(tally),
          microseconds_(profile.microseconds),
          least_(kLeastShare * std::max(profile.microseconds - profile.launchMicroseconds, profile.microseconds / 2)) {}

    /// Sets the loss and the gain of the tally's lines.
    void Run() {
        for (const auto& [key, lines] : Suspects()) {
            Try(std::get<Loss>(key), lines);
        }
        ClearFlagsThatAreAwaitedEarly();
    }

private:
    /// Of the time in which cores run, or of half the launch if that is more. A smaller gain is within what the order
    /// of the cores can change.
    static constexpr double kLeastShare = 0.03;
    static constexpr size_t kMostTriedAlone = 4;
    /// A simpler mend is preferred if it has this share of a dearer one's gain.
    static constexpr double kSimplerShare = 0.8;

    /// Lines that can hide each other's loss: two barriers in one loop, or the queues of two inputs. In its order,
    /// simpler mends come first.
    using Family = std::tuple<Loss, bool, Sync::Kind, Pipe, Pipe>;

    static std::vector<Loss> PossibleLosses(const Step& step) {
        std::vector<Loss> losses;
        if (step.IsWait()) {
            // What a barrier over all blocks orders is not followed, and a pipe's own barrier guards no buffer.
            const bool isPipeBarrier = step.sync.kind == Sync::Kind::Barrier && step.pipe != Pipe::All;
            losses =
                isPipeBarrier ? std::vector{Loss::NeedlessWait} : std::vector{Loss::NeedlessWait, Loss::SingleBuffer};
        } else if (step.sync.kind == Sync::Kind::SetFlag && step.sync.mode != FlagMode::AllOfKind) {
            losses.push_back(Loss::LateFlag);
        } else if (step.kind == Step::Kind::GlobalCopy) {
            const uint64_t run = Joined(step.global).run;
            if (step.alignment < std::min<uint64_t>(kL2LineBytes, run & (~run + 1)) || step.alignment <= kBlockBytes) {
                losses.push_back(Loss::Unaligned);
            }
            if (run < kL2LineBytes || step.bytes < 4096) {
                losses.push_back(Loss::ShortCopies);
            }
        } else if (step.kind == Step::Kind::Scalar && step.bytes != 0) {
            losses.push_back(Loss::ScalarAccess);
        } else if (step.conflicts.deepest > 1 || step.conflicts.readMeetsWrite) {
            losses.push_back(Loss::BankConflict);
        }
        // A user chooses the operands and the tiling of a call of the library, but not its own waits and messages.
        const auto isNotTheUsers = [&](Loss loss) {
            return !(UsersLine(step.site) == step.site) &&
                   (loss == Loss::NeedlessWait || loss == Loss::LateFlag || loss == Loss::ScalarAccess);
        };
        losses.erase(std::remove_if(losses.begin(), losses.end(), isNotTheUsers), losses.end());
        return losses;
    }

    std::map<Family, std::vector<uint32_t>> Suspects() const {
        std::map<Family, std::vector<uint32_t>> families;
        for (size_t core = 0; core < recording_.cores.size(); ++core) {
            const std::vector<Step>& kinds = recording_.cores[core].kinds;
            for (size_t kind = 0; kind < kinds.size(); ++kind) {
                const Step& step = kinds[kind];
                const uint32_t line = tally_.lineOfKind[core][kind];
                for (const Loss loss : PossibleLosses(step)) {
                    const bool isEvent = step.sync.kind == Sync::Kind::WaitEvent;
                    std::vector<uint32_t>& lines =
                        families[{loss, tally_.lines[line].isOnVectorCore, step.sync.kind,
                                  isEvent ? step.sync.from : Pipe::S, step.IsWait() ? step.pipe : Pipe::S}];
                    if (std::find(lines.begin(), lines.end(), line) == lines.end()) {
                        lines.push_back(line);
                    }
                }
            }
        }
        return families;
    }

    double GainOf(Loss loss, const std::vector<uint32_t>& lines) const {
        WhatIf change(recording_, tally_.lineOfKind, lines, loss);
        return microseconds_ - Replay(recording_, localities_, timing_).Run(nullptr, &change).microseconds;
    }

    /// The most that the line can have cost.
    double WeightOf(Loss loss, uint32_t index) const {
        const LineProfile& line = tally_.lines[index];
        double weight = std::max(line.criticalMicroseconds, line.busyMicroseconds) + line.waitMicroseconds;
        for (const LineProfile& other : tally_.lines) {
            weight += loss == Loss::LateFlag && other.awaited == index ? other.waitMicroseconds : 0;
        }
        return weight;
    }

    /// The family is mended as a whole, and then its heaviest lines alone. What they gain only together is shared out
    /// by how much the family's gain shrinks without each.
    void Try(Loss loss, std::vector<uint32_t> lines) {
        double weight = 0;
        for (const uint32_t line : lines) {
            weight += WeightOf(loss, line);
        }
        const double together = weight < least_ ? 0 : GainOf(loss, lines);
        if (together < least_) {
            return;
        }
        std::stable_sort(lines.begin(), lines.end(),
                         [&](uint32_t x, uint32_t y) { return WeightOf(loss, x) > WeightOf(loss, y); });
        const size_t tried = std::min(lines.size(), kMostTriedAlone);
        std::vector<double> alone(tried, together);
        std::vector<double> needed(tried);
        double unexplained = together;
        double allNeeded = 0;
        for (size_t i = 0; i < tried && lines.size() > 1; ++i) {
            std::vector<uint32_t> others = lines;
            others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
            alone[i] = std::max(GainOf(loss, {lines[i]}), 0.0);
            needed[i] = std::max(together - GainOf(loss, others) - alone[i], 0.0);
            unexplained -= alone[i];
            allNeeded += needed[i];
        }
        for (size_t i = 0; i < tried; ++i) {
            const double shared = needed[i] * std::clamp(unexplained / std::max(allNeeded, 1e-9), 0.0, 1.0);
            Blame(lines[i], loss, alone[i] + shared);
        }
    }

    /// Each of a queue's buffers has an id of its own.
    bool AlternatesIds(uint32_t line) const {
        for (size_t core = 0; core < recording_.cores.size(); ++core) {
            std::set<uint32_t> ids;
            for (size_t kind = 0; kind < recording_.cores[core].kinds.size(); ++kind) {
                if (tally_.lineOfKind[core][kind] == line) {
                    ids.insert(recording_.cores[core].kinds[kind].sync.id);
                }
            }
            if (ids.size() > 1) {
                return true;
            }
        }
        return false;
    }

    void Blame(uint32_t index, Loss loss, double gain) {
        LineProfile& line = tally_.lines[index];
        if (gain >= least_ && gain * kSimplerShare > line.gainMicroseconds) {
            line.loss = loss == Loss::SingleBuffer && AlternatesIds(index) ? Loss::FewBuffers : loss;
            line.gainMicroseconds = gain;
        }
    }

    /// A flag also seems late where the other core only waits for it too early.
    void ClearFlagsThatAreAwaitedEarly() {
        for (const LineProfile& wait : tally_.lines) {
            if (wait.loss != Loss::NeedlessWait || !wait.awaited) {
                continue;
            }
            LineProfile& set = tally_.lines[*wait.awaited];
            if (set.loss == Loss::LateFlag && wait.gainMicroseconds >= kSimplerShare * set.gainMicroseconds) {
                set.loss = Loss::None;
                set.gainMicroseconds = 0;
            }
        }
    }

    const Recording& recording_;
    const Localities& localities_;
    const ChipTiming& timing_;
    LineTally& tally_;
    double microseconds_;
    double least_;
};

}  // namespace cubekit::detail::emu
