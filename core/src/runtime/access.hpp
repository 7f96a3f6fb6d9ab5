#pragma once

#include <memory>
#include <utility>

#include "crosscast/detail/export.hpp"

namespace crosscast::detail {

struct Access {
  /// The state behind a public handle.
  template <class Public>
  static const auto& state(const Public& handle) {
    return handle.state_;
  }

  template <class Public, class State>
  static Public make(std::shared_ptr<State> state) {
    return Public(std::move(state));
  }
};

}  // namespace crosscast::detail
