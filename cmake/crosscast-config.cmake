# find_package(crosscast) gives the targets crosscast::crosscast, for applications, and
# crosscast::sdk, for plugins; and the function crosscast_add_plugin.
include(${CMAKE_CURRENT_LIST_DIR}/crosscast-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/crosscast-plugin.cmake)
