#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <vector>

#include "expressions/program.hpp"
#include "resources.hpp"
#include "tiling.hpp"

namespace crosscast::cpu {

/// Where a step puts its values.
enum class Place {
  /// A store finds that they are in its output already.
  nowhere,
  /// Its register. A load gathers into it, and a store scatters from its argument's.
  scratch,
  /// Its operand's memory, in which every block is one aligned run.
  operand,
  /// Its operand's memory, past the caches.
  stream
};

/// The failing cast with the smallest index, and then the first node, that any thread has found.
class FirstFailure {
 public:
  explicit FirstFailure(const xc_graph& graph) : graph_(graph) {}

  bool found() const { return index() != none; }
  std::int64_t index() const { return index_.load(std::memory_order_relaxed); }
  /// Requires the first cast that fails at this index, and its argument's value.
  void report(std::int64_t index, const Step& cast, const std::byte* value);

 private:
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  const xc_graph& graph_;
  std::mutex mutex_;
  std::atomic<std::int64_t> index_ = none;
};

/// A program fitted to a layout: what all the threads of one evaluation share.
///
/// The blocks of a graph that stores nothing depend on the graph and its strides alone, and not on
/// the machine, the threads or an address. Reductions rely on that.
struct Pass {
  Pass(const xc_graph& source, const Resources& shared, const Program::FindFunction& find_function);

  /// Resources::share, for `size` parts that make up the whole pass.
  template <class Body>
  void share(std::int64_t size, const Body& body) const {
    resources.share(size, cost, body);
  }
  xc_status status() const { return failure.found() ? XC_DOES_NOT_FIT : XC_OK; }

  const xc_graph& graph;
  const Resources& resources;
  Program program;
  std::int64_t cost;
  Stores stores;
  Tiling blocks;
  std::vector<Place> places;  ///< For each step.
  /// Those whose next block lies right after this one, and is worth asking for early.
  std::vector<const xc_operand*> prefetched;
  FirstFailure failure;
};

}  // namespace crosscast::cpu
