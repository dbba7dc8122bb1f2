// The only library header that knows which compiler is reading it.
#pragma once

#include <cstddef>

// cubekit-cc defines __CCE__ too, as Ascend C programs expect, so it also defines CUBEKIT_HOST_BACKEND. With
// CUBEKIT_ASCEND_BACKEND it is given the same text as the device compiler.
#if defined(__CCE__) && (!defined(CUBEKIT_HOST_BACKEND) || defined(CUBEKIT_ASCEND_BACKEND))
#define CUBEKIT_FOR_DEVICE_COMPILER
#define CUBEKIT_DEVICE __forceinline__[aicore]
#define CUBEKIT_HOST_DEVICE __forceinline__[host, aicore]
#define CUBEKIT_ON_HOST_BACKEND(...)
#elif defined(CUBEKIT_DEVICE_RULES)  // The clang plugin that checks device code reads these marks.
#define CUBEKIT_DEVICE __attribute__((annotate("aicore"))) inline
#define CUBEKIT_HOST_DEVICE __attribute__((annotate("host, aicore"))) inline
#define CUBEKIT_ON_HOST_BACKEND(...)
#else
// On the emulator a kernel only issues instructions, so optimising it for size costs little, and compiles faster.
#define CUBEKIT_DEVICE inline __attribute__((cold))
#define CUBEKIT_HOST_DEVICE inline
/// A check in a kernel that calls host code, and so is left out of device builds.
#define CUBEKIT_ON_HOST_BACKEND(...) __VA_ARGS__
#endif

// The device compiler's host pass does not define __NPU_ARCH__, and all passes must launch the same kernel.
#if defined(CUBEKIT_NPU_ARCH)
#if defined(__NPU_ARCH__) && __NPU_ARCH__ != CUBEKIT_NPU_ARCH
#error "CUBEKIT_NPU_ARCH is not the architecture of --npu-arch"
#endif
#elif !defined(__NPU_ARCH__)
#define CUBEKIT_NPU_ARCH 2201
#elif defined(CUBEKIT_FOR_DEVICE_COMPILER) && __NPU_ARCH__ == 2002
#error "Add -DCUBEKIT_NPU_ARCH=2002, so that the host pass knows the architecture too"
#elif defined(CUBEKIT_FOR_DEVICE_COMPILER) && __NPU_ARCH__ == 3510
#error "Add -DCUBEKIT_NPU_ARCH=3510, so that the host pass knows the architecture too"
#else
#define CUBEKIT_NPU_ARCH __NPU_ARCH__
#endif

// On the host backend one program may run kernels of both architectures.
#if CUBEKIT_NPU_ARCH == 2002 && (defined(CUBEKIT_FOR_DEVICE_COMPILER) || defined(CUBEKIT_DEVICE_RULES))
#define CUBEKIT_ONLY_COUPLED true
#else
#define CUBEKIT_ONLY_COUPLED false
#endif

// What was compiled once passes std::string, as does fmt's library. PyTorch's builds often choose the old one.
#if defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#undef CUBEKIT_PRECOMPILED
#endif

/// Follows large host code that depends on no macro, written as `template <int = 0>`. The CMake target
/// cubekit::compiled holds its one instance, and defines CUBEKIT_PRECOMPILED so that other files leave it out.
// NOLINTBEGIN(bugprone-macro-parentheses)
#if defined(CUBEKIT_PRECOMPILING)
#define CUBEKIT_BUILT_ONCE(name) template decltype(name<0>) name<0>
#elif defined(CUBEKIT_PRECOMPILED)
#define CUBEKIT_BUILT_ONCE(name) extern template decltype(name<0>) name<0>
#else
#define CUBEKIT_BUILT_ONCE(name) static_assert(true)
#endif
// NOLINTEND(bugprone-macro-parentheses)
