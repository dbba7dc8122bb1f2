cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

# Two files, so that a definition in a header that lacks `inline` fails to link.
add_executable(consumer main.cpp product.cpp)

if(CUBEKIT_URL)
    include(FetchContent)
    FetchContent_Declare(cubekit GIT_REPOSITORY ${CUBEKIT_URL} GIT_TAG snapshot)
    FetchContent_MakeAvailable(cubekit)
    target_link_libraries(consumer PRIVATE cubekit::cubekit)
else()
    find_package(cubekit 0.1 REQUIRED)
    target_link_libraries(consumer PRIVATE cubekit::compiled)
    # As beside PyTorch. The programs of cubekit's own build use the other ABI.
    target_compile_definitions(consumer PRIVATE _GLIBCXX_USE_CXX11_ABI=0)

    # The other route runs the header-only form. Here it is enough that all of its headers were installed.
    add_library(header_only OBJECT product.cpp)
    target_link_libraries(header_only PRIVATE cubekit::cubekit)
    target_compile_options(header_only PRIVATE -fsyntax-only)
endif()
