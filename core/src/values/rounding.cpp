#include "crosscast/rounding.hpp"

#include <array>
#include <ostream>
#include <vector>

#include "crosscast/sdk/dtype_table.hpp"
#include "values/names.hpp"

namespace crosscast {

Rounding parse_rounding(std::string_view name, std::uint64_t seed) {
  const std::array all{Rounding::nearest, Rounding::toward_zero, Rounding::up, Rounding::down,
                       Rounding::stochastic(seed)};
  std::vector<std::string> known;
  known.reserve(all.size());
  for (const Rounding& rounding : all) known.emplace_back(to_string(rounding));
  return all[detail::index_of_name("rounding", name, known)];
}

std::string_view to_string(const Rounding& rounding) {
  return sdk::detail::rounding_names[rounding.id()];
}

std::ostream& operator<<(std::ostream& out, const Rounding& rounding) {
  return out << to_string(rounding);
}

}  // namespace crosscast
