# cubekit_require(<package>): the installed package if there is one, else a pinned release from its repository.
include(FetchContent)

# Each is: a target that it defines, its repository, its tag.
set(CUBEKIT_PIN_fmt fmt::fmt-header-only https://github.com/fmtlib/fmt.git 9.1.0)
set(CUBEKIT_PIN_CLI11 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.1.2)
set(CUBEKIT_PIN_nlohmann_json nlohmann_json::nlohmann_json https://github.com/nlohmann/json.git v3.11.2)
set(CUBEKIT_PIN_GTest GTest::gmock https://github.com/google/googletest.git release-1.12.1)
set(CUBEKIT_PIN_benchmark benchmark::benchmark https://github.com/google/benchmark.git v1.7.1)

function(cubekit_require package)
    list(GET CUBEKIT_PIN_${package} 0 target)
    list(GET CUBEKIT_PIN_${package} 1 repository)
    list(GET CUBEKIT_PIN_${package} 2 tag)
    if(NOT TARGET ${target})
        find_package(${package} CONFIG QUIET)
    endif()
    if(TARGET ${target})
        return()
    endif()
    message(STATUS "cubekit: ${package} is not installed; fetching ${tag} from ${repository}")
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    set(FMT_INSTALL ${CUBEKIT_INSTALL}) # The installed headers need it beside them.
    set(CMAKE_POSITION_INDEPENDENT_CODE ON) # cubekit::compiled may go into a shared library, and fmt with it.
    set(INSTALL_GTEST OFF)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(${package})
endfunction()
