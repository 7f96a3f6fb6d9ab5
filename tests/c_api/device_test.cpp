// What only a device with queues, native handles and faults can show.
#include <thread>

#include "scene.hpp"
#include "support/catch.hpp"

using namespace crosscast::testing;

namespace {

struct PinnedScene : Scene {
  PinnedScene() : Scene({.is_accelerator = true, .pinned = true}) {}
};

int is_reached(crosscast_event* event) {
  std::int32_t reached = -1;
  REQUIRE(crosscast_event_is_reached(event, &reached, nullptr) == CROSSCAST_OK);
  return reached;
}

crosscast_memory_info memory_of(crosscast_array* array) {
  crosscast_memory_info info{sizeof info};
  REQUIRE(crosscast_array_get_memory(array, &info, nullptr) == CROSSCAST_OK);
  return info;
}

}  // namespace

TEST_CASE_METHOD(PinnedScene, "a device says what it is") {
  crosscast_device_info info{sizeof info};
  REQUIRE(crosscast_device_get_info(device, &info, nullptr) == CROSSCAST_OK);
  CHECK(std::string(info.features) == "opaque checked");
  CHECK(std::string(info.containers) == "fake.memory fake.pinned");
  CHECK(info.flags == XC_DEVICE_ACCELERATOR);
}

TEST_CASE_METHOD(Scene, "a stream's copy runs later, and an event orders another stream after it") {
  const Ints before = ints;
  crosscast_array* middle = on_device({0, 0, 0, 0});
  Ints output{};
  auto* last = handles.make<crosscast_array>(crosscast_array_wrap, cpu, &output, XC_INT32, 1,
                                             shape.data(), nullptr, nullptr);
  auto* second = handles.make<crosscast_stream>(crosscast_stream_create, device);

  REQUIRE(crosscast_stream_copy(stream, host, middle, nullptr, nullptr) == CROSSCAST_OK);
  auto* uploaded = handles.make<crosscast_event>(crosscast_stream_record, stream);
  REQUIRE(crosscast_stream_order_after(second, uploaded, nullptr) == CROSSCAST_OK);
  REQUIRE(crosscast_stream_copy(second, middle, last, nullptr, nullptr) == CROSSCAST_OK);
  auto* downloaded = handles.make<crosscast_event>(crosscast_stream_record, second);
  CHECK(is_reached(uploaded) == 0);
  CHECK(output == Ints{});

  CHECK(crosscast_event_wait(downloaded, nullptr) == CROSSCAST_OK);
  CHECK(is_reached(uploaded) == 1);
  CHECK(output == before);
}

TEST_CASE_METHOD(Scene, "a misfit on a stream comes at the wait, once, and on any thread") {
  auto* bytes = handles.make<crosscast_array>(crosscast_array_create, device, XC_UINT8, 1,
                                              shape.data(), nullptr);
  REQUIRE(crosscast_stream_copy(stream, there, bytes, nullptr, nullptr) == CROSSCAST_OK);
  crosscast_error* error = nullptr;
  std::thread([&] { crosscast_stream_wait(stream, &error); }).join();
  const crosscast_error_info info = info_of(error);
  CHECK(info.status == CROSSCAST_DOES_NOT_FIT);
  REQUIRE(info.rank == 1);
  CHECK(info.index[0] == 3);
  crosscast_release(error);

  const crosscast_copy_options clamp{.struct_size = sizeof clamp, .mode = XC_MODE_SATURATE};
  CHECK(crosscast_stream_copy(stream, there, bytes, &clamp, nullptr) == CROSSCAST_OK);
  CHECK(crosscast_stream_wait(stream, nullptr) == CROSSCAST_OK);
  CHECK(read_ints(bytes) == Ints{3, 1, 2, 255});
}

TEST_CASE_METHOD(Scene, "work goes on the application's own queue") {
  crosscast_array* zeros = on_device({0, 0, 0, 0});
  auto* wrapped = handles.make<crosscast_stream>(crosscast_stream_wrap, device, queue.get());
  REQUIRE(crosscast_stream_copy(wrapped, zeros, host, nullptr, nullptr) == CROSSCAST_OK);
  CHECK(ints[0] == 3);
  queue->run_until(queue->end());
  CHECK(ints[0] == 0);
}

