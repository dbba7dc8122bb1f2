// The layer table of docs/architecture.md, enforced file by file.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <string>

namespace {

namespace fs = std::filesystem;

/// What each layer may include, besides itself and whatever those may. The vendor's headers are ends of the chain.
const std::map<std::string, std::set<std::string>>& LayerTable() {
    static const std::map<std::string, std::set<std::string>> table{
        {"base", {}},
        {"arch", {"base"}},
        {"config", {"arch"}},
        {"tiler", {"config"}},
        {"layout", {"arch", "kernel_operator.h"}},
        {"tile", {"layout", "config"}},
        {"pipeline", {"tile"}},
        {"block", {"pipeline"}},
        {"epilogue", {"pipeline"}},
        {"object", {"block", "epilogue"}},
        {"scheduler", {"layout", "config"}},
        {"kernel", {"block", "epilogue", "scheduler"}},
        {"host", {"kernel", "tiler", "acl/acl.h", "fmt"}},
        {"cubekit.hpp", {"host"}},
        {"emu", {"arch", "fmt"}},
        {"testing", {"emu"}},
        {"precompiled.cpp", {"cubekit.hpp"}},
        {"ascendc", {"emu", "kernel", "tiler", "kernel_operator.h", "acl/acl.h"}},
    };
    return table;
}

bool MayInclude(const std::string& layer, const std::string& other) {
    const auto row = LayerTable().find(layer);
    return layer == other || (row != LayerTable().end() &&
                              std::any_of(row->second.begin(), row->second.end(),
                                          [&](const std::string& below) { return MayInclude(below, other); }));
}

/// What is wrong with one line of a file, whose path is relative to include/cubekit; empty if nothing.
std::string Objection(const fs::path& file, const std::string& line) {
    static const std::regex include(R"re(^\s*#\s*include\s*(["<])(cubekit/([^/">]+)|fmt|[^">]+))re");
    static const std::regex backendTest(R"(^\s*#\s*(el)?if.*(__CCE__|__NPU_|CUBEKIT_\w*BACKEND|ASCENDC_CPU_DEBUG))");
    const std::string layer = file.begin()->string();
    const bool isLibrary = !MayInclude(layer, "emu");
    const bool isDeviceCode = MayInclude("kernel", layer);
    if (LayerTable().count(layer) == 0) {
        return "it is in no layer";
    }
    if (isLibrary && line.find("emu::") != std::string::npos) {
        return "the library names the emulator";
    }
    if (line.find('#') == std::string::npos) {
        return "";
    }
    if (isLibrary && file != "base/macros.hpp" && file != "host/launch.hpp" && std::regex_search(line, backendTest)) {
        return "only the macro header and the launch wrapper may test the backend";
    }
    std::smatch match;
    if (!std::regex_search(line, match, include)) {
        return "";
    }
    const std::string target = match[3].matched ? match[3] : match[2];
    if (match[1] == "<" && !match[3].matched && target != "fmt" && target != "kernel_operator.h") {
        const bool isSafe =
            target == "cstdint" || target == "cstddef" || target == "type_traits" || target == "utility";
        return isDeviceCode && !isSafe ? "device code may not include <" + target + ">" : "";
    }
    return MayInclude(layer, target) ? "" : layer + " may not include " + target;
}

TEST(Layers, EveryFileKeepsToTheTable) {
    const fs::path root = fs::path(CUBEKIT_SOURCE_DIR) / "include" / "cubekit";
    int files = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
        const fs::path relative = entry.path().lexically_relative(root);
        std::ifstream file(entry.path());
        files += entry.is_regular_file() ? 1 : 0;
        for (std::string line; entry.is_regular_file() && std::getline(file, line);) {
            EXPECT_EQ(Objection(relative, line), "") << relative << ": " << line;
        }
    }
    EXPECT_GT(files, 50);
}

TEST(Layers, TheCheckCanFail) {
    EXPECT_NE(Objection("tile/x.hpp", R"(#include "cubekit/emu/emulator.hpp")"), "");
    EXPECT_NE(Objection("host/x.hpp", R"(#include <cubekit/testing/emulation.hpp>)"), "");
    EXPECT_NE(Objection("block/x.hpp", R"(#include "cubekit/epilogue/x.hpp")"), "");
    EXPECT_NE(Objection("block/x.hpp", R"(#include "../emu/emulator.hpp")"), "");
    EXPECT_NE(Objection("config/x.hpp", R"(#include "kernel_operator.h")"), "");
    EXPECT_NE(Objection("kernel/x.hpp", "#include <vector>"), "");
    EXPECT_NE(Objection("kernel/x.hpp", "#ifdef __CCE__"), "");
    EXPECT_NE(Objection("kernel/x.hpp", "AscendC::emu::State();"), "");
    EXPECT_EQ(Objection("kernel/x.hpp", R"(#include "cubekit/base/macros.hpp")"), "");
}

}  // namespace
