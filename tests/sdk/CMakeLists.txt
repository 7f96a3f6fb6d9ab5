crosscast_add_test(sdk SOURCES dtype_table_test.cpp LIBRARIES crosscast::sdk)
