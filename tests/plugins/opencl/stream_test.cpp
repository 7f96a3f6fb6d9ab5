// Streams, and an application's own context, queue and buffers.
#include <CL/cl.h>

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "opencl_runtime.hpp"
#include "support/errors.hpp"

namespace xc = crosscast;
using namespace crosscast::testing;

namespace {

/// Holds back a stream's later work until it is opened.
class Gate {
 public:
  explicit Gate(const xc::Stream& stream)
      : event_(clCreateUserEvent(
            static_cast<cl_context>(xc::native_handle(stream.device(), "context")), nullptr)) {
    REQUIRE(clEnqueueBarrierWithWaitList(static_cast<cl_command_queue>(xc::native_handle(stream)),
                                         1, &event_, nullptr) == CL_SUCCESS);
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() {
    if (event_ == nullptr) return;
    clSetUserEventStatus(event_, CL_COMPLETE);
    clReleaseEvent(std::exchange(event_, nullptr));
  }

 private:
  cl_event event_;
};

struct Streaming {
  xc::Device device = opencl_device();
  xc::Device cpu = device.runtime().cpu();
  xc::Stream stream{device};
};

/// A program that uses OpenCL by itself.
struct Application {
  Application() {
    auto* id = static_cast<cl_device_id>(xc::native_handle(runtime.device("opencl"), "device"));
    context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, id, 0, nullptr);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 6 * sizeof(float), nullptr, nullptr);
  }
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  xc::Runtime runtime{opencl_config()};
  cl_context context;
  cl_command_queue queue;
  cl_mem buffer;
};

}  // namespace

TEST_CASE_METHOD(Streaming, "a strided download sees a delayed write before it on the stream") {
  const xc::Array old_values = xc::zeros(device, {2, 3}, xc::int32);
  const xc::Array new_values = xc::from_values(device, {{1, 2, 3}, {4, 5, 6}});
  const xc::Array result = xc::empty(cpu, {3, 2}, xc::int32);

  Gate gate(stream);
  xc::copy_async(new_values, old_values, stream);
  const xc::Event written = stream.record();
  CHECK_FALSE(written.is_reached());
  gate.open();
  xc::copy_async(old_values.transpose(), result, stream);
  stream.wait();
  CHECK(written.is_reached());
  CHECK(result.to_vector<int>() == std::vector{1, 4, 2, 5, 3, 6});
}

TEST_CASE_METHOD(Streaming, "an array that is dropped lives until its work ends") {
  const xc::Array result = xc::empty(device, {3}, xc::int32);
  auto values = std::make_shared<std::array<int, 3>>(std::array{7, 8, 9});
  const std::weak_ptr<void> watch = values;

  Gate gate(stream);
  xc::copy_async(device.runtime().wrap(*values, values), result, stream);
  values.reset();
  CHECK_FALSE(watch.expired());
  gate.open();
  stream.wait();
  CHECK(watch.expired());
  CHECK(result.to_vector<int>() == std::vector{7, 8, 9});
}

TEST_CASE_METHOD(Streaming, "a misfit arrives at the wait, with the value that the copy saw") {
  const xc::Array values = xc::from_values(device, {1, 2, 300, 400});
  const xc::Array harmless = xc::from_values(device, {5, 6, 7, 8});
  const xc::Array bytes = xc::empty_like(values, xc::int8);

  xc::copy_async(harmless, bytes, stream);
  const xc::Event before = stream.record();
  xc::copy_async(values, bytes, stream);
  xc::copy_async(harmless, values, stream);
  for (int turn = 0; turn < 300; ++turn) xc::copy_async(values, bytes, stream);

  CHECK_NOTHROW(before.wait());
  const xc::ConversionError error = misfit_of([&] { stream.wait(); });
  CHECK(error.index() == xc::Dims{2});
  CHECK(error.value().as<int>() == 300);
  CHECK_NOTHROW(stream.wait());
  CHECK(bytes.to_vector<int>() == std::vector{5, 6, 7, 8});
}

TEST_CASE_METHOD(Streaming, "one stream can be ordered after another's event") {
  const xc::Array source = xc::from_values(device, {1, 2});
  const xc::Array middle = xc::zeros(device, {2}, xc::int32);
  const xc::Array last = middle.clone();
  const xc::Stream second(device);

  Gate gate(stream);
  xc::copy_async(source, middle, stream);
  second.order_after(stream.record());
  xc::copy_async(middle, last, second);
  CHECK_FALSE(second.record().is_reached());
  gate.open();
  second.wait();
  CHECK(last.to_vector<int>() == std::vector{1, 2});
}

TEST_CASE_METHOD(Application, "an application's buffer converts in order on its own queue") {
  const xc::Device device = xc::adopt_device(runtime, "opencl", queue);
  const xc::Stream stream = xc::wrap_native_stream(device, queue);
  CHECK(xc::native_handle(device, "context") == context);
  CHECK(xc::native_handle(stream) == queue);

  const xc::Array backward =
      xc::wrap_native(device, buffer, xc::float32, {3}, {.offset = 20, .byte_strides = {-8}});
  const xc::Array shorts = xc::empty(device, {3}, xc::int16);
  const std::array<float, 6> written{0, 1.5, 2, 3.5, 4, 5.5};
  std::array<std::int16_t, 3> read{};
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof(written), written.data(), 0, nullptr,
                       nullptr);
  xc::copy_async(backward, shorts, stream);
  clEnqueueReadBuffer(queue, static_cast<cl_mem>(shorts.native().handle), CL_TRUE,
                      shorts.native().offset, sizeof(read), read.data(), 0, nullptr, nullptr);
  CHECK(read == std::array<std::int16_t, 3>{5, 3, 1});
  CHECK(backward.native().handle == buffer);
  CHECK(backward.to(runtime.device("opencl")).to_vector<double>() == std::vector{5.5, 3.5, 1.5});
}

TEST_CASE_METHOD(Application, "foreign handles that cannot work are refused") {
  const xc::Device own = runtime.device("opencl");
  CHECK_ERROR(invalid_argument, "adopt_device", xc::wrap_native(own, buffer, xc::float32, {6}));
  CHECK_ERROR(invalid_argument, "adopt_device", xc::wrap_native_stream(own, queue));
  CHECK_ERROR(invalid_argument, "null", xc::adopt_device(runtime, "opencl", nullptr));

  const xc::Device adopted = xc::adopt_device(runtime, "opencl", queue);
  CHECK_ERROR(invalid_argument, "outside its 24 bytes",
              xc::wrap_native(adopted, buffer, xc::float32, {7}));
  CHECK_ERROR(invalid_argument, "misaligned",
              xc::wrap_native(adopted, buffer, xc::float32, {2}, {.offset = 2}));
  CHECK_ERROR(invalid_argument, R"("context" and "device")", xc::native_handle(adopted, "queue"));
}
