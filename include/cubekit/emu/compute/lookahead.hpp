// Guesses which lines of GM a core will load next, so that the host can fetch them while it multiplies.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "cubekit/emu/compute/host_kernels.hpp"

namespace cubekit::detail::emu {

/// A main loop loads panels of one shape at equal distances. A wrong guess costs time, and changes nothing.
class Lookahead {
public:
    void NoteLoad(uint64_t address, uint32_t rowBytes, const Loop& rows) {
        const auto distance = [&](const Stream& stream) {
            const bool isAlike = stream.rowBytes == rowBytes && stream.pitch == rows.srcStep;
            return isAlike ? static_cast<uint64_t>(std::llabs(static_cast<int64_t>(address - stream.address)))
                           : UINT64_MAX;
        };
        // The streams of A and B. A load that continues neither replaces the older.
        const uint64_t reach = static_cast<uint64_t>(rows.srcStep) * rows.count;
        last_ = distance(streams_[last_]) <= reach && distance(streams_[last_]) < distance(streams_[1 - last_])
                    ? last_
                    : 1 - last_;
        Stream& stream = streams_[last_];
        const int64_t step = distance(stream) <= reach ? static_cast<int64_t>(address - stream.address) : 0;
        stream = {address, rowBytes, rows.count, rows.srcStep, step, stream.loads + 1};
    }

    /// As many loads ahead as there were since the last call. The addresses need not be valid.
    Lines TakeLines() {
        constexpr uint64_t kLineBytes = 64;
        lines_.resize(kMostLines);
        uint64_t* out = lines_.data();
        for (Stream& stream : streams_) {
            const Stream s = stream;
            const uint64_t perRow = CeilDiv(s.address % kLineBytes + s.rowBytes, kLineBytes);
            for (uint32_t load = 1; s.step != 0 && load <= s.loads && load * perRow * s.rows <= kMostLines / 2;
                 ++load) {
                for (uint64_t row = 0, begin = s.address + load * s.step; row < s.rows; ++row, begin += s.pitch) {
                    for (uint64_t line = 0; line < perRow; ++line) {
                        *out++ = begin + line * kLineBytes;
                    }
                }
            }
            stream.loads = 0;
        }
        return {lines_.data(), out};
    }

private:
    static constexpr uint64_t kMostLines = 8192;

    struct Stream {
        uint64_t address = 0;
        uint32_t rowBytes = 0;
        uint32_t rows = 0;
        int64_t pitch = 0;
        int64_t step = 0;
        uint32_t loads = 0;
    };

    Stream streams_[2];
    uint32_t last_ = 0;
    std::vector<uint64_t> lines_;
};

}  // namespace cubekit::detail::emu
