#pragma once

#include <memory>
#include <utility>

#include "crosscast/kit/driver.hpp"
#include "kit/memory_pool.hpp"
#include "kit/program_cache.hpp"
#include "kit/validation.hpp"

namespace crosscast::kit {

/// An open device, with what its streams share.
struct Context {
  Context(std::unique_ptr<Driver> opened, const DeviceDescription& description,
          const MemoryModel& model, const DiskCache& disk, sdk::Host host)
      : driver(std::move(opened)),
        addressed(model.handles_are_addresses),
        has_pinned_memory(model.pinned_container != nullptr),
        memory(*driver, description),
        programs(*driver, disk, host) {
    validate(driver->target());
  }

  std::unique_ptr<Queue> create_queue() const {
    return non_null(driver->create_queue(), "Driver::create_queue");
  }

  std::unique_ptr<Driver> driver;
  bool addressed;  ///< See MemoryModel::handles_are_addresses.
  bool has_pinned_memory;
  MemoryPool memory;
  ProgramCache programs;
};

}  // namespace crosscast::kit
