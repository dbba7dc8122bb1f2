// What a kernel's preprocessed source says about one tiling key. The vendor's build reads the same macros as text.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cubekit/arch/kernel_type.hpp"
#include "tools/operator/family.hpp"

namespace cubekit::folder {

struct KernelScan {
    std::string function;
    size_t parameters = 0;
    std::string templateArguments;  ///< With their brackets; empty if the kernel is no template.
    std::optional<KernelType> type;
    std::string tilingStruct;          ///< Empty if the kernel registers none.
    std::set<uint64_t> testedKeys;     ///< Empty unless the kernel uses the key only to compare it with numbers.
    std::optional<uint64_t> firstKey;  ///< Of a template's first selection.
    bool isSelected = true;            ///< False if a template has no selection with this key.
    std::set<std::string> members;     ///< Of every struct that may be part of the tiling data.
};

/// `source` was preprocessed under CUBEKIT_SCAN, for that key. Throws OperatorError or SyntaxError.
KernelScan ScanKernel(std::string_view source, const std::vector<std::string>& functionNames, const Family& family,
                      uint64_t key);

}  // namespace cubekit::folder
