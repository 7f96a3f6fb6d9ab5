#include "queue.hpp"

#include <utility>

#include "program.hpp"

namespace crosscast::opencl {
namespace {

cl_mem buffer_of(const kit::Location& location) { return static_cast<cl_mem>(location.handle); }

class Event final : public kit::Event {
 public:
  explicit Event(Owned<cl_event> event) : event_(std::move(event)) {}

  cl_event handle() const { return event_.get(); }

  bool is_reached() override {
    const auto state = query<cl_int>(clGetEventInfo, handle(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (state < 0) check_wait(state, "queued work");
    return state == CL_COMPLETE;
  }

  void wait() override {
    cl_event event = handle();
    check_wait(clWaitForEvents(1, &event), "clWaitForEvents");
  }

 private:
  Owned<cl_event> event_;
};

class Queue final : public kit::Queue {
 public:
  explicit Queue(Owned<cl_command_queue> queue) : queue_(std::move(queue)) {}

  void upload(const void* source, kit::Location destination, std::int64_t size) override {
    check(clEnqueueWriteBuffer(queue_.get(), buffer_of(destination), CL_FALSE, destination.offset,
                               size, source, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
    flush();
  }

  void download(kit::Location source, void* destination, std::int64_t size) override {
    check(clEnqueueReadBuffer(queue_.get(), buffer_of(source), CL_FALSE, source.offset, size,
                              destination, 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    flush();
  }

  void copy(kit::Location source, kit::Location destination, std::int64_t size) override {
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

  std::unique_ptr<kit::Event> record_event() override {
    cl_event handle = nullptr;
    check(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &handle),
          "clEnqueueMarkerWithWaitList");
    Owned<cl_event> event(handle);
    flush();
    return std::make_unique<Event>(std::move(event));
  }

  void order_after(kit::Event& event) override {
    cl_event handle = static_cast<Event&>(event).handle();
    check(clEnqueueBarrierWithWaitList(queue_.get(), 1, &handle, nullptr),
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
