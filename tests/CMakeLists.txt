cubekit_require(GTest)
include(GoogleTest)

# The tests that use only the public headers are the ones that an NPU can run.
if(CUBEKIT_BACKEND STREQUAL "ascend")
    cubekit_add_program(portable_tests portable/gemm_test.cpp)
    target_link_libraries(portable_tests PRIVATE GTest::gtest_main)
    gtest_discover_tests(portable_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS portable_tests)
    return()
endif()

# One program per top folder of tests, so that a change rebuilds little.
function(cubekit_add_tests name)
    list(TRANSFORM ARGN APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    cubekit_add_program(${name} ${sources})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${name} PRIVATE CUBEKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    # The time goes to the backend, which is optimised anyway.
    target_compile_options(${name} PRIVATE -O0)
    target_link_libraries(${name} PRIVATE GTest::gmock_main)
    target_precompile_headers(${name} PRIVATE <gmock/gmock.h>)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

cubekit_add_tests(library_tests arch base config tiler scheduler block epilogue kernel host portable project)
cubekit_add_tests(emulator_tests emu ascendc)

if(CUBEKIT_BUILD_TOOLS)
    cubekit_require(nlohmann_json)
    cubekit_add_tests(tool_tests tools)
    target_link_libraries(tool_tests PRIVATE cubekit_tool_parts cubekit_cc_parts nlohmann_json::nlohmann_json)
    target_compile_definitions(tool_tests PRIVATE CUBEKIT_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
    add_dependencies(tool_tests cubekit_tool cubekit-cc)
endif()

include(project/BuildTests.cmake)
