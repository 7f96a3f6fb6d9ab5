#pragma once

#include "crosscast/abi_expressions.h"

namespace crosscast::sdk::detail {

/// Calls `use` with what `make` gives. If the graph has a memo, that is made only the first time.
template <class Make, class Use>
auto with_memo(const xc_graph& graph, const Make& make, const Use& use) {
  using Kept = decltype(make());
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the field is a pointer.
  xc_memo* memo = XC_HAS_FIELD(xc_graph, &graph, memo) ? graph.memo : nullptr;
  if (memo == nullptr) {
    Kept passing = make();
    return use(passing);
  }
  if (memo->value == nullptr) {
    memo->value = new Kept(make());
    memo->destroy = [](void* value) { delete static_cast<Kept*>(value); };
  }
  return use(*static_cast<Kept*>(memo->value));
}

}  // namespace crosscast::sdk::detail
