add_executable(example_image_batch main.cpp)
target_link_libraries(example_image_batch PRIVATE crosscast::crosscast)

crosscast_compile_options(example_image_batch)
add_dependencies(example_image_batch crosscast_plugins)
add_test(NAME example_image_batch COMMAND example_image_batch)
set_tests_properties(
  example_image_batch PROPERTIES ENVIRONMENT_MODIFICATION "CROSSCAST_CONFIG=unset:;CROSSCAST_DEVICE=unset:"
                               PASS_REGULAR_EXPRESSION "from -2.125 to 2.203125\nBlack in each channel: 512 0 32768")
