cmake_minimum_required(VERSION 3.25)
project(rescale LANGUAGES CXX)

find_package(crosscast REQUIRED)
add_executable(rescale main.cpp)
target_link_libraries(rescale PRIVATE crosscast::formats)
