# What was written against each release must work for good. Never edit a release's folder.

# The plugin has its own copy of the ABI, and so stands for a binary from that time.
add_library(frozen_plugin_0_1 MODULE 0.1.0/plugin.c)
set_target_properties(frozen_plugin_0_1 PROPERTIES OUTPUT_NAME frozen C_VISIBILITY_PRESET default
                                                   LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
configure_file(0.1.0/config.json config.json COPYONLY)

add_executable(frozen_program_0_1 0.1.0/program.cpp)
target_link_libraries(frozen_program_0_1 PRIVATE crosscast::crosscast)
add_dependencies(frozen_program_0_1 crosscast_plugins frozen_plugin_0_1)
add_test(NAME frozen_0_1 COMMAND frozen_program_0_1 ${CMAKE_CURRENT_BINARY_DIR}/config.json)
set_tests_properties(frozen_0_1 PROPERTIES ENVIRONMENT_MODIFICATION CROSSCAST_DEVICE=unset:)
