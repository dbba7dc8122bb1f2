include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cubekit)
install(DIRECTORY include/cubekit DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(TARGETS cubekit cubekit_compiled EXPORT cubekitTargets)
install(EXPORT cubekitTargets NAMESPACE cubekit:: DESTINATION ${package_dir})
# A program written against one release works with every later one.
write_basic_package_version_file(cubekitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/cubekitConfig.cmake cmake/OperatorTest.cmake ${PROJECT_BINARY_DIR}/cubekitConfigVersion.cmake DESTINATION ${package_dir})
