// For libFuzzer: a header is read or refused with a reason, and nothing else happens.
#include <cstdlib>
#include <sstream>

#include "tools/cubekit/npy.hpp"
#include "tools/cubekit/options.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    std::istringstream file(std::string(data, data + size));
    try {
        if (cubekit::tool::ReadNpyHeader(file).type == cubekit::DataType::None) {
            std::abort();
        }
    } catch (const cubekit::tool::InputError&) {
    }
    return 0;
}
