// Streams and events, with a thread for each stream. A real driver has queues of its own.
#pragma once

#include <chrono>
#include <condition_variable>
#include <crosscast/sdk/plugin.hpp>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace toy {

namespace sdk = crosscast::sdk;

class Stream final : public sdk::Object<xc_stream> {
 public:
  Stream() : worker_([this] { serve(); }) {}
  ~Stream() override {
    push(nullptr);
    worker_.join();
  }

  /// Returns at once. The work must not throw, and an empty function ends the thread.
  void push(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    pending_.push_back(std::move(work));
    has_work_.notify_one();
  }

  /// Is ready once all the work that is now queued has run.
  std::shared_future<void> mark() {
    const auto reached = std::make_shared<std::promise<void>>();
    std::shared_future<void> future = reached->get_future();
    push([reached] { reached->set_value(); });
    return future;
  }

 private:
  void serve() {
    while (const std::function<void()> work = pop()) work();
  }

  std::function<void()> pop() {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return !pending_.empty(); });
    std::function<void()> work = std::move(pending_.front());
    pending_.pop_front();
    return work;
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<std::function<void()>> pending_;
  std::thread worker_;  // Last, since it uses the rest as soon as it starts.
};

struct Event final : sdk::Object<xc_event> {
  explicit Event(std::shared_future<void> mark) : reached(std::move(mark)) {}

  std::shared_future<void> reached;
};

inline Stream& stream_of(xc_stream* stream) { return sdk::from_opaque<Stream>(stream); }
inline Event& event_of(xc_event* event) { return sdk::from_opaque<Event>(event); }

/// Queues the work, or does it now if the host gave no stream.
inline void submit(xc_stream* stream, std::function<void()> work) {
  if (stream == nullptr) return work();
  stream_of(stream).push(std::move(work));
}

inline constexpr xc_streams streams{
    .struct_size = sizeof(xc_streams),
    .create =
        [](xc_device* /*device*/, xc_stream** stream, xc_sink* sink) {
          return sdk::guarded(sink, [&] { *stream = (new Stream)->opaque(); });
        },
    .destroy = [](xc_stream* stream) { delete &stream_of(stream); },
    .synchronize =
        [](xc_stream* stream, xc_sink* sink) {
          return sdk::guarded(sink, [&] { stream_of(stream).mark().wait(); });
        },
    .record_event =
        [](xc_stream* stream, xc_event** event, xc_sink* sink) {
          return sdk::guarded(sink,
                              [&] { *event = (new Event(stream_of(stream).mark()))->opaque(); });
        },
    .destroy_event = [](xc_event* event) { delete &event_of(event); },
    .query_event = [](xc_event* event, std::int32_t* reached, xc_sink* /*sink*/) -> xc_status {
      const std::future_status status = event_of(event).reached.wait_for(std::chrono::seconds(0));
      *reached = status == std::future_status::ready ? 1 : 0;
      return XC_OK;
    },
    .wait_event =
        [](xc_event* event, xc_sink* sink) {
          return sdk::guarded(sink, [&] { event_of(event).reached.wait(); });
        },
    .order_after =
        [](xc_stream* stream, xc_event* event, xc_sink* sink) {
          return sdk::guarded(sink, [&] {
            // It keeps a copy, since the host may destroy the event before the stream gets here.
            stream_of(stream).push([reached = event_of(event).reached] { reached.wait(); });
          });
        }};

}  // namespace toy
