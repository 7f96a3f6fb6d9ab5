#include "stream/stream_state.hpp"

#include <utility>

#include "backend/sink.hpp"
#include "crosscast/error.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {
namespace {

/// A caller who never waits here, or who waits through the driver, must not pile up arrays and
/// errors without end.
constexpr std::size_t most_outstanding = 1024;

}  // namespace

StreamState::StreamState(std::shared_ptr<DeviceState> device, NativeStream native, Owner owner)
    : device_(std::move(device)), owner_(std::move(owner)), native_(std::move(native)) {}

StreamState::~StreamState() {
  try {
    try {
      wait();
    } catch (const Error& error) {
      device_->runtime().warn(std::string("a stream was dropped with an error that nobody had "
                                          "waited for: ") +
                              error.what());
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): not even the log can be told.
  }
}

void StreamState::copy(const Array& source, const Array& destination, const CopyOptions& options,
                       const Rounding& rounding) {
  const std::scoped_lock lock(mutex_);
  if (queued_.size() == most_outstanding) synchronize();
  // It is on the list before the plugin sees it, so that no failure can free memory that is in use.
  QueuedCopy& copy =
      *queued_.emplace_back(std::make_unique<QueuedCopy>(source, destination, options, rounding));
  const std::uint64_t number = copy.number = next_number_++;
  if (native_ && copy.assignment.queue(state_of(copy.source), state_of(copy.destination), *device_,
                                       native(), copy.misfit))
    return;

  const std::unique_ptr<QueuedCopy> immediate = std::move(queued_.back());
  queued_.pop_back();
  synchronize();
  try {
    immediate->run();
  } catch (const ConversionError&) {
    note_failure(number);
  }
}

void StreamState::wait() {
  const std::scoped_lock lock(mutex_);
  synchronize();
  throw_failure_before(next_number_);
}

std::shared_ptr<EventState> StreamState::record() {
  auto event = std::make_shared<EventState>(shared_from_this(), 0);
  const std::scoped_lock lock(mutex_);
  event->end = next_number_;
  if (native_) {
    Sink sink;
    sink.check(device_->streams()->record_event(native(), &event->native, &sink), device_->name(),
               "record an event");
  }
  return event;
}

void StreamState::order_after(const EventState& event) {
  if (event.native == nullptr || event.stream->device_ != device_)
    return event.stream->reach(event);
  const std::scoped_lock lock(mutex_);
  Sink sink;
  sink.check(device_->streams()->order_after(native(), event.native, &sink), device_->name(),
             "order a stream after an event");
}

bool StreamState::is_reached(const EventState& event) const {
  if (event.native == nullptr) return true;
  Sink sink;
  std::int32_t reached = 0;
  sink.check(device_->streams()->query_event(event.native, &reached, &sink), device_->name(),
             "query an event");
  return reached != 0;
}

void StreamState::wait(const EventState& event) {
  reach(event);
  const std::scoped_lock lock(mutex_);
  throw_failure_before(event.end);
}

void StreamState::reach(const EventState& event) {
  if (event.native == nullptr) return;
  Sink sink;
  const xc_status status = device_->streams()->wait_event(event.native, &sink);
  const std::scoped_lock lock(mutex_);
  retire(event.end);
  sink.check(status, device_->name(), "finish a stream's work");
}

void StreamState::synchronize() {
  if (!native_) return;
  Sink sink;
  const xc_status status = device_->streams()->synchronize(native(), &sink);
  retire(next_number_);
  sink.check(status, device_->name(), "finish a stream's work");
}

void StreamState::retire(std::uint64_t end) {
  for (; !queued_.empty() && queued_.front()->number < end; queued_.pop_front()) {
    const QueuedCopy& copy = *queued_.front();
    if (!copy.misfit.found()) continue;
    try {
      throw_misfit(state_of(copy.source), state_of(copy.destination), copy.options.mode,
                   copy.misfit);
    } catch (const Error&) {
      note_failure(copy.number);
    }
  }
}

void StreamState::note_failure(std::uint64_t number) {
  if (failures_.size() < most_outstanding) failures_.push_back({number, std::current_exception()});
}

void StreamState::throw_failure_before(std::uint64_t end) {
  std::exception_ptr first;
  for (; !failures_.empty() && failures_.front().number < end; failures_.pop_front()) {
    if (!first) first = failures_.front().error;
  }
  if (first) std::rethrow_exception(first);
}

EventState::~EventState() {
  if (native == nullptr) return;
  const std::scoped_lock lock(stream->mutex_);
  stream->device_->streams()->destroy_event(native);
}

}  // namespace crosscast::detail
