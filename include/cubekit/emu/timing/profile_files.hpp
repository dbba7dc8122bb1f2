// CUBEKIT_PROFILE and CUBEKIT_TRACE.
#pragma once

#include <cstdlib>
#include <fstream>
#include <string>

#include "cubekit/emu/timing/replay.hpp"
#include "cubekit/emu/timing/trace.hpp"

namespace cubekit::detail::emu {

class ProfileFiles {
public:
    static bool AreWanted() { return *PathIn("CUBEKIT_PROFILE") != '\0' || *PathIn("CUBEKIT_TRACE") != '\0'; }

    /// The profile lists every launch so far, and the trace shows the last. False if one cannot be written.
    bool Add(const Recording& recording) {
        if (!recording.isComplete) {
            fmt::print(stderr,
                       "cubekit: error: the launch at {}:{} has more than the {} instructions that can be timed\n",
                       recording.site.file, recording.site.line, Recording::kMaxSteps);
            return false;
        }
        const char* trace = PathIn("CUBEKIT_TRACE");
        const Profile profile = ProfileOf(recording, true, *trace != '\0' ? kMaxTraceSlices : 0);
        launches_ += fmt::format(R"({}{{"file":{},"line":{},"soc":"{}",{}}})", launches_.empty() ? "" : ",\n",
                                 JsonString(recording.site.file), recording.site.line, recording.chip->name,
                                 JsonMembers(profile));
        const bool hasProfile = Save("CUBEKIT_PROFILE", '[' + launches_ + "]\n");
        return Save("CUBEKIT_TRACE", TraceFor(trace, profile)) && hasProfile;
    }

private:
    static const char* PathIn(const char* variable) {
        const char* path = std::getenv(variable);
        return path != nullptr ? path : "";
    }

    static bool Save(const char* variable, const std::string& text) {
        const char* path = PathIn(variable);
        if (*path == '\0' || std::ofstream(path) << text << std::flush) {
            return true;
        }
        fmt::print(stderr, "cubekit: error: {}: cannot write '{}'\n", variable, path);
        return false;
    }

    std::string launches_;
};

}  // namespace cubekit::detail::emu
