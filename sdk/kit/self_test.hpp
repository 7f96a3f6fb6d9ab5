#pragma once

#include "kit/device.hpp"
#include "kit/disk_cache.hpp"

namespace crosscast::kit {

/// Keeps a device that gives wrong answers from being used.
class SelfTest {
 public:
  /// Reads the option "self_test".
  SelfTest(const sdk::Host& host, const DiskCache& verdicts);

  /// Fails with XC_UNAVAILABLE if the device gives a wrong answer, now or when its verdict went to
  /// disk. One that gives errors passes for now, since whoever uses it will get those too.
  void run(Device& device, const DeviceDescription& description) const;

 private:
  sdk::Host host_;
  const DiskCache& verdicts_;
  bool is_enabled_;
};

}  // namespace crosscast::kit
