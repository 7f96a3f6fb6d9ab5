find_package(nlohmann_json 3.11 REQUIRED)

# Linked into the programs that convert files, and not installed.
add_library(
  crosscast_formats STATIC
  src/budget.cpp
  src/content_store.cpp
  src/convert_file.cpp
  src/convert_tensors.cpp
  src/element_type.cpp
  src/file_format.cpp
  src/free_space.cpp
  src/header.cpp
  src/input_file.cpp
  src/long_double.cpp
  src/misfit.cpp
  src/npy.cpp
  src/npy_dictionary.cpp
  src/output_file.cpp
  src/output_path.cpp
  src/printable.cpp
  src/safetensors.cpp
  src/safetensors_json.cpp
  src/selection.cpp
  src/tile_converter.cpp
  src/tiling.cpp)
add_library(crosscast::formats ALIAS crosscast_formats)
crosscast_compile_options(crosscast_formats)
crosscast_precompile(crosscast_formats)
target_include_directories(crosscast_formats PUBLIC include)
target_link_libraries(
  crosscast_formats
  PUBLIC crosscast::crosscast
  PRIVATE crosscast_threads nlohmann_json::nlohmann_json)
