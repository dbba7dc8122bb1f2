# Each example checks its own result, so each is a test too.
# A second argument names the source. One whose name ends with _950 is built for that chip.
function(cubekit_add_example name)
    set(source ${ARGN} ${name}.cpp)
    list(GET source 0 source)
    cubekit_add_program(example_${name} ${source})
    if(CUBEKIT_BACKEND STREQUAL "host")
        target_compile_options(example_${name} PRIVATE -O0) # The time goes to the backend, which is optimised anyway.
    endif()
    if(name MATCHES "_950$" AND CUBEKIT_BACKEND STREQUAL "host")
        target_compile_definitions(example_${name} PRIVATE __NPU_ARCH__=3510)
    else()
        cubekit_lint_together(joined_examples example_${name})
    endif()
    if(CUBEKIT_BUILD_TESTS)
        add_test(NAME example.${name} COMMAND example_${name})
        set_tests_properties(example.${name} PROPERTIES LABELS example_${name})
    endif()
endfunction()

cubekit_add_example(01_first_matmul)
cubekit_add_example(02_compose_a_kernel)
cubekit_add_example(03_matmul_object)
cubekit_add_example(04_bias_and_gelu)
cubekit_add_example(05_two_outputs_and_a_reduction)
cubekit_add_example(06_nd2nz_on_vector_cores)
cubekit_add_example(07_automatic_choice)
cubekit_add_example(08_batch)
cubekit_add_example(09_quantised)
cubekit_add_example(10_experts_with_swiglu)
cubekit_add_example(11_two_products)
cubekit_add_example(12_gptq_layer)
cubekit_add_example(13_expert_layer)
cubekit_add_example(14_attention)
cubekit_add_example(15_either_chip)
if(CUBEKIT_BACKEND STREQUAL "host")
    cubekit_add_example(14_attention_950 14_attention.cpp)
    cubekit_add_example(15_either_chip_950 15_either_chip.cpp)
    cubekit_add_example(17_profile_a_kernel)
endif()
if(CUBEKIT_BACKEND STREQUAL "host" OR CMAKE_ASC_ARCHITECTURES STREQUAL "dav-3510")
    cubekit_add_example(16_mxfp4_950 16_mxfp4.cpp)
endif()

# An operator's kernel with its unit test, as its author would build them for the emulator.
if(CUBEKIT_BUILD_TESTS AND CUBEKIT_BACKEND STREQUAL "host")
    cubekit_require(GTest)
    cubekit_add_program(example_kernel_unit_test kernel_unit_test/scaled_add_test.cpp)
    target_compile_options(example_kernel_unit_test PRIVATE -O0)
    target_link_libraries(example_kernel_unit_test PRIVATE GTest::gtest_main)
    add_test(NAME example.kernel_unit_test COMMAND example_kernel_unit_test)
endif()

# An operator's folder, tested by `cubekit op` and from C++.
if(CUBEKIT_BUILD_TESTS AND TARGET cubekit::operators)
    cubekit_add_operator_test(example.scale_and_shift FOLDER scale_and_shift
        ARGS --input x=scale_and_shift/data/x.npy --input shift=scale_and_shift/data/shift.npy --attr scale=0.5
            --expect y=scale_and_shift/data/y.npy)

    cubekit_add_program(example_operator_test scale_and_shift/scale_and_shift_test.cpp)
    target_compile_definitions(example_operator_test PRIVATE OPERATOR_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/scale_and_shift")
    target_compile_options(example_operator_test PRIVATE -O0)
    target_link_libraries(example_operator_test PRIVATE cubekit::operators GTest::gtest_main)
    add_test(NAME example.operator_test COMMAND example_operator_test)
    set_tests_properties(example.operator_test PROPERTIES ENVIRONMENT CUBEKIT_CACHE=${CMAKE_BINARY_DIR}/cubekit_cache)

    # Its sources as an ordinary target too, for the warnings and for clang-tidy.
    add_library(example_operator_sources OBJECT scale_and_shift/op_host/scale_and_shift.cpp scale_and_shift/op_kernel/scale_and_shift.cpp)
    target_compile_definitions(example_operator_sources PRIVATE DTYPE_X=half)
    target_compile_options(example_operator_sources PRIVATE -O0)
    target_link_libraries(example_operator_sources PRIVATE cubekit::compiled)
    cubekit_enable_warnings(example_operator_sources)
endif()

# People copy the examples, so these keep every rule that the vendor states.
get_directory_property(example_tests TESTS)
if(example_tests)
    set_property(TEST ${example_tests} APPEND PROPERTY ENVIRONMENT CUBEKIT_CHECK=strict)
endif()
