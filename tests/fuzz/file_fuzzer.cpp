// For libFuzzer: a file of the format that CUBEKIT_FUZZED names is read or refused with a reason, and nothing else
// happens.
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "cubekit/host/tuning_file.hpp"
#include "tools/cubekit/safetensors.hpp"
#include "tools/cubekit/shape_list.hpp"

namespace cubekit::tool {

/// False if what was read makes no sense.
bool ReadAs(const std::string& format, const std::string& bytes) {
    std::istringstream file(bytes);
    if (format == "npy") {
        return ReadNpyHeader(file).type != DataType::None;
    }
    if (format == "safetensors") {
        const StoredTensor tensor = FindTensor(file, bytes.size(), std::nullopt, NpyTypes::OfOperators);
        return tensor.offset + tensor.bytes <= bytes.size();
    }
    if (format == "shapes") {
        std::ofstream("shapes.csv", std::ios::binary) << bytes;
        return !ReadShapeList("shapes.csv").rows.empty();
    }
    static_cast<void>(ParseTuningTable(bytes, kChips[0]));
    return true;
}

}  // namespace cubekit::tool

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const char* format = std::getenv("CUBEKIT_FUZZED");
    try {
        if (format == nullptr || !cubekit::tool::ReadAs(format, {data, data + size})) {
            std::abort();
        }
    } catch (const cubekit::tool::InputError&) {
    } catch (const cubekit::TableError&) {
    }
    return 0;
}
