# The plugin is built where clang and its headers are installed, and runs only in that clang.
find_program(CUBEKIT_LLVM_CONFIG NAMES llvm-config-14 llvm-config)
if(CUBEKIT_LLVM_CONFIG)
    execute_process(COMMAND ${CUBEKIT_LLVM_CONFIG} --version --includedir --bindir OUTPUT_VARIABLE answers)
    string(REGEX MATCH "^([0-9]+)[^\n]*\n([^\n]+)\n([^\n]+)" matched "${answers}")
    set(llvm_major ${CMAKE_MATCH_1})
    set(llvm_include ${CMAKE_MATCH_2})
    set(llvm_bin ${CMAKE_MATCH_3})
endif()
if(NOT llvm_major EQUAL 14 OR NOT EXISTS ${llvm_include}/clang/AST/Attr.h OR NOT EXISTS ${llvm_include}/llvm/ADT/StringRef.h
        OR NOT EXISTS ${llvm_bin}/clang++ OR CMAKE_CROSSCOMPILING)
    message(STATUS "cubekit: clang 14 with its and LLVM's headers is not installed; the device rules are not checked")
    return()
endif()

add_library(cubekit_device_rules MODULE plugin.cpp)
target_include_directories(cubekit_device_rules SYSTEM PRIVATE ${llvm_include})
target_compile_options(cubekit_device_rules PRIVATE -O0 -fno-rtti -fno-sanitize=all)
target_link_options(cubekit_device_rules PRIVATE -fno-sanitize=all)
set_target_properties(cubekit_device_rules PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    CUBEKIT_CLANG ${llvm_bin}/clang++)
cubekit_enable_warnings(cubekit_device_rules)
