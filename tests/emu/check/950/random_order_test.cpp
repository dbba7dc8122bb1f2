// Seeded programs for one group, in which the cores reach each other's buffers. The checker must agree with a plain
// account of what happens before what, and a lawful program must give the result of running its steps one by one.
#include <algorithm>
#include <bitset>
#include <map>
#include <random>
#include <tuple>

#include "tests/support/checker_test.hpp"

namespace cubekit::test::checker {
namespace {
namespace random_order {

namespace emu = detail::emu;
using emu::Pipe;
using emu::Sync;

constexpr uint32_t kCube = 2;  // After the two vector cores.
constexpr uint32_t kSlots = 3;
constexpr uint32_t kFloats = 256;  // In a slot.
constexpr uint32_t kWorks = 24;

enum class Kind : uint8_t { Load, Tensors, Registers, ToL1, Store, LoadL1, ToUb, Fix, FixRows, FixColumns, Sync };

struct Step {
    bool Is(Sync::Kind wanted) const { return kind == Kind::Sync && sync == wanted; }
    bool IsMutex() const { return Is(Sync::Kind::Lock) || Is(Sync::Kind::Unlock); }

    Kind kind;
    uint32_t core;
    Pipe pipe;
    uint32_t from = 0;  ///< A slot. Each core has kSlots, and those of the cube core are in L1.
    uint32_t to = 0;
    uint32_t number = 0;  ///< Of the work, or of the link that a synchronisation is part of.
    Sync::Kind sync = Sync::Kind::None;
    Pipe other = Pipe::S;  ///< At the other end of an event.
    uint32_t id = 0;
};

using Steps = std::vector<Step>;

bool Reads(const Step& step, uint32_t slot) {
    return step.kind >= Kind::Tensors && step.kind <= Kind::ToUb && step.kind != Kind::LoadL1 && step.from == slot;
}

bool Writes(const Step& step, uint32_t slot) {
    const bool isDual = step.kind == Kind::FixRows || step.kind == Kind::FixColumns;
    return step.kind != Kind::Store && step.kind != Kind::Sync &&
           (step.to == slot || (isDual && step.to + kSlots == slot));
}

bool Conflict(const Step& a, const Step& b) {
    for (uint32_t slot = 0; slot < 3 * kSlots; ++slot) {
        if ((Writes(a, slot) && (Reads(b, slot) || Writes(b, slot))) || (Reads(a, slot) && Writes(b, slot))) {
            // The same copy twice on one pipe leaves the same bytes in any order.
            return !(a.kind == Kind::ToUb && b.kind == a.kind && a.from == b.from);
        }
    }
    return false;
}

/// The pairs of steps that race. The steps stand in an order in which they can run.
std::vector<std::pair<size_t, size_t>> RacesOf(const Steps& steps) {
    using Works = std::bitset<kWorks>;
    std::map<std::pair<uint32_t, Pipe>, Works> finished;
    std::map<std::pair<uint32_t, Pipe>, Works> started;
    std::map<uint32_t, Works> links;
    std::vector<std::pair<size_t, size_t>> races;
    for (size_t i = 0; i < steps.size(); ++i) {
        const Step& step = steps[i];
        Works& known = finished[{step.core, step.pipe}];
        Works& own = started[{step.core, step.pipe}];
        known |= finished[{step.core, Pipe::S}];
        const bool keepsOrder = step.kind != Kind::Sync && (step.pipe == Pipe::V || step.pipe == Pipe::Fix);
        if (keepsOrder || step.Is(Sync::Kind::Barrier)) {
            known |= own;
        }
        if (step.Is(Sync::Kind::SetEvent) || step.Is(Sync::Kind::SetFlag) || step.Is(Sync::Kind::Unlock)) {
            links[step.number] = known | own;
        } else if (step.kind == Kind::Sync) {
            known |= links[step.number];
        } else {
            for (size_t earlier = 0; earlier < i; ++earlier) {
                if (Conflict(steps[earlier], step) && !known[steps[earlier].number]) {
                    races.emplace_back(earlier, i);
                }
            }
            own[step.number] = true;
        }
    }
    return races;
}

class Generator {
public:
    explicit Generator(uint32_t seed) : random_(seed) {}

