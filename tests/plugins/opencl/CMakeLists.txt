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

crosscast_add_tagged_test(opencl_conformance opencl [standard])
crosscast_add_tagged_test(opencl_computations opencl [computations])
crosscast_add_tagged_test(opencl_conformance_as_gpu opencl [as-gpu])
crosscast_add_tagged_test(opencl_two_devices opencl [two-devices])
crosscast_add_tagged_test(opencl_no_driver opencl [no-driver])
set_tests_properties(opencl_conformance opencl_computations opencl_conformance_as_gpu PROPERTIES COST 300)
set_tests_properties(opencl_two_devices PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread")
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
