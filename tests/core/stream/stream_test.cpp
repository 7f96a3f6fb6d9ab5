// Streams, events and native handles, on a device that runs nothing until it is waited for.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

struct Lazy {
  xc::Array on_device(const std::vector<int>& values, xc::DType dtype = xc::int32) const {
    return xc::from_values(device, values, dtype);
  }

  FakeBackend fake{{.devices = 2, .kernels = Kernels::strided, .streams = true, .native = true}};
  std::vector<std::string> log;
  xc::Runtime runtime{xc::Config{.backends = std::vector{fake.config()},
                                 .log = [this](xc::LogLevel level, std::string_view message) {
                                   if (level == xc::LogLevel::warning) log.emplace_back(message);
                                 }}};
  xc::Device device = runtime.device("fake");
  xc::Stream stream{device};
};

std::vector<int> ints(const xc::Array& array) { return array.to_vector<int>(); }

}  // namespace

TEST_CASE_METHOD(Lazy, "a stream runs its copies in order, after the calls have returned") {
  std::vector<int> input{1, 2, 3};
  std::vector<double> output(3);
  const xc::Array first = xc::empty(device, {3}, xc::int32);
  const xc::Array second = xc::empty(device, {3}, xc::float64);

  xc::copy_async(runtime.wrap(input), first, stream);
  xc::copy_async(first.slice(0, {.step = -1}), second, stream);
  xc::copy_async(second, runtime.wrap(output), stream);
  CHECK(fake->queued == 3);
  CHECK(output == std::vector{0.0, 0.0, 0.0});

  stream.wait();
  CHECK(output == std::vector{3.0, 2.0, 1.0});
  CHECK(stream.device() == device);
}

TEST_CASE_METHOD(Lazy, "a copy that needs the caller's thread comes after the queued ones") {
  const xc::Array target = on_device({0, 0, 0, 0});
  xc::copy_async(on_device({1, 2, 3, 4}), target, stream);

  SECTION("a strided download") {
    std::vector<int> output(2);
    xc::copy_async(target.slice(0, {.step = 2}), runtime.wrap(output), stream);
    CHECK(output == std::vector{1, 3});
  }
  SECTION("an overlapping copy") {
    xc::copy_async(target.offset(0, 3), target.offset(1), stream);
    CHECK(ints(target) == std::vector{1, 1, 2, 3});
  }
  SECTION("a constant") {
    xc::copy_async(xc::constant(device, {2}, 9), target.offset(2), stream);
    CHECK(ints(target) == std::vector{1, 2, 9, 9});
  }
  SECTION("one that the entry declines") {
    fake->declines_after = 0;
    const xc::Array narrow = xc::empty_like(target, xc::int8);
    xc::copy_async(target, narrow, stream);
    CHECK(ints(narrow) == std::vector{1, 2, 3, 4});
  }
}

TEST_CASE("a device with pinned memory queues transfers from that, and stages the others") {
  const FakeBackend fake({.pinned = true, .streams = true});
  const xc::Stream stream(runtime_with({fake.config()}).device("fake"));
  const xc::Array pinned = xc::empty(stream.device(), {1}, xc::int32, "fake.pinned");
  const xc::Array target = xc::empty_like(pinned);
  pinned.fill(1);

  xc::copy_async(pinned, target, stream);
  CHECK(fake->uploads == 0);
  xc::copy_async(stream.device().runtime().wrap(std::vector{2}), target, stream);
  CHECK(fake->uploads == 2);
  CHECK(ints(target) == std::vector{2});
}

TEST_CASE_METHOD(Lazy, "a constant array takes part in a stream's order") {
  const xc::Array constant = xc::constant(device, {3}, 7);
  const xc::Array result = on_device({0, 0, 0});
  xc::copy_async(on_device({1}), constant.offset(1, 1), stream);
  xc::copy_async(constant, result, stream);
  stream.wait();
  CHECK(ints(result) == std::vector{7, 1, 7});
}

TEST_CASE("a misfit is thrown at the wait, once, on any device") {
  const Lazy rig;
  const xc::Device device = rig.runtime.device(GENERATE("cpu", "fake"));
  const xc::Stream stream(device);
  const xc::Array bytes = xc::empty(device, {3}, xc::int8);

  xc::copy_async(xc::from_values(device, {1, 300, 400}), bytes, stream);
  xc::copy_async(xc::from_values(rig.runtime.cpu(), {500, 2, 3}), bytes, stream);
  xc::copy_async(xc::from_values(device, {4, 5, 6}), bytes, stream);
  CHECK_ERROR(does_not_fit, "int32 element [1] = 300 does not fit int8", stream.wait());
  CHECK_NOTHROW(stream.wait());
  CHECK(ints(bytes) == std::vector{4, 5, 6});
  CHECK(stream.record().is_reached());
}

