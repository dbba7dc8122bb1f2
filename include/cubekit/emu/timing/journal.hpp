// What a replay notes down so that its times can be explained: each piece of work, and each wait.
#pragma once

#include <cstdint>
#include <vector>

namespace cubekit::detail::emu {

/// A time in cycles, and the work that it follows from.
struct Moment {
    static constexpr uint32_t kStart = ~uint32_t{0};

    double at = 0;
    uint32_t cause = kStart;  ///< An entry of Journal::spans.
};

constexpr Moment Later(Moment x, Moment y) { return y.at > x.at ? y : x; }

struct Journal {
    /// An instruction at work, or a cross-core flag on its way.
    struct Span {
        Moment start;
        float busy;    ///< Cycles until its pipe is free.
        float length;  ///< Cycles until its result is there.
        uint32_t core;
        uint32_t kind;  ///< Among the core's kinds of step.
    };

    /// An instruction that holds its pipe back.
    struct Wait {
        Moment until;
        double from;
        uint32_t core;
        uint32_t kind;
    };

    std::vector<Span> spans;
    std::vector<Wait> waits;
    Moment end;  ///< Of the last core.
};

}  // namespace cubekit::detail::emu
