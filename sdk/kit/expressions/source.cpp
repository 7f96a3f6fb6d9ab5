#include "kit/expressions/source.hpp"

#include <algorithm>
#include <array>

#include "crosscast/sdk/detail/graphs.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "embedded/operators.hpp"
#include "kit/kernel_source.hpp"
#include "kit/launch_rules.hpp"

namespace crosscast::kit {
namespace {

/// An adapter's parameter, as the function takes it.
std::string user_argument(const std::string& name, xc_dtype dtype, xc_passing passing) {
  if (passing != XC_BY_VALUE) return "(XC_GLOBAL " + sdk::dialect_name(dtype) + "*)" + name;
  if (XC_LANE_COUNT(dtype) == 1) return name;
  std::vector<std::string> lanes(XC_LANE_COUNT(dtype), name + ".xc_lanes[");
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += std::to_string(lane) + "]";
  return call_text("make_" + sdk::dialect_name(dtype), lanes);
}

}  // namespace

int size_of(xc_dtype dtype) { return sdk::detail::element_size(dtype); }

std::string call_text(std::string_view name, std::span<const std::string> arguments) {
  std::string text = std::string(name) + "(";
  for (const std::string& argument : arguments) {
    text.append(&argument == arguments.data() ? "" : ", ").append(argument);
  }
  return text + ")";
}

Source::Source(const Target& target) : target_(target) {
  require_compute_dialect(target);
  declarations.define("serial", target.is_serial);
}

bool Source::is_real(xc_dtype dtype) const {
  return dtype == XC_FLOAT32 || (dtype == XC_FLOAT64 && target_.dialect.has_double);
}

void Source::require_arithmetic(xc_dtype dtype) const {
  if (XC_LANE_DTYPE(dtype) == XC_FLOAT64 && !target_.dialect.has_double) {
    throw sdk::Failure(XC_DECLINED, "the device has no float64 arithmetic");
  }
}

std::string Source::type(xc_dtype dtype) {
  if (dtype == 0) return "void";
  const xc_dtype lane = XC_LANE_DTYPE(dtype);
  std::string name = sdk::dialect_name(lane);
  if (lane == XC_INT8) name = "XcChar";
  if (name.empty() || lane == XC_BOOL || (lane == XC_FLOAT64 && !is_real(lane))) {
    name = unsigned_name(lane);
  }
  if (lane == dtype) return name;

  std::string vector =
      "xc_" + std::string(sdk::format_of(lane).name) + "x" + std::to_string(XC_LANE_COUNT(dtype));
  if (vectors_.insert(dtype).second) {
    prototypes_ << "typedef struct { " << name << " xc_lanes[" << XC_LANE_COUNT(dtype) << "]; } "
                << vector << ";\n";
  }
  return vector;
}

std::string Source::bits_of(xc_dtype dtype, const std::string& value) const {
  if (!is_real(dtype)) return '(' + unsigned_name(dtype) + ")" + value;
  return (dtype == XC_FLOAT32 ? "xc_float_bits(" : "xc_double_bits(") + value + ")";
}

std::string Source::from_bits(xc_dtype dtype, const std::string& bits) {
  if (!is_real(dtype)) return '(' + type(dtype) + ")" + bits;
  return (dtype == XC_FLOAT32 ? "xc_as_float((uint)" : "xc_as_double(") + bits + ")";
}

std::string Source::apply_operator(std::string_view name, xc_dtype element,
                                   std::span<const std::string> arguments) {
  std::vector<std::string> all{type(element), size_of(element) == 8 ? "ulong" : "uint"};
  if (is_real(element)) all[1] = all[0];
  all.insert(all.end(), arguments.begin(), arguments.end());
  if (name == "divide" && is_real(element)) name = "divide_floats";
  return call_text(std::string("xc_").append(name), all);
}

std::string Source::call(const xc_function& function, std::span<const std::string> arguments) {
  if (symbols_.insert(function.symbol).second) {
    for (const std::string_view piece : std::span(function.pieces, function.piece_count)) {
      if (std::ranges::count(pieces_, piece) == 0) pieces_.push_back(piece);
    }
    write_adapter(function);
  }
  return call_text(std::string("xc_call_") + function.symbol, arguments);
}

void Source::write_adapter(const xc_function& function) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (std::uint32_t k = 0; k < function.parameter_count; ++k) {
    const xc_dtype dtype = function.parameters[k];
    const xc_passing passing = function.passing[k];
    require_arithmetic(dtype);
    const std::string name = "xc_argument" + std::to_string(k);
    parameters.push_back((passing == XC_BY_VALUE ? type(dtype) : "XC_GLOBAL uchar*") + " " + name);
    arguments.push_back(user_argument(name, dtype, passing));
  }
  if (parameters.empty()) parameters.emplace_back("void");
  const xc_dtype result = function.result;
  require_arithmetic(result);

  const std::string head = "XC_FUNCTION " + type(result) + " " +
                           call_text(std::string("xc_call_") + function.symbol, parameters);
  const std::string called = call_text(function.symbol, arguments);
  prototypes_ << head << ";\n";
  adapters_ << head << " {\n  ";
  if (XC_LANE_COUNT(result) == 1) {
    adapters_ << (result == 0 ? "" : "return ") << called << ";\n}\n";
    return;
  }
  adapters_ << "const " << sdk::dialect_name(result) << " xc_vector = " << called << ";\n  const "
            << type(result) << " xc_result = {{";
  for (int lane = 0; lane < XC_LANE_COUNT(result); ++lane) {
    adapters_ << "xc_vector.s" << "0123456789abcdef"[lane] << ", ";
  }
  adapters_ << "}};\n  return xc_result;\n}\n";
}

void Source::define_combiner(xc_dtype dtype, xc_combiner combiner, const xc_function* function) {
  require_arithmetic(dtype);
  constexpr std::array<std::string_view, 5> operators{"", "add", "least", "greatest", "multiply"};
  if (combiner >= operators.size()) throw sdk::Failure(XC_DECLINED, "an unknown combiner");
  const std::array<std::string, 2> arguments{"a", "b"};
  declarations << "typedef " << type(dtype) << " XcValue;\n"
               << "XC_FUNCTION XcValue xc_combine(XcValue a, XcValue b) { return "
               << (combiner == XC_COMBINE_FUNCTION
                       ? call(*function, arguments)
                       : apply_operator(operators[combiner], dtype, arguments))
               << "; }\n";
}

std::string Source::joined(std::initializer_list<std::string_view> files) const {
  std::string text(embedded::operators);
  text.append(prototypes_.view()).append(declarations.view());
  for (const std::string_view file : files) text.append(file);
  text.append(definitions.view());
  for (const std::string_view piece : pieces_) text.append(piece).append("\n");
  if (!pieces_.empty()) text.append("#line 1 \"the calls of user functions\"\n");
  return text.append(adapters_.view());
}

}  // namespace crosscast::kit
