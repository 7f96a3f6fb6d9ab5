if(NOT TARGET crosscast_opencl)
  crosscast_skip_test(opencl "the OpenCL plugin is not built")
  return()
endif()

find_package(OpenCL 1.2 REQUIRED)
crosscast_add_test(
  opencl
  SOURCES conformance_test.cpp device_test.cpp drivers_test.cpp kernels_test.cpp
          random_trees_test.cpp self_test_test.cpp stream_test.cpp
  LIBRARIES crosscast::conformance OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(opencl_test PRIVATE CL_TARGET_OPENCL_VERSION=120)
# The plugin must find the tests' own OpenCL functions, which can play a faulty driver.
target_link_options(opencl_test PRIVATE LINKER:--export-dynamic-symbol=cl[A-Z]*)

crosscast_add_tagged_test(opencl_conformance opencl [standard])
crosscast_add_tagged_test(opencl_computations opencl [computations])
crosscast_add_tagged_test(opencl_conformance_as_gpu opencl [as-gpu])
crosscast_add_tagged_test(opencl_two_devices opencl [two-devices])
crosscast_add_tagged_test(opencl_no_driver opencl [no-driver])
crosscast_add_tagged_test(opencl_broken_driver opencl [broken-driver])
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

# Intel's CPU runtime, which scripts/install-dependencies installs, as the only driver.
find_path(CROSSCAST_INTEL_OPENCL intel-ocl-cpu.icd NO_DEFAULT_PATH
          PATHS ${PROJECT_SOURCE_DIR}/build/intel-opencl/etc/OpenCL/vendors
          DOC "The folder of the .icd file of Intel's CPU runtime, for the tests")
if(NOT CROSSCAST_INTEL_OPENCL)
  crosscast_skip_test(opencl_intel "Intel's OpenCL runtime is not installed, which takes micromamba")
elseif(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  crosscast_skip_test(opencl_intel "a sanitizer's dlopen does not look beside the plugin")
else()
  crosscast_add_tagged_test(opencl_intel opencl [quick])
  crosscast_add_tagged_test(opencl_intel_avx2 opencl [corrected])
  crosscast_add_tagged_test(opencl_intel_first opencl [intel-first])
  crosscast_add_tagged_test(opencl_intel_second opencl [cpu-first])
  crosscast_add_test_command(opencl_intel_cli crosscast_cli conform --device opencl --only known/layout)
  set(tests opencl_intel opencl_intel_avx2 opencl_intel_first opencl_intel_second opencl_intel_cli)
  if(TARGET crosscast_python)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    crosscast_add_test_command(
      opencl_intel_python Python::Interpreter -B -c
      "assert __import__('crosscast').full(3, 7, device='opencl').to('int8').numpy().sum() == 21")
    list(APPEND tests opencl_intel_python)
  endif()
  set_property(TEST ${tests} PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${CROSSCAST_INTEL_OPENCL}
                                      OCL_ICD_FILENAMES= PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  # Its library for AVX2 has faults that the one for AVX-512 does not.
  set_property(TEST opencl_intel_avx2 APPEND PROPERTY ENVIRONMENT CL_CONFIG_CPU_TARGET_ARCH=core-avx2)
  set_tests_properties(opencl_intel PROPERTIES COST 200)
endif()
