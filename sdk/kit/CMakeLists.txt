# What the OpenCL and CUDA plugins share. It is linked into each, and is not installed.
add_library(
  crosscast_kit STATIC
  device.cpp
  disk_cache.cpp
  expressions/compute_source.cpp
  expressions/evaluate.cpp
  expressions/extension.cpp
  expressions/pass.cpp
  expressions/scan.cpp
  expressions/sort.cpp
  expressions/source.cpp
  kernel_source.cpp
  launches.cpp
  memory_pool.cpp
  plugin.cpp
  program_cache.cpp
  stream.cpp)
crosscast_compile_options(crosscast_kit)
crosscast_precompile(crosscast_kit)
target_include_directories(crosscast_kit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(crosscast_kit PUBLIC crosscast::sdk Threads::Threads)

foreach(name axes convert copy dense evaluate float_codec index misfit operators pass reduce
        rules scan search sort strided transposed)
  crosscast_embed(crosscast_kit ${name} ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${name}.cl)
endforeach()
