if(NOT EXISTS "${CMAKE_ASC_COMPILER}")
    message(FATAL_ERROR "${CMAKE_ASC_COMPILER} does not exist; build cubekit first")
endif()
set(CMAKE_ASC_COMPILER_WORKS 1 CACHE INTERNAL "")
