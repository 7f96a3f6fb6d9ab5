#include "kit/memory_pool.hpp"

#include <map>
#include <stdexcept>

#include "support/catch.hpp"

namespace {

namespace kit = crosscast::kit;
using crosscast::sdk::Failure;
using kit::MemoryKind;

constexpr std::int64_t mebibyte = 1 << 20;

/// Hands out numbers for handles, up to a capacity, and does nothing else.
struct CountingDriver final : kit::Driver {
  void* allocate(MemoryKind /*kind*/, std::int64_t size) override {
    if (held + size > capacity) throw Failure(XC_OUT_OF_MEMORY, "the driver is out of memory");
    held += size;
    return sizes.emplace(reinterpret_cast<void*>(++allocations), size).first->first;
  }
  void release(MemoryKind /*kind*/, void* handle) noexcept override {
    held -= sizes.extract(handle).mapped();
  }

  [[noreturn]] static void unexpected() { throw std::logic_error("a pool has no use for this"); }
  const kit::Target& target() const override { unexpected(); }
  kit::CompileResult compile(const kit::CompileRequest&) override { unexpected(); }
  std::unique_ptr<kit::Queue> create_queue() override { unexpected(); }

  std::int64_t capacity = 1000 * mebibyte;
  std::int64_t held = 0;
  std::uintptr_t allocations = 0;
  std::map<void*, std::int64_t> sizes;
};

struct Pooled {
  CountingDriver driver;
  kit::DeviceDescription device{.memory = 80 * mebibyte};
  kit::MemoryPool pool{driver, device};

  void use_once(std::int64_t size, MemoryKind kind = MemoryKind::device) {
    pool.release(kind, pool.allocate(kind, size));
  }
};

}  // namespace

TEST_CASE_METHOD(Pooled, "a released block serves the next request of about its size and kind") {
  use_once(1'000'000);
  use_once(1'000'100);
  CHECK(driver.allocations == 1);
  use_once(500'000);
  use_once(1'000'000, MemoryKind::pinned);
  CHECK(driver.allocations == 3);
}

TEST_CASE_METHOD(Pooled, "idle memory stays under an eighth of the device") {
  for (std::int64_t size = 1; size <= 9; ++size) use_once(size * mebibyte);
  CHECK(driver.held == 9 * mebibyte);
}

TEST_CASE_METHOD(Pooled, "idle memory goes back before the pool reports that there is none") {
  use_once(8 * mebibyte);
  SECTION("at the device's own size") {
    pool.allocate(MemoryKind::device, 79 * mebibyte);
    CHECK(driver.held == 79 * mebibyte);
    CHECK_THROWS_WITH(pool.allocate(MemoryKind::device, 2 * mebibyte),
                      contains("82837504 of the device's 83886080 bytes are in use"));
  }
  SECTION("when something else holds most of it") {
    driver.capacity = 10 * mebibyte - 1;
    pool.allocate(MemoryKind::device, driver.capacity);
    CHECK(driver.held == driver.capacity);
    CHECK_THROWS_WITH(pool.allocate(MemoryKind::device, 1), contains("the driver is out"));
  }
}

TEST_CASE_METHOD(Pooled, "rounding up stops at the limit for one allocation") {
  device.max_allocation = 1'000'001;
  pool.allocate(MemoryKind::device, 1'000'000);
  CHECK(driver.held == 1'000'001);
}
