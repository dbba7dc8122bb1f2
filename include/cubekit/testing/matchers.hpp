// GoogleTest matchers for the emulator's findings. The one header of cubekit that needs GoogleMock.
#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>

#include "cubekit/testing/emulation.hpp"

namespace cubekit::testing {

inline void PrintTo(const Finding& finding, std::ostream* out) { *out << ToString(finding); }
inline void PrintTo(FindingKind kind, std::ostream* out) { *out << NameOf(kind); }
inline void PrintTo(Severity severity, std::ostream* out) { *out << NameOf(severity); }

/// Matches one finding of that kind, whose message holds `text`.
inline ::testing::Matcher<const Finding&> IsFinding(FindingKind kind, const std::string& text = "") {
    return ::testing::AllOf(::testing::Field("kind", &Finding::kind, kind),
                            ::testing::Field("message", &Finding::message, ::testing::HasSubstr(text)));
}

// These match a list of findings.

inline auto HasNoFindings() { return ::testing::IsEmpty(); }
inline auto HasNoErrors() {
    return ::testing::Each(::testing::Field("severity", &Finding::severity, Severity::Warning));
}
inline auto HasFinding(FindingKind kind, const std::string& text = "") {
    return ::testing::Contains(IsFinding(kind, text));
}
inline auto HasOnlyFinding(FindingKind kind, const std::string& text = "") {
    return ::testing::ElementsAre(IsFinding(kind, text));
}

}  // namespace cubekit::testing
