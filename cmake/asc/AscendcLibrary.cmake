# The vendor's functions for a library of kernels that are launched with ACLRT_LAUNCH_KERNEL.

# ascendc_library(<target> [STATIC | SHARED] <sources>...)
function(ascendc_library target)
    cmake_parse_arguments(PARSE_ARGV 1 given "STATIC;SHARED" "" "")
    set(kind STATIC)
    if(given_SHARED)
        set(kind SHARED)
    endif()
    list(TRANSFORM given_UNPARSED_ARGUMENTS PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]" OUTPUT_VARIABLE sources)
    set(headers "${CMAKE_BINARY_DIR}/include/${target}")
    set(arch "")
    if(CMAKE_ASC_ARCHITECTURES)
        set(arch --npu-arch=${CMAKE_ASC_ARCHITECTURES})
    endif()
    # The headers are made apart from the objects, so that they exist before any file that includes them is compiled.
    add_custom_command(OUTPUT "${headers}/made.stamp"
        COMMAND "${CUBEKIT_ASC_COMPILER}" ${arch} "--launch-headers=${headers}"
            "$<$<BOOL:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>>:-D$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,;-D>>"
            "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,^-[DIU].>"
            -MD -MF "${headers}/made.d" -MQ "${headers}/made.stamp"
            "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>" -x asc ${sources}
        COMMAND "${CMAKE_COMMAND}" -E touch "${headers}/made.stamp"
        DEPENDS ${sources} DEPFILE "${headers}/made.d" COMMAND_EXPAND_LISTS VERBATIM)
    add_library(${target} ${kind} ${sources} "${headers}/made.stamp")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--launchers>)
    target_include_directories(${target} PUBLIC "${headers}")
endfunction()

function(ascendc_compile_definitions)
    target_compile_definitions(${ARGV})
endfunction()

function(ascendc_compile_options)
    target_compile_options(${ARGV})
endfunction()

function(ascendc_include_directories)
    target_include_directories(${ARGV})
endfunction()
