# CUBEKIT_BACKEND=ascend: kernels are compiled by CANN's toolchain, and none of the emulator is used.
if(NOT CMAKE_ASC_ARCHITECTURES)
    set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "The NPU's architecture: dav-2201, dav-2002 or dav-3510" FORCE)
endif()
if(NOT CMAKE_ASC_ARCHITECTURES MATCHES "^dav-(2201|2002|3510)$")
    message(FATAL_ERROR "CMAKE_ASC_ARCHITECTURES is '${CMAKE_ASC_ARCHITECTURES}'; "
        "cubekit supports dav-2201 (A2, A3), dav-2002 (310P) and dav-3510 (950).")
endif()
set(cubekit_npu_arch ${CMAKE_MATCH_1})

if(NOT CMAKE_ASC_COMPILER_LOADED)
    find_package(ASC QUIET)
    if(NOT ASC_FOUND)
        message(FATAL_ERROR "CUBEKIT_BACKEND=ascend needs CANN's ASC package, which was not found. Install the CANN toolkit, "
            "9.0 or later, source its set_env.sh, and configure again. With no card, use CUBEKIT_BACKEND=host.")
    endif()
    enable_language(ASC)
endif()

# Or a package in /usr would put -isystem /usr/include ahead of the standard library's headers.
set(CMAKE_ASC_IMPLICIT_INCLUDE_DIRECTORIES ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} /usr/include)

target_compile_definitions(cubekit INTERFACE CUBEKIT_ASCEND_BACKEND CUBEKIT_NPU_ARCH=${cubekit_npu_arch})
target_compile_options(cubekit INTERFACE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
# Kernels are inlined whole, and without this a large one may overflow the 16 bits of a jump.
target_compile_options(cubekit INTERFACE "$<$<COMPILE_LANGUAGE:ASC>:SHELL:-mllvm -cce-aicore-jump-expand=true>")

# There is nothing to compile ahead, but a project that links this name needs no change.
add_library(cubekit_compiled INTERFACE)
target_link_libraries(cubekit_compiled INTERFACE cubekit)
