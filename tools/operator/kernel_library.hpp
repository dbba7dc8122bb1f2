// An operator's kernel for one key and one set of types, built as a library and loaded.
#pragma once

#include <optional>

#include "cubekit/ascendc/emulated/operator_call.hpp"
#include "tools/operator/host_library.hpp"
#include "tools/operator/kernel_settings.hpp"

namespace cubekit::folder {

struct LoadedKernel {
    int32_t (*launch)(const op::KernelCall& call);
    std::optional<KernelType> type;  ///< Empty if the instructions that it uses decide.
};

/// `typeMacros` are the flags that define DTYPE_X and its kin. With no key, it builds a template's first selection, or
/// else the code of every key. Throws OperatorError.
LoadedKernel LoadKernel(const SourceTree& tree, const BuildCache& cache, const HostLibrary& host,
                        const KernelSettings& settings, const Words& typeMacros, std::optional<uint64_t> key);

}  // namespace cubekit::folder