TEST_CASE_METHOD(Scene, "an import waits for its producer, and a deleter for its consumer") {
  REQUIRE(crosscast_stream_copy(stream, on_device({5, 5, 5, 5}), host, nullptr, nullptr) == 0);
  CHECK(ints[0] == 3);
  handles.make<crosscast_array>(crosscast_array_from_dlpack, runtime,
                                reinterpret_cast<DLManagedTensorVersioned*>(&tensor), stream);
  CHECK(ints[0] == 5);

  DLManagedTensorVersioned* exported = nullptr;
  REQUIRE(crosscast_array_to_dlpack(host, stream, &exported, nullptr) == CROSSCAST_OK);
  REQUIRE(crosscast_stream_copy(stream, there, host, nullptr, nullptr) == CROSSCAST_OK);
  auto* managed = reinterpret_cast<crosscast::detail::dlpack::Versioned*>(exported);
  managed->deleter(managed);
  CHECK(ints[0] == 3);
}

TEST_CASE_METHOD(Scene, "a tensor that is refused stays the caller's") {
  static int deletions;
  deletions = 0;
  legacy_tensor.deleter = [](auto* /*self*/) { ++deletions; };
  auto* given = reinterpret_cast<DLManagedTensor*>(&legacy_tensor);
  crosscast_array* array = nullptr;
  legacy_tensor.tensor.bits = 7;
  CHECK(crosscast_array_from_legacy_dlpack(runtime, given, nullptr, &array, nullptr) ==
        CROSSCAST_INVALID_ARGUMENT);
  CHECK(crosscast_array_from_legacy_dlpack(runtime, reinterpret_cast<DLManagedTensor*>(host),
                                           nullptr, &array, nullptr) == CROSSCAST_INVALID_ARGUMENT);
  legacy_tensor.tensor.bits = 32;
  CHECK(crosscast_array_from_legacy_dlpack(runtime, given, nullptr, &array, nullptr) == 0);
  CHECK(deletions == 0);
  crosscast_release(array);
  CHECK(deletions == 1);
}

TEST_CASE_METHOD(Scene, "a device's own memory can be found, and wrapped") {
  auto* tail = handles.make<crosscast_array>(crosscast_array_slice, there, 0, 3, 4, 1);
  const crosscast_memory_info info = memory_of(tail);
  CHECK(info.address == nullptr);
  CHECK(info.offset == 12);

  const std::int64_t backward = -4;
  const crosscast_wrap_options options{.struct_size = sizeof options, .offset = info.offset};
  CHECK(read_ints(handles.make<crosscast_array>(crosscast_array_wrap, device, info.memory, XC_INT32,
                                                1, shape.data(), &backward, &options)) ==
        Ints{300, 2, 1, 3});
}

TEST_CASE_METHOD(PinnedScene, "an array can be made in another of the device's containers") {
  const crosscast_array_options options{sizeof options, "fake.pinned"};
  auto* pinned = handles.make<crosscast_array>(crosscast_array_create, device, XC_INT32, 1,
                                               shape.data(), &options);
  REQUIRE(crosscast_copy(there, pinned, nullptr, nullptr) == CROSSCAST_OK);
  CHECK(*static_cast<const Ints*>(memory_of(pinned).address) == ints);
}

TEST_CASE_METHOD(Scene, "a device's faults have their codes") {
  fake->fails_once_after = 0;
  CHECK(crosscast_copy(host, there, nullptr, nullptr) == CROSSCAST_FAILED);
  fake->lost_after = 0;
  CHECK(crosscast_copy(host, there, nullptr, nullptr) == CROSSCAST_DEVICE_LOST);
}

TEST_CASE_METHOD(Scene, "an exception from a callback does not cross") {
  const crosscast_runtime_options options{
      .struct_size = sizeof options,
      .config_json = R"({"backends": [{"name": "absent"}]})",
      .log = [](void*, xc_log_level, const char*) { throw 7; }};  // NOLINT: it breaks a rule.
  auto* throwing = handles.make<crosscast_runtime>(crosscast_runtime_create, &options);
  std::int32_t count = 0;
  CHECK(crosscast_device_count(throwing, &count, nullptr) == CROSSCAST_FAILED);
}

TEST_CASE_METHOD(Scene, "handles of two runtimes do not mix") {
  Scene other;
  crosscast_expression* result = nullptr;
  const std::array operands{operand, other.operand};
  CHECK(crosscast_copy(there, other.there, nullptr, nullptr) == CROSSCAST_INVALID_ARGUMENT);
  CHECK(crosscast_assign(1, &operand, &other.there, nullptr, nullptr) ==
        CROSSCAST_INVALID_ARGUMENT);
  CHECK(crosscast_expression_apply("add", 2, operands.data(), 0, &result, nullptr) ==
        CROSSCAST_INVALID_ARGUMENT);
}
