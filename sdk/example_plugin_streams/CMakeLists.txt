cmake_minimum_required(VERSION 3.25)
project(toy_streams LANGUAGES CXX)

find_package(crosscast REQUIRED)
find_package(Threads REQUIRED)
crosscast_add_plugin(toy_streams plugin.cpp)
target_include_directories(crosscast_toy_streams PRIVATE ../example_plugin)
target_link_libraries(crosscast_toy_streams PRIVATE Threads::Threads)
