// "dtype/NAME/...": what must hold for any dtype that a plugin adds, whatever its bits mean, and
// the values that the plugin says it knows.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cases/groups.hpp"
#include "crosscast/abi_conformance.h"
#include "crosscast/conformance/reference.hpp"
#include "crosscast/scalar.hpp"
#include "plugin_dtype.hpp"

namespace crosscast::conformance {
namespace {

/// An element of the carrier.
struct Value {
  Value(DType carrier, Bits element)
      : dtype(carrier), bits(element), number(value_of(carrier, element)) {}

  /// As `exact` sees it: neither the kind of a NaN nor the sign of a zero counts.
  bool is_same(const Value& other) const {
    return number == other.number || (std::isnan(number) && std::isnan(other.number));
  }

  friend std::ostream& operator<<(std::ostream& out, const Value& value) {
    return out << Scalar::from_bits(value.dtype, low_word(value.bits));
  }

  DType dtype;
  Bits bits;
  long double number;
};

/// A value on its way to the dtype and back.
struct Trip {
  Value sent;
  std::optional<Value> back;  ///< Absent if the mode refused it.
};

std::vector<Trip> round_trips(const PluginDType& dtype, const std::vector<Bits>& values,
                              Mode mode) {
  const std::vector<std::optional<Bits>> written = dtype.write(values, mode);
  std::vector<Bits> elements;
  for (const std::optional<Bits>& element : written) {
    if (element) elements.push_back(*element);
  }
  const std::vector<Bits> read = dtype.read(elements);

  std::vector<Trip> trips;
  auto next = read.begin();
  for (std::size_t at = 0; at < values.size(); ++at) {
    Trip& trip = trips.emplace_back(Trip{{dtype.carrier(), values[at]}, std::nullopt});
    if (written[at]) trip.back.emplace(dtype.carrier(), *next++);
  }
  return trips;
}

/// A number, and what a mode makes of it.
struct Rounded {
  Value sent;
  Value back;
};

/// Those that the mode accepts, in ascending order.
std::vector<Rounded> round_numbers(const PluginDType& dtype, Mode mode) {
  const DType carrier = dtype.carrier();
  std::vector<Bits> values = dtype.probes();
  std::erase_if(values, [&](Bits bits) { return std::isnan(value_of(carrier, bits)); });
  std::ranges::sort(values, {}, [&](Bits bits) { return value_of(carrier, bits); });

  std::vector<Rounded> results;
  for (const auto& [sent, back] : round_trips(dtype, values, mode)) {
    if (!back) continue;
    if (std::isnan(back->number) || (std::isinf(back->number) && std::isfinite(sent.number))) {
      fail(mode, " must give a finite value, but ", sent, " reads back as ", *back);
    }
    results.push_back({sent, *back});
  }
  return results;
}

/// As `round_trips`, but empty if the dtype lacks the mode.
std::vector<Trip> round_trips_if_any(const PluginDType& dtype, const std::vector<Bits>& values,
                                     Mode mode) {
  return dtype.can_write(mode) ? round_trips(dtype, values, mode) : std::vector<Trip>();
}

bool has_two_values(const std::vector<Bits>& all) {
  return std::ranges::adjacent_find(all, std::not_equal_to()) != all.end();
}

void check_round_trip(const PluginDType& dtype) {
  const std::vector<Bits> probes = dtype.probes();
  for (const auto& [sent, back] : round_trips_if_any(dtype, probes, Mode::exact)) {
    if (back && !back->is_same(sent)) {
      fail("exact accepted ", sent, ", but it reads back as ", *back);
    }
  }

  const std::vector<Bits> elements = dtype.elements_for(probes);
  // A mode that refuses values may have a narrow range, which the probes have all but missed.
  if (elements.size() < probes.size() && !has_two_values(elements)) {
    throw Unsupported(
        text("fewer than two values were found that ", dtype.widest_mode(), " accepts"));
  }
  const std::vector<Bits> held = dtype.read(elements);
  if (!has_two_values(held)) {
    fail("every value reads back as ", Value(dtype.carrier(), held.front()));
  }
  for (const Mode mode : all_modes) {
    for (const auto& [sent, back] : round_trips_if_any(dtype, held, mode)) {
      if (!back) fail("the dtype holds ", sent, ", but ", mode, " refused it");
      if (!back->is_same(sent)) {
        fail("the dtype holds ", sent, ", but in ", mode, " it reads back as ", *back);
      }
    }
  }
}

void check_order(const PluginDType& dtype) {
  const Mode mode = dtype.widest_mode();
  if (mode == Mode::unchecked)
    throw Unsupported("unchecked, its only mode, need not keep the order");
  const std::vector<Rounded> results = round_numbers(dtype, mode);
  // Without a zero, the value that is nearest to a small number may have the other sign.
  const bool holds_zero =
      std::ranges::any_of(results, [](const Rounded& each) { return each.back.number == 0; });
  for (const auto& [sent, back] : results) {
    const bool changes_sign =
        (sent.number < 0 && back.number > 0) || (sent.number > 0 && back.number < 0);
    if (holds_zero && changes_sign) fail("the sign is lost: ", sent, " reads back as ", back);
  }
  for (std::size_t at = 1; at < results.size(); ++at) {
    const Rounded& lower = results[at - 1];
    const Rounded& higher = results[at];
    if (lower.back.number > higher.back.number) {
      fail("the order is lost: ", lower.sent, " reads back as ", lower.back, ", and ", higher.sent,
           " as ", higher.back);
    }
  }
}

/// The finite values that a dtype was seen to hold.
class Range {
 public:
  explicit Range(const std::vector<Rounded>& results) {
    for (const Rounded& result : results) {
      if (std::isfinite(result.back.number)) held_.push_back(result.back);
    }
    std::ranges::sort(held_, {}, &Value::number);
    const auto repeats = std::ranges::unique(held_, {}, &Value::number);
    held_.erase(repeats.begin(), repeats.end());
    if (held_.size() < 2) fail("the dtype holds fewer than two finite values");
  }

