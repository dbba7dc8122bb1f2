// What a kernel inherits from the one before it on the chip, and what it leaves to the next.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/instructions/description.hpp"

namespace cubekit::detail::emu {

class StateAudit {
public:
    StateAudit(FindingLog& findings, const CoreState& state, bool isStrict)
        : findings_(findings), state_(state), isStrict_(isStrict) {}

    /// In program order.
    void Issue(const Description& instruction) {
        if (state_.atomic.op != AtomicOp::None && state_.atomicSite.line == 0 && StoresToGlobal(instruction)) {
            Warn(instruction.site, fmt::format("{} is atomic, on whichever type the core's last kernel chose; add "
                                               "SetAtomicType",
                                               instruction.name));
        }
        if (isStrict_) {
            CheckStatedRules(instruction);
        }
    }

    /// Call when the kernel returns. `launch` stands for a line that is not known.
    void Finish(Site launch) {
        const auto leaves = [&](Site site, const char* mode, const char* harm, const char* remedy) {
            Warn(
                site.line != 0 ? site : launch,
                fmt::format("the kernel ends with {} still set; the core's next kernel inherits it, and may {}; add {} "
                            "after its last use",
                            mode, harm, remedy));
        };
        if (state_.atomic.op != AtomicOp::None) {
            leaves(state_.atomicSite, "the atomic mode", "add where it means to store", "SetAtomicNone()");
        }
        if (state_.isMaskCounter && state_.identity.kind != CoreKind::Cube) {
            leaves(state_.maskCounterSite, "the mask's counter mode", "take a mask for a count", "SetMaskNorm()");
        }
        // Each call that takes a mask leaves it behind too, so only the user's own SetVectorMask counts.
        if (isStrict_ && (state_.mask[0] & state_.mask[1]) != ~uint64_t{0} && state_.maskSite.line != 0 &&
            !IsInLibrary(state_.maskSite) && state_.identity.kind != CoreKind::Cube) {
            leaves(state_.maskSite, "this mask", "leave lanes out", "ResetMask()");
        }
        if (state_.usesHf32 && state_.hf32Site.line != 0 && state_.identity.kind != CoreKind::Vector) {
            leaves(state_.hf32Site, "HF32 mode", "lose precision in float products", "SetHF32Mode(false)");
        }
        for (const Site& site : {state_.loopsToUb.site, state_.loopsFromUb.site}) {
            if (site.line != 0 && state_.identity.kind != CoreKind::Cube) {
                leaves(site, "loop mode", "repeat its copies", "ResetLoopModePara");
            }
        }
        if (unfinished_.line != 0 && !hasHadPipe_) {
            Warn(unfinished_,
                 "this may still be running when the kernel ends; a kernel with no TPipe must end with "
                 "PipeBarrier<PIPE_ALL>()");
        }
    }

private:
    static constexpr uint32_t kFirstReservedEvent = 6;

    static bool StoresToGlobal(const Description& instruction) {
        return instruction.pipe != Pipe::S &&
               std::any_of(instruction.accesses.begin(), instruction.accesses.end(), [](const Access& access) {
                   return access.operand.space == Space::Gm && access.use != Use::Read;
               });
    }

    /// The vendor states these, and its own programs break them.
    void CheckStatedRules(const Description& instruction) {
        hasHadPipe_ = hasHadPipe_ || state_.pipe != nullptr;
        if (instruction.pipe == Pipe::All) {
            unfinished_ = {};
        } else if (instruction.pipe != Pipe::S && !instruction.accesses.empty()) {
            unfinished_ = instruction.site;
        }
        const Sync& sync = instruction.sync;
        if (sync.kind == Sync::Kind::SetEvent && sync.id >= kFirstReservedEvent && sync.id < kEventIds &&
            state_.pipe == nullptr) {
            Warn(instruction.site,
                 fmt::format("SetFlag uses event id {}; with no TPipe, ids 6 and 7 belong to the API's own calls",
                             sync.id),
                 FindingKind::Parameter);
        }
        if (!state_.hasSetAtomicMode && state_.atomic.op == AtomicOp::None && StoresToGlobal(instruction)) {
            WarnOnce(hasNamedAtomics_, instruction, "stores under whichever atomic mode", "InitSocState()");
        }
        if (instruction.pipe == Pipe::M && instruction.type == DataType::F32 && state_.instructions->hf32 &&
            state_.hf32Site.line == 0) {
            WarnOnce(hasNamedHf32_, instruction, "multiplies floats under whichever HF32 mode", "SetHF32Mode");
        }
    }

    void WarnOnce(bool& hasWarned, const Description& instruction, const char* does, const char* remedy) {
        if (!std::exchange(hasWarned, true)) {
            Warn(instruction.site,
                 fmt::format("{} {} the core's last kernel left; call {} first", instruction.name, does, remedy));
        }
    }

    void Warn(const Location& site, std::string message, FindingKind kind = FindingKind::State) {
        findings_.Add(Severity::Warning, kind, site, &state_.identity, std::move(message));
    }

    FindingLog& findings_;
    const CoreState& state_;
    bool isStrict_;
    bool hasHadPipe_ = false;
    bool hasNamedAtomics_ = false;
    bool hasNamedHf32_ = false;
    Location unfinished_;  ///< The last work since the last barrier on all pipes. Its line is 0 if there is none.
};

}  // namespace cubekit::detail::emu
