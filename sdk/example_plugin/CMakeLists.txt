cmake_minimum_required(VERSION 3.25)
project(toy LANGUAGES CXX)

find_package(crosscast REQUIRED)
crosscast_add_plugin(toy plugin.cpp)
