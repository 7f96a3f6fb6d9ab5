// A body names things as the host program does. A device's source has other names for them.
#pragma once

#include <string>
#include <string_view>

#include "function/function_state.hpp"

namespace crosscast::detail {

/// The typedefs that give the body of `definition` its type aliases, one to a line.
std::string declare_type_aliases(const Definition& definition);

/// Rewrites a body: a call of a dependency gets that function's symbol, and a type alias gets the
/// name that `declare_type_aliases` declares. Every line keeps its number.
std::string link_body(const Definition& definition);

/// The same for one of its preambles, to which the type aliases do not reach.
std::string link_preamble(std::string_view preamble, const Definition& definition);

}  // namespace crosscast::detail
