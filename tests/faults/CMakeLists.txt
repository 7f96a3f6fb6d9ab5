# A sanitizer brings its own operator new.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  crosscast_skip_test(faults "it replaces operator new, as the sanitizer does")
  return()
endif()

crosscast_add_test(faults SOURCES faults_test.cpp files_test.cpp heap.cpp kit_test.cpp
                   LIBRARIES crosscast_test_backends crosscast::formats crosscast::kit)
set_target_properties(faults_test PROPERTIES ENABLE_EXPORTS ON)

set(samples ${CMAKE_CURRENT_BINARY_DIR}/samples)
set_source_files_properties(files_test.cpp PROPERTIES COMPILE_DEFINITIONS SAMPLES="${samples}")
if(NOT CROSSCAST_TEST_PYTHON)
  crosscast_skip_test(faults_files "there is no python3 to write the files")
  return()
endif()

# The fuzzers' seeds have every format and every quantised layout.
add_test(NAME faults_samples COMMAND ${CROSSCAST_TEST_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/fuzz/write_seeds.py ${samples})
set_tests_properties(faults_samples PROPERTIES FIXTURES_SETUP samples
                     ENVIRONMENT "CROSSCAST_PROGRAM=unused;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
crosscast_add_tagged_test(faults_files faults [files])
set_tests_properties(faults_files PROPERTIES FIXTURES_REQUIRED samples)
