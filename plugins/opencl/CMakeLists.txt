cmake_minimum_required(VERSION 3.25)
project(opencl LANGUAGES CXX) # The backend's name. Give a copy another.

find_package(crosscast REQUIRED)
find_package(OpenCL 1.2 REQUIRED)

crosscast_add_plugin(${PROJECT_NAME} corrections.cpp driver.cpp installed_drivers.cpp platform.cpp
                     plugin.cpp program.cpp queue.cpp status.cpp)
set(target crosscast_${PROJECT_NAME})
crosscast_embed(${target} correction_forms correction_forms.cl)
crosscast_embed(${target} edge_cases edge_cases.cl)
crosscast_embed(${target} intel_corrections intel_corrections.cl)
crosscast_embed(${target} pocl_corrections pocl_corrections.cl)
target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(${target} PRIVATE crosscast::kit OpenCL::OpenCL ${CMAKE_DL_LIBS})

# The plugin looks for it in its own folder.
add_library(${target}_tbb_supplement MODULE tbb_supplement.cpp)
set_target_properties(${target}_tbb_supplement PROPERTIES PREFIX "" OUTPUT_NAME tbb_supplement SUFFIX .so.0)
add_dependencies(${target} ${target}_tbb_supplement)
