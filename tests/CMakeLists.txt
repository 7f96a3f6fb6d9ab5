include(${PROJECT_SOURCE_DIR}/cmake/doc_examples.cmake)

find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3 AND Catch2_VERSION VERSION_LESS 3.3)
  message(FATAL_ERROR "Catch2 ${Catch2_VERSION} cannot skip a test; use 2.13, or 3.3 or later")
endif()

# The exit status of a test in which something was skipped and nothing failed.
set(skipped_status 77)

# Catch2 2 is one header that a single file must compile with its main; Catch2 3 is a library.
add_library(crosscast_test_main STATIC support/main.cpp)
crosscast_compile_options(crosscast_test_main)
target_include_directories(crosscast_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(crosscast_test_main PUBLIC Catch2::Catch2)
target_compile_definitions(crosscast_test_main PRIVATE CROSSCAST_SKIPPED_STATUS=${skipped_status})
# Optimising Catch2's macros takes longer than running the tests does.
target_compile_options(crosscast_test_main PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

# Runs the command that follows as a CTest test, which the user's own config does not reach.
function(crosscast_add_test_command name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skipped_status} ENVIRONMENT_MODIFICATION
                                          "CROSSCAST_CONFIG=unset:;CROSSCAST_DEVICE=unset:")
endfunction()

# Builds the program <name>_test from the sources that follow, and runs it as the CTest test <name>.
function(crosscast_add_test_program name)
  add_executable(${name}_test ${ARGN})
  crosscast_compile_options(${name}_test)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(${name}_test crosscast_plugins)
  crosscast_add_test_command(${name} ${name}_test)
endfunction()

# crosscast_add_test(<name> SOURCES <files>... [LIBRARIES <targets>...])
# The same for a program of Catch2 cases.
function(crosscast_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  crosscast_add_test_program(${name} ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE crosscast_test_main ${arg_LIBRARIES})
endfunction()

# Runs the hidden cases of <program>_test that have a tag, as the CTest test <name>. It is for those
# that take long, need a process of their own, or may skip. A tag that no case has is a failure.
function(crosscast_add_tagged_test name program tag)
  crosscast_add_test_command(${name} ${program}_test ${tag})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No test cases matched")
endfunction()

# Stands for tests that cannot run in this build, so that CTest lists them as skipped.
function(crosscast_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped:")
endfunction()

add_subdirectory(bench)
add_subdirectory(c_api)
add_subdirectory(cli)
add_subdirectory(conformance)
add_subdirectory(core)
add_subdirectory(faults)
add_subdirectory(formats)
add_subdirectory(frozen)
add_subdirectory(fuzz)
add_subdirectory(kernels)
add_subdirectory(kit)
add_subdirectory(models)
add_subdirectory(docs)  # After models, whose Python it uses too.
add_subdirectory(mutants)
add_subdirectory(package)
add_subdirectory(plugins/cpu)
add_subdirectory(plugins/cuda)
add_subdirectory(plugins/fake_cuda)
add_subdirectory(plugins/opencl)
add_subdirectory(python)
add_subdirectory(sdk)
add_subdirectory(support)
add_subdirectory(view)
