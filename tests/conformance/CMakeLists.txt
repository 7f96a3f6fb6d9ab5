crosscast_add_test(
  conformance
  SOURCES cpu_test.cpp frozen_abi.cpp reference_test.cpp registrations_test.cpp suite_test.cpp
          sweep_test.cpp
  LIBRARIES crosscast::conformance)
target_include_directories(conformance_test PRIVATE ${PROJECT_SOURCE_DIR}/sdk/example_plugin)
set_source_files_properties(sweep_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
crosscast_add_tagged_test(conformance_huge conformance [huge])
set_tests_properties(conformance PROPERTIES COST 200)

find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR IMPORTED_TARGET mpfr>=4.2)
if(MPFR_FOUND)
  crosscast_add_test(mpfr SOURCES mpfr_test.cpp LIBRARIES crosscast::crosscast PkgConfig::MPFR)
else()
  crosscast_skip_test(mpfr "MPFR 4.2 is not installed")
endif()

crosscast_add_plugin(faulty faulty_module.cpp)
crosscast_compile_options(crosscast_faulty)
target_include_directories(crosscast_faulty PRIVATE .. ${PROJECT_SOURCE_DIR}/sdk/example_plugin)
target_link_libraries(crosscast_faulty PRIVATE crosscast::conformance)
set_target_properties(crosscast_faulty PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
