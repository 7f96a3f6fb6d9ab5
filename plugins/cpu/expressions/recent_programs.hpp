#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>

#include "crosscast/abi_expressions.h"
#include "resources.hpp"

namespace crosscast::cpu {

/// The programs of some small graphs, which take longer to prepare than to run. A program is used
/// again for a graph that differs only in its addresses and its scalars, as one in a loop does.
class RecentPrograms {
 public:
  explicit RecentPrograms(const Resources& resources);
  ~RecentPrograms();
  RecentPrograms(const RecentPrograms&) = delete;
  RecentPrograms& operator=(const RecentPrograms&) = delete;

  /// Gives nothing for a graph of another kind, or if another thread is using its place.
  std::optional<xc_status> evaluate(const xc_graph& graph);

 private:
  class Entry;
  struct Slot {
    std::atomic_flag is_taken;
    std::unique_ptr<Entry> entry;
  };

  const Resources& resources_;
  std::array<Slot, 31> slots_;
};

}  // namespace crosscast::cpu
