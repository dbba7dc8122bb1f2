// The parts of a report that every kind of launch has.
#pragma once

#include <string>
#include <vector>

#include "tools/cubekit/launches.hpp"

namespace cubekit::tool {

inline constexpr size_t kTrialsShown = 10;

/// The host's time, and the verdict. `result` names the array in a message about a wrong element.
void PrintOutcome(const Outcome& outcome, char result, const testing::Settings& settings);
void PrintProfile(const Profile& profile);
/// Prints nothing if the profile has no lines.
void PrintLineTable(const Profile& profile, size_t mostLines);
/// A line for each, after the label.
void PrintLines(const char* label, const std::vector<std::string>& lines);
void PrintRefusal(const std::string& reason, bool json);

}  // namespace cubekit::tool
