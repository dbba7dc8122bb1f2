#include "tools/cubekit-cc/tiling_header.hpp"

#include <filesystem>
#include <stdexcept>

#include "tools/cubekit-cc/dependency_rules.hpp"
#include "tools/cubekit-cc/tiling_structs.hpp"
#include "tools/cubekit-cc/tokens.hpp"

namespace cubekit::cc {

std::string WriteTilingHeader(const Words& scan, TemporaryFolder& folder, bool isVerbose) {
    namespace fs = std::filesystem;
    const std::string source = folder.NewFile(".cpp");
    WriteFile(source, "");
    const auto run = [&](const Words& step) {
        const std::string output = folder.NewFile(".txt");
        RunProgram(scan + step + Words{source, "-o", output}, isVerbose, folder.NewFile(".log"),
                   "CUBEKIT_CXX names another compiler");
        return ReadFile(output);
    };
    // The folder is deep, so that a name may climb out of it.
    const std::string top = folder.NewFile(".d");
    const fs::path blanks = top + "/1/2/3/4/5/6";
    fs::create_directories(blanks);
    for (const std::string& name : PrerequisitesIn(run({"-M", "-MG"}))) {
        const fs::path blank = (blanks / name).lexically_normal();
        if (!fs::exists(name) && blank.string().rfind(top + "/", 0) == 0) {
            fs::create_directories(blank.parent_path());
            WriteFile(blank, "");
        }
    }
    TilingStructs structs;
    structs.Read(
        PartsFrom(run({"-E", "-idirafter", blanks}), [](std::string_view file) { return !IsInstalledHeader(file); }));

    std::string text = structs.Definitions(structs.Names(), false);
    // A name that is registered with no key sorts before those with one, and a nested struct's ends in "Op".
    for (const auto& [name, type] : structs.Registered()) {
        if (name != type + "Op") {
            text += type + " CubekitDefaultTiling();\n";
            break;
        }
    }
    std::string header = folder.NewFile(".h");
    WriteFile(header, text);
    return header;
}

}  // namespace cubekit::cc
