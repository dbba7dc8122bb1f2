// A source that cubekit-cc compiles once for each kind of core. The host's copy of a kernel is a stub, which calls the
// running core's half.
#pragma once

#include "cubekit/ascendc/emulated/kernel_type.hpp"

namespace cubekit::detail::emu {

/// `Tag` is the class that the rewriter puts around a kernel's body.
template <class Tag>
struct OfferedHalf {
    static KernelHalf half;
};

template <class Tag>
KernelHalf OfferedHalf<Tag>::half CUBEKIT_EARLY{thisFile, Tag::Signature(), Tag::kIsCube, Tag::Entry()};

// A half has its own copies of type records, so the sanitizer would take its function for one of another type.
template <class... Parameters, class... Arguments>
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void CallHalf(const SourceFile& file, const char* signature, Site site, Arguments&... arguments) {
    const bool isCube = State().identity.kind == CoreKind::Cube;
    const KernelHalf* found = nullptr;
    for (const KernelHalf* half = file.halves; half != nullptr; half = half->next) {
        if (half->isCube != isCube || __builtin_strcmp(half->signature, signature) != 0) {
            continue;
        }
        if (found != nullptr) {
            Fail(FindingKind::Launch, site,
                 "two kernels have the signature {}; give their template arguments distinct names", {signature});
        }
        found = half;
    }
    if (found == nullptr) {
        Fail(FindingKind::Launch, site, "the {} pass has no {}; define and launch a kernel alike in every pass",
             {isCube ? "cube" : "vector", signature});
    }
    reinterpret_cast<void (*)(Parameters...)>(found->entry)(arguments...);
}

}  // namespace cubekit::detail::emu
