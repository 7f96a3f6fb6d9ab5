#include "crosscast/mode.hpp"

#include <ostream>
#include <vector>

#include "crosscast/error.hpp"
#include "values/names.hpp"

namespace crosscast {

Mode parse_mode(std::string_view name) {
  std::vector<std::string> known;
  known.reserve(all_modes.size());
  for (const Mode mode : all_modes) known.emplace_back(to_string(mode));
  return all_modes[detail::index_of_name("mode", name, known)];
}

std::string_view to_string(Mode mode) {
  const auto number = static_cast<xc_mode>(mode);
  if (number < sdk::detail::mode_names.size()) return sdk::detail::mode_names[number];
  throw Error(ErrorCode::invalid_argument, "no mode has the number " + std::to_string(number));
}

std::ostream& operator<<(std::ostream& out, Mode mode) { return out << to_string(mode); }

}  // namespace crosscast
