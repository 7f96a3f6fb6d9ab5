// Streams that are as late as the ABI allows: work runs only inside a wait for it.
#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "crosscast/sdk/plugin.hpp"
#include "support/fake_backend.hpp"

namespace crosscast::testing {

/// The driver's side of a stream.
class DeferredQueue : public std::enable_shared_from_this<DeferredQueue> {
 public:
  /// Queues share the mutex, since one may have to run another's work.
  DeferredQueue(std::recursive_mutex& mutex, int device_index)
      : mutex_(mutex), device_index_(device_index) {}

  int device_index() const { return device_index_; }

  void push(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    pending_.push_back(std::move(work));
  }

  /// The point after all that has been pushed.
  std::uint64_t end() const {
    const std::scoped_lock lock(mutex_);
    return done_ + pending_.size();
  }

  bool has_reached(std::uint64_t point) const {
    const std::scoped_lock lock(mutex_);
    return done_ >= point;
  }

  /// Runs all the work before the point, and then throws the first failure, if there was one.
  void run_until(std::uint64_t point) {
    const std::scoped_lock lock(mutex_);
    std::exception_ptr failure;
    for (; done_ < point; ++done_, pending_.pop_front()) {
      try {
        pending_.front()();
      } catch (const sdk::Failure&) {
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  std::recursive_mutex& mutex_;
  int device_index_;
  std::deque<std::function<void()>> pending_;
  std::uint64_t done_ = 0;
};

struct DeferredStream : sdk::Object<xc_stream> {
  DeferredStream(std::shared_ptr<DeferredQueue> work, FakeActivity& counts)
      : queue(std::move(work)), activity(counts) {
    ++activity.live_streams;
  }
  ~DeferredStream() override { --activity.live_streams; }

  static DeferredStream& of(xc_stream* stream) { return sdk::from_opaque<DeferredStream>(stream); }

  std::shared_ptr<DeferredQueue> queue;
  FakeActivity& activity;
};

struct DeferredEvent : sdk::Object<xc_event> {
  explicit DeferredEvent(const DeferredStream& stream)
      : queue(stream.queue), point(queue->end()), activity(stream.activity) {
    ++activity.live_events;
  }
  ~DeferredEvent() override { --activity.live_events; }

  static DeferredEvent& of(xc_event* event) { return sdk::from_opaque<DeferredEvent>(event); }

  std::shared_ptr<DeferredQueue> queue;
  std::uint64_t point;
  FakeActivity& activity;
};

/// The extension's table. `create` must give a DeferredStream.
constexpr xc_streams deferred_streams(decltype(xc_streams::create) create) {
  return {
      .struct_size = sizeof(xc_streams),
      .create = create,
      .destroy = [](xc_stream* stream) { delete &DeferredStream::of(stream); },
      .synchronize =
          [](xc_stream* stream, xc_sink* sink) {
            DeferredQueue& queue = *DeferredStream::of(stream).queue;
            return sdk::guarded(sink, [&] { queue.run_until(queue.end()); });
          },
      .record_event = [](xc_stream* stream, xc_event** event, xc_sink*) -> xc_status {
        *event = (new DeferredEvent(DeferredStream::of(stream)))->opaque();
        return XC_OK;
      },
      .destroy_event = [](xc_event* event) { delete &DeferredEvent::of(event); },
      .query_event = [](xc_event* opaque, std::int32_t* reached, xc_sink*) -> xc_status {
        const DeferredEvent& event = DeferredEvent::of(opaque);
        *reached = event.queue->has_reached(event.point) ? 1 : 0;
        return XC_OK;
      },
      .wait_event =
          [](xc_event* opaque, xc_sink* sink) {
            const DeferredEvent& event = DeferredEvent::of(opaque);
            return sdk::guarded(sink, [&] { event.queue->run_until(event.point); });
          },
      .order_after = [](xc_stream* stream, xc_event* opaque, xc_sink*) -> xc_status {
        const DeferredEvent& event = DeferredEvent::of(opaque);
        DeferredStream::of(stream).queue->push(
            [queue = event.queue, point = event.point] { queue->run_until(point); });
        return XC_OK;
      },
  };
}

}  // namespace crosscast::testing
