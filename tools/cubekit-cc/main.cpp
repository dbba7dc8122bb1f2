// cubekit-cc: compiles unchanged Ascend C for the emulator.
#include <iostream>

#include "tools/cubekit-cc/driver.hpp"
#include "tools/cubekit-cc/installation.hpp"
#include "tools/cubekit-cc/rewriter.hpp"

namespace {

constexpr const char* kUsage = R"(Usage: cubekit-cc [flags] app.asc -o app

Compiles Ascend C for cubekit's emulator. It takes a C++ compiler's usual flags, and:
  --npu-arch=ARCH                dav-2201 (A2 and A3, the default), dav-2002 (310P) or dav-3510 (950)
  --cce-aicore-arch=CORE         the same, by the names of their cores: dav-c220, dav-m200 or dav-c310
  --cce-auto-sync=on|off         the device compiler's automatic synchronisation (default: on for ASC; for CCE
                                 there is none, and a race that it would have mended is a warning)
  -x asc|cce                     treat the files that follow as sources of that language, whatever their names
  --device-rules                 refuse kernels that break the device compiler's language rules
  --instrument                   let the checker see raw pointers, integer overflow and variables that were never set
  --launch-headers=DIR           only write aclrtlaunch_<kernel>.h for each kernel
  --launchers                    define what those headers declare
  --export-kernels               list the kernels and structs in a shared library, as Python's cubekit.compile needs
  --export=INSTANCE              the same, and list an instance of a template too, such as 'Add<half>'
  --tiling-header=FILE           give an operator's kernel the tiling structs of its host side
  --tiling-key=N                 build for one tiling key, which is then a constant even to #if
  --host                         compile plain C++ that uses the emulator's headers
  --prefer-clang                 use only the clang++ on the PATH, if there is one
  --two-passes                   compile for each kind of core, even where one pass would do
  -v                             show the commands that are run
CUBEKIT_CXX names the C++ compiler underneath. CUBEKIT_CHECK=strict checks the device rules if their plugin is
installed, and makes an error of the warning about a launch that the device compiler's host pass would drop.
)";

}  // namespace

int main(int argc, char** argv) {
    using namespace cubekit::cc;
    try {
        const CommandLine line = Parse({argv + 1, argv + argc});
        if (line.goal > CommandLine::Goal::Version) {
            return Build(line);
        }
        if (line.instruments) {  // So that `--instrument --version` says whether that can be had.
            Installation().RequirePlugin("cubekit_instrument", "--instrument");
        }
        std::cout << (line.goal == CommandLine::Goal::Help ? kUsage : "cubekit-cc " CUBEKIT_VERSION "\n");
        return 0;
    } catch (const SyntaxError& error) {
        std::cerr << error.what() << "\n";
        return 1;
    } catch (const std::exception& error) {
        std::cerr << "cubekit-cc: error: " << error.what() << "\n";
        return 2;
    }
}
