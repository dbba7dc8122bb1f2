#include "tools/cubekit-cc/merge.hpp"

#include <sstream>

namespace cubekit::cc {
namespace {

/// The names of the writable variables in a listing of nm's System V form, a line each.
std::string VariablesIn(const std::string& listing) {
    std::istringstream lines(listing);
    std::string names;
    for (std::string line; std::getline(lines, line);) {
        const std::string section = line.substr(line.rfind('|') + 1);
        const auto isIn = [&](const char* prefix) { return section.rfind(prefix, 0) == 0; };
        if ((isIn(".data") && !isIn(".data.rel.ro")) || isIn(".bss") || isIn(".tdata") || isIn(".tbss")) {
            names += line.substr(0, line.find_first_of(" |")) + "\n";
        }
    }
    return names;
}

}  // namespace

bool MergePasses(const std::string& host, const Words& halves, const std::string& output, TemporaryFolder& folder,
                 bool isVerbose, bool hasCoverage) {
    const auto run = [&](const Words& command, const std::string& log = "") {
        return RunProgram(command, isVerbose, log, "two passes need GNU binutils");
    };
    const std::string listing = folder.NewFile(".txt");
    if (!run({"nm", "--format=sysv", "--extern-only", "--defined-only", host}, listing)) {
        return false;
    }
    // The file's own record is among them, so the list is never empty, which objcopy would take for "all".
    const std::string shared = folder.NewFile(".txt");
    WriteFile(shared, VariablesIn(ReadFile(listing)));
    const std::string merged = folder.NewFile(".o");
    Words link{"ld", "-r", "-o", merged, host};
    for (const std::string& half : halves) {
        link.push_back(folder.NewFile(".o"));
        // Left in their groups, a half's inline functions would be dropped as duplicates of the other's. Of its
        // initialisers only those of priority 200 stay, which register its kernels.
        Words strip{"objcopy",
                    "--keep-global-symbols=" + shared,
                    "--weaken-symbols=" + shared,
                    "--remove-section=.init_array*",
                    "--remove-section=!.init_array.*0200",
                    "--remove-section=!.init_array.200",
                    "--remove-section=.fini_array*"};
        if (hasCoverage) {  // The counters register themselves too: under g++ at priority 100, and under clang at 0.
            strip = strip + Words{"--remove-section=!.init_array.00100", "--remove-section=!.fini_array.00100",
                                  "--remove-section=!.init_array.0"};
        }
        if (!run({"ld", "-r", "--force-group-allocation", "-o", link.back(), half}) ||
            !run(strip + Words{link.back()})) {
            return false;
        }
    }
    return run(link) && run({"objcopy", "--localize-symbol=cubekit_this_file", merged, output});
}

}  // namespace cubekit::cc
