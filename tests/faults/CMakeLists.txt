# A sanitizer brings its own operator new.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  crosscast_skip_test(faults "it replaces operator new, as the sanitizer does")
  return()
endif()

crosscast_add_test(faults SOURCES faults_test.cpp heap.cpp LIBRARIES crosscast_test_backends)
set_target_properties(faults_test PROPERTIES ENABLE_EXPORTS ON)
