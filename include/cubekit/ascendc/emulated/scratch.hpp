// The top 8 KB of UB, in which some of the vendor's calls work.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/language.hpp"
#include "cubekit/base/integer.hpp"

namespace cubekit::detail::emu {

/// Lives through such a call. What lies there at its start may be a source, and at its end a result, so it tells the
/// checker twice. The calls that need it on A2 need none where they loop over registers.
class ScratchUse {
public:
    ScratchUse(const char* name, Site site, bool isUsed = true, uint64_t bytes = kScratchBytes)
        : name_(name), site_(site), bytes_(isUsed ? static_cast<uint32_t>(Min(bytes, kScratchBytes)) : 0) {
        Note();
    }
    ScratchUse(const ScratchUse&) = delete;
    ScratchUse& operator=(const ScratchUse&) = delete;
    ~ScratchUse() { Note(); }

private:
    void Note() const {
        if (bytes_ != 0 && !ChipIsa().tensorCallsLoop) {
            NoteScratch(name_, bytes_, site_);
        }
    }

    const char* name_;
    Site site_;
    uint32_t bytes_;
};

}  // namespace cubekit::detail::emu
