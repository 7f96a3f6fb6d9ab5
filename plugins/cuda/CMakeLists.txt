set(CROSSCAST_CUDA AUTO CACHE STRING "Build the CUDA plugin: ON, OFF, or AUTO if its headers are found")
set_property(CACHE CROSSCAST_CUDA PROPERTY STRINGS AUTO ON OFF)
if(NOT CROSSCAST_CUDA)
  return()
endif()

# The libraries are loaded at run time, so headers are enough. FindCUDAToolkit would want more.
find_program(CROSSCAST_NVCC nvcc)
mark_as_advanced(CROSSCAST_NVCC)
set(toolkits ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
if(CROSSCAST_NVCC)
  list(APPEND toolkits ${CROSSCAST_NVCC}/../..)
endif()
find_path(
  CROSSCAST_CUDA_INCLUDE_DIR nvrtc.h
  HINTS ${toolkits}
  PATHS /usr/local/cuda
  PATH_SUFFIXES include
  DOC "The folder that holds cuda.h and nvrtc.h")

set(version 0)
if(EXISTS ${CROSSCAST_CUDA_INCLUDE_DIR}/cuda.h)
  file(STRINGS ${CROSSCAST_CUDA_INCLUDE_DIR}/cuda.h version REGEX "^#define CUDA_VERSION [0-9]+")
  string(REGEX MATCH "[0-9]+" version "${version}")
endif()
if(NOT version GREATER_EQUAL 12000)
  set(problem "cuda.h and nvrtc.h of CUDA 12 or later were not found; set CROSSCAST_CUDA_INCLUDE_DIR")
  string(TOUPPER ${CROSSCAST_CUDA} choice)
  if(NOT choice STREQUAL "AUTO")
    message(FATAL_ERROR "Cannot build the CUDA plugin: ${problem}")
  endif()
  message(STATUS "Leaving out the CUDA plugin: ${problem}")
  return()
endif()

# The half that needs no driver, which the tests also link to compile kernels as the plugin does.
add_library(crosscast_cuda_compiler STATIC compiler.cpp shared_library.cpp)
crosscast_compile_options(crosscast_cuda_compiler)
target_include_directories(crosscast_cuda_compiler INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(crosscast_cuda_compiler SYSTEM PUBLIC ${CROSSCAST_CUDA_INCLUDE_DIR})
target_link_libraries(crosscast_cuda_compiler PUBLIC crosscast::sdk ${CMAKE_DL_LIBS})

crosscast_add_plugin(cuda driver.cpp memory.cpp platform.cpp plugin.cpp queue.cpp status.cpp)
crosscast_ship(crosscast_cuda)
target_link_libraries(crosscast_cuda PRIVATE crosscast_cuda_compiler crosscast::kit)
