// The preset `thread` runs this under ThreadSanitizer.
#include <atomic>
#include <thread>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/catch.hpp"
#include "support/fake_backend.hpp"

namespace xc = crosscast;

TEST_CASE("sixteen threads share a runtime, its arrays, a stream and an expression", "[threads]") {
  constexpr int thread_count = 16;
  const xc::testing::FakeBackend fake({.memory = 1 << 20, .streams = true, .yields = true});
  const xc::Runtime runtime(xc::Config{.backends = {{fake.config()}}});
  const xc::Array large = xc::full(runtime.cpu(), {1 << 20}, 1.0F);  // Enough for several threads.
  const xc::Array ones = xc::constant(runtime.cpu(), {thread_count, 100}, 1);
  const xc::Expression doubled = large * 2;
  const xc::Stream stream(runtime.device("fake"));

  std::atomic<int> wrong = 0;
  const auto work = [&](int number) {
    const xc::DType dtype = xc::builtin_dtypes[1 + number % 14];
    for (int round = 0; round < 3; ++round) {
      ones[number].fill(round + 1);
      const xc::Array there = xc::empty_like(ones[number], runtime.device("fake"));
      xc::copy_async(ones[number], there, stream);
      stream.wait();
      if (xc::max(xc::sort(there.to(dtype) + 1)).as<int>() != round + 2) ++wrong;
      if (xc::sum(doubled).as<int>() != 2 << 20 || large.to(dtype).get<int>({-1}) != 1) ++wrong;
    }
  };
  {
    std::vector<std::jthread> threads(thread_count);
    for (int number = 0; number < thread_count; ++number)
      threads[number] = std::jthread(work, number);
  }
  CHECK(wrong == 0);
  CHECK(runtime.counters().staged_routes >= thread_count);
}
