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

if(CUBEKIT_INSTALL)
    file(RELATIVE_PATH to_bin ${CMAKE_INSTALL_FULL_LIBDIR}/cubekit/asc ${CMAKE_INSTALL_FULL_BINDIR})
    file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_LIBDIR}/cubekit/asc ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    cubekit_write_asc_config(${CMAKE_CURRENT_BINARY_DIR}/installed ${to_bin}/cubekit-cc ${to_include}
        ${to_include}/cubekit/ascendc ../../$<TARGET_FILE_NAME:cubekit_compiled>)
    install(FILES ${asc_files} ${CMAKE_CURRENT_BINARY_DIR}/installed/ASCConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cubekit/asc)
endif()
