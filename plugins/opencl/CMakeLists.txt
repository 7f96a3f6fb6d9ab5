cmake_minimum_required(VERSION 3.25)
project(opencl LANGUAGES CXX) # The backend's name. Give a copy another.

find_package(crosscast REQUIRED)
find_package(OpenCL 1.2 REQUIRED)

crosscast_add_plugin(${PROJECT_NAME} driver.cpp platform.cpp plugin.cpp program.cpp queue.cpp status.cpp)
set(target crosscast_${PROJECT_NAME})
crosscast_embed(${target} pocl_corrections pocl_corrections.cl)
target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(${target} PRIVATE crosscast::kit OpenCL::OpenCL)
