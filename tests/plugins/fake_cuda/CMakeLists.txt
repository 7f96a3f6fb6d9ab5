if(NOT TARGET crosscast_cuda_headers)
  crosscast_skip_test(fake_cuda "the CUDA plugin is not built, or there is no cuda.h")
  return()
endif()

# One library stands in for both libcuda and NVRTC.
add_library(
  fake_cuda SHARED
  driver/context_api.cpp
  driver/control.cpp
  driver/grid.cpp
  driver/host_module.cpp
  driver/machine.cpp
  driver/memory_api.cpp
  driver/module_api.cpp
  driver/nvrtc_api.cpp
  driver/stream_api.cpp
  driver/translation.cpp)
crosscast_compile_options(fake_cuda)
# The time goes into the kernels, not into the library around them.
target_compile_options(fake_cuda PRIVATE -O0)
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fake_cuda PUBLIC crosscast_cuda_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(fake_cuda PROPERTIES CXX_VISIBILITY_PRESET default
                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(file kernel_interface.hpp shim.cu)
  cmake_path(GET file STEM name)
  crosscast_embed(fake_cuda ${name} ${CMAKE_CURRENT_SOURCE_DIR}/driver/${file})
endforeach()

# Compiled kernels outlive a run, so their names depend on the code that builds them.
set(builder ${CMAKE_CXX_COMPILER_ID}${CMAKE_CXX_COMPILER_VERSION})
foreach(file host_module.cpp translation.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS driver/${file})
  file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/driver/${file} digest)
  string(APPEND builder ${digest})
endforeach()
set_property(
  SOURCE driver/host_module.cpp
  PROPERTY COMPILE_DEFINITIONS HOST_COMPILER="${CMAKE_CXX_COMPILER}" BUILDER_DIGEST="${builder}"
           OBJECT_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/kernels")

crosscast_add_test(
  fake_cuda
  SOURCES device_test.cpp dlpack_test.cpp driver_test.cpp expression_test.cpp failure_test.cpp
          kernel_test.cpp memory_test.cpp nvrtc_test.cpp stream_test.cpp
  LIBRARIES crosscast::conformance crosscast_cuda_compiler fake_cuda)
crosscast_add_tagged_test(fake_cuda_computations fake_cuda [computations])
crosscast_add_tagged_test(fake_cuda_nvrtc fake_cuda [nvrtc])
set_tests_properties(fake_cuda_computations PROPERTIES COST 100)
# Beside a driver NVRTC keeps a cache, which does not hold the assembler's report.
set_tests_properties(fake_cuda_nvrtc PROPERTIES ENVIRONMENT CUDA_CACHE_DISABLE=1)
find_library(CROSSCAST_NVRTC_LIBRARY nvrtc HINTS ${CROSSCAST_CUDA_INCLUDE_DIR}/..
             PATH_SUFFIXES lib64 lib)
mark_as_advanced(CROSSCAST_NVRTC_LIBRARY)
target_compile_definitions(
  fake_cuda_test
  PRIVATE FAKE_DRIVER_LIBRARY="$<TARGET_FILE:fake_cuda>" OTHER_LIBRARY="$<TARGET_FILE:crosscast_cpu>"
          REAL_NVRTC_LIBRARY="${CROSSCAST_NVRTC_LIBRARY}")
