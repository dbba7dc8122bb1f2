// The only library header that knows which compiler is reading it.
#pragma once

// cubekit-cc defines __CCE__ too, as Ascend C programs expect, so it also defines CUBEKIT_HOST_BACKEND.
#if defined(__CCE__) && !defined(CUBEKIT_HOST_BACKEND)
#define CUBEKIT_DEVICE __forceinline__[aicore]
#define CUBEKIT_HOST_DEVICE __forceinline__[host, aicore]
#define CUBEKIT_ON_HOST_BACKEND(...)
#else
#define CUBEKIT_DEVICE inline
#define CUBEKIT_HOST_DEVICE inline
/// A check in a kernel that calls host code, and so is left out of device builds.
#define CUBEKIT_ON_HOST_BACKEND(...) __VA_ARGS__
#endif

// The device compiler's host pass does not define __NPU_ARCH__.
#ifdef __NPU_ARCH__
#define CUBEKIT_NPU_ARCH __NPU_ARCH__
#else
#define CUBEKIT_NPU_ARCH 2201
#endif
