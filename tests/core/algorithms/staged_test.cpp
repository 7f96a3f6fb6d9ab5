// Algorithms on a device that has none, over more elements than one tile holds.

#include <cstdint>

#include "crosscast/crosscast.hpp"
#include "support/declining.hpp"
#include "support/errors.hpp"

namespace xc = crosscast;
using namespace xc::testing;

TEST_CASE_METHOD(Declining, "the tiles of a staged reduction share their results") {
  const xc::Dims shape =
      GENERATE(xc::Dims{700'001, 3}, xc::Dims{3, 700'001}, xc::Dims{130, 127, 131});
  const xc::Dims axes = GENERATE(xc::Dims{0}, xc::Dims{1}, xc::Dims{0, -1});
  const xc::Array x = xc::evaluate(counting(shape) * 7919 % 10'007);
  const xc::Array here = x.to(runtime.cpu());
  CHECK(are_equal(xc::sum_along(x, axes), xc::sum_along(here, axes)));
  CHECK(are_equal(xc::argmax_along(x, axes), xc::argmax_along(here, axes)));
}

TEST_CASE_METHOD(Declining, "a staged reduction fetches its input once, and names a misfit") {
  const xc::Array x = counting({1500, 1500});
  fake->reset_traffic();
  const xc::Array greatest = xc::max_along(x, {0});
  CHECK(fake->bytes_downloaded == x.size_bytes());
  CHECK(greatest.device() == device);
  CHECK(are_equal(greatest, xc::element_index() + 1499 * 1500));
  CHECK(misfit_of([&] { xc::sum_along(xc::cast(x, xc::int16), {0}); }).index() ==
        xc::Dims{21, 1268});
}

TEST_CASE_METHOD(Declining, "staged indices and masks reach from tile to tile") {
  constexpr std::int64_t length = 1'200'000;
  const xc::Array x = counting({length});
  const xc::Expression backward = length - 1 - x;
  CHECK(are_equal(xc::take(x, backward), length - 1 - xc::element_index()));
  CHECK(are_equal(xc::take_where(x, x % 3 == 1), 3 * xc::element_index() + 1));

  const xc::Array few = xc::zeros(device, {4}, xc::int64);
  xc::scatter(few, x % 4, 1, 0, xc::Fold::sum);
  CHECK(are_equal(few, length / 4));
  xc::scatter(few, x % 4, x);
  CHECK(are_equal(few, length - 4 + xc::element_index()));
  CHECK_ERROR(out_of_bounds, "index 4 ", xc::scatter(few, x / (length - 1) * 4, 0));
  CHECK(are_equal(few, length - 4 + xc::element_index()));
}
