# A stand-in for the file that older projects include by its path, for ascendc_library. SOC_VERSION names the chip.
include(${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake)

if(SOC_VERSION)
    add_compile_definitions(CUBEKIT_DEFAULT_SOC="${SOC_VERSION}")
    if(SOC_VERSION MATCHES "310[Pp]")
        set(CMAKE_ASC_ARCHITECTURES dav-2002)
    elseif(SOC_VERSION MATCHES "950")
        set(CMAKE_ASC_ARCHITECTURES dav-3510)
    endif()
endif()
enable_language(ASC)

# It carries CANN's headers and libraries, which every target has here.
if(NOT TARGET host_intf_pub)
    add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
endif()
