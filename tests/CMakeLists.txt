cubekit_require(GTest)
include(GoogleTest)

# The tests that use only the public headers are the ones that an NPU can run.
if(CUBEKIT_BACKEND STREQUAL "ascend")
    cubekit_add_program(portable_tests portable/gemm_test.cpp portable/launch_test.cpp)
    target_link_libraries(portable_tests PRIVATE GTest::gtest_main)
    gtest_discover_tests(portable_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS portable_tests)
    return()
endif()

# One program per top folder of tests, so that a change rebuilds little. An argument is a folder or a file.
function(cubekit_add_tests name)
    list(TRANSFORM ARGN APPEND /*_test.cpp REGEX "^[^.]*$" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    if(name MATCHES "950")
        list(FILTER sources INCLUDE REGEX "/tests/(.*/)?950/")
    else()
        list(FILTER sources EXCLUDE REGEX "/tests/(.*/)?950/")
    endif()
    cubekit_add_program(${name} ${sources})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${name} PRIVATE CUBEKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    # The time goes to the backend, which is optimised anyway.
    target_compile_options(${name} PRIVATE -O0)
    target_link_libraries(${name} PRIVATE GTest::gmock_main)
    target_precompile_headers(${name} PRIVATE <gmock/gmock.h>)
    set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
    if(name STREQUAL "library950_tests")
        list(PREPEND discovery TEST_SUFFIX /950)
    endif()
    if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
        gtest_discover_tests(${name} ${discovery})
        return()
    endif()
    set(racing "BetweenCores.*:PolledFlags.*:*RawPointer*")
    gtest_discover_tests(${name} TEST_FILTER "-${racing}" ${discovery})
    gtest_discover_tests(${name} TEST_FILTER "${racing}" ${discovery}
        ENVIRONMENT TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/racing_kernels.supp)
endfunction()

# What depends on the host's processor or on its threads, for builds in which all the tests would take too long.
if(CUBEKIT_ONLY_HOST_TESTS)
    cubekit_add_tests(host_tests emu/host_independence_test.cpp emu/launch/scheduler_test.cpp emu/instructions/drain_test.cpp
        emu/check/core_order_test.cpp ascendc/atomic_test.cpp ascendc/fixpipe_test.cpp ascendc/global_sync_test.cpp
        ascendc/load_data_test.cpp ascendc/mmad_test.cpp ascendc/vector_arithmetic_test.cpp ascendc/vector_cast_test.cpp
        object/mixed_test.cpp)
    set_target_properties(host_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
    return()
endif()

# A kernel only issues instructions, so the sanitizers look at the host's code, and meet most kernels in the examples.
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    set(kernel_tests kernel/basic_matmul_property_test.cpp)
else()
    set(kernel_tests epilogue kernel)
endif()
cubekit_add_tests(library_tests arch base config tiler scheduler block pipeline ${kernel_tests} object host runtime portable project)
cubekit_add_tests(emulator_tests emu ascendc testing)
cubekit_add_tests(block_local_tests ascendc/block_local_program.cpp)
# The tests in folders named 950 are built for that architecture.
cubekit_add_tests(ascend950_tests emu ascendc object)
# These are built for both. The names of their tests on the 950 end with "/950".
set(both_architectures
    project/strict_level_test.cpp
    epilogue/nodes_test.cpp
    epilogue/operations_test.cpp
    epilogue/routing_test.cpp
    kernel/attention_parts_test.cpp
    kernel/attention_test.cpp
    kernel/basic_matmul_property_test.cpp
    kernel/composition_property_test.cpp
    kernel/weights_property_test.cpp
)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    cubekit_add_tests(library950_tests tiler host)
    target_sources(library950_tests PRIVATE project/strict_level_test.cpp)
else()
    cubekit_add_tests(library950_tests tiler block pipeline epilogue quant kernel host runtime)
    target_sources(library950_tests PRIVATE ${both_architectures})
endif()
target_compile_definitions(ascend950_tests PRIVATE __NPU_ARCH__=3510)
target_compile_definitions(library950_tests PRIVATE __NPU_ARCH__=3510)
# These files instantiate the same templates, so in batches they build in half the time.
set_target_properties(library_tests emulator_tests ascend950_tests library950_tests PROPERTIES UNITY_BUILD ON)
if(NOT CUBEKIT_JOIN_FOR_LINT) # One sets a macro before the headers, and the other tests what a file's calls imply.
    set_source_files_properties(ascendc/cpu_debug_test.cpp ascendc/kernel_type_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(CUBEKIT_BUILD_TOOLS)
    cubekit_require(nlohmann_json)
    cubekit_add_tests(tool_tests tools)
    target_link_libraries(tool_tests PRIVATE cubekit_tool_parts nlohmann_json::nlohmann_json)
    target_compile_definitions(tool_tests PRIVATE CUBEKIT_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
    target_compile_definitions(tool_tests PRIVATE CUBEKIT_TEST_CACHE="${PROJECT_BINARY_DIR}/cubekit_cache")
    set_target_properties(tool_tests PROPERTIES UNITY_BUILD ON)
    add_dependencies(tool_tests cubekit_tool cubekit-cc)
    if(TARGET cubekit_device_rules)
        add_dependencies(tool_tests cubekit_device_rules)
    endif()
endif()

if(NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize") # These only compile.
    include(project/BuildTests.cmake)
endif()
include(release/Releases.cmake)
