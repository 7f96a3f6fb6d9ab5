#include "values/names.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "crosscast/error.hpp"

namespace crosscast::detail {
namespace {

constexpr std::size_t longest_shown = 100;

/// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> second_last = std::exchange(last, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], second_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : text.substr(0, longest_shown)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F) {
      quoted += {'\\', 'x', digits[byte >> 4], digits[byte & 0xF]};
    } else {
      quoted += c;
    }
  }
  return quoted + (text.size() > longest_shown ? "...\"" : "\"");
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> known) {
  const std::string typed = lower_case(name.substr(0, longest_shown));
  std::optional<std::string> nearest;
  std::size_t bound = std::max<std::size_t>(typed.size() / 3, 1) + 1;
  for (const std::string& candidate : known) {
    if (const std::size_t distance = edit_distance(typed, candidate); distance < bound) {
      nearest = candidate;
      bound = distance;
    }
  }
  return nearest;
}

std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string> known) {
  const std::string problem = "unknown " + std::string(what) + " " + quote(name);
  const auto nearest = nearest_name(name, known);
  if (!nearest)
    return problem + (known.empty() ? "; there are none" : "; the known ones are " + join(known));
  const bool is_doubtful = name.size() <= 3 && known.size() <= 10;
  return problem + "; did you mean " + quote(*nearest) + "?" +
         (is_doubtful ? " The known ones are " + join(known) : "");
}

std::size_t index_of_name(std::string_view what, std::string_view name,
                          std::span<const std::string> known) {
  const auto found = std::ranges::find(known, lower_case(name));
  if (found != known.end()) return found - known.begin();
  throw Error(ErrorCode::invalid_argument, unknown_name(what, name, known));
}

}  // namespace crosscast::detail
