#include "crosscast/rounding.hpp"

#include <ostream>
#include <vector>

#include "crosscast/error.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "values/names.hpp"

namespace crosscast {

Rounding parse_rounding(std::string_view name, std::uint64_t seed) {
  std::vector<std::string> known;
  for (const Rounding& rounding : {Rounding::nearest, Rounding::toward_zero, Rounding::up,
                                   Rounding::down, Rounding::stochastic(seed)}) {
    if (known.emplace_back(to_string(rounding)) == detail::lower_case(name)) return rounding;
  }
  throw Error(ErrorCode::invalid_argument, detail::unknown_name("rounding", name, known));
}

std::string_view to_string(const Rounding& rounding) {
  return sdk::detail::rounding_names[rounding.id()];
}

std::ostream& operator<<(std::ostream& out, const Rounding& rounding) {
  return out << to_string(rounding);
}

}  // namespace crosscast
