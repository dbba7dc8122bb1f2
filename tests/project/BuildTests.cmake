# Tests that run a compiler. They carry the label "build".

get_target_property(fmt_includes fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
set(syntax_flags -std=c++17 -fsyntax-only -DCUBEKIT_COMPILED_BACKEND
    -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/include/cubekit/ascendc
    "-idirafter$<JOIN:${fmt_includes},$<SEMICOLON>-idirafter>")
set(check_syntax ${CMAKE_CXX_COMPILER} ${syntax_flags})
if(TARGET cubekit_device_rules)
    get_target_property(clang cubekit_device_rules CUBEKIT_CLANG)
    set(check_rules ${clang} ${syntax_flags} -DFMT_HEADER_ONLY -DCUBEKIT_DEVICE_RULES -fplugin=$<TARGET_FILE:cubekit_device_rules>)
    add_test(NAME device_rules.library COMMAND ${CMAKE_COMMAND} "-DCHECK=${check_rules}" -P ${PROJECT_SOURCE_DIR}/tests/device/CheckDeviceRules.cmake)
    add_test(NAME device_rules.lawful COMMAND ${check_rules} ${PROJECT_SOURCE_DIR}/tests/device/rules_refused.cpp COMMAND_EXPAND_LISTS)
    add_test(NAME device_rules.lawful_950 COMMAND ${check_rules} -D__NPU_ARCH__=3510
        ${PROJECT_SOURCE_DIR}/tests/device/950/vector_rules_refused.cpp COMMAND_EXPAND_LISTS)
    set_tests_properties(device_rules.library device_rules.lawful device_rules.lawful_950 PROPERTIES LABELS build COST 30)
endif()

file(GLOB folders RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/cubekit/*)
list(FILTER folders EXCLUDE REGEX "[.]")
foreach(folder IN ITEMS cubekit ${folders})
    add_test(NAME alone.${folder} COMMAND ${CMAKE_COMMAND} -DINCLUDE=${PROJECT_SOURCE_DIR}/include -DFOLDER=${folder}
        "-DCHECK=${check_syntax};-DCUBEKIT_PRECOMPILED" -P ${CMAKE_CURRENT_LIST_DIR}/CompileHeadersAlone.cmake)
    set_tests_properties(alone.${folder} PROPERTIES LABELS build COST 20)
endforeach()

get_target_property(gtest_includes GTest::gmock INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(more_includes GTest::gtest INTERFACE_INCLUDE_DIRECTORIES)
add_test(NAME docs.snippets COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp
    "-DCHECK=${check_syntax};-idirafter$<JOIN:${gtest_includes};${more_includes},$<SEMICOLON>-idirafter>"
    -P ${PROJECT_SOURCE_DIR}/tests/docs/CompileSnippets.cmake)
set_tests_properties(docs.snippets PROPERTIES LABELS build COST 10)

# A line "#ifdef CASE_NAME  // error: REGEX" in such a file is a program that must not compile, with that message.
# With no case defined, the file must compile.
file(GLOB_RECURSE refused CONFIGURE_DEPENDS *_refused.cpp)
foreach(source IN LISTS refused)
    cmake_path(GET source STEM stem)
    add_library(${stem} OBJECT ${source})
    target_link_libraries(${stem} PRIVATE cubekit::compiled)
    target_compile_options(${stem} PRIVATE -O0)
    cubekit_enable_warnings(${stem})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(STRINGS ${source} cases REGEX "^#ifdef CASE_")
    set(check ${check_syntax})
    if(stem MATCHES "rules_refused$")
        set(check ${check_rules})
    endif()
    if(source MATCHES "/tests/(.*/)?950/")
        target_compile_definitions(${stem} PRIVATE __NPU_ARCH__=3510)
        list(APPEND check -D__NPU_ARCH__=3510)
    endif()
    if(NOT check)
        continue()
    endif()
    foreach(line IN LISTS cases)
        string(REGEX MATCH "CASE_([A-Z0-9_]+) +// error: (.+)$" matched "${line}")
        set(test ${stem}.${CMAKE_MATCH_1})
        add_test(NAME ${test} COMMAND ${check} -DCASE_${CMAKE_MATCH_1} ${source} COMMAND_EXPAND_LISTS)
        set_tests_properties(${test} PROPERTIES LABELS build PASS_REGULAR_EXPRESSION "${CMAKE_MATCH_2}")
    endforeach()
endforeach()

set(routes fetch_content)
if(CUBEKIT_INSTALL)
    list(APPEND routes find_package)
endif()
foreach(route IN LISTS routes)
    add_test(NAME consumer.${route} COMMAND ${CMAKE_COMMAND} -DROUTE=${route} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
        -DBINARY_DIR=${PROJECT_BINARY_DIR} -DCXX=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_LIST_DIR}/BuildConsumer.cmake)
    set_tests_properties(consumer.${route} PROPERTIES LABELS build COST 100)
endforeach()

if(CUBEKIT_BUILD_TOOLS)
    foreach(type IN ITEMS Debug Release)
        add_test(NAME asc_project.${type} COMMAND ${CMAKE_COMMAND} -DBUILD_TYPE=${type} -DBINARY_DIR=${PROJECT_BINARY_DIR}
            -DINSTALLED=$<AND:$<BOOL:${CUBEKIT_INSTALL}>,$<STREQUAL:${type},Release>> -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
            -DCXX=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_LIST_DIR}/BuildAscProject.cmake)
        set_tests_properties(asc_project.${type} PROPERTIES LABELS build COST 50)
    endforeach()
    add_test(NAME ascend_backend COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBINARY_DIR=${PROJECT_BINARY_DIR}
        -DCXX=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_LIST_DIR}/BuildForAscend.cmake)
    set_tests_properties(ascend_backend PROPERTIES LABELS build COST 200)
endif()

# Sources that only scripts build, as ordinary targets too, for the warnings and for clang-tidy.
add_library(consumer_sources OBJECT project/consumer/main.cpp project/consumer/product.cpp)
target_link_libraries(consumer_sources PRIVATE cubekit::compiled)
target_compile_options(consumer_sources PRIVATE -O0)
cubekit_enable_warnings(consumer_sources)

add_library(script_sources OBJECT device/library_kernels.cpp device/object_kernels.cpp fuzz/file_fuzzer.cpp fuzz/rewriter_fuzzer.cpp)
target_include_directories(script_sources PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(script_sources PRIVATE cubekit::compiled)
target_compile_options(script_sources PRIVATE -O0)
set_source_files_properties(fuzz/rewriter_fuzzer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
cubekit_enable_warnings(script_sources)
