// "stream/...": when queued work has happened. Each case ends in host memory that it reads itself,
// so that nothing but the wait under test can have waited.

#include <numeric>

#include "cases/groups.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/stream.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

/// Values that go to the device and come back. There are enough to take a while.
class RoundTrip {
 public:
  explicit RoundTrip(Context& context)
      : runtime_(context.device.runtime()),
        sent_(1 << 21),
        received_(sent_.size()),
        on_device_(zeros(context.device, {std::ssize(sent_)}, int32)) {
    std::iota(sent_.begin(), sent_.end(), static_cast<int>(context.random.between(1, 1000)));
  }

  void send(const Stream& stream) { copy_async(runtime_.wrap(sent_), on_device_, stream); }
  void fetch(const Stream& stream) { copy_async(on_device_, runtime_.wrap(received_), stream); }

  /// Replaces the device's array by a conversion of it, and lets go of the old one.
  void convert(Context& context, DType dtype, const Stream& stream) {
    const Array converted = empty_like(on_device_, dtype);
    context.note_route(on_device_, converted);
    copy_async(on_device_, converted, stream);
    on_device_ = converted;
  }

  void expect_back(std::string_view when) const {
    // The end is what is written last.
    expect(received_.back() == sent_.back() && received_ == sent_, text("the work is done ", when));
  }

 private:
  Runtime runtime_;
  std::vector<std::int32_t> sent_;
  std::vector<std::int32_t> received_;
  Array on_device_;
};

// In each case the streams are declared last, so that they finish before the memory goes.

void order(Context& context) {
  RoundTrip trip(context);
  const Stream stream(context.device);
  trip.send(stream);
  for (const DType dtype : {float32, int32}) trip.convert(context, dtype, stream);
  trip.fetch(stream);
  stream.wait();
  trip.expect_back("after a wait for the stream");
}

void event_wait(Context& context) {
  RoundTrip trip(context);
  const Stream stream(context.device);
  trip.send(stream);
  trip.fetch(stream);
  const Event event = stream.record();
  event.wait();
  trip.expect_back("after a wait for an event");
  expect(event.is_reached(), "an event is reached after a wait for it");
}

void event_query(Context& context) {
  RoundTrip trip(context);
  const Stream stream(context.device);
  trip.send(stream);
  trip.fetch(stream);
  const Event event = stream.record();
  // A plugin may put its work off until a wait, so polling alone need not come to an end.
  bool is_reached = false;
  for (int poll = 0; poll < 1000 && !is_reached; ++poll) is_reached = event.is_reached();
  if (!is_reached) event.wait();
  trip.expect_back("when an event says that it is reached");
}

void two_streams(Context& context) {
  RoundTrip trip(context);
  const Stream first(context.device);
  const Stream second(context.device);
  trip.send(first);
  second.order_after(first.record());
  trip.fetch(second);
  second.wait();
  trip.expect_back("after a wait for a stream that was ordered after it");
}

void misfit(Context& context) {
  const Array source = from_values(context.device, {1.0F, 2.0F, 1e6F, 2e6F});
  const Array destination = empty_like(source, float16);
  const Stream stream(context.device);
  context.note_route(source, destination);
  copy_async(source, destination, stream);
  expect_misfit({2}, 1e6, float16, [&] { stream.wait(); });
  copy_async(source, destination, stream, {.mode = Mode::saturate});
  stream.wait();
  expect(destination.get<int>({3}) == 65'504, "a stream works on after a misfit");
}

}  // namespace

void add_stream_cases(Cases& cases) {
  cases.insert(cases.end(), {{"stream/order", order},
                             {"stream/event-wait", event_wait},
                             {"stream/event-query", event_query},
                             {"stream/two-streams", two_streams},
                             {"stream/misfit", misfit}});
}

}  // namespace crosscast::conformance
