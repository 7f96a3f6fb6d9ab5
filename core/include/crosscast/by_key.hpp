/// @file
/// Work on each run of neighbours that have equal keys. See docs/algorithms.md.
///
/// Keys and values have one axis, of one length; values with no axis are broadcast. Equal keys that
/// are apart start separate runs, so sort first to group them all. A function need not commute.
#pragma once

#include <optional>
#include <utility>

#include "crosscast/combination.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/expression.hpp"

namespace crosscast {

/// How runs are found and combined.
struct ByKeyOptions {
  Combination combine = Fold::sum;  ///< How two values of a run make one.
  /// `bool equal(T, T)`, of a key and the next. By default it is `==`, so each NaN is a run.
  std::optional<Function> equal = std::nullopt;
};

/// Gives the first key of each run, and its values combined, in the dtype that a reduction gives.
CROSSCAST_API std::pair<Array, Array> reduce_by_key(const Expression& keys,
                                                    const Expression& values,
                                                    const ByKeyOptions& options = {});

/// As `inclusive_scan`, but it starts over at each run.
CROSSCAST_API Array inclusive_scan_by_key(const Expression& keys, const Expression& values,
                                          const ByKeyOptions& options = {});
/// The same, where each result combines `initial` with the run's earlier values.
CROSSCAST_API Array exclusive_scan_by_key(const Expression& keys, const Expression& values,
                                          const Expression& initial = 0,
                                          const ByKeyOptions& options = {});

}  // namespace crosscast
