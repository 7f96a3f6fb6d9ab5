#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>

#include "array/assignment.hpp"
#include "backend/device_state.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::detail {

struct EventState;

/// A plugin's stream, if the device has any, and the copies on it that are not known to be over.
class StreamState : public std::enable_shared_from_this<StreamState> {
 public:
  StreamState(std::shared_ptr<DeviceState> device, NativeStream native, Owner owner);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  const std::shared_ptr<DeviceState>& device() const { return device_; }
  /// Null if the device has no streams.
  xc_stream* native() const { return native_.get(); }

  void copy(const Array& source, const Array& destination, const CopyOptions& options,
            const Rounding& rounding);
  void wait();

  std::shared_ptr<EventState> record();
  void order_after(const EventState& event);
  bool is_reached(const EventState& event) const;
  void wait(const EventState& event);

 private:
  friend struct EventState;

  struct QueuedCopy : PlanState {
    using PlanState::PlanState;
    Misfit misfit;
    std::uint64_t number = 0;
  };
  struct Failure {
    std::uint64_t number;
    std::exception_ptr error;
  };

  /// Blocks until the event is reached, and leaves the stream's failures for its own wait.
  void reach(const EventState& event);

  // These require the mutex.
  void synchronize();
  /// Lets go of the copies numbered below `end`, which are over, and notes their failures.
  void retire(std::uint64_t end);
  void note_failure(std::uint64_t number);
  void throw_failure_before(std::uint64_t end);

  std::shared_ptr<DeviceState> device_;
  Owner owner_;
  NativeStream native_;

  ForkSafeMutex<> mutex_;
  std::uint64_t next_number_ = 0;
  std::deque<std::unique_ptr<QueuedCopy>> queued_;
  std::deque<Failure> failures_;
};

struct EventState {
  EventState(std::shared_ptr<StreamState> owner, std::uint64_t next_number)
      : stream(std::move(owner)), end(next_number) {}
  EventState(const EventState&) = delete;
  EventState& operator=(const EventState&) = delete;
  ~EventState();

  std::shared_ptr<StreamState> stream;
  std::uint64_t end;           ///< It comes after the copies with lower numbers.
  xc_event* native = nullptr;  ///< Null if the device has no streams.
};

}  // namespace crosscast::detail
