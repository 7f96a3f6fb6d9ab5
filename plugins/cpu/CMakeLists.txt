find_package(hwy 1.0.3 CONFIG REQUIRED)
find_package(TBB REQUIRED)

crosscast_add_plugin(
  cpu
  simd/convert.cpp
  simd/move.cpp
  converter.cpp
  copy.cpp
  machine.cpp
  parallel.cpp
  plugin.cpp
  tiling.cpp)
crosscast_ship_plugin(cpu)
target_include_directories(crosscast_cpu PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(crosscast_cpu PRIVATE hwy::hwy TBB::tbb Threads::Threads)
