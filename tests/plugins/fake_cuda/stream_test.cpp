// Streams and events. The fake driver runs work only when it is waited for, so what has and has not
// happened at each line is certain.
#include <future>

#include "crosscast/native.hpp"
#include "rig.hpp"

using namespace fake_cuda;
using xc::testing::misfit_of;

namespace {

/// An array that the host can look at without waiting for anything.
xc::Array pinned_zeros(const xc::Device& gpu, std::int64_t size) {
  xc::Array array = xc::empty(gpu, {size}, xc::int32, "cuda.pinned");
  array.fill(0);
  return array;
}

/// Its copy to int32 fails at `position`.
xc::Array too_large_at(const xc::Device& gpu, std::int64_t position) {
  xc::Array array = counting_on(gpu, 100).to(xc::int64);
  array.set({position}, std::int64_t{1} << 40);
  return array;
}

}  // namespace

TEST_CASE("copies on a stream return early and run in order") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array source = counting_on(gpu, 100).to(xc::int64);
  const xc::Array middle = xc::zeros(gpu, {100}, xc::int32);
  const xc::Array result = pinned_zeros(gpu, 100);
  const xc::Stream stream(gpu);
  Rig::history();

  xc::copy_async(source, middle, stream);
  xc::copy_async(middle, result, stream);
  CHECK(calls_to("cuStreamSynchronize") == 0);
  CHECK_FALSE(is_counting(result));
  stream.wait();
  CHECK(queued_work() == 0);
  CHECK(is_counting(result));
}

TEST_CASE("a strided download sees the delayed write before it") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array array = xc::zeros(gpu, {6}, xc::int32);
  const xc::Stream stream(gpu);
  xc::copy_async(counting_on(gpu, 6), array, stream);
  REQUIRE(queued_work() > 0);

  std::vector<std::int32_t> values(3);
  xc::copy_async(array.slice(0, {.step = -2}), gpu.runtime().wrap(values), stream);
  stream.wait();
  CHECK(values == std::vector{5, 3, 1});
}

TEST_CASE("an event covers the work before it, and no more") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array source = counting_on(gpu, 100);
  const xc::Array early = pinned_zeros(gpu, 100);
  const xc::Array late = pinned_zeros(gpu, 100);
  const xc::Stream stream(gpu);
  xc::copy_async(source, early, stream);
  xc::copy_async(source, early, stream);
  const xc::Event event = stream.record();
  xc::copy_async(source, late, stream);

  CHECK_FALSE(event.is_reached());
  event.wait();
  CHECK(event.is_reached());
  CHECK(is_counting(early));
  CHECK_FALSE(is_counting(late));
}

TEST_CASE("a stream can be ordered after another's event") {
  const Rig rig({.gpus = {{}, {}}});
  const xc::Runtime runtime = rig.runtime();
  const xc::Device near = runtime.device("cuda:0");
  const xc::Device far = runtime.device(GENERATE("cuda:0", "cuda:1"));
  const xc::Array first = xc::zeros(far, {100}, xc::int32);
  const xc::Array second = xc::empty_like(first, near);
  const xc::Stream producer(far);
  const xc::Stream consumer(near);

  xc::copy_async(counting_on(far, 100), first, producer);
  consumer.order_after(producer.record());
  CHECK((queued_work() > 0) == (far == near));
  xc::copy_async(first, second, consumer);
  consumer.wait();
  CHECK(is_counting(second));
}

TEST_CASE("a value that does not fit is reported at the wait, once") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array destination = xc::empty(gpu, {100}, xc::int32);
  const xc::Array fitting = counting_on(gpu, 100).to(xc::int64);
  const xc::Stream stream(gpu);
  xc::copy_async(fitting, destination, stream);
  const xc::Event before = stream.record();
  xc::copy_async(too_large_at(gpu, 70), destination, stream);
  xc::copy_async(too_large_at(gpu, 20), destination, stream);
  xc::copy_async(fitting, destination, stream);

  before.wait();
  const xc::ConversionError error = misfit_of([&] { stream.wait(); });
  CHECK(error.index() == xc::Dims{70});
  CHECK(error.value().as<std::int64_t>() == std::int64_t{1} << 40);
  stream.wait();
  CHECK(is_counting(destination));
}

