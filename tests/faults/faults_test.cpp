// Whatever fails, the caller gets an error, nothing leaks, and the runtime works on.
#include <new>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "heap.hpp"
#include "support/catch.hpp"
#include "support/fake_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

constexpr int count = 3000;

/// A device so small that staging takes several chunks, and work whose every step may fail.
struct Scene {
  explicit Scene(const FakeBackend& backend) : fake(backend) {}

  void copy() const { xc::copy(source.transpose(), destination); }
  void compute() const { destination.assign(source.transpose() * 2 - source.transpose()); }
  bool is_right() const {
    return destination.transpose().to_vector<int>() == source.to_vector<int>();
  }

  const FakeBackend& fake;
  xc::Runtime runtime{xc::Config{.backends = {{fake.config()}}}};
  xc::Array source = xc::from_function(runtime.device("fake"), {30, count / 30},
                                       [](std::int64_t at) { return at; });
  xc::Array destination = xc::zeros(source.device(), {count / 30, 30}, xc::float32);
};

using Work = void (Scene::*)() const;

/// Gives how many trials it took until the fault came too late to strike. `arm(scene, n)` lets n
/// steps succeed, and `disarm` says whether the fault has struck.
template <class Arm, class Disarm>
int fail_each_step(const FakeBackend& fake, Work work, const Arm& arm, const Disarm& disarm) {
  for (int step = 0;; ++step) {
    const std::int64_t before = heap::live_bytes();
    bool has_struck = false;
    bool is_sound = true;
    {
      const Scene scene(fake);
      bool has_failed = true;
      arm(scene, step);
      try {
        (scene.*work)();
        has_failed = false;
      } catch (const xc::Error&) {       // NOLINT(bugprone-empty-catch)
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
      }
      has_struck = disarm(scene);
      if (has_failed) (scene.*work)();  // Else it found another way, and must be right as it is.
      is_sound = (has_struck || !has_failed) && scene.is_right() && scene.fake->queued == 0;
    }
    const std::int64_t leaked = heap::live_bytes() - before;
    CAPTURE(step);
    REQUIRE(is_sound);
    REQUIRE(leaked == 0);
    REQUIRE(fake->live_allocations == 0);
    if (!has_struck) return step;
  }
}

}  // namespace

TEST_CASE("each allocation and each call of a plugin may fail") {
  const FakeModel model = GENERATE(FakeModel{.memory = 1 << 16},
                                   FakeModel{.memory = 1 << 16, .pinned = true, .streams = true});
  const Work work = GENERATE(&Scene::copy, &Scene::compute);
  const FakeBackend fake(model);
  (Scene(fake).*work)();  // Loading the CPU plugin takes memory for good.

  CHECK(fail_each_step(
            fake, work, [](const Scene&, int step) { heap::fail_after(step); },
            [](const Scene&) {
              const bool has_struck = !heap::is_armed();
              heap::fail_after(-1);
              return has_struck;
            }) > 10);
  CHECK(fail_each_step(
            fake, work, [](const Scene& scene, int step) { scene.fake->fails_once_after = step; },
            [](const Scene& scene) { return scene.fake->fails_once_after.exchange(-1) < 0; }) > 1);
}

TEST_CASE("a small copy on the host allocates nothing") {
  const xc::Runtime runtime;
  const xc::Array source = xc::zeros(runtime.cpu(), {4, 4}, xc::float32);
  const xc::Array destination = source.to(xc::float16);
  heap::fail_after(0);
  xc::copy(source, destination);
  const bool is_unused = heap::is_armed();
  heap::fail_after(-1);
  CHECK(is_unused);
}

TEST_CASE("a million mixed operations leave memory flat") {
  const FakeBackend fake({.streams = true});
  const xc::Runtime runtime(xc::Config{.backends = {{fake.config()}}});
  const xc::Array host = xc::from_values(runtime.cpu(), {3, 1, 2, 300});
  const xc::Array there = host.to(runtime.device("fake"));
  const xc::Stream stream(there.device());
  const auto ten_operations = [&](int turn) {
    const xc::Array converted = host.to(xc::builtin_dtypes[turn % 15], xc::Mode::saturate);
    xc::copy(converted, there, {.mode = xc::Mode::saturate});
    xc::copy_async(host, there, stream);
    stream.record().wait();
    xc::evaluate(host * turn + converted, xc::float32, xc::Mode::saturate);
    xc::sum(there);
    xc::sort(converted);
    xc::constant(runtime.cpu(), {9}, turn).set({1}, 0);
    host.slice({{.step = -1}}).to_vector<double>();
    try {
      host.to(xc::uint8);
    } catch (const xc::ConversionError&) {  // NOLINT(bugprone-empty-catch)
    }
  };
  for (int turn = 0; turn < 1000; ++turn) ten_operations(turn);
  const std::int64_t before = heap::live_bytes();
  for (int turn = 0; turn < 100'000; ++turn) ten_operations(turn);
  CHECK(heap::live_bytes() - before < 4096);
}
