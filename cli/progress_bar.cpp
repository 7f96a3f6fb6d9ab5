#include "progress_bar.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

#include "byte_size.hpp"

namespace crosscast::cli {
namespace {

constexpr std::chrono::milliseconds redraw_interval{100};

std::size_t terminal_width() {
  winsize size{};
  const bool is_known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return is_known ? size.ws_col : 80;
}

/// " 42% [############..................] 219.5 MiB of 522.7 MiB"
std::string render(const formats::Progress& progress) {
  constexpr int cells = 30;
  const auto percent =
      static_cast<int>(progress.total == 0 ? 100 : 100 * progress.done / progress.total);
  const int filled = cells * percent / 100;
  std::ostringstream line;
  line << std::setw(3) << percent << "% [" << std::string(filled, '#')
       << std::string(cells - filled, '.') << "] " << byte_size(progress.done) << " of "
       << byte_size(progress.total);
  return line.str();
}

}  // namespace

ProgressBar::ProgressBar() : is_terminal_(::isatty(STDERR_FILENO) == 1) {}

// Spaces erase on every terminal, which escape sequences do not.
ProgressBar::~ProgressBar() {
  if (width_drawn_ > 0)
    std::cerr << '\r' << std::setw(static_cast<int>(width_drawn_)) << "" << '\r';
}

void ProgressBar::update(const formats::Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (!is_terminal_ || (now < next_draw_ && progress.done < progress.total)) return;
  next_draw_ = now + redraw_interval;

  // It covers the previous line, and stops short of the last column, past which it would wrap.
  std::string line = render(progress);
  width_drawn_ = std::min(std::max(width_drawn_, line.size()), terminal_width() - 1);
  line.resize(width_drawn_, ' ');
  std::cerr << '\r' + line;
}

}  // namespace crosscast::cli
