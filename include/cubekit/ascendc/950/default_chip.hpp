// A program that is compiled with -D__NPU_ARCH__=3510 starts on a 950. cubekit-cc chooses the chip itself, and a file
// that defines only CUBEKIT_NPU_ARCH leaves the program's default alone.
#pragma once

#include "cubekit/ascendc/emulated/language.hpp"
#include "cubekit/emu/emulator.hpp"

#if !defined(CUBEKIT_HOST_BACKEND) && !defined(CUBEKIT_IMPLIED_NPU_ARCH)
namespace cubekit::detail::emu {

inline const bool kStartsOn950 = PreferChip(*FindChip("Ascend950PR_9589"));

}  // namespace cubekit::detail::emu
#endif
