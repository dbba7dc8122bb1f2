// Some of the vendor's calls work in the top 8 KB of UB. The emulator's do not, so this finds the data that the chip
// would lose there: bytes that the kernel wrote before such a call, and reads before it writes them again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cubekit/emu/check/footprint.hpp"
#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

/// It follows the order of the program. Where the pipes need not keep that order, there is a race as well.
class ScratchWatch {
public:
    ScratchWatch(FindingLog& findings, const CoreIdentity& core, uint64_t ubBytes)
        : findings_(findings), core_(core), begin_(ubBytes - kScratchBytes) {}

    /// An instruction lists what it reads before what it writes.
    void Follow(const Description& instruction) {
        for (const Access& access : instruction.accesses) {
            if (access.operand.space == Space::Ub && access.operand.address < kRegisterSpace &&
                (access.use != Use::Read || !calls_.empty()) &&
                access.operand.address + static_cast<uint64_t>(access.pattern.End()) > begin_) {
                Follow(instruction, access);
            }
        }
    }

    /// The call overwrites the first `bytes` of the scratch space.
    void Overwrite(const char* name, uint32_t bytes, const Location& site) {
        if (!mayBeLive_) {
            return;
        }
        const auto isThis = [&](const Call& call) { return call.site == site && call.site.caller == site.caller; };
        const auto index = static_cast<size_t>(std::find_if(calls_.begin(), calls_.end(), isThis) - calls_.begin());
        if (index == calls_.size()) {
            calls_.push_back({name, site});
        }
        std::replace(states_.begin(), states_.begin() + bytes, kLive, static_cast<uint16_t>(kLost + index));
        mayBeLive_ = bytes < kScratchBytes;
    }

private:
    /// The states of a byte. One that call number i has overwritten is kLost + i.
    static constexpr uint16_t kEmpty = 0, kLive = 1, kLost = 2;

    struct Call {
        const char* name;
        Location site;
    };

    void Follow(const Description& instruction, const Access& access) {
        states_.resize(kScratchBytes, kEmpty);
        Footprint(access).ForEachRun([&](uint64_t address, uint64_t bytes) {
            const auto at = [&](uint64_t byte) {
                return states_.data() + (std::clamp(byte, begin_, begin_ + kScratchBytes) - begin_);
            };
            uint16_t* first = at(address);
            uint16_t* last = at(address + bytes);
            if (access.use != Use::Write) {
                const uint16_t* lost = std::find_if(first, last, [](uint16_t state) { return state >= kLost; });
                if (lost != last) {
                    Report(instruction, access, static_cast<uint64_t>(lost - states_.data()));
                }
            }
            if (access.use != Use::Read) {
                std::fill(first, last, kLive);
                mayBeLive_ = true;
            }
        });
    }

    void Report(const Description& reader, const Access& access, uint64_t offset) {
        const uint16_t state = states_[offset];
        const Call& call = calls_[state - kLost];
        findings_.Add(
            Severity::Warning, FindingKind::Bounds, call.site, &core_,
            FormatMessage("on the chip {} uses the top 8 KB of UB, from byte {}, as scratch space, but byte {} "
                          "holds data that {} at {} goes on to read as {}; keep data below that space",
                          {call.name, begin_, begin_ + offset, reader.name, NameOf(reader.site).c_str(), access.role}),
            reader.site);
        std::replace(states_.begin(), states_.end(), state, kEmpty);
    }

    FindingLog& findings_;
    CoreIdentity core_;
    uint64_t begin_;
    std::vector<uint16_t> states_;  ///< Empty until the kernel reaches the scratch space.
    std::vector<Call> calls_;
    bool mayBeLive_ = false;
};

}  // namespace cubekit::detail::emu
