// "stream/...": when queued work has happened.
//
// Each case is a race against a backlog. It ends in host memory that it reads itself, so that
// nothing but the wait under test can have waited.

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backlog.hpp"
#include "buffer.hpp"
#include "cases/groups.hpp"
#include "crosscast/conformance/reference.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/stream.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

/// Elements that go to the device, may be converted there, and come back. They are all zero or all
/// one, by turns, so work that runs too early finds the last turn's.
class RoundTrip {
 public:
  /// Without a cast, they come back from where they were sent to.
  RoundTrip(Context& context, const std::optional<Cast>& cast)
      : cast_(cast.value_or(Cast{int32, int32})),
        sent_(transferable_bytes(context.device, count * cast_.from.size())),
        received_(transferable_bytes(context.device, count * cast_.to.size())),
        on_device_(empty(context.device, {count}, cast_.from)),
        converted_(cast ? empty_like(on_device_, cast_.to) : on_device_) {
    // Many plugins stage a plain copy, and that says nothing of their streams.
    if (!cast || cast_.from != cast_.to)
      context.note_route(on_device_, converted_, {.mode = cast_.mode});
    upload(image_of(cast_.from, value_), on_device_.reinterpret(uint8));
    upload(image_of(cast_.to, value_), converted_.reinterpret(uint8));
  }

  /// Requires that the last turn's work is over.
  void next_turn() {
    value_ = 1 - value_;
    upload(image_of(cast_.from, value_), sent_);
    Image neither_value(received_.size());
    std::ranges::fill(neither_value.bytes(), 0x55);
    upload(neither_value, received_);
  }

  void send(const Stream& stream) const {
    copy_async(sent_, on_device_.reinterpret(uint8), stream);
  }
  void convert(const Stream& stream) const {
    copy_async(on_device_, converted_, stream, {.mode = cast_.mode});
  }
  void fetch(const Stream& stream) const {
    copy_async(converted_.reinterpret(uint8), received_, stream);
  }

  void expect_back(std::string_view rule) const { expect_received(value_, rule); }

  /// For a race that fetches before it overwrites: what comes back must be the last turn's.
  void expect_old_back(std::string_view rule) const { expect_received(1 - value_, rule); }

 private:
  static constexpr std::int64_t count = 1 << 16;

  static Image image_of(DType dtype, int value) {
    const std::int64_t size = dtype.size();
    const std::uint64_t bits = Scalar(value).to(dtype).bits();
    Image image(count * size);
    for (std::int64_t at = 0; at < count; ++at) image.store(at * size, size, bits);
    return image;
  }

  void expect_received(int value, std::string_view rule) const {
    expect(!image_of(cast_.to, value).first_difference(download(received_)), rule);
  }

  Cast cast_;
  int value_ = 0;
  Array sent_;
  Array received_;
  Array on_device_;
  Array converted_;
};

/// `race` gets two streams, and makes the first one busy. One wrong turn fails.
void repeat(
    Context& context, const std::optional<Cast>& cast,
    const std::function<void(const RoundTrip&, const Stream& busy, const Stream& idle)>& race) {
  RoundTrip trip(context, cast);
  // The streams are declared last, so that they finish before the memory goes.
  const Stream busy(context.device);
  const Stream idle(context.device);
  for (int left = turns_of_a_race(context); left > 0; --left) {
    trip.next_turn();
    race(trip, busy, idle);
    busy.wait();
  }
}

constexpr std::optional<Cast> no_conversion;

/// A conversion for each function among the entries that work within the device's own memory. If
/// there is none, it is one that is staged.
std::vector<Cast> device_casts(const Device& device) {
  const std::string& memory = device.info().containers.front();
  const detail::Registrations registrations(device.runtime(), device.info().backend);
  std::vector<detail::RegisteredEntry> chosen;
  for (const detail::RegisteredEntry& entry : registrations.entries()) {
    const DType from = entry.source_dtype;
    const DType to = entry.destination_dtype;
    const bool is_local = entry.source_container == memory &&
                          entry.destination_container == memory && !entry.is_between_devices;
    const bool is_cast =
        from != to && from.is_builtin() && to.is_builtin() && entry.mode <= XC_MODE_UNCHECKED;
    const bool is_new =
        std::ranges::count(chosen, entry.function, &detail::RegisteredEntry::function) == 0;
    if (is_local && is_cast && is_new) chosen.push_back(entry);
  }
  std::vector<Cast> casts;
  casts.reserve(chosen.size());
  for (const detail::RegisteredEntry& entry : chosen) {
    casts.push_back({entry.source_dtype, entry.destination_dtype, Mode{entry.mode}});
  }
  return casts.empty() ? std::vector<Cast>{{int32, float32}} : casts;
}

