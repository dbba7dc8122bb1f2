// The bytes of GM that a write is about to replace, so that the checker can see which of them it changes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cubekit/emu/check/footprint.hpp"

namespace cubekit::detail::emu {

class Snapshot {
public:
    /// `base` is the host address of the buffer, for bytes that are not in GM.
    void Take(const Footprint& bytes, uint64_t base = 0) {
        base_ = base;
        bytes_ = bytes;
        before_.clear();
        bytes.ForEachRun([&](uint64_t address, uint64_t count) {
            const auto* now = reinterpret_cast<const uint8_t*>(base_ + address);
            before_.insert(before_.end(), now, now + count);
        });
    }

    /// Whether any byte that also lies in `part` has changed since Take.
    bool HasChangedIn(const Footprint& part) const {
        const uint8_t* before = before_.data();
        bool hasChanged = false;
        bytes_.ForEachRun([&](uint64_t address, uint64_t count) {
            const auto* now = reinterpret_cast<const uint8_t*>(base_ + address);
            for (uint64_t i = 0; !hasChanged && i < count;) {
                const auto first = static_cast<uint64_t>(std::mismatch(now + i, now + count, before + i).first - now);
                for (i = first; i < count && now[i] != before[i];) {
                    ++i;
                }
                hasChanged = i != first && FirstCommonByte(part, {address + first, i - first}) != kNoByte;
            }
            before += count;
        });
        return hasChanged;
    }

    bool HasChanged() const { return HasChangedIn(bytes_); }

private:
    Footprint bytes_;
    uint64_t base_ = 0;
    std::vector<uint8_t> before_;
};

}  // namespace cubekit::detail::emu
