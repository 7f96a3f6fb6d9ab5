#include "entry_samples.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "crosscast/conformance/reference.hpp"
#include "elements.hpp"
#include "plugin_dtype.hpp"

namespace crosscast::conformance {
namespace {

using detail::RegisteredEntry;

/// A source element, and its value in the source's carrier.
struct Source {
  Bits element;
  Bits carried;
  bool is_boundary = false;
};

std::optional<Bits> reference_result(DType from, DType to, xc_mode mode, Bits bits,
                                     const Rounding& rounding = {}) {
  if (mode == XC_MODE_ROUND_TO_ODD) return reference_round_to_odd(from, to, low_word(bits));
  return reference_element(from, to, bits, Mode{mode}, rounding);
}

/// Values of the source's carrier that put the cast to the test.
std::vector<Source> carrier_values(Context& context, DType from, DType to) {
  Random& random = context.random;
  const DType carrier = from.carrier();
  std::vector<Source> sources;
  for (const Bits bits : boundary_elements(carrier, to.carrier())) {
    sources.push_back({bits, bits, true});
  }
  for (const Bits bits :
       random.sample(source_elements(carrier, to.carrier(), context.depth, random.bits()),
                     context.effort(1'000, 4'000, std::numeric_limits<int>::max()))) {
    sources.push_back({bits, bits});
  }
  for (const DType dtype : {from, to}) {
    if (dtype.is_builtin()) continue;
    for (const Bits probe : PluginDType(context, dtype).probes()) {
      const Bits bits =
          reference_element(dtype.carrier(), carrier, probe, Mode::saturate).value_or(0);
      sources.push_back({bits, bits});
    }
  }
  return sources;
}

/// Not every bit pattern need be an element of a plugin's dtype, so the plugin makes them.
std::vector<Source> sources_for(Context& context, DType from, DType to) {
  std::vector<Source> sources = carrier_values(context, from, to);
  if (from.is_builtin()) return sources;

  const PluginDType dtype(context, from);
  std::vector<Bits> values;
  values.reserve(sources.size());
  for (const Source& source : sources) values.push_back(source.carried);
  const std::vector<std::optional<Bits>> written = dtype.write(values, dtype.widest_mode());
  std::vector<Bits> elements;
  std::vector<Source> made;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const std::optional<Bits>& element = written[at];
    if (!element) continue;
    elements.push_back(*element);
    made.push_back({*element, 0, sources[at].is_boundary});
  }
  values = dtype.read(elements);
  for (std::size_t at = 0; at < made.size(); ++at) made[at].carried = values[at];
  return made;
}

/// Converts to the destination's carrier without a second rounding, and has the plugin do the rest.
std::vector<std::optional<Bits>> written_through_carrier(Context& context, const Cast& cast,
                                                         const std::vector<Source>& sources) {
  const DType carrier = cast.to.carrier();
  const bool rounds_to_odd =
      carrier.kind() == DTypeKind::floating_point && cast.mode != Mode::exact;
  const xc_mode mode =
      rounds_to_odd ? xc_mode{XC_MODE_ROUND_TO_ODD} : static_cast<xc_mode>(cast.mode);

  std::vector<std::optional<Bits>> results;
  std::vector<Bits> carried;
  for (const Source& source : sources) {
    const std::optional<Bits> value = reference_result(cast.from, carrier, mode, source.carried);
    results.push_back(value);
    carried.push_back(value.value_or(0));
  }
  const auto written = PluginDType(context, cast.to).write(carried, cast.mode);
  for (std::size_t at = 0; at < results.size(); ++at) {
    if (results[at]) results[at] = written[at];
  }
  return results;
}

std::vector<std::optional<Bits>> results_for(Context& context, DType from, DType to, xc_mode mode,
                                             const Rounding& rounding,
                                             const std::vector<Source>& sources) {
  if (from != to && !to.is_builtin()) {
    return written_through_carrier(context, {from.carrier(), to, Mode{mode}}, sources);
  }
  std::vector<std::optional<Bits>> results;
  results.reserve(sources.size());
  for (const Source& source : sources) {
    results.push_back(from == to
                          ? source.element
                          : reference_result(from.carrier(), to, mode, source.carried, rounding));
  }
  return results;
}

}  // namespace

EntrySamples samples_for(Context& context, const RegisteredEntry& entry) {
  const DType from = entry.source_dtype;
  const DType to = entry.destination_dtype;
  const std::vector<Source> sources = sources_for(context, from, to);

  // No rule says what `unchecked` makes of a value beyond a plugin's dtype, so an entry need not
  // agree with a chain there. It must wherever `checked` takes the value.
  const bool leaves_misfits_open =
      entry.mode == XC_MODE_UNCHECKED && !to.is_builtin() && from != to.carrier();
  xc_mode mode = leaves_misfits_open ? xc_mode{XC_MODE_CHECKED} : entry.mode;
  if (mode == XC_MODE_WITH_ROUNDING) mode = static_cast<xc_mode>(entry.rounded_mode);
  const auto results = results_for(context, from, to, mode, entry.rounding, sources);

  EntrySamples samples;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const Sample sample{sources[at].element, results[at]};
    if (sample.result) {
      samples.fitting.push_back(sample);
    } else if (!leaves_misfits_open) {
      samples.misfits.push_back(sample);
      if (sources[at].is_boundary) samples.boundary_misfits.push_back(sample);
    }
  }
  return samples;
}

bool is_acceptable(Context& context, const RegisteredEntry& entry, Bits expected, Bits actual) {
  const DType from = entry.source_dtype;
  const DType to = entry.destination_dtype;
  if (to.is_builtin()) return is_acceptable_element(from, to, expected, actual);
  return expected == actual || (from != to && PluginDType(context, to).are_equal(expected, actual));
}

}  // namespace crosscast::conformance
