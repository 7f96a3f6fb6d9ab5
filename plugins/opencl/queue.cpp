#include "queue.hpp"

#include <utility>

#include "program.hpp"

namespace crosscast::opencl {
namespace {

cl_mem buffer_of(const kit::Address& address) { return static_cast<cl_mem>(address.handle); }

class Marker final : public kit::Marker {
 public:
  explicit Marker(Owned<cl_event> event) : event_(std::move(event)) {}

  cl_event event() const { return event_.get(); }

  bool is_reached() override {
    const auto state = query<cl_int>(clGetEventInfo, event(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (state < 0) check_wait(state, "queued work");
    return state == CL_COMPLETE;
  }

  void wait() override {
    cl_event handle = event();
    check_wait(clWaitForEvents(1, &handle), "clWaitForEvents");
  }

 private:
  Owned<cl_event> event_;
};

class Queue final : public kit::Queue {
 public:
  explicit Queue(Owned<cl_command_queue> queue) : queue_(std::move(queue)) {}

  void upload(const void* source, kit::Address destination, std::int64_t size) override {
    check(clEnqueueWriteBuffer(queue_.get(), buffer_of(destination), CL_FALSE, destination.offset,
                               size, source, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
    flush();
  }

  void download(kit::Address source, void* destination, std::int64_t size) override {
    check(clEnqueueReadBuffer(queue_.get(), buffer_of(source), CL_FALSE, source.offset, size,
                              destination, 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    flush();
  }

  void copy(kit::Driver& /*owner*/, kit::Address source, kit::Address destination,
            std::int64_t size) override {
    check(clEnqueueCopyBuffer(queue_.get(), buffer_of(source), buffer_of(destination),
                              source.offset, destination.offset, size, 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
    flush();
  }

  void launch(const kit::Launch& launch) override {
    static_cast<const Program&>(launch.program).launch(queue_.get(), launch);
    flush();
  }

  void finish() override { check_wait(clFinish(queue_.get()), "clFinish"); }

  std::unique_ptr<kit::Marker> mark() override {
    cl_event handle = nullptr;
    check(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &handle),
          "clEnqueueMarkerWithWaitList");
    Owned<cl_event> event(handle);
    flush();
    return std::make_unique<Marker>(std::move(event));
  }

  void order_after(kit::Marker& marker) override {
    cl_event event = static_cast<Marker&>(marker).event();
    check(clEnqueueBarrierWithWaitList(queue_.get(), 1, &event, nullptr),
          "clEnqueueBarrierWithWaitList");
  }

  void* native_handle() override { return queue_.get(); }

 private:
  void flush() { check_wait(clFlush(queue_.get()), "clFlush"); }

  Owned<cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<kit::Queue> make_queue(Owned<cl_command_queue> queue) {
  return std::make_unique<Queue>(std::move(queue));
}

}  // namespace crosscast::opencl
