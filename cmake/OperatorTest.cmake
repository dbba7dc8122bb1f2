# cubekit_add_operator_test(<name> FOLDER <folder> [ARGS <flags of cubekit op>...])
#
# A test that runs `cubekit op`. Relative paths start from the current source folder, and the builds are kept in the
# build folder.
function(cubekit_add_operator_test name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "FOLDER" "ARGS")
    if(NOT given_FOLDER OR given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cubekit_add_operator_test takes a name, FOLDER <folder>, and ARGS <flags>...")
    endif()
    if(NOT TARGET cubekit::tool)
        message(FATAL_ERROR "cubekit_add_operator_test needs cubekit's programs; set CUBEKIT_BUILD_TOOLS to ON")
    endif()
    add_test(NAME ${name} COMMAND cubekit::tool op ${given_FOLDER} ${given_ARGS} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT CUBEKIT_CACHE=${CMAKE_BINARY_DIR}/cubekit_cache)
endfunction()
