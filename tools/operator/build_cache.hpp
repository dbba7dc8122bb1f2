// Runs cubekit-cc, and keeps each result until a file that went into it changes.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tools/cubekit-cc/process.hpp"

namespace cubekit::folder {

namespace fs = std::filesystem;
using cc::Words;
using cc::operator+;  // NOLINT(misc-unused-using-decls)

/// It lies in CUBEKIT_CACHE, or else in the user's cache folder. An entry appears whole or not at all, so several
/// processes and threads may share it. Members throw OperatorError.
class BuildCache {
public:
    explicit BuildCache(const std::string& compiler);

    /// A folder with these files, by their paths in it and their texts.
    fs::path Files(const std::map<std::string, std::string>& files) const;

    /// The output of cubekit-cc with these arguments, under the name `file`. `subject` names it in a refusal. A changed
    /// output has a new path, so a library can be loaded beside its older self.
    fs::path Build(const Words& arguments, const std::string& file, const std::string& subject) const;

    /// Whether cubekit-cc has what --instrument needs.
    bool CanInstrument() const;

private:
    fs::path NewFolder() const;
    /// Moves a new folder into its place, unless another process was quicker.
    static void Publish(const fs::path& from, const fs::path& to);

    std::string compiler_;
    std::string identity_;  ///< Of the compilers.
    fs::path root_;
};

/// Refuses a path with a character that #include lines and make rules cannot spell.
fs::path CanonicalFolder(const fs::path& folder);

/// Loads a library for good, and finds one of its functions.
void* LoadFunction(const fs::path& library, const char* name);

}  // namespace cubekit::folder
