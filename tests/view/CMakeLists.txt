# The pure views get the headers and no library, which shows that they need none.
set(include_dirs ${PROJECT_SOURCE_DIR}/core/include ${PROJECT_SOURCE_DIR}/sdk/include)
crosscast_add_test(view SOURCES view_test.cpp layout_test.cpp)
target_include_directories(view_test PRIVATE ${include_dirs})

crosscast_add_test(view_array_bridge SOURCES array_bridge_test.cpp LIBRARIES crosscast::crosscast)

find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  crosscast_skip_test(view_cuda "no nvcc 12 or later")
  return()
endif()

# Calls nvcc directly, because CMake 3.25.1 cannot ask it for C++20. Any warning is an error: a call
# to host code from a kernel is often only a warning.
function(compile_with_nvcc source object)
  list(TRANSFORM include_dirs PREPEND -I OUTPUT_VARIABLE include_flags)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -Werror all-warnings
            -Wno-deprecated-gpu-targets -Xcompiler -fPIC ${include_flags} -MD -MF ${object}.d
            -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    VERBATIM)
endfunction()

crosscast_extract_examples(examples docs/typed-views.md cuda "" "")
if(examples STREQUAL "")
  message(FATAL_ERROR "docs/typed-views.md has no CUDA example")
endif()
configure_file(doc_examples.cu.in doc_examples.cu @ONLY)
compile_with_nvcc(${CMAKE_CURRENT_BINARY_DIR}/doc_examples.cu doc_examples.o)
add_custom_target(view_cuda_docs ALL DEPENDS doc_examples.o)

compile_with_nvcc(${CMAKE_CURRENT_SOURCE_DIR}/kernels_test.cu kernels_test.o)
add_executable(view_cuda_test kernels_test.o)
target_link_libraries(view_cuda_test PRIVATE CUDA::cudart_static)
set_target_properties(view_cuda_test PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY
                                                                    ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME view_cuda COMMAND view_cuda_test)
set_tests_properties(view_cuda PROPERTIES SKIP_RETURN_CODE 77)
