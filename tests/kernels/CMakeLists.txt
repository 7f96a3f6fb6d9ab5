# The kit's kernels, as far as they can be checked without running them.
add_library(kernel_samples STATIC samples.cpp)
crosscast_compile_options(kernel_samples)
target_compile_options(kernel_samples PRIVATE -O0)
target_include_directories(kernel_samples PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kernel_samples PUBLIC crosscast_kit_internals)

crosscast_add_test(kernels SOURCES grids_test.cpp signature_test.cpp LIBRARIES crosscast_kit_internals)

# scripts/requirements.txt installs two versions of NVRTC beside the tests' Python.
cmake_path(GET CROSSCAST_TEST_PYTHON PARENT_PATH python_bin)
set(nvidia ${python_bin}/../lib/python*/site-packages/nvidia)
file(GLOB oldest_nvrtc ${nvidia}/cuda_nvrtc/lib/libnvrtc.so.12)
file(GLOB newest_nvrtc ${nvidia}/cu13/lib/libnvrtc.so.13)
if(NOT TARGET crosscast_cuda)
  crosscast_skip_test(kernels_nvrtc "the CUDA plugin is not built")
else()
  crosscast_add_test(kernels_nvrtc SOURCES nvrtc_test.cpp LIBRARIES crosscast_cuda_compiler kernel_samples)
  target_compile_definitions(kernels_nvrtc_test PRIVATE OLDEST_NVRTC="${oldest_nvrtc}" NEWEST_NVRTC="${newest_nvrtc}")
  # Beside a driver NVRTC keeps a cache, which does not hold the assembler's report.
  set_tests_properties(kernels_nvrtc PROPERTIES ENVIRONMENT CUDA_CACHE_DISABLE=1 COST 200)
endif()

add_executable(write_opencl_kernels write_opencl_kernels.cpp)
crosscast_compile_options(write_opencl_kernels)
target_link_libraries(write_opencl_kernels PRIVATE kernel_samples)
set_target_properties(write_opencl_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

find_program(CROSSCAST_AMD_CLANG NAMES clang-19 clang)
find_path(CROSSCAST_AMD_DEVICE_LIBRARIES ocml.bc PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /opt/rocm
          PATH_SUFFIXES amdgcn/bitcode)
mark_as_advanced(CROSSCAST_AMD_CLANG CROSSCAST_AMD_DEVICE_LIBRARIES)
if(CROSSCAST_AMD_CLANG AND CROSSCAST_AMD_DEVICE_LIBRARIES)
  set(compile_for_amd ${CMAKE_CURRENT_SOURCE_DIR}/compile-for-amd $<TARGET_FILE:write_opencl_kernels>
                      ${CROSSCAST_AMD_CLANG} ${CROSSCAST_AMD_DEVICE_LIBRARIES})
  crosscast_add_test_command(kernels_amd ${compile_for_amd} sample)
  add_custom_target(all_kernels_for_amd COMMAND ${compile_for_amd} all USES_TERMINAL)
else()
  crosscast_skip_test(kernels_amd "Clang or ROCm's device libraries are not installed")
endif()