    Steps Lawful() {
        Steps steps;
        for (uint32_t number = 0; number < kWorks; ++number) {
            steps.push_back(Work(number));
            for (auto races = RacesOf(steps); !races.empty(); races = RacesOf(steps)) {
                const Steps link = Link(steps[races.back().first], steps.back());
                steps.insert(steps.end() - 1, link.begin(), link.end());
            }
        }
        return steps;
    }

    /// Drops one link, or moves one end of a cross-core flag to another pipe.
    Steps Changed(Steps steps) {
        const uint32_t link = Draw(links_);
        const auto isPart = [&](const Step& step) { return step.kind == Kind::Sync && step.number == link; };
        const auto first = std::find_if(steps.begin(), steps.end(), isPart);
        if (first->Is(Sync::Kind::SetFlag) && Draw(3) != 0) {
            first[0].id = first[0].id / 16 * 16 + 15;
            first[1].id = first[1].id / 16 * 16 + 15;
            Step& end = first[Draw(2)];
            end.pipe = PipesOf(end.core)[Draw(3)];
        } else {
            steps.erase(std::remove_if(steps.begin(), steps.end(), isPart), steps.end());
        }
        return steps;
    }

    /// Issues steps ahead of those of other pipes, so that waits come before their sets and have to queue.
    Steps ProgramOf(const Steps& steps, uint32_t core) {
        Steps program;
        std::copy_if(steps.begin(), steps.end(), std::back_inserter(program),
                     [&](const Step& step) { return step.core == core; });
        for (size_t swaps = Draw(3) * program.size() * 4; swaps != 0 && program.size() > 1; --swaps) {
            Step* pair = &program[Draw(static_cast<uint32_t>(program.size() - 1))];
            if (pair[0].pipe != pair[1].pipe && pair[0].pipe != Pipe::S && pair[1].pipe != Pipe::S &&
                pair[1].kind != Kind::Registers && !(pair[0].IsMutex() && pair[1].IsMutex())) {
                std::swap(pair[0], pair[1]);
            }
        }
        return program;
    }

private:
    static std::vector<Pipe> PipesOf(uint32_t core) {
        return core == kCube ? std::vector{Pipe::Mte2, Pipe::Mte1, Pipe::Fix}
                             : std::vector{Pipe::Mte2, Pipe::V, Pipe::Mte3};
    }

    static uint32_t PlaceOf(const Step& step) {
        const std::vector<Pipe> pipes = PipesOf(step.core);
        return static_cast<uint32_t>(std::find(pipes.begin(), pipes.end(), step.pipe) - pipes.begin());
    }

    uint32_t Draw(uint32_t count) { return static_cast<uint32_t>(random_() % count); }

    Step Work(uint32_t number) {
        constexpr Pipe kPipes[] = {Pipe::Mte2, Pipe::V,    Pipe::V,   Pipe::Mte3, Pipe::Mte3,
                                   Pipe::Mte2, Pipe::Mte1, Pipe::Fix, Pipe::Fix,  Pipe::Fix};
        const auto kind = static_cast<Kind>(Draw(10));
        const uint32_t owner = kind >= Kind::FixRows ? 0 : Draw(2);
        const auto slotOf = [&](bool isL1) { return (isL1 ? kCube : owner) * kSlots + Draw(kSlots); };
        return {kind,
                kind >= Kind::LoadL1 ? kCube : owner,
                kPipes[static_cast<int>(kind)],
                slotOf(kind == Kind::ToUb),
                slotOf(kind == Kind::ToL1 || kind == Kind::LoadL1),
                number};
    }

    /// Orders `then` after the work so far of the pipe of `first`.
    Steps Link(const Step& first, const Step& then) {
        if (first.core != then.core && first.core != kCube && then.core != kCube) {
            const Step relay{Kind::Sync, kCube, PipesOf(kCube)[Draw(3)]};
            Steps steps = Link(first, relay);
            const Steps rest = Link(relay, then);
            steps.insert(steps.end(), rest.begin(), rest.end());
            return steps;
        }
        const uint32_t link = links_++;
        const auto at = [&](const Step& end, Sync::Kind sync, uint32_t id, Pipe other = Pipe::S) {
            return Step{Kind::Sync, end.core, end.pipe, 0, 0, link, sync, other, id};
        };
        if (first.core != then.core) {
            const Step waiter{Kind::Sync, then.core, Draw(6) == 0 ? Pipe::S : then.pipe};
            const uint32_t id = PlaceOf(first) * 4 + PlaceOf(waiter);
            return {at(first, Sync::Kind::SetFlag, id + (first.core == kCube ? 16 * then.core : 0)),
                    at(waiter, Sync::Kind::WaitFlag, id + (then.core == kCube ? 16 * first.core : 0))};
        }
        if (first.pipe == then.pipe) {
            return {at(first, Sync::Kind::Barrier, 0)};
        }
        if (uint32_t& event = events_[{first.core, first.pipe, then.pipe}]; event < 6 && Draw(2) == 0) {
            ++event;
            return {at(first, Sync::Kind::SetEvent, event - 1, then.pipe),
                    at(then, Sync::Kind::WaitEvent, event - 1, first.pipe)};
        }
        const uint32_t id = mutexes_[first.core]++;
        return {at(first, Sync::Kind::Lock, id), at(first, Sync::Kind::Unlock, id), at(then, Sync::Kind::Lock, id),
                at(then, Sync::Kind::Unlock, id)};
    }

