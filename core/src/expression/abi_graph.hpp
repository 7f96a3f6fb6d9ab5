#pragma once

#include <cstdint>
#include <vector>

#include "copy/step_runner.hpp"
#include "expression/graph.hpp"

namespace crosscast::detail {

/// Whether the device's plugin can take the array where it is.
bool is_native_to(const DeviceState& device, const Array& array);

/// An array that is native to the device, without strides. A constant one gets its storage.
xc_operand abi_operand(DeviceState& device, const Array& array);

/// A graph as a plugin takes it, with its axes sorted and merged.
class AbiGraph {
 public:
  enum class Purpose { run, describe };

  /// Requires a graph that is not empty, whose arrays are native to the device. It must outlive
  /// this.
  AbiGraph(const Graph& graph, DeviceState& device, Purpose purpose = Purpose::run);
  AbiGraph(const AbiGraph&) = delete;
  AbiGraph& operator=(const AbiGraph&) = delete;
  ~AbiGraph() = default;

  const xc_graph* get() const { return &abi_; }

  /// Throws ConversionError if the plugin has reported a misfit. The graph covers the elements of
  /// `shape` from the row-major position `first` on.
  void check(const Dims& shape, std::int64_t first) const;

 private:
  /// What moves along the axes: an operand, or the index that a misfit is reported by.
  struct Track {
    std::int64_t origin;
    Dims strides;
  };

  void simplify_axes();
  std::size_t leading_track() const;
  void add_nodes();

  const Graph& graph_;
  Dims extents_;
  std::vector<Track> tracks_;  ///< One for each operand, and then the misfit's.
  std::vector<xc_operand> operands_;
  std::vector<const xc_operand*> operand_list_;
  std::vector<xc_node> nodes_;
  std::vector<const xc_node*> node_list_;
  Misfit misfit_;
  std::int64_t failed_node_ = -1;
  xc_layout layout_{};
  xc_graph abi_{};
};

}  // namespace crosscast::detail
