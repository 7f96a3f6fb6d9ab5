if(NOT TARGET crosscast_cuda)
  crosscast_skip_test(cuda_double "the CUDA plugin is not built")
  return()
endif()

# One library stands in for both libcuda and NVRTC.
add_library(
  cuda_double SHARED
  double/context_api.cpp
  double/control.cpp
  double/grid.cpp
  double/host_module.cpp
  double/machine.cpp
  double/memory_api.cpp
  double/module_api.cpp
  double/nvrtc_api.cpp
  double/stream_api.cpp
  double/translation.cpp)
crosscast_compile_options(cuda_double)
# The time goes into the kernels, not into the library around them.
target_compile_options(cuda_double PRIVATE -O0)
target_include_directories(cuda_double PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(cuda_double SYSTEM PUBLIC ${CROSSCAST_CUDA_INCLUDE_DIR})
target_link_libraries(cuda_double PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(cuda_double PROPERTIES CXX_VISIBILITY_PRESET default
                                             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(file kernel_interface.hpp shim.cu)
  cmake_path(GET file STEM name)
  crosscast_embed(cuda_double ${name} ${CMAKE_CURRENT_SOURCE_DIR}/double/${file})
endforeach()

# Compiled kernels outlive a run, so their names depend on the code that builds them.
set(builder ${CMAKE_CXX_COMPILER_ID}${CMAKE_CXX_COMPILER_VERSION})
foreach(file host_module.cpp translation.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS double/${file})
  file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/double/${file} digest)
  string(APPEND builder ${digest})
endforeach()
set_property(
  SOURCE double/host_module.cpp
  PROPERTY COMPILE_DEFINITIONS HOST_COMPILER="${CMAKE_CXX_COMPILER}" BUILDER_DIGEST="${builder}"
           OBJECT_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/kernels")

crosscast_add_test(
  cuda_double
  SOURCES device_test.cpp dlpack_test.cpp double_test.cpp expression_test.cpp failure_test.cpp
          kernel_test.cpp memory_test.cpp stream_test.cpp
  LIBRARIES crosscast::conformance crosscast_cuda_compiler cuda_double)
crosscast_add_tagged_test(cuda_double_computations cuda_double [computations])
crosscast_add_tagged_test(cuda_double_nvrtc cuda_double [nvrtc])
set_tests_properties(cuda_double_computations PROPERTIES COST 100)
# Beside a driver NVRTC keeps a cache, which does not hold the assembler's report.
set_tests_properties(cuda_double_nvrtc PROPERTIES ENVIRONMENT CUDA_CACHE_DISABLE=1)
find_library(CROSSCAST_NVRTC_LIBRARY nvrtc HINTS ${CROSSCAST_CUDA_INCLUDE_DIR}/..
             PATH_SUFFIXES lib64 lib)
mark_as_advanced(CROSSCAST_NVRTC_LIBRARY)
target_compile_definitions(
  cuda_double_test
  PRIVATE DOUBLE_LIBRARY="$<TARGET_FILE:cuda_double>" OTHER_LIBRARY="$<TARGET_FILE:crosscast_cpu>"
          REAL_NVRTC_LIBRARY="${CROSSCAST_NVRTC_LIBRARY}")
