// One good call of each function, as data, so that tests can spoil any argument of any of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "scene.hpp"

namespace crosscast::testing {

/// An argument's bits.
using Word = std::uintptr_t;

/// What a parameter is, as its type tells.
enum class Role { number, pointer, handle, list_of_handles, options, info, result };

struct Argument {
  Role role;
  Word word;
  bool may_be_null = false;
  std::size_t struct_size = 0;           ///< Of options or an info.
  void (*dispose)(Word made) = nullptr;  ///< Of a result.
};

/// All that a call gave. It holds no memory, and has given back what the call made.
struct Outcome {
  crosscast_status status;
  /// Whether each result was set, and to null exactly if the call failed.
  bool are_results_sound;
};

struct Call {
  /// It provides the places of results, and allocates nothing.
  Outcome run(crosscast_error** error) const;

  /// Marks the parameters for which the header allows NULL, other than options.
  Call allowing_null(std::size_t position) &&;

  std::string name;
  std::vector<Argument> arguments;  ///< Without the error.
  std::function<crosscast_status(const Word* words, crosscast_error** error)> invoke;
};

/// Of every function that takes an error. They point into the scene.
std::vector<Call> good_calls(Scene& scene);

}  // namespace crosscast::testing
