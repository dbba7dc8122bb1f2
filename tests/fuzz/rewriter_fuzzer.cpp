// For libFuzzer: in every pass, a source is refused with its line, or rewritten with no line added or removed.
#include <algorithm>
#include <cstdlib>

#include "tools/cubekit-cc/rewriter.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace cubekit::cc;
    const std::string source(data, data + size);
    const auto lines = [](const std::string& text) { return std::count(text.begin(), text.end(), '\n'); };
    for (const Pass pass : {Pass::Only, Pass::Host, Pass::Cube}) {
        try {
            const Rewritten rewritten = Rewrite(source, {2201, pass, LauncherOptions{true, true}});
            if (lines(rewritten.text) != lines(source)) {
                std::abort();
            }
        } catch (const SyntaxError&) {
        }
    }
    return 0;
}
