// The toy's arithmetic unit. It adds, subtracts and multiplies int32 along one axis, and no more.
#pragma once

#include <crosscast/abi_expressions.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "toy_device.hpp"

namespace toy {

/// One instruction for each node of a graph. Instruction k writes register k.
class Program {
 public:
  /// Fails with XC_DECLINED for a graph that the unit cannot run.
  explicit Program(const xc_graph& graph) {
    if (graph.layout->rank != 1) throw sdk::Failure(XC_DECLINED, "the toy has one axis");
    for (std::int64_t k = 0; k < graph.node_count; ++k) {
      opcodes_.push_back(opcode_of(*graph.nodes[k]));
    }
  }

  /// A scalar's value comes from the graph, since it may change from one run to the next.
  void run(const xc_graph& graph) const {
    std::vector<std::uint32_t> registers(opcodes_.size());  // Unsigned, so that they wrap.
    for (std::int64_t position = 0; position < graph.layout->extents[0]; ++position) {
      for (std::size_t k = 0; k < opcodes_.size(); ++k) {
        const xc_node& node = *graph.nodes[k];
        const auto argument = [&](int number) { return registers[node.arguments[number]]; };
        const auto element = [&] {
          const xc_operand& operand = *graph.operands[node.number];
          return address(operand.handle, operand.offset + position * operand.strides[0]);
        };
        std::uint32_t& result = registers[k];
        switch (opcodes_[k]) {
          case Opcode::load:
            std::memcpy(&result, element(), sizeof(result));
            break;
          case Opcode::scalar:
            result = static_cast<std::uint32_t>(node.bits);
            break;
          case Opcode::add:
            result = argument(0) + argument(1);
            break;
          case Opcode::subtract:
            result = argument(0) - argument(1);
            break;
          case Opcode::multiply:
            result = argument(0) * argument(1);
            break;
          case Opcode::store:
            result = argument(0);
            std::memcpy(element(), &result, sizeof(result));
            break;
        }
      }
    }
  }

  /// A letter for each instruction: "LL+W" loads twice, adds and writes.
  std::string listing() const {
    std::string letters;
    for (const Opcode opcode : opcodes_) letters += static_cast<char>(opcode);
    return letters;
  }

 private:
  enum class Opcode : char {
    load = 'L',
    scalar = 'S',
    add = '+',
    subtract = '-',
    multiply = '*',
    store = 'W'
  };

  static Opcode opcode_of(const xc_node& node) {
    if (node.kind == XC_NODE_STORE) return Opcode::store;  // It has its argument's dtype.
    if (node.dtype == XC_INT32) {
      if (node.kind == XC_NODE_LOAD) return Opcode::load;
      if (node.kind == XC_NODE_SCALAR) return Opcode::scalar;
      const std::string_view operation = node.kind == XC_NODE_APPLY ? node.operation : "";
      if (operation == "add") return Opcode::add;
      if (operation == "subtract") return Opcode::subtract;
      if (operation == "multiply") return Opcode::multiply;
    }
    throw sdk::Failure(XC_DECLINED, "the toy has no instruction for this node");
  }

  std::vector<Opcode> opcodes_;
};

}  // namespace toy
