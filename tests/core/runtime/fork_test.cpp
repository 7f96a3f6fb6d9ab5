// A fork at the worst moment: while another thread is deep inside the library, with its locks held.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstring>
#include <functional>
#include <memory>
#include <semaphore>
#include <string>
#include <thread>

#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/detail/fork_safety.hpp"
#include "support/child_process.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

/// A device whose plugin, once, stands still at a chosen point until it is let go.
struct Stalling {
  struct Device : xc::sdk::Device {
    explicit Device(Stalling& owner) : rig(owner) {}
    void* allocate(xc_container, std::int64_t size) override {
      rig.reach("allocate");
      return new std::byte[size]();
    }
    void release(xc_container, void* handle) noexcept override {
      delete[] static_cast<std::byte*>(handle);
    }
    void upload(const xc_transfer& bytes) override {
      rig.reach("upload");
      std::memcpy(static_cast<std::byte*>(bytes.handle) + bytes.offset, bytes.host, bytes.size);
    }
    void download(const xc_transfer& bytes) override {
      rig.reach("download");
      std::memcpy(bytes.host, static_cast<std::byte*>(bytes.handle) + bytes.offset, bytes.size);
    }
    Stalling& rig;
  };

  struct Plugin : xc::sdk::Plugin {
    explicit Plugin(Stalling& owner) : rig(owner) {}
    std::unique_ptr<xc::sdk::Device> open(int) override {
      rig.reach("open");
      return std::make_unique<Device>(rig);
    }
    Stalling& rig;
  };

  void reach(const std::string& point) {
    if (point != stall_at || has_stalled.exchange(true)) return;
    arrived.release();
    may_go_on.acquire();
  }

  /// Forks while another thread's `work` stands at `point`, and gives what the child's `work` does.
  std::string work_in_child(const std::string& point, const std::function<std::string()>& work) {
    stall_at = point;
    const std::jthread other(work);
    arrived.acquire();
    const std::string result = in_child_process([&] {
      ::alarm(20);  // A child that hangs counts as one that crashed.
      return work();
    });
    may_go_on.release();
    return result;
  }

  std::string stall_at;
  std::atomic<bool> has_stalled = false;
  std::binary_semaphore arrived{0};
  std::binary_semaphore may_go_on{0};
  xc::Runtime runtime = runtime_with({linked_backend("slow", [this](const xc::sdk::Host& host) {
    reach("start");
    host.register_plugin(std::make_unique<Plugin>(*this));
    host.register_device({.container = host.register_container({.name = "slow.memory"})});
  })});
};

std::string sum_of(const xc::Array& array) { return to_string(xc::sum(array)); }

}  // namespace

TEST_CASE_METHOD(Stalling,
                 "a child starts a backend, opens a device or writes to it all the same") {
  // Only a windowed write downloads before the sum, and it holds the device's lock alone.
  const std::string point = GENERATE("start", "open", "upload", "download");
  CAPTURE(point);
  CHECK(work_in_child(point, [this] {
          const xc::Array x = xc::from_values(runtime.device("slow"), {1, 2, 3, 4});
          x.slice(0, {.step = 2}).fill(10);
          return sum_of(x);
        }) == "26");
}

TEST_CASE_METHOD(Stalling, "a child gives a constant array the storage that it was getting") {
  const xc::Array x = xc::constant(runtime.device("slow"), {4}, 5);
  CHECK(work_in_child("allocate", [&] {
          x.set({0}, 1);
          return sum_of(x);
        }) == "16");
}

TEST_CASE_METHOD(Stalling, "a child uses a stream, or a plan, that was busy") {
  const xc::Array x = xc::zeros(runtime.device("slow"), {2}, xc::int32);
  const xc::Array values = xc::from_values(runtime.cpu(), {3, 4});
  const xc::Stream stream(x.device());
  const xc::ExpressionPlan plan({{x, xc::element_index() + 3}});
  const bool by_stream = GENERATE(false, true);
  CHECK(work_in_child("upload", [&] {
          by_stream ? xc::copy_async(values, x, stream) : plan.run();
          stream.wait();
          return sum_of(x);
        }) == "7");
}

TEST_CASE("a child finds the pools free, whenever it is forked") {
  const xc::Array x = xc::zeros(runtime_with().cpu(), {2}, xc::int32);
  const xc::ExpressionPlan plan({{x, 1}});
  const std::jthread busy([&plan](const std::stop_token& stop) {
    while (!stop.stop_requested()) plan.run();
  });
  for (int turn = 0; turn < 100; ++turn) {
    REQUIRE(in_child_process([&] {
              ::alarm(20);
              plan.run();
              return sum_of(x);
            }) == "2");
  }
}

TEST_CASE("a fork does not wait for ever for a library that is waiting for it") {
  std::binary_semaphore is_loading{0};
  std::binary_semaphore has_forked{0};
  bool was_let_go = false;
  std::jthread loader([&] {
    const xc::sdk::detail::LoadLock lock;
    is_loading.release();
    was_let_go = has_forked.try_acquire_for(std::chrono::minutes(1));
  });
  is_loading.acquire();
  const std::string result = in_child_process([] {
    ::alarm(20);
    const xc::sdk::detail::LoadLock lock;
    return "loaded";
  });
  has_forked.release();
  loader.join();
  CHECK(was_let_go);
  CHECK(result == "loaded");
}