TEST_CASE_METHOD(Lazy, "bad arguments are thrown at once") {
  CHECK_ERROR(invalid_argument, "cannot copy shape [3] into shape [2]",
              xc::copy_async(on_device({1, 2, 3}), on_device({1, 2}), stream));
  CHECK_NOTHROW(stream.wait());
}

TEST_CASE_METHOD(Lazy, "a lost device is reported at the wait, which still lets go of the arrays") {
  xc::copy_async(on_device({1}), on_device({2}), stream);
  fake->lost_after = 0;
  CHECK_ERROR(device_lost, "fake:0: cannot finish a stream's work: it was unplugged",
              stream.wait());
  CHECK(fake->live_allocations == 0);
}

TEST_CASE_METHOD(Lazy, "arrays that are dropped live until the stream is done with them") {
  std::vector<int> output(2);
  {
    const xc::Array middle = xc::empty(device, {2}, xc::int32);
    xc::copy_async(runtime.wrap(std::vector{5, 6}), middle, stream);
    xc::copy_async(middle, runtime.wrap(output), stream);
  }
  CHECK(fake->live_allocations == 1);
  stream.wait();
  CHECK(fake->live_allocations == 0);
  CHECK(output == std::vector{5, 6});
}

TEST_CASE_METHOD(Lazy, "a stream that is never waited for holds a bounded number of copies") {
  const xc::Array source = on_device({1});
  const xc::Array target = on_device({0});
  for (int count = 0; count < 2500; ++count) xc::copy_async(source, target, stream);
  CHECK(fake->most_queued == 1024);
}

TEST_CASE_METHOD(Lazy, "a stream that is dropped finishes its work, and logs an unseen error") {
  const xc::Array target = on_device({0}, xc::int8);
  xc::copy_async(on_device({7}), target, xc::Stream(device));
  CHECK(ints(target) == std::vector{7});
  CHECK(log.empty());

  xc::copy_async(on_device({300}), target, xc::Stream(device));
  REQUIRE(log.size() == 1);
  CHECK_THAT(log[0], contains("nobody had waited for: int32 element [0] = 300"));
}

TEST_CASE_METHOD(Lazy, "an event stands for the work and the errors before it") {
  const xc::Array first = on_device({0}, xc::int8);
  const xc::Array second = on_device({0}, xc::int8);
  xc::copy_async(on_device({1}), first, stream);
  const xc::Event early = stream.record();
  xc::copy_async(on_device({300}), second, stream);
  const xc::Event middle = stream.record();
  xc::copy_async(on_device({400}), second, stream);

  CHECK_FALSE(early.is_reached());
  early.wait();
  CHECK(early.is_reached());
  CHECK_FALSE(middle.is_reached());
  CHECK(ints(first) == std::vector{1});

  CHECK_ERROR(does_not_fit, "= 300", middle.wait());
  CHECK_NOTHROW(middle.wait());
  CHECK_ERROR(does_not_fit, "= 400", stream.wait());
}

TEST_CASE_METHOD(Lazy, "one stream can be ordered after another's event") {
  const xc::Array shared = on_device({0});
  std::vector<int> output(1);
  xc::copy_async(on_device({300}), on_device({0}, xc::int8), stream);
  xc::copy_async(on_device({7}), shared, stream);

  const std::string name = GENERATE("fake:0", "fake:1", "cpu");
  const xc::Stream reader(runtime.device(name));
  reader.order_after(stream.record());
  INFO("only a stream of the same device can wait without the caller: " << name);
  CHECK(fake->queued == (name == "fake:0" ? 2 : 0));

  xc::copy_async(shared, runtime.wrap(output), reader);
  reader.wait();
  CHECK(output == std::vector{7});
  CHECK_ERROR(does_not_fit, "= 300", stream.wait());
}

TEST_CASE("an event keeps its stream and its runtime alive, and no longer") {
  const FakeBackend fake({.streams = true});
  std::vector<int> output(1);
  {
    const xc::Event event = [&] {
      const xc::Runtime runtime = runtime_with({fake.config()});
      const xc::Stream stream(runtime.device("fake"));
      xc::copy_async(xc::from_values(stream.device(), {7}), runtime.wrap(output), stream);
      return stream.record();
    }();
    CHECK(output == std::vector{0});
    event.wait();
    CHECK(output == std::vector{7});
  }
  CHECK(fake->live_events + fake->live_streams + fake->open_devices + fake->live_plugins == 0);
}

