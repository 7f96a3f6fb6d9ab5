set(CROSSCAST_OPENCL AUTO CACHE STRING "Build the OpenCL plugin: AUTO, ON or OFF")
set_property(CACHE CROSSCAST_OPENCL PROPERTY STRINGS AUTO ON OFF)

if(CROSSCAST_OPENCL STREQUAL AUTO)
  find_package(OpenCL 1.2)
elseif(CROSSCAST_OPENCL)
  find_package(OpenCL 1.2 REQUIRED)
endif()
if(NOT CROSSCAST_OPENCL OR NOT OpenCL_FOUND)
  message(STATUS "The OpenCL plugin will not be built")
  return()
endif()

crosscast_ship_plugin(
  opencl
  driver.cpp
  platform.cpp
  plugin.cpp
  program.cpp
  queue.cpp
  status.cpp)
foreach(name language pocl_corrections prelude)
  crosscast_embed(crosscast_opencl ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cl)
endforeach()
target_compile_definitions(crosscast_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(crosscast_opencl PRIVATE crosscast_kit OpenCL::OpenCL)
