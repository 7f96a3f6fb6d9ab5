set(CROSSCAST_CUDA AUTO CACHE STRING "Build the CUDA plugin: OFF, or else ON or AUTO, which are alike")
set_property(CACHE CROSSCAST_CUDA PROPERTY STRINGS AUTO ON OFF)
if(NOT CROSSCAST_CUDA)
  return()
endif()

# The plugin declares what it uses of NVIDIA's libraries, and loads them at run time, so building it
# needs no toolkit.

# The half that needs no driver, which the tests also link to compile kernels as the plugin does.
add_library(crosscast_cuda_compiler STATIC compiler.cpp locale_guard.cpp nvrtc_search.cpp
                                           shared_library.cpp)
crosscast_compile_options(crosscast_cuda_compiler)
# Our declarations are in a namespace, which UBSan would take for other types than the library's.
target_compile_options(crosscast_cuda_compiler PUBLIC $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
target_include_directories(crosscast_cuda_compiler INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(crosscast_cuda_compiler PUBLIC crosscast::sdk ${CMAKE_DL_LIBS})

crosscast_add_plugin(cuda driver.cpp memory.cpp platform.cpp plugin.cpp queue.cpp status.cpp)
crosscast_ship(crosscast_cuda)
target_link_libraries(crosscast_cuda PRIVATE crosscast_cuda_compiler crosscast::kit)
