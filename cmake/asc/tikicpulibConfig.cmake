# A stand-in for CANN's CPU debug package. Its targets, such as tikicpulib::Ascend910B1, compile kernels as plain C++.
include(${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake)

function(cubekit_add_tikicpulib_target name chip)
    if(TARGET tikicpulib::${name})
        return()
    endif()
    set(architecture __NPU_ARCH__=2201 __CCE_AICORE__=220)
    if(chip MATCHES 310P)
        set(architecture __NPU_ARCH__=2002 __CCE_AICORE__=200)
    elseif(chip MATCHES 950)
        set(architecture __NPU_ARCH__=3510 __CCE_AICORE__=310)
    endif()
    add_library(tikicpulib::${name} INTERFACE IMPORTED GLOBAL)
    target_compile_definitions(tikicpulib::${name} INTERFACE ${architecture} ASCENDC_CPU_DEBUG=1 __CCE_KT_TEST__=1
        CUBEKIT_COMPILED_BACKEND CUBEKIT_TIKICPULIB CUBEKIT_DEFAULT_SOC="${chip}")
    target_include_directories(tikicpulib::${name} INTERFACE ${cubekit_asc_headers})
    target_compile_features(tikicpulib::${name} INTERFACE cxx_std_17)
    # The device compiler has the prelude's names built in, and accepts narrowing in braces.
    target_compile_options(tikicpulib::${name} INTERFACE -Wno-narrowing -fno-strict-aliasing
        "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include cubekit/ascendc/emulated/prelude.hpp>")
    target_link_libraries(tikicpulib::${name} INTERFACE ${cubekit_asc_libraries})
endfunction()

# Projects spell a chip in several letter cases, or name only its family, which means the family's first chip.
file(STRINGS "${CUBEKIT_ASC_INCLUDE}/cubekit/arch/chip.hpp" cubekit_chips REGEX "^ *{\"Ascend")
foreach(cubekit_chip IN LISTS cubekit_chips)
    string(REGEX MATCH "Ascend((910B|910_93|310P|950)?[^\"]*)" cubekit_chip "${cubekit_chip}")
    foreach(cubekit_model IN ITEMS ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
        string(TOLOWER ${cubekit_model} cubekit_lower_model)
        foreach(cubekit_name IN ITEMS Ascend${cubekit_model} ascend${cubekit_model} ascend${cubekit_lower_model})
            cubekit_add_tikicpulib_target(${cubekit_name} ${cubekit_chip})
        endforeach()
    endforeach()
endforeach()
