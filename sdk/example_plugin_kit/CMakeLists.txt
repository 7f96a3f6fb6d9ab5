cmake_minimum_required(VERSION 3.25)
project(thin LANGUAGES CXX)

find_package(crosscast REQUIRED)
find_package(OpenCL 1.2 REQUIRED)
crosscast_add_plugin(thin plugin.cpp)
target_link_libraries(crosscast_thin PRIVATE crosscast::kit OpenCL::OpenCL)
