# What find_package(crosscast) reads.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/crosscast)
install(EXPORT crosscast NAMESPACE crosscast:: FILE crosscast-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/crosscast-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/crosscast-config-version.cmake DESTINATION ${package_dir})
