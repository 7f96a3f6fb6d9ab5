#include "values/dtype_catalog.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <ostream>
#include <ranges>

#include "crosscast/abi_expressions.h"
#include "crosscast/error.hpp"
#include "crosscast/scalar.hpp"
#include "crosscast/sdk/detail/fork_safety.hpp"
#include "values/names.hpp"

namespace crosscast {
namespace detail {
namespace {

/// Lower numbers are kept for built-in dtypes.
constexpr xc_dtype first_plugin_id = 1U << 16;

bool is_called(const sdk::Format& format, std::string_view name) {
  if (format.name == name) return true;
  for (const auto alias : std::views::split(format.foreign.aliases, ' ')) {
    if (std::ranges::equal(alias, name)) return true;
  }
  return false;
}

/// Requires a BriefLock. It is never destroyed, since static arrays may outlive it.
std::deque<DTypeDescription>& plugin_descriptions() {
  static auto* const instance = new std::deque<DTypeDescription>;
  return *instance;
}

const std::map<xc_dtype, DTypeDescription>& vector_descriptions() {
  static const auto* const instance = [] {
    auto* all = new std::map<xc_dtype, DTypeDescription>;
    for (const DType lane : builtin_dtypes) {
      for (const int lanes : vector_lane_counts) {
        all->emplace(
            XC_VECTOR_DTYPE(lane.id(), lanes),
            DTypeDescription{std::string(lane.name()) + "x" + std::to_string(lanes), lane.range(),
                             lane.kind(), lane.bits() * lanes, lane.alignment(), lanes, lane});
      }
    }
    return all;
  }();
  return *instance;
}

/// A child that was forked while another thread was making them would wait for ever.
[[gnu::constructor]] void describe_vectors_early() { vector_descriptions(); }

/// Of a short vector, or of a plugin's dtype.
const DTypeDescription& description_of(DType dtype) {
  if (const auto found = vector_descriptions().find(dtype.id());
      found != vector_descriptions().end()) {
    return found->second;
  }
  const sdk::detail::BriefLock lock;
  if (dtype.id() < first_plugin_id ||
      dtype.id() - first_plugin_id >= plugin_descriptions().size()) {
    throw Error(ErrorCode::invalid_argument,
                "no dtype has the number " + std::to_string(dtype.id()));
  }
  return plugin_descriptions()[dtype.id() - first_plugin_id];
}

}  // namespace

DType intern_dtype(const DTypeDescription& description) {
  const sdk::detail::BriefLock lock;
  auto& known = plugin_descriptions();
  const auto position = std::ranges::find(known, description) - known.begin();
  if (position == std::ssize(known)) known.push_back(description);
  return DType(first_plugin_id + static_cast<xc_dtype>(position));
}

std::optional<DType> find_builtin_dtype(std::string_view name) {
  std::string key = lower_case(name);
  if (key.starts_with("x_")) key.erase(0, 2);
  for (const sdk::Format& format : sdk::all_formats) {
    if (is_called(format, key)) return DType(format.id);
  }
  for (const int lanes : vector_lane_counts) {
    const std::string suffix = 'x' + std::to_string(lanes);
    if (!key.ends_with(suffix) || key.find('x') + suffix.size() != key.size()) continue;
    const std::optional<DType> lane = find_builtin_dtype(key.substr(0, key.find('x')));
    if (lane && is_basic(*lane)) return vector_dtype(*lane, lanes);
  }
  return std::nullopt;
}

std::vector<std::string> builtin_dtype_names() {
  std::vector<std::string> names;
  names.reserve(all_dtypes.size());
  for (const DType dtype : all_dtypes) names.emplace_back(dtype.name());
  return names;
}

}  // namespace detail

using detail::description_of;

std::string_view DType::name() const {
  return is_builtin() ? sdk::format_of(id_).name : description_of(*this).name;
}

DTypeKind DType::kind() const {
  return is_builtin() ? DTypeKind{sdk::format_of(id_).kind} : description_of(*this).kind;
}

int DType::bits() const {
  return is_builtin() ? sdk::format_of(id_).bits : description_of(*this).bits;
}

int DType::alignment() const {
  return is_builtin() ? std::min(sdk::format_of(id_).size(), 8) : description_of(*this).alignment;
}

int DType::lanes() const { return is_builtin() ? 1 : description_of(*this).lanes; }

DType DType::lane_dtype() const { return lanes() > 1 ? carrier() : *this; }

DType DType::carrier() const { return is_builtin() ? *this : description_of(*this).carrier; }

std::string DType::range() const {
  if (!is_builtin()) return description_of(*this).range;
  if (*this == bool_) return "0 or 1";
  const sdk::Format& format = sdk::format_of(id_);
  if (format.is_complex()) return "parts of " + DType(sdk::part_of(format).id).range();
  const std::string highest = to_string(Scalar::from_bits(*this, format.max_bits()));
  if (!format.has_zero) return to_string(Scalar::from_bits(*this, 0)) + " to " + highest;
  if (format.is_float()) return "±" + highest;
  return to_string(Scalar::from_bits(*this, ~format.max_bits())) + " to " + highest;
}

DType vector_dtype(DType lane_dtype, int lanes) {
  if (lanes == 1) return lane_dtype;
  if (!detail::is_basic(lane_dtype) || std::ranges::count(detail::vector_lane_counts, lanes) == 0) {
    throw Error(ErrorCode::invalid_argument,
                "a short vector has 2, 3, 4, 8 or 16 lanes of a built-in dtype from bool to "
                "float8_e5m2, not " +
                    std::to_string(lanes) + " of " + std::string(lane_dtype.name()));
  }
  return DType(XC_VECTOR_DTYPE(lane_dtype.id(), lanes));
}

DType parse_dtype(std::string_view name) {
  if (const auto dtype = detail::find_builtin_dtype(name)) return *dtype;
  throw Error(ErrorCode::invalid_argument,
              detail::unknown_name("dtype", name, detail::builtin_dtype_names()));
}

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << dtype.name(); }

}  // namespace crosscast
