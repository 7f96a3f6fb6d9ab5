// This program's operator new, which the library and its plugins use too.
#pragma once

#include <cstdint>

namespace crosscast::testing::heap {

/// The bytes that all threads hold.
std::int64_t live_bytes();
/// How many allocations those are in.
std::int64_t live_blocks();

/// Lets this thread make so many allocations, and fails the next. Negative: none fails.
void fail_after(std::int64_t allocations);
/// The same, but every later one fails too, until `fail_after` is called.
void run_out_after(std::int64_t allocations);
/// Whether that failure is still to come.
bool is_armed();

}  // namespace crosscast::testing::heap
