// "stream/...": when queued work has happened.
//
// A missing wait shows only if the work that it should have waited for is still to be done. So each
// case puts that work behind a backlog of transfers, and first measures how long the backlog must
// be for work that does not wait to overtake it. It ends in host memory that it reads itself, so
// that nothing but the wait under test can have waited.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "cases/groups.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/stream.hpp"
#include "expectations.hpp"

namespace crosscast::conformance {
namespace {

detail::Registrations registrations_of(const Device& device) {
  return {device.runtime(), device.info().backend};
}

/// Host memory whose transfers a stream queues, if the device has any such. A staged copy would be
/// complete on return, and so would need no wait.
Array transferable_bytes(const Device& device, std::int64_t size) {
  const Array on_device = empty(device, {size}, uint8);
  const auto is_direct = [&on_device](const Array& bytes) {
    return !Plan(bytes, on_device).is_staged() && !Plan(on_device, bytes).is_staged();
  };
  Array plain = empty(device.runtime().cpu(), {size}, uint8);
  if (is_direct(plain)) return plain;
  for (const std::string& container : device.info().containers) {
    Array bytes = empty(device, {size}, uint8, container);
    if (bytes.is_host_accessible() && is_direct(bytes)) return bytes;
  }
  return plain;
}

/// Transfers that keep a stream busy for much longer than anything else in a case takes.
class Backlog {
 public:
  explicit Backlog(const Device& device)
      : block_(transferable_bytes(device, block_size)),
        on_device_(empty(device, {block_size}, uint8)) {
    if (registrations_of(device).extension(XC_EXTENSION_STREAMS) == nullptr) return;
    upload(Image(block_size), block_);
    length_ = shortest;
    while (length_ < longest && !(is_overtaken(device) && is_overtaken(device))) length_ *= 2;
    length_ *= margin;
  }

  void queue(const Stream& stream) const {
    for (int left = length_; left > 0; --left) copy_async(block_, on_device_, stream);
  }

 private:
  static constexpr std::int64_t block_size = 2 << 20;
  static constexpr int shortest = 8;
  static constexpr int longest = 64;
  static constexpr int margin = 4;

  /// Whether a stream that waits for nothing finishes while another is still at the backlog.
  bool is_overtaken(const Device& device) const {
    const Array bytes = transferable_bytes(device, 1);
    const Array target = empty(device, {1}, uint8);
    upload(Image(1), bytes);
    const Stream busy(device);
    const Stream idle(device);
    queue(busy);
    const Event end = busy.record();
    copy_async(bytes, target, idle);
    idle.wait();
    return !end.is_reached();
  }

  Array block_;
  Array on_device_;
  int length_ = 0;
};

/// Elements that go to the device, may be converted there, and come back. They are all zero or all
/// one, by turns, so work that runs too early finds the last turn's.
class RoundTrip {
 public:
  RoundTrip(Context& context, const Cast& cast)
      : cast_(cast),
        sent_(transferable_bytes(context.device, count * cast.from.size())),
        received_(transferable_bytes(context.device, count * cast.to.size())),
        on_device_(empty(context.device, {count}, cast.from)),
        converted_(cast.from == cast.to ? on_device_ : empty_like(on_device_, cast.to)) {
    context.note_route(on_device_, converted_, {.mode = cast.mode});
    upload(image_of(cast.from, value_), on_device_.reinterpret(uint8));
    upload(image_of(cast.to, value_), converted_.reinterpret(uint8));
    upload(image_of(cast.to, value_), received_);
  }

  /// Requires that the last turn's work is over.
  void next_turn() {
    value_ = 1 - value_;
    upload(image_of(cast_.from, value_), sent_);
    expected_ = image_of(cast_.to, value_);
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

  void expect_back(std::string_view rule) const {
    expect(!expected_.first_difference(download(received_)), rule);
  }

 private:
  static constexpr std::int64_t count = 1 << 16;

  static Image image_of(DType dtype, int value) {
    const std::int64_t size = dtype.size();
    const std::uint64_t bits = Scalar(value).to(dtype).bits();
    Image image(count * size);
    for (std::int64_t at = 0; at < count; ++at) image.store(at * size, size, bits);
    return image;
  }

  Cast cast_;
  int value_ = 0;
  Image expected_{0};
  Array sent_;
  Array received_;
  Array on_device_;
  Array converted_;
};

/// `race` gets a stream that is busy with the backlog, and one that is idle. One wrong turn fails.
void repeat(
    Context& context, const Backlog& backlog, const Cast& cast,
    const std::function<void(const RoundTrip&, const Stream& busy, const Stream& idle)>& race) {
  RoundTrip trip(context, cast);
  // The streams are declared last, so that they finish before the memory goes.
  const Stream busy(context.device);
  const Stream idle(context.device);
  for (int left = context.effort(4, 4, 32); left > 0; --left) {
    trip.next_turn();
    backlog.queue(busy);
    race(trip, busy, idle);
    busy.wait();
  }
}

constexpr Cast no_conversion{int32, int32};

/// A conversion for each function among the entries that work within the device's own memory. If
/// there is none, it is one that is staged.
std::vector<Cast> device_casts(const Device& device) {
  const std::string& memory = device.info().containers.front();
  std::vector<detail::RegisteredEntry> chosen;
  for (const detail::RegisteredEntry& entry : registrations_of(device).entries()) {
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

void order(Context& context) {
  const Backlog backlog(context.device);
  repeat(context, backlog, no_conversion,
         [](const RoundTrip& trip, const Stream& busy, const Stream& /*idle*/) {
           trip.send(busy);
           trip.fetch(busy);
           busy.wait();
           trip.expect_back("transfers run in order, and are done after a wait for the stream");
         });
  // A plugin may have a function for each of hundreds of casts.
  for (const Cast& cast :
       context.random.sample(device_casts(context.device), context.effort(4, 16, 1'000))) {
    repeat(context, backlog, cast,
           [&cast](const RoundTrip& trip, const Stream& busy, const Stream& /*idle*/) {
             trip.send(busy);
             trip.convert(busy);
             trip.fetch(busy);
             busy.wait();
             trip.expect_back(text("the conversion ", cast.name(),
                                   " runs in order with the stream's transfers"));
           });
  }
}

void event_wait(Context& context) {
  repeat(context, Backlog(context.device), no_conversion,
         [](const RoundTrip& trip, const Stream& busy, const Stream& /*idle*/) {
           trip.send(busy);
           trip.fetch(busy);
           const Event event = busy.record();
           event.wait();
           trip.expect_back("the work is done after a wait for an event");
           expect(event.is_reached(), "an event is reached after a wait for it");
         });
}

void event_query(Context& context) {
  repeat(context, Backlog(context.device), no_conversion,
         [](const RoundTrip& trip, const Stream& busy, const Stream& /*idle*/) {
           trip.send(busy);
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
  repeat(context, Backlog(context.device), no_conversion,
         [](const RoundTrip& trip, const Stream& busy, const Stream& idle) {
           trip.send(busy);
           idle.order_after(busy.record());
           trip.fetch(idle);
           idle.wait();
           trip.expect_back("order_after holds a stream back until the event is reached");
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
