// Drops each synchronisation of a kernel in turn, to see whether the checker misses it.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test {

/// Runs a kernel without the synchronisation that the filter picks, and returns the findings.
using Mutable = std::function<std::vector<Finding>(const testing::InstructionFilter&)>;

/// Names what is dropped together: an event's set and wait on one kind of core, a signal's post and wait, or all that
/// one line issues, which is a barrier or a SyncAll. Dropping half of a pair would only show that a wait hangs.
inline std::string MutantOf(const testing::Instruction& seen) {
    if (!seen.event.empty()) {
        return (seen.isOnVectorCore ? "AIV " : "AIC ") + seen.event + " " + std::to_string(seen.id);
    }
    const std::string file = std::strrchr(seen.file, '/') + 1;
    if (file == "tile_channel.hpp") {
        return "flag " + std::to_string(seen.id);
    }
    const bool isOnOnePipe = std::strcmp(seen.name, "PipeBarrier") == 0 && std::strcmp(seen.pipe, "ALL") != 0;
    return file + ":" + std::to_string(seen.line) + (isOnOnePipe ? std::string(" ") + seen.pipe : "");
}

/// Drops in turn each synchronisation that a run issues. Returns those that no run reports, of the `count` in all.
inline std::vector<std::string> SurvivorsOf(const std::vector<Mutable>& runs, size_t count) {
    std::map<std::string, bool> isReported;
    for (const Mutable& run : runs) {
        std::set<std::string> issued;
        std::mutex mutex;
        const auto observe = [&](const testing::Instruction& seen) {
            const std::lock_guard<std::mutex> lock(mutex);
            // The 950 keeps its vector instructions in order, and its compiler drops a barrier between them.
            if (!CUBEKIT_FOR_950 || std::strcmp(seen.name, "PipeBarrier") != 0 || std::strcmp(seen.pipe, "V") != 0) {
                issued.insert(MutantOf(seen));
            }
            return false;
        };
        EXPECT_THAT(run(observe), IsEmpty());
        for (const std::string& mutant : issued) {
            const auto drops = [&](const testing::Instruction& seen) { return MutantOf(seen) == mutant; };
            isReported[mutant] = isReported[mutant] || !run(drops).empty();
        }
    }
    EXPECT_EQ(isReported.size(), count) << ::testing::PrintToString(isReported);
    std::vector<std::string> survivors;
    for (const auto& [mutant, reported] : isReported) {
        if (!reported) {
            survivors.push_back(mutant);
        }
    }
    return survivors;
}

}  // namespace cubekit::test
