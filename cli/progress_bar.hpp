#pragma once

#include <chrono>
#include <cstddef>

#include "crosscast/formats/convert_file.hpp"

namespace crosscast::cli {

/// One line on standard error, redrawn in place and erased at the end of the scope. It draws
/// nothing unless that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(const formats::Progress& progress);

 private:
  bool is_terminal_;
  std::chrono::steady_clock::time_point next_draw_;
  std::size_t width_drawn_ = 0;
};

}  // namespace crosscast::cli
