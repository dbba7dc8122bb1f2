cubekit_require(CLI11)
cubekit_require(nlohmann_json)

# All but main, so that tests can reach the parts. The driver needs the paths that only cubekit-cc is given.
file(GLOB tool_parts CONFIGURE_DEPENDS cubekit/*.cpp)
file(GLOB cc_parts CONFIGURE_DEPENDS cubekit-cc/*.cpp)
list(FILTER tool_parts EXCLUDE REGEX "/main[.]cpp$")
list(FILTER cc_parts EXCLUDE REGEX "/(main|driver)[.]cpp$")

add_library(cubekit_tool_parts STATIC ${tool_parts})
target_include_directories(cubekit_tool_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(cubekit_tool_parts PUBLIC cubekit::compiled PRIVATE nlohmann_json::nlohmann_json)
cubekit_enable_warnings(cubekit_tool_parts)

cubekit_add_program(cubekit_tool cubekit/main.cpp)
set_target_properties(cubekit_tool PROPERTIES OUTPUT_NAME cubekit)
target_compile_definitions(cubekit_tool PRIVATE CUBEKIT_VERSION="${PROJECT_VERSION}")
target_compile_options(cubekit_tool PRIVATE -O0) # It only parses arguments, and CLI11 is slow to optimise.
target_link_libraries(cubekit_tool PRIVATE cubekit_tool_parts CLI11::CLI11)

add_library(cubekit_cc_parts STATIC ${cc_parts})
target_include_directories(cubekit_cc_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(cubekit_cc_parts PUBLIC cxx_std_17)
cubekit_enable_warnings(cubekit_cc_parts)

# A backend built with a sanitizer links only with the same flags.
string(REGEX MATCHALL "-fsanitize=[^ ]+" backend_link_flags "${CMAKE_CXX_FLAGS}")
list(TRANSFORM backend_link_flags REPLACE ".+" "\"\\0\"")
list(JOIN backend_link_flags "," backend_link_flags)
file(RELATIVE_PATH bin_to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

cubekit_add_program(cubekit-cc cubekit-cc/main.cpp cubekit-cc/driver.cpp)
target_link_libraries(cubekit-cc PRIVATE cubekit_cc_parts)
target_compile_definitions(cubekit-cc PRIVATE
    CUBEKIT_VERSION="${PROJECT_VERSION}"
    CUBEKIT_BUILT_WITH="${CMAKE_CXX_COMPILER}"
    CUBEKIT_BUILT_INCLUDE="${PROJECT_SOURCE_DIR}/include"
    CUBEKIT_BUILT_ALIASES="${CUBEKIT_ALIAS_FOLDER}"
    CUBEKIT_BUILT_BACKEND="$<TARGET_FILE:cubekit_compiled>"
    CUBEKIT_BIN_TO_INCLUDE="${bin_to_include}"
    CUBEKIT_BIN_TO_BACKEND="${bin_to_lib}/$<TARGET_FILE_NAME:cubekit_compiled>"
    "CUBEKIT_BACKEND_LINK_FLAGS=${backend_link_flags}")

include(${PROJECT_SOURCE_DIR}/cmake/AscPackage.cmake)

if(CUBEKIT_INSTALL)
    install(TARGETS cubekit_tool cubekit-cc)
endif()

add_subdirectory(device-rules)
