#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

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
  explicit Platform(const Libraries& libraries);

  kit::MemoryModel memory_model() const override;
  std::vector<kit::DeviceDescription> devices() const override { return descriptions_; }
  std::unique_ptr<kit::Driver> open(int index) override;
  kit::SharedDevice open_shared(void* queue) override;

 private:
  DriverApi api_;
  std::vector<std::string> nvrtc_libraries_;
  std::vector<Hardware> hardware_;
  std::vector<kit::DeviceDescription> descriptions_;
};

}  // namespace crosscast::cuda
