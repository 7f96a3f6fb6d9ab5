cmake_minimum_required(VERSION 3.25)
project(toy_fixed LANGUAGES CXX)

find_package(crosscast REQUIRED)
crosscast_add_plugin(toy_fixed plugin.cpp)
target_include_directories(crosscast_toy_fixed PRIVATE ../example_plugin)
