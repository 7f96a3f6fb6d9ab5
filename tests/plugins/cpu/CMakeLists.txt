find_package(TBB REQUIRED)

crosscast_add_test(
  cpu
  SOURCES host_tasks_test.cpp interrupt_test.cpp large_copy_test.cpp
  LIBRARIES crosscast::crosscast TBB::tbb)
crosscast_add_tagged_test(cpu_two_cpus cpu [two-cpus])
