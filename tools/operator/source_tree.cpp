#include "tools/operator/source_tree.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>
#include <utility>

#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

constexpr const char* kBlazeReason = "it is part of ops-tensor, which is written in the Tensor API";

bool HasPart(const fs::path& path, const char* part) { return std::find(path.begin(), path.end(), part) != path.end(); }

fs::path RootAbove(const fs::path& start) {
    for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
        if (fs::is_directory(folder / "common/inc") || fs::is_directory(folder / "common/include")) {
            // A family of operators may have a common folder too, and then the repository's is above it.
            const fs::path outer = fs::exists(folder / ".git") ? fs::path() : RootAbove(folder.parent_path());
            return outer.empty() ? folder : outer;
        }
    }
    return {};
}

/// The names in a text's #include lines, whatever conditions they stand under.
Words IncludedNames(const std::string& text) {
    Words names;
    for (size_t at = 0; (at = text.find("include", at + 1)) != std::string::npos;) {
        const size_t open = text.find_first_not_of(" \t", at + sizeof "include" - 1);
        const size_t hash = text.find_last_not_of(" \t", at - 1);
        if (open < text.size() && hash < at && text[hash] == '#' && (text[open] == '"' || text[open] == '<')) {
            names.push_back(text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1));
        }
    }
    return names;
}

size_t SharedDepth(const fs::path& a, const fs::path& b) {
    return static_cast<size_t>(std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first));
}

/// Whether the name's folders come in the file's path in that order. The vendor's copies drop some, such as op_kernel.
bool HasFoldersOf(const fs::path& file, const fs::path& name) {
    auto at = file.begin();
    for (const fs::path& part : name) {
        at = part == ".." || part == "." ? at : std::find(at, file.end(), part);
    }
    return at != file.end();
}

}  // namespace

bool IsUnder(const fs::path& file, const fs::path& folder) {
    return !folder.empty() &&
           std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
}

fs::path OperatorFolderOf(const fs::path& file) {
    for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        if (const fs::path name = folder.filename(); name == "op_host" || name == "op_kernel" || name == "op_graph") {
            return folder.parent_path();
        }
    }
    return {};
}

std::string Squeezed(const std::string& name) {
    std::string letters;
    for (const char c : name) {
        letters.append(c == '_' ? 0 : 1, static_cast<char>(std::tolower(static_cast<unsigned char>(c))));
    }
    return letters;
}

SourceTree::SourceTree(const fs::path& folder, std::string chip, Words flags, const fs::path& opbase)
    : chip_(std::move(chip)), flags_(std::move(flags)) {
    if (!fs::is_directory(folder)) {
        Refuse("{} is not a folder", folder.string());
    }
    for (const char* part : {"op_host", "op_kernel"}) {
        if (!fs::is_directory(folder / part)) {
            Refuse("{} has no {}; give the folder that holds op_host and op_kernel", folder.string(), part);
        }
    }
    folder_ = CanonicalFolder(folder);
    root_ = RootAbove(folder_);
    for (std::string& flag : flags_) {
        if (flag == "-D") {
            Refuse("-D needs the name of a macro");
        }
        if (flag.rfind("-I", 0) == 0) {
            if (!fs::is_directory(flag.substr(2))) {
                Refuse("-I {}: it is not a folder", flag.substr(2));
            }
            flag = "-I" + CanonicalFolder(flag.substr(2)).string();
            root_ =
                root_.empty() ? RootAbove(flag.substr(2)) : root_;  // The operator may be a copy that lies elsewhere.
        }
    }
    root_ = root_.empty() ? folder_ : root_;
    if (ChipFamily().usesOpbase) {
        opbase_ = Opbase(opbase, root_, flags_);
    } else if (!opbase.empty()) {
        Refuse("--opbase serves only the 950's operators, and the chip is {}", chip_);
    }
    std::set<fs::path> tops{root_, folder_};
    for (const fs::path& part : {folder_ / "op_host", folder_ / "op_kernel", root_ / "common"}) {
        if (fs::is_symlink(part)) {
            tops.insert(part);  // The walk follows no other link.
        }
    }
    for (const fs::path& top : tops) {
        for (fs::recursive_directory_iterator entry(top, fs::directory_options::skip_permission_denied);
             entry != end(entry); ++entry) {
            const std::string name = entry->path().filename();
            if (!entry->is_directory()) {
                byName_.emplace(name, entry->path());
            } else if (entry->path() == folder_ || entry->path() == opbase_.Folder() || name[0] == '.' ||
                       name == "tests" || name == "docs" || name.rfind("build", 0) == 0) {
                entry.disable_recursion_pending();
            }
        }
    }
}

const std::string& SourceTree::TextOf(const fs::path& file) const {
    const auto [entry, isNew] = texts_.try_emplace(file);
    if (isNew) {
        entry->second = cc::ReadFile(file);
    }
    return entry->second;
}

std::vector<fs::path> SourceTree::SourcesUnder(const fs::path& folder) const {
    std::vector<fs::path> sources;
    for (const auto& [name, file] : byName_) {
        const std::string_view extension = std::string_view(name).substr(std::min(name.rfind('.'), name.size()));
        if ((extension == ".cpp" || extension == ".cc" || extension == ".asc") && IsUnder(file, folder)) {
            sources.push_back(file);
        }
    }
    std::sort(sources.begin(), sources.end());
    return sources;
}

