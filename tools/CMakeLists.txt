cubekit_require(CLI11)
cubekit_require(nlohmann_json)

# All but main, so that tests can reach the parts.
add_library(cubekit_tool_parts STATIC
    cubekit/host_memory.cpp
    cubekit/kernels.cpp
    cubekit/matrix_file.cpp
    cubekit/npy.cpp
    cubekit/operands.cpp
    cubekit/report.cpp
    cubekit/run.cpp
    cubekit/verify.cpp)
target_include_directories(cubekit_tool_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(cubekit_tool_parts PUBLIC cubekit::compiled PRIVATE nlohmann_json::nlohmann_json)
cubekit_enable_warnings(cubekit_tool_parts)

cubekit_add_program(cubekit_tool cubekit/main.cpp)
set_target_properties(cubekit_tool PROPERTIES OUTPUT_NAME cubekit)
target_compile_definitions(cubekit_tool PRIVATE CUBEKIT_VERSION="${PROJECT_VERSION}")
target_compile_options(cubekit_tool PRIVATE -O0) # It only parses arguments, and CLI11 is slow to optimise.
target_link_libraries(cubekit_tool PRIVATE cubekit_tool_parts CLI11::CLI11)

if(CUBEKIT_INSTALL)
    install(TARGETS cubekit_tool)
endif()
