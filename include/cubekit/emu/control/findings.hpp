// What the emulator has to say about a launch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/fault.hpp"

namespace cubekit::detail::emu {

/// A file's name is any bytes, and JSON and SVG must be UTF-8. Each byte that is not becomes U+FFFD.
inline std::string AsUtf8(std::string_view text) {
    std::string valid;
    for (size_t at = 0; at < text.size();) {
        const auto byte = [&](size_t i) { return at + i < text.size() ? static_cast<uint8_t>(text[at + i]) : 0; };
        const size_t length = byte(0) < 0x80 ? 1 : byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
        // The first two bytes rule out overlong forms, surrogates, and numbers past U+10FFFF.
        const int start = byte(0) << 8 | byte(1);
        bool isValid = length == 1 || (start >= 0xc280 && start < 0xe000) || (start >= 0xe0a0 && start < 0xeda0) ||
                       (start >= 0xee80 && start < 0xf000) || (start >= 0xf090 && start < 0xf490);
        for (size_t i = 1; i < length; ++i) {
            isValid = isValid && byte(i) >> 6 == 2;
        }
        valid += isValid ? text.substr(at, length) : "\xef\xbf\xbd";
        at += isValid ? length : 1;
    }
    return valid;
}

inline std::string JsonString(const std::string& text) {
    std::string json = "\"";
    for (const char c : AsUtf8(text)) {
        const bool isPlain = c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ';
        json += isPlain ? std::string(1, c) : std::string("\\u00") + char('0' + c / 16) + "0123456789abcdef"[c % 16];
    }
    return json + '"';
}

}  // namespace cubekit::detail::emu

