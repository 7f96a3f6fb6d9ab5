crosscast_add_test(skip SOURCES skip_test.cpp)
