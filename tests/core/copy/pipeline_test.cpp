// Staged copies, on devices whose memory the host cannot address.

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/conformance.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

/// A device that reports this much memory gets staging chunks of 1 KiB.
constexpr std::int64_t tiny = 32 << 10;

struct Rig {
  explicit Rig(const FakeModel& model = {}) : fake(model) {}

  FakeBackend fake;
  xc::Runtime runtime = runtime_with({fake.config()});
  xc::Device cpu = runtime.cpu();
  xc::Device device = runtime.device("fake");
};

xc::Array arange(const xc::Device& device, const xc::Dims& shape, xc::DType dtype) {
  return xc::from_function(device, shape, [](std::int64_t position) { return position; }, dtype);
}

std::vector<int> ints(const xc::Array& array) { return array.to_vector<int>(); }

}  // namespace

TEST_CASE("a device with only the basic functions conforms") {
  const Rig rig;
  check_conformance(rig.device, {.skip = {"large/dense", "large/misfits"},
                                 .depth = xc::conformance::Depth::quick});
}

TEST_CASE("a device conforms through tiny chunks, with and without streams") {
  const bool streams = GENERATE(false, true);
  const Kernels kernels = GENERATE(Kernels::none, Kernels::dense_only, Kernels::strided);
  CAPTURE(streams, kernels);
  const Rig rig({.memory = tiny, .pinned = true, .kernels = kernels, .streams = streams});
  check_conformance(rig.device, {.skip = {"large", "entry"},
                                 .depth = xc::conformance::Depth::quick,
                                 .seed = 2 * static_cast<std::uint64_t>(kernels) + streams});
  CHECK(rig.fake->queued == 0);
}

TEST_CASE("a device with streams finds the first misfit among many chunks") {
  const Rig rig({.pinned = true, .streams = true});
  check_conformance(rig.device, {.only = {"large/misfits"}});
}

TEST_CASE("a dense copy of one dtype is one transfer") {
  const Rig rig({.memory = tiny, .pinned = true});
  const xc::Array host = arange(rig.cpu, {100, 100}, xc::int32);
  const xc::Array there = xc::empty(rig.device, {100, 100}, xc::int32);
  xc::copy(host.transpose(), there.transpose(), {.allow_staging = false});
  CHECK(rig.fake->uploads == 1);
  CHECK(rig.fake->allocations == 1);
  CHECK(ints(there) == ints(host));
}

TEST_CASE("strided transfers move windows, not elements") {
  const Rig rig;
  const xc::Array matrix = arange(rig.device, {1000, 10}, xc::int32);
  const xc::Array column = matrix.index(1, 3);
  rig.fake->reset_traffic();

  SECTION("down") {
    CHECK(ints(column.slice(0, {.step = -1})).front() == 9993);
    CHECK(rig.fake->downloads == 1);
    CHECK(rig.fake->bytes_downloaded == 999 * 40 + 4);
  }
  SECTION("up, which keeps what lies between the elements") {
    xc::copy(arange(rig.cpu, {1000}, xc::int32), column);
    CHECK(rig.fake->downloads == 1);
    CHECK(rig.fake->uploads == 1);
    CHECK(ints(matrix[7]) == std::vector{70, 71, 72, 7, 74, 75, 76, 77, 78, 79});
  }
  SECTION("up with nothing between the elements, which fetches nothing") {
    matrix.fill(5);
    xc::copy(arange(rig.cpu, {10, 1000}, xc::int32).transpose(), matrix);
    CHECK(rig.fake->downloads == 0);
    CHECK(rig.fake->uploads == 2);
  }
}

TEST_CASE("rows that lie far apart travel without the gaps") {
  const Rig rig;
  const xc::Array matrix = arange(rig.device, {4, 10000}, xc::int32);
  CHECK(ints(matrix.slice(1, {0, 2})) ==
        std::vector{0, 1, 10000, 10001, 20000, 20001, 30000, 30001});
  CHECK(rig.fake->downloads == 4);
  CHECK(rig.fake->bytes_downloaded == 32);
}

TEST_CASE("a device with kernels gathers and repeats by itself") {
  const Rig rig({.kernels = Kernels::strided});
  const xc::Array matrix = arange(rig.device, {1000, 10}, xc::int32);
  rig.fake->reset_traffic();

  CHECK(ints(matrix.index(1, 3)).back() == 9993);
  CHECK(rig.fake->downloads == 1);
  CHECK(rig.fake->bytes_downloaded == 4000);

  xc::copy(arange(rig.cpu, {10}, xc::int32), matrix);
  CHECK(rig.fake->bytes_uploaded == 40);
  matrix[0].fill(-1);
  CHECK(rig.fake->bytes_uploaded == 44);
  CHECK(ints(matrix.index(1, 9).slice(0, {0, 3})) == std::vector{-1, 9, 9});
}

