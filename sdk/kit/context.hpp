#pragma once

#include <memory>
#include <utility>

#include "kit/driver.hpp"
#include "kit/memory_pool.hpp"
#include "kit/program_cache.hpp"

namespace crosscast::kit {

/// An open device, with what its streams share.
struct Context {
  Context(std::unique_ptr<Driver> opened, const DeviceDescription& description, bool has_addresses,
          const DiskCache& disk, sdk::Host host)
      : driver(std::move(opened)),
        addressed(has_addresses),
        memory(*driver, description),
        programs(*driver, disk, host) {}

  std::unique_ptr<Driver> driver;
  bool addressed;  ///< See Family::handles_are_addresses.
  MemoryPool memory;
  ProgramCache programs;
};

}  // namespace crosscast::kit
