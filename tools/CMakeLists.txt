cubekit_require(CLI11)
cubekit_require(nlohmann_json)

set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The parts also go into the Python extension.

# All but main, so that tests can reach the parts. Two files need the paths that only cubekit-cc is given.
file(GLOB tool_parts CONFIGURE_DEPENDS cubekit/*.cpp)
file(GLOB cc_parts CONFIGURE_DEPENDS cubekit-cc/*.cpp)
list(FILTER tool_parts EXCLUDE REGEX "/main[.]cpp$")
list(FILTER cc_parts EXCLUDE REGEX "/(main|driver|installation)[.]cpp$")

add_library(cubekit_cc_parts OBJECT ${cc_parts})
target_include_directories(cubekit_cc_parts PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(cubekit_cc_parts PUBLIC cxx_std_17)
target_compile_options(cubekit_cc_parts PRIVATE -O2) # In every build type, since each source has megabytes of headers to read.
set_target_properties(cubekit_cc_parts PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
cubekit_enable_warnings(cubekit_cc_parts)

# What `cubekit op` is made of, for tests in C++ too. The libraries that it loads share the program's emulator.
file(GLOB operator_parts CONFIGURE_DEPENDS operator/*.cpp)
add_library(cubekit_operators STATIC ${operator_parts} $<TARGET_OBJECTS:cubekit_cc_parts>)
add_library(cubekit::operators ALIAS cubekit_operators)
set_target_properties(cubekit_operators PROPERTIES EXPORT_NAME operators UNITY_BUILD ON)
target_include_directories(cubekit_operators PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cubekit_operators PUBLIC cubekit::compiled ${CMAKE_DL_LIBS} PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_link_options(cubekit_operators INTERFACE -Wl,--export-dynamic-symbol=*cubekit_emu_thread*)
target_compile_definitions(cubekit_operators INTERFACE $<BUILD_INTERFACE:CUBEKIT_CC_PATH="$<TARGET_FILE:cubekit-cc>">)
target_compile_options(cubekit_operators PRIVATE $<IF:$<CONFIG:Sanitize>,-O0,-O1>)
add_dependencies(cubekit_operators cubekit-cc)
cubekit_enable_warnings(cubekit_operators)

add_library(cubekit_tool_parts STATIC ${tool_parts})
target_include_directories(cubekit_tool_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(cubekit_tool_parts PUBLIC cubekit::operators PRIVATE nlohmann_json::nlohmann_json)
# The files read the same headers, so they are joined. They get the backend's -O2, since -O3 is slow to build.
set_target_properties(cubekit_tool_parts PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
target_compile_options(cubekit_tool_parts PRIVATE $<$<CONFIG:Release>:-O2>)
# Kernels only issue instructions, and these are many.
set_source_files_properties(cubekit/kernels_950.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
cubekit_enable_warnings(cubekit_tool_parts)

cubekit_add_program(cubekit_tool cubekit/main.cpp)
add_executable(cubekit::tool ALIAS cubekit_tool)
set_target_properties(cubekit_tool PROPERTIES OUTPUT_NAME cubekit EXPORT_NAME tool)
target_compile_definitions(cubekit_tool PRIVATE CUBEKIT_VERSION="${PROJECT_VERSION}")
target_compile_options(cubekit_tool PRIVATE -O0) # It only parses arguments, and CLI11 is slow to optimise.
target_link_libraries(cubekit_tool PRIVATE cubekit_tool_parts CLI11::CLI11)

# A backend built with a sanitizer links only with the same flags.
string(REGEX MATCHALL "-fsanitize=[^ ]+" backend_link_flags "${CMAKE_CXX_FLAGS}")
list(TRANSFORM backend_link_flags REPLACE ".+" "\"\\0\"")
list(JOIN backend_link_flags "," backend_link_flags)
file(RELATIVE_PATH bin_to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

include(${PROJECT_SOURCE_DIR}/cmake/ClangPlugins.cmake)

cubekit_add_program(cubekit-cc cubekit-cc/main.cpp cubekit-cc/driver.cpp cubekit-cc/installation.cpp)
target_link_libraries(cubekit-cc PRIVATE cubekit_cc_parts)
target_compile_definitions(cubekit-cc PRIVATE
    CUBEKIT_VERSION="${PROJECT_VERSION}"
    CUBEKIT_BUILT_WITH="${CMAKE_CXX_COMPILER}"
    CUBEKIT_BUILT_INCLUDE="${PROJECT_SOURCE_DIR}/include"
    CUBEKIT_BUILT_ALIASES="${CUBEKIT_ALIAS_FOLDER}"
    CUBEKIT_BUILT_BACKEND="$<TARGET_FILE:cubekit_compiled>"
    CUBEKIT_BUILT_PLUGINS="${cubekit_built_plugins}"
    CUBEKIT_PLUGIN_CLANG="${cubekit_plugin_clang}"
    CUBEKIT_PLUGIN_CLANG_VERSION="${cubekit_plugin_clang_version}"
    CUBEKIT_BIN_TO_PLUGINS="${bin_to_lib}/cubekit"
    CUBEKIT_BIN_TO_INCLUDE="${bin_to_include}"
    CUBEKIT_BIN_TO_BACKEND="${bin_to_lib}/$<TARGET_FILE_NAME:cubekit_compiled>"
    "CUBEKIT_BACKEND_LINK_FLAGS=${backend_link_flags}")

include(${PROJECT_SOURCE_DIR}/cmake/AscPackage.cmake)

if(CUBEKIT_INSTALL)
    install(TARGETS cubekit_tool cubekit-cc cubekit_operators EXPORT cubekitTargets)
endif()

add_subdirectory(device-rules)
add_subdirectory(instrument)
