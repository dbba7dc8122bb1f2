cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(CUBEKIT_URL)
    include(FetchContent)
    FetchContent_Declare(cubekit GIT_REPOSITORY ${CUBEKIT_URL} GIT_TAG snapshot)
    FetchContent_MakeAvailable(cubekit)
else()
    find_package(cubekit 0.1 REQUIRED)
    add_executable(consumer_compiled main.cpp product.cpp)
    target_link_libraries(consumer_compiled PRIVATE cubekit::compiled)
    # As beside PyTorch. The programs of cubekit's own build use the other ABI.
    target_compile_definitions(consumer_compiled PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
endif()

# Two files, so that a definition in a header that lacks `inline` fails to link.
add_executable(consumer main.cpp product.cpp)
target_link_libraries(consumer PRIVATE cubekit::cubekit)
