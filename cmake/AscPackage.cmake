# The stand-in for CANN's ASC package, in <build>/asc and in <prefix>/lib/cubekit/asc. No search of a prefix reaches
# either, so neither hides a real CANN.
file(GLOB asc_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/asc/*.cmake ${CMAKE_CURRENT_LIST_DIR}/asc/CMakeASCCompiler.cmake.in)
string(REGEX MATCHALL "-fsanitize=[^ ]+" asc_link_flags "${CMAKE_CXX_FLAGS}")
set(asc_template ${CMAKE_CURRENT_LIST_DIR}/asc/ASCConfig.cmake.in)

function(cubekit_write_asc_config folder asc_compiler asc_include asc_aliases asc_backend)
    file(READ ${asc_template} text)
    string(CONFIGURE "${text}" text @ONLY)
    file(GENERATE OUTPUT ${folder}/ASCConfig.cmake CONTENT "${text}")
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asc_template})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/asc)
foreach(file IN LISTS asc_files)
    configure_file(${file} ${PROJECT_BINARY_DIR}/asc/ COPYONLY)
endforeach()
cubekit_write_asc_config(${PROJECT_BINARY_DIR}/asc $<TARGET_FILE:cubekit-cc> ${PROJECT_SOURCE_DIR}/include
    ${CUBEKIT_ALIAS_FOLDER} $<TARGET_FILE:cubekit_compiled>)

# The folder also stands for CANN's own, under which older projects name these files.
foreach(path IN ITEMS tools/tikicpulib/lib/cmake/tikicpulibConfig.cmake toolkit/tools/tikicpulib/lib/cmake/tikicpulibConfig.cmake
        tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake
        ascendc_devkit/tikcpp/samples/cmake/ascendc.cmake)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path FILENAME name)
    string(REGEX REPLACE "[^/]+" ".." top ${folder})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/asc/${path} CONTENT "include(\${CMAKE_CURRENT_LIST_DIR}/@top@/@name@)\n" @ONLY)
    if(CUBEKIT_INSTALL)
        install(FILES ${PROJECT_BINARY_DIR}/asc/${path} DESTINATION ${CMAKE_INSTALL_LIBDIR}/cubekit/asc/${folder})
    endif()
endforeach()

if(CUBEKIT_INSTALL)
    file(RELATIVE_PATH to_bin ${CMAKE_INSTALL_FULL_LIBDIR}/cubekit/asc ${CMAKE_INSTALL_FULL_BINDIR})
    file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_LIBDIR}/cubekit/asc ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    cubekit_write_asc_config(${CMAKE_CURRENT_BINARY_DIR}/installed ${to_bin}/cubekit-cc ${to_include}
        ${to_include}/cubekit/ascendc ../../$<TARGET_FILE_NAME:cubekit_compiled>)
    install(FILES ${asc_files} ${CMAKE_CURRENT_BINARY_DIR}/installed/ASCConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cubekit/asc)
endif()
