#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "backend/sink.hpp"
#include "expression/abi_graph.hpp"

namespace crosscast::detail {

/// How two values make one. `function` is set if that is what `kind` says.
struct Combiner {
  xc_combiner kind;
  const FunctionState* function = nullptr;
};

/// The stretch of a larger pass that a graph covers, for naming a misfit.
struct Part {
  const Dims& whole_shape;
  std::int64_t first = 0;
};

/// The calls to one device's expression extension. Each returns false, with nothing written, if the
/// plugin lacks the function, declines, or cannot reach an array. None takes an empty shape.
class Engine {
 public:
  explicit Engine(DeviceState& device) : device_(device) {}

  /// The CPU's, which takes what this one does not. Throws Error if this is that one.
  Engine fallback() const;
  /// The same, for work that is about to run there, which it counts: "a sort".
  Engine stage(std::string_view work) const;
  /// For a caller that has nowhere else to turn.
  [[noreturn]] void refuse() const;

  Device device() const;

  bool evaluate(const Graph& graph, const Part& part) const;
  std::optional<std::string> describe(const Graph& graph) const;
  bool reduce(const Graph& graph, const Part& part, const Combiner& combiner, void* result) const;

  // These take contiguous, aligned arrays. See xc_scan and xc_sort.

  bool scan(const Array& source, const Array& destination, const Combiner& combiner,
            const void* initial) const;
  /// Each list has the keys, and then the values if there are any.
  bool sort(std::span<const Array> inputs, std::span<const Array> outputs,
            const FunctionState* less) const;

 private:
  const xc_expressions& table() const;
  bool reaches(const Graph& graph) const;
  /// Makes one call. `functions` names those that may fail to compile.
  template <class Call>
  bool attempt(std::string_view action, const std::string& functions, const Call& call) const;

  DeviceState& device_;
};

}  // namespace crosscast::detail
