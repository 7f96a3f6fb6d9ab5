include(${PROJECT_SOURCE_DIR}/cmake/doc_examples.cmake)

find_package(Catch2 REQUIRED)

# Catch2 2 is one header that a single file must compile with its main; Catch2 3 is a library.
add_library(crosscast_test_main STATIC support/main.cpp)
crosscast_compile_options(crosscast_test_main)
target_include_directories(crosscast_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(crosscast_test_main PUBLIC Catch2::Catch2)
# Optimising Catch2's macros takes longer than running the tests does.
target_compile_options(crosscast_test_main PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

# Builds the program <name>_test from the sources that follow, and runs it as the CTest test <name>.
function(crosscast_add_test_program name)
  add_executable(${name}_test ${ARGN})
  crosscast_compile_options(${name}_test)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(${name}_test crosscast_plugins)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION
                                          "CROSSCAST_CONFIG=unset:;CROSSCAST_DEVICE=unset:")
endfunction()

# crosscast_add_test(<name> SOURCES <files>... [LIBRARIES <targets>...])
# The same for a program of Catch2 cases.
function(crosscast_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  crosscast_add_test_program(${name} ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE crosscast_test_main ${arg_LIBRARIES})
endfunction()

# Stands for tests that cannot run in this build, so that CTest lists them as skipped.
function(crosscast_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped:")
endfunction()

add_subdirectory(cli)
add_subdirectory(conformance)
add_subdirectory(core)
add_subdirectory(docs)
add_subdirectory(faults)
add_subdirectory(formats)
add_subdirectory(frozen)
add_subdirectory(fuzz)
add_subdirectory(kit)
add_subdirectory(package)
add_subdirectory(plugins/cpu)
add_subdirectory(plugins/cuda)
add_subdirectory(plugins/cuda_double)
add_subdirectory(plugins/opencl)
add_subdirectory(python)
add_subdirectory(sdk)
add_subdirectory(view)
