crosscast_add_test(
  sdk
  SOURCES dtype_table_test.cpp example_plugins_test.cpp frozen_abi.cpp iteration_space_test.cpp
  LIBRARIES crosscast::crosscast)
add_dependencies(sdk_test crosscast_toy_fixed)
target_compile_definitions(sdk_test PRIVATE TOY_FIXED_PLUGIN="$<TARGET_FILE:crosscast_toy_fixed>")

target_sources(sdk_test PRIVATE example_expressions_test.cpp)
add_dependencies(sdk_test crosscast_toy_integers)
target_compile_definitions(sdk_test PRIVATE TOY_INTEGERS_PLUGIN="$<TARGET_FILE:crosscast_toy_integers>")

crosscast_add_test(gpu_math SOURCES gpu_math_test.cpp LIBRARIES crosscast::sdk crosscast_threads)
# Its sweep takes hours otherwise.
set_source_files_properties(gpu_math_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
