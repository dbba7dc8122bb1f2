# Each folder here holds programs that were written against the release of that commit. They are never edited.
# A folder's SHA256SUMS lists its files; to add a file, add its line.
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    return() # Nearly all are copies of examples, which run under the sanitizers themselves.
endif()
file(GLOB sum_files ${CMAKE_CURRENT_LIST_DIR}/*/SHA256SUMS)
foreach(sums IN LISTS sum_files)
    cmake_path(GET sums PARENT_PATH folder)
    cmake_path(GET folder FILENAME release)
    add_test(NAME release.${release}.unedited COMMAND sha256sum --quiet --check SHA256SUMS WORKING_DIRECTORY ${folder})

    cubekit_add_program(release_${release} ${folder}/programs.cpp ${folder}/public_names.cpp)
    set_source_files_properties(${folder}/public_names.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_compile_options(release_${release} PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>) # They are included.
    target_link_libraries(release_${release} PRIVATE GTest::gmock)
    add_test(NAME release.${release}.programs COMMAND release_${release})

    if(CUBEKIT_BUILD_TOOLS)
        add_test(NAME release.${release}.tools COMMAND ${CMAKE_COMMAND} -DBIN=${PROJECT_BINARY_DIR}/bin -P ${folder}/tool_interface.cmake)
        set_tests_properties(release.${release}.tools PROPERTIES LABELS build)
    endif()
endforeach()
