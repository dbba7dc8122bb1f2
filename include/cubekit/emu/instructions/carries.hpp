// The contents of a vector function's carry registers, which the vendor calls unaligned registers.
#pragma once

#include <cstdint>
#include <vector>

#include "cubekit/emu/isa/registers.hpp"

namespace cubekit::detail::emu {

struct Carry {
    static constexpr uint64_t kNoBlock = ~uint64_t{0};

    uint64_t loadedBlock = kNoBlock;  ///< The address of the block in `loaded`.
    uint8_t loaded[kBlockBytes] = {};
    uint64_t storedBlock = kNoBlock;  ///< Of the block that `stored` is meant for.
    uint8_t stored[kBlockBytes] = {};
    uint32_t pending = 0;  ///< A bit for each byte of `stored` that has yet to reach UB.
    const char* storeName = "";
    Site storeSite;
};

class Carries {
public:
    /// For a new function, in which every carry register starts empty.
    void Reset() {
        lastStaleTag_ += carries_.size();
        carries_.clear();
    }

    Carry& Of(CarryRegister& carry) {
        if (carry.tag <= lastStaleTag_) {
            carries_.emplace_back();
            carry.tag = lastStaleTag_ + carries_.size();
        }
        return carries_[carry.tag - lastStaleTag_ - 1];
    }

    const std::vector<Carry>& All() const { return carries_; }

private:
    std::vector<Carry> carries_;
    uint64_t lastStaleTag_ = 0;
};

}  // namespace cubekit::detail::emu
