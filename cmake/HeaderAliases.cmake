# The vendor offers each of its headers under several paths, and most are parts of a larger one. Those that hold nothing
# of their own here are written into the build folder from the tables in headers/, and installed beside the others.
set(CUBEKIT_ALIAS_FOLDER ${PROJECT_BINARY_DIR}/include/cubekit/ascendc)
set(cubekit_aliases "")

macro(cubekit_write_headers text)
    foreach(root IN LISTS given_UNDER)
        foreach(name IN LISTS given_NAMES)
            cmake_path(SET path NORMALIZE ${root}/${name})
            if(path IN_LIST cubekit_aliases)
                message(FATAL_ERROR "${path} stands twice in cmake/headers")
            elseif(NOT EXISTS ${PROJECT_SOURCE_DIR}/include/cubekit/ascendc/${path})
                file(CONFIGURE OUTPUT ${CUBEKIT_ALIAS_FOLDER}/${path} CONTENT "${text}\n")
                list(APPEND cubekit_aliases ${path})
            endif()
        endforeach()
    endforeach()
    set(cubekit_aliases ${cubekit_aliases} PARENT_SCOPE)
endmacro()

# Each of NAMES, in each folder of UNDER, includes the headers in TO, which are paths from include/cubekit/ascendc.
# With ONLY_950_BECAUSE, it stops a build for any other chip with that reason.
function(cubekit_alias_headers)
    cmake_parse_arguments(PARSE_ARGV 0 given "" "ONLY_950_BECAUSE" "TO;UNDER;NAMES")
    list(TRANSFORM given_TO REPLACE ".+" "#include <cubekit/ascendc/\\0>")
    list(JOIN given_TO "\n" includes)
    if(given_ONLY_950_BECAUSE)
        set(refusal "#error <@path@> is not emulated by cubekit: @given_ONLY_950_BECAUSE@")
        cubekit_write_headers("@includes@\n#if !CUBEKIT_FOR_950\n${refusal}\n#endif")
    else()
        cubekit_write_headers("@includes@")
    endif()
endfunction()

# Each of NAMES, in each folder of UNDER, stops the build with its path and the reason.
function(cubekit_refuse_headers)
    cmake_parse_arguments(PARSE_ARGV 0 given "" "BECAUSE" "UNDER;NAMES")
    cubekit_write_headers("#error <@path@> is not emulated by cubekit: @given_BECAUSE@")
endfunction()

file(GLOB alias_tables CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/headers/*.cmake)
foreach(table IN LISTS alias_tables)
    include(${table})
endforeach()

file(GLOB_RECURSE stale_aliases RELATIVE ${CUBEKIT_ALIAS_FOLDER} ${CUBEKIT_ALIAS_FOLDER}/*)
list(REMOVE_ITEM stale_aliases ${cubekit_aliases})
foreach(path IN LISTS stale_aliases)
    file(REMOVE ${CUBEKIT_ALIAS_FOLDER}/${path})
endforeach()

if(CUBEKIT_INSTALL)
    install(DIRECTORY ${CUBEKIT_ALIAS_FOLDER} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cubekit)
endif()
