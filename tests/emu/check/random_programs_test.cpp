// Random straight-line programs on one vector core, against a brute-force happens-before relation.
#include <algorithm>
#include <bitset>
#include <random>

#include "tests/support/checker_test.hpp"

namespace cubekit::test::checker {
namespace {

using namespace AscendC;

/// One line of a random program. Memory is a few blocks of UB and of GM, with a bit for each.
struct RandomStep {
    enum Kind : uint8_t { Load, Store, Compute, Poke, Peek, Set, Wait, Barrier, BarrierOnAll };
    enum Lane : uint8_t { S, V, Mte2, Mte3 };

    Kind kind;
    Lane pipe;
    Lane peer = S;  ///< The other end of an event.
    uint32_t dst = 0;
    uint32_t src = 0;
    uint32_t blocks = 0;
    uint32_t reads = 0;
    uint32_t writes = 0;
};

std::vector<RandomStep> RandomProgram(uint32_t seed) {
    std::mt19937 random(seed);
    const auto below = [&](uint32_t bound) { return static_cast<uint32_t>(random() % bound); };
    std::vector<RandomStep> program;
    std::vector<RandomStep> owed;  // The other halves of events.
    for (uint32_t accesses = 0; accesses < 3 + seed % 4;) {
        const auto pipe = static_cast<RandomStep::Lane>(below(4));
        const auto peer = static_cast<RandomStep::Lane>((pipe + 1 + below(3)) % 4);
        const uint32_t choice = below(40);
        if (choice < 6) {
            const auto kind = static_cast<RandomStep::Kind>(below(5));
            const RandomStep::Lane pipes[] = {RandomStep::Mte2, RandomStep::Mte3, RandomStep::V, RandomStep::S,
                                              RandomStep::S};
            RandomStep step{kind,     pipes[kind], RandomStep::S,
                            below(4), below(4),    kind < RandomStep::Poke ? 1 + below(2) : 1};
            step.src = kind == RandomStep::Compute && step.blocks == 2 ? step.dst : step.src;
            step.src += kind == RandomStep::Load ? 4 * (accesses % 2) : 0;
            const uint32_t mask = (1U << step.blocks) - 1;
            step.reads = kind == RandomStep::Poke ? 0 : mask << step.src << (kind == RandomStep::Load ? 16 : 0);
            step.writes = kind == RandomStep::Peek ? 0 : mask << step.dst << (kind == RandomStep::Store ? 16 : 0);
            program.push_back(step);
            ++accesses;
        } else if (choice < 11) {
            program.push_back({pipe == RandomStep::S ? RandomStep::BarrierOnAll : RandomStep::Barrier, pipe});
        } else if (!owed.empty() && choice < 26) {
            const auto chosen = owed.begin() + below(static_cast<uint32_t>(owed.size()));
            program.push_back(*chosen);
            owed.erase(chosen);
        } else if (std::none_of(owed.begin(), owed.end(), [&](const RandomStep& s) {
                       return (s.pipe == peer && s.peer == pipe) || (s.pipe == pipe && s.peer == peer);
                   })) {
            const bool waitsFirst = below(12) == 0 && peer != RandomStep::S;
            const RandomStep set{RandomStep::Set, pipe, peer};
            const RandomStep wait{RandomStep::Wait, peer, pipe};
            program.push_back(waitsFirst ? wait : set);
            owed.push_back(waitsFirst ? set : wait);
        }
    }
    program.insert(program.end(), owed.begin(), owed.end());
    return program;
}

void RunRandomStep(const RandomStep& step, const GlobalTensor<float>& gm) {
    namespace emu = detail::emu;
    const emu::Pipe pipes[] = {emu::Pipe::S, emu::Pipe::V, emu::Pipe::Mte2, emu::Pipe::Mte3};
    const uint32_t count = 8 * step.blocks;
    switch (step.kind) {
        case RandomStep::Load: return DataCopy(UbTile()[8 * step.dst], gm[8 * step.src], count);
        case RandomStep::Store: return DataCopy(gm[8 * step.dst], UbTile()[8 * step.src], count);
        case RandomStep::Compute:
            return Abs(UbTile()[8 * step.dst], UbTile()[8 * step.src], static_cast<int32_t>(count));
        case RandomStep::Poke: return UbTile().SetValue(8 * step.dst, 1.0F);
        case RandomStep::Peek: return static_cast<void>(UbTile().GetValue(8 * step.src));
        case RandomStep::Set:
            return emu::IssueEvent(emu::Sync::Kind::SetEvent, {pipes[step.pipe], pipes[step.peer]}, 0, {});
        case RandomStep::Wait:
            return emu::IssueEvent(emu::Sync::Kind::WaitEvent, {pipes[step.peer], pipes[step.pipe]}, 0, {});
        case RandomStep::Barrier: return emu::IssueBarrier(pipes[step.pipe], {});
        case RandomStep::BarrierOnAll: return Fence();
    }
}

enum class Fate : uint8_t { Ordered, Racy, Hangs };

/// Each step has a start and an end. Joins them by the chip's rules, and closes the relation.
Fate Oracle(const std::vector<RandomStep>& program) {
    const size_t size = program.size();
    std::vector<std::bitset<512>> precedes(2 * size);
    std::vector<size_t> ordinals(size);
    for (size_t j = 0; j < size; ++j) {
        for (size_t i = 0; i < j; ++i) {
            const RandomStep& a = program[i];
            const RandomStep& b = program[j];
            ordinals[j] += a.kind == b.kind && a.pipe == b.pipe && a.peer == b.peer ? 1 : 0;
            const bool isOnePipe = a.pipe == b.pipe;
            const bool holds =
                a.kind == RandomStep::Wait || a.kind == RandomStep::Barrier || a.kind == RandomStep::BarrierOnAll;
            const bool drains = b.kind == RandomStep::Set || b.kind == RandomStep::Barrier;
            precedes[2 * i + 1][2 * j] = holds && (isOnePipe || a.pipe == RandomStep::S);
            precedes[2 * i + 1][2 * j + 1] = (drains && isOnePipe) || b.kind == RandomStep::BarrierOnAll;
        }
        precedes[2 * j][2 * j + 1] = true;
    }
    for (size_t i = 0; i < size; ++i) {
        for (size_t j = 0; j < size && program[i].kind == RandomStep::Set; ++j) {
            if (program[j].kind == RandomStep::Wait && program[j].pipe == program[i].peer &&
                program[j].peer == program[i].pipe && ordinals[i] == ordinals[j]) {
                precedes[2 * i + 1][2 * j + 1] = true;
            }
        }
    }
    for (size_t via = 0; via < 2 * size; ++via) {
        for (auto& row : precedes) {
            if (row[via]) {
                row |= precedes[via];
            }
        }
    }
    Fate fate = Fate::Ordered;
    for (size_t j = 0; j < size; ++j) {
        if (precedes[2 * j + 1][2 * j + 1]) {
            return Fate::Hangs;
        }
        for (size_t i = 0; i < j; ++i) {
            const RandomStep& a = program[i];
            const RandomStep& b = program[j];
            const bool conflicts = ((a.writes & (b.reads | b.writes)) | (a.reads & b.writes)) != 0;
            const bool isSameLoad = a.kind == RandomStep::Load && a.reads == b.reads && a.writes == b.writes;
            if (conflicts && !isSameLoad && (a.pipe != RandomStep::S || b.pipe != RandomStep::S) &&
                !precedes[2 * i + 1][2 * j] && !precedes[2 * j + 1][2 * i]) {
                fate = Fate::Racy;
            }
        }
    }
    return fate;
}

TEST(RandomPrograms, RaceIfAndOnlyIfTheOracleSaysSo) {
    const Gm<float> gm(128);
    int counts[3] = {};
    for (uint32_t seed = 0; seed < 300; ++seed) {
        const std::vector<RandomStep> program = RandomProgram(seed);
        ASSERT_LE(program.size(), 256U);
        const Findings findings = OnAiv([&] {
            Duplicate(UbTile(), 1.0F, 64);
            Fence();
            for (const RandomStep& step : program) {
                RunRandomStep(step, gm.Tensor());
            }
        });
        const Fate fate = Oracle(program);
        ++counts[static_cast<int>(fate)];
        const Verdict verdicts[] = {Silent(),
                                    AllOf(::testing::Not(IsEmpty()), Each(testing::IsFinding(FindingKind::Race))),
                                    testing::HasFinding(FindingKind::Deadlock)};
        EXPECT_THAT(findings, verdicts[static_cast<int>(fate)]) << "seed " << seed;
    }
    EXPECT_THAT(counts, Each(::testing::Gt(20))) << "the programs no longer cover each fate";
}

}  // namespace
}  // namespace cubekit::test::checker
