// An operator's folder, and the repository around it, whose other folders hold shared headers and sources.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/operator/build_cache.hpp"
#include "tools/operator/family.hpp"
#include "tools/operator/opbase.hpp"

namespace cubekit::folder {

/// The headers that a source reaches, and the flags that let a compiler find them.
struct Includes {
    std::set<fs::path> files;
    Words flags;
};

class SourceTree {
public:
    /// `chip` is a name such as "ascend910b". `flags` are the user's -I and -D, and `opbase` is a checkout that the
    /// user names. Throws OperatorError.
    SourceTree(const fs::path& folder, std::string chip, Words flags, const fs::path& opbase = {});

    const fs::path& Folder() const { return folder_; }
    /// The nearest folder above with common/inc or common/include, or else the operator's own.
    const fs::path& Root() const { return root_; }
    const std::string& Chip() const { return chip_; }
    const Family& ChipFamily() const { return FamilyNamed(chip_); }
    /// There is none for a chip whose operators do not use it.
    const Opbase& Library() const { return opbase_; }
    const std::string& TextOf(const fs::path& file) const;

    /// The C++ sources in a folder of the tree and below it, in order of their paths.
    std::vector<fs::path> SourcesUnder(const fs::path& folder) const;
    bool IsForOtherChip(const fs::path& file) const;

    /// The vendor's builds add many include folders, and copy kernels into another layout. So a header that is not
    /// where its name says is looked for in the whole tree, and reached through a forwarding file in the cache.
    Includes IncludesOf(const fs::path& source, const BuildCache& cache) const;

private:
    /// Empty if there is none.
    fs::path Search(const std::string& name, const fs::path& includer, const fs::path& source) const;
    /// In the tree or in opbase. Empty if there is none.
    fs::path Locate(const std::string& name, const fs::path& includer, const fs::path& source) const;

    fs::path folder_;
    fs::path root_;
    std::string chip_;
    Words flags_;
    Opbase opbase_;
    std::multimap<std::string, fs::path> byName_;
    mutable std::map<fs::path, std::string> texts_;
};

bool IsUnder(const fs::path& file, const fs::path& folder);
/// The folder that holds the file's op_host, op_kernel or op_graph; empty if there is none.
fs::path OperatorFolderOf(const fs::path& file);
/// In lower case and with no underscores, so that AddRmsNorm equals add_rms_norm.
std::string Squeezed(const std::string& name);

}  // namespace cubekit::folder
