// The JSON trees of the core, the file formats and the program, which can be destroyed when no
// memory is left. In a library, build an object key by key: one that is made from a list in braces
// leaks if memory runs out.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace crosscast::json {

/// This only makes the trees distinct from those of a program that uses nlohmann::json itself.
template <class T, class Condition = void>
struct Serializer : nlohmann::adl_serializer<T, Condition> {};

template <template <class, class, class...> class Map>
using Tree = nlohmann::basic_json<Map, std::vector, std::string, bool, std::int64_t, std::uint64_t,
                                  double, std::allocator, Serializer>;

using Sorted = Tree<std::map>;                ///< An object's keys are in alphabetical order.
using Ordered = Tree<nlohmann::ordered_map>;  ///< They stay in the order in which they were added.

template <class Value>
void free_contents(Value& value, nlohmann::detail::value_t kind) {
  using enum nlohmann::detail::value_t;
  if (kind == object) delete value.object;
  if (kind == array) delete value.array;
  if (kind == string) delete value.string;
  if (kind == binary) delete value.binary;
}

}  // namespace crosscast::json

// The library's own version allocates a stack, so as not to recurse, and ends the process if it
// cannot. Every parser here limits the depth, so recursion is safe.
template <>
inline void crosscast::json::Sorted::json_value::destroy(value_t t) {
  crosscast::json::free_contents(*this, t);
}
template <>
inline void crosscast::json::Ordered::json_value::destroy(value_t t) {
  crosscast::json::free_contents(*this, t);
}
