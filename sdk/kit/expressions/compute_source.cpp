#include "kit/expressions/compute_source.hpp"

#include <array>
#include <map>

#include "crosscast/sdk/operation_table.hpp"
#include "kit/kernel_source.hpp"

namespace crosscast::kit {
namespace {

std::string variable(std::int64_t node) { return 'v' + std::to_string(node); }

bool is_plain_cast(const xc_graph& graph, const xc_node& node) {
  return node.kind == XC_NODE_CAST &&
         is_plain(graph.nodes[node.arguments[0]]->dtype, node.dtype, XC_ROUNDING_DEFAULT);
}

class ComputeWriter {
 public:
  ComputeWriter(Source& source, const xc_graph& graph)
      : source_(source), graph_(graph), body_(source.definitions) {}

  void write(std::int64_t number) {
    const xc_node& node = *graph_.nodes[number];
    std::vector<std::string> arguments(node.argument_count);
    for (std::size_t k = 0; k < arguments.size(); ++k) arguments[k] = variable(node.arguments[k]);
    const std::string name = variable(number);

    switch (node.kind) {
      case XC_NODE_LOAD:
      case XC_NODE_INDEX:
        return define(node, name, "inputs." + name + (node.dtype == XC_BOOL ? " != 0" : ""));
      case XC_NODE_SCALAR:
        return define(node, name,
                      source_.from_bits(node.dtype, "arguments.pass.scalars[" +
                                                        std::to_string(scalar_count_++) + "]"));
      case XC_NODE_POINTER:
        body_ << "  XC_GLOBAL uchar* const " << name << " = arguments.memory[" << node.number
              << "];\n";
        return;
      case XC_NODE_CAST:
      case XC_NODE_ROUND:
        return define(node, name, cast(node, number));
      case XC_NODE_SUBSCRIPT:
        return define(node, name, subscript(node, number, arguments));
      case XC_NODE_GATHER:
        return define(node, name,
                      "((XC_GLOBAL const " + source_.type(node.dtype) + "*)" + arguments[0] + ")[" +
                          arguments[1] + "]");
      case XC_NODE_APPLY:
        return define(node, name, apply(node, name, arguments));
      case XC_NODE_CALL:
        return call(node, name, arguments);
      case XC_NODE_PACK:
        return define(node, name, packed(arguments));
      case XC_NODE_LANE:
        return define(node, name, arguments[0] + ".xc_lanes[" + std::to_string(node.number) + "]");
      case XC_NODE_STORE:
        return store(node, name, arguments[0]);
      default:
        throw sdk::Failure(XC_DECLINED, "an unknown kind of node");
    }
  }

 private:
  void define(const xc_node& node, const std::string& name, const std::string& value) {
    body_ << "  const " << source_.type(node.dtype) << ' ' << name << " = " << value << ";\n";
  }

  static std::string packed(std::span<const std::string> lanes) {
    std::string text = "{{";
    for (const std::string& lane : lanes) text.append(lane).append(", ");
    return text + "}}";
  }

  /// The arguments that a cast's functions start with: its value's bits, the dtypes and the mode.
  std::vector<std::string> conversion_of(const xc_node& cast) const {
    const xc_dtype from = graph_.nodes[cast.arguments[0]]->dtype;
    return {source_.bits_of(from, variable(cast.arguments[0])), std::to_string(from),
            std::to_string(cast.dtype), std::to_string(cast.mode)};
  }

  std::string cast(const xc_node& node, std::int64_t number) {
    if (!is_plain_cast(graph_, node)) return general_cast(node, number);
    std::vector<std::string> arguments = conversion_of(node);
    arguments.insert(arguments.end(), {std::to_string(number), "&outputs.misfit"});
    return source_.from_bits(node.dtype, call_text("xc_cast", arguments));
  }

  std::string general_cast(const xc_node& node, std::int64_t number) {
    if (node.number > XC_ROUNDING_STOCHASTIC)
      throw sdk::Failure(XC_DECLINED, "an unknown rounding");
    const xc_dtype from = graph_.nodes[node.arguments[0]]->dtype;
    const xc_rounding rounding =
        sdk::canonical_rounding(sdk::format_of(from), sdk::format_of(node.dtype), node.mode,
                                static_cast<xc_rounding>(node.number));
    std::vector<std::string> arguments = conversion_of(node);
    arguments[0] =
        from == XC_COMPLEX128 ? variable(node.arguments[0]) : "xc_wide(" + arguments[0] + ")";
    const std::string draw =
        rounding == XC_ROUNDING_STOCHASTIC
            ? call_text("xc_rounding_draw",
                        std::array{variable(node.arguments[1]), variable(node.arguments[2])})
            : "0";
    arguments.insert(arguments.end(),
                     {std::to_string(rounding), draw, std::to_string(number), "&outputs.misfit"});
    const std::string called = call_text("xc_cast_any", arguments);
    return node.dtype == XC_COMPLEX128 ? called : source_.from_bits(node.dtype, called + ".low");
  }

