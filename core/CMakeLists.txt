find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Iconv REQUIRED)

add_library(
  crosscast SHARED
  src/algorithms/flat_scan.cpp
  src/algorithms/histogram.cpp
  src/algorithms/indexing.cpp
  src/algorithms/joining.cpp
  src/algorithms/operands.cpp
  src/algorithms/packing.cpp
  src/algorithms/places.cpp
  src/algorithms/random.cpp
  src/algorithms/reduce.cpp
  src/algorithms/scans.cpp
  src/algorithms/search.cpp
  src/algorithms/select.cpp
  src/algorithms/sequences.cpp
  src/algorithms/sorts.cpp
  src/algorithms/statistics.cpp
  src/array/array.cpp
  src/array/assignment.cpp
  src/array/copy.cpp
  src/array/creation.cpp
  src/array/dlpack.cpp
  src/array/element_bytes.cpp
  src/array/flat_copy.cpp
  src/array/foreign.cpp
  src/array/host_copy.cpp
  src/array/overlap.cpp
  src/array/printing.cpp
  src/array/shared_memory.cpp
  src/array/storage.cpp
  src/array/views.cpp
  src/backend/backend.cpp
  src/backend/byte_copy.cpp
  src/backend/container.cpp
  src/backend/device_state.cpp
  src/backend/host_extensions.cpp
  src/backend/interruptible.cpp
  src/backend/loader.cpp
  src/backend/named_kernel.cpp
  src/backend/sink.cpp
  src/c_api/arguments.cpp
  src/c_api/array.cpp
  src/c_api/copy.cpp
  src/c_api/dlpack.cpp
  src/c_api/errors.cpp
  src/c_api/evaluate.cpp
  src/c_api/expression.cpp
  src/c_api/handles.cpp
  src/c_api/histogram.cpp
  src/c_api/indexing.cpp
  src/c_api/kernel.cpp
  src/c_api/quantize.cpp
  src/c_api/reductions.cpp
  src/c_api/runtime.cpp
  src/c_api/scans.cpp
  src/c_api/sorts.cpp
  src/c_api/stream.cpp
  src/copy/executor.cpp
  src/copy/pipeline.cpp
  src/copy/routed_copy.cpp
  src/copy/step.cpp
  src/copy/windows.cpp
  src/expression/alias_analysis.cpp
  src/expression/binding.cpp
  src/expression/call.cpp
  src/expression/dispatch.cpp
  src/expression/evaluate.cpp
  src/expression/expression.cpp
  src/expression/graph.cpp
  src/expression/graph_runner.cpp
  src/expression/host_evaluation.cpp
  src/expression/node.cpp
  src/expression/operations.cpp
  src/expression/prepared_graph.cpp
  src/expression/promotion.cpp
  src/expression/short_vectors.cpp
  src/expression/staging.cpp
  src/expression/value.cpp
  src/expression/views.cpp
  src/function/function.cpp
  src/function/function_state.cpp
  src/function/linking.cpp
  src/function/native_backends.cpp
  src/function/signature.cpp
  src/function/tokens.cpp
  src/kernel/arguments.cpp
  src/kernel/kernel.cpp
  src/kernel/launch.cpp
  src/quantization/block_encoding.cpp
  src/quantization/blocks.cpp
  src/quantization/dequantize.cpp
  src/quantization/encoding.cpp
  src/quantization/quantize.cpp
  src/quantization/quantized_array.cpp
  src/quantization/schemes.cpp
  src/routing/planner.cpp
  src/routing/registry.cpp
  src/routing/route.cpp
  src/runtime/backend_list.cpp
  src/runtime/config.cpp
  src/runtime/plugin_offers.cpp
  src/runtime/config_json.cpp
  src/runtime/runtime.cpp
  src/runtime/runtime_state.cpp
  src/runtime/text_encoding.cpp
  src/runtime/version.cpp
  src/stream/native.cpp
  src/stream/registrations.cpp
  src/stream/stream.cpp
  src/stream/stream_state.cpp
  src/values/dtype_catalog.cpp
  src/values/error.cpp
  src/values/mode.cpp
  src/values/names.cpp
  src/values/rounding.cpp
  src/values/scalar.cpp
  src/values/shape.cpp
  src/values/shape_pattern.cpp)
add_library(crosscast::crosscast ALIAS crosscast)
crosscast_compile_options(crosscast)
crosscast_precompile(crosscast)
# A user function records its file's name, which should not say where it was built.
set_source_files_properties(src/algorithms/random.cpp
                            PROPERTIES COMPILE_OPTIONS -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
set_target_properties(crosscast PROPERTIES SOVERSION 0)
if(SKBUILD)  # A wheel cannot hold the links between a library's names.
  set(namelink NAMELINK_SKIP)
else()
  set_target_properties(crosscast PROPERTIES VERSION ${PROJECT_VERSION})
endif()
target_include_directories(
  crosscast
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
set_source_files_properties(src/runtime/version.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       CROSSCAST_VERSION="${PROJECT_VERSION}")
target_compile_options(crosscast PRIVATE -fno-semantic-interposition)
target_link_options(crosscast PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(
  crosscast
  PUBLIC crosscast::sdk
  PRIVATE Boost::headers Iconv::Iconv crosscast_json Threads::Threads
          ${CMAKE_DL_LIBS})

# A project that has this one as a subdirectory gets the plugins with the library.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_dependencies(crosscast crosscast_plugins)
endif()

install(TARGETS crosscast EXPORT crosscast LIBRARY ${namelink})
install(DIRECTORY include/ TYPE INCLUDE)
