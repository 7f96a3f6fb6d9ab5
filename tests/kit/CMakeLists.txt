crosscast_add_test(kit SOURCES disk_cache_test.cpp driver_test.cpp launches_test.cpp memory_pool_test.cpp
                   LIBRARIES crosscast::conformance crosscast_kit_internals)
