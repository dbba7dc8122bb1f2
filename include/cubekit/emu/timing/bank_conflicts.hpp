// How much a vector instruction's operands get in each other's way in UB. UB has groups of banks, which take blocks in
// turn. Where a group delivers one block at a time, each 64 KiB of UB lies in a bank of its own within a group.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cubekit/arch/chip_timing.hpp"
#include "cubekit/emu/instructions/description.hpp"

namespace cubekit::detail::emu {

/// Of the first repeat, which stands for the others.
struct BankConflicts {
    uint8_t deepest = 1;  ///< The most turns that one group needs for its blocks.
    bool readMeetsWrite = false;
};

inline BankConflicts ConflictsOf(const Description& instruction, const ChipTiming& timing) {
    constexpr uint32_t kGroups = 16;
    constexpr uint32_t kRepeatBlocks = 8;
    constexpr uint64_t kBankSpan = 64 << 10;
    uint8_t counts[2][kGroups] = {};
    uint64_t banks[2] = {};
    uint64_t lastRead = ~uint64_t{0};
    BankConflicts conflicts;
    for (const Access& access : instruction.accesses) {
        const Pattern::Level& blocks = access.pattern.levels[0];
        const bool writes = access.use != Use::Read;
        // An operand that is named twice is read once.
        if (access.operand.space != Space::Ub || access.pattern.run != kBlockBytes ||
            (!writes && access.operand.address == lastRead)) {
            continue;
        }
        lastRead = access.operand.address;
        for (uint32_t i = 0; i < (blocks.step == 0 ? 1 : std::min(blocks.count, kRepeatBlocks)); ++i) {
            const uint64_t address = access.operand.address + static_cast<uint64_t>(i * blocks.step);
            const uint64_t group = address / kBlockBytes % timing.bankGroups;
            const uint32_t alike = ++counts[writes ? 1 : 0][group];
            // Where a group delivers several blocks at once, a write takes the place of one of them.
            const uint32_t shared = CeilDiv(uint32_t{counts[0][group]} + counts[1][group], timing.groupReads);
            const uint32_t turns = timing.groupReads == 1 ? alike : std::max<uint32_t>(shared, counts[1][group]);
            conflicts.deepest = std::max(conflicts.deepest, static_cast<uint8_t>(turns));
            banks[writes ? 1 : 0] |= uint64_t{1} << (address / kBankSpan % 4 * kGroups + group);
        }
    }
    conflicts.readMeetsWrite = timing.groupReads == 1 && (banks[0] & banks[1]) != 0;
    return conflicts;
}

}  // namespace cubekit::detail::emu
