cmake_minimum_required(VERSION 3.25)
project(toy_integers LANGUAGES CXX)

find_package(crosscast REQUIRED)
crosscast_add_plugin(toy_integers plugin.cpp)
target_include_directories(crosscast_toy_integers PRIVATE ../example_plugin)
