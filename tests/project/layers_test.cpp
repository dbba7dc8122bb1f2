// The layer table of docs/architecture.md, enforced file by file.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace cubekit::test::layers {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Edges by their start.
using Graph = std::map<std::string, std::set<std::string>>;
/// The text of each file, by its path from include/cubekit.
using Tree = std::map<std::string, std::string>;

/// What each layer may include, besides itself and whatever those may. A file belongs to the longest row that its path
/// starts with. The library sees the vendor's two headers as ends of the chain, because on an NPU they are not ours.
const Graph& LayerTable() {
    static const Graph table{
        {"base", {}},
        {"arch", {"base"}},
        {"config", {"arch"}},
        {"tiler", {"config"}},
        {"layout", {"arch", "kernel_operator.h"}},
        {"tile/common", {"layout", "config"}},
        {"tile/a2", {"tile/common"}},
        {"tile/310p", {"tile/common"}},
        {"tile/950", {"tile/common"}},
        {"tile", {"tile/a2", "tile/310p", "tile/950"}},
        {"pipeline", {"tile"}},
        {"block", {"pipeline"}},
        {"epilogue", {"pipeline"}},
        {"scheduler", {"layout", "config"}},
        {"quant", {"epilogue"}},
        {"kernel", {"block", "quant", "scheduler"}},
        {"object", {"block", "epilogue"}},
        {"host", {"kernel", "tiler", "acl/acl.h", "fmt"}},
        {"cubekit.hpp", {"host", "object"}},
        {"precompiled.cpp", {"cubekit.hpp"}},

        {"emu/isa", {"arch"}},
        {"emu/control", {"emu/isa", "fmt"}},
        {"emu/memory", {"emu/isa"}},
        {"emu/compute", {"emu/memory", "emu/control"}},
        {"emu/instructions", {"emu/compute"}},
        {"emu/check", {"emu/instructions"}},
        {"emu/timing", {"emu/instructions"}},
        {"emu/launch", {"emu/check", "emu/timing"}},
        {"emu", {"emu/launch"}},
        {"testing", {"emu"}},
        {"runtime", {"host", "testing"}},

        {"ascendc/950/small_floats.hpp", {"emu"}},
        {"ascendc/emulated/language.hpp", {"emu"}},
        {"ascendc/emulated/element_types.hpp", {"ascendc/emulated/language.hpp", "ascendc/950/small_floats.hpp"}},
        {"ascendc/950/pair_types.hpp", {"ascendc/emulated/element_types.hpp"}},
        {"ascendc/950/vector/type_lists.hpp", {"ascendc/950/pair_types.hpp"}},
        {"ascendc/emulated", {"ascendc/950/vector/type_lists.hpp"}},
        {"ascendc/950/vector", {"ascendc/emulated"}},
        {"ascendc/950/advanced", {"ascendc/advanced", "ascendc/950/vector"}},
        {"ascendc/advanced/advanced.hpp", {"ascendc/950/advanced"}},
        {"ascendc/advanced", {"ascendc/emulated"}},
        {"ascendc", {"ascendc/advanced/advanced.hpp", "kernel_operator.h", "acl/acl.h"}},
        {"ascendc/kernel_tiling", {"config", "ascendc/advanced"}},
        {"ascendc/tiling/advanced", {"ascendc", "ascendc/tiling/platform", "ascendc/graph"}},
        {"ascendc/tiling",
         {"ascendc/tiling/advanced", "ascendc/kernel_tiling", "ascendc/register/tilingdata_base.h", "tiler"}},
        {"ascendc/tiling/platform", {"ascendc/emulated", "ascendc/platform"}},
        {"ascendc/platform", {"arch"}},
        {"ascendc/platform/platform_info.h", {"ascendc/tiling/platform"}},
        {"ascendc/graph", {}},
        {"ascendc/securec.h", {}},
        {"ascendc/base", {}},
        {"ascendc/utils/log", {"ascendc/base"}},
        {"ascendc/ascendc", {"ascendc/emulated", "ascendc/graph"}},
        {"ascendc/register/tilingdata_base.h", {"ascendc/graph", "ascendc/securec.h"}},
        {"ascendc/register", {"ascendc/exe_graph", "ascendc/base", "ascendc/register/tilingdata_base.h"}},
        {"ascendc/op_common", {"ascendc", "ascendc/register"}},
        {"ascendc/cubekit_operator_folder.h", {"ascendc/graph", "testing"}},
        {"ascendc/exe_graph", {"ascendc/tiling/platform", "ascendc/graph", "ascendc/securec.h"}},
        {"ascendc/cubekit_operator.h", {"ascendc", "ascendc/exe_graph"}},
        {"ascendc/lib", {"ascendc/tiling", "object"}},
        {"ascendc/cubekit_type_macros.h", {"ascendc/cubekit_operator.h", "ascendc/tiling"}},
    };
    return table;
}

