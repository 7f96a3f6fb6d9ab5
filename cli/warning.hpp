#pragma once

#include <iostream>
#include <string>

namespace crosscast::cli {

inline void warn(const std::string& message) {
  std::cerr << "crosscast: warning: " << message << '\n';
}

}  // namespace crosscast::cli
