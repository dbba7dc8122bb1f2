#include "tools/operator/opbase.hpp"

#include <algorithm>

#include "tools/operator/refuse.hpp"

namespace cubekit::folder {
namespace {

constexpr const char* kTemplateFolder = "pkg_inc/op_common/atvoss";
constexpr const char* kFetchedFolder = "third_party/opbase";

bool IsCheckout(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_directory(folder / kTemplateFolder, ignored);
}

/// The commit that the repository's build fetches; empty if it names none.
std::string PinnedCommit(const fs::path& root) {
    const std::string text = cc::ReadFile(root / "cmake/third_party/opbase.cmake");
    const std::string_view setting = "set(OPBASE_TAG_ID ";
    const size_t at = text.find(setting);
    if (at == std::string::npos) {
        return "";
    }
    return text.substr(at + setting.size(), text.find(')', at) - at - setting.size());
}

}  // namespace

Opbase::Opbase(const fs::path& given, const fs::path& root, const Words& flags) {
    const fs::path named = given.empty() ? fs::path(detail::emu::Environment("CUBEKIT_OPBASE")) : given;
    if (!named.empty() && !IsCheckout(named)) {
        Refuse("{} {}: it is no checkout of opbase, since it has no {}", given.empty() ? "CUBEKIT_OPBASE" : "--opbase",
               named.string(), kTemplateFolder);
    }
    std::vector<fs::path> places(named.empty() ? 0 : 1, named);
    for (const std::string& flag : flags) {
        if (flag.rfind("-I", 0) == 0) {
            const fs::path folder = flag.substr(2);
            places.insert(places.end(), {folder, folder / "..", folder / "../.."});
        }
    }
    for (const char* place : {kFetchedFolder, "../opbase", "../ops-base", "../../ops-base"}) {
        places.push_back(root / place);
    }
    if (const auto found = std::find_if(places.begin(), places.end(), IsCheckout); found != places.end()) {
        folder_ = CanonicalFolder(*found);
    }
}

bool Opbase::IsTemplateHeader(const std::string& name) { return ("/" + name).find("/atvoss/") != std::string::npos; }

fs::path Opbase::Header(const std::string& name) const {
    if (folder_.empty()) {
        return {};
    }
    // The vendor's build also copies the templates beside the kernels.
    const std::string path = IsTemplateHeader(name) ? name.substr(("/" + name).find("/atvoss/")) : name;
    for (const char* top : {"pkg_inc/op_common", "include", "include/op_common", "include/op_common/op_host"}) {
        if (fs::is_regular_file(folder_ / top / path)) {
            return folder_ / top / path;
        }
    }
    return {};
}

std::vector<fs::path> Opbase::Sources() const {
    std::vector<fs::path> sources;
    if (const fs::path top = folder_ / "src/op_common/atvoss"; !folder_.empty() && fs::is_directory(top)) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top)) {
            if (entry.path().extension() == ".cpp") {
                sources.push_back(entry.path());
            }
        }
    }
    return sources;
}

void Opbase::RefuseWithout(const fs::path& includer, const std::string& name, const fs::path& root) {
    const std::string place = root / kFetchedFolder;
    const std::string commit = PinnedCommit(root);
    Refuse(
        "{} includes {}, which is part of the vendor's opbase. Name a checkout of that with --opbase or "
        "CUBEKIT_OPBASE, "
        "or fetch one:\n  git clone https://gitcode.com/cann/opbase.git {}{}",
        includer.string(), name, place, commit.empty() ? "" : fmt::format("\n  git -C {} checkout {}", place, commit));
}

}  // namespace cubekit::folder