namespace cubekit::testing {

enum class Severity : uint8_t { Warning, Error };

struct Finding {
    Severity severity = Severity::Error;
    FindingKind kind = FindingKind::Launch;
    std::string file;
    uint32_t line = 0;
    std::string core;  ///< The first core that met it, such as "AIC 3". Empty for a fault of the launch itself.
    std::string message;
    std::string otherFile;  ///< The second line that is involved, such as the other access of a race. Empty if none.
    uint32_t otherLine = 0;
    std::string libraryFile{};  ///< If `file` and `line` are a call of the library: its own line at fault. Or empty.
    uint32_t libraryLine = 0;
};

constexpr const char* NameOf(FindingKind kind) {
    constexpr const char* kNames[] = {"bounds",    "capacity", "alignment", "parameter", "unsupported", "wrong-core",
                                      "deadlock",  "queue",    "launch",    "assertion", "race",        "unpaired",
                                      "unwritten", "state",    "crash",     "overflow",  "non-finite"};
    return kNames[static_cast<uint8_t>(kind)];
}

constexpr const char* NameOf(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

/// One line in a compiler's form.
inline std::string ToString(const Finding& finding) {
    const std::string where = finding.core.empty() ? "" : " (on " + finding.core + ")";
    return finding.file + ":" + std::to_string(finding.line) + ": " + NameOf(finding.severity) + ": " +
           finding.message + where + " [" + NameOf(finding.kind) + "]";
}

/// One JSON object, with a key for each field. The library's two are there only if it has a line.
inline std::string ToJson(const Finding& finding) {
    const auto quoted = detail::emu::JsonString;
    std::string library;
    if (finding.libraryLine != 0) {
        library = ",\"library_file\":" + quoted(finding.libraryFile) +
                  ",\"library_line\":" + std::to_string(finding.libraryLine);
    }
    return "{\"severity\":" + quoted(NameOf(finding.severity)) + ",\"kind\":" + quoted(NameOf(finding.kind)) +
           ",\"file\":" + quoted(finding.file) + ",\"line\":" + std::to_string(finding.line) +
           ",\"core\":" + quoted(finding.core) + ",\"message\":" + quoted(finding.message) +
           ",\"other_file\":" + quoted(finding.otherFile) + ",\"other_line\":" + std::to_string(finding.otherLine) +
           library + "}";
}

}  // namespace cubekit::testing

namespace cubekit::detail::emu {

using testing::Finding;
using testing::Severity;

inline std::string NameOf(const CoreIdentity& core) {
    const char* kind = core.kind == CoreKind::Cube ? "AIC " : core.kind == CoreKind::Vector ? "AIV " : "AI core ";
    return kind + std::to_string(core.Index());
}

/// Whether the line lies in one of the library's own layers, wherever its headers were put.
inline bool IsInLibrary(Site site) {
    const std::string_view file = site.file;
    const size_t root = file.rfind("cubekit/");
    const std::string_view rest = file.substr(root == std::string_view::npos ? file.size() : root + 8);
    constexpr std::string_view kLayers[] = {"ascendc/", "block/",  "epilogue/", "host/",      "kernel/",
                                            "layout/",  "object/", "pipeline/", "scheduler/", "tile/"};
    return std::any_of(std::begin(kLayers), std::end(kLayers),
                       [&](std::string_view layer) { return rest.substr(0, layer.size()) == layer; });
}

/// The line that the user wrote: the instruction's own, or else the call that led into the library.
inline Site UsersLine(const Location& at) { return at.caller.line != 0 && IsInLibrary(at) ? at.caller : at; }

inline std::string LineText(Site site) { return site.file + (":" + std::to_string(site.line)); }

/// Says where in the library the user's call has led. Empty if it has not.
inline std::string DetailOf(const Location& at) {
    const std::string operand = at.operand != nullptr ? std::string("operand ") + at.operand + ", " : "";
    return UsersLine(at) == at ? "" : " (" + operand + "inside the library at " + LineText(at) + ")";
}

/// For the second line that a message names.
inline std::string NameOf(const Location& at) { return LineText(UsersLine(at)) + DetailOf(at); }

/// Keeps one finding per kind, source line and caller: that of the lowest core, whichever thread came first.
class FindingLog {
public:
    /// `core` is null for a fault of the launch itself.
    void Add(Severity severity, FindingKind kind, const Location& site, const CoreIdentity* core, std::string message,
             const Location& other = {}) {
        const uint64_t rank = core == nullptr ? 0 : uint64_t{static_cast<uint8_t>(core->kind)} << 32 | core->Index();
        const Site line = UsersLine(site);
        const Site otherLine = UsersLine(other);
        const Site library = line == site ? Site() : Site(site);
        Entry entry{
            {severity, kind, line.file, line.line, core == nullptr ? "" : NameOf(*core),
             std::move(message.append(DetailOf(site))), otherLine.file, otherLine.line, library.file, library.line},
            rank};
        const Key key{line.file, line.line, kind, severity, library.file, library.line};
        const std::lock_guard<std::mutex> lock(mutex_);
        if (const auto known = entries_.find(key); known == entries_.end() || rank < known->second.rank) {
            entries_[key] = std::move(entry);
        }
    }

    /// For the strict level. Call last, since a warning neither stops a core nor makes its results unknown.
    void MakeWarningsErrors() {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (auto& [key, entry] : entries_) {
            entry.finding.severity = Severity::Error;
        }
    }

    bool IsEmpty() const {
        const std::lock_guard<std::mutex> lock(mutex_);
        return entries_.empty();
    }

    bool HasError() const {
        const std::lock_guard<std::mutex> lock(mutex_);
        return std::any_of(entries_.begin(), entries_.end(),
                           [](const auto& entry) { return entry.second.finding.severity == Severity::Error; });
    }

    std::vector<Finding> Sorted() const {
        const std::lock_guard<std::mutex> lock(mutex_);
        std::vector<Finding> findings;
        findings.reserve(entries_.size());
        for (const auto& [key, entry] : entries_) {
            findings.push_back(entry.finding);
        }
        return findings;
    }

private:
    struct Entry {
        Finding finding;
        uint64_t rank;
    };

    using Key = std::tuple<std::string, uint32_t, FindingKind, Severity, std::string, uint32_t>;

    mutable std::mutex mutex_;
    std::map<Key, Entry> entries_;
};

}  // namespace cubekit::detail::emu
