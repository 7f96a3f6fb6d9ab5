add_subdirectory(cpu)
add_subdirectory(cuda)

set(CROSSCAST_OPENCL AUTO CACHE STRING "Build the OpenCL plugin: AUTO, ON or OFF")
set_property(CACHE CROSSCAST_OPENCL PROPERTY STRINGS AUTO ON OFF)
if(CROSSCAST_OPENCL STREQUAL AUTO)
  find_package(OpenCL 1.2)
  if(NOT OpenCL_FOUND)
    set(CROSSCAST_OPENCL OFF)
  endif()
endif()

if(CROSSCAST_OPENCL)
  # It is a project of its own, so that a vendor can start from a copy.
  add_subdirectory(opencl)
  crosscast_ship(crosscast_opencl)
else()
  message(STATUS "The OpenCL plugin will not be built")
endif()
