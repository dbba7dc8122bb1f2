// CUBEKIT_PROFILE and CUBEKIT_TRACE.
#pragma once

#include <fstream>
#include <stdexcept>
#include <string>

#include "cubekit/emu/control/settings.hpp"
#include "cubekit/emu/timing/replay.hpp"
#include "cubekit/emu/timing/trace.hpp"

namespace cubekit::detail::emu {

class ProfileFiles {
public:
    static bool AreWanted() { return !Environment("CUBEKIT_PROFILE").empty() || !Environment("CUBEKIT_TRACE").empty(); }

    /// The profile lists every launch so far, and the trace shows the last. Throws std::runtime_error on failure.
    void Add(const Recording& recording) {
        if (!recording.isComplete) {
            throw std::runtime_error(
                fmt::format("the launch has more than the {} instructions that can be timed", Recording::kMaxSteps));
        }
        const std::string trace = Environment("CUBEKIT_TRACE");
        const Profile profile = ProfileOf(recording, true, trace.empty() ? 0 : kMaxTraceSlices);
        launches_ += fmt::format(R"({}{{"file":{},"line":{},"soc":"{}",{}}})", launches_.empty() ? "" : ",\n",
                                 JsonString(recording.site.file), recording.site.line, recording.chip->name,
                                 JsonMembers(profile));
        Save("CUBEKIT_PROFILE", '[' + launches_ + "]\n");
        Save("CUBEKIT_TRACE", TraceFor(trace, profile));
    }

private:
    static void Save(const char* variable, const std::string& text) {
        const std::string path = Environment(variable);
        if (!path.empty() && !(std::ofstream(path) << text << std::flush)) {
            throw std::runtime_error(fmt::format("{}: cannot write '{}'", variable, path));
        }
    }

    std::string launches_;
};

}  // namespace cubekit::detail::emu