/// A path that is in no row stands for itself.
std::string LayerOf(const std::string& file) {
    for (fs::path path = file; path.has_relative_path(); path = path.parent_path()) {
        if (LayerTable().count(path.string()) != 0) {
            return path.string();
        }
    }
    return file;
}

bool MayInclude(const std::string& layer, const std::string& other) {
    const auto row = LayerTable().find(layer);
    return layer == other || (row != LayerTable().end() &&
                              std::any_of(row->second.begin(), row->second.end(),
                                          [&](const std::string& below) { return MayInclude(below, other); }));
}

bool StartsWith(const std::string& text, const std::string& start) { return text.rfind(start, 0) == 0; }

bool IsForwarder(const Tree& tree, const std::string& file) {
    return tree.count(file) != 0 && StartsWith(tree.at(file), "// Moved.");
}

struct Include {
    std::string target;  ///< From include/cubekit if it is ours. Empty if the line is no include.
    bool isStandard = false;
};

Include IncludeIn(const std::string& line) {
    static const std::regex include(R"re(^\s*#\s*include\s*(["<])(cubekit/)?([^">]+))re");
    std::smatch match;
    if (line.find("include") == std::string::npos || !std::regex_search(line, match, include)) {
        return {};
    }
    const std::string target = StartsWith(match[3], "fmt/") ? "fmt" : match[3].str();
    const bool isInTable = target == "fmt" || target == "kernel_operator.h" || target == "acl/acl.h";
    return {target, match[1] == "<" && !match[2].matched && !isInTable};
}

/// What is wrong with one line of a file; empty if nothing.
std::string Objection(const Tree& tree, const std::string& file, const std::string& line) {
    static const std::regex backendTest(R"(^\s*#\s*(el)?if.*(__CCE__|__NPU_|CUBEKIT_\w*BACKEND|ASCENDC_CPU_DEBUG))");
    static const std::set<std::string> safeOnDevice{"cstdint", "cstddef", "type_traits", "utility"};
    const std::string layer = LayerOf(file);
    const bool isLibrary = MayInclude("precompiled.cpp", layer);
    if (isLibrary && line.find("emu::") != std::string::npos) {
        return "the library names the emulator";
    }
    if (isLibrary && file != "base/macros.hpp" && file != "host/launch.hpp" && line.find('#') != std::string::npos &&
        std::regex_search(line, backendTest)) {
        return "only the macro header and the launch wrapper may test the backend";
    }
    const auto [target, isStandard] = IncludeIn(line);
    if (isLibrary && target == "kernel_operator.h" && file != "layout/basic_api.hpp") {
        return "the library includes layout/basic_api.hpp, which leaves out the high-level API";
    }
    if (isStandard) {
        const bool isDeviceCode = MayInclude("kernel", layer) || layer == "object";
        return isDeviceCode && safeOnDevice.count(target) == 0 ? "device code may not include <" + target + ">" : "";
    }
    if (IsForwarder(tree, target)) {
        return target + " only forwards; include the header that it names";
    }
    return target.empty() || MayInclude(layer, LayerOf(target)) ? "" : layer + " may not include " + LayerOf(target);
}

