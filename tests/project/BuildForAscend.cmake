# CUBEKIT_BACKEND=ascend, with the stand-in ASC package in CANN's place: the device branches of the CMake files and of the
# launch wrapper, with g_coreType constant in a pass for each kind of core.
set(work ${BINARY_DIR}/tests/ascend)
file(REMOVE_RECURSE ${work})

execute_process(COMMAND ${CMAKE_COMMAND} -S ${SOURCE_DIR} -B ${work}/none -DCUBEKIT_BACKEND=ascend -DCMAKE_DISABLE_FIND_PACKAGE_ASC=ON
    OUTPUT_QUIET ERROR_VARIABLE said RESULT_VARIABLE failed)
if(NOT failed OR NOT said MATCHES "Install[ \n]+the[ \n]+CANN")
    message(FATAL_ERROR "with no CANN, configuration must say what to install:\n${said}")
endif()

# `chip` is a pattern of the chip's name and cores. Further arguments go to CMake.
function(expect_report folder targets chip)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env CUBEKIT_NPU_BUILD=${work}/${folder} CUBEKIT_TOOL=${BINARY_DIR}/bin/cubekit
        "CUBEKIT_NPU_TARGETS=${targets}"
        ${SOURCE_DIR}/tools/npu-report -DCMAKE_PREFIX_PATH=${BINARY_DIR}/asc -DCMAKE_CXX_COMPILER=${CXX} -DCMAKE_BUILD_TYPE=None ${ARGN}
        OUTPUT_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)
    if(NOT report MATCHES "100% tests passed.*CUBEKIT_MHZ=[0-9]+ CUBEKIT_HBM=[0-9]+.*emulator, ${chip} . 256x256x256 . [0-9.]+ . [1-9]")
        message(FATAL_ERROR "the report is incomplete:\n${report}")
    endif()
endfunction()

expect_report(build "portable_tests example_03_matmul_object" "Ascend910B1, 24 cores" -DCMAKE_ASC_FLAGS=--two-passes)
# In one pass, which takes a third of the time. The device rules read the 950's kernels in both.
expect_report(build950 example_16_mxfp4_950 "Ascend950PR_9589, 32 cores" -DCMAKE_ASC_ARCHITECTURES=dav-3510)

execute_process(COMMAND nm -C ${work}/build/bin/portable_tests OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "cubekit::detail::MixedEntry<[^\n]*CubekitHalf")
    message(FATAL_ERROR "the tests were not launched through the device's entries, in two passes")
endif()

file(GLOB_RECURSE flag_files ${work}/build/tests/flags.make ${work}/build/build.ninja)
file(READ ${flag_files} flags)
if(NOT flags MATCHES "-mllvm -cce-aicore-jump-expand=true")
    message(FATAL_ERROR "the kernels were not compiled with long jumps")
endif()

file(GLOB_RECURSE link_lines ${work}/build/tests/link.txt ${work}/build/build.ninja)
file(READ ${link_lines} link_line)
if(NOT link_line MATCHES "cubekit-cc|ASC_EXECUTABLE_LINKER__portable_tests")
    message(FATAL_ERROR "the tests were not linked by the ASC compiler, which alone adds CANN's libraries")
endif()
