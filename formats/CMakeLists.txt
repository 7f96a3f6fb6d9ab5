find_package(PkgConfig REQUIRED)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)

# Apart from the library, so that the tests and the fuzzers can reach what it does not export.
add_library(
  crosscast_formats_objects OBJECT
  src/c_api.cpp
  src/convert_file.cpp
  src/files/element_type.cpp
  src/files/elements.cpp
  src/files/file_format.cpp
  src/files/gguf.cpp
  src/files/header.cpp
  src/files/npy.cpp
  src/files/npy_dictionary.cpp
  src/files/npz.cpp
  src/files/pickle.cpp
  src/files/pytorch.cpp
  src/files/safetensors.cpp
  src/files/safetensors_json.cpp
  src/files/tensor.cpp
  src/io/content_store.cpp
  src/io/free_space.cpp
  src/io/input_file.cpp
  src/io/json_file.cpp
  src/io/output_file.cpp
  src/io/output_folder.cpp
  src/io/output_path.cpp
  src/io/printable.cpp
  src/io/source.cpp
  src/io/zip.cpp
  src/load.cpp
  src/model/bitsandbytes.cpp
  src/model/candidate.cpp
  src/model/encoder.cpp
  src/model/folder.cpp
  src/model/gptq_layouts.cpp
  src/model/linear_layers.cpp
  src/model/model.cpp
  src/model/model_config.cpp
  src/model/quantization.cpp
  src/model/recognition.cpp
  src/model/scaled_codes.cpp
  src/model/scaled_layouts.cpp
  src/model/shard_index.cpp
  src/reports.cpp
  src/save.cpp
  src/work/budget.cpp
  src/work/convert_tensors.cpp
  src/work/folder_plan.cpp
  src/work/long_double.cpp
  src/work/metadata.cpp
  src/work/misfit.cpp
  src/work/patterns.cpp
  src/work/quantized_selection.cpp
  src/work/selection.cpp
  src/work/statistics.cpp
  src/work/tensor_file.cpp
  src/work/tile_converter.cpp
  src/work/tile_queue.cpp
  src/work/tiling.cpp
  src/work/values.cpp)
crosscast_compile_options(crosscast_formats_objects)
crosscast_precompile(crosscast_formats_objects <nlohmann/json.hpp>)
target_include_directories(crosscast_formats_objects PUBLIC include src)
target_link_libraries(
  crosscast_formats_objects
  PUBLIC crosscast::crosscast crosscast_json
  PRIVATE crosscast_threads PkgConfig::minizip)

add_library(crosscast_formats SHARED)
add_library(crosscast::formats ALIAS crosscast_formats)
set_target_properties(crosscast_formats PROPERTIES EXPORT_NAME formats SOVERSION 0)
if(SKBUILD)  # A wheel cannot hold the links between a library's names.
  set(namelink NAMELINK_SKIP)
else()
  set_target_properties(crosscast_formats PROPERTIES VERSION ${PROJECT_VERSION})
endif()
target_include_directories(crosscast_formats INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(
  crosscast_formats
  PUBLIC crosscast::crosscast
  PRIVATE $<BUILD_INTERFACE:crosscast_formats_objects>)

install(TARGETS crosscast_formats EXPORT crosscast LIBRARY ${namelink})
install(DIRECTORY include/ TYPE INCLUDE)
