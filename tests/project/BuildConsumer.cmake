# Builds and runs consumer/ as a user would. ROUTE is find_package or fetch_content.
set(work ${BINARY_DIR}/tests/consumer-${ROUTE})
file(REMOVE_RECURSE ${work})

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

if(ROUTE STREQUAL "find_package")
    run(${CMAKE_COMMAND} --install ${BINARY_DIR} --prefix ${work}/staging)
    file(RENAME ${work}/staging ${work}/prefix) # An installed tree must survive a move.
    set(route -DCMAKE_PREFIX_PATH=${work}/prefix)
else()
    # A repository of the working tree, so that uncommitted changes are tested too.
    file(COPY ${SOURCE_DIR}/CMakeLists.txt ${SOURCE_DIR}/cmake ${SOURCE_DIR}/include DESTINATION ${work}/repository)
    set(git git -C ${work}/repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
    run(${git} init --quiet)
    run(${git} add --all)
    run(${git} commit --quiet --message snapshot)
    run(${git} tag snapshot)
    set(route -DCUBEKIT_URL=file://${work}/repository)
endif()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${work}/build -DCMAKE_CXX_COMPILER=${CXX} ${route})
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/consumer)
