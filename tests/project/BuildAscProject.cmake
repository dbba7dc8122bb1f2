# Builds and runs asc_project/ through the stand-in ASC package: that of the build tree, or with INSTALLED a moved
# installation's.
set(work ${BINARY_DIR}/tests/asc-${BUILD_TYPE})
file(REMOVE_RECURSE ${work})

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(configure ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/asc_project -DCMAKE_CXX_COMPILER=${CXX} -DCMAKE_BUILD_TYPE=${BUILD_TYPE})
set(package ${BINARY_DIR}/asc)
if(INSTALLED)
    run(${CMAKE_COMMAND} --install ${BINARY_DIR} --prefix ${work}/staging)
    file(RENAME ${work}/staging ${work}/prefix)
    set(package ${work}/prefix/${LIBDIR}/cubekit/asc)
    execute_process(COMMAND ${configure} -B ${work}/hidden -DCMAKE_PREFIX_PATH=${work}/prefix OUTPUT_VARIABLE said ERROR_QUIET)
    if(said MATCHES "cubekit's emulator")
        message(FATAL_ERROR "the prefix alone finds the stand-in, which would hide a real CANN")
    endif()
endif()

run(${configure} -B ${work}/build -DCMAKE_PREFIX_PATH=${package})
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/direct)
run(${work}/build/by_name)

# The older kind of project, in one mode for each build type.
set(mode npu)
if(BUILD_TYPE STREQUAL Debug)
    set(mode cpu)
endif()
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/older_project -B ${work}/older -DCMAKE_CXX_COMPILER=${CXX} -DMODE=${mode} -DCANN=${package})
run(${CMAKE_COMMAND} --build ${work}/older)
run(${work}/older/app)
