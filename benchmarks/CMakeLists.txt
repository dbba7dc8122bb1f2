if(CUBEKIT_BACKEND STREQUAL "ascend")
    cubekit_add_program(cubekit_card_timing card_timing.cpp)
    return()
endif()

# It is for a card. Here it is only compiled, for the warnings and for clang-tidy.
add_library(card_timing_source OBJECT card_timing.cpp)
target_link_libraries(card_timing_source PRIVATE cubekit::compiled)
target_compile_options(card_timing_source PRIVATE -O0)
cubekit_enable_warnings(card_timing_source)

cubekit_require(nlohmann_json)
cubekit_add_program(cubekit_calibration published_rows.cpp published_cases.cpp 950/published_cases.cpp timing_calibration.cpp)
target_link_libraries(cubekit_calibration PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(cubekit_calibration PRIVATE -O2)
# Its kernels run once, and only issue instructions.
set_source_files_properties(published_cases.cpp 950/published_cases.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(950/published_cases.cpp PROPERTIES COMPILE_DEFINITIONS __NPU_ARCH__=3510)
target_include_directories(cubekit_calibration PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cubekit_calibration PRIVATE CUBEKIT_BENCHMARKS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

cubekit_add_program(cubekit_llm llm_benchmark.cpp attention_table.cpp 950/attention_table.cpp weight_table.cpp)
set_source_files_properties(950/attention_table.cpp PROPERTIES COMPILE_DEFINITIONS __NPU_ARCH__=3510)
target_include_directories(cubekit_llm PRIVATE ${PROJECT_SOURCE_DIR})

# It holds many kernels, so it is built only when it is named.
cubekit_add_program(cubekit_weights950 950/weight_benchmark.cpp)
target_include_directories(cubekit_weights950 PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cubekit_weights950 PRIVATE __NPU_ARCH__=3510)
set_target_properties(cubekit_weights950 PROPERTIES EXCLUDE_FROM_ALL ON)

# So is this.
cubekit_add_program(cubekit_products950 950/product_benchmark.cpp)
target_compile_definitions(cubekit_products950 PRIVATE __NPU_ARCH__=3510)
set_target_properties(cubekit_products950 PROPERTIES EXCLUDE_FROM_ALL ON)

if(CUBEKIT_BUILD_TOOLS)
    cubekit_require(CLI11)
    cubekit_add_program(cubekit_choices choice_benchmark.cpp)
    target_link_libraries(cubekit_choices PRIVATE cubekit_tool_parts CLI11::CLI11)
    target_compile_options(cubekit_choices PRIVATE -O0) # The work is in the tool's parts, and CLI11 is slow to optimise.
endif()

find_package(OpenBLAS CONFIG QUIET)
if(NOT OpenBLAS_FOUND)
    message(STATUS "cubekit: OpenBLAS, the speed benchmark's peer, is not installed; that is not built")
    return()
endif()
cubekit_require(benchmark)

cubekit_add_program(cubekit_peak_memory peak_memory.cpp)
cubekit_add_program(cubekit_benchmarks gemm_benchmark.cpp overhead_benchmark.cpp speed_table.cpp)
target_include_directories(cubekit_benchmarks PRIVATE ${PROJECT_SOURCE_DIR})
get_target_property(fmt_includes fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_compile_definitions(cubekit_benchmarks PRIVATE CUBEKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    CUBEKIT_PEAK_MEMORY="$<TARGET_FILE:cubekit_peak_memory>" CUBEKIT_CXX_COMPILER="${CMAKE_CXX_COMPILER}"
    "CUBEKIT_COMPILED_FLAGS=\"-DCUBEKIT_COMPILED_BACKEND -DCUBEKIT_PRECOMPILED -idirafter $<JOIN:${fmt_includes}, -idirafter >\"")
target_include_directories(cubekit_benchmarks SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(cubekit_benchmarks PRIVATE benchmark::benchmark ${OpenBLAS_LIBRARIES})
add_dependencies(cubekit_benchmarks cubekit_peak_memory)
if(CUBEKIT_BUILD_TOOLS)
    target_sources(cubekit_benchmarks PRIVATE checker_benchmark.cpp)
    target_compile_definitions(cubekit_benchmarks PRIVATE CUBEKIT_CC_PATH="$<TARGET_FILE:cubekit-cc>"
        CUBEKIT_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
    add_dependencies(cubekit_benchmarks cubekit-cc)
endif()
