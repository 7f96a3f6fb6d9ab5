// Work that a device declines, over more elements than one tile holds.

#include <cstdint>

#include "crosscast/crosscast.hpp"
#include "support/declining.hpp"
#include "support/errors.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

/// Several tiles of int64, whether one array moves or three.
constexpr std::int64_t length = 2'300'000;

}  // namespace

TEST_CASE("one tile travels while the CPU computes another") {
  const Declining rig({.pinned = GENERATE(false, true), .streams = true});
  const xc::Array x = rig.counting({length});
  rig.fake->most_queued = 0;
  const std::int64_t staged_before = rig.runtime.counters().staged_routes;
  x.assign(x * 3);
  CHECK(rig.fake->most_queued == 2);
  CHECK(rig.runtime.counters().staged_routes == staged_before + 1);
  CHECK(rig.are_equal(x, xc::element_index() * 3));
}

TEST_CASE_METHOD(Declining, "a broadcast input is fetched once for each tile") {
  const xc::Array row = counting({1000});
  const xc::Array out = xc::empty(device, {1500, 1000}, xc::int64);
  fake->reset_traffic();
  out.assign(row + xc::element_index(0));
  CHECK(fake->bytes_downloaded == fake->uploads * row.size_bytes());
  CHECK(are_equal(out, xc::element_index(1) + xc::element_index(0)));
}

TEST_CASE("a staged misfit is the first in row-major order, even if the last tile holds it") {
  const Declining rig({.streams = GENERATE(false, true)});
  const xc::Array x = rig.counting({length}).slice(0, {.step = -1});
  const xc::ConversionError error = misfit_of([&] { xc::sum(xc::cast(x, xc::int16)); });
  CHECK(error.index() == xc::Dims{0});
  CHECK(error.value().as<std::int64_t>() == length - 1);
}

TEST_CASE_METHOD(Declining, "dense and windowed outputs go back in one pass") {
  const xc::Array x = counting({length / 4});
  const xc::Array dense = xc::empty_like(x);
  const xc::Array pairs = xc::zeros(device, {length / 4, 2}, xc::int64);
  xc::assign({{dense, x + 1}, {pairs.index(1, 1), x + 2}});
  CHECK(are_equal(dense, xc::element_index() + 1));
  CHECK(are_equal(pairs, (xc::element_index(0) + 2) * xc::element_index(1)));
}

TEST_CASE("a staged scan carries from tile to tile, with earlier values on the left") {
  // The maps x -> a * x + b, with a in the high half, compose in one order only.
  CROSSCAST_FUNCTION(ulong, compose, (ulong f, ulong g), {
    const ulong a = g >> 32;
    return (a * (f >> 32)) << 32 | ((a * f + g) & 0xFFFFFFFF);
  });
  const Declining rig({.streams = GENERATE(false, true)});
  const xc::Array maps = xc::empty(rig.runtime.cpu(), {length}, xc::uint64);
  maps.assign((xc::element_index() * 2 + 3) << 32 | xc::element_index());
  const xc::Array there = maps.to(rig.device);
  const xc::Scalar start = std::uint64_t{5} << 32 | 7;

  CHECK(rig.are_equal(xc::inclusive_scan(there, compose), xc::inclusive_scan(maps, compose)));
  CHECK(rig.are_equal(xc::exclusive_scan(there, start, compose),
                      xc::exclusive_scan(maps, start, compose)));
}

TEST_CASE_METHOD(Declining, "a staged sort moves its keys once in each direction") {
  const xc::Array keys = counting({1000}).slice(0, {.step = -1}).clone();
  fake->reset_traffic();
  const xc::Array sorted = xc::sort(keys);
  CHECK(fake->bytes_downloaded == keys.size_bytes());
  CHECK(fake->bytes_uploaded == keys.size_bytes());
  CHECK(are_equal(sorted, xc::element_index()));
  CHECK(are_equal(xc::sort_descending(sorted), 999 - xc::element_index()));
}

TEST_CASE_METHOD(Declining, "a device that is lost part of the way leaves nothing queued") {
  const xc::Array x = counting({length});
  fake->lost_after = GENERATE(0, 1, 2, 5);
  CHECK_ERROR(device_lost, "fake:0", x.assign(x + 1));
  CHECK(fake->queued == 0);
}