/// A copy that changes no bits. The device's byte copy makes it, if it has one and no entry is in
/// the way.
Cast plain_cast(const Device& device) {
  const detail::Registrations registrations(device.runtime(), device.info().backend);
  const std::vector<detail::RegisteredEntry> entries = registrations.entries();
  for (const Mode mode : all_modes) {
    for (const DType dtype : {uint8, int16, float32, int64}) {
      const auto serves = [&](const detail::RegisteredEntry& entry) {
        return entry.source_dtype == dtype && entry.destination_dtype == dtype &&
               Mode{entry.mode} == mode && !entry.is_between_devices;
      };
      if (std::ranges::none_of(entries, serves)) return Cast{dtype, dtype, mode};
    }
  }
  return {uint8, uint8};
}

void order(Context& context) {
  const Backlog uploads = Backlog::of_uploads(context.device);
  const Backlog downloads = Backlog::of_downloads(context.device);
  repeat(context, no_conversion, [&](const RoundTrip& trip, const Stream& busy, const Stream&) {
    uploads.queue(busy);
    trip.send(busy);
    trip.fetch(busy);
    busy.wait();
    trip.expect_back("transfers run in order, and are done after a wait for the stream");
  });
  repeat(context, no_conversion, [&](const RoundTrip& trip, const Stream& busy, const Stream&) {
    downloads.queue(busy);
    trip.fetch(busy);
    trip.send(busy);
    busy.wait();
    trip.expect_old_back("an upload waits for an earlier download of what it overwrites");
  });
  // A plugin may have a function for each of hundreds of casts.
  std::vector<Cast> casts =
      context.random.sample(device_casts(context.device), context.effort(4, 16, 1'000));
  casts.push_back(plain_cast(context.device));
  for (const Cast& cast : casts) {
    const std::string rule = text(cast.from == cast.to ? "the plain copy " : "the conversion ",
                                  cast.name(), " runs in order with the stream's transfers");
    repeat(context, cast, [&](const RoundTrip& trip, const Stream& busy, const Stream&) {
      uploads.queue(busy);
      trip.send(busy);
      trip.convert(busy);
      trip.fetch(busy);
      busy.wait();
      trip.expect_back(rule);
    });
    repeat(context, cast, [&](const RoundTrip& trip, const Stream& busy, const Stream&) {
      trip.send(busy);
      downloads.queue(busy);
      trip.fetch(busy);
      trip.convert(busy);
      busy.wait();
      trip.expect_old_back(rule);
    });
  }
}

void event_wait(Context& context) {
  const Backlog downloads = Backlog::of_downloads(context.device);
  repeat(context, no_conversion, [&](const RoundTrip& trip, const Stream& busy, const Stream&) {
    trip.send(busy);
    downloads.queue(busy);
    trip.fetch(busy);
    const Event event = busy.record();
    event.wait();
    trip.expect_back("the work is done after a wait for an event");
    expect(event.is_reached(), "an event is reached after a wait for it");
  });
}

void event_query(Context& context) {
  const Backlog downloads = Backlog::of_downloads(context.device);
  repeat(context, no_conversion, [&](const RoundTrip& trip, const Stream& busy, const Stream&) {
    trip.send(busy);
    downloads.queue(busy);
    trip.fetch(busy);
    const Event event = busy.record();
    // A plugin may put its work off until a wait, so polling alone need not come to an end.
    bool is_reached = false;
    for (int poll = 0; poll < 1000 && !is_reached; ++poll) is_reached = event.is_reached();
    if (!is_reached) event.wait();
    trip.expect_back("the work is done when an event says that it is reached");
  });
}

void two_streams(Context& context) {
  const Backlog uploads = Backlog::of_uploads(context.device);
  const Backlog downloads = Backlog::of_downloads(context.device);
  constexpr std::string_view rule = "order_after holds a stream back until the event is reached";
  repeat(context, no_conversion,
         [&](const RoundTrip& trip, const Stream& busy, const Stream& idle) {
           uploads.queue(busy);
           trip.send(busy);
           idle.order_after(busy.record());
           trip.fetch(idle);
           idle.wait();
           trip.expect_back(rule);
         });
  repeat(context, no_conversion,
         [&](const RoundTrip& trip, const Stream& busy, const Stream& idle) {
           downloads.queue(busy);
           trip.fetch(busy);
           idle.order_after(busy.record());
           trip.send(idle);
           idle.wait();
           busy.wait();
           trip.expect_old_back(rule);
         });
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