/// Calls `visit(file, line)`. A forwarder keeps its old path, so no rule applies to it.
template <class Visit>
void ForEachLine(const Tree& tree, const Visit& visit) {
    for (const auto& [file, text] : tree) {
        std::istringstream lines(IsForwarder(tree, file) ? "" : text);
        for (std::string line; std::getline(lines, line);) {
            visit(file, line);
        }
    }
}

std::vector<std::string> Objections(const Tree& tree) {
    std::vector<std::string> all;
    for (const auto& [file, text] : tree) {
        if (LayerTable().count(LayerOf(file)) == 0) {
            all.push_back(file + " is in no layer");
        }
    }
    ForEachLine(tree, [&](const std::string& file, const std::string& line) {
        if (const std::string objection = Objection(tree, file, line); !objection.empty()) {
            all.push_back(std::string(file).append(": ").append(objection).append(": ").append(line));
        }
    });
    return all;
}

/// The vendor's header names count here as the files of ascendc/ that they are on the host.
Graph FileGraph(const Tree& tree) {
    Graph graph;
    ForEachLine(tree, [&](const std::string& file, const std::string& line) {
        const auto [target, isStandard] = IncludeIn(line);
        for (const std::string& path : {target, "ascendc/" + target}) {
            if (!isStandard && tree.count(path) != 0) {
                graph[file].insert(path);
            }
        }
    });
    return graph;
}

/// The vendor chose the paths of its headers, so each of those counts as a folder of its own. So does a file that is a
/// layer by itself.
Graph FolderGraph(const Graph& files) {
    const auto folderOf = [](const fs::path& file) {
        const bool standsAlone =
            file.extension() == ".h" || !file.has_parent_path() || LayerTable().count(file.string()) != 0;
        return standsAlone ? file.string() : file.parent_path().string();
    };
    Graph graph;
    for (const auto& [file, targets] : files) {
        for (const std::string& target : targets) {
            if (folderOf(file) != folderOf(target)) {
                graph[folderOf(file)].insert(folderOf(target));
            }
        }
    }
    return graph;
}

/// Extends `path` until it meets itself. Nodes in `done` are known to lead to no cycle.
bool FindCycle(const Graph& graph, const std::string& node, std::vector<std::string>& path,
               std::set<std::string>& done) {
    if (const auto first = std::find(path.begin(), path.end(), node); first != path.end()) {
        path.erase(path.begin(), first);
        return true;
    }
    if (graph.count(node) == 0 || !done.insert(node).second) {
        return false;
    }
    path.push_back(node);
    for (const std::string& next : graph.at(node)) {
        if (FindCycle(graph, next, path, done)) {
            return true;
        }
    }
    path.pop_back();
    return false;
}

/// The nodes of one cycle, in order; empty if there is none.
std::vector<std::string> CycleIn(const Graph& graph) {
    std::vector<std::string> path;
    std::set<std::string> done;
    for (const auto& [node, targets] : graph) {
        if (FindCycle(graph, node, path, done)) {
            break;
        }
    }
    return path;
}

Tree TreeAt(const char* folder) {
    const fs::path root = fs::path(CUBEKIT_SOURCE_DIR) / folder;
    Tree tree;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
        if (entry.is_regular_file()) {
            std::ostringstream text;
            text << std::ifstream(entry.path()).rdbuf();
            tree[entry.path().lexically_relative(root).string()] = text.str();
        }
    }
    EXPECT_GT(tree.size(), 20U);
    return tree;
}

TEST(Layers, EveryFileKeepsToTheTable) {
    ASSERT_THAT(CycleIn(LayerTable()), IsEmpty());
    for (const std::string& objection : Objections(TreeAt("include/cubekit"))) {
        ADD_FAILURE() << objection;
    }
}

