#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"

namespace xc = crosscast;

TEST_CASE("counters and the log show where a slow path is") {
  const xc::testing::FakeBackend fake;
  std::string log;
  const xc::Runtime runtime(xc::Config{
      .backends = {{fake.config()}},
      .log = [&](xc::LogLevel, std::string_view message) { log.append(message) += '\n'; }});
  const xc::Array wide = runtime.wrap(std::vector<float>(100)).to(xc::float64);
  const xc::Array there = wide.to(runtime.device("fake"));
  CHECK(runtime.counters().bytes_copied == 800);
  CHECK(runtime.counters().bytes_uploaded == 800);
  CHECK(runtime.counters().staged_routes == 0);
  CHECK(log.empty());

  there.to(xc::int8);
  CHECK(runtime.counters().bytes_downloaded == 800);
  CHECK(runtime.counters().bytes_uploaded == 900);
  CHECK(runtime.counters().staged_routes == 1);
  CHECK_THAT(log, contains("staged: fake downloads float64"));

  xc::sort(there);
  CHECK(runtime.counters().staged_routes == 2);
  CHECK_THAT(log, contains("staged: a sort from fake:0 to the CPU"));
  CHECK(runtime.counters().kernels_compiled == 0);
  CHECK(xc::Runtime().counters().bytes_copied == 0);
}
