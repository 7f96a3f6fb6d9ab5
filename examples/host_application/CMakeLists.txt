cmake_minimum_required(VERSION 3.25)
project(host_application LANGUAGES CXX)

find_package(crosscast REQUIRED)
add_executable(host_application main.cpp)
target_link_libraries(host_application PRIVATE crosscast::crosscast)
