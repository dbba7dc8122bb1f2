// The loads, stores and barriers of one vector function, and the strided accesses that they add up to.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cubekit/emu/check/lane_flow.hpp"
#include "cubekit/emu/check/pointer_extents.hpp"
#include "cubekit/emu/instructions/description.hpp"

namespace cubekit::detail::emu {

/// Stands for one of the user's register variables, or for none.
struct RegisterId {
    RegisterId() = default;
    // NOLINTBEGIN(google-explicit-constructor)
    RegisterId(const Register* variable)  // An address leaves its top 16 bits free.
        : value(variable != nullptr ? reinterpret_cast<uint64_t>(variable) ^ variable->line.number << 48 : 0) {}
    RegisterId(const MaskRegister* variable) : value(reinterpret_cast<uint64_t>(variable)) {}
    // NOLINTEND(google-explicit-constructor)

    bool Is(RegisterId other) const { return value != 0 && value == other.value; }

    uint64_t value = 0;
};

/// One run of a register's bytes on its way to or from UB.
struct Touch {
    int64_t address;  ///< Where the register's first byte would lie.
    ByteSet bytes;    ///< For a load, FunctionLog::KeepNeeded drops those that nothing uses.
    LaneFlow::Value value;
    uint32_t line;
    RegisterId registers[2];  ///< Those that the call names. The chip keeps the accesses of one in order.
};

struct FunctionLog {
    /// A call in the source.
    struct Line : AccessSource {
        bool Writes() const { return (kind & (kVectorStores | kScalarStores)) != 0; }

        uint8_t kind;                     ///< kVectorStores and so on.
        PointerExtents::Extent tensor{};  ///< Of its last store, for ForEachOverrun.
        uint64_t storedEnd = 0;
    };

    struct Barrier {
        uint32_t touches;  ///< How many came before it.
        LaneFlow::Value values;
        uint8_t earlier;
        uint8_t later;
    };

    void Reset() {
        lines.clear();
        touches.clear();
        barriers.clear();
    }

    /// A loop comes to its lines in turn, so the search starts after the last one.
    uint32_t LineOf(const char* name, const Location& site, uint8_t kind) {
        for (size_t tried = 0; tried < lines.size(); ++tried) {
            lastLine_ = lastLine_ + 1 < lines.size() ? lastLine_ + 1 : 0;
            const Line& line = lines[lastLine_];
            if (line.site == site && line.name == name && line.kind == kind) {
                return lastLine_;
            }
        }
        lines.push_back({{name, site}, kind});
        return lastLine_ = static_cast<uint32_t>(lines.size() - 1);
    }

    void KeepNeeded(const LaneFlow& flow) {
        for (Touch& touch : touches) {
            if (lines[touch.line].kind == kVectorLoads) {
                touch.bytes = touch.bytes & flow.Needed(touch.value);
            }
        }
    }

    /// Calls `visit(line, end of the store, end of the tensor)` for a store that crosses a tensor's end, or that goes
    /// on from that end into bytes of no tensor.
    template <class Visit>
    void ForEachOverrun(const PointerExtents& tensors, const Visit& visit) {
        for (const Touch& touch : touches) {
            Line& line = lines[touch.line];
            if (line.kind != kVectorStores) {
                continue;
            }
            const auto begin = static_cast<uint64_t>(touch.address + touch.bytes.Next(0));
            const auto end = static_cast<uint64_t>(touch.address + touch.bytes.End());
            const bool goesOn = std::exchange(line.storedEnd, end) == begin && begin == line.tensor.end;
            if (!line.tensor.Holds(begin, end)) {
                line.tensor = tensors.Around(begin);
                if (line.tensor.end != 0 ? end > line.tensor.end : goesOn && begin != 0) {
                    visit(line, end, line.tensor.end != 0 ? line.tensor.end : begin);
                }
            }
        }
    }

    /// Adds the accesses of each line, reads first. They point at `lines`.
    void Describe(Description& description) {
        runs_.resize(std::max(runs_.size(), lines.size()));
        for (const Touch& touch : touches) {
            const auto add = [&](uint32_t begin, uint32_t end) {
                Extend(runs_[touch.line], {touch.address + begin, {end - begin}});
            };
            if (lines[touch.line].Writes()) {
                touch.bytes.ForEachRun(add);
            } else if (!touch.bytes.IsEmpty()) {
                add(touch.bytes.Next(0), touch.bytes.End());  // With the gaps between lanes, to keep the list short.
            }
        }
        for (const bool writes : {false, true}) {
            for (size_t line = 0; line < lines.size(); ++line) {
                if (lines[line].Writes() == writes) {
                    Describe(lines[line], runs_[line], description);
                }
            }
        }
    }

    std::vector<Line> lines;
    std::vector<Touch> touches;
    std::vector<Barrier> barriers;

private:
    struct Runs {
        int64_t End() const { return address + static_cast<int64_t>(pattern.run); }

        int64_t address;
        Pattern pattern;
    };

    static void Extend(std::vector<Runs>& list, const Runs& run) {
        if (list.empty() || run.address < list.back().address || run.address > list.back().End()) {
            list.push_back(run);
        } else if (Runs& last = list.back(); run.End() > last.End()) {
            last.pattern.run = static_cast<uint64_t>(run.End() - last.address);
        }
    }

    /// Joins neighbours of one shape at equal distances into one more level.
    static void Fold(std::vector<Runs>& list, uint32_t level) {
        const auto hasShape = [](const Pattern& a, const Pattern& b) {
            return a.run == b.run && a.levels[0].count == b.levels[0].count && a.levels[0].step == b.levels[0].step;
        };
        size_t kept = 0;
        for (size_t next = 0; next < list.size(); ++kept) {
            Runs joined = list[next++];
            Pattern::Level along{1, next < list.size() ? list[next].address - joined.address : 0};
            for (; next < list.size() && hasShape(joined.pattern, list[next].pattern) &&
                   list[next].address == joined.address + along.count * along.step;
                 ++next) {
                ++along.count;
            }
            joined.pattern.levels[level] = along.count > 1 ? along : Pattern::Level{};
            list[kept] = joined;
        }
        list.resize(kept);
    }

    void Describe(const Line& line, std::vector<Runs>& list, Description& description) {
        std::sort(list.begin(), list.end(), [](const Runs& a, const Runs& b) { return a.address < b.address; });
        merged_.clear();
        for (const Runs& run : list) {
            Extend(merged_, run);
        }
        list.clear();
        Fold(merged_, 0);
        Fold(merged_, 1);
        for (const Runs& runs : merged_) {
            description.Add(line.Writes() ? "dstAddr" : "srcAddr", line.Writes() ? Use::Write : Use::Read,
                            {Space::Ub, static_cast<uint64_t>(runs.address)}, runs.pattern, 1);
            description.accesses.back().source = &line;
        }
    }

    uint32_t lastLine_ = 0;
    std::vector<std::vector<Runs>> runs_;  ///< For each line.
    std::vector<Runs> merged_;
};

}  // namespace cubekit::detail::emu
