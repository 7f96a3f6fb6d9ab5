#include "kit/kernel_source.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "crosscast/sdk/dtype_table.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "crosscast/sdk/random.hpp"
#include "embedded/axes.hpp"
#include "embedded/convert.hpp"
#include "embedded/copy.hpp"
#include "embedded/dense.hpp"
#include "embedded/element.hpp"
#include "embedded/float_codec.hpp"
#include "embedded/index.hpp"
#include "embedded/misfit.hpp"
#include "embedded/rules.hpp"
#include "embedded/stochastic.hpp"
#include "embedded/strided.hpp"
#include "embedded/transposed.hpp"
#include "kit/text.hpp"

namespace crosscast::kit {
namespace {

using Kind = KernelKey::Kind;
using sdk::Format;

using sdk::detail::mode_names;
using sdk::detail::rounding_names;

#define rotate xc_rotate  // NOLINT(readability-identifier-naming): convert.cl defines it.
#define CROSSCAST_QUOTE(...) #__VA_ARGS__
#define CROSSCAST_EXPAND_AND_QUOTE(...) CROSSCAST_QUOTE(__VA_ARGS__)
constexpr std::string_view threefry_body = CROSSCAST_EXPAND_AND_QUOTE(CROSSCAST_DETAIL_THREEFRY);
#undef CROSSCAST_EXPAND_AND_QUOTE
#undef CROSSCAST_QUOTE
#undef rotate

/// One column of the dtype table, as a function. The values are the bytes of a few constants, which
/// folds away when the dtype is a constant too, and is little code when it is not.
template <class Fact>
void define_fact(Text& text, std::string_view name, const Fact& fact) {
  std::array<std::uint64_t, sdk::all_formats.size() / 8 + 1> words{};
  for (const Format& format : sdk::all_formats) {
    const auto byte = static_cast<std::uint8_t>(std::invoke(fact, format));
    words[format.id / 8] |= std::uint64_t{byte} << format.id % 8 * 8;
  }
  text << "XC_FUNCTION int xc_" << name << "(int dtype) {\n  return (uchar)((";
  for (std::size_t k = 0; k + 1 < words.size(); ++k) {
    text << "dtype < " << 8 * (k + 1) << " ? " << words[k] << "ul : ";
  }
  text << words.back() << "ul) >> (dtype & 7) * 8);\n}\n";
}

void write_tables(Text& text) {
  for (const Format& format : sdk::all_formats) text.define(format.name, format.id);
  for (const xc_mode mode : sdk::modes) text.define("mode_" + std::string(mode_names[mode]), mode);
  for (std::size_t k = 0; k < rounding_names.size(); ++k)
    text.define("rounding_" + std::string(rounding_names[k]), k);
  define_fact(text, "size", &Format::size);
  define_fact(text, "part", [](const Format& format) { return sdk::part_of(format).id; });
  define_fact(text, "has_nan", &Format::has_nan);
  define_fact(text, "has_zero", &Format::has_zero);
  define_fact(text, "bits", &Format::bits);
  define_fact(text, "digits", &Format::digits);
  define_fact(text, "mantissa_bits", &Format::mantissa_bits);
  define_fact(text, "bias_byte", &Format::exponent_bias);
  define_fact(text, "is_float", &Format::is_float);
  define_fact(text, "is_signed", &Format::is_signed);
  define_fact(text, "has_infinity", &Format::has_infinity);
  define_fact(text, "has_negative_zero", &Format::has_negative_zero);
}

}  // namespace

std::string unsigned_name(xc_dtype dtype) {
  if (dtype == XC_COMPLEX128) return "XcWide";
  return sdk::dialect_name(sdk::integer_dtype(sdk::format_of(dtype).size(), /*is_signed=*/false));
}

bool is_plain(xc_dtype from, xc_dtype to, std::int64_t rounding) {
  return rounding == XC_ROUNDING_DEFAULT && !sdk::format_of(from).is_complex() &&
         !sdk::format_of(to).is_complex();
}

int most_lanes(const Target& target, Kind kind, xc_dtype from, xc_dtype to) {
  if (target.is_serial) return 1;
  const int lanes = 16 / std::max(sdk::format_of(from).size(), sdk::format_of(to).size());
  // A tile's lanes go through local memory one by one, where more would only collide.
  return kind == Kind::transposed ? std::min(lanes, 4) : lanes;
}

int axis_room(const Target& target, int rank) {
  if (target.is_serial || rank > 8) return max_axes;
  return rank > 4 ? 8 : 4;
}

std::int64_t groups_to_fill(const Target& target, int per_compute_unit) {
  // Too many groups cost far less than too few, so an unknown device counts as a large one.
  return std::int64_t{target.compute_units > 0 ? target.compute_units : 128} * per_compute_unit;
}

int group_size_for(const Target& target, int local_bytes) {
  if (target.is_serial) return 1;
  const int largest = std::min({target.max_group_size, 256, (16 << 10) / local_bytes});
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(largest)));
}