    std::mt19937 random_;
    uint32_t links_ = 0;
    uint32_t mutexes_[3] = {};
    std::map<std::tuple<uint32_t, Pipe, Pipe>, uint32_t> events_;
};

/// Each slot holds one value throughout. L0C holds 16, and the input of a work its number.
std::vector<float> ResultsOf(const Steps& steps) {
    float slots[3 * kSlots] = {};
    std::vector<float> results(kWorks);
    for (const Step& step : steps) {
        const bool adds = step.kind == Kind::Tensors || step.kind == Kind::Registers;
        const float value = Reads(step, step.from)   ? slots[step.from] + (adds ? 100.0F : 0.0F)
                            : step.kind >= Kind::Fix ? 16.0F
                                                     : static_cast<float>(step.number);
        for (uint32_t slot = 0; slot < 3 * kSlots; ++slot) {
            slots[slot] = Writes(step, slot) ? value : slots[slot];
        }
        if (step.kind == Kind::Store) {
            results[step.number] = value;
        }
    }
    return results;
}

AscendC::LocalTensor<float> Slot(uint32_t slot) {
    return {slot / kSlots == kCube ? TPosition::A1 : TPosition::VECCALC, slot % kSlots * kFloats * 4, kFloats};
}

void AddInRegisters(float* to, float* from) {
    using namespace AscendC::Reg;  // NOLINT(google-build-using-namespace)
    RegTensor<float> x;
    const MaskReg all = CreateMask<float>();
    for (uint32_t at = 0; at < kFloats; at += 64) {
        LoadAlign(x, from + at);
        Adds(x, x, 100.0F, all);
        StoreAlign(to + at, x, all);
    }
}

void Synchronise(const Step& step) {
    const Site site = Site::Here();
    switch (step.sync) {
        case Sync::Kind::SetEvent:
            return emu::IssueEvent(step.sync, {step.pipe, step.other}, static_cast<int32_t>(step.id), site);
        case Sync::Kind::WaitEvent:
            return emu::IssueEvent(step.sync, {step.other, step.pipe}, static_cast<int32_t>(step.id), site);
        case Sync::Kind::SetFlag:
            return emu::SetCrossCoreFlag(emu::FlagMode::CubeAndOneVector, step.pipe, step.id, site);
        case Sync::Kind::WaitFlag:
            return emu::WaitCrossCoreFlagOn(emu::FlagMode::CubeAndOneVector, step.pipe, step.id, site);
        case Sync::Kind::Barrier: return emu::IssueBarrier(step.pipe, site);
        default: return emu::IssueMutex(step.sync, step.pipe, step.id, site);
    }
}

constexpr AscendC::FixpipeConfig kToUb{AscendC::CO2Layout::ROW_MAJOR, true};

void Run(const Step& step, const AscendC::GlobalTensor<float>& in, const AscendC::GlobalTensor<float>& out) {
    const auto to = Slot(step.to);
    const auto from = Slot(step.from);
    AscendC::FixpipeParamsArch3510<> fix(step.kind == Kind::FixColumns ? 32 : 16, step.kind == Kind::FixRows ? 32 : 16,
                                         32, 16);
    fix.dualDstCtl = step.kind == Kind::FixRows ? 1 : step.kind == Kind::FixColumns ? 2 : 0;
    fix.subBlockId = step.to >= kSlots;
    switch (step.kind) {
        case Kind::Load:
        case Kind::LoadL1: return AscendC::DataCopy(to, in[step.number * kFloats], kFloats);
        case Kind::Tensors: return AscendC::Adds(to, from, 100.0F, kFloats);
        case Kind::Registers:
            return asc_vf_call<AddInRegisters>(reinterpret_cast<float*>(to.GetPhyAddr()),
                                               reinterpret_cast<float*>(from.GetPhyAddr()));
        case Kind::ToL1: return AscendC::DataCopy(to, from, kFloats);
        case Kind::Store: return AscendC::DataCopy(out[step.number * kFloats], from, kFloats);
        case Kind::ToUb:
            return step.to < kSlots ? AscendC::DataCopyL1ToUB<float, 0>(to, from, kFloats)
                                    : AscendC::DataCopyL1ToUB<float, 1>(to, from, kFloats);
        case Kind::Sync: return Synchronise(step);
        default: return AscendC::Fixpipe<float, float, kToUb>(to, {TPosition::CO1, 0, 1024}, fix);
    }
}

/// Fills the slots with zeros and L0C with 16, and joins the group's cores.
void Prepare(uint32_t core, const AscendC::GlobalTensor<float>& zeros) {
    for (uint32_t slot = 0; slot < kSlots; ++slot) {
        AscendC::DataCopy(Slot(core * kSlots + slot), zeros, kFloats);
    }
    if (core == kCube) {
        const AscendC::LocalTensor<half> ones(TPosition::A1, 8192, 512);
        const AscendC::LocalTensor<half> a(TPosition::A2, 0, 512);
        const AscendC::LocalTensor<half> b(TPosition::B2, 0, 512);
        AscendC::Fill(ones, {1, 32, 0, half(1)});
        Fence();
        for (const auto& l0 : {a, b}) {
            AscendC::LoadData(l0, ones, AscendC::LoadData2DParamsV2(0, 0, 2, 1, 2, 2, false, 0));
        }
        Fence();
        AscendC::Mmad(AscendC::LocalTensor<float>(TPosition::CO1, 0, 1024), a, b,
                      AscendC::MmadParams(32, 32, 16, 0, false, true));
    }
    Fence();
    AscendC::CrossCoreSetFlag<2, PIPE_MTE2>(0);
    AscendC::CrossCoreWaitFlag<2>(0);
}

void ExpectAgreement(Generator& generator, const Steps& steps, uint32_t blocks) {
    constexpr uint32_t kEach = kWorks * kFloats;
    std::vector<float> numbers(kEach);
    for (uint32_t i = 0; i < kEach; ++i) {
        numbers[i] = static_cast<float>(i >> 8);
    }
    const Gm<float> in(numbers);
    const Gm<float> out(size_t{blocks} * kEach, 0);
    const Steps programs[] = {generator.ProgramOf(steps, 0), generator.ProgramOf(steps, 1),
                              generator.ProgramOf(steps, kCube)};
    const Code kernel = [&] {
        const emu::CoreIdentity& self = emu::State().identity;
        const uint32_t core = self.kind == emu::CoreKind::Cube ? kCube : self.subBlock;
        Prepare(core, in.Tensor());
        for (const Step& step : programs[core]) {
            Run(step, in.Tensor(), out.Tensor()[self.group * kEach]);
        }
    };
    const Findings findings = On(KernelType::MixAic1To2, blocks, kernel, Manual(blocks));
    if (!RacesOf(steps).empty()) {
        EXPECT_THAT(findings,
                    ::testing::AllOf(::testing::Not(IsEmpty()), Each(testing::IsFinding(FindingKind::Race, ""))));
        return;
    }
    EXPECT_THAT(findings, Silent());
    const std::vector<float> results = ResultsOf(steps);
    for (uint32_t i = 0; i < blocks * kWorks; ++i) {
        EXPECT_EQ(out[i * kFloats + kFloats - 1], results[i % kWorks]) << "work " << i % kWorks;
    }
}

TEST(RandomOrder, TheCheckerAgreesWithAPlainAccount) {
    for (uint32_t seed = 0; seed < 24 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Generator generator(seed);
        const Steps lawful = generator.Lawful();
        ExpectAgreement(generator, lawful, 1 + seed % 2);
        for (int change = 0; change < 3; ++change) {
            ExpectAgreement(generator, generator.Changed(lawful), 1 + seed % 2);
        }
    }
}

}  // namespace random_order
}  // namespace
}  // namespace cubekit::test::checker
