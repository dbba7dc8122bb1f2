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
