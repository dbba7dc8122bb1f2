// CUBEKIT_PROFILE and CUBEKIT_TRACE.
#pragma once

#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>

#include "cubekit/emu/control/settings.hpp"
#include "cubekit/emu/timing/picture.hpp"

namespace cubekit::detail::emu {

class ProfileFiles {
public:
    static bool AreWanted() { return !Environment("CUBEKIT_PROFILE").empty() || WantsTrace(); }
    static bool WantsTrace() { return !Environment("CUBEKIT_TRACE").empty(); }

    /// The profile lists every launch so far, and the trace shows the last. Throws std::runtime_error on failure.
    void Add(const Profile& profile) {
        Append(ToJson(profile), ToString(profile));
        if (const std::string path = Environment("CUBEKIT_TRACE");
            !path.empty() && !(std::ofstream(path) << TraceFor(path, profile) << std::flush)) {
            throw std::runtime_error(fmt::format("CUBEKIT_TRACE: cannot write '{}'", path));
        }
    }

    /// A launch that has no time keeps its place in the list.
    void AddUntimed(Site site, const Chip& chip, const std::string& reason) {
        fmt::print(stderr, "{}: note: this launch has no profile: {}\n", LineText(site), reason);
        Append(fmt::format(R"({{"file":{},"line":{},"soc":"{}","modelled_us":null,"error":{}}})", JsonString(site.file),
                           site.line, chip.name, JsonString(reason)),
               "");
    }

private:
    /// Each entry is written over the closing bracket, so that the file is a whole array after every launch.
    void Append(const std::string& json, const std::string& text) {
        constexpr char kClosing[] = "]\n";
        const std::string path = Environment("CUBEKIT_PROFILE");
        if (path.empty() || path == "-") {
            std::fputs(path.empty() ? "" : text.c_str(), stderr);
            return;
        }
        const bool isFirst = path != path_;
        if (isFirst) {
            file_ = std::ofstream(path);
        } else {
            file_.seekp(1 - static_cast<std::streamoff>(sizeof kClosing), std::ios::cur);
        }
        path_ = file_ << (isFirst ? "[" : ",\n") << json << kClosing << std::flush ? path : "";
        if (path_.empty()) {
            throw std::runtime_error(fmt::format(
                "CUBEKIT_PROFILE: cannot write '{}'; give a file, or - for a table on standard error", path));
        }
    }

    std::string path_;  ///< Of the file that is open.
    std::ofstream file_;
};

}  // namespace cubekit::detail::emu
