cmake_minimum_required(VERSION 3.25)
project(
  crosscast
  VERSION 0.2.0
  DESCRIPTION "N-dimensional arrays between any datatype, layout and device"
  LANGUAGES C CXX)

option(CROSSCAST_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(CROSSCAST_BUILD_BENCHMARKS "Build the native half of the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CROSSCAST_BUILD_PYTHON "Build the Python module, for Python_EXECUTABLE and its nanobind" OFF)
option(CROSSCAST_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/targets.cmake)

add_subdirectory(sdk)
add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(formats)
add_subdirectory(conformance)
add_subdirectory(cli)

if(CROSSCAST_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(CROSSCAST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

if(CROSSCAST_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

include(cmake/package.cmake)
