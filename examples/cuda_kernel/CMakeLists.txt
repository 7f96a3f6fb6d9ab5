find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  crosscast_skip_test(example_cuda_kernel "no nvcc 12 or later")
  return()
endif()

# CMake 3.25.1 cannot ask nvcc for C++20. With a later one, enable the CUDA language instead.
set(include_dirs $<TARGET_PROPERTY:crosscast::crosscast,INTERFACE_INCLUDE_DIRECTORIES>)
add_custom_command(
  OUTPUT add_row_numbers.o
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -Xcompiler -fPIC "-I$<JOIN:${include_dirs},;-I>"
          -MD -MF add_row_numbers.d -c ${CMAKE_CURRENT_SOURCE_DIR}/add_row_numbers.cu
          -o add_row_numbers.o
  DEPENDS add_row_numbers.cu
  DEPFILE add_row_numbers.d
  COMMAND_EXPAND_LISTS VERBATIM)

add_executable(example_cuda_kernel main.cpp add_row_numbers.o)
crosscast_compile_options(example_cuda_kernel)
target_link_libraries(example_cuda_kernel PRIVATE crosscast::crosscast CUDA::cudart_static)
add_dependencies(example_cuda_kernel crosscast_plugins)

add_test(NAME example_cuda_kernel COMMAND example_cuda_kernel)
set_tests_properties(example_cuda_kernel PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION
                                                    "CROSSCAST_CONFIG=unset:")
