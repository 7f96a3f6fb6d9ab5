#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "crosscast/abi_expressions.h"
#include "crosscast/sdk/detail/text.hpp"

namespace crosscast::kit {

/// The facts that decide a program's source on one target. It costs far less to make than the
/// source does, so programs are looked up by it.
class Signature {
 public:
  template <class... Facts>
  explicit Signature(const Facts&... facts) {
    add(facts...);
  }

  template <class... Facts>
  void add(const Facts&... facts) {
    (append(facts), ...);
  }

  friend auto operator<=>(const Signature&, const Signature&) = default;

 private:
  void append(std::int64_t number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
  void append(const char* text) { bytes_.append(sdk::detail::text_or_empty(text)).push_back('\0'); }
  /// Functions with the same symbol are the same.
  void append(const xc_function* function) {
    append(function != nullptr ? function->symbol : nullptr);
  }

  std::string bytes_;
};

}  // namespace crosscast::kit
