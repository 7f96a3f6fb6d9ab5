// What happens when the driver is absent, fails, or is left behind by a fork.
#include <optional>

#include "rig.hpp"
#include "support/child_process.hpp"

using namespace fake_cuda;
using xc::testing::unless_error;

namespace {

bool cpu_works(const xc::Runtime& runtime) {
  return is_counting(counting_on(runtime.cpu(), 1000).to(xc::float32));
}

void check_skipped(const xc::Runtime& runtime, const std::string& reason) {
  CHECK_ERROR(unavailable, reason, runtime.device("cuda"));
  CHECK(runtime.device("auto") == runtime.cpu());
  CHECK(runtime.devices().size() == 1);
  CHECK(cpu_works(runtime));
}

/// Goes through every stage that a copy can have: pinned chunks, kernels that check, and a peer.
bool round_trip(const xc::Runtime& runtime) {
  const xc::Array source = runtime.wrap(counting(600));
  const xc::Array wide = source.to(runtime.device("cuda:0"), xc::int64);
  return is_counting(wide.to(runtime.device("cuda:1")).to(runtime.cpu(), xc::int32));
}

/// Gives the error, if there was one.
template <class Work>
std::optional<xc::Error> attempt(const Work& work) {
  try {
    const bool is_right = work();
    CHECK(is_right);
  } catch (const xc::Error& error) {
    return error;
  }
  return std::nullopt;
}

/// With chunks of 1 KiB, so that a small copy takes several.
const Setup tiny_gpus{.gpus = {{.memory = 32 << 10}, {.memory = 32 << 10}}};

/// Makes each driver call of `work` fail in turn, on a fresh runtime that has listed its devices.
template <class Work>
void fail_each_call(CUresult error, const Work& work) {
  const bool is_fatal = error == CUDA_ERROR_ILLEGAL_ADDRESS;
  const Rig rig(tiny_gpus);
  CHECK(work(rig.runtime()));  // From here on the kernels are cached, and the calls are the same.
  Strings calls;
  {
    const xc::Runtime runtime = rig.runtime();
    runtime.devices();
    Rig::history();
    CHECK(work(runtime));
    calls = Rig::history().calls;
    std::erase_if(calls, [](const std::string& call) { return !call.starts_with("cu"); });
  }
  REQUIRE(calls.size() > 50);

  for (int turn = 0; turn < std::ssize(calls); ++turn) {
    CAPTURE(error, turn, calls[turn]);
    reset(tiny_gpus);
    {
      const xc::Runtime runtime = rig.runtime();
      runtime.devices();
      inject({.error = error, .after = turn});
      // A failure that the plugin can work around, such as that of a cached kernel, is no error.
      if (const auto failure = attempt([&] { return work(runtime); })) {
        CHECK_THAT(failure->what(), contains("CUDA_ERROR_"));
        CHECK((failure->code() == xc::ErrorCode::device_lost) == is_fatal);
      }
      CHECK(queued_work() == 0);
      CHECK(attempt([&] { return work(runtime); }).has_value() == is_fatal);
    }
    Rig::history();
    CHECK(leaks() == Strings{});
  }
}

}  // namespace

TEST_CASE("without a driver or a device, the backend is skipped with its reason") {
  SECTION("no library") {
    const Rig rig;
    const Options options{{"driver_library", "/absent/libcuda.so.1"}};
    check_skipped(rig.runtime(options), "no CUDA driver");
    xc::Config config = rig.config(options);
    if (config.backends) config.backends->front().required = true;
    CHECK_ERROR(unavailable, "/absent/libcuda.so.1", xc::Runtime(config));
  }
  SECTION("another library") {
    const Rig rig;
    check_skipped(rig.runtime({{"driver_library", OTHER_LIBRARY}}), "no function cuInit");
  }
  SECTION("no device") {
    const Rig rig({.gpus = {}});
    check_skipped(rig.runtime(), "CUDA_ERROR_NO_DEVICE");
  }
  SECTION("a driver that cannot start") {
    const Rig rig;
    inject({"cuInit", CUDA_ERROR_SYSTEM_DRIVER_MISMATCH});
    check_skipped(rig.runtime(), "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH");
  }
}

