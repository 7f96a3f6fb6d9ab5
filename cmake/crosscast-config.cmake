# find_package(crosscast) gives the targets crosscast::crosscast, for applications, crosscast::formats,
# for those that load and save files, crosscast::sdk, for plugins, and crosscast::kit, for those whose
# device compiles kernels; and the functions crosscast_add_plugin and crosscast_embed.
include(${CMAKE_CURRENT_LIST_DIR}/crosscast-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/crosscast-plugin.cmake)
