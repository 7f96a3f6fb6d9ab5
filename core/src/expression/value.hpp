// What an Expression is a handle to.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "backend/device_state.hpp"
#include "crosscast/expression.hpp"
#include "crosscast/sdk/scalar_cast.hpp"
#include "expression/node.hpp"
#include "runtime/access.hpp"

namespace crosscast::detail {

/// Where an expression's elements are.
struct Domain {
  Dims shape = {};
  std::shared_ptr<DeviceState> device = nullptr;  ///< Null if it has neither array nor sequence.
  /// A sequence can be computed anywhere, so its device gives way to that of any array.
  bool is_device_weak = false;

  static Domain of(const Array& array);

  /// Broadcasts the two together. Throws Error if the shapes or the devices do not agree.
  void join(const Domain& other);
  void join_device(const Domain& joined);
  /// Throws Error if there is none.
  Device require_device(std::string_view action) const;
};

struct Value {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates.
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

  /// Requires a weak value and a built-in dtype. It does not throw for a misfit.
  sdk::CastResult cast_literal(DType target, xc_mode mode) const;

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

/// What a comparison sees of a value. A narrow float that has been computed is rounded to its
/// dtype, unless it is out of that dtype's range. Any other value is itself.
Expression as_stored(const Expression& expression);

/// A value that may become a result of `dtype` as it is, as a branch of `where` does. A literal
/// gets to a narrow float by way of float32, so it is given a float32 that rounds as it would
/// itself. Any other value is itself.
Expression as_candidate(const Expression& expression, DType dtype);

}  // namespace crosscast::detail