bool SourceTree::IsForOtherChip(const fs::path& file) const {
    const std::string path = file.lexically_relative(IsUnder(file, folder_) ? folder_ : root_);
    const std::string_view own = ChipFamily().folders;
    for (size_t at = 0; (at = path.find("arch", at)) != std::string::npos; ++at) {
        const bool startsWord = at == 0 || std::isalpha(static_cast<unsigned char>(path[at - 1])) == 0;
        if (startsWord && std::isdigit(static_cast<unsigned char>(path[at + 4])) != 0 &&
            own.find(path.substr(at, 6)) == std::string_view::npos) {
            return true;
        }
    }
    return false;
}

fs::path SourceTree::Search(const std::string& name, const fs::path& includer, const fs::path& source) const {
    const bool isForKernel = HasPart(source, "op_kernel");
    const fs::path home = OperatorFolderOf(includer);
    const auto rank = [&](const fs::path& file) {
        const bool isOtherSide = HasPart(file, isForKernel ? "op_host" : "op_kernel") || HasPart(file, "op_api");
        const bool isOwn = name[0] != '.' && (IsUnder(file, home) || IsUnder(file, OperatorFolderOf(source)));
        const bool isShared = HasPart(file.lexically_relative(root_), "common");
        return std::tuple(file == root_ / name, !isOtherSide, !IsForOtherChip(file), isOwn,
                          IsUnder(file, root_ / "common"), isShared, SharedDepth(file, includer),
                          -static_cast<int64_t>(file.native().size()), file);
    };
    fs::path best;
    const auto [first, last] = byName_.equal_range(fs::path(name).filename());
    for (auto entry = first; entry != last; ++entry) {
        if (entry->second != includer && HasFoldersOf(entry->second, name) &&
            (best.empty() || rank(entry->second) > rank(best))) {
            best = entry->second;
        }
    }
    return best;
}

fs::path SourceTree::Locate(const std::string& name, const fs::path& includer, const fs::path& source) const {
    const bool isTemplate = ChipFamily().usesOpbase && Opbase::IsTemplateHeader(name);
    if (IsUnder(includer, opbase_.Folder()) || (isTemplate && !opbase_.Folder().empty())) {
        return opbase_.Header(name);
    }
    fs::path file = Search(name, includer, source);
    if (file.empty() && isTemplate) {
        Opbase::RefuseWithout(includer, name, root_);
    }
    return file.empty() ? opbase_.Header(name) : file;
}

Includes SourceTree::IncludesOf(const fs::path& source, const BuildCache& cache) const {
    const fs::path deep = "1/2/3/4/5/6";        // So that a name may climb out of it.
    std::map<std::string, fs::path> relocated;  // As under -I, a name leads to one file from every includer.
    std::map<std::string, std::string> forwarders;
    Includes includes{{source}, flags_};
    for (std::vector<fs::path> open{source}; !open.empty();) {
        const fs::path includer = open.back();
        open.pop_back();
        for (const std::string& name : IncludedNames(TextOf(includer))) {
            fs::path file = includer.parent_path() / name;
            for (const std::string& flag : flags_) {
                file = !fs::is_regular_file(file) && flag.rfind("-I", 0) == 0 ? fs::path(flag.substr(2)) / name : file;
            }
            if (!fs::is_regular_file(file)) {
                const fs::path forwarder = (deep / name).lexically_normal();
                file = Locate(name, includer, source);
                if (file.empty() && name.rfind("blaze/", 0) == 0) {
                    forwarders[forwarder] = "#error <" + name + "> is not emulated by cubekit: " + kBlazeReason + "\n";
                }
                if (file.empty() || !IsUnder(forwarder, "1") ||
                    file.native().find_first_of("\"\n") != std::string::npos) {
                    continue;
                }
                file = relocated.emplace(forwarder, file).first->second;
            }
            if (includes.files.insert(file.lexically_normal()).second) {
                open.push_back(file.lexically_normal());
            }
        }
    }
    // The list changes the folder's name, and so the flags, when a new header hides one that an earlier build read.
    for (const fs::path& file : includes.files) {
        forwarders[deep / ".files"] += file.string() + "\n";
    }
    std::map<std::string, std::string> templates;
    for (const auto& [forwarder, file] : relocated) {
        const bool isTemplate = ChipFamily().usesOpbase && Opbase::IsTemplateHeader(forwarder);
        (isTemplate ? templates : forwarders)[forwarder] = "#include \"" + file.string() + "\"\n";
    }
    // These hide the empty headers that cubekit has for sources which serve other chips too.
    if (!templates.empty()) {
        templates[deep / ".files"];
        includes.flags.push_back("-I" + (cache.Files(templates) / deep).string());
    }
    // It comes last, so the system's headers and cubekit's win over any namesake in the tree.
    includes.flags = includes.flags + Words{"-idirafter", cache.Files(forwarders) / deep};
    return includes;
}

}  // namespace cubekit::folder
