find_package(TBB REQUIRED)

crosscast_add_test(
  cpu
  SOURCES host_tasks_test.cpp permutation_test.cpp
  LIBRARIES crosscast::crosscast TBB::tbb)
