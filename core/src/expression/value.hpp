// What an Expression is a handle to.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "backend/device_state.hpp"
#include "crosscast/expression.hpp"
#include "expression/node.hpp"
#include "runtime/access.hpp"

namespace crosscast::detail {

/// Where an expression's elements are.
struct Domain {
  Dims shape = {};
  std::shared_ptr<DeviceState> device = nullptr;  ///< Null if it has no array.

  static Domain of(const Array& array);

  /// Broadcasts the two together. Throws Error if the shapes or the devices do not agree.
  void join(const Domain& other);
  void join_device(const std::shared_ptr<DeviceState>& other);
  /// Throws Error if there is none.
  Device require_device(std::string_view action) const;
};

struct Value {
  /// A short vector is taken apart here, so that only scalars are computed with.
  Nodes lanes;
  /// Of a lane; absent for the call of a function that has no result. If it is a float narrower
  /// than float32, a lane that has been computed is still a float32.
  std::optional<DType> dtype;
  Domain domain = {};
  bool is_weak = false;
  std::optional<Array> array = std::nullopt;  ///< Set if the value is just that.

  /// Throws Error if there is no dtype.
  DType lane_dtype() const;
  int lane_count() const { return static_cast<int>(lanes.size()); }

  /// Requires a weak value.
  Scalar literal() const { return Scalar::from_bits(lanes[0]->dtype, lanes[0]->bits); }

  /// `count` lanes of `target`, converted in `mode`. One lane stands for any number; else the
  /// counts must agree. A literal is converted now, and must fit.
  Nodes lanes_as(DType target, int count, Mode mode) const;
  /// The same as one node of `target`, which may be a short vector.
  NodePointer node_as(DType target, Mode mode) const {
    return pack(lanes_as(target.lane_dtype(), target.lanes(), mode));
  }
};

inline const Value& value_of(const Expression& expression) { return *Access::state(expression); }

inline Expression make_expression(Value value) {
  return Access::make<Expression>(std::make_shared<const Value>(std::move(value)));
}

}  // namespace crosscast::detail
