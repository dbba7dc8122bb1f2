// On the chip a gather that closely follows a scatter, with nothing to order them, reads the bytes from before it. The
// vendor's sample of bank conflicts expects that result. Here a scatter writes at once, and keeps what it replaced.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace cubekit::detail::emu {

class LateScatters {
public:
    /// After a barrier, or a store of another kind.
    void Land() { elements_.clear(); }

    /// Before a scatter or a gather, which is the function's call number `now`. A gather into the register that a
    /// scatter has stored waits for that scatter.
    void Advance(uint64_t now, const void* gathersInto = nullptr) {
        constexpr uint64_t kCallsInFlight = 16;  // A guess.
        const auto last = std::find_if(elements_.rbegin(), elements_.rend(), [&](const Element& element) {
            return element.call + kCallsInFlight < now || element.source == gathersInto;
        });
        elements_.erase(elements_.begin(), last.base());
        begin_ = ~uint64_t{0};
        end_ = 0;
        for (const Element& element : elements_) {
            begin_ = std::min(begin_, element.address);
            end_ = std::max(end_, element.address + element.bytes);
        }
    }

    void Keep(uint64_t now, const void* source, uint64_t address, const uint8_t* old, uint32_t bytes) {
        elements_.push_back({now, source, address, bytes, 0});
        std::memcpy(&elements_.back().old, old, bytes);
    }

    /// Corrects an element that a gather has read.
    void Undo(uint64_t address, uint8_t* value, uint32_t bytes) const {
        if (address < begin_ || address >= end_) {
            return;
        }
        const auto first = std::find_if(elements_.begin(), elements_.end(), [&](const Element& element) {
            return element.address == address && element.bytes == bytes;
        });
        if (first != elements_.end()) {
            std::memcpy(value, &first->old, bytes);
        }
    }

private:
    struct Element {
        uint64_t call;
        const void* source;
        uint64_t address;
        uint32_t bytes;
        uint64_t old;
    };

    std::vector<Element> elements_;  ///< The oldest first.
    uint64_t begin_ = 0;             ///< Of the bytes that they span.
    uint64_t end_ = 0;
};

}  // namespace cubekit::detail::emu
