if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  crosscast_skip_test(package "a sanitized build names its sources, and is not for packaging")
  return()
endif()

crosscast_add_test_command(package ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})
set_tests_properties(package PROPERTIES COST 100)
