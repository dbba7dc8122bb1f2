# The Python package. In a build tree it lies in <build>/python, and in a wheel it holds the whole install.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.2 CONFIG REQUIRED)
cubekit_require(CLI11)

set(package ${PROJECT_BINARY_DIR}/python/cubekit)
file(GLOB sources CONFIGURE_DEPENDS extension/*.cpp)
nanobind_add_module(cubekit_python NOMINSIZE NB_DOMAIN cubekit ${sources})
target_link_libraries(cubekit_python PRIVATE cubekit_tool_parts CLI11::CLI11)
target_compile_definitions(cubekit_python PRIVATE CUBEKIT_VERSION="${PROJECT_VERSION}")
target_compile_options(cubekit_python PRIVATE -O1) # It only converts arguments.
set_target_properties(cubekit_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(NOT CUBEKIT_JOIN_FOR_LINT) # CLI11 is slow to optimise.
    set_source_files_properties(extension/library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
endif()
cubekit_enable_warnings(cubekit_python)
# nanobind's code is not held to our warnings, or to clang-tidy.
get_target_property(nanobind_includes nanobind-static INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(cubekit_python SYSTEM PRIVATE ${nanobind_includes})
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_compile_options(nanobind-static PRIVATE -O1)
# Kernels find the one emulator through the extension, so it is loaded globally, and must export nothing else.
target_link_options(cubekit_python PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/extension/exports.map)
add_dependencies(cubekit_python cubekit_tool cubekit-cc)

if(SKBUILD)
    install(TARGETS cubekit_python LIBRARY DESTINATION .)
    # The library's headers need fmt's. A fetched fmt installs its own.
    get_target_property(is_imported fmt::fmt-header-only IMPORTED)
    if(is_imported)
        get_target_property(fmt_includes fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
        list(GET fmt_includes 0 fmt_include)
        install(DIRECTORY ${fmt_include}/fmt DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    endif()
else()
    file(MAKE_DIRECTORY ${package})
    file(GLOB modules CONFIGURE_DEPENDS cubekit/*.py cubekit/*.pyi cubekit/py.typed)
    foreach(path IN LISTS modules ITEMS ${PROJECT_BINARY_DIR}/bin)
        cmake_path(GET path FILENAME name)
        file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
    endforeach()
endif()
