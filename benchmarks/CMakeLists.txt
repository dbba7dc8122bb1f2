cubekit_add_program(cubekit_calibration published_cases.cpp timing_calibration.cpp)
target_include_directories(cubekit_calibration PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cubekit_calibration PRIVATE
    CUBEKIT_PUBLISHED_TIMINGS="${CMAKE_CURRENT_SOURCE_DIR}/published_timings.csv")

if(CUBEKIT_BUILD_TOOLS)
    cubekit_add_program(cubekit_choices choice_benchmark.cpp)
    target_link_libraries(cubekit_choices PRIVATE cubekit_tool_parts)
endif()

find_package(OpenBLAS CONFIG QUIET)
if(NOT OpenBLAS_FOUND)
    message(STATUS "cubekit: OpenBLAS, the speed benchmark's peer, is not installed; that is not built")
    return()
endif()
cubekit_require(benchmark)

cubekit_add_program(cubekit_benchmarks gemm_benchmark.cpp)
target_include_directories(cubekit_benchmarks SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(cubekit_benchmarks PRIVATE benchmark::benchmark ${OpenBLAS_LIBRARIES})
