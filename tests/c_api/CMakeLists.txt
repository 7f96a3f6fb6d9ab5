foreach(plugin forwarding_plugin kernel_plugin)
  add_library(c_api_${plugin} MODULE ${plugin}.c)
  crosscast_compile_options(c_api_${plugin})
  target_link_libraries(c_api_${plugin} PRIVATE crosscast::sdk)
endforeach()

# Builds C99 into the program <name>_test, and runs it as the test <name>.
function(add_c_test name)
  crosscast_add_test_program(${name} ${ARGN})
  target_link_libraries(${name}_test PRIVATE crosscast::formats)
  set_target_properties(${name}_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  # A sanitized library needs the sanitizer's runtime, which CMAKE_CXX_FLAGS brings.
  set_target_properties(${name}_test PROPERTIES LINKER_LANGUAGE CXX)
  target_compile_options(${name}_test PRIVATE -O0)
endfunction()

add_c_test(c_host_api from_c/algorithms_test.c from_c/arrays_test.c from_c/building.c from_c/check.c
           from_c/expressions_test.c from_c/files_test.c from_c/kernels_test.c from_c/quantize_test.c from_c/runtime_test.c)
add_dependencies(c_host_api_test c_api_kernel_plugin crosscast_toy crosscast_toy_fixed)
target_compile_definitions(c_host_api_test PRIVATE EXAMPLE_PLUGINS="$<TARGET_FILE_DIR:crosscast_toy_fixed>"
                                                   KERNEL_PLUGIN="$<TARGET_FILE:c_api_kernel_plugin>")

# The page's ```c blocks continue one another.
crosscast_extract_examples(declarations docs/c-api.md "c file-scope" "" "")
crosscast_extract_examples(statements docs/c-api.md c "" "")
configure_file(doc_examples.c.in doc_examples.c @ONLY)
add_c_test(docs_c-api ${CMAKE_CURRENT_BINARY_DIR}/doc_examples.c)
add_dependencies(docs_c-api_test c_api_kernel_plugin)
file(GENERATE OUTPUT backends.json
     CONTENT [[{"backends": [{"name": "acme", "path": "$<TARGET_FILE:c_api_kernel_plugin>"}]}]])

crosscast_add_test(c_api SOURCES arguments_test.cpp calls.cpp device_test.cpp frozen_api.cpp scene.cpp
                   LIBRARIES crosscast::formats crosscast_test_backends)
add_dependencies(c_api_test c_api_forwarding_plugin c_api_kernel_plugin)
target_compile_definitions(
  c_api_test PRIVATE FORWARDING_PLUGIN="$<TARGET_FILE:c_api_forwarding_plugin>"
                     KERNEL_PLUGIN="$<TARGET_FILE:c_api_kernel_plugin>"
                     C_API_HEADER="${PROJECT_SOURCE_DIR}/core/include/crosscast/c_api.h"
                     FORMATS_HEADER="${PROJECT_SOURCE_DIR}/formats/include/crosscast/formats/c_api.h")

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  crosscast_skip_test(c_api_faults "it replaces operator new, as the sanitizer does")
  crosscast_skip_test(c_api_installed "a sanitized library needs flags that pkg-config does not give")
  return()
endif()

target_sources(c_api_test PRIVATE faults_test.cpp ../faults/heap.cpp)
set_target_properties(c_api_test PROPERTIES ENABLE_EXPORTS ON)
crosscast_add_tagged_test(c_api_faults c_api [faults])

crosscast_add_test_command(c_api_installed ${CMAKE_CURRENT_SOURCE_DIR}/installed ${PROJECT_BINARY_DIR})
