#pragma once

#include <string>

#include "kit/device.hpp"

namespace crosscast::kit {

/// What came of giving a device work whose results are known.
struct Findings {
  std::string wrong_answer;  ///< The first, in words. It is empty if there was none.
  std::string error;         ///< The last that kept some of the work from running, if any did.
  bool is_rejected = false;  ///< Whether the compiler refused any of the kernels.
};

/// Runs transfers, two conversions with and without misfits, and a scan: four programs in all.
/// Work that the device declines is left out. Only a lost device is an exception.
Findings check_known_answers(Device& device);

}  // namespace crosscast::kit
