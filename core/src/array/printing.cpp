#include <algorithm>
#include <ostream>
#include <sstream>
#include <utility>
#include <vector>

#include "crosscast/array.hpp"
#include "values/complex.hpp"

namespace crosscast {
namespace {

constexpr std::int64_t most_shown_in_full = 1000;
constexpr std::int64_t shown_at_each_end = 3;
/// Six of each axis are still too many when there are dozens of axes.
constexpr std::size_t most_shown = 10000;

std::string element_text(const Array& element) {
  if (!detail::is_complex(element.dtype())) return to_string(element.get({}));
  const Array own = element.clone();  // To view a constant's parts would give all of it storage.
  return detail::complex_text(own.real().get({}), own.imag().get({}));
}

/// Lays out nested brackets, with the elements right-aligned to one width.
class Printer {
 public:
  explicit Printer(const Array& array) : abridges_(array.size() > most_shown_in_full) {
    if (array.size() == 0) {
      text_ = "[]";
    } else {
      add(array, 0);
    }
  }

  std::string text() const {
    std::size_t width = 0;
    for (const Cell& cell : cells_) width = std::max(width, cell.value.size());
    std::string text;
    for (const Cell& cell : cells_) {
      text.append(cell.before).append(width - cell.value.size(), ' ').append(cell.value);
    }
    return text + text_;
  }

 private:
  struct Cell {
    std::string before;
    std::string value;
  };

  void add(const Array& array, std::size_t depth) {
    if (array.rank() == 0) {
      cells_.push_back({std::exchange(text_, {}), element_text(array)});
      return;
    }
    std::string separator(1, ',');
    separator.append(std::min<std::size_t>(array.rank() - 1, 2), '\n');
    separator.append(array.rank() == 1 ? 1 : depth + 1, ' ');
    const std::int64_t extent = array.shape()[0];
    text_ += '[';
    for (std::int64_t position = 0; position < extent; ++position) {
      if (position > 0) text_ += separator;
      if (cells_.size() >= most_shown) {
        text_ += "...";
        break;
      }
      if (abridges_ && position == shown_at_each_end && extent > 2 * shown_at_each_end) {
        text_ += "..." + separator;
        position = extent - shown_at_each_end;
      }
      add(array[position], depth + 1);
    }
    text_ += ']';
  }

  bool abridges_;
  std::vector<Cell> cells_;
  std::string text_;  ///< What has come since the last cell.
};

}  // namespace

std::string to_string(const Array& array) {
  std::ostringstream text;
  text << Printer(array.as_lanes()).text() << " (" << array.dtype() << array.shape() << " on "
       << array.device() << ")";
  return text.str();
}

std::ostream& operator<<(std::ostream& out, const Array& array) { return out << to_string(array); }

}  // namespace crosscast
