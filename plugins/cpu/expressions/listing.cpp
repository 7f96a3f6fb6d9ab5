#include "expressions/listing.hpp"

#include <array>
#include <string_view>

namespace crosscast::cpu {
namespace {

using Kind = Step::Kind;

std::string name_of(xc_dtype dtype) {
  const std::string lane(lane_format(dtype).name);
  return XC_LANE_COUNT(dtype) == 1 ? lane : lane + "x" + std::to_string(XC_LANE_COUNT(dtype));
}

std::string name_of_cast(const xc_node& node) {
  std::string name = std::string(sdk::detail::mode_names.at(node.mode)) + " cast";
  if (node.kind == XC_NODE_ROUND)
    name.append(", rounding ").append(sdk::detail::rounding_names.at(node.number)).append(",");
  return name;
}

std::string action_of(const Step& step, const xc_node& node) {
  const std::string number = std::to_string(node.number);
  switch (step.kind) {
    case Kind::scalar:
      return "scalar";
    case Kind::pointer:
      return "address of operand " + number;
    case Kind::load:
      return "load operand " + number;
    case Kind::index:
      return "index";
    case Kind::broadcast:
      return "broadcast";
    case Kind::cast:
      return node.kind == XC_NODE_LOAD ? "normalise" : name_of_cast(node);
    case Kind::subscript:
      return "subscript";
    case Kind::gather:
      return "gather";
    case Kind::call:
      return std::string("call ") + node.function->symbol;
    case Kind::loop:
      return node.operation + (node.number == 0 ? "" : "[" + number + "]");
    case Kind::pack:
      return "pack";
    case Kind::lane:
      return "lane " + number + " of";
    case Kind::store:
      break;
  }
  return "store to operand " + number;
}

std::string_view remark_on(const Step& step, Placement place) {
  if (step.schedule != Step::Schedule::each_block) return "once";
  if (step.is_per_row) return "once for each row";
  if (place == Placement::stream) return "streamed to the output";
  if (place == Placement::nowhere) return "already there";
  if (step.kind == Kind::load) return place == Placement::operand ? "where it lies" : "gathered";
  return place == Placement::operand ? "straight to the output" : "";
}

}  // namespace

std::string listing(const BlockedProgram& blocked) {
  const Block block = blocked.blocks.largest();
  std::string text = "// blocks: " + std::to_string(blocked.blocks.size()) + ", of up to " +
                     std::to_string(block.rows) + " x " + std::to_string(block.columns) +
                     " positions, with " + std::to_string(blocked.program.register_bytes) +
                     " bytes of registers for each position\n";
  for (std::size_t number = 0; number < blocked.program.steps.size(); ++number) {
    const Step& step = blocked.program.steps[number];
    const xc_node& node = *blocked.graph.nodes[step.node];
    if (node.dtype != 0) text += name_of(node.dtype) + " v" + std::to_string(number) + " = ";
    text += action_of(step, node);
    for (const std::size_t argument : step.arguments) text += " v" + std::to_string(argument);
    if (const std::string_view remark = remark_on(step, blocked.placements[number]);
        !remark.empty()) {
      text.append("  // ").append(remark);
    }
    text += '\n';
  }
  return text;
}

}  // namespace crosscast::cpu