TEST(Layers, NeitherFilesNorFoldersIncludeEachOtherInACycle) {
    const Graph files = FileGraph(TreeAt("include/cubekit"));
    EXPECT_GT(files.size(), 100U);
    EXPECT_THAT(CycleIn(files), IsEmpty());
    EXPECT_THAT(CycleIn(FolderGraph(files)), IsEmpty());
}

TEST(Layers, OnlyTheCoreTopologyAsksWhetherCoresAreSeparated) {
    const std::string word = "isSeparated";
    std::vector<std::string> reads;
    for (const char* folder : {"include", "tools"}) {
        ForEachLine(TreeAt(folder), [&](const std::string& file, const std::string& line) {
            for (size_t at = line.find(word); at != std::string::npos; at = line.find(word, at + 1)) {
                reads.push_back(file);
            }
        });
    }
    const size_t declarations = 1;
    EXPECT_LE(reads.size(), 12 + declarations) << "Ask for an ability instead: " << ::testing::PrintToString(reads);
}

TEST(Layers, TheCheckCanFail) {
    const auto objections = [](const char* file, const char* line) {
        return Objections({{file, line}, {"tile/old.hpp", "// Moved.\n#include \"cubekit/pipeline/new.hpp\""}});
    };
    const std::pair<const char*, const char*> faults[] = {
        {"tile/x.hpp", R"(#include "cubekit/emu/emulator.hpp")"},
        {"tile/a2/x.hpp", R"(#include "cubekit/tile/310p/x.hpp")"},
        {"host/x.hpp", "#include <cubekit/testing/emulation.hpp>"},
        {"host/x.hpp", R"(#include "cubekit/object/matmul.hpp")"},
        {"block/x.hpp", R"(#include "cubekit/epilogue/x.hpp")"},
        {"block/x.hpp", R"(#include "../emu/emulator.hpp")"},
        {"block/x.hpp", R"(#include "cubekit/tile/old.hpp")"},
        {"config/x.hpp", R"(#include "kernel_operator.h")"},
        {"kernel/x.hpp", R"(#include "kernel_operator.h")"},
        {"kernel/x.hpp", "#include <vector>"},
        {"object/x.hpp", "#include <vector>"},
        {"kernel/x.hpp", "#ifdef __CCE__"},
        {"kernel/x.hpp", "AscendC::emu::State();"},
        {"emu/check/x.hpp", R"(#include "cubekit/emu/timing/x.hpp")"},
        {"emu/instructions/x.hpp", R"(#include "cubekit/emu/launch/core.hpp")"},
        {"ascendc/emulated/x.hpp", R"(#include "cubekit/tiler/x.hpp")"},
        {"elsewhere/x.hpp", ""},
    };
    for (const auto& [file, line] : faults) {
        EXPECT_THAT(objections(file, line), ElementsAre(HasSubstr(file))) << line;
    }
    EXPECT_THAT(objections("kernel/x.hpp", R"(#include "cubekit/base/macros.hpp")"), IsEmpty());
}

TEST(Layers, TheSearchForCyclesCanFail) {
    Tree tree{{"a/1.hpp", R"(#include "cubekit/a/b/2.hpp")"},
              {"a/b/2.hpp", R"(#include "cubekit/a/3.hpp")"},
              {"a/3.hpp", ""}};
    EXPECT_THAT(CycleIn(FileGraph(tree)), IsEmpty());
    EXPECT_THAT(CycleIn(FolderGraph(FileGraph(tree))), ElementsAre("a", "a/b"));
    tree["a/3.hpp"] = R"(#include "cubekit/a/b/2.hpp")";
    EXPECT_THAT(CycleIn(FileGraph(tree)), ElementsAre("a/b/2.hpp", "a/3.hpp"));
}

}  // namespace
}  // namespace cubekit::test::layers
