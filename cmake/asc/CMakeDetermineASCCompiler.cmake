# The language ASC, with cubekit-cc as its compiler.
set(CMAKE_ASC_COMPILER "${CUBEKIT_ASC_COMPILER}")
set(CMAKE_ASC_COMPILER_ENV_VAR "")
find_program(CMAKE_AR ar REQUIRED)
find_program(CMAKE_RANLIB ranlib REQUIRED)
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in" "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