  std::string subscript(const xc_node& node, std::int64_t number,
                        std::span<const std::string> arguments) const {
    const bool is_signed = sdk::format_of(graph_.nodes[node.arguments[0]]->dtype).is_signed();
    return call_text("xc_subscript", std::array<std::string, 5>{
                                         "(long)" + arguments[0], is_signed ? "1" : "0",
                                         arguments[1], std::to_string(number), "&outputs.misfit"});
  }

  void store(const xc_node& node, const std::string& name, const std::string& value) {
    body_ << "  outputs." << name << " = " << value << ";\n";
    if (!stores_narrowed(graph_, node)) return;
    // The cast has made the same check, so this one finds nothing new.
    std::vector<std::string> arguments = conversion_of(*graph_.nodes[node.arguments[0]]);
    arguments.emplace_back("&outputs.misfit.failed");
    body_ << "  outputs." << name << "_ready = " << call_text("xc_ready_to_narrow", arguments)
          << ";\n";
  }

  std::string apply(const xc_node& node, const std::string& name,
                    std::vector<std::string> arguments) {
    const sdk::Operation* operation = sdk::find_operation(node.operation);
    if (operation == nullptr || !operation->is_lanewise()) {
      throw sdk::Failure(XC_DECLINED, std::string("the unknown operation ") + node.operation);
    }
    source_.require_arithmetic(node.element);
    if (operation->group == "operators") {
      return source_.apply_operator(operation->name, node.element, arguments);
    }
    if (operation->results.size() == 1) {
      return builtin(operation->name, node.element, arguments) +
             (node.dtype == XC_BOOL ? " != 0" : "");
    }

    // Each of the two results is a node, and one call serves both.
    const auto [known, is_new] = pairs_.emplace(call_text(operation->name, arguments), name);
    if (is_new) {
      arguments.push_back('&' + name + "_1");
      body_ << "  " << source_.type(sdk::dtype_of_letter(operation->results[1], node.element))
            << ' ' << name << "_1;\n  const " << source_.type(node.element) << ' ' << name
            << "_0 = " << call_text(operation->name, arguments) << ";\n";
    }
    return known->second + "_" + std::to_string(node.number);
  }

  /// OpenCL leaves max, min and clamp undefined for some floats, and expressions do not.
  static std::string builtin(std::string_view name, xc_dtype element,
                             std::span<const std::string> arguments) {
    const bool is_float = sdk::format_of(element).is_float();
    const std::string_view max = is_float ? "fmax" : "max";
    const std::string_view min = is_float ? "fmin" : "min";
    if (name == "max") return call_text(max, arguments);
    if (name == "min") return call_text(min, arguments);
    if (name != "clamp") return call_text(name, arguments);
    return call_text(min, std::array{call_text(max, arguments.first(2)), arguments[2]});
  }

  /// A function never sees what a refused cast gave: it may index memory with it.
  void call(const xc_node& node, const std::string& name, std::span<const std::string> arguments) {
    const std::string called = source_.call(*node.function, arguments);
    if (node.dtype != 0) body_ << "  " << source_.type(node.dtype) << ' ' << name << " = {0};\n";
    body_ << "  if (outputs.misfit.failed == 0) " << (node.dtype != 0 ? name + " = " : "") << called
          << ";\n";
  }

  Source& source_;
  const xc_graph& graph_;
  Text& body_;
  int scalar_count_ = 0;
  std::map<std::string, std::string> pairs_;  ///< From a call to the name of its results.
};

}  // namespace

void write_compute(Source& source, const xc_graph& graph, std::int64_t value_node,
                   std::int64_t place_node) {
  source.definitions
      << "XC_FUNCTION XcOutputs xc_compute(XcArguments arguments, XcInputs inputs) {\n"
         "  XcOutputs outputs = {{0}};\n";
  ComputeWriter writer(source, graph);
  for (std::int64_t number = 0; number < graph.node_count; ++number) writer.write(number);
  if (value_node >= 0) source.definitions << "  outputs.value = " << variable(value_node) << ";\n";
  if (place_node >= 0) source.definitions << "  outputs.place = " << variable(place_node) << ";\n";
  source.definitions << "  return outputs;\n}\n";
}

bool stores_narrowed(const xc_graph& graph, const xc_node& node) {
  if (node.kind != XC_NODE_STORE) return false;
  const xc_node& value = *graph.nodes[node.arguments[0]];
  return is_plain_cast(graph, value) && sdk::format_of(value.dtype).is_float() &&
         size_of(value.dtype) < 4;
}

bool can_fail(const xc_graph& graph, const xc_node& node) {
  if (node.kind == XC_NODE_SUBSCRIPT) return true;
  return (node.kind == XC_NODE_CAST || node.kind == XC_NODE_ROUND) &&
         sdk::can_fail(sdk::format_of(graph.nodes[node.arguments[0]]->dtype),
                       sdk::format_of(node.dtype), node.mode);
}

}  // namespace crosscast::kit
