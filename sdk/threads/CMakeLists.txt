find_package(TBB REQUIRED)

# The threads of the CPU plugin and of file conversion. It is linked into each, and is not installed.
add_library(crosscast_threads STATIC workers.cpp)
crosscast_compile_options(crosscast_threads)
target_include_directories(crosscast_threads PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(crosscast_threads PRIVATE crosscast::sdk TBB::tbb Threads::Threads)
