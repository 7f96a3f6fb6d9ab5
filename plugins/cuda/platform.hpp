#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/abi_shared_memory.h"
#include "crosscast/kit/driver.hpp"
#include "driver.hpp"
#include "driver_api.hpp"

namespace crosscast::cuda {

/// Files to use in place of those that a search would find.
struct Libraries {
  std::optional<std::string> driver;
  std::optional<std::string> nvrtc;
};

/// The driver and its devices. Listing them creates no context.
class Platform final : public kit::Platform {
 public:
  /// Fails with XC_UNAVAILABLE if there is no usable driver, or no device.
  Platform(const sdk::Host& host, const Libraries& libraries);

  kit::MemoryModel memory_model() const override;
  std::vector<kit::DeviceDescription> devices() const override { return descriptions_; }
  std::unique_ptr<kit::Driver> open(int index) override;
  kit::SharedDevice open_shared(void* queue) override;
  const void* extension(std::string_view name) noexcept override;

 private:
  /// See xc_shared_memory.
  xc_status locate(const void* address, std::int32_t& index, const char*& container) const;

  sdk::Host host_;
  DriverApi api_;
  std::vector<std::string> nvrtc_libraries_;
  std::vector<Hardware> hardware_;
  std::vector<kit::DeviceDescription> descriptions_;
  xc_shared_memory shared_memory_{};
  std::once_flag warned_of_staging_;
};

}  // namespace crosscast::cuda
