if(NOT TARGET crosscast_cuda)
  crosscast_skip_test(cuda_gpu "the CUDA plugin is not built")
  crosscast_skip_test(cuda_toolkit "the CUDA plugin is not built")
  return()
endif()

# The real plugin on a real GPU.
add_test(NAME cuda_gpu COMMAND crosscast_cli conform --device cuda --depth quick --skip entry)
set_tests_properties(cuda_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "^crosscast: the backend cuda .* did not start"
                                         ENVIRONMENT_MODIFICATION "CROSSCAST_CONFIG=unset:")

# The rest needs no GPU. Unlike the plugin it needs a toolkit, whose headers the fake driver uses too.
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
  DOC "The folder that holds cuda.h and nvrtc.h, for the tests")
set(version 0)
if(EXISTS ${CROSSCAST_CUDA_INCLUDE_DIR}/cuda.h)
  file(STRINGS ${CROSSCAST_CUDA_INCLUDE_DIR}/cuda.h version REGEX "^#define CUDA_VERSION [0-9]+")
  string(REGEX MATCH "[0-9]+" version "${version}")
endif()
if(NOT version GREATER_EQUAL 12000)
  crosscast_skip_test(cuda_toolkit "there is no cuda.h of CUDA 12 or later; set CROSSCAST_CUDA_INCLUDE_DIR")
  return()
endif()
add_library(crosscast_cuda_headers INTERFACE)
target_include_directories(crosscast_cuda_headers SYSTEM INTERFACE ${CROSSCAST_CUDA_INCLUDE_DIR})
link_libraries(crosscast_cuda_headers)

set(library_dirs ${CROSSCAST_CUDA_INCLUDE_DIR}/../lib64 ${CROSSCAST_CUDA_INCLUDE_DIR}/../lib)
find_library(CROSSCAST_NVRTC_LIBRARY nvrtc HINTS ${library_dirs})
find_file(CROSSCAST_CUDA_STUB stubs/libcuda.so HINTS ${library_dirs}
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
mark_as_advanced(CROSSCAST_NVRTC_LIBRARY CROSSCAST_CUDA_STUB)
if(NOT CROSSCAST_NVRTC_LIBRARY OR NOT CROSSCAST_CUDA_STUB OR
   NOT EXISTS ${CROSSCAST_CUDA_INCLUDE_DIR}/cuda_fp8.h)
  crosscast_skip_test(cuda_toolkit "the toolkit lacks NVRTC, the driver's stub or cuda_fp8.h")
  return()
endif()

# The PTX of the prelude, with each asm statement turned into a call to device_on_host.hpp:
#   asm("cvt.a.b %0, %1;" : "=f"(x) : "h"(y));  becomes  x = cvt_a_b((y));
set(ptx ${PROJECT_SOURCE_DIR}/sdk/kit/dialects/cuda_ptx.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ptx})
file(READ ${ptx} text)
while(text MATCHES [[asm\("([a-z0-9.]+) %0, %1(, %2)?;" : "=."\(([a-z]+)\) : ([^;]+)\);]])
  set(statement "${CMAKE_MATCH_0}")
  set(result ${CMAKE_MATCH_3})
  string(REPLACE . _ function ${CMAKE_MATCH_1})
  string(REGEX REPLACE [["."]] "" operands "${CMAKE_MATCH_4}")
  string(REPLACE "${statement}" "${result} = ${function}(${operands});" text "${text}")
endwhile()
file(CONFIGURE OUTPUT host_ptx.cu CONTENT "${text}" @ONLY)

add_executable(write_host_dialects write_host_dialects.cpp)
crosscast_compile_options(write_host_dialects)
crosscast_embed(write_host_dialects host_ptx ${CMAKE_CURRENT_BINARY_DIR}/host_ptx.cu)
target_link_libraries(write_host_dialects PRIVATE crosscast_kit_internals)
set_target_properties(write_host_dialects PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                     ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT host_dialects.cpp COMMAND write_host_dialects host_dialects.cpp
                   DEPENDS write_host_dialects)
# It is kernel source, whose warnings are NVRTC's to give, and it runs some 10^8 times.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/host_dialects.cpp
                            PROPERTIES COMPILE_OPTIONS "-w;-O1")

crosscast_add_test(
  cuda_toolkit
  SOURCES libraries_test.cpp prelude_test.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/host_dialects.cpp
  LIBRARIES crosscast::conformance crosscast_cuda_compiler crosscast_kit_internals)
target_include_directories(cuda_toolkit_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(cuda_toolkit_test PRIVATE NVRTC_LIBRARY="${CROSSCAST_NVRTC_LIBRARY}"
                                                     DRIVER_STUB="${CROSSCAST_CUDA_STUB}")
# Beside a driver NVRTC keeps a cache, which does not hold the assembler's report.
set_tests_properties(cuda_toolkit PROPERTIES ENVIRONMENT CUDA_CACHE_DISABLE=1)
