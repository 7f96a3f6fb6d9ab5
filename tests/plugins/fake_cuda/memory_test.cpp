// The kinds of memory, the pool, and the routes between host and devices.
#include <set>

#include "rig.hpp"

using namespace fake_cuda;

namespace {

/// The core gives a staging chunk a 32nd of a small device.
constexpr std::size_t small_memory = 8 * mebi;
constexpr std::size_t chunk_size = small_memory / 32;
const Gpu small_gpu{.memory = small_memory};

xc::Array bytes_on(const xc::Device& device, std::int64_t size) {
  return xc::empty(device, {size}, xc::uint8);
}

/// Checks the transfers of the one staged copy that has just run.
void check_double_buffered(std::size_t total_size) {
  const History history = Rig::history();
  std::set<const void*> chunks;
  std::size_t sent = 0;
  std::size_t overlapping = 0;
  for (const Transfer& transfer : history.transfers) {
    CHECK(transfer.is_pinned);
    CHECK(transfer.size <= chunk_size);
    chunks.insert(transfer.host);
    sent += transfer.size;
    overlapping += transfer.overlaps ? 1 : 0;
  }
  CHECK(sent == total_size);
  CHECK(chunks.size() == 2);
  CHECK(overlapping + 1 == history.transfers.size());
  CHECK(history.transfers.size() <= 2 * total_size / chunk_size);
  CHECK(history.calls.size() <= 16 * history.transfers.size());
}

}  // namespace

TEST_CASE("the host can reach pinned and managed memory, but not the device's") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array plain = counting_on(gpu, 1000);
  CHECK(plain.container() == "cuda.device");
  CHECK_FALSE(plain.is_host_accessible());
  CHECK_THROWS_AS(plain.data(), xc::Error);

  const std::string container = GENERATE("cuda.pinned", "cuda.managed");
  const xc::Array shared = xc::empty(gpu, {1000}, xc::int32, container);
  CHECK(shared.container() == container);
  xc::copy(plain, shared);
  CHECK(std::ranges::equal(shared.span<std::int32_t>(), counting(1000)));
  CHECK_FALSE(xc::Plan(shared, plain).is_staged());
  shared.span<std::int32_t>()[7] = -1;
  xc::copy(shared, plain);
  CHECK(plain.get<int>({7}) == -1);
}

TEST_CASE("kernels work on managed memory in place") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const xc::Array source = xc::empty(gpu, {1000}, xc::int32, "cuda.managed");
  const xc::Array destination = xc::empty(gpu, {1000}, xc::int64, "cuda.managed");
  std::ranges::copy(counting(1000), source.span<std::int32_t>().begin());
  xc::copy(source, destination);
  CHECK(std::ranges::equal(destination.span<std::int64_t>(), counting(1000)));
  const History history = Rig::history();
  CHECK(calls_to("cuLaunchKernel", history) == 1);
  CHECK(calls_to("cuMemcpyAsync", history) == 0);
}

TEST_CASE("a dense copy between two devices is one peer copy") {
  const bool has_peer_access = GENERATE(true, false);
  const Rig rig({.gpus = {{}, {}}, .has_peer_access = has_peer_access});
  const xc::Runtime runtime = rig.runtime();
  const xc::Array source = counting_on(runtime.device("cuda:1"), 1000);
  const xc::Array destination = xc::empty_like(source, runtime.device("cuda:0"));

  const xc::Plan plan(source, destination);
  CHECK(plan.steps() == Strings{"cuda copies int32 from cuda:1 to cuda:0"});
  Rig::history();
  plan.run();
  plan.run();
  const History history = Rig::history();
  CHECK(calls_to("cuMemcpyPeerAsync", history) == 2);
  CHECK(calls_to("cuCtxEnablePeerAccess", history) == (has_peer_access ? 1 : 0));
  CHECK(history.transfers.empty());
  CHECK(is_counting(destination));
}

