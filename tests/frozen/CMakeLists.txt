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

set(stored ${CMAKE_CURRENT_SOURCE_DIR}/0.2.0/stored)
add_executable(frozen_program_0_2 0.2.0/program.cpp)
add_executable(frozen_c_program_0_2 0.2.0/program.c)
# A sanitized library needs the sanitizer's runtime, which CMAKE_CXX_FLAGS brings.
set_target_properties(frozen_c_program_0_2 PROPERTIES C_STANDARD 99 LINKER_LANGUAGE CXX)
foreach(program frozen_program_0_2 frozen_c_program_0_2)
  target_link_libraries(${program} PRIVATE crosscast::formats)
  add_dependencies(${program} crosscast_plugins)
endforeach()
crosscast_add_test_command(frozen_0_2 frozen_program_0_2 ${stored})
crosscast_add_test_command(frozen_0_2_c frozen_c_program_0_2 ${stored}/nvfp4)

if(TARGET crosscast_opencl)
  find_package(OpenCL 1.2 REQUIRED)
  crosscast_add_plugin(second 0.2.0/plugin.cpp)
  target_link_libraries(crosscast_second PRIVATE crosscast::kit OpenCL::OpenCL)
  set_target_properties(crosscast_second PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/0.2.0)
  configure_file(0.2.0/config.json 0.2.0/config.json COPYONLY)
  crosscast_add_test_command(frozen_0_2_kit frozen_program_0_2 ${stored} ${CMAKE_CURRENT_BINARY_DIR}/0.2.0/config.json)
else()
  crosscast_skip_test(frozen_0_2_kit "the plugin needs OpenCL")
endif()

if(TARGET crosscast_python)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  crosscast_add_test_command(frozen_0_1_stored Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/0.1.0-stored/read.py)
  crosscast_add_test_command(frozen_0_2_python Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/0.2.0/program.py)
  set_tests_properties(frozen_0_1_stored frozen_0_2_python
                       PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
else()
  crosscast_skip_test(frozen_0_1_stored "the Python module is not built")
  crosscast_skip_test(frozen_0_2_python "the Python module is not built")
endif()
