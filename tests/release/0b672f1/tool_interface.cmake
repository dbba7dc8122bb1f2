# The flags, exit statuses and JSON keys of the release's programs. BIN names their folder.
cmake_minimum_required(VERSION 3.21)

function(expect_flags command)
    execute_process(COMMAND ${command} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    foreach(flag IN LISTS ARGN)
        if(NOT help MATCHES "${flag}[^a-z0-9-]")
            message(SEND_ERROR "${command} has lost ${flag}")
        endif()
    endforeach()
endfunction()

function(expect_in json)
    foreach(key IN LISTS ARGN)
        string(REPLACE "." ";" path ${key})
        string(JSON type TYPE "${json}" ${path})
    endforeach()
endfunction()

function(expect_keys arguments status)
    separate_arguments(arguments)
    execute_process(COMMAND ${BIN}/cubekit ${arguments} --json OUTPUT_VARIABLE json RESULT_VARIABLE result)
    if(NOT result EQUAL status)
        message(SEND_ERROR "cubekit ${arguments} exits with ${result}: ${json}")
    endif()
    expect_in("${json}" ${ARGN})
endfunction()

expect_flags("${BIN}/cubekit;run"
    --a --activation --atomic --b --b-format --base --bias --check --cores --depth-a1 --depth-b1 --dtype --json
    --k-reorder --kernel --nd2nz --no-verify --out --out-dtype --prefetch --random-bias --random-residual --resident
    --residual --seed --shape --single --soc --step-ka --step-kb --step-m --step-n --swizzle --template --threads
    --trace --trans-a --trans-b --unit-flag --vector-stores)
expect_keys("run --shape 64x64x64" 0
    ok host_seconds soc shape dtype out_dtype b_format activation kernel nd2nz reasons tiling.template
    tiling.unit_flag tiling.k_reorder tiling.atomic tiling.resident tiling.prefetch tiling.vector_stores tiling.cores
    tiling.single tiling.base tiling.step_m tiling.step_n tiling.step_ka tiling.step_kb tiling.depth_a1
    tiling.depth_b1 tiling.db_l0a tiling.db_l0b tiling.db_l0c tiling.swizzle findings verification.checked
    verification.wrong verification.saturated verification.rounded verification.largest_error buffer_bytes.l1
    buffer_bytes.l0a buffer_bytes.l0b buffer_bytes.l0c buffer_bytes.ub buffer_bytes.bias_table pipes_us.mac
    pipes_us.mte1 pipes_us.mte2 pipes_us.fixpipe pipes_us.scalar pipes_us.vector pipes_us.aiv_mte2 pipes_us.aiv_mte3
    modelled_us bytes.hbm bytes.l2_read bytes.l2_write bytes.l0a bytes.l0b cube_utilisation bottleneck l2 calibrated
    advice)

expect_flags("${BIN}/cubekit;profile"
    --a --activation --atomic --b --b-format --base --bias --cold --cores --depth-a1 --depth-b1 --dtype --json
    --k-reorder --kernel --nd2nz --out-dtype --prefetch --random-bias --random-residual --resident --residual --shape
    --single --soc --step-ka --step-kb --step-m --step-n --swizzle --template --threads --trace --trans-a --trans-b
    --unit-flag --vector-stores)
expect_keys("profile --shape 64x64x64" 0
    ok host_seconds soc shape dtype out_dtype b_format activation kernel nd2nz reasons tiling.template
    tiling.unit_flag tiling.k_reorder tiling.atomic tiling.resident tiling.prefetch tiling.vector_stores tiling.cores
    tiling.single tiling.base tiling.step_m tiling.step_n tiling.step_ka tiling.step_kb tiling.depth_a1
    tiling.depth_b1 tiling.db_l0a tiling.db_l0b tiling.db_l0c tiling.swizzle findings verification buffer_bytes.l1
    buffer_bytes.l0a buffer_bytes.l0b buffer_bytes.l0c buffer_bytes.ub buffer_bytes.bias_table pipes_us.mac
    pipes_us.mte1 pipes_us.mte2 pipes_us.fixpipe pipes_us.scalar pipes_us.vector pipes_us.aiv_mte2 pipes_us.aiv_mte3
    modelled_us bytes.hbm bytes.l2_read bytes.l2_write bytes.l0a bytes.l0b cube_utilisation bottleneck l2 calibrated
    advice)

expect_flags("${BIN}/cubekit;tune"
    --a --activation --atomic --b --b-format --base --bias --cold --cores --depth-a1 --depth-b1 --dtype --json
    --k-reorder --kernel --nd2nz --out-dtype --prefetch --random-bias --random-residual --resident --residual --shape
    --single --soc --step-ka --step-kb --step-m --step-n --swizzle --template --threads --trace --trans-a --trans-b
    --unit-flag --vector-stores)
expect_keys("tune --shape 64x64x64" 0
    ok host_seconds soc shape dtype out_dtype b_format activation kernel nd2nz reasons tiling.template
    tiling.unit_flag tiling.k_reorder tiling.atomic tiling.resident tiling.prefetch tiling.vector_stores tiling.cores
    tiling.single tiling.base tiling.step_m tiling.step_n tiling.step_ka tiling.step_kb tiling.depth_a1
    tiling.depth_b1 tiling.db_l0a tiling.db_l0b tiling.db_l0c tiling.swizzle findings verification buffer_bytes.l1
    buffer_bytes.l0a buffer_bytes.l0b buffer_bytes.l0c buffer_bytes.ub buffer_bytes.bias_table pipes_us.mac
    pipes_us.mte1 pipes_us.mte2 pipes_us.fixpipe pipes_us.scalar pipes_us.vector pipes_us.aiv_mte2 pipes_us.aiv_mte3
    modelled_us bytes.hbm bytes.l2_read bytes.l2_write bytes.l0a bytes.l0b cube_utilisation bottleneck l2 calibrated
    advice ranking.0.modelled_us ranking.0.kernel ranking.0.tiling.template ranking.0.tiling.unit_flag
    ranking.0.tiling.k_reorder ranking.0.tiling.atomic ranking.0.tiling.resident ranking.0.tiling.prefetch
    ranking.0.tiling.vector_stores ranking.0.tiling.cores ranking.0.tiling.single ranking.0.tiling.base
    ranking.0.tiling.step_m ranking.0.tiling.step_n ranking.0.tiling.step_ka ranking.0.tiling.step_kb
    ranking.0.tiling.depth_a1 ranking.0.tiling.depth_b1 ranking.0.tiling.db_l0a ranking.0.tiling.db_l0b
    ranking.0.tiling.db_l0c ranking.0.tiling.swizzle config options)

expect_keys("run --shape 64x64x64 --dtype i8 --out-dtype f16 --trans-b --b-format nz --random-bias --seed 3 --threads 1 --check off" 0 ok)
expect_keys("run --shape 64x64x64 --kernel splitk --atomic --nd2nz both --activation gelu-tanh --random-residual --soc Ascend910B4 --cores 4" 0 ok)
expect_keys("run --shape 64x64x64 --template mdl --unit-flag --k-reorder --single 32x32x64 --base 32x32x32 --swizzle 2x1 --resident a --prefetch" 0 ok)
expect_keys("run --shape 64x64" 2 ok error)

expect_flags(${BIN}/cubekit-cc
    --npu-arch --cce-auto-sync --launch-headers --launchers --tiling-header --two-passes)
execute_process(COMMAND ${BIN}/cubekit-cc ${CMAKE_CURRENT_LIST_DIR}/examples/launch_with_chevrons.asc
    --npu-arch=dav-2201 --cce-auto-sync=on -o released_app COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} -E env CUBEKIT_SOC=Ascend910B3 CUBEKIT_THREADS=1 CUBEKIT_CHECK=on
    CUBEKIT_PROFILE=released_profile.json ./released_app COMMAND_ERROR_IS_FATAL ANY)
file(READ released_profile.json json)
expect_in("${json}" 0.file 0.line 0.soc 0.modelled_us 0.pipes_us.vector 0.bytes.hbm 0.bottleneck)
