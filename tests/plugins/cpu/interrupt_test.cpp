// Each kind of work is repeated within one scope until a check is due, which only a loop that polls
// can make.
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "crosscast/crosscast.hpp"
#include "crosscast/detail/interruptible.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;

namespace {

[[noreturn]] void interrupt() { throw std::range_error("interrupted"); }

}  // namespace

TEST_CASE("every kind of work on the CPU can be interrupted, on one thread or on all") {
  const xc::BackendConfig cpu{.name = "cpu", .options = {{"threads", GENERATE("1", "0")}}};
  const xc::Runtime runtime(xc::Config{.backends = {{cpu}}});
  const xc::Array x = xc::empty(runtime.cpu(), {2048, 2048}, xc::int32);
  x.assign(xc::element_index() * 7919 % 100'003);
  const xc::Array out = xc::empty_like(x, xc::float32);
  const std::map<std::string, std::function<void()>> kinds{
      {"a strided copy", [&] { xc::copy(x.slice(1, {.step = -1}), out); }},
      {"a transpose", [&] { xc::copy(x.transpose(), out); }},
      {"an expression", [&] { out.assign(x + 1); }},
      {"a reduction", [&] { xc::sum(x); }},
      {"a scan", [&] { xc::inclusive_scan(x.reshape({-1})); }},
      {"a sort", [&] { xc::sort(x.reshape({-1})); }}};

  for (const auto& kind : kinds) {
    CAPTURE(kind.first);
    const auto repeat = [&work = kind.second] {
      const xc::detail::Interruptible scope(interrupt);
      for (int turn = 0; turn < 5000; ++turn) work();
    };
    CHECK_THROWS_AS(repeat(), std::range_error);
  }
}
