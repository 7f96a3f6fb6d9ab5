# Apart from the tests, so that its kernels are optimised.
add_library(crosscast_test_backends STATIC ../support/fake_backend.cpp
                                           ../support/linked_backend.cpp)
crosscast_compile_options(crosscast_test_backends)
target_include_directories(crosscast_test_backends PUBLIC ..)
target_link_libraries(crosscast_test_backends PUBLIC crosscast::crosscast Threads::Threads)

crosscast_add_test(
  core
  SOURCES algorithms/operands_test.cpp
          algorithms/staged_test.cpp
          array/assignment_test.cpp
          array/complex_test.cpp
          array/creation_test.cpp
          array/dlpack_test.cpp
          array/views_test.cpp
          backend/backend_test.cpp
          backend/loader_test.cpp
          backend/older_host_test.cpp
          copy/byte_copy_test.cpp
          copy/pipeline_test.cpp
          copy/planner_test.cpp
          copy/plugin_dtype_test.cpp
          copy/rounding_test.cpp
          expression/building_test.cpp
          expression/plan_test.cpp
          expression/running_test.cpp
          expression/staging_test.cpp
          function/function_test.cpp
          kernel/kernel_test.cpp
          quantization/quantize_test.cpp
          runtime/config_test.cpp
          runtime/counters_test.cpp
          runtime/fork_test.cpp
          runtime/runtime_test.cpp
          runtime/threads_test.cpp
          stream/stream_test.cpp
          values/values_test.cpp
  LIBRARIES crosscast_test_backends crosscast::conformance)
crosscast_precompile(core_test <support/catch.hpp> <crosscast/crosscast.hpp>)

add_dependencies(core_test crosscast_abacus)
set_source_files_properties(backend/older_host_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            ABACUS_PLUGIN="$<TARGET_FILE:crosscast_abacus>")

# Plugin files for the loader, kept where no runtime would discover them.
set(samples ${CMAKE_CURRENT_BINARY_DIR}/samples)
set_source_files_properties(backend/loader_test.cpp PROPERTIES COMPILE_DEFINITIONS
                                                               SAMPLE_PLUGINS="${samples}")
foreach(variant working forking no_entry unresolved)
  string(TOUPPER SAMPLE_${variant} definition)
  add_library(sample_${variant} MODULE backend/sample_plugin.c)
  target_compile_definitions(sample_${variant} PRIVATE ${definition})
  target_link_libraries(sample_${variant} PRIVATE crosscast::sdk)
  set_target_properties(sample_${variant} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${samples})
  add_dependencies(core_test sample_${variant})
endforeach()
