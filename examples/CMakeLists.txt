# Each example checks its own result, so each is a test too.
function(cubekit_add_example name)
    cubekit_add_program(example_${name} ${name}.cpp)
    if(CUBEKIT_BUILD_TESTS)
        add_test(NAME example.${name} COMMAND example_${name})
    endif()
endfunction()

cubekit_add_example(01_first_matmul)
cubekit_add_example(02_compose_a_kernel)
cubekit_add_example(03_matmul_object)
cubekit_add_example(04_bias_and_gelu)
cubekit_add_example(05_two_outputs_and_a_reduction)
cubekit_add_example(06_nd2nz_on_vector_cores)

# An operator's kernel with its unit test, as its author would build them.
if(CUBEKIT_BUILD_TESTS)
    cubekit_require(GTest)
    cubekit_add_program(example_kernel_unit_test kernel_unit_test/scaled_add_test.cpp)
    target_compile_options(example_kernel_unit_test PRIVATE -O0)
    target_link_libraries(example_kernel_unit_test PRIVATE GTest::gtest_main)
    add_test(NAME example.kernel_unit_test COMMAND example_kernel_unit_test)
endif()
