add_library(crosscast_sdk INTERFACE)
add_library(crosscast::sdk ALIAS crosscast_sdk)
set_target_properties(crosscast_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(
  crosscast_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(crosscast_sdk INTERFACE cxx_std_20)

install(TARGETS crosscast_sdk EXPORT crosscast)
install(DIRECTORY include/ TYPE INCLUDE)

add_subdirectory(json)
add_subdirectory(kit)
add_subdirectory(threads EXCLUDE_FROM_ALL)
