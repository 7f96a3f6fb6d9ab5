// A device plugin for testing the core. Its memory is behind small numbers that each device counts
// by itself, and it fails any call that breaks a rule of the ABI.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "crosscast/config.hpp"

namespace crosscast::testing {

enum class Kernels { none, dense_only, strided };

/// By default it has the six basic functions and nothing more.
struct FakeModel {
  std::string name = "fake";
  int devices = 1;
  int priority = 0;
  bool is_accelerator = false;
  /// What it reports, and so what sizes its staging chunks. Only `capacity` is enforced.
  std::int64_t memory = 0;
  std::int64_t capacity = std::int64_t{1} << 40;
  std::int64_t max_allocation = 0;
  /// Adds the staging container "fake.pinned", which converts to host memory.
  bool pinned = false;
  /// Entries for every built-in conversion on one device.
  Kernels kernels = Kernels::none;
  /// Entries for plain dense copies between two of its devices.
  bool peer_copies = false;
  /// The byte copy extension. Each of its copies counts as a kernel, and may be declined as one.
  bool byte_copy = false;
  /// Streams whose work does not begin until something waits for it.
  bool streams = false;
  bool native = false;
  /// Lets other threads run before each transfer and kernel, which brings out races.
  bool yields = false;
};

/// What the plugin has been asked to do, and the faults that it should stage.
struct FakeActivity {
  using Count = std::atomic<std::int64_t>;

  Count starts, live_plugins, open_devices, live_streams, live_events;
  Count allocations, live_allocations;
  // These count work when it runs, not when it is queued.
  Count uploads, downloads, bytes_uploaded, bytes_downloaded, kernels;
  /// Transfers and kernels that wait on a stream, now and at the most.
  Count queued, most_queued;

  /// The device is lost once this many more transfers and kernels have run. Negative: never.
  Count lost_after = -1;
  /// One allocation, transfer, kernel or new stream fails, after so many have not. Negative: none.
  Count fails_once_after = -1;
  /// Entries decline once this many more have been accepted. Negative: never.
  Count declines_after = -1;

  void reset_traffic() { uploads = downloads = bytes_uploaded = bytes_downloaded = kernels = 0; }
};

class FakeBackend {
 public:
  explicit FakeBackend(const FakeModel& model = {});

  const BackendConfig& config() const { return config_; }
  FakeActivity* operator->() const { return activity_.get(); }

 private:
  std::shared_ptr<FakeActivity> activity_ = std::make_shared<FakeActivity>();
  BackendConfig config_;
};

}  // namespace crosscast::testing
