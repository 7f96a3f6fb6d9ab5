#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "crosscast/abi_expressions.h"
#include "kit/expressions/source.hpp"

namespace crosscast::testing {

/// A graph as a plugin gets it, with no memory behind its operands. Nodes go by their numbers.
class GraphBuilder {
 public:
  using Numbers = std::vector<std::int64_t>;

  explicit GraphBuilder(Numbers extents)
      : extents_(std::move(extents)), index_strides_(row_major(1)) {}
  GraphBuilder(const GraphBuilder&) = delete;
  GraphBuilder& operator=(const GraphBuilder&) = delete;
  ~GraphBuilder() = default;

  /// From an array in row-major order, with `step` elements from each to the next.
  std::int64_t load(xc_dtype dtype, int step = 1) {
    return add({.kind = XC_NODE_LOAD, .dtype = dtype, .number = add_operand(dtype, step)});
  }
  std::int64_t scalar(xc_dtype dtype, std::uint64_t bits) {
    return add({.kind = XC_NODE_SCALAR, .dtype = dtype, .bits = bits});
  }
  std::int64_t cast(std::int64_t value, xc_dtype dtype, xc_mode mode = XC_MODE_CHECKED) {
    return add({.kind = XC_NODE_CAST, .dtype = dtype, .mode = mode}, {value});
  }
  std::int64_t apply(const char* operation, const Numbers& arguments, xc_dtype result,
                     xc_dtype element) {
    return add({.kind = XC_NODE_APPLY, .dtype = result, .element = element, .operation = operation},
               arguments);
  }
  /// For an operation whose arguments and result have one dtype.
  std::int64_t apply(const char* operation, const Numbers& arguments) {
    const xc_dtype dtype = nodes_[arguments[0]].dtype;
    return apply(operation, arguments, dtype, dtype);
  }
  std::int64_t call(const xc_function& function, Numbers arguments) {
    return add({.kind = XC_NODE_CALL, .dtype = function.result, .function = &function},
               std::move(arguments));
  }
  std::int64_t subscript(std::int64_t index, std::int64_t extent) {
    return add({.kind = XC_NODE_SUBSCRIPT, .dtype = XC_INT64}, {index, scalar(XC_INT64, extent)});
  }
  std::int64_t gather(xc_dtype dtype, std::int64_t place) {
    const std::int64_t array =
        add({.kind = XC_NODE_POINTER, .dtype = dtype, .number = add_operand(dtype, 0)});
    return add({.kind = XC_NODE_GATHER, .dtype = dtype}, {array, place});
  }
  /// An operand that no node names.
  void attach(xc_dtype dtype, Numbers strides) {
    add_operand(dtype, 0);
    operands_.back().strides = lists_.emplace_back(std::move(strides)).data();
  }
  void store(std::int64_t value) {
    add({.kind = XC_NODE_STORE, .number = add_operand(nodes_[value].dtype, 1)}, {value});
  }

  const xc_graph& graph() {
    layout_ = {.rank = std::ssize(extents_),
               .extents = extents_.data(),
               .index_strides = index_strides_.data()};
    graph_ = {.layout = &layout_,
              .operand_count = std::ssize(operand_list_),
              .operands = operand_list_.data(),
              .node_count = std::ssize(node_list_),
              .nodes = node_list_.data()};
    return graph_;
  }

 private:
  Numbers row_major(std::int64_t stride) const {
    Numbers strides(extents_.size());
    for (std::size_t axis = strides.size(); axis-- > 0; stride *= extents_[axis])
      strides[axis] = stride;
    return strides;
  }

  std::int64_t add_operand(xc_dtype dtype, int step) {
    const Numbers& strides =
        lists_.emplace_back(row_major(std::int64_t{step} * kit::size_of(dtype)));
    operand_list_.push_back(
        &operands_.emplace_back(xc_operand{.strides = strides.data(), .dtype = dtype}));
    return std::ssize(operands_) - 1;
  }

  std::int64_t add(xc_node node, Numbers arguments = {}) {
    node.argument_count = std::ssize(arguments);
    node.arguments = lists_.emplace_back(std::move(arguments)).data();
    node_list_.push_back(&nodes_.emplace_back(node));
    return std::ssize(nodes_) - 1;
  }

  Numbers extents_;
  Numbers index_strides_;
  std::deque<Numbers> lists_;
  std::deque<xc_operand> operands_;
  std::deque<xc_node> nodes_;
  std::vector<const xc_operand*> operand_list_;
  std::vector<const xc_node*> node_list_;
  xc_layout layout_{};
  xc_graph graph_{};
};

/// A user function of two values of one dtype.
class BinaryFunction {
 public:
  BinaryFunction(const char* symbol, xc_dtype result, xc_dtype parameter, const char* source)
      : parameters_{parameter, parameter},
        source_(source),
        function_{.symbol = symbol,
                  .result = result,
                  .parameter_count = 2,
                  .parameters = parameters_.data(),
                  .passing = passing_.data(),
                  .piece_count = 1,
                  .pieces = &source_} {}
  BinaryFunction(const BinaryFunction&) = delete;
  BinaryFunction& operator=(const BinaryFunction&) = delete;
  ~BinaryFunction() = default;

  const xc_function& get() const { return function_; }

 private:
  std::array<xc_dtype, 2> parameters_;
  std::array<xc_passing, 2> passing_{};
  const char* source_;
  xc_function function_;
};

}  // namespace crosscast::testing
