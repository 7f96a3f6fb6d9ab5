// Lets a driver that was built against oneTBB 2022 or later run on an older one.
//
// A process holds only one libtbb.so.12, the first that is loaded. If that is an old one, such as
// the CPU plugin's on Debian 12, Intel's CPU runtime lacks this one function. The dynamic linker
// finds it only in the global scope, so it has a library of its own, with nothing else in it.

namespace tbb::detail::d1 {
class wait_tree_vertex_interface;  // NOLINT(readability-identifier-naming)
}

namespace tbb::detail::r1 {

/// oneTBB gives each thread a counter of tasks that stands in for the group's, to spare them the
/// contention. Before 2022 they all counted on the group's own, as they do here.
[[gnu::visibility("default")]] d1::wait_tree_vertex_interface* get_thread_reference_vertex(
    d1::wait_tree_vertex_interface* of_group) {
  return of_group;
}

}  // namespace tbb::detail::r1
