// Reads a Python pickle as data. Nothing in it is imported, called or constructed: a call is only
// written down, for the reader of a format to give a meaning to.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

namespace crosscast::formats {

struct PickleValue {
  enum class Kind : std::uint8_t {
    none,
    boolean,
    integer,
    real,
    text,
    sequence,    ///< A tuple, a list or a set.
    dictionary,  ///< Its items are keys and values in turn.
    name,        ///< Of a class or a function: "collections.OrderedDict".
    call,        ///< Its text is a name, and its items are the arguments.
    reference    ///< To data outside the pickle. Its items are those of the persistent id.
  };

  Kind kind;
  std::int64_t number = 0;  ///< For a real, its bits.
  std::string_view text = {};
  /// They may be shared, and may form a cycle.
  std::vector<const PickleValue*> items = {};
};

class Pickle {
 public:
  /// Rejects `file` if the bytes are damaged, pass a limit, or have a name that is not allowed.
  Pickle(std::string bytes, const Source& file,
         const std::function<bool(std::string_view)>& is_allowed);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleValue& root() const { return *root_; }

 private:
  class Machine;

  std::string bytes_;
  std::deque<std::string> names_;
  std::deque<PickleValue> values_;
  const PickleValue* root_;
};

}  // namespace crosscast::formats