TEST_CASE("a conversion between two devices sends the narrower type, past the host") {
  const Rig rig({.gpus = {small_gpu, small_gpu}});
  const xc::Runtime runtime = rig.runtime();
  const xc::Array narrow = counting_on(runtime.device("cuda:0"), 300'000);
  const xc::Array wide = xc::empty_like(narrow, runtime.device("cuda:1"), xc::int64);

  const xc::Plan there(narrow, wide);
  CHECK(there.steps() == Strings{"cuda copies int32 from cuda:0 to cuda:1",
                                 "cuda converts int32 to int64 (checked) on cuda:1"});
  Rig::history();
  there.run();
  CHECK(Rig::history().transfers.empty());

  narrow.fill(0);
  const xc::Plan back(wide, narrow);
  CHECK(back.steps() == Strings{"cuda converts int64 to int32 (checked) on cuda:1",
                                "cuda copies int32 from cuda:1 to cuda:0"});
  back.run();
  CHECK(is_counting(narrow));

  wide.set({250'000}, std::int64_t{1} << 40);
  CHECK(xc::testing::misfit_of([&] { back.run(); }).index() == xc::Dims{250'000});
}

TEST_CASE("pageable memory goes through two pinned chunks in turn, whatever its strides") {
  const Rig rig({.gpus = {small_gpu}});
  const xc::Device gpu = rig.gpu();
  constexpr std::int64_t rows = 200'000;
  const xc::Array dense = counting_on(gpu.runtime().cpu(), rows * 3).reshape({rows, 3});
  const auto rows_of = [&](const xc::Device& device, bool is_strided) {
    return xc::zeros(device, {rows, is_strided ? 5 : 3}, xc::int32).slice(1, {0, 3});
  };
  const bool is_host_strided = GENERATE(false, true);
  const bool is_device_strided = GENERATE(false, true);
  CAPTURE(is_host_strided, is_device_strided);
  const xc::Array source = rows_of(dense.device(), is_host_strided);
  const xc::Array middle = rows_of(gpu, is_device_strided);
  const xc::Array destination = rows_of(dense.device(), is_host_strided);
  xc::copy(dense, source);
  Rig::history();

  xc::copy(source, middle);
  check_double_buffered(dense.size_bytes());
  xc::copy(middle, destination);
  check_double_buffered(dense.size_bytes());
  CHECK(is_counting(destination));
  CHECK_THAT(to_string(xc::Plan(source, middle)), contains("cuda.pinned"));
}

TEST_CASE("with staging forbidden, the driver takes pageable memory itself") {
  const Rig rig({.pageable_copies_block = GENERATE(false, true)});
  const xc::Device gpu = rig.gpu();
  const xc::Array source = counting_on(gpu.runtime().cpu(), 1000);
  const xc::Array middle = xc::empty_like(source, gpu);
  const xc::Array destination = xc::empty_like(source);
  xc::copy(source, middle, {.allow_staging = false});
  source.fill(0);
  xc::copy(middle, destination, {.allow_staging = false});
  CHECK(is_counting(destination));
  const std::vector<Transfer> transfers = Rig::history().transfers;
  CHECK(transfers.size() == 2);
  CHECK(std::ranges::none_of(transfers, &Transfer::is_pinned));
}

TEST_CASE("a copy that has run before allocates nothing and creates nothing") {
  const Rig rig;
  const xc::Device gpu = rig.gpu();
  const auto work = [&gpu] { return is_counting(counting_on(gpu, 5000).to(xc::int64)); };
  CHECK(work());
  Rig::history();
  CHECK(work());
  const History history = Rig::history();
  for (const char* function : {"cuMemAlloc", "cuMemHostAlloc", "cuMemFree", "cuMemFreeHost",
                               "cuStreamCreate", "cuModuleLoadData"}) {
    CAPTURE(function);
    CHECK(calls_to(function, history) == 0);
  }
}

TEST_CASE("the pool reuses a block for a similar size, and keeps little") {
  const Rig rig({.gpus = {small_gpu}});
  const xc::Device gpu = rig.gpu();
  const void* first = bytes_on(gpu, 100'000).native().handle;
  CHECK(bytes_on(gpu, 99'990).native().handle == first);
  CHECK(calls_to("cuMemAlloc") == 1);
  bytes_on(gpu, small_memory / 2);
  CHECK(allocated_bytes(0) <= small_memory / 8);
}

TEST_CASE("idle memory is given back before memory is said to have run out") {
  const Rig rig({.gpus = {small_gpu}});
  Application application;
  const std::int64_t taken = GENERATE(256, 3 * mebi);
  application.allocate(taken);
  const auto left = static_cast<std::int64_t>(small_memory) - taken;

  const xc::Device gpu = rig.gpu();
  // This leaves an idle block in the pool, and the staging chunks that the conversion read from.
  xc::copy(gpu.runtime().wrap(counting(100'000)), xc::empty(gpu, {100'000}, xc::int64));
  REQUIRE(allocated_bytes(0) > taken + chunk_size);

  CHECK(bytes_on(gpu, left).size() == left);
  CHECK_ERROR(out_of_memory, std::to_string(left + 1) + " bytes", bytes_on(gpu, left + 1));
  CHECK(is_counting(counting_on(gpu, 1000)));
}

TEST_CASE("one call gives back all idle memory, and leaves arrays alone") {
  const Rig rig({.gpus = {small_gpu, small_gpu, small_gpu}});
  const xc::Runtime runtime = rig.runtime();
  runtime.release_idle_memory();
  CHECK(Rig::history().calls.empty());

  const xc::Array kept = counting_on(runtime.device("cuda:0"), 64);
  for (const char* name : {"cuda:0", "cuda:1"}) {
    // This leaves an idle block in the pool, and staging chunks on the device and in pinned memory.
    runtime.wrap(counting(100'000)).to(runtime.device(name), xc::int64);
  }
  REQUIRE(allocated_bytes(1) > 800'000 + chunk_size);
  Rig::history();

  runtime.release_idle_memory();
  const History history = Rig::history();
  CHECK(allocated_bytes(0) == 256);
  CHECK(allocated_bytes(1) == 0);
  CHECK(calls_to("cuMemFreeHost", history) == 4);
  CHECK(calls_to("cuDevicePrimaryCtxRetain", history) == 0);
  CHECK(is_counting(kept.to(xc::int64)));
}
