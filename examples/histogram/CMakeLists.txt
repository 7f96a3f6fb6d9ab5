add_executable(example_histogram main.cpp)
target_link_libraries(example_histogram PRIVATE crosscast::crosscast)

crosscast_compile_options(example_histogram)
add_dependencies(example_histogram crosscast_plugins)
add_test(NAME example_histogram COMMAND example_histogram)
set_tests_properties(
  example_histogram PROPERTIES ENVIRONMENT_MODIFICATION "CROSSCAST_CONFIG=unset:;CROSSCAST_DEVICE=unset:"
                               PASS_REGULAR_EXPRESSION "the levels 100 to 131 become 7 to 255")