TEST_CASE("a misfit is not lost among hundreds of queued copies") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array fitting = counting_on(gpu, 100).to(xc::int64);
  const xc::Array failing = too_large_at(gpu, 33);
  const xc::Array destination = xc::empty(gpu, {100}, xc::int32);
  const xc::Stream stream(gpu);
  const int failing_turn = GENERATE(0, 255, 256, 599);
  for (int turn = 0; turn < 600; ++turn) {
    xc::copy_async(turn == failing_turn ? failing : fitting, destination, stream);
  }
  CHECK(misfit_of([&] { stream.wait(); }).index() == xc::Dims{33});
}

TEST_CASE("an array that is dropped in flight lives until the work ends") {
  // The first size would be reused by the pool, and the second is too large for it to keep.
  const std::int64_t size = GENERATE(100, 400'000);
  const Rig rig({.gpus = {{.memory = 8 * mebi}}});
  const xc::Device gpu = rig.gpu();
  const xc::Array result = pinned_zeros(gpu, size);
  const xc::Stream stream(gpu);
  xc::copy_async(counting_on(gpu, size), result, stream);
  const xc::Array rival = xc::zeros(gpu, {size}, xc::int32);
  REQUIRE(queued_work() > 0);
  stream.wait();
  CHECK(is_counting(result));
}

TEST_CASE("a stream that is dropped finishes its work") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array result = pinned_zeros(gpu, 100);
  xc::copy_async(counting_on(gpu, 100), result, xc::Stream(gpu));
  CHECK(is_counting(result));
}

TEST_CASE("work on a wrapped stream is in order with the application's") {
  const Rig rig;
  Application application;
  CUstream native = GENERATE(false, true) ? application.create_stream() : nullptr;
  const CUdeviceptr narrow = application.allocate(400);
  const CUdeviceptr wide = application.allocate(800);
  const std::vector<std::int32_t> input = counting(100);
  std::vector<std::int64_t> output(100);
  {
    const xc::Device gpu = rig.gpu();
    const xc::Stream stream = xc::wrap_native_stream(gpu, native);
    CHECK(xc::native_handle(stream) == native);

    REQUIRE_CUDA(cuMemcpyAsync(narrow, unified(input.data()), 400, native));
    xc::copy_async(xc::wrap_native(gpu, as_handle(narrow), xc::int32, {100}),
                   xc::wrap_native(gpu, as_handle(wide), xc::int64, {100}), stream);
    REQUIRE_CUDA(cuMemcpyAsync(unified(output.data()), wide, 800, native));
    CHECK(queued_work() == 3);
    REQUIRE_CUDA(cuStreamSynchronize(native));
    CHECK(output == counting<std::int64_t>(100));
  }
  REQUIRE_CUDA(cuStreamSynchronize(native));
}

TEST_CASE("the per-thread default stream stays one queue when threads share it") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array source = counting_on(gpu, 100);
  const xc::Array middle = xc::zeros(gpu, {100}, xc::int32);
  const xc::Array result = pinned_zeros(gpu, 100);
  const xc::Stream stream = xc::wrap_native_stream(gpu, CU_STREAM_PER_THREAD);
  xc::copy_async(source, middle, stream);
  std::async(std::launch::async, [&] { xc::copy_async(middle, result, stream); }).get();
  stream.wait();
  CHECK(is_counting(result));
}

TEST_CASE("work follows what the application has put on the default stream") {
  const Rig rig;
  Application application;
  const CUdeviceptr memory = application.allocate(400);
  const std::vector<std::int32_t> input = counting(100);
  const xc::Device gpu = rig.gpu();
  const xc::Array wrapped = xc::wrap_native(gpu, as_handle(memory), xc::int32, {100});
  const xc::Array result = pinned_zeros(gpu, 100);

  REQUIRE_CUDA(cuMemcpyAsync(memory, unified(input.data()), 400, nullptr));
  SECTION("synchronous work") { xc::copy(wrapped, result); }
  SECTION("a stream's") { xc::copy_async(wrapped, result, xc::Stream(gpu)); }
  CHECK(is_counting(result));
}

TEST_CASE("work on memory that is not shared waits for no other stream") {
  const Rig rig;
  Application application;
  CUstream stream = application.create_stream(GENERATE(CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING));
  REQUIRE_CUDA(cuMemcpyAsync(application.allocate(4), application.allocate(4), 4, stream));
  CHECK(is_counting(counting_on(rig.gpu(), 100).to(xc::int64)));
  CHECK(queued_work() == 1);
  REQUIRE_CUDA(cuStreamSynchronize(stream));
}