TEST_CASE("a device that is too full to open is tried again") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  inject({"cuDevicePrimaryCtxRetain", CUDA_ERROR_OUT_OF_MEMORY});
  CHECK_ERROR(out_of_memory, "open the device", counting_on(gpu, 100));
  CHECK(is_counting(counting_on(gpu, 100)));
}

TEST_CASE("nothing is done in the caller's context when the plugin's cannot be made current") {
  const Rig rig;
  const Application application(0, Application::Kind::separate);
  const xc::Device gpu = rig.gpu();
  for (const int after : {0, 1}) inject({"cuCtxPushCurrent", CUDA_ERROR_UNKNOWN, after});
  CHECK_ERROR(backend, "CUDA_ERROR_UNKNOWN", xc::empty(gpu, {100}, xc::int32));
  CHECK(calls_to("cuMemAlloc") == 0);
}

TEST_CASE("each kind of memory can run out") {
  const Rig rig({.gpus = {{.memory = mebi}}});
  const xc::Device gpu = rig.gpu();
  const std::string container = GENERATE("cuda.device", "cuda.pinned", "cuda.managed");
  CHECK_ERROR(out_of_memory, "cannot allocate 2097152 bytes",
              xc::empty(gpu, {2 * mebi}, xc::uint8, container));
  CHECK(is_counting(counting_on(gpu, 100)));
}

TEST_CASE("a lost device is an error at the wait and ever after, and the CPU carries on") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array array = counting_on(gpu, 100).to(xc::int64);
  const xc::Stream stream(gpu);
  xc::copy_async(array, xc::empty_like(array, xc::int32), stream);
  const xc::Event event = stream.record();

  inject({"cuStreamSynchronize", CUDA_ERROR_LAUNCH_FAILED});
  CHECK_ERROR(device_lost, "CUDA_ERROR_LAUNCH_FAILED", stream.wait());
  CHECK_ERROR(device_lost, "new process", event.wait());
  CHECK_ERROR(device_lost, "new process", event.is_reached());
  CHECK_ERROR(device_lost, "new process", array.get({0}));
  CHECK_ERROR(device_lost, "new process", xc::empty(gpu, {mebi}, xc::uint8));
  CHECK(cpu_works(gpu.runtime()));
}

TEST_CASE("any driver call of a staged copy can fail") {
  fail_each_call(GENERATE(CUDA_ERROR_UNKNOWN, CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_ILLEGAL_ADDRESS),
                 round_trip);
}

TEST_CASE("any driver call of a stream's work can fail") {
  const CUresult error = GENERATE(CUDA_ERROR_UNKNOWN, CUDA_ERROR_ILLEGAL_ADDRESS);
  fail_each_call(error, [](const xc::Runtime& runtime) {
    const xc::Device gpu = runtime.device("cuda");
    const xc::Array wide = xc::empty(gpu, {100}, xc::int64);
    const xc::Array narrow = xc::empty(gpu, {100}, xc::int32);
    const xc::Stream first(gpu);
    const xc::Stream second(gpu);
    xc::copy_async(counting_on(gpu, 100), wide, first);
    second.order_after(first.record());
    xc::copy_async(wide, narrow, second);
    second.record().wait();
    return is_counting(narrow);
  });
}

TEST_CASE("in a forked child the GPU gives an error, and the CPU works") {
  const Rig rig;
  const xc::Runtime runtime = rig.runtime();
  std::optional<xc::Array> inherited = counting_on(runtime.device("cuda"), 100);
  const xc::Array result = xc::empty_like(*inherited);
  std::optional<xc::Stream> stream(result.device());
  xc::copy_async(*inherited, result, *stream);
  Rig::history();

  const std::string complaints = crosscast::testing::in_child_process([&] {
    const auto refusal = [](const auto& action) {
      return unless_error(xc::ErrorCode::unavailable, "forked", action);
    };
    std::string text = refusal([&] { inherited->get({0}); }) +
                       refusal([&] { xc::empty(result.device(), {100}, xc::int32); }) +
                       refusal([&] { stream->wait(); }) + refusal([&] { rig.gpu(); });
    stream.reset();
    inherited.reset();
    if (!cpu_works(runtime)) text += "the CPU failed";
    for (const std::string& call : take_history().calls) text += " it called " + call;
    return text;
  });
  CHECK(complaints.empty());
  stream->wait();
  CHECK(is_counting(result));
}
