#include "tools/operator/build_cache.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "tools/cubekit-cc/dependency_rules.hpp"
#include "tools/cubekit-cc/tokens.hpp"
#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

using detail::emu::Environment;

std::string HashOf(const std::string& text) { return fmt::format("{:016x}", std::hash<std::string>()(text)); }

/// Changes when the file does.
std::string StampOf(const std::string& file) {
    std::error_code ignored;
    return fmt::format("{} {} {}\n", fs::last_write_time(file, ignored).time_since_epoch().count(),
                       fs::file_size(file, ignored), file);
}

std::string StampsOf(const std::string& rules) {
    std::string stamps;
    for (const std::string& file : cc::PrerequisitesIn(rules)) {
        stamps += StampOf(file);
    }
    return stamps;
}

fs::path CacheFolder() {
    if (!Environment("CUBEKIT_CACHE").empty()) {
        return Environment("CUBEKIT_CACHE");
    }
    if (!Environment("XDG_CACHE_HOME").empty()) {
        return Environment("XDG_CACHE_HOME") + "/cubekit";
    }
    if (Environment("HOME").empty()) {
        Refuse("there is no folder for the builds; set CUBEKIT_CACHE");
    }
    return Environment("HOME") + "/.cache/cubekit";
}

/// A compiler's first lines hold the cause.
std::string Head(const std::string& log) {
    constexpr int kLines = 60;
    std::istringstream lines(log);
    std::string head;
    int count = 0;
    for (std::string line; count < kLines && std::getline(lines, line); ++count) {
        head += "\n" + line;
    }
    return head;
}

}  // namespace

BuildCache::BuildCache(const std::string& compiler)
    : compiler_(compiler.find('/') == std::string::npos ? cc::FindProgram({compiler}) : compiler),
      root_(fs::absolute(CacheFolder())) {
    if (!fs::exists(compiler_)) {
        Refuse("cannot find {}, which builds operators", compiler);
    }
    // At the strict level cubekit-cc refuses more, so a build of another level cannot stand for it.
    identity_ =
        StampOf(compiler_) + Environment("CUBEKIT_CXX") + (Environment("CUBEKIT_CHECK") == "strict" ? " strict" : "");
    std::error_code error;
    if (fs::create_directories(root_, error); error) {
        Refuse("cannot make {}: {}; CUBEKIT_CACHE names another folder", root_.string(), error.message());
    }
}

bool BuildCache::CanInstrument() const {
    return cc::RunProgram({compiler_, "--instrument", "--version"}, false, "/dev/null", "it is built with cubekit");
}

fs::path BuildCache::NewFolder() const {
    std::string path = root_ / "new-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) {
        Refuse("cannot write in {}: {}; CUBEKIT_CACHE names another folder", root_.string(), std::strerror(errno));
    }
    return path;
}

void BuildCache::Publish(const fs::path& from, const fs::path& to) {
    std::error_code taken;
    fs::rename(from, to, taken);
    fs::remove_all(from);
}

fs::path BuildCache::Files(const std::map<std::string, std::string>& files) const {
    std::string all;
    for (const auto& [name, text] : files) {
        all.append(name).append(1, '\0').append(text).append(1, '\0');
    }
    fs::path folder = root_ / HashOf(all);
    if (!fs::exists(folder)) {
        const fs::path fresh = NewFolder();
        for (const auto& [name, text] : files) {
            fs::create_directories((fresh / name).parent_path());
            cc::WriteFile(fresh / name, text);
        }
        Publish(fresh, folder);
    }
    return folder;
}

fs::path BuildCache::Build(const Words& arguments, const std::string& file, const std::string& subject) const {
    // An entry holds the rule that lists its files, and a folder for their present state.
    const fs::path entry = root_ / HashOf(fmt::format("{}\n{}\n{}", identity_, file, fmt::join(arguments, "\n")));
    if (fs::path known = entry / HashOf(StampsOf(cc::ReadFile(entry / "rule"))) / file; fs::exists(known)) {
        return known;
    }
    const fs::path fresh = NewFolder();
    cc::WriteFile(fresh / "log", "");
    const fs::file_time_type start = fs::last_write_time(fresh / "log");
    if (!cc::RunProgram(Words{compiler_} + arguments + Words{"-MD", "-MF", fresh / "rule", "-o", fresh / file}, false,
                        fresh / "log", "it is built with cubekit")) {
        const std::string log = cc::ReadFile(fresh / "log");
        fs::remove_all(fresh);
        Refuse("{} does not build:{}", subject, Head(log));
    }
    if (fs::path(file).extension() == ".ii") {  // The scans need no more than this.
        cc::WriteFile(fresh / file, cc::PartsFrom(cc::ReadFile(fresh / file), cc::MayHoldTilingStructs));
    }
    const std::string rule = cc::ReadFile(fresh / "rule");
    const Words inputs = cc::PrerequisitesIn(rule);
    const bool isStale = std::any_of(inputs.begin(), inputs.end(), [&](const std::string& input) {
        std::error_code ignored;
        return fs::last_write_time(input, ignored) > start &&
               fs::last_write_time(input, ignored) <= fs::file_time_type::clock::now();
    });
    // A file that was saved during the build may not be in it, so such a result serves this run alone.
    const fs::path state = entry / HashOf(StampsOf(rule) + (isStale ? fresh.string() : ""));
    fs::create_directories(entry);
    for (const fs::directory_entry& older : fs::directory_iterator(entry)) {
        if (std::error_code ignored; older.is_directory() && older.path() != state) {
            fs::remove_all(older, ignored);
        }
    }
    std::error_code isAbsent;
    fs::rename(fresh / "rule", entry / "rule", isAbsent);
    Publish(fresh, state);
    return state / file;
}

fs::path CanonicalFolder(const fs::path& folder) {
    fs::path path = fs::canonical(folder);
    if (path.native().find_first_of("\"\\\n") != std::string::npos) {
        Refuse("{} has a quote, a backslash or a line break in its path, which a compiler cannot take", path.string());
    }
    return path;
}

void* LoadFunction(const fs::path& library, const char* name) {
    void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* function = handle != nullptr ? dlsym(handle, name) : nullptr;
    if (function == nullptr) {
        Refuse("cannot load the operator: {}", dlerror());
    }
    return function;
}

}  // namespace cubekit::folder
