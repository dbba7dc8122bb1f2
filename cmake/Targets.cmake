# Settings of cubekit's own targets. Nothing here reaches a user's.

function(cubekit_enable_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
    if(CUBEKIT_WERROR)
        target_compile_options(${target} PRIVATE -Werror)
    endif()
endfunction()

# A program in <build>/bin, on the compiled emulator or for an NPU.
function(cubekit_add_program target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE cubekit::compiled)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    if(CUBEKIT_BACKEND STREQUAL "ascend")
        set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
        # Only its driver adds CANN's libraries, and CMake would prefer C++'s beside any C++ library.
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE ASC)
    else()
        cubekit_enable_warnings(${target})
    endif()
endfunction()

# clang-tidy takes as long over the library's headers for each small program as for all of them. So the tidy preset's
# compilation database lists one file, `joined`, in their place. It includes each program in a namespace of its own.
function(cubekit_lint_together joined program)
    if(NOT CUBEKIT_JOIN_FOR_LINT)
        return()
    endif()
    if(NOT TARGET ${joined})
        set(file ${CMAKE_CURRENT_BINARY_DIR}/${joined}.cpp)
        file(GENERATE OUTPUT ${file}
            CONTENT "$<JOIN:$<TARGET_PROPERTY:${joined},CUBEKIT_INCLUDES>;$<TARGET_PROPERTY:${joined},CUBEKIT_PROGRAMS>,\n>\n")
        add_library(${joined} OBJECT ${file})
        target_include_directories(${joined} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
        target_link_libraries(${joined} PRIVATE cubekit::compiled)
    endif()
    get_target_property(source ${program} SOURCES)
    file(STRINGS ${source} includes REGEX "^#include ") # They come first, outside the namespaces.
    set_property(TARGET ${joined} APPEND PROPERTY CUBEKIT_INCLUDES ${includes})
    set_property(TARGET ${joined} APPEND PROPERTY CUBEKIT_PROGRAMS "namespace ${program} {" "#include \"${source}\"" "}")
    set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
