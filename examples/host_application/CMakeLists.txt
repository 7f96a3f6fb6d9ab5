# A project of your own starts with find_package(crosscast REQUIRED), and needs only these two lines.
add_executable(example_host_application main.cpp)
target_link_libraries(example_host_application PRIVATE crosscast::crosscast)

crosscast_compile_options(example_host_application)
add_dependencies(example_host_application crosscast_plugins)
add_test(NAME example_host_application
         COMMAND example_host_application ${CMAKE_CURRENT_SOURCE_DIR}/backends.json)
set_tests_properties(
  example_host_application
  PROPERTIES ENVIRONMENT_MODIFICATION CROSSCAST_DEVICE=unset: PASS_REGULAR_EXPRESSION
             "Reading 1 of sensor 2, 70000, is beyond float16.*Sensor 2 holds 0.25 65504 -1.5 8\n")
