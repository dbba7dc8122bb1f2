# A project as it is written for CANN. It knows nothing of cubekit.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "")
find_package(ASC REQUIRED)
project(scaling LANGUAGES ASC CXX)

add_executable(direct direct.asc)
target_compile_options(direct PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
target_link_libraries(direct PRIVATE tiling_api platform m dl)

ascendc_library(kernels SHARED fill.asc)
ascendc_compile_definitions(kernels PRIVATE FIRST=40)
add_executable(by_name by_name.cxx)
target_link_libraries(by_name PRIVATE kernels ascendcl)
