#include "plugin_dtype.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "buffer.hpp"
#include "crosscast/conformance/value_sets.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold every int64 exactly");

void remove_repeats(std::vector<Bits>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Adds the finite values that lie `distance` codes to either side of a finite one, in both signs.
void add_around(std::vector<Bits>& values, const Format& format, Bits bits,
                std::uint64_t distance) {
  const Magnitude magnitude = format.decode(low_word(bits)).magnitude;
  const std::uint64_t centre = format.floor_code(magnitude);
  for (const std::uint64_t code : {centre - distance, centre + distance}) {
    for (const bool negative : {false, true}) {
      if (code <= format.limit(negative)) values.push_back(format.encode(negative, code));
    }
  }
}

/// Converts elements `start` to `start + count`, and halves a run that is refused until it has
/// found each value at fault. So it does not depend on which misfit the error names.
void convert_run(const Array& source, const Array& destination, Mode mode, std::int64_t start,
                 std::int64_t count, std::vector<bool>& is_refused) {
  try {
    copy_n(source, start, destination, start, count, {.mode = mode});
  } catch (const ConversionError&) {
    if (count == 1) {
      is_refused[start] = true;
      return;
    }
    convert_run(source, destination, mode, start, count / 2, is_refused);
    convert_run(source, destination, mode, start + count / 2, count - count / 2, is_refused);
  }
}

}  // namespace

long double value_of(DType dtype, Bits bits) {
  using Limits = std::numeric_limits<long double>;
  const Number number = number_format(dtype).decode(low_word(bits));
  if (number.kind == Number::Kind::nan) return Limits::quiet_NaN();
  const long double magnitude =
      number.kind == Number::Kind::infinite ? Limits::infinity() : number.magnitude.value();
  return number.negative ? -magnitude : magnitude;
}

std::vector<std::optional<Bits>> PluginDType::convert(std::span<const Bits> values,
                                                      const Cast& cast) const {
  const std::int64_t count = std::ssize(values);
  if (count == 0) return {};
  const std::int64_t from_size = cast.from.size();
  const std::int64_t to_size = cast.to.size();
  Image image(count * from_size);
  for (std::int64_t at = 0; at < count; ++at) image.store(at * from_size, from_size, values[at]);
  const Buffer input(context_.device, {}, std::move(image));
  const Buffer output(context_.device, {}, Image(count * to_size, context_.random));

  const Array source = input.bytes().reinterpret(cast.from);
  const Array destination = output.bytes().reinterpret(cast.to);
  context_.note_route(source, destination, {.mode = cast.mode});
  std::vector<bool> is_refused(count);
  convert_run(source, destination, cast.mode, 0, count, is_refused);

  const Image converted = download(output.bytes());
  std::vector<std::optional<Bits>> results(count);
  for (std::int64_t at = 0; at < count; ++at) {
    if (!is_refused[at]) results[at] = converted.load(at * to_size, to_size);
  }
  return results;
}

bool PluginDType::has_route(const Cast& cast) const {
  try {
    const Plan plan(empty(context_.device, {1}, cast.from), empty(context_.device, {1}, cast.to),
                    {.mode = cast.mode});
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::no_route) throw;
    return false;
  }
}

Mode PluginDType::widest_mode() const {
  // No rule says what `unchecked` makes of a value beyond the range.
  for (const Mode mode : {Mode::saturate, Mode::checked, Mode::exact, Mode::unchecked}) {
    if (can_write(mode)) return mode;
  }
  throw Unsupported(text("no entry converts ", carrier(), " to ", dtype_));
}

std::vector<std::optional<Bits>> PluginDType::write(std::span<const Bits> values, Mode mode) const {
  std::vector<std::optional<Bits>> elements = convert(values, {carrier(), dtype_, mode});
  if (mode == Mode::checked || mode == Mode::exact) return elements;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (elements[at]) continue;
    fail(mode, " can refuse nothing, but it refused ", carrier(), " ",
         describe_bits(carrier(), values[at]), " for ", dtype_);
  }
  return elements;
}

std::vector<Bits> PluginDType::elements_for(std::span<const Bits> values) const {
  std::vector<Bits> elements;
  for (const std::optional<Bits>& element : write(values, widest_mode())) {
    if (element) elements.push_back(*element);
  }
  return elements;
}

std::vector<Bits> PluginDType::read(std::span<const Bits> elements) const {
  for (const Mode mode : {Mode::unchecked, Mode::saturate, Mode::checked, Mode::exact}) {
    const Cast cast{dtype_, carrier(), mode};
    if (!has_route(cast)) continue;
    std::vector<Bits> values;
    for (const std::optional<Bits>& value : convert(elements, cast)) {
      if (!value) {
        fail(carrier(), " must hold every value of ", dtype_, ", but ", mode, " refused ",
             describe_bits(dtype_, elements[values.size()]));
      }
      values.push_back(*value);
    }
    return values;
  }
  throw Unsupported(text("no entry converts ", dtype_, " to ", carrier()));
}

bool PluginDType::are_equal(Bits first, Bits second) const {
  const std::vector<Bits> values = read(std::array{first, second});
  return values[0] == values[1] ||
         (std::isnan(value_of(carrier(), values[0])) && std::isnan(value_of(carrier(), values[1])));
}

std::vector<Bits> PluginDType::probes() const {
  Random& random = context_.random;
  const Format& format = number_format(carrier());
  const auto value = [this](Bits bits) { return value_of(carrier(), bits); };

  // The values that test a cast to int16 take in every power of two, and many small numbers.
  const std::vector<std::uint64_t> words =
      source_values(carrier(), int16, context_.depth, random.bits());
  const std::vector<Bits> survey(words.begin(), words.end());
  std::vector<Bits> held = read(elements_for(survey));
  remove_repeats(held);
  std::erase_if(held, [&](Bits bits) { return !std::isfinite(value(bits)); });

  const int count = context_.effort(256, 1'024, 8'192);
  std::vector<Bits> probes = random.sample(survey, count);
  for (const std::uint64_t bits : boundary_values(carrier(), int16)) probes.push_back(bits);
  for (const Bits bits : random.sample(held, count)) {
    probes.push_back(bits);
    add_around(probes, format, bits, std::uint64_t{1} << random.below(format.width - 1));
  }
  if (!held.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(held, {}, value);
    for (const Bits end : {lowest, highest}) {
      probes.push_back(end);
      for (int shift = 0; shift < format.width - 1; ++shift) {
        add_around(probes, format, end, std::uint64_t{1} << shift);
      }
    }
  }
  remove_repeats(probes);
  return probes;
}

}  // namespace crosscast::conformance
