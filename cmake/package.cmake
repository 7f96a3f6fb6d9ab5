# How an installation is found and shipped. Nothing in it names its prefix, so it can be moved.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/crosscast)
install(EXPORT crosscast NAMESPACE crosscast:: FILE crosscast-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/crosscast-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/crosscast-config.cmake cmake/crosscast-plugin.cmake cmake/plugin_exports.map
              ${PROJECT_BINARY_DIR}/crosscast-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library crosscast crosscast-formats)
  configure_file(cmake/${library}.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

include(cmake/manual.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_VENDOR "The Crosscast project")
  set(CPACK_PACKAGE_CONTACT "The Crosscast project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