TEST_CASE_METHOD(Lazy, "many threads can share a stream") {
  const xc::Array slots = on_device({0, 0, 0, 0});
  {
    std::vector<std::jthread> threads(4);
    for (int slot = 0; slot < 4; ++slot) {
      threads[slot] = std::jthread([&, slot] {
        for (int round = 1; round <= 200; ++round) {
          xc::copy_async(runtime.wrap(std::vector{round + slot}), slots.offset(slot, 1), stream);
          if (round % 7 == slot) stream.record().wait();
        }
      });
    }
  }
  stream.wait();
  CHECK(ints(slots) == std::vector{200, 201, 202, 203});
}

TEST_CASE_METHOD(Lazy, "native memory is wrapped in place, and never released") {
  const xc::Array original = on_device({0, 1, 2, 3});
  const xc::NativeMemory memory = original.offset(3).native();
  CHECK(memory.offset == 12);
  CHECK_FALSE(memory.is_address);

  const auto owner = std::make_shared<int>();
  {
    const xc::Array backward =
        xc::wrap_native(device, memory.handle, xc::int32, {4},
                        {.offset = 12, .byte_strides = {-4}, .owner = owner});
    CHECK(owner.use_count() == 2);
    xc::copy(backward, original);
  }
  CHECK(owner.use_count() == 1);
  CHECK(ints(original) == std::vector{3, 2, 1, 0});

  const auto wrap = [&](const xc::NativeOptions& options) {
    return xc::wrap_native(device, memory.handle, xc::int32, {2}, options);
  };
  CHECK(ints(wrap({.offset = 8})) == std::vector{1, 0});
  CHECK_ERROR(invalid_argument, "reaches outside its 16 bytes", wrap({.offset = 12}));
  CHECK_ERROR(invalid_argument, "reaches outside", wrap({.byte_strides = {-4}}));
  CHECK_ERROR(invalid_argument, "misaligned", wrap({.offset = 2}));
  CHECK_ERROR(invalid_argument, "misaligned", wrap({.byte_strides = {6}}));
  CHECK_ERROR(backend, "fake:0: cannot wrap native memory",
              xc::wrap_native(device, nullptr, xc::int32, {1}));
}

TEST_CASE_METHOD(Lazy, "work on a native stream is in order with the application's") {
  const xc::Array shared = on_device({0});
  std::vector<int> output(1);
  xc::copy_async(on_device({7}), shared, stream);

  const xc::Stream wrapped = xc::wrap_native_stream(device, xc::native_handle(stream));
  CHECK(xc::native_handle(wrapped) == xc::native_handle(stream));
  xc::copy_async(shared, runtime.wrap(output), wrapped);
  wrapped.wait();
  CHECK(output == std::vector{7});
}

TEST_CASE_METHOD(Lazy, "a device is adopted from one of the application's streams") {
  const xc::Device second = runtime.device("fake:1");
  const xc::Stream theirs(second);
  const xc::Device adopted = xc::adopt_device(runtime, "Fake", xc::native_handle(theirs));
  CHECK(adopted.name() == "fake:1 (adopted)");
  CHECK(xc::native_handle(adopted, "context") == xc::native_handle(second, "context"));
  CHECK(xc::native_handle(adopted, "context") != xc::native_handle(device, "context"));
  CHECK(ints(on_device({1, 2}).to(adopted, xc::int8)) == std::vector{1, 2});
  CHECK_ERROR(invalid_argument, R"(cannot give the handle "queue": there is only a context)",
              xc::native_handle(device, "queue"));
}

TEST_CASE("a backend without native handles says so") {
  const FakeBackend fake;
  const xc::Runtime runtime = runtime_with({fake.config()});
  const std::string name = GENERATE("cpu", "fake");
  const xc::Device device = runtime.device(name);
  int memory = 0;
  CHECK_ERROR(invalid_argument, "does not offer", xc::wrap_native(device, &memory, xc::int32, {}));
  CHECK_ERROR(invalid_argument, "does not offer", xc::wrap_native_stream(device, &memory));
  CHECK_ERROR(invalid_argument, "does not offer", xc::native_handle(device, "context"));
  CHECK_ERROR(invalid_argument, "does not offer", xc::native_handle(xc::Stream(device)));
  CHECK_ERROR(invalid_argument, "use Runtime::device", xc::adopt_device(runtime, name, &memory));
}