KernelShape shape_of(const Target& target, const KernelKey& key) {
  // OpenCL promises 32 KiB of local memory, which 64 × 65 elements of 8 bytes would pass.
  const int side = sdk::format_of(key.to).size() >= 8 ? 32 : 64;
  KernelShape shape{.group_size = group_size_for(target),
                    .steps = target.is_serial ? 1 << 14 : 4,
                    .columns = side,
                    .rows = side};
  if (const int few = key.few_columns + key.few_rows; few > 0) {
    const int many = std::min(1024, static_cast<int>(std::bit_floor<unsigned>(side * side / few)));
    shape.columns = key.few_columns > 0 ? few : many;
    shape.rows = key.few_rows > 0 ? few : many;
  }
  return shape;
}

std::string scalar_source(const Target& target) {
  Text text;
  text << target.dialect.prelude;
  write_tables(text);
  text << embedded::float_codec;
  for (const int width : {32, 64}) {
    text.define("width", width);
    text << embedded::rules;
  }
  text << embedded::convert << "#define XC_FIRST_ROUNDING_COUNTER "
       << sdk::detail::first_rounding_counter
       << "ul\nXC_FUNCTION ulong xc_threefry(ulong counter, ulong key) " << threefry_body << '\n'
       << embedded::element;
  return text.str();
}

std::string kernel_source(const Target& target, const KernelKey& key) {
  const KernelShape shape = shape_of(target, key);
  Text text;
  text << scalar_source(target);
  text.define("group", shape.group_size);
  text.define("axes", key.axes);
  text.define("wide", key.wide);
  if (key.kind == Kind::misfit) {
    text << embedded::index << embedded::axes << embedded::misfit;
    return text.str();
  }

  text.define("from", key.from);
  text.define("to", key.to);
  text.define("mode", key.mode);
  text.define("rounding", key.rounding);
  text.define("is_plain", is_plain(key.from, key.to, key.rounding));
  text.define("lanes", key.lanes);
  text.define("broadcasts", key.broadcasts);
  text.define("streams", key.streams);
  text.define("steps", shape.steps);
  text.define("columns", shape.columns);
  text.define("rows", shape.rows);
  text << "typedef " << unsigned_name(key.from) << " XcSource;\n"
       << "typedef " << unsigned_name(key.to) << " XcDestination;\n"
       << embedded::copy;
  if (key.kind == Kind::dense) return text.str() += embedded::dense;
  text << embedded::index << embedded::axes
       << (key.kind == Kind::strided      ? embedded::strided
           : key.kind == Kind::transposed ? embedded::transposed
                                          : embedded::stochastic);
  return text.str();
}

std::string computing_source(const Target& target, std::string_view program) {
  const Dialect& dialect = target.dialect;
  return scalar_source(target)
      .append(dialect.compute_prelude)
      .append(program)
      .append(dialect.compute_epilogue);
}

std::string to_string(const KernelKey& key) {
  if (key.kind == Kind::misfit) return "misfit search";
  constexpr std::array<std::string_view, 4> kinds{"dense", "strided", "transposed", "stochastic"};
  Text text;
  text << kinds[static_cast<std::size_t>(key.kind)] << ' ' << sdk::format_of(key.from).name
       << " to " << sdk::format_of(key.to).name << ", " << mode_names[key.mode] << ", " << key.lanes
       << (key.lanes == 1 ? " lane" : " lanes") << (key.broadcasts ? ", broadcasting" : "")
       << (key.streams ? ", streaming" : "") << (key.wide ? ", 64-bit" : "");
  if (key.rounding != XC_ROUNDING_DEFAULT) text << ", rounding " << rounding_names[key.rounding];
  if (key.few_columns > 0) text << ", " << key.few_columns << " columns";
  if (key.few_rows > 0) text << ", " << key.few_rows << " rows";
  return text.str();
}

}  // namespace crosscast::kit
