// Boost.Compute as a peer, on the caller's OpenCL queue and buffers of floats.
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/lambda.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace compute = boost::compute;

extern "C" __attribute__((visibility("default"))) const char* bench_boost_compute(
    const char* name, cl_command_queue queue_handle, cl_mem x_handle, cl_mem y_handle,
    cl_mem out_handle, std::int64_t count) {
  using compute::lambda::_1;
  using compute::lambda::_2;
  thread_local std::string message;
  try {
    compute::command_queue queue(queue_handle);
    const compute::buffer buffers[] = {compute::buffer(x_handle), compute::buffer(y_handle),
                                       compute::buffer(out_handle)};
    const auto x = compute::make_buffer_iterator<float>(buffers[0]);
    const auto y = compute::make_buffer_iterator<float>(buffers[1]);
    const auto out = compute::make_buffer_iterator<float>(buffers[2]);
    const std::string_view work = name;
    if (work == "arithmetic") compute::transform(x, x + count, y, out, _1 * _2 + _1 - _2, queue);
    if (work == "math") compute::transform(x, x + count, y, out, sin(_1) * exp(_2), queue);
    if (work == "sum") compute::reduce(x, x + count, out, queue);
    if (work == "scan") compute::inclusive_scan(x, x + count, out, queue);
    if (work == "sort") compute::sort(out, compute::copy(x, x + count, out, queue), queue);
    queue.finish();
    return nullptr;
  } catch (const std::exception& error) {
    return (message = error.what()).c_str();
  }
}