  const Value& lowest() const { return held_.front(); }
  const Value& highest() const { return held_.back(); }
  bool contains(long double x) const { return lowest().number <= x && x <= highest().number; }

  /// Whether no way of rounding could bring a number back. The step after a float's last value may
  /// be twice the one before it.
  bool is_far_from(long double x) const {
    const long double first_step = held_[1].number - lowest().number;
    const long double last_step = highest().number - held_[held_.size() - 2].number;
    return x < lowest().number - 2 * first_step || x > highest().number + 2 * last_step;
  }

  friend std::ostream& operator<<(std::ostream& out, const Range& range) {
    return out << "the range " << range.lowest() << " to " << range.highest();
  }

 private:
  std::vector<Value> held_;
};

void check_range(const PluginDType& dtype) {
  if (!dtype.can_write(Mode::saturate))
    throw Unsupported("only saturate shows where the range ends");
  const std::vector<Rounded> results = round_numbers(dtype, Mode::saturate);
  const Range range(results);
  std::vector<Bits> values;
  values.reserve(results.size());
  for (const Rounded& result : results) values.push_back(result.sent.bits);
  const std::vector<Trip> checked = round_trips_if_any(dtype, values, Mode::checked);
  const std::vector<Trip> unchecked = round_trips_if_any(dtype, values, Mode::unchecked);

  for (std::size_t at = 0; at < results.size(); ++at) {
    const auto& [sent, saturated] = results[at];
    const bool fits = range.contains(sent.number) || saturated.is_same(sent);
    const Value& end = sent.number < range.lowest().number ? range.lowest() : range.highest();
    if (!fits && !saturated.is_same(end)) {
      fail("saturate must clamp ", sent, " to ", end, ", but it reads back as ", saturated);
    }

    const std::optional<Value> rounded = checked.empty() ? std::nullopt : checked[at].back;
    if (fits && !checked.empty() && !rounded) {
      fail(sent, " is within ", range, ", but checked refused it");
    }
    if (!fits && rounded && range.is_far_from(sent.number)) {
      fail(sent, " is beyond ", range, ", but checked accepted it as ", *rounded);
    }
    if (!fits && !rounded) continue;

    const std::optional<Value> lenient = unchecked.empty() ? std::nullopt : unchecked[at].back;
    for (const auto& [mode, back] :
         {std::pair(Mode::checked, rounded), {Mode::unchecked, lenient}}) {
      if (!back || back->is_same(saturated)) continue;
      fail("the modes round ", sent, " differently: saturate to ", saturated, ", and ", mode,
           " to ", *back);
    }
  }
}

void check_nan(const PluginDType& dtype) {
  std::vector<Bits> values = dtype.probes();
  std::erase_if(values, [&](Bits bits) { return !std::isnan(value_of(dtype.carrier(), bits)); });
  for (const auto& [sent, back] : round_trips(dtype, values, Mode::checked)) {
    if (back && !back->is_same(sent)) {
      fail("checked must keep NaN or refuse it, but it reads back as ", *back);
    }
  }
}

void check_known_value(const PluginDType& dtype, const xc_known_value& known) {
  const Scalar value(known.value);
  const std::optional<std::uint64_t> carried =
      reference_conversion(float64, dtype.carrier(), value.bits()).exact;
  if (!carried)
    fail("the known value ", value, " is not a value of the carrier, ", dtype.carrier());
  const Bits expected = Bits{known.bits[1]} << 64 | known.bits[0];

  for (const Mode mode : all_modes) {
    if (!dtype.can_write(mode)) continue;
    const bool is_out_of_range = known.fit == XC_FIT_OUT_OF_RANGE;
    if (is_out_of_range && mode == Mode::unchecked) continue;
    const bool must_refuse = (mode == Mode::exact && known.fit != XC_FIT_EXACT) ||
                             (mode == Mode::checked && is_out_of_range);
    const std::optional<Bits> actual = dtype.write(std::array{Bits{*carried}}, mode).front();
    if (actual.has_value() == must_refuse) {
      fail(mode, " must ", must_refuse ? "refuse" : "accept", " the known value ", value);
    }
    if (actual && *actual != expected) {
      fail("in ", mode, " the known value ", value, " became ",
           describe_bits(dtype.dtype(), *actual), ", not ", describe_bits(dtype.dtype(), expected));
    }
  }
  if (known.fit != XC_FIT_EXACT) return;
  const Value back(dtype.carrier(), dtype.read(std::array{expected}).front());
  if (!back.is_same({dtype.carrier(), *carried})) {
    fail(describe_bits(dtype.dtype(), expected), " is the known value ", value,
         ", but it reads as ", back);
  }
}

/// Reads the plugin's table, whose structs may have fewer or more fields than this host's.
std::vector<xc_known_value> known_values(const detail::Registrations& registrations) {
  const auto* table =
      static_cast<const xc_conformance*>(registrations.extension(XC_EXTENSION_CONFORMANCE));
  if (table == nullptr || !XC_HAS_FIELD(xc_conformance, table, known_value_count) ||
      table->known_values == nullptr) {
    return {};
  }
  std::vector<xc_known_value> values(table->known_value_count);
  const auto* next = reinterpret_cast<const std::byte*>(table->known_values);
  for (xc_known_value& value : values) {
    const std::size_t size = table->known_values->struct_size;
    std::memcpy(&value, next, std::min(size, sizeof value));
    next += size;
  }
  return values;
}

bool is_for(const xc_known_value& known, DType dtype) {
  return known.dtype != nullptr && known.dtype == dtype.name();
}

}  // namespace

void add_dtype_cases(Cases& cases, const detail::Registrations& registrations) {
  std::vector<xc_known_value> known = known_values(registrations);
  // These are for a later release.
  std::erase_if(known, [](const xc_known_value& each) {
    return each.fit > XC_FIT_OUT_OF_RANGE || each.flags != 0;
  });

  for (const DType dtype : registrations.dtypes()) {
    const auto add = [&](const char* property, const auto& check) {
      cases.push_back({text("dtype/", dtype, "/", property),
                       [dtype, check = std::function(check)](Context& context) {
                         context.reached_backend = true;
                         check(PluginDType(context, dtype));
                       }});
    };
    add("round-trip", check_round_trip);
    // Every number but zero is true, so a bool has no order to keep and no range to leave.
    if (dtype.kind() != DTypeKind::boolean) {
      add("order", check_order);
      add("range", check_range);
      if (dtype.carrier().kind() == DTypeKind::floating_point) add("nan", check_nan);
    }

    const auto own = std::ranges::stable_partition(
        known, [dtype](const xc_known_value& each) { return !is_for(each, dtype); });
    if (own.empty()) continue;
    add("known", [values = std::vector(own.begin(), own.end())](const PluginDType& plugin_dtype) {
      for (const xc_known_value& value : values) check_known_value(plugin_dtype, value);
    });
    known.erase(own.begin(), own.end());
  }

  if (known.empty()) return;
  const std::string name = known.front().dtype != nullptr ? known.front().dtype : "";
  cases.push_back({"dtype/unregistered", [name](Context&) {
                     fail("a known value names the dtype \"", name,
                          "\", which the plugin did not register; check the name, and that "
                          "struct_size is set");
                   }});
}

}  // namespace crosscast::conformance
