# Each example checks its own result, so each is a test too.
function(cubekit_add_example name)
    cubekit_add_program(example_${name} ${name}.cpp)
    if(CUBEKIT_BUILD_TESTS)
        add_test(NAME example.${name} COMMAND example_${name})
    endif()
endfunction()

cubekit_add_example(01_first_matmul)
cubekit_add_example(02_compose_a_kernel)
