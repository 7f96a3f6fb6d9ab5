if(NOT CROSSCAST_BUILD_BENCHMARKS OR NOT TARGET crosscast_python)
  crosscast_skip_test(bench_compare "the benchmarks or the Python module are not built")
  return()
endif()

# The build beside itself, on the sections that need neither a download nor a kernel's compilation.
find_package(Python REQUIRED COMPONENTS Interpreter)
crosscast_add_test_command(
  bench_compare Python::Interpreter -B ${PROJECT_SOURCE_DIR}/bench/compare.py ${PROJECT_BINARY_DIR}
  ${PROJECT_BINARY_DIR} --only common new_arrays expressions algorithms --log2-size 12 --seconds 0)