TEST_CASE("staging chunks are bounded, reused, and in flight two at a time") {
  const Rig rig({.memory = tiny, .pinned = true, .streams = true});
  const xc::Array source = arange(rig.cpu, {2560}, xc::float64);
  const xc::Array there = xc::empty(rig.device, {2560}, xc::float32);

  for (std::int64_t round = 1; round <= 3; ++round) {
    xc::copy(source, there);
    CHECK(rig.fake->uploads == 10 * round);
    CHECK(rig.fake->allocations == 1 + 2);
    CHECK(rig.fake->live_streams == 2);
  }
  CHECK(rig.fake->most_queued == 2);
  CHECK(ints(there) == ints(source));
}

TEST_CASE("a misfit stops the chunks that could hold no earlier one") {
  const Rig rig({.memory = tiny, .pinned = true});
  const xc::Array source = xc::zeros(rig.cpu, {100000}, xc::int32);
  source.set({1500}, 300);
  CHECK(misfit_of([&] { source.to(rig.device, xc::int8); }).index() == xc::Dims{1500});
  CHECK(rig.fake->uploads == 2);
}

TEST_CASE("idle chunks are given up before memory is reported to be out") {
  const Rig rig({.memory = tiny, .capacity = 8 << 10, .kernels = Kernels::strided});
  arange(rig.cpu, {100}, xc::int8).to(rig.device, xc::int32);
  REQUIRE(rig.fake->live_allocations == 1);

  const xc::Array everything = xc::empty(rig.device, {8 << 10}, xc::uint8);
  CHECK_ERROR(out_of_memory, "fake:0: cannot allocate 4 bytes: the fake memory is full",
              xc::empty(rig.device, {}, xc::int32));
}

TEST_CASE("an allocation above the device's limit never reaches the plugin") {
  const Rig rig({.max_allocation = 1000});
  CHECK(xc::empty(rig.device, {250}, xc::int32).size_bytes() == 1000);
  CHECK_ERROR(out_of_memory, "limit for one allocation is 1000 bytes",
              xc::empty(rig.device, {251}, xc::int32));
  CHECK(rig.fake->allocations == 1);
}

TEST_CASE("a device that is lost in mid-copy leaves nothing queued, and the CPU carries on") {
  const bool streams = GENERATE(false, true);
  const Rig rig({.memory = tiny, .pinned = true, .kernels = Kernels::strided, .streams = streams});
  const xc::Array source = arange(rig.cpu, {10000}, xc::int16);
  rig.fake->lost_after = 5;
  CHECK_ERROR(device_lost, "it was unplugged", source.to(rig.device, xc::int64));
  CHECK(rig.fake->queued == 0);
  CHECK(source.to(xc::int64).get<int>({-1}) == 9999);
}

TEST_CASE("an entry that declines in mid-copy hands the whole copy to another route") {
  const bool streams = GENERATE(false, true);
  const Rig rig({.memory = tiny, .kernels = Kernels::strided, .streams = streams});
  const xc::Array source = arange(rig.cpu, {10000}, xc::int16);
  rig.fake->declines_after = 3;
  const xc::Array there = source.to(rig.device, xc::int64);
  CHECK(rig.fake->kernels == 3);
  CHECK(ints(there) == ints(source));
}

TEST_CASE("copies cross between devices and between backends") {
  const bool peer_copies = GENERATE(false, true);
  const FakeBackend pair({.devices = 2, .peer_copies = peer_copies, .streams = true});
  const FakeBackend other({.name = "other", .memory = tiny, .pinned = true, .streams = true});
  const xc::Runtime runtime = runtime_with({pair.config(), other.config()});

  const xc::Array first = arange(runtime.device("fake:0"), {20, 20}, xc::int32);
  const xc::Array second = first.to(runtime.device("fake:1"));
  INFO("two devices have given out the same handle, for different memory");
  REQUIRE(first.native().handle == second.native().handle);
  CHECK(pair->downloads == (peer_copies ? 0 : 1));
  CHECK(ints(second) == ints(first));

  const xc::Array third = second.transpose().to(runtime.device("other"), xc::float64);
  CHECK(ints(third.transpose()) == ints(first));
}

TEST_CASE("threads may write interleaved parts of one device array") {
  const bool streams = GENERATE(false, true);
  const Rig rig({.streams = streams, .yields = true});
  constexpr int columns = 512;
  const xc::Array rows = xc::zeros(rig.device, {3, columns}, xc::int32);
  const xc::Array outer_rows = rows.slice(0, {.step = 2});

  // The window around the outer rows holds the middle one, and is written back with it.
  std::atomic<bool> done = false;
  std::thread neighbour([&] {
    while (!done) outer_rows.fill(-1);
  });
  while (rig.fake->downloads == 0) std::this_thread::yield();
  const xc::Array one = xc::full(rig.cpu, {}, 1, xc::int64);
  for (int column = 0; column < columns; ++column) xc::copy(one, rows[1][column]);
  done = true;
  neighbour.join();
  CHECK(xc::sum(rows[1]).as<int>() == columns);
}
