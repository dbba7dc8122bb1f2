# Settings of cubekit's own targets. Nothing here reaches a user's.

function(cubekit_enable_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
    if(CUBEKIT_WERROR)
        target_compile_options(${target} PRIVATE -Werror)
    endif()
endfunction()

# A program on the compiled backend, in <build>/bin.
function(cubekit_add_program target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE cubekit::compiled)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    cubekit_enable_warnings(${target})
endfunction()
