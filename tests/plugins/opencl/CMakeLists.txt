if(NOT TARGET crosscast_opencl)
  crosscast_skip_test(opencl "the OpenCL plugin is not built")
  return()
endif()

find_package(OpenCL 1.2 REQUIRED)
crosscast_add_test(
  opencl
  SOURCES conformance_test.cpp device_test.cpp kernels_test.cpp random_trees_test.cpp
          stream_test.cpp
  LIBRARIES crosscast::conformance OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(opencl_test PRIVATE CL_TARGET_OPENCL_VERSION=120)
# The plugin must find the test's own clFinish, which can play a lost device.
target_link_options(opencl_test PRIVATE LINKER:--export-dynamic-symbol=clFinish)

# Hidden Catch2 cases, each in a process of its own: they take long, or need a driver set up anew.
add_test(NAME opencl_conformance COMMAND opencl_test [standard])
add_test(NAME opencl_computations COMMAND opencl_test [computations])
add_test(NAME opencl_conformance_as_gpu COMMAND opencl_test [as-gpu])
add_test(NAME opencl_two_devices COMMAND opencl_test [two-devices])
add_test(NAME opencl_no_driver COMMAND opencl_test [no-driver])
set_tests_properties(opencl_conformance opencl_computations opencl_conformance_as_gpu PROPERTIES COST 300)
set_tests_properties(opencl_two_devices PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread"
                                                   SKIP_REGULAR_EXPRESSION "Skipped:")
set_tests_properties(
  opencl_no_driver PROPERTIES ENVIRONMENT
                              "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/absent;OCL_ICD_FILENAMES=")

find_program(CROSSCAST_OCLGRIND oclgrind)
if(CROSSCAST_OCLGRIND)
  add_test(NAME opencl_oclgrind COMMAND ${CROSSCAST_OCLGRIND} --check-api --data-races
                                        $<TARGET_FILE:opencl_test> [kernels])
  # Oclgrind leaves the exit status alone. Each of its reports has one of these lines.
  set_tests_properties(opencl_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION
                                                  "Kernel: ;Oclgrind - OpenCL runtime error;OCLGRIND FATAL")
else()
  crosscast_skip_test(opencl_oclgrind "oclgrind is not installed")
endif()
