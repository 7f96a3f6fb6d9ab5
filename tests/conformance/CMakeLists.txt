crosscast_add_test(
  conformance
  SOURCES cpu_test.cpp reference_test.cpp suite_test.cpp
  LIBRARIES crosscast::conformance)
