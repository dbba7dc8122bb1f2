# CUBEKIT_BACKEND=host: the vendor's header names lead to the emulator.
target_include_directories(cubekit INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/cubekit/ascendc>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/cubekit/ascendc>)

# The emulator compiled once. It is optimised in every build type, so that a kernel built for gdb computes at full speed.
add_library(cubekit_compiled STATIC include/cubekit/emu/backend.cpp)
target_compile_definitions(cubekit_compiled PUBLIC CUBEKIT_COMPILED_BACKEND)
target_compile_options(cubekit_compiled PRIVATE -O2)
target_link_libraries(cubekit_compiled PUBLIC cubekit)
set_target_properties(cubekit_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
cubekit_enable_warnings(cubekit_compiled)
if(NOT CUBEKIT_INSTALL)
    set_target_properties(cubekit_compiled PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
