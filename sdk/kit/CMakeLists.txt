# Streams, pools, caches and kernels, behind the driver interface in include/. It is linked into
# each plugin that uses it.
add_library(
  crosscast_kit STATIC
  device.cpp
  dialects/cuda.cpp
  dialects/opencl.cpp
  disk_cache.cpp
  driver.cpp
  expressions/compiled_pass.cpp
  expressions/compute_source.cpp
  expressions/loading_graph.cpp
  expressions/evaluate.cpp
  expressions/extension.cpp
  expressions/pass.cpp
  expressions/scan.cpp
  expressions/sort.cpp
  expressions/source.cpp
  kernel_source.cpp
  known_answers.cpp
  launches.cpp
  memory_pool.cpp
  plugin.cpp
  program_cache.cpp
  quantize.cpp
  self_test.cpp
  stream.cpp
  validation.cpp)
add_library(crosscast::kit ALIAS crosscast_kit)
set_target_properties(crosscast_kit PROPERTIES EXPORT_NAME kit)
crosscast_compile_options(crosscast_kit)
crosscast_precompile(crosscast_kit)
target_include_directories(
  crosscast_kit
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
# With Threads::Threads, every user of the package would have to find that too.
target_link_libraries(crosscast_kit PUBLIC crosscast::sdk PRIVATE -pthread)

file(GLOB texts CONFIGURE_DEPENDS kernels/*.cl dialects/*.cl dialects/*.cu
     ${PROJECT_SOURCE_DIR}/sdk/include/crosscast/sdk/dialect/*.inc)
foreach(file IN LISTS texts)
  cmake_path(GET file STEM name)
  crosscast_embed(crosscast_kit ${name} ${file})
endforeach()
crosscast_embed_dialect(crosscast_kit)

# A self-test's verdict on disk holds only for the kernels that it was reached with.
set(digest ${PROJECT_VERSION})
foreach(file IN LISTS texts)
  file(READ ${file} text)
  string(SHA256 digest "${digest}${text}")
endforeach()
set_property(SOURCE self_test.cpp PROPERTY COMPILE_DEFINITIONS CROSSCAST_KERNELS_DIGEST="${digest}")

install(TARGETS crosscast_kit EXPORT crosscast)
install(DIRECTORY include/ TYPE INCLUDE)

# The same with its private headers, as "kit/...", for the CPU plugin's disk cache and for tests.
add_library(crosscast_kit_internals INTERFACE)
target_include_directories(crosscast_kit_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(crosscast_kit_internals INTERFACE crosscast::kit)
