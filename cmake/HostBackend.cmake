# CUBEKIT_BACKEND=host: the vendor's header names lead to the emulator.
include(${CMAKE_CURRENT_LIST_DIR}/HeaderAliases.cmake)
target_include_directories(cubekit INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/cubekit/ascendc>
    $<BUILD_INTERFACE:${CUBEKIT_ALIAS_FOLDER}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/cubekit/ascendc>)

# The emulator compiled once. It is optimised in every build type, so that a kernel built for gdb computes at full speed.
# The tiler and fmt are compiled once too, which halves the time of a file that calls Gemm. The library itself holds
# its own copy of fmt, so that cubekit-cc can link it alone.
add_library(cubekit_compiled STATIC include/cubekit/emu/backend.cpp include/cubekit/precompiled.cpp)
target_compile_features(cubekit_compiled PUBLIC cxx_std_17)
get_target_property(includes cubekit INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(cubekit_compiled PUBLIC ${includes})
target_compile_definitions(cubekit_compiled PUBLIC CUBEKIT_COMPILED_BACKEND INTERFACE CUBEKIT_PRECOMPILED PRIVATE FMT_HEADER_ONLY)
target_compile_options(cubekit_compiled PRIVATE -O2)
target_link_libraries(cubekit_compiled PUBLIC $<IF:$<BOOL:${CUBEKIT_LINK_FMT}>,fmt::fmt,fmt::fmt-header-only> Threads::Threads)
set_source_files_properties(include/cubekit/precompiled.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(cubekit_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
cubekit_enable_warnings(cubekit_compiled)
if(NOT CUBEKIT_INSTALL)
    set_target_properties(cubekit_compiled PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
